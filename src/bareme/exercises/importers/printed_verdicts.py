"""Mending the tests that only print FAILURE or return False, and so would pass any answer."""

import ast
import re
from collections.abc import Iterator

from bareme.source_text.examples.nodes import strings_in
from bareme.source_text.reachability import in_scope
from bareme.source_text.syntax import Function, is_main_block, parse_or_empty
from bareme.support.text import unaccented

_FAILURE = r"\b(fail(s|ed|ure)?|echec|echouee?|ko|rate|not ok|pas ok)\b|[❌✗✘]"
_BAD_NEWS = _FAILURE + r"|\b(erreur|error|wrong|incorrecte?|faux|mauvaise?|bad|bug|probleme)\b"
_IS_WELCOME = (
    r"\b(ok|success|succes|pass(ed)?|reussi|bien|correctly|as expected|0|no|aucune?|pas d)\b"
)
_TEST = re.compile(r"(?i)_*test|.*_tests?$")
_COMPARES = re.compile(r"attendu|expected")


def able_to_fail(text: str, *, is_all_tests: bool) -> str:
    """The text with an `assert` in place of each printed or returned verdict, on the same lines.

    Unless it `is_all_tests`, only functions that look like tests change: one of the solution that
    prints an error may be doing its job.
    """
    tree, lines = parse_or_empty(text), text.encode().split(b"\n")
    functions = [
        n for n in ast.walk(tree) if isinstance(n, Function) and (is_all_tests or _tests(n))
    ]
    edits = list(_verdicts(tree.body, may_return=False))
    for function in functions:
        edits += _verdicts(function.body, may_return=function.name.startswith("test"))
    for node, assertion in sorted(dict(edits).items(), key=lambda edit: -edit[0].lineno):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
        lines[first : last + 1] = [before + assertion.encode() + after, *[b""] * (last - first)]
    return b"\n".join(lines).decode()


def _tests(function: Function) -> bool:
    return bool(_TEST.match(function.name) or _COMPARES.search(ast.unparse(function.args)))


def _verdicts(body: list[ast.stmt], may_return: bool) -> Iterator[tuple[ast.stmt, str]]:
    for node in (part for statement in body for part in in_scope(statement)):
        match node:
            case ast.If(body=first, orelse=second) if not is_main_block(node):
                yield from _failures([*first, *second], _BAD_NEWS)
            case ast.Try(handlers=handlers, orelse=after):
                caught = [statement for handler in handlers for statement in handler.body]
                yield from _failures(caught + after, _FAILURE)
            case ast.Expr(ast.Call(ast.Name("print"), [*_, ast.IfExp(test, first, second)])):
                fails_if, fails_unless = _says(_BAD_NEWS, first), _says(_BAD_NEWS, second)
                if fails_if != fails_unless:
                    condition = ast.UnaryOp(ast.Not(), test) if fails_if else test
                    yield node, ast.unparse(ast.Assert(condition))
            case ast.Return(ast.Compare() | ast.Constant(False) as verdict) if may_return:
                yield node, f"{ast.unparse(ast.Assert(verdict))}; return"


def _failures(branch: list[ast.stmt], pattern: str) -> Iterator[tuple[ast.stmt, str]]:
    for node in branch:
        match node:
            case ast.Expr(ast.Call(ast.Name("print"), [words, *_]) as call) if _says(pattern, call):
                yield node, ast.unparse(ast.Assert(ast.Constant(False), words))


def _says(pattern: str, code: ast.AST) -> bool:
    words = unaccented(" ".join(strings_in(code)))
    found = re.search(pattern, words)
    return bool(found and not re.search(_IS_WELCOME, words[: found.start()]))
