"""A correction taken apart: the module that students write, and the script that tries it out."""

import ast
import copy
from collections.abc import Collection, Iterable, Iterator

from bareme.exercises.importers import markers
from bareme.exercises.importers.data_files import loaders_among
from bareme.exercises.importers.sketch import Unusable
from bareme.exercises.importers.templates import is_data, lines_of
from bareme.source_text.broken import whole_file
from bareme.source_text.examples.drawings import turtle_commands
from bareme.source_text.examples.nodes import FunctionOrClass, bound_in, contains, read_by, root_of
from bareme.source_text.examples.solution import BUILTINS, Solution
from bareme.source_text.examples.steps import Step, is_import, is_literal, script_of
from bareme.source_text.examples.testing import asserts, is_test, testing_definitions
from bareme.source_text.leaks.marked import lines_of_hidden_tests
from bareme.source_text.newer_syntax import newer_syntax
from bareme.source_text.reachability import bound_names, global_names, in_scope, reach_by_name
from bareme.source_text.syntax import is_main_block, parse
from bareme.support.i18n import _


def parsed(text: str) -> ast.Module:
    """The tree of a teacher's code. Raises `Unusable`, with the line, if it does not compile."""
    broken = whole_file(text)
    if not broken:
        return parse(text)
    lines = text.split("\n")
    line = lines[min(broken.line, len(lines)) - 1].strip()[:100]
    if newer := newer_syntax(text):
        message = _("“{line}” needs Python {version}, and Bareme runs on an older one")
        raise Unusable(message.format(line=line, version=newer[0].version))
    raise Unusable(broken.limit or _("it has a syntax error in “{line}”").format(line=line))


class Parts:
    """A correction's top-level statements, sorted by their role.

    The caller may name the `results`, which are variables for students to work out, and the
    `judges`, which are functions of the tests although they look like answers. `helpers` are the
    functions that plainly belong to the tests.

    `state` are the statements that make the results and the globals that the definitions use.
    `samples` give the other data, of which each test keeps its own copy.
    """

    def __init__(
        self, text: str, results: Collection[str] = (), judges: Collection[str] = ()
    ) -> None:
        self.text, self.tree = text, parsed(text)
        marked = markers.solution_lines(text)
        self.marked = [node for node in self.tree.body if not marked.isdisjoint(lines_of(node))]
        testing = testing_definitions(self.tree.body)
        self.helpers = [
            node.name for node in testing if not is_test(node) and not node.decorator_list
        ]
        self.definitions = {
            node.name: node
            for node in self.tree.body
            if isinstance(node, FunctionOrClass) and node not in testing and node.name not in judges
        }
        self.results = set(results)
        around, main = turtle_commands(self.tree, self.definitions)
        usable = [
            node
            for node in self._data_statements(around)
            if node not in main or node in self.marked
        ]
        used = self.results | read_by(self.definitions.values())
        starts = [
            node for node in usable if node in (*self.marked, *around) or used & touched_by(node)
        ]
        needed = reach_by_name(starts, makers_among(usable), global_names)
        self.state = [node for node in usable if node in needed]
        self.samples = self._samples([node for node in usable if node not in needed])

    @property
    def module(self) -> list[ast.stmt]:
        """The statements of the reference: no test, no trial and no main block."""
        body = self.tree.body
        docstring = body[:1] if ast.get_docstring(self.tree) else []
        kept = {*docstring, *self.definitions.values(), *self.state, *self.samples}
        return [node for node in body if node in kept or (is_import(node) and not _is_tool(node))]

    def script(self, doctests: Iterable[Step] = ()) -> list[Step]:
        """The steps that try the module out.

        They set afresh each global or class attribute that the solution changes, since a student's
        own trials change it too.
        """
        solution = Solution({"": ast.Module(self.module, [])})
        changed = set().union(*(solution.globals_changed(ast.Name(n)) for n in self.definitions))
        resets = [
            node
            for node in self.state
            if isinstance(node, ast.Assign) and is_data(node.value) and node not in self.marked
            if touched_by(node) <= changed - self.results
        ]
        own = [
            node
            for node in self.tree.body
            if node in resets or node not in self.state
            if not isinstance(node, FunctionOrClass) or node.name not in self.definitions
        ]
        own = _AbleToFail().visit(copy.deepcopy(ast.Module(own, []))).body
        hidden = markers.hidden_lines(self.text) | lines_of_hidden_tests(self.text)
        steps = script_of(self.text, own, hidden, doctests)
        return [*self._class_resets(solution), *steps]

    def _class_resets(self, solution: Solution) -> Iterator[Step]:
        classes = (node for node in self.definitions.values() if isinstance(node, ast.ClassDef))
        for owner in classes:
            for member in owner.body:
                match member:
                    case ast.Assign([ast.Name(attribute)], value) if is_literal(value):
                        if solution.changes_attribute(owner.name, attribute):
                            yield Step(f"{owner.name}.{attribute} = {ast.unparse(value)}")

    def _data_statements(self, around: Collection[ast.stmt]) -> list[ast.stmt]:
        """The statements of data that may belong to the module. Once a check has followed a
        variable, what the file does to it next is the set-up of a later check."""
        usable: list[ast.stmt] = []
        seen: set[str] = set()
        closed: set[str] = {"input"}
        hidden = markers.hidden_lines(self.text)
        for node in self.tree.body:
            if isinstance(node, FunctionOrClass) or is_import(node) or is_main_block(node):
                continue
            touched = touched_by(node)
            if node in self.marked or node in around:
                usable.append(node)
            elif asserts(node):
                closed |= seen
            elif touched & closed or "input" in global_names(node) or node.lineno in hidden:
                closed |= touched
            elif touched and not self._is_a_trial(node):
                usable.append(node)
            seen |= touched
        return usable

    def _is_a_trial(self, node: ast.stmt) -> bool:
        """Whether it only tries a definition out, as `sort(numbers)` does."""
        is_call = isinstance(node, ast.Expr) and root_of(node.value) in self.definitions
        return is_call and not self.results & touched_by(node)

    def _samples(self, statements: Iterable[ast.stmt]) -> list[ast.stmt]:
        known = set().union(*map(touched_by, self.state))
        samples: list[ast.stmt] = []
        loaders = loaders_among(self.tree.body)
        for node in statements:
            value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
            is_loaded = node in loaders and self._needs_only(node, known - self.results)
            is_written = value and is_data(value) and global_names(value) <= known - self.results
            if is_loaded or (is_written and known.isdisjoint(touched_by(node))):
                samples.append(node)
                known |= touched_by(node)
        return samples

    def _needs_only(self, node: ast.stmt, known: set[str]) -> bool:
        imported = bound_in(n for n in self.tree.body if is_import(n))
        return global_names(node) <= known.union(BUILTINS, imported, bound_names(node))


class _AbleToFail(ast.NodeTransformer):
    """Mends the examples that would let every answer pass."""

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """Opens `assert(f(1) == 2, "message")`, which tests a pair and so is always true."""
        match node:
            case ast.Assert(ast.Tuple([test, ast.Constant(str()) | ast.JoinedStr() as text]), None):
                if not isinstance(test, ast.Call):  # `assert(f(1), "a")` may mean an equality
                    node.test, node.msg = test, text
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST | list[ast.stmt]:
        """Takes an `assert` out of the reach of an `except` that would catch its failure."""
        self.generic_visit(node)
        caught = read_by(handler.type or ast.Name("Exception") for handler in node.handlers)
        if caught.isdisjoint(("AssertionError", "Exception", "BaseException")):
            return node
        only_reports = not any(contains(each, ast.Raise | ast.Assert) for each in node.handlers)
        match node.body:
            case [_, *_, ast.Assert(ast.Constant(False | 0))]:  # "this must raise"
                node.orelse.insert(0, node.body.pop())
            case body if only_reports and any(map(asserts, body)):
                return [*body, *node.orelse, *node.finalbody]
        return node


def touched_by(statement: ast.stmt) -> set[str]:
    """The variables that a statement binds, or plainly changes."""
    names = set(bound_names(statement))
    for node in in_scope(statement):
        match node:
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                names.add(root_of(node))
            case ast.Expr(ast.Call(ast.Attribute() as method)):
                names.add(root_of(method))
            case ast.Expr(ast.Call(ast.Name(function), [ast.Name(argument), *_])):
                if function not in ("print", "display"):
                    names.add(argument)
    return names - {""}


def makers_among(statements: Iterable[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """The statements that bind or change each variable."""
    makers: dict[str, list[ast.stmt]] = {}
    for node in statements:
        for name in touched_by(node):
            makers.setdefault(name, []).append(node)
    return makers


def _is_tool(node: ast.stmt) -> bool:
    """Whether it is an import that only the tests need."""
    modules = [getattr(node, "module", None) or a.name for a in getattr(node, "names", [])]
    tools = ("doctest", "hypothesis", "ipytest", "nose", "pytest", "unittest")
    return bool(modules) and all(module.partition(".")[0] in tools for module in modules)
