"""The cases of a test as they are written in it: a call, and what it must give."""

import ast
import copy
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from bareme.source_text.examples.nodes import root_of
from bareme.source_text.examples.steps import is_literal
from bareme.source_text.syntax import Function, called_name, parse_or_empty

Values = Mapping[str, ast.expr]

_MOST_ROWS = 200
_MOST_NODES = 600


class WrittenCase(NamedTuple):
    """One case of a test, as its source shows it.

    `subject` is the use of the student's code, `inputs` are the values written in it, and
    `statement` is the line that checks it. Any field may be empty.
    """

    subject: str
    inputs: list[object]
    expected: list[object]
    statement: str


def cases_of(test: Function, module: ast.Module, students: Collection[str]) -> list[WrittenCase]:
    """The cases of a test, with its variables replaced and its loops over written tables unrolled.

    `students` holds the names of the student's modules, and the names that those define.
    """
    assignments = [node for node in module.body if isinstance(node, ast.Assign)]
    values: dict[str, ast.expr] = {}
    list(_checks(assignments, values))  # only to fill in `values`
    rows = [values]
    for decorator in test.decorator_list:
        match decorator:
            case ast.Call(ast.Attribute(attr="parametrize"), [ast.Constant(str(names)), table, *_]):
                for target in parse_or_empty(names.strip()).body:
                    rows = [r for row in rows for r in _rows(_value_of(target), table, row)]
    checks = (check for row in rows[:_MOST_ROWS] for check in _checks(test.body, dict(row)))
    return [_case(written, filled, students) for written, filled in checks]


def _value_of(statement: ast.stmt) -> ast.expr:
    return getattr(statement, "value", ast.Constant(None))


def _checks(
    body: Sequence[ast.stmt], values: dict[str, ast.expr]
) -> Iterator[tuple[ast.stmt, ast.expr]]:
    """Each assertion or call, as written and with its variables replaced. It updates `values`."""
    for node in body:
        match node:
            case ast.Assert(test):
                yield ast.Assert(test, None), _filled(test, values)
            case ast.Expr(ast.Call() as call):
                yield node, _filled(call, values)
            case ast.Assign([target], value):
                values |= _bound(target, _filled(value, values))
            case ast.For(target, table, inner):
                for row in _rows(target, table, values):
                    yield from _checks(inner, row)
            case ast.With(body=inner) | ast.If(body=inner) | ast.Try(body=inner):
                yield from _checks(inner, values)


def _rows(target: ast.expr, table: ast.expr, values: Values) -> list[dict[str, ast.expr]]:
    match _filled(table, values):
        case ast.List(rows) | ast.Tuple(rows):
            pass
        case ast.Call(ast.Attribute(ast.Dict(keys, items), "items")):
            rows = [ast.Tuple([k, v]) for k, v in zip(keys, items, strict=True) if k]
        case _:
            rows = [target]
    return [{**values, **_bound(target, row)} for row in rows[:_MOST_ROWS]]


def _bound(target: ast.expr, value: ast.expr) -> dict[str, ast.expr]:
    if isinstance(target, ast.Name):
        is_small = sum(1 for _node in ast.walk(value)) < _MOST_NODES
        return {target.id: value if is_small or is_literal(value) else target}
    is_param = isinstance(value, ast.Call) and called_name(value) == "param"
    parts = getattr(value, "args" if is_param else "elts", [])
    pairs = zip(getattr(target, "elts", []), parts, strict=False)
    return {name: part for pair in pairs for name, part in _bound(*pair).items()}


def _filled(code: ast.expr, values: Values) -> ast.expr:
    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return values.get(node.id, node)

    filled: ast.expr = Filler().visit(copy.deepcopy(code))
    return filled


def _case(written: ast.stmt, check: ast.expr, students: Collection[str]) -> WrittenCase:
    subject, others = _subject_and_values(check, students)
    inputs = list(_values_in(subject)) if subject else others[:-1]
    if subject is check and isinstance(written, ast.Assert):
        others = [True]
    elif isinstance(check, ast.UnaryOp) and check.operand is subject:
        others = [False]
    # Beside the value, there may be a tolerance or a number of digits.
    expected = sorted(others, key=weight_of)[-1:] if subject else others[-1:]
    statement = ast.unparse(written) if list(_values_in(written)) else ""
    call = _spelt(subject, students) if subject else ""
    return WrittenCase(call, inputs, expected, statement)


def _subject_and_values(
    code: ast.AST, students: Collection[str]
) -> tuple[ast.expr | None, list[object]]:
    """The first use of the student's code, and the values that are written outside it."""
    if isinstance(code, ast.expr) and root_of(code) in students:
        return code, []
    if isinstance(code, ast.Constant) and isinstance(code.value, str) and len(code.value) < 500:
        for node in parse_or_empty(code.value).body:  # a helper may be given the call as a text
            if isinstance(call := _value_of(node), ast.Call) and root_of(call) in students:
                return call, []
    if isinstance(code, ast.expr) and is_literal(code):
        return None, list(_values_in(code))
    found = [_subject_and_values(child, students) for child in ast.iter_child_nodes(code)]
    subject = next((subject for subject, _values in found if subject), None)
    return subject, [value for _subject, values in found for value in values]


def _spelt(subject: ast.expr, students: Collection[str]) -> str:
    """The text of a call, without the name of the student's module."""
    text = ast.unparse(subject)
    dotted = re.match(r"\w+\.(\w+)", text)
    return text[dotted.start(1) :] if dotted and dotted[1] in students else text


def _values_in(code: ast.AST) -> Iterator[object]:
    if isinstance(code, ast.expr) and is_literal(code):
        yield ast.literal_eval(code)
    else:
        for child in ast.iter_child_nodes(code):
            yield from _values_in(child)


def weight_of(value: object) -> int:
    """How much of a value there is to learn by heart: its letters and digits, less its zeros."""
    if isinstance(value, bool) or value is None:
        return 0
    return len(re.findall(r"[^\W0]", re.sub(r"(?<=\d)e-?\d+", "", str(value))))
