"""Finding a check's example in the statement and the template, to take it out once it is hidden."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from bareme.course.loading import ExerciseFiles
from bareme.exercises.editing.texts import everywhere
from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import is_docstring, parse_or_empty
from bareme.support.text import margin_of

_PROMPT = re.compile(r"(?m)^[ \t]*(?:>>>|\.\.\.) ")
_ENDS_A_SESSION = re.compile(r"\s*(?:$|>>>|```|\"\"\"|''')")
_CLOSING_QUOTES = re.compile(r"(?:\"\"\"|''')(?=\s*$)")
_EMPTY_BLOCK = re.compile(r"(?m)^```\w+\n\s*```\n\n?")
_LONGEST_STATEMENT = 40  # lines

Example = tuple[str, ...]
"""What an example does, whatever it expects and however it is written."""


def example_in(code: str) -> Example:
    calls = (_call_in(node) for node in parse_or_empty(code).body if not is_docstring(node))
    return tuple(call for call in calls if call != "printed(capsys)")


def _call_in(node: ast.AST) -> str:
    match node:
        case ast.Compare(left, _, [right]):
            return _call_in(left if global_names(left) else right)
        case ast.Assert(inner) | ast.Expr(inner) | ast.UnaryOp(ast.Not(), inner):
            return _call_in(inner)
        case ast.Call(ast.Name("print" | "sorted" | "shown"), [inner]):
            return _call_in(inner)
    return ast.unparse(node)


def without_examples(
    files: ExerciseFiles, hidden: Iterable[str], public: Iterable[str]
) -> ExerciseFiles:
    """Takes out of the statement and the template the examples that only `hidden` tests have. The
    tests are given as their code."""
    shown = {example for code in public for example in _examples(code)}
    gone = {example for code in hidden for example in _examples(code)} - shown
    return everywhere(files, partial(text_without, gone)) if gone else files


def _examples(code: str) -> list[Example]:
    """Cuts a test into examples: one for each assertion, unless they need a set-up."""
    calls = example_in(code)
    if all(isinstance(node, ast.Assert) for node in parse_or_empty(code).body):
        return [(call,) for call in calls]
    return [calls] if calls else []


class _Step(NamedTuple):
    """A statement, with its output if it is typed in a console. It is on `lines[start:end]`."""

    call: str
    start: int
    end: int


def text_without(examples: set[Example], text: str) -> str:
    lines = text.split("\n")
    steps, gone = list(_steps_in(lines)), set[_Step]()
    for example in examples:
        for rank in range(len(steps)):
            run = steps[rank : rank + len(example)]
            if tuple(step.call for step in run) == example:
                gone.update(run)
    for step in sorted(gone, key=lambda step: -step.start):
        lines[step.start : step.end] = _in_place_of(step, lines)
    return _EMPTY_BLOCK.sub("", "\n".join(lines)) if gone else text


def _in_place_of(step: _Step, lines: list[str]) -> list[str]:
    """Gives what must replace a step: the quotes that close a docstring, or `pass` in a block."""
    first = lines[step.start]
    margin = margin_of(first)
    if _PROMPT.match(first):
        return [margin + quotes for quotes in _CLOSING_QUOTES.findall(lines[step.end - 1])]
    opens_a_block = "".join(lines[: step.start]).rstrip().endswith(":")
    is_followed = next(filter(str.strip, lines[step.end :]), "").startswith(margin)
    return [margin + "pass"] if opens_a_block and not is_followed else []


def _steps_in(lines: list[str]) -> Iterator[_Step]:
    start = 0
    while start < len(lines):
        read = _typed_step if _PROMPT.match(lines[start]) else _plain_step
        code, end = read(lines, start)
        if lines[start].strip():
            yield _Step("\n".join(example_in(code)), start, end)
        start = end


def _typed_step(lines: list[str], start: int) -> tuple[str, int]:
    end = start + 1
    while end < len(lines) and not (
        _ENDS_A_SESSION.match(lines[end]) or _CLOSING_QUOTES.search(lines[end - 1])
    ):
        end += 1
    typed = "\n".join(filter(_PROMPT.match, lines[start:end]))
    return _PROMPT.sub("", typed), end


def _plain_step(lines: list[str], start: int) -> tuple[str, int]:
    """Reads the code at a line, and gives its end. A call or an assertion may take several
    lines."""
    may_go_on = re.match(r"\s*(assert\b|[\w.]+\(|\w+ = [\[({\w])", lines[start])
    for end in range(start + 1, start + 1 + (_LONGEST_STATEMENT if may_go_on else 1)):
        code = "\n".join(lines[start:end]).lstrip()
        if parse_or_empty(code).body:
            return code, end
    return "", start + 1
