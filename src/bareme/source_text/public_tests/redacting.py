"""Taking out of the public tests' files what is only for the teacher or for hidden checks."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate

from bareme.model.exercise import Files
from bareme.model.recording import PlannedCheck
from bareme.source_text.examples.nodes import strings_in
from bareme.source_text.public_tests.needs import Needs, read_modules
from bareme.source_text.public_tests.statements import is_test
from bareme.source_text.syntax import Function, called_name, last_line, nodes_of, parse_or_empty
from bareme.support.decoding import decode, with_true_coding_line

_TOKEN = re.compile(r"\w+")
_COLLECTIONS = (ast.List, ast.Tuple, ast.Set, ast.Dict)


def without_reasons(grader: Files) -> Files:
    """The grader without the reasons given to `ask_teacher`, which may say what a test expected."""
    redacted = dict(grader)
    for name, content in grader.items():
        if name.endswith(".py") and b"ask_teacher" in content:
            text = decode(content)
            reasons: list[ast.expr] = []
            for call in nodes_of(ast.Call, parse_or_empty(text)):
                if called_name(call) == "ask_teacher":
                    reasons += call.args[:1]
                    reasons += (named.value for named in call.keywords if named.arg == "reason")
            redacted[name] = _replaced(text, dict.fromkeys(reasons, '""'))
    return redacted


def may_reveal(title: str, source: str, test: str) -> bool:
    """Could the docstring of a hidden test tell its input or its answer?"""
    if re.search(r"""[\d"=\[]|(?<!\w)'""", title):
        return True
    functions = (node for node in ast.walk(parse_or_empty(source)) if isinstance(node, Function))
    parts = (p for f in functions if f.name == test for p in (*f.decorator_list, *f.body[1:]))
    words = set(_TOKEN.findall(title))
    return any(len(text) > 2 and text in words for part in parts for text in strings_in(part))


class SharedData:
    """The data files among the `public` ones, and the tables that public tests use in the modules.

    `tokens` are the words and numbers that those hold.
    """

    def __init__(
        self, grader: Files, public: Collection[str], checks: Sequence[PlannedCheck]
    ) -> None:
        self._grader = grader
        self._texts = {
            name: decode(grader[name]) for name in sorted(public) if b"\0" not in grader[name]
        }
        tests = [check.test.split("::") for check in checks if not check.hidden]
        self._constants: dict[str, set[ast.Constant]] = {
            name: set() for name in self._texts if name.endswith(".py")
        }
        for statement in Needs(read_modules(grader)[1], tests).kept:
            if statement.file in self._constants and not is_test(statement.node):
                self._constants[statement.file].update(_in_tables(statement.node))
        self.tokens = {t for name in self._texts for _line, t in self._tokens_in(name)}

    def first_lines(self, tokens: Collection[str]) -> dict[str, int]:
        """The first line that has one of the tokens, for each file that has any."""
        lines = {name: [n for n, t in self._tokens_in(name) if t in tokens] for name in self._texts}
        return {name: min(numbers) for name, numbers in lines.items() if numbers}

    def without(self, tokens: Collection[str]) -> Files:
        """The grader's files, with other tokens in place of these."""

        def blanked(text: str) -> str:
            return _TOKEN.sub(
                lambda found: _another_token(found[0]) if found[0] in tokens else found[0], text
            )

        def rewritten(value: object) -> str:
            return repr(blanked(value)) if type(value) is str else blanked(repr(value))

        files = dict(self._grader)
        for name in self.first_lines(tokens):
            text = self._texts[name]
            if name in self._constants:
                files[name] = _replaced(
                    text, {n: rewritten(n.value) for n in self._constants[name]}
                )
            else:
                files[name] = blanked(text).encode()
        return files

    def _tokens_in(self, file: str) -> Iterator[tuple[int, str]]:
        lines: Iterable[tuple[int, str]] = enumerate(self._texts[file].split("\n"), 1)
        if file in self._constants:
            lines = ((node.lineno, str(node.value)) for node in self._constants[file])
        return ((number, token) for number, line in lines for token in _TOKEN.findall(line))


def _in_tables(statement: ast.stmt) -> Iterator[ast.Constant]:
    """The texts and numbers in its collections, and a text of several lines that it assigns."""
    in_f_strings = set(nodes_of(ast.Constant, *nodes_of(ast.JoinedStr, statement)))
    tables: list[ast.AST] = [node for node in ast.walk(statement) if isinstance(node, _COLLECTIONS)]
    if isinstance(statement, ast.Assign) and statement.end_lineno != statement.lineno:
        tables.append(statement.value)
    for node in nodes_of(ast.Constant, *tables):
        if type(node.value) in (str, int, float) and node not in in_f_strings:
            yield node


def _another_token(token: str) -> str:
    if token.isdigit():
        return "2" if token == "1" else "1"
    return "y" if token == "x" else "x"


def _replaced(text: str, replacements: dict[ast.expr, str]) -> bytes:
    """The code with other texts in place of some expressions. Every line keeps its number."""
    data = bytearray(text.encode())  # columns count bytes
    starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]
    for node in sorted(replacements, key=lambda n: (n.lineno, n.col_offset), reverse=True):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[last_line(node) - 1] + (node.end_col_offset or 0)
        breaks = "\n" * data.count(b"\n", start, end)
        new = f"({replacements[node]}{breaks})" if breaks else replacements[node]
        data[start:end] = new.encode()
    return with_true_coding_line(bytes(data))
