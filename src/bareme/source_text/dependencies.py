"""What a definition relies on in the rest of a program: constants, helpers, imports."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator

from bareme.source_text.reachability import bound_names, global_names, in_scope, reach_by_name
from bareme.source_text.syntax import Function, attributes_in


def relied_on(definitions: Iterable[ast.stmt], modules: Iterable[ast.Module]) -> list[ast.stmt]:
    """The definitions, then the statements that give a value to any name that they reach."""
    setters: dict[str, list[ast.stmt]] = defaultdict(list)
    for statement in (statement for module in modules for statement in module.body):
        members = statement.body if isinstance(statement, ast.ClassDef) else []
        for part in (statement, *members):
            for name in dict.fromkeys(names_set(part)):
                setters[name].append(part)

    def names_used(statement: ast.stmt) -> list[str]:
        variables = global_names(statement)
        unbound = variables - setters.keys() - vars(builtins).keys()
        if unbound:  # these may come from an `import *`
            variables.add("*")
        return sorted(variables | attributes_in(statement))

    return reach_by_name(definitions, setters, names_used)


def names_set(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement binds or changes, as `RATES["a"] = 1` and `RATES.append(1)` do.

    The attributes that it assigns count too: `rate` for `self.rate = 1`.
    """
    yield from bound_names(statement)
    is_function = isinstance(statement, Function)
    nodes = ast.walk(statement) if is_function else in_scope(statement)
    for node in nodes:
        match node:
            case ast.Attribute(attr=name, ctx=ast.Store()):
                yield name
            case ast.Global(names):
                yield from names
            case ast.Subscript(ast.Name(name), ctx=ast.Store() | ast.Del()) if not is_function:
                yield name
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))) if not is_function:
                yield name


def names_changed(statement: ast.stmt) -> Iterator[str]:
    """The variables whose object a statement changes, at any depth: the `X` of `X[i][j] = v`,
    `X.next = v`, `X.setdefault(k, []).append(v)` and `fill(X)`."""
    for node in in_scope(statement):
        match node:
            case ast.Attribute(ctx=use) | ast.Subscript(ctx=use) if not isinstance(use, ast.Load):
                target: ast.expr = node
            case ast.Expr(ast.Call(ast.Attribute() as target) | ast.Call(args=[target, *_])):
                pass
            case _:
                continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if isinstance(target, ast.Call) and isinstance(target.func, ast.Attribute):
                target = target.func
        if isinstance(target, ast.Name):
            yield target.id
