"""A script as steps: the statements that check something, and those that prepare for them."""

import ast
import copy
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bareme.source_text.examples.nodes import (
    FunctionOrClass,
    bound_in,
    contains,
    methods_of,
    read_by,
)
from bareme.source_text.examples.testing import (
    asserting_functions,
    asserts,
    is_test,
    testing_definitions,
)
from bareme.source_text.reachability import bound_names, global_names, in_scope, local_names
from bareme.source_text.syntax import (
    Function,
    called_name,
    is_main_block,
    mentions,
    parse,
    with_main_blocks,
)

_MAX_UNROLLED = 50


@dataclass(eq=False)
class Step:
    """One or more statements, whose `text` may be indented without changing its meaning.

    A check that changes something is done again before the checks that follow: `redo` is then the
    text to run. `owner` is the definition in whose docstring the step was. A step with a
    `test_name` is a test already, and is written as it is. A check that `is_trial` is only an
    expression so far.
    """

    text: str
    is_check: bool = False
    redo: str = ""
    title: str = ""
    owner: str = ""
    hidden: bool = False
    test_name: str = ""
    is_trial: bool = False

    @cached_property
    def tree(self) -> ast.Module:
        return parse(self.text)

    @cached_property
    def binds(self) -> set[str]:
        return set(bound_names(self.tree))

    @cached_property
    def reads(self) -> set[str]:
        """The names whose earlier value matters."""
        return _reads(self.tree.body, set())

    @property
    def is_import(self) -> bool:
        return all(map(is_import, self.tree.body))

    @property
    def is_definition(self) -> bool:
        return all(isinstance(node, FunctionOrClass) for node in self.tree.body)

    @cached_property
    def as_set_up(self) -> "Step":
        """What a check does, without its verdict."""
        if not self.is_check:
            return self
        return Step(self.redo or ast.unparse(_WithoutAsserts().visit(copy.deepcopy(self.tree))))


def script_of(
    text: str,
    statements: Sequence[ast.stmt] | None = None,
    hidden_lines: Collection[int] = (),
    doctests: Iterable[Step] = (),
) -> list[Step]:
    """The steps of some top-level statements of `text` (default: all), in the order that they run.

    A main block, a simple test function and a loop over written-out cases are opened, so that each
    of their examples is a step. The `doctests` go where the text runs them; failing that, before
    its main block.
    """
    body = parse(text).body if statements is None else statements
    reader = _Reader(text, body, hidden_lines, doctests)
    return [*reader.steps(body), *reader.doctests]


def text_of(node: ast.stmt, text: str) -> str:
    """The statement as its author wrote it, unless indenting that would change a string."""
    written = textwrap.dedent(ast.get_source_segment(text, node, padded=True) or "")
    try:
        indented = parse("if True:\n" + textwrap.indent(written, "    ")).body[0]
    except SyntaxError:
        return ast.unparse(node)
    same = isinstance(indented, ast.If) and list(map(ast.dump, indented.body)) == [ast.dump(node)]
    return written if same else ast.unparse(node)


def is_import(node: ast.stmt) -> bool:
    if isinstance(node, ast.Try):
        return all(map(is_import, node.body))
    return isinstance(node, ast.Import | ast.ImportFrom)


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return False
    return True


def is_constant(node: ast.stmt) -> bool:
    """Whether it assigns a written-out value that nothing can change."""
    if not (isinstance(node, ast.Assign) and is_literal(node.value)):
        return False
    return not contains(node.value, ast.List | ast.Dict | ast.Set)


class _Reader:
    def __init__(
        self,
        text: str,
        body: Sequence[ast.stmt],
        hidden_lines: Collection[int],
        doctests: Iterable[Step],
    ) -> None:
        self._text, self._hidden_lines = text, hidden_lines
        self.doctests = iter(doctests)  # so that they are given only once
        self._statements = statements = list(with_main_blocks(body))
        self._tests = set(filter(is_test, testing_definitions(statements)))
        self._test_names = {node.name for node in self._tests if isinstance(node, Function)}
        self._helpers = asserting_functions(statements)
        self._tables: dict[str, ast.expr] = {}

    def steps(self, body: Sequence[ast.stmt]) -> Iterator[Step]:
        for node in body:
            if isinstance(node, ast.If) and is_main_block(node):
                if "testmod" not in mentions(node):
                    yield from self.doctests
                yield from self.steps(node.body)
            elif isinstance(node, ast.Expr | ast.Assign) and "testmod" in mentions(node):
                yield from self.doctests
            elif isinstance(node, FunctionOrClass) and node in self._tests:
                yield from self._test(node)
            elif isinstance(node, ast.For) and (cases := self._cases(node)):
                for case in cases:
                    yield from _assignments(node.target, case)
                    yield from self.steps(node.body)
            elif not self._does_nothing(node):
                self._note_table(node)
                raises = any(map(_raises_an_error, in_scope(node)))
                is_check = raises or asserts(node, self._helpers)
                yield Step(text_of(node, self._text), is_check, hidden=self._is_hidden(node))

    def _test(self, node: FunctionOrClass) -> Iterator[Step]:
        simple = (ast.Assert, ast.Assign, ast.Expr, ast.For)
        if (
            isinstance(node, ast.FunctionDef)
            and not (node.args.args or node.decorator_list)
            and all(isinstance(statement, simple) for statement in node.body)
            and not any(map(_acts_outside, ast.walk(node)))
            and not self._hides_a_global(node)
        ):
            yield from self.steps(node.body)
        elif isinstance(node, ast.ClassDef):
            yield from self._test_methods(node)
        else:
            name = node.name if node.name.startswith("test") else f"test_{node.name}"
            text = text_of(node, self._text)
            yield Step(text, is_check=True, hidden=self._is_hidden(node), test_name=name)

    def _hides_a_global(self, test: Function) -> bool:
        """Whether later code reads a global that has the name of one of the test's variables. If
        the test were opened, that code would get the variable instead."""
        later = self._statements[self._statements.index(test) + 1 :]
        return not local_names(test).isdisjoint(_reads(later, set()))

    def _test_methods(self, node: ast.ClassDef) -> Iterator[Step]:
        """A step for each test method: the class with that test alone, as its last member."""
        tests = [method for method in methods_of(node) if method.name.startswith("test")]
        for test in tests:
            alone = copy.copy(node)
            alone.body = [*(member for member in node.body if member not in tests), test]
            text = ast.unparse(alone)
            yield Step(text, is_check=True, hidden=self._is_hidden(test), test_name=test.name)

    def _is_hidden(self, node: ast.stmt) -> bool:
        return any(getattr(part, "lineno", 0) in self._hidden_lines for part in ast.walk(node))

    def _does_nothing(self, node: ast.stmt) -> bool:
        """Whether it is a comment in quotes, or a call that only runs tests that are steps
        already."""
        match node:
            case ast.Expr(ast.Call() as call):
                runners = ("run_docstring_examples", "main")
                name = called_name(call)
                return name in self._test_names or (name in runners and name not in self._helpers)
            case ast.Expr(ast.Constant()) | ast.Pass():
                return True
        return False

    def _note_table(self, node: ast.stmt) -> None:
        for name in global_names(node):
            self._tables.pop(name, None)
        match node:
            case ast.Assign([ast.Name(name)], value):
                self._tables[name] = value

    def _cases(self, loop: ast.For) -> list[ast.expr]:
        """The written-out cases of a loop that does nothing but check each."""
        table = self._tables.get(getattr(loop.iter, "id", ""), loop.iter)
        jumps = contains(loop, ast.Break | ast.Continue)
        if jumps or loop.orelse or not asserts(loop, self._helpers):
            return []
        if isinstance(table, ast.List | ast.Tuple) and is_literal(table):
            return table.elts if len(table.elts) <= _MAX_UNROLLED else []
        return []


def _raises_an_error(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and "SystemExit" not in mentions(node)


def _acts_outside(node: ast.AST) -> bool:
    """Whether it is like `sys.stdout = …`, which only makes sense with the rest of its test."""
    return isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)


def _assignments(target: ast.expr, value: ast.expr) -> Iterator[Step]:
    names, values = getattr(target, "elts", []), getattr(value, "elts", [])
    if names and len(names) == len(values) and all(isinstance(n, ast.Name) for n in names):
        for name, part in zip(names, values, strict=True):
            yield from _assignments(name, part)
    else:
        yield Step(f"{ast.unparse(target)} = {ast.unparse(value)}")


def _reads(body: Sequence[ast.stmt], bound: set[str]) -> set[str]:
    found: set[str] = set()
    for node in body:
        match node:
            case ast.Assign(targets, value):
                parts = (part for target in targets for part in getattr(target, "elts", [target]))
                used = [value, *(part for part in parts if not isinstance(part, ast.Name))]
                found |= read_by(used) - bound
            case ast.AnnAssign(ast.Name(), value=ast.expr() as value):
                found |= global_names(value) - bound
            case ast.For(target, values, inner, orelse):
                found |= global_names(values) - bound
                found |= _reads([*inner, *orelse], bound | set(bound_names(target)))
            case ast.With(items, inner):
                found |= read_by(item.context_expr for item in items) - bound
                found |= _reads(inner, bound | bound_in(items))
            case _:  # what an `if` or a `try` may bind, it may also leave as it was
                found |= global_names(node) - bound
        bound = bound | set(bound_names(node))
    return found


class _WithoutAsserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        parts = [node.test]
        if isinstance(node.test, ast.Compare):
            parts = [node.test.left, *node.test.comparators]
        calls = [part for part in parts if contains(part, ast.Call)]
        return [ast.Expr(call) for call in calls] or [ast.Pass()]
