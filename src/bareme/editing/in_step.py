"""Keeping what students read in step with the settings: titles, points and hidden examples."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from bareme.course.loading import ExerciseFiles
from bareme.editing.texts import everywhere, in_statements, in_templates
from bareme.importers.questions import STATED_POINTS, stated_points
from bareme.model.display import show_number
from bareme.source.reachability import global_names
from bareme.source.rewriting import lines_of_definition
from bareme.source.syntax import is_docstring, parse_or_empty
from bareme.support.i18n import language, ngettext

# A line of the console with its output, or else any line.
_STEP = re.compile(
    r"""(?m)^[ \t]*(?:
        >>>[ ](?P<typed>.*\n(?:[ \t]*\.\.\.[ ].*\n)*)
        (?:(?![ \t]*(?:>>>|```|\"\"\"|'''))(?!.*(?:\"\"\"|''')[ \t]*$).*\S.*\n)*
        (?:(?![ \t]*(?:>>>|```))[^\n]*?\S(?=(?:\"\"\"|''')[ \t]*$))?
      | (?P<plain>\S.*\n))""",
    re.VERBOSE,
)
_EMPTY_BLOCK = re.compile(r"(?m)^```\w+\n\s*```\n\n?")


def with_heading(files: ExerciseFiles, old: str, new: str) -> ExerciseFiles:
    """Where a heading is the title, or ends with it after a label."""
    heading = re.compile(rf"(?m)^(#+ +(?:[^\n:]*: )?){re.escape(old)}[ \t]*$")
    return everywhere(files, partial(heading.sub, lambda found: found[1] + new)) if old else files


def with_points(files: ExerciseFiles, name: str, old: float, new: float) -> ExerciseFiles:
    """`(2 points)` in the comment, the docstring or the section of the function `name`."""

    def restated(text: str) -> str:
        is_singular = new == 1 or (new < 2 and language() == "fr")
        words = ngettext("({points} point)", "({points} points)", 1 if is_singular else 2)
        stated = words.format(points=show_number(new))
        return STATED_POINTS.sub(lambda m: stated if stated_points(m[0]) == old else m[0], text)

    def in_code(text: str) -> str:
        if not (place := lines_of_definition(text, name)):
            return text
        lines, start = text.split("\n"), place.start
        while start and (lines[start - 1].lstrip().startswith("#") or not lines[start - 1].strip()):
            start -= 1
        lines[start : place.stop] = map(restated, lines[start : place.stop])
        return "\n".join(lines)

    section = re.compile(rf"(?m)^#+ .*\b{re.escape(name.rpartition('.')[2])}\b.*\n(?:(?!#+ ).*\n)*")
    files = in_statements(files, partial(section.sub, lambda found: restated(found[0])))
    return in_templates(files, in_code)


def calls_in(code: str) -> tuple[str, ...]:
    """What an example does, whatever it expects and however it is written."""
    nodes = parse_or_empty(code).body
    calls = (_call_in(node) for node in nodes if not is_docstring(node))
    return tuple(call for call in calls if call != "printed(capsys)")


def _call_in(node: ast.AST) -> str:
    match node:
        case ast.Assert(ast.Compare(inner) | ast.UnaryOp(ast.Not(), inner) | inner):
            return _call_in(inner)
        case ast.Expr(inner) | ast.Call(ast.Name("print" | "sorted" | "shown"), [inner]):
            return _call_in(inner)
    return ast.unparse(node)


def without_examples(
    files: ExerciseFiles, hidden: Iterable[str], public: Iterable[str]
) -> ExerciseFiles:
    """Both are the code of tests. What only the hidden ones do is no longer shown."""
    shown = {example for code in public for example in _examples(code)}
    gone = {example for code in hidden for example in _examples(code)} - shown
    return everywhere(files, partial(_without, gone)) if gone else files


def _examples(code: str) -> list[tuple[str, ...]]:
    """Assertions that need no set-up are an example each."""
    calls = calls_in(code)
    are_apart = all(isinstance(node, ast.Assert) for node in parse_or_empty(code).body)
    return [(call,) for call in calls] if are_apart else [calls] * bool(calls)


class _Step(NamedTuple):
    call: str
    start: int
    end: int


def _without(examples: set[tuple[str, ...]], text: str) -> str:
    whole = text if text.endswith("\n") else text + "\n"
    steps, gone = list(_steps_in(whole)), set[_Step]()
    for example in examples:
        for rank in range(len(steps)):
            run = steps[rank : rank + len(example)]
            gone.update(run if tuple(step.call for step in run) == example else ())
    for step in sorted(gone, key=lambda step: -step.start):
        whole = whole[: step.start] + _in_place_of(whole, step) + whole[step.end :]
    if not gone:
        return text
    whole = _EMPTY_BLOCK.sub("", whole)
    return whole if text.endswith("\n") else whole.removesuffix("\n")


def _in_place_of(text: str, step: _Step) -> str:
    """The quotes that close a docstring stay in line, and a block keeps a statement."""
    removed = text[step.start : step.end]
    margin = removed[: len(removed) - len(removed.lstrip())]
    if not removed.endswith("\n"):
        return margin
    opens_a_block = text[: step.start].rstrip().endswith(":") and ">>>" not in removed
    is_followed = text[step.end :].lstrip("\n").startswith(margin)
    return f"{margin}pass\n" if margin and opens_a_block and not is_followed else ""


def _steps_in(text: str) -> Iterator[_Step]:
    for found in _STEP.finditer(text):
        code = found["plain"] or re.sub(r"(?m)^[ \t]*\.\.\. ", "", found["typed"])
        is_code = found["typed"] or global_names(parse_or_empty(code))
        yield _Step("\n".join(calls_in(code)) if is_code else "", *found.span())
