"""`>>>` examples as steps."""

import ast
import doctest
import re
from collections.abc import Iterator

from bareme.source_text.examples.drawings import may_draw
from bareme.source_text.examples.solution import BUILTINS, PRINTING, Solution
from bareme.source_text.examples.steps import Step, is_literal, text_of
from bareme.source_text.examples.testing import asserts
from bareme.source_text.reachability import in_scope
from bareme.source_text.stubs import has_dots
from bareme.source_text.syntax import Function, called_name, mentions, nodes_of, parse

PROMPT = re.compile(r"^[ \t]*>>>", re.MULTILINE)
_LOOSE_FLAGS = ("ELLIPSIS", "NORMALIZE_WHITESPACE")
_IMPORTS = (
    "import contextlib",
    "import doctest",
    "import pytest",
    "from bareme import about, any_order",
    "from bareme import same_drawing",
    "from turtle import Turtle",
)
_SHOWN = '''def shown(value, capsys):
    """What Python's console would show: the printed text, then the value."""
    text = capsys.readouterr().out + ("" if value is None else repr(value))
    return "\\n".join(line.rstrip() for line in text.rstrip().split("\\n"))'''
PRINTED = '''def printed(capsys):
    """What was printed since the last time, without the spaces that end its lines."""
    return "\\n".join(line.rstrip() for line in capsys.readouterr().out.rstrip().split("\\n"))'''
_ECHO = '''def echo(value):
    """As Python's console does with an expression, even inside a loop."""
    if value is not None:
        print(repr(value))'''


def preamble() -> list[Step]:
    """What the steps made here may use. A test file gets only the ones that it needs."""
    return [Step(text) for text in (*_IMPORTS, _SHOWN, _ECHO, PRINTED)]


def docstrings(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """The docstrings that have examples, as (the top-level definition around it, its text)."""
    nodes = ((getattr(top, "name", ""), node) for top in tree.body for node in ast.walk(top))
    for owner, node in [("", tree), *nodes]:
        if isinstance(node, ast.Module | ast.ClassDef | Function):
            text = ast.get_docstring(node) or ""
            if PROMPT.search(text):
                yield owner, text


class Doctests:
    """Reads examples. Those that are not Python end up in `unreadable`.

    With `exact`, an example passes when the console would show the same text, as under doctest.
    Otherwise values are compared where possible: `[1,2]` is then `[1, 2]`, and `2` is `2.0`.
    """

    def __init__(self, solution: Solution, *, exact: bool) -> None:
        self._solution, self._exact = solution, exact
        self.unreadable: list[str] = []

    def steps(self, text: str, owner: str = "") -> Iterator[Step]:
        examples: list[tuple[doctest.Example, ast.Module]] = []
        for example in self._examples(text):
            tree = _code_of(example)
            if tree is None:
                self.unreadable.append(example.source.strip())
            elif tree.body and not example.options.get(doctest.SKIP):
                examples.append((example, tree))
        keeps_values = self._reads_the_last_value([tree for _example, tree in examples])
        for example, tree in examples:
            step = self._step(example, tree.body, keeps_values)
            step.owner = owner
            yield step

    def _reads_the_last_value(self, trees: list[ast.Module]) -> bool:
        """Whether the examples use `_` as a console does, for the last value shown."""
        uses = {type(name.ctx) for name in nodes_of(ast.Name, *trees) if name.id == "_"}
        return uses == {ast.Load} and "_" not in self._solution.home

    def _examples(self, text: str) -> Iterator[doctest.Example]:
        """Parses the examples one at a time, so that a badly indented one costs no other."""
        text = re.sub(r"(?m)^( *)>>> *", r"\1>>> ", text.expandtabs())
        starts = [prompt.start() for prompt in PROMPT.finditer(text)]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
            written = text[start:end]
            flush = "\n".join(line.strip() for line in written.split("\n"))
            for attempt in (written, flush):
                try:
                    yield from doctest.DocTestParser().get_examples(attempt)
                    break
                except ValueError:
                    continue
            else:
                self.unreadable.append(flush.partition("\n")[0].removeprefix(">>> "))

    def _step(self, example: doctest.Example, body: list[ast.stmt], keeps_value: bool) -> Step:
        texts = [text_of(node, example.source) for node in body]
        source = redo = "\n".join(texts)
        value = body[-1].value if isinstance(body[-1], ast.Expr) else None
        want = "\n".join(line.rstrip() for line in example.want.rstrip().split("\n"))
        if example.exc_msg:
            return self._raising(source, example)
        if not want and not self._must_be_none(value):
            return Step(source, is_check=any(map(asserts, body)))
        flags = [flag for flag in _LOOSE_FLAGS if example.options.get(getattr(doctest, flag))]
        before = texts[:-1] if value else list(map(_echoing, texts))
        is_plain = not (self._exact or flags or any(map(self._prints, body[:-1])))
        if value and keeps_value and want and not self._prints(value):
            before, value = [*before, f"_ = {ast.unparse(value)}"], ast.Name("_")
            redo = "\n".join(before)
        if value and is_plain and (test := self._on_the_value(value, want)):
            lines = [*before, test]
        else:
            test = _on_the_console(value, want.replace("<BLANKLINE>", ""), flags)
            lines = ["capsys.readouterr()", *before, test]
        return Step("\n".join(lines), is_check=True, redo=redo, title=source)

    def _prints(self, code: ast.AST) -> bool:
        return not PRINTING.isdisjoint(mentions(code)) or self._solution.may_print(code)

    def _must_be_none(self, value: ast.expr | None) -> bool:
        """Whether a call with no expected output says that it returns None. It does if it shows
        nothing and changes nothing."""
        if not isinstance(value, ast.Call):
            return False
        function = self._solution.definitions.get(called_name(value))
        if not isinstance(function, Function) or self._solution.may_change(value):
            return False
        may_show = may_draw(value, self._solution) or self._solution.may_print(value)
        return self._exact or not may_show

    def _on_the_value(self, value: ast.expr, want: str) -> str:
        if self._solution.may_print(value) and not self._returns(value):
            return ""
        match value:
            case ast.Call(ast.Name("print"), [printed], []) if not self._solution.may_print(value):
                return f"assert str({ast.unparse(printed)}) == {want.replace('<BLANKLINE>', '')!r}"
            case ast.Call() if PRINTING & mentions(value):
                return ""
        # Some authors go on with their prose right under the value.
        lines = (want or "None").split("\n")
        counts = [len(lines)] if self._solution.may_print(value) else range(len(lines), 0, -1)
        expected = next(filter(None, (_literal("\n".join(lines[:n])) for n in counts)), None)
        if expected is None:
            return ""
        operator: ast.cmpop = ast.Eq()
        if isinstance(expected, ast.Constant) and expected.value is None:
            operator = ast.Is()
        return ast.unparse(ast.Assert(ast.Compare(value, [operator], [expected])))

    def _returns(self, value: ast.expr) -> bool:
        functions = self._solution.reached(value)[1:2]
        return any(node.value for node in nodes_of(ast.Return, *functions))

    def _raising(self, source: str, example: doctest.Example) -> Step:
        dotted, _colon, message = (example.exc_msg or "").strip().partition(":")
        name = dotted.rpartition(".")[2]
        if name not in BUILTINS and name not in self._solution.home:
            name = "Exception"
        ignored = (doctest.IGNORE_EXCEPTION_DETAIL, doctest.ELLIPSIS)
        block = "\n".join(f"    {line}" for line in source.split("\n"))
        test = f"with pytest.raises({name}):\n{block}"
        if self._exact and not any(map(example.options.get, ignored)):
            test = f"with pytest.raises({name}) as raised:\n{block}\n"
            test += f"assert str(raised.value) == {message.strip()!r}"
        redo = f"with contextlib.suppress({name}):\n{block}"
        return Step(test, is_check=True, redo=redo, title=source)


def _code_of(example: doctest.Example) -> ast.Module | None:
    """The example's code, or None if it is not Python.

    A statement may wrap its long lines with no `...`, and doctest then takes their end for the
    answer. The lines that the code needs are moved back into it.
    """
    answer = example.want.splitlines(keepends=True)
    for count in range(len(answer) + 1):
        source = "".join([example.source, *answer[:count]])
        try:
            tree = parse(source)
        except (SyntaxError, ValueError):
            continue
        example.source, example.want = source, "".join(answer[count:])
        return tree
    return None


def _echoing(statement: str) -> str:
    tree = parse(statement)
    shown = [
        node
        for node in in_scope(tree.body[0])
        if isinstance(node, ast.Expr) and not PRINTING & mentions(node)
    ]
    for node in shown:
        node.value = ast.Call(ast.Name("echo"), [node.value], [])
    return ast.unparse(tree) if shown else statement


def _on_the_console(value: ast.expr | None, want: str, flags: list[str]) -> str:
    shown = f"shown({ast.unparse(value) if value else None}, capsys)"
    if not flags:
        return f"assert {shown} == {want!r}"
    options = " | ".join(f"doctest.{flag}" for flag in flags)
    return f"assert doctest.OutputChecker().check_output({want!r}, {shown}, {options})"


def _literal(text: str) -> ast.expr | None:
    try:
        body = parse(text.strip()).body
    except (SyntaxError, ValueError):
        return None
    match body:
        case [ast.Expr(value)] if is_literal(value) and not has_dots(value):
            return value
    return None
