"""The same program, going through its sets the other way.

If its results then change, their order was an accident of `list(set(items))`.
"""

import ast

from bareme.source_text.syntax import called_name, parse

_TURNED = """
def _turned(items):
    return [*items][::-1] if isinstance(items, (set, frozenset)) else items
"""


def with_sets_turned(source: str) -> str:
    tree = parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.For | ast.comprehension):
            node.iter = _turned(node.iter)
        elif isinstance(node, ast.Starred) and isinstance(node.ctx, ast.Load):
            node.value = _turned(node.value)
        elif isinstance(node, ast.Call) and called_name(node) in ("list", "tuple", "extend"):
            node.args = [a if isinstance(a, ast.Starred) else _turned(a) for a in node.args]
    return _TURNED + ast.unparse(tree)


def _turned(items: ast.expr) -> ast.expr:
    return ast.Call(ast.Name("_turned"), [items], [])
