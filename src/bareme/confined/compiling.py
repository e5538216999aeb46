"""Compiling a file of the program, so that a top-level statement that fails costs only itself.

The hooks are those that `Modules` supplies. Before and after:

    print(f(2))         try:
                            __at__("work.py", 7)
                            print(f(2))
                        except:
                            __failed__("work.py", 7)
"""

import __future__

import ast
import contextlib
import copy
import warnings
from bisect import bisect_right
from collections.abc import Container, Iterator
from types import CodeType

from bareme.protocol.messages import SourceLine, SourceModule
from bareme.source_text.syntax import (
    Function,
    call_at,
    definition_in,
    parse,
    preamble,
    room_to_recurse,
)

_NOWHERE = ast.Pass(lineno=0, col_offset=0, end_lineno=0, end_col_offset=0)


def whole_code(module: SourceModule) -> CodeType:
    """The file as Python would run it, with nothing set aside."""
    if module.broken_line:
        return _compiled(f"__set_aside__({module.file!r}, {module.broken_line})", module.file)
    if not (module.insertions or module.cell_starts):
        return _compiled(module.salvaged, module.file)
    with room_to_recurse():
        return _compiled(ast.Module(_statements(module), []), module.file)


def salvaging_code(module: SourceModule, skipped: Container[SourceLine]) -> CodeType:
    """The file with each top-level statement in a `try`, and without the `skipped` ones."""
    with room_to_recurse():
        statements = _statements(module)
        body = list(preamble(statements))
        for node in _one_by_one(statements[len(body) :]):
            if (module.file, node.lineno) not in skipped:
                body.append(_salvaging(module.file, node))
        with contextlib.suppress(SyntaxError):  # our `try` was one nested block too many
            return _compiled(ast.Module(body, []), module.file)
    return whole_code(module)


def persevering_code(module: SourceModule, dotted: str) -> CodeType | None:
    """The definition of a function, in which a statement that raises does not stop the next."""
    with room_to_recurse():
        tree = parse(module.salvaged)
        function = definition_in(tree, dotted)
        if not isinstance(function, ast.FunctionDef):
            return None
        function.body = [_guarded([node], ast.Pass()) for node in function.body]
        function.decorator_list = []
        return statement_code(module.file, tree, function)


def statement_code(file: str, tree: ast.Module, statement: ast.stmt) -> CodeType:
    """One statement of the tree, compiled alone."""
    has_future = any(isinstance(node, ast.ImportFrom) for node in preamble(tree.body))
    flags = __future__.annotations.compiler_flag if has_future else 0
    return _compiled(ast.Module([statement], []), file, flags)


def _compiled(code: str | ast.Module, file: str, flags: int = 0) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        compiled: CodeType = compile(code, file, "exec", flags, dont_inherit=True)
    return compiled


def _statements(module: SourceModule) -> list[ast.stmt]:
    """The file's top-level statements, with the teacher's insertions among them.

    The teacher's code goes through `exec`, on line 0, so that an error in it is shown at the
    student's line that called it.
    """
    body = parse(module.salvaged).body
    for position, source in reversed(module.insertions):
        running = ast.Expr(call_at(_NOWHERE, "exec", source))
        body.insert(position, ast.copy_location(running, _NOWHERE))
    return list(_in_cells(module, body)) if module.cell_starts else body


def _in_cells(module: SourceModule, body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Adds a call of `__cell__` before each cell, and one at the end for the tests."""
    new_cell = ast.copy_location(ast.Expr(call_at(_NOWHERE, "__cell__", module.file)), _NOWHERE)
    first = list(preamble(body))
    yield from first
    current = -1
    for node in body[len(first) :]:
        if (cell := bisect_right(module.cell_starts, node.lineno)) > current:
            current = cell
            yield new_cell
        yield node
    yield new_cell


def _one_by_one(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Splits `import a, b` in two, so that `b` is there even when `a` is not."""
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) > 1:
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node


def _salvaging(file: str, node: ast.stmt) -> ast.stmt:
    def hook(name: str, place: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Expr(call_at(place, name, file, place.lineno)), place)

    if isinstance(node, ast.Assign | ast.Expr) and _is_inert(node):
        return node
    announcement = [hook("__at__", node)] if node.lineno and not _is_inert(node) else []
    if isinstance(node, ast.ClassDef):
        node.body = [
            _guarded([member], hook("__failed__", member)) if _may_fail_in_class(member) else member
            for member in node.body
        ]
    return _guarded([*announcement, node], hook("__failed__", node))


def _guarded(body: list[ast.stmt], on_failure: ast.stmt) -> ast.stmt:
    place = body[-1]
    handler = ast.ExceptHandler(None, None, [ast.copy_location(on_failure, place)])
    return ast.copy_location(ast.Try(body, [ast.copy_location(handler, place)], [], []), place)


def _is_literal(node: ast.expr | None) -> bool:
    match node:
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
            return all(map(_is_literal, parts))
        case ast.Dict(keys, values):
            return all(map(_is_literal, (*keys, *values)))
        case ast.UnaryOp(operand=operand):
            return _is_literal(operand)
    return isinstance(node, ast.Constant)


def _is_inert(node: ast.stmt) -> bool:
    """Is it sure that running this statement calls none of the student's code?"""
    match node:
        case ast.FunctionDef(args=arguments, decorator_list=[]):
            defaults = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
            return all(map(_is_literal, defaults))
        case ast.ClassDef(bases=[], keywords=[], decorator_list=[], body=body):
            return all(map(_is_inert, body))
        case ast.Expr(value) | ast.Assign([ast.Name()], value):
            return _is_literal(value)
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(module, level=0):
            return module in ("math", "random")
    return isinstance(node, ast.Pass)


def _may_fail_in_class(node: ast.stmt) -> bool:
    if isinstance(node, Function):
        annotated = node.returns or any(argument.annotation for argument in node.args.args)
        return bool(annotated) or not _is_inert(node)
    return isinstance(node, ast.Expr | ast.Assert) and not _is_inert(node)
