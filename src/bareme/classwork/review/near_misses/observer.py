"""Runs many versions of a file on a few calls, and tells what each call gave.

Its functions are only ever called in a confined process, to which its text is sent as a student's
file would be. It may use the standard library only, and nothing that it answers is trusted.
"""

import ast
import contextlib
import io
import random
import sys
import zlib
from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

ENDLESS, RAISED, UNDEFINED = "endless", "raised", "undefined"
_FILE = "<candidate>"
_LOADING_STEPS = 20_000
_MOST_ITEMS, _MOST_DEPTH = 200, 5

Chunk = tuple[int, str]
"""A top-level statement: its first line and its text."""
ExampleCall = tuple[str, bool, int, str]
"""A call, whether its effects count, the most lines that it may run, and what it should give."""


class _Endless(BaseException):
    pass


def observe(
    chunks: list[Chunk], examples: list[ExampleCall], seed: int
) -> list[tuple[str, list[int]]]:
    """Runs a file on each call. Gives the outcome of each, and every line that it runs."""
    observations = []
    for example in examples:
        lines: list[int] = []
        random.seed(seed)
        names = _load([_compiled(*chunk) for chunk in chunks])
        observations.append((_outcome(names, example, lines), lines))
    return observations


def try_edits(
    chunks: list[Chunk],
    changes: list[tuple[int, str]],
    examples: list[ExampleCall],
    stops_early: bool,
) -> list[list[str]]:
    """Gives the outcomes of the calls after each change, which is the index of a chunk and its new
    text. A version that does not compile has no outcome. With `stops_early`, each version stops at
    its first wrong outcome."""
    results = []
    for index, text in changes:
        outcomes: list[str] = []
        results.append(outcomes)
        steps = [_compiled(*chunk) for chunk in chunks]
        try:
            steps[index] = compile(text, _FILE, "exec")
        except (SyntaxError, ValueError):
            continue
        names = _load(steps)
        for example in examples:
            outcomes.append(_outcome(names, example, []))
            if outcomes[-1] != example[3] and (stops_early or outcomes[-1] == ENDLESS):
                break
    return results


@lru_cache(maxsize=256)
def _compiled(line: int, text: str) -> CodeType:
    return compile("\n" * (line - 1) + text, _FILE, "exec")


def _load(steps: list[CodeType]) -> dict[str, Any]:
    """Runs the top-level statements. As in grading, one that fails does not stop the next."""
    names: dict[str, Any] = {"__name__": "candidate"}
    sys.stdin, sys.stdout = io.StringIO(), io.StringIO()
    sys.stderr = sys.stdout
    for step in steps:
        with contextlib.suppress(BaseException):
            _traced(lambda: exec(step, names), [], _LOADING_STEPS)  # noqa: B023
    return names


@lru_cache(maxsize=256)
def _parts(call: str) -> tuple[CodeType, CodeType]:
    """Compiles the lines that prepare for a call, and the call itself. The call keeps its arguments
    in the variable `_given`, so that a change to them shows among its effects."""
    *earlier, last = ast.parse(call).body
    value = last.value if isinstance(last, ast.Expr | ast.Assign) else ast.Constant(None)
    if isinstance(value, ast.Call):
        given = ast.List(value.args, ast.Load())
        value.args = [
            ast.Starred(ast.NamedExpr(ast.Name("_given", ast.Store()), given), ast.Load())
        ]
    expression = ast.fix_missing_locations(ast.Expression(value))
    return compile(ast.Module(earlier, []), "", "exec"), compile(expression, "", "eval")


def _outcome(names: dict[str, Any], example: ExampleCall, lines: list[int]) -> str:
    """Gives a digest of what the call gave, or else the way in which it failed."""
    call, with_effects, most_lines, _expected = example
    scope: dict[str, Any] = {}
    printed = sys.stdout = io.StringIO()

    def run() -> object:
        earlier, last = _parts(call)
        exec(earlier, names, scope)
        value = eval(last, names, scope)
        return _plain([value, printed.getvalue().split(), scope] if with_effects else value, 0)

    try:
        return str(zlib.crc32(ascii(_traced(run, lines, most_lines)).encode()))
    except (_Endless, MemoryError, RecursionError):
        return ENDLESS
    except (NameError, SyntaxError):
        return UNDEFINED
    except BaseException as error:
        return f"{RAISED} {type(error).__name__}"


def _traced(function: Callable[[], object], lines: list[int], most_lines: int) -> object:
    """Calls the function, noting the lines that it runs. The limit is on lines rather than seconds,
    so that the result is the same on every run."""

    def trace(frame: FrameType, event: str, _argument: object) -> Any:
        if event == "line":
            lines.append(frame.f_lineno)
            if len(lines) > most_lines:
                raise _Endless
        elif event == "call" and frame.f_code.co_filename != _FILE:
            return None
        return trace

    sys.settrace(trace)
    try:
        return function()
    finally:
        sys.settrace(None)


def _plain(value: object, depth: int) -> object:
    """Reduces a value to a form that is the same for values that a test would take as equal.
    Anything but plain data becomes `...`."""
    if isinstance(value, int | float):
        return float(f"{value:.6g}") if isinstance(value, float) or abs(value) < 1e6 else hex(value)
    if value is None or isinstance(value, str | bytes):
        return value
    if depth > _MOST_DEPTH:
        return ...
    if isinstance(value, list | tuple):
        return isinstance(value, list), [_plain(item, depth + 1) for item in value[:_MOST_ITEMS]]
    if isinstance(value, set | frozenset | dict):
        items = value.items() if isinstance(value, dict) else value
        return sorted(ascii(_plain(item, depth + 1)) for item in items)
    return ...
