"""What one of nbgrader's test cells asks, and what it scores."""

import ast
import re
from collections.abc import Collection, Iterator

from bareme.importers.cell_tests import Test, python_of, steps_left_by
from bareme.importers.parts import parsed
from bareme.importers.sketch import Sketch
from bareme.source.examples.solution import BUILTINS
from bareme.source.examples.steps import text_of
from bareme.source.python_text import masked
from bareme.source.reachability import global_names
from bareme.source.syntax import called_name, mentions, parse_or_empty
from bareme.support.i18n import _

AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED +)?AUTOTEST (.*)$")


def tests_of(
    source: str, public: str, points: float, sketch: Sketch, steady: Collection[str]
) -> Iterator[Test]:
    """A cell with a hidden part is a hidden check. Its `public` part is then advice. `steady` are
    the notebook's names that are only ever given one value."""

    def as_python(text: str) -> str:
        return python_of(AUTOTEST.sub(lambda found: _autotest(found, sketch, steady), text))

    code, advice = as_python(source), as_python(public)
    if advice != code and any(not _is_text(node) for node in parse_or_empty(advice).body):
        yield Test(advice, weight=0)
    yield Test(
        _scored(code, points), points, hidden=advice != code, leaves=steps_left_by(code, advice)
    )


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _scored(code: str, points: float) -> str:
    """nbgrader reads the cell's outputs: a number is its score, and stderr makes it fail."""
    tree = parsed(code)
    lines = [text_of(node, code) for node in tree.body]
    is_silenced = masked(code).replace("#", "").rstrip().endswith(";")
    match tree.body[-1:]:
        case [ast.Expr(ast.Compare() | ast.BoolOp() as value)]:
            # nbgrader would give every point for False, which is hardly what the teacher meant.
            reason = _("This test cell shows False, for which nbgrader gives every point.")
            lines[-1] = f"if str({ast.unparse(value)}) == 'False':\n    ask_teacher({reason!r})"
        case [ast.Expr(value) as last] if points and not (is_silenced or _is_text(last)):
            if not (isinstance(value, ast.Call) and _returns_nothing(called_name(value))):
                lines[-1] = f"cell_score({ast.unparse(value)}, {points:g})"
    if "stderr" in mentions(tree):
        lines.append("assert not capsys.readouterr().err")
    return "\n".join(lines)


def _returns_nothing(function: str) -> bool:
    return function in ("print", "display", "same_as_reference") or function.startswith("assert")


def _autotest(found: re.Match[str], sketch: Sketch, steady: Collection[str]) -> str:
    """nbgrader compares each expression with its value in the solution."""
    lines = []
    for node in parse_or_empty(found[2].strip()).body:
        match node:
            case ast.Expr(ast.Call(ast.Name(name), arguments, keywords)) if name in steady:
                call = ast.Call(
                    ast.Name("same_as_reference"), [ast.Name(name), *arguments], keywords
                )
                lines.append(ast.unparse(call))
            case ast.Expr(value) if _can_be_asked(value, steady):
                own = ast.unparse(value)
                lines.append(
                    f"assert ({own}) == about({ast.unparse(_of_reference(value, steady))})"
                )
            case _:
                message = _("This AUTOTEST cannot be compared with the solution: {example}")
                sketch.leave_out(message.format(example=ast.unparse(node)))
                lines.append(f"ask_teacher({f'AUTOTEST {ast.unparse(node)}'!r})")
    return "\n".join(found[1] + line for line in lines)


def _can_be_asked(value: ast.expr, steady: Collection[str]) -> bool:
    names = global_names(value) - BUILTINS
    return bool(names) and names <= set(steady)


def _of_reference(value: ast.expr, steady: Collection[str]) -> ast.expr:
    names = global_names(value).intersection(steady)
    for node in ast.walk(value):
        if isinstance(node, ast.Name) and node.id in names:
            node.id = f"reference.{node.id}"
    return value
