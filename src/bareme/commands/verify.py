"""`bareme verify`: is the course sound?"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import click
import msgspec

from bareme.batch.run import cores, local
from bareme.batch.task import prepare_once
from bareme.batch.worker import WorkerDied, workers
from bareme.course.loading import find_course, load_exercises
from bareme.engine.inputs import INPUTS
from bareme.model.exercise import Exercise
from bareme.support import atomic
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable
from bareme.verify import mutation, soundness
from bareme.verify.cold_run import cold_verdicts


def run(given: Path | None, exercise_ids: Sequence[str], record: bool, brief: bool = False) -> int:
    """`brief` counts the mutants that survive, without showing them."""
    course = find_course(given).resolve()
    exercises = load_exercises(course, exercise_ids)
    flawed = False
    with local(cores()) as (executor, jobs):
        workers.start(jobs)
        for exercise in exercises:
            _say(f"{exercise.id}: {exercise.title}", indent=0, bold=True)
            try:
                flaws = _verify(course, exercise, executor, jobs, record, brief)
            except WorkerDied:
                flaws = [_("The grader's process ended in the middle of the tests.")]
            for flaw in flaws:
                _say(_("Flaw: {flaw}").format(flaw=flaw), fg="red")
            if not flaws:
                _say(
                    _(
                        "Sound: the reference earns everything, the template nothing, and two "
                        "runs agree."
                    ),
                    fg="green",
                )
            flawed |= bool(flaws)
    return int(flawed)


def _verify(
    course: Path, exercise: Exercise, executor: Executor, jobs: int, record: bool, brief: bool
) -> list[str]:
    encoded, folder = msgspec.msgpack.encode(exercise), course / "graders" / exercise.id
    findings: soundness.Findings = workers.call(_on_prepared, soundness.examine, encoded)
    for file, reason in findings.together.items():
        message = _("{file} has checks that are not tamper-proof. {reason}")
        _say(message.format(file=file, reason=reason))
    for remark in findings.remarks:
        _say(remark)
    if not findings.together:
        _say(_("Every check is tamper-proof."))
    if findings.flaws:
        return findings.flaws
    if record and findings.inputs:
        atomic.write(folder / INPUTS, findings.inputs)
        _say(_("Inputs recorded in {file}.").format(file=folder / INPUTS))
    elif findings.unrecorded:
        message = _(
            "Warning: the inputs of {tests} depend on the version of Hypothesis. "
            "`bareme verify --record` fixes them."
        )
        _say(message.format(tests=", ".join(findings.unrecorded)), fg="yellow")
    cold = executor.submit(cold_verdicts, folder, course / "reference" / exercise.id)
    shares = [
        executor.submit(
            workers.call, _on_prepared, mutation.surviving_mutants, encoded, share, jobs
        )
        for share in range(jobs)
    ]
    tried = sum(share.result()[0] for share in shares)
    survivors = sorted((diff for share in shares for diff in share.result()[1]), key=_line_of)
    for diff in [] if brief else survivors:
        _say(
            _(
                "Warning: this change to the reference loses no point. "
                "Add a test, unless it changes nothing."
            ),
            fg="yellow",
        )
        _say(diff, indent=6)
    message = ngettext(
        "{caught} of {count} mutant loses points.",
        "{caught} of {count} mutants lose points.",
        tried,
    )
    if tried:
        _say(message.format(caught=tried - len(survivors), count=tried))
    flaws = [
        soundness.disagreement(id)
        for id, v in findings.verdicts.items()
        if cold.result().get(id) != v
    ]
    if tried > 2 and len(survivors) == tried:
        flaws.append(_("No mutant loses a point: the tests check nothing."))
    return flaws[:5]


def _on_prepared(function: Callable[..., Any], exercise: bytes, *arguments: Any) -> Any:
    return function(prepare_once(exercise), *arguments)


def _line_of(diff: str) -> tuple[str, int, str]:
    return (
        diff.partition("\n")[0],
        int(diff.partition("@@ -")[2].split()[0].partition(",")[0]),
        diff,
    )


def _say(text: str, indent: int = 2, **style: Any) -> None:
    first, *rest = printable(text).split("\n")
    lines = [" " * indent + first, *(" " * max(indent, 6) + line for line in rest)]
    click.secho("\n".join(lines), **style)
