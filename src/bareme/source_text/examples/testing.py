"""Which of a teacher's definitions are for testing, and so no part of a solution."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from bareme.source_text.examples.nodes import FunctionOrClass, read_by
from bareme.source_text.reachability import global_names, in_scope, reach
from bareme.source_text.syntax import Function, called_name

_TESTING_NAME = re.compile(r"_*(test|v[eé]rif|check|assert|essai|main$)|.*_tests?$", re.IGNORECASE)
_FIXTURES = {"capsys", "capfd", "monkeypatch", "tmp_path"}
_WAYS_TO_TEST_A_CALL = (ast.Assert, ast.Try, ast.With)


def asserts(node: ast.AST, helpers: Collection[str] = ()) -> bool:
    """Whether running the node may fail on purpose, by itself or through one of the `helpers`."""
    for part in in_scope(node):
        match part:
            case ast.Assert():
                return True
            case ast.Raise(exc=ast.expr() as error) if "AssertionError" in global_names(error):
                return True
            case ast.Call():
                name = called_name(part)
                if name in helpers or name == "raises" or name.startswith("assert"):
                    return True
    return False


def asserting_functions(body: Sequence[ast.stmt]) -> set[str]:
    """The names of the functions that may fail on purpose, by themselves or through one another."""
    direct: list[str] = []
    callers: dict[str, list[str]] = {}
    for function in (node for node in body if isinstance(node, Function)):
        if any(map(asserts, function.body)):
            direct.append(function.name)
        for part in _parts_of(function):
            if isinstance(part, ast.Call):
                callers.setdefault(called_name(part), []).append(function.name)
    return set(reach(direct, lambda name: callers.get(name, ())))


def testing_definitions(body: Sequence[ast.stmt]) -> list[FunctionOrClass]:
    """The tests, the fixtures, and the helpers that check their arguments for them."""
    definitions = [node for node in body if isinstance(node, FunctionOrClass)]
    plain = _plain_assertions(body)
    validators = _validators([node for node in definitions if node not in plain])
    candidates = [node for node in definitions if node not in validators]
    helpers = asserting_functions([*plain, *filter(_looks_like_testing, candidates)])
    return [node for node in candidates if node in plain or _is_for_testing(node, helpers)]


def has_a_testing_name(name: str) -> bool:
    return bool(_TESTING_NAME.match(name))


def is_test(node: FunctionOrClass) -> bool:
    """Whether a definition that is for testing runs by itself, unlike a helper."""
    if isinstance(node, ast.ClassDef):
        return True
    decorators = " ".join(map(ast.unparse, node.decorator_list))
    parameters = {argument.arg for argument in node.args.args}
    if node.name.startswith("test") and (decorators or parameters <= _FIXTURES):
        return "fixture" not in decorators
    return not parameters and not decorators and _looks_like_testing(node)


def _is_for_testing(node: ast.stmt, helpers: Collection[str]) -> bool:
    if isinstance(node, ast.ClassDef):
        has_tests = any(_is_for_testing(member, helpers) for member in node.body)
        bases = " ".join(map(ast.unparse, node.bases))
        return "TestCase" in bases or (node.name.startswith("Test") and has_tests)
    if not isinstance(node, Function):
        return False
    if any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list):
        return True
    return _looks_like_testing(node) and any(asserts(part, helpers) for part in node.body)


def _looks_like_testing(node: FunctionOrClass) -> bool:
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") or "TestCase" in " ".join(map(ast.unparse, node.bases))
    if node.name.startswith("test_") and not node.args.args:
        return True  # even if it ends with `return "OK"`
    if not has_a_testing_name(node.name):
        return False
    return not _returns_a_value(node) and "input" not in global_names(node)


def _parts_of(function: Function) -> Iterator[ast.AST]:
    return (part for statement in function.body for part in in_scope(statement))


def _returns_a_value(function: Function) -> bool:
    return any(isinstance(part, ast.Return) and part.value for part in _parts_of(function))


def _validators(definitions: Sequence[FunctionOrClass]) -> list[Function]:
    """The functions such as `check_age(age)`, which only look like helpers of the tests.

    The solution calls one, or its docstring has examples of it. If it calls the solution in turn,
    only a caller that has a result counts: another may be there to run the tests.
    """
    solution = [node for node in definitions if not _looks_like_testing(node)]
    called, names = _used_by(solution), {node.name for node in solution}
    needed = _used_by([n for n in solution if isinstance(n, ast.ClassDef) or _returns_a_value(n)])
    return [
        node
        for node in definitions
        if isinstance(node, Function) and not is_test(node) and not node.decorator_list
        if node.name in needed or global_names(node).isdisjoint(names)
        if node.name in called or _has_examples(node)
    ]


def _used_by(solution: Sequence[FunctionOrClass]) -> set[str]:
    """The names that the solution uses. A function with no parameter and no result does not count,
    since it may be there to run the tests."""
    callers = [
        node
        for node in solution
        if isinstance(node, ast.ClassDef) or node.args.args or _returns_a_value(node)
    ]
    return read_by(callers)


def _has_examples(function: Function) -> bool:
    return f">>> {function.name}(" in (ast.get_docstring(function) or "")


def _plain_assertions(body: Sequence[ast.stmt]) -> list[Function]:
    """The helpers such as `equal(got, expected)`, whose name says nothing of tests. One does
    nothing but assert, and the file calls it, but neither from the solution nor to test it."""
    asserting = asserting_functions(body)
    definitions = [node for node in body if isinstance(node, FunctionOrClass)]
    others = [node for node in definitions if not _looks_like_testing(node)]
    found = {
        node.name: node
        for node in others
        if isinstance(node, Function) and node.name in asserting and _only_asserts(node, asserting)
        if not node.decorator_list and not _has_examples(node)
    }
    if not found:
        return []
    testing = (p for node in body for p in ast.walk(node) if isinstance(p, _WAYS_TO_TEST_A_CALL))
    tested = read_by(testing)
    used = _used_by([node for node in others if node.name not in found])
    in_solution = reach(used | tested, lambda n: global_names(found[n]) if n in found else ())
    called = read_by(body)
    return [node for name, node in found.items() if name in called and name not in in_solution]


def _only_asserts(function: Function, helpers: Collection[str]) -> bool:
    """Whether the function gives nothing, changes nothing, and prints nothing but fixed words."""
    for part in _parts_of(function):
        match part:
            case ast.Expr(ast.Call(ast.Name("print"), words)):
                if not all(isinstance(word, ast.Constant) for word in words):
                    return False
            case ast.Expr(ast.Call() as call) if not asserts(call, helpers):
                return False
            case ast.Attribute(ctx=use) | ast.Subscript(ctx=use) if not isinstance(use, ast.Load):
                return False
            case ast.Global() | ast.AugAssign() | ast.Yield() | ast.YieldFrom():
                return False
    return not _returns_a_value(function)
