"""Where each name and attribute of a program gets its value."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bareme.source_text.reachability import COMPREHENSIONS, body_of, bound_by
from bareme.source_text.syntax import Function, last_line, without_main_blocks

AnyFunction = Function | ast.Lambda


@dataclass(eq=False)
class Binding:
    """One place that sets a name or an attribute. `value` is an expression, a definition, a
    parameter or an import, if it is known. `code` is what counts as used with the name."""

    value: ast.AST | None
    code: ast.AST | None
    line: int
    owner: ast.expr | None = None  # the `x` of `x.name = value`
    replaces: bool = False  # it surely runs, so earlier bindings are gone


@dataclass(eq=False)
class NameScope:
    node: ast.AST
    file: str
    parent: "NameScope | None" = None
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    declared_global: set[str] = field(default_factory=set)
    returned: list[ast.expr] = field(default_factory=list)

    def outwards(self) -> Iterator["NameScope"]:
        scope: NameScope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def current(self, name: str, before: int | None = None) -> list[Binding]:
        """The bindings that may hold at a line, or once the scope has run."""
        found = []
        for binding in reversed(self.bindings.get(name, [])):
            if before is None or binding.line < before:
                found.append(binding)
                if binding.replaces:
                    break
        return found


def without_trials(tree: ast.Module) -> list[ast.stmt]:
    """A file's top-level statements, less its assertions and its main block."""
    return [node for node in without_main_blocks(tree.body) if not isinstance(node, ast.Assert)]


class Scopes:
    """The scopes of a program. `around` gives the one that a node is in, and `opened_by` the one
    that it opens."""

    def __init__(self, modules: Mapping[str, ast.Module]) -> None:
        self.around: dict[ast.AST, NameScope] = {}
        self.opened_by: dict[ast.AST, NameScope] = {}
        self.imports: dict[ast.alias, ast.Import | ast.ImportFrom] = {}
        self.attributes: dict[str, list[Binding]] = {}
        self._values: dict[ast.AST, ast.expr] = {}
        for file, tree in modules.items():
            self.opened_by[tree] = scope = NameScope(tree, file)
            waiting: list[tuple[ast.AST, NameScope, ast.AST]] = [
                (statement, scope, statement) for statement in reversed(without_trials(tree))
            ]
            while waiting:
                waiting += reversed(list(self._visit(*waiting.pop())))

    def _visit(
        self, node: ast.AST, scope: NameScope, statement: ast.AST
    ) -> Iterator[tuple[ast.AST, NameScope, ast.AST]]:
        """Note a node, and give each of its children with their scope and statement.

        The `statement` of a node is the one of its scope's own body that holds it.
        """
        self.around[node] = scope
        self._note(node, scope, statement)
        inside: list[ast.AST] = []
        if isinstance(node, AnyFunction):
            inside = body_of(node)
        elif isinstance(node, ast.ClassDef):
            inside = [*node.body]
        elif isinstance(node, COMPREHENSIONS):
            inside = list(ast.iter_child_nodes(node))
        skipped = set(inside)
        yield from ((c, scope, statement) for c in ast.iter_child_nodes(node) if c not in skipped)
        if inside:
            self.opened_by[node] = inner = NameScope(node, scope.file, scope)
            yield from ((child, inner, child) for child in inside)
        if isinstance(node, AnyFunction):
            for parameter in ast.iter_child_nodes(node.args):
                if isinstance(parameter, ast.arg):
                    self._bind(inner, parameter.arg, Binding(parameter, None, node.lineno))
                    self.opened_by[parameter] = inner

    def _note(self, node: ast.AST, scope: NameScope, statement: ast.AST) -> None:
        # A function's variables are read with the function; a global is read on its own.
        is_apart = isinstance(scope.node, ast.Module | ast.ClassDef)
        code = statement if is_apart else None
        value = self._values.get(node)
        line = getattr(node, "lineno", 0)
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                self._bind(scope, name, Binding(node, node, line, replaces=node is statement))
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    self.imports[alias] = node
                    replaces = node is statement and alias.name != "*"
                    self._bind(scope, bound_by(alias), Binding(alias, alias, line, None, replaces))
            case ast.Return(ast.expr() as result):
                scope.returned.append(result)
            case ast.Global(names):
                scope.declared_global.update(names)
            case ast.Assign(targets, assigned):
                for target in targets:
                    self._pair(target, assigned)
            case ast.AnnAssign(target, _, assigned) if assigned:
                self._pair(target, assigned)
            case ast.NamedExpr(target, assigned):
                self._pair(target, assigned)
                if isinstance(scope.node, COMPREHENSIONS):  # the name outlives the comprehension
                    home = (s for s in scope.outwards() if not isinstance(s.node, COMPREHENSIONS))
                    self._bind(next(home), target.id, Binding(assigned, assigned, line))
            case ast.Name(name, ast.Store()):
                replaces = is_apart and isinstance(statement, ast.Assign)
                if value:  # in `x = f(x)`, the second `x` is an earlier binding
                    line = last_line(value)
                code = value if name in scope.declared_global else code
                self._bind(scope, name, Binding(value, code, line, replaces=replaces))
            case ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                self._bind(scope, name, Binding(None, code, line))
            case ast.Attribute(owner, name, ast.Store()):
                self._set_attribute(name, Binding(value, code, line, owner))
            case ast.Call(ast.Name("setattr"), [owner, ast.Constant(str(name)), assigned]):
                self._set_attribute(name, Binding(assigned, code, line, owner))
            case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name)))
            ) if is_apart and name in scope.bindings:  # fills a table
                self._bind(scope, name, Binding(ast.Constant(None), code, line))

    def _pair(self, target: ast.expr, value: ast.expr) -> None:
        self._values[target] = value
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            self._values.update(zip(target.elts, value.elts, strict=False))

    def _bind(self, scope: NameScope, name: str, binding: Binding) -> None:
        if name in scope.declared_global:
            *_, scope = scope.outwards()
            binding.replaces = False
        scope.bindings.setdefault(name, []).append(binding)

    def _set_attribute(self, name: str, binding: Binding) -> None:
        if not binding.code and isinstance(binding.value, ast.Name | ast.Attribute | ast.Lambda):
            binding.code = binding.value  # it may be an alias; other values are only data
        self.attributes.setdefault(name, []).append(binding)

    def bindings_of(self, name: ast.Name) -> list[Binding]:
        """The bindings that a name may read: none if it is built in or from `import *`."""
        home = self.around[name]
        is_later = False  # inside a function, the name is read once the file has run
        for scope in home.outwards():
            if isinstance(scope.node, AnyFunction | ast.Module) or scope is home:
                in_order = isinstance(scope.node, ast.Module | ast.ClassDef) and not is_later
                if found := scope.current(name.id, name.lineno if in_order else None):
                    return found
            elif isinstance(scope.node, COMPREHENSIONS) and name.id in scope.bindings:
                return scope.bindings[name.id]
            is_later |= isinstance(scope.node, AnyFunction)
        return []

    def class_around(self, node: ast.AST) -> ast.ClassDef | None:
        outer = (scope.node for scope in self.around[node].outwards())
        return next((found for found in outer if isinstance(found, ast.ClassDef)), None)
