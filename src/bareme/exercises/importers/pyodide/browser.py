"""The theme's code, made to run without the theme and without a browser."""

import ast
from collections.abc import Collection, Iterable, Iterator

from bareme.source_text.examples.nodes import FunctionOrClass
from bareme.source_text.examples.testing import asserts
from bareme.source_text.reachability import bound_by, bound_names, global_names, in_scope
from bareme.source_text.syntax import Function, called_name, first_line, last_line, parse

ONLY_ON_THE_SITE = frozenset(
    """terminal_message mermaid_figure clear_console clear_scope version copy_from_server
    pyodide_uploader pyodide_uploader_async pyodide_downloader get_storage set_storage del_storage
    keys_storage ExclusionError __USER_CODE__ __USER_CMD__ __print_src__ __input_src__""".split()
)
"""What the theme adds to Python's own names, besides those that `_Plain` translates."""

TERMINAL_MESSAGE = '''def terminal_message(key, *message, sep=" ", end=None, **style):
    """As on the site, it is not part of what the program prints."""
    import sys

    print(*message, sep=sep, end=end, file=sys.stderr)
'''
AWAITED = '''def awaited(coroutine):
    """In place of an `await` outside a coroutine."""
    try:
        while True:
            coroutine.send(None)
    except StopIteration as end:
        return end.value
'''
_MODULES = frozenset(
    """js pyodide pyodide_js micropip p5 p5v2 vis vis_network foliumPmt MocodoPmt PyodidePlotPmt
    pyodide_plot""".split()
)
_BLOCKS = ("body", "orelse", "finalbody")


class Adapter:
    """Adapts an exercise's sections, which it must be given in the order that they run.

    A statement that needs the site goes, at any depth, and so do those that need what it made.
    Those that went and could have failed the student are `lost`. The exercise itself defines
    `own_names`, and its `judges` are the functions that assert.
    """

    def __init__(self, own_names: Collection[str], judges: Collection[str]) -> None:
        self.absent = set(ONLY_ON_THE_SITE).difference(own_names)
        self.lost: list[str] = []
        self._judges = set(judges)

    def adapted(self, text: str) -> str:
        """The section without what needs the site. Only the statements that change are written
        anew, and a text that is not Python stays as it is."""
        try:
            body = parse(text).body
        except (SyntaxError, ValueError):
            return text
        lines: list[str | None] = [*text.split("\n")]
        for node in body:
            before = ast.unparse(node)
            first, last = first_line(node) - 1, last_line(node)
            kept = self._kept(_Plain().visit(ast.Module([node], [])).body, self.absent)
            after = "\n".join(ast.unparse(ast.fix_missing_locations(part)) for part in kept)
            if node.col_offset:  # after a semicolon, so the line was another's too
                lines[first] = "\n".join(filter(None, (lines[first], after)))
            elif after != before or any(other.lineno == last for other in body if other.col_offset):
                lines[first:last] = [after, *[None] * (last - first - 1)]
        return "\n".join(line for line in lines if line is not None)

    def _kept(self, body: Iterable[ast.stmt], absent: set[str]) -> list[ast.stmt]:
        return [node for node in body if self._stays(node, absent)]

    def _stays(self, node: ast.stmt, absent: set[str]) -> bool:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return _import_stays(node, absent)
        if isinstance(node, ast.Assert) and node.msg and global_names(node.msg) & absent:
            node.msg = None
        if any(global_names(part) & absent for part in _own_expressions(node)):
            absent.update(bound_names(node))
            if self._may_fail(node):
                self.lost.append(ast.unparse(node).partition("\n")[0][:100])
            return False
        if not isinstance(node, FunctionOrClass):
            if isinstance(node, ast.Assign):
                absent.difference_update(bound_names(node))
            self._prune(node, absent)
            return True
        results = _results(node)
        parameters = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        self._prune(node, absent - parameters)
        if _results(node) < results:  # it would now give None to those who call it
            absent.add(node.name)
            return False
        absent.discard(node.name)
        return True

    def _prune(self, node: ast.AST, absent: set[str]) -> None:
        for block in _BLOCKS:
            if statements := getattr(node, block, None):
                setattr(node, block, self._kept(statements, absent) or [ast.Pass()])
        for branch in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            self._prune(branch, absent)

    def _may_fail(self, node: ast.stmt) -> bool:
        raises = any(isinstance(part, ast.Raise) for part in in_scope(node))
        return raises or asserts(node, self._judges) or "ExclusionError" in global_names(node)


def _import_stays(node: ast.Import | ast.ImportFrom, absent: set[str]) -> bool:
    module = getattr(node, "module", None)
    gone = [alias for alias in node.names if (module or alias.name).partition(".")[0] in _MODULES]
    absent.update(map(bound_by, gone))
    node.names = [alias for alias in node.names if alias not in gone]
    return bool(node.names)


def _own_expressions(node: ast.stmt) -> Iterator[ast.AST]:
    """What it reads, without the statements that it holds."""
    for child in ast.iter_child_nodes(node):
        is_target = isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store)
        if not (is_target or isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)):
            yield child


def _results(node: FunctionOrClass) -> int:
    parts = (part for statement in node.body for part in in_scope(statement))
    return sum(isinstance(part, ast.Return) and part.value is not None for part in parts)


class _Plain(ast.NodeTransformer):
    """Writes in plain Python what the theme has words of its own for."""

    def __init__(self) -> None:
        self._scope: Function | None = None

    def visit_FunctionDef(self, node: Function) -> list[ast.stmt]:
        names = [ast.unparse(part).removeprefix("__builtins__.") for part in node.decorator_list]
        pairs = zip(names, node.decorator_list, strict=True)
        ours = ("auto_run", "as_builtin", "wraps_builtin")
        node.decorator_list = [decorator for name, decorator in pairs if name not in ours]
        runs_at_once = "auto_run" in names
        if runs_at_once:  # nothing awaits it, so it need not be a coroutine
            node = ast.FunctionDef(**dict(ast.iter_fields(node)))
        around, self._scope = self._scope, node
        self.generic_visit(node)
        self._scope = around
        return [node, *parse(f"{node.name}()").body] if runs_at_once else [node]

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Await(self, node: ast.Await) -> ast.expr:
        self.generic_visit(node)
        if isinstance(self._scope, ast.AsyncFunctionDef):
            return node
        return ast.Call(ast.Name("awaited", ast.Load()), [node.value], [])

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match called_name(node), node.args:
            case "auto_run", [function]:
                return ast.Call(function, [], [])
            case "__move_forward__", [ast.Constant(str(name))] if name.isidentifier():
                return ast.parse(f"__import__('builtins').{name}", mode="eval").body
        return node

    def visit_Delete(self, node: ast.Delete) -> ast.stmt:
        """Keeps the helpers that authors only delete to hide them from the student's terminal."""
        only_names = all(isinstance(target, ast.Name) for target in node.targets)
        return ast.Pass() if only_names and not self._scope else node
