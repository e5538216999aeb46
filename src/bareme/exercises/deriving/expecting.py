"""From what a call did on the reference to the lines that expect the same of a student's code."""

import ast
import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass

from bareme.exercises.deriving.probe import CallScript
from bareme.exercises.deriving.statement import order_of_result
from bareme.protocol.observation import RESULT, CallObservation, View
from bareme.source_text.examples.drawings import as_calls, as_check
from bareme.source_text.syntax import called_name, parse_or_empty

_DECIMAL = re.compile(r"\d\.\d|\de[-+]\d")
_SPEAKS_OF_ERRORS = re.compile(r"(?i)assertion|exception|\braise|\bl[eè]ve|précondition")


@dataclass(frozen=True)
class Comparison:
    """What a check compares besides the watched variables, and how strictly."""

    result: bool = True
    printed: bool = False
    any_order: bool = False
    within: float = 0.0  # the distance allowed between numbers
    is_exact: bool = False  # whether even rounding errors count


def lines_for(script: CallScript, seen: CallObservation, comparison: Comparison) -> list[str]:
    """Writes the statements of a test. There are none if a value cannot be compared."""
    result = seen.result if comparison.result else ()
    after = [view for name in script.watched for view in seen.after[name]]
    if (comparison.result and not result) or not (result or after or comparison.printed):
        return []
    lines = list(script.set_up)
    if comparison.printed and script.set_up:
        lines.append("printed(capsys)")  # what the set-up printed does not count
    if len(result) == 1:
        view, value = result[0]
        lines.append(_assertion((view.replace(RESULT, script.call, 1), value), comparison))
    else:
        lines.append(f"{RESULT} = {script.call}" if result else script.call)
        lines += (_assertion(view, comparison) for view in result)
    if comparison.printed:
        lines.append(_assertion(("printed(capsys)", repr(seen.printed)), comparison))
    return lines + [_assertion(view, comparison) for view in after]


def lines_for_drawing(script: CallScript, seen: CallObservation) -> list[str]:
    """Writes the statements that compare a drawing, and the result too if it is a plain value.
    There are none if the call cannot be written."""
    set_up, call = as_check(script.set_up, script.call)
    views = [view for view, _value in seen.result]
    is_plain = views in ([RESULT], [f"{RESULT}.tolist()"]) and not seen.gives_none
    if call and is_plain and not seen.uses_chance:
        return lines_for(CallScript(set_up, call), seen, Comparison())
    return [*set_up, call] if call else []


def _assertion(view: View, comparison: Comparison) -> str:
    expression, value = view
    if value == "None":
        return f"assert {expression} is None"
    margin = f", within={comparison.within!r}" if comparison.within else ""
    if comparison.any_order and value[0] in "[(":
        value = f"any_order({value}{margin})"
    elif _DECIMAL.search(value) and not comparison.is_exact:
        value = f"about({value}{margin})"
    return f"assert {expression} == {value}"


def deliberate_errors(code: Iterable[ast.AST], counts_asserts: bool = True) -> set[str]:
    """Names the errors that the code's own `raise` and `assert` statements give."""
    names = set()
    for node in (node for part in code for node in ast.walk(part)):
        if isinstance(node, ast.Raise) and node.exc:
            names.add(ast.unparse(node.exc).partition("(")[0])
        elif isinstance(node, ast.Assert) and counts_asserts:
            names.add("AssertionError")
    return names - {"NotImplementedError"}


def asked_errors(code: Iterable[ast.AST], words: str) -> set[str]:
    """Names the errors that students may be asked to raise. Many corrections assert their
    preconditions out of habit, so an `assert` only counts if the statement speaks of errors."""
    return deliberate_errors(code, counts_asserts=bool(_SPEAKS_OF_ERRORS.search(words)))


def expecting_error(script: CallScript, name: str) -> str:
    """Writes the statements of a test. Students may name their own kinds of error as they like."""
    expected = name if hasattr(builtins, name) else "Exception"
    return "\n".join([*script.set_up, f"with raises({expected}):", f"    {script.call}"])


def margin_in(tests: str) -> float:
    """The largest error that the teacher's own tests allow."""
    margins = [0.0]
    for node in ast.walk(parse_or_empty(tests)):
        match node:
            case ast.Compare(ast.Call(ast.Name("abs")), [ast.Lt() | ast.LtE()], [limit]):
                margins += _number(limit)
            case ast.Call(ast.Name("round"), [ast.Call(), ast.Constant(int(digits))]):
                margins.append(10.0**-digits)
            case ast.Call(keywords=keywords) if re.search("approx|close|Almost", called_name(node)):
                given = {named.arg: named.value for named in keywords}
                for name in given.keys() & {"abs", "abs_tol", "atol", "delta", "rel", "rel_tol"}:
                    margins += _number(given[name])
                margins += (10.0**-n for n in _number(given.get("places", ast.Constant(6))))
    return max(margins)


def _number(node: ast.expr) -> list[float]:
    match node:
        case ast.Constant(int(number) | float(number)):
            return [number]
        case ast.BinOp(ast.Constant(10), ast.Pow(), ast.UnaryOp(ast.USub(), ast.Constant(int(n)))):
            return [10.0**-n]
    return []


def looks_at_arguments(tests: str, function: str) -> bool:
    """Whether a test asserts something of a variable after it has passed it to the function."""
    for test in (n for n in ast.walk(parse_or_empty(tests)) if isinstance(n, ast.FunctionDef)):
        passed: set[str] = set()
        for statement in test.body:
            calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
            own = [call for call in calls if called_name(call) == function]
            match statement:
                case ast.Assert(ast.Compare(left)) if not own and ast.unparse(left) in passed:
                    return True
            passed |= {ast.unparse(a) for call in own for a in call.args if isinstance(a, ast.Name)}
    return False


def allows_any_order(words: str, tests: str, function: str) -> bool:
    """Does the statement say so, or a test such as `sorted(divisors(6)) == [1, 2, 3, 6]`?"""
    unordered = rf"\b(sorted|set|Counter|assertCountEqual)\((\w+\.)?{function}\("
    return order_of_result(words) == "free" or bool(re.search(unordered, tests))


def as_session(case: str) -> str:
    """A case as Python's console would show it, for a statement."""
    lines = []
    for node in parse_or_empty(as_calls(case)).body:
        match node:
            case ast.Assert(
                ast.Compare(left, _, [ast.Call(ast.Name("about" | "any_order"), [value]) | value])
            ):
                if ast.unparse(left) == "printed(capsys)":
                    lines.append(ast.literal_eval(value))
                else:
                    lines += [f">>> {ast.unparse(left)}", ast.unparse(value)]
            case _ if ast.unparse(node) != "printed(capsys)":
                lines.append(f">>> {ast.unparse(node)}")
    return "\n".join(lines)
