"""Calls that a correction only prints, or whose value a notebook shows.

They are examples that lack an expected value, and the reference gives it.
"""

import ast
from collections.abc import Iterable, Iterator

import msgspec

from bareme.exercises.deriving.expecting import Comparison, lines_for, lines_for_drawing
from bareme.exercises.deriving.probe import CallScript, Probe
from bareme.grading.engine.preparing.reading import as_written
from bareme.model.exercise import Exercise
from bareme.protocol.observation import CallObservation, Ways
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step

_PATIENCE = 20
_SEEDS = 12
_LONGEST_CHECK = 2000


def with_trials(steps: Iterable[Step], solution: Solution) -> Iterator[Step]:
    """The steps, with a trial for each value that they show. It comes just before the step that it
    is from, and so meets the same variables."""
    for step in steps:
        match step.tree.body:
            case [ast.Expr(value)] if not step.is_check and "input" not in step.reads:
                for trial in _shown(value, solution):
                    yield Step(ast.unparse(trial), is_check=True, is_trial=True, hidden=step.hidden)
        yield step


def _shown(value: ast.expr, solution: Solution) -> Iterator[ast.expr]:
    match value:
        case ast.Call(ast.Name("print" | "display" | "pprint"), parts) | ast.JoinedStr(parts):
            for part in parts:
                yield from _shown(part, solution)
        case ast.Name() | ast.Attribute(ast.Name()):
            yield value
        case ast.Call() if solution.runs(value):
            yield value
        case ast.FormattedValue(part):
            yield from _shown(part, solution)
        case _:
            for child in ast.iter_child_nodes(value):
                if isinstance(child, ast.expr) and not isinstance(child, ast.Name | ast.Attribute):
                    yield from _shown(child, solution)


def checks_from(encoded: bytes, module: str, trials: dict[str, CallScript]) -> dict[str, str]:
    """In a worker: the text of a check for each trial, or nothing if it tells nothing steady."""
    prepared = as_written(msgspec.msgpack.decode(encoded, type=Exercise))
    probe = Probe(prepared, module, _PATIENCE)
    with prepared.for_one_program():
        return {name: _check(probe, script) for name, script in trials.items()}


def _check(probe: Probe, script: CallScript) -> str:
    nodes = ast.walk(ast.parse(script.text))
    probe.ways = Ways(tuple(node.attr for node in nodes if isinstance(node, ast.Attribute)))
    seen: CallObservation = probe.observe(script)
    if seen.error:
        return ""
    if seen.drawing and (lines := lines_for_drawing(script, seen)):
        return "\n".join(lines[len(script.set_up) :])
    # If the teacher printed an argument that the call changed, that is the next trial.
    only_prints = seen.gives_none and bool(seen.printed)
    lines = lines_for(script, seen, Comparison(not seen.gives_none, only_prints, is_exact=True))
    whole = "\n".join(lines)
    if not lines or len(whole) > _LONGEST_CHECK:
        return ""
    if any(probe.failing([whole], seed) for seed in range(1, _SEEDS if seen.uses_chance else 2)):
        return ""
    return "\n".join(lines[len(script.set_up) :])
