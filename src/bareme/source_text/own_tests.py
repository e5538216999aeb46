"""A student's own tests, as the statements to run one by one."""

import ast
from collections.abc import Iterator

from bareme.source_text.syntax import call_at, is_false_on_import


def flattened(body: list[ast.stmt]) -> Iterator[tuple[ast.stmt, bool]]:
    """The top-level statements and those of the main block, each with whether it is in that block.

    A block under `__name__ == "__main__" or DEBUG` counts too: it runs when the student tries it.
    """
    for node in body:
        if isinstance(node, ast.If) and any(map(is_false_on_import, _parts_of(node.test))):
            yield from ((inner, True) for inner in node.body)
        else:
            yield node, False


def _parts_of(condition: ast.expr) -> list[ast.expr]:
    return condition.values if isinstance(condition, ast.BoolOp) else [condition]


def _is_expecting_an_error(node: ast.With) -> bool:
    calls = (
        item.context_expr.func for item in node.items if isinstance(item.context_expr, ast.Call)
    )
    return any("raises" in ast.unparse(function).lower() for function in calls)


class RecordedAssertions(ast.NodeTransformer):
    """Puts each assertion in a `with __assertion__(…)`, which records it."""

    def __init__(self, file: str) -> None:
        self.file, self.in_try = file, False

    def _recorded(self, node: ast.stmt) -> ast.stmt:
        call = call_at(node, "__assertion__", self.file, node.lineno, self.in_try)
        return ast.copy_location(ast.With([ast.withitem(call)], [node]), node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, ast.expr) else super().generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return self._recorded(node)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        match node.value:
            case ast.Call(ast.Attribute(attr=name)) if name.startswith("assert"):
                return self._recorded(node)
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        return self._recorded(node) if _is_expecting_an_error(node) else self.generic_visit(node)

    def visit_Try(self, node: ast.Try) -> ast.AST:
        before, self.in_try = self.in_try, self.in_try or bool(node.handlers)
        self.generic_visit(node)
        self.in_try = before
        return node
