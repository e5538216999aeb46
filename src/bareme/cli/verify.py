"""`bareme verify`: is the course sound?"""

from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path

import msgspec

from bareme.cli.options import VerifyOptions
from bareme.cli.printing import ProgressLines, say
from bareme.course.loading import find_course, load_exercises
from bareme.exercises.verify import soundness
from bareme.exercises.verify.appraisal import Appraisal, appraise, on_prepared
from bareme.exercises.verify.cold_run import cold_verdicts
from bareme.grading.batch.run import cores, local
from bareme.grading.batch.worker import WorkerDied, workers
from bareme.grading.engine.inputs import INPUTS
from bareme.grading.engine.needs import NeedsTrust
from bareme.model.exercise import Exercise
from bareme.model.paths import masked_id
from bareme.support import atomic
from bareme.support.i18n import _, ngettext


def run(options: VerifyOptions) -> int:
    return int(verify_course(find_course(options.course), options.exercise_ids, options.record))


def verify_course(
    course: Path, exercise_ids: Sequence[str], record: bool = False, just_imported: bool = False
) -> bool:
    """Prints what it finds, and says whether an exercise is flawed. For exercises that were
    `just_imported`, the missed mutants are not shown."""
    course = course.resolve()
    exercises = load_exercises(course, exercise_ids)
    flawed = False
    with local(cores()) as (executor, jobs):
        workers.start(jobs)
        for exercise in exercises:
            say(f"{exercise.id}: {exercise.title}", bold=True)
            try:
                with ProgressLines() as progress:
                    progress(_("Trying small mistakes on the checks"))
                    flaws, weak = _verify(course, exercise, executor, jobs, record, just_imported)
            except WorkerDied as error:
                flaws, weak = [str(error)], []
            _conclude(flaws, weak, exercise.definition.left_out)
            flawed |= bool(flaws or exercise.definition.left_out)
    return flawed


def _conclude(flaws: list[str], weak: list[str], left_out: list[str]) -> None:
    for flaw in flaws:
        _say(_("Flaw: {flaw}").format(flaw=flaw), fg="red")
    if left_out:
        message = _(
            "Incomplete: marks may differ from those of the tool that it comes from. Once you have "
            "dealt with these, delete `left_out` from exercise.toml."
        )
        _say("\n".join([message, *left_out]), fg="yellow")
    if weak and not flaws:
        message = _("Weak: it can be graded, but a wrong answer could go unnoticed in {names}.")
        _say(message.format(names=", ".join(weak)), fg="yellow")
    elif not (flaws or left_out):
        message = _(
            "Sound: the reference earns everything, the template nothing, two runs agree, and a "
            "wrong answer would be noticed."
        )
        _say(message, fg="green")


def _verify(
    course: Path,
    exercise: Exercise,
    executor: Executor,
    jobs: int,
    record: bool,
    just_imported: bool,
) -> tuple[list[str], list[str]]:
    """The flaws, and the questions that are weak."""
    encoded, folder = msgspec.msgpack.encode(exercise), course / "graders" / exercise.id
    cold = executor.submit(cold_verdicts, folder, course / "reference" / exercise.id)
    findings: soundness.Findings = workers.call(on_prepared, soundness.examine, encoded)
    for file, reason in findings.together.items():
        message = _("{file} has checks that are not tamper-proof. {reason}")
        _say(message.format(file=file, reason=reason))
    for remark in findings.remarks:
        _say(remark)
    if findings.needs:
        _say(str(NeedsTrust({exercise.id: findings.needs})))
    elif not findings.together:
        _say(_("Every check is tamper-proof."))
    if findings.flaws:
        return findings.flaws, []
    if record and findings.inputs:
        atomic.write(folder / INPUTS, findings.inputs)
        _say(_("Inputs recorded in {file}.").format(file=folder / INPUTS))
    elif findings.unrecorded:
        message = _(
            "Warning: the inputs of {tests} depend on the version of Hypothesis. "
            "`bareme verify --record` fixes them."
        )
        _say(message.format(tests=", ".join(findings.unrecorded)), fg="yellow")
    appraisal = appraise(exercise, executor, jobs)
    mutants = appraisal.mutants
    if not just_imported:
        _show_mutants(appraisal)
    for each in appraisal.strengths.values():
        sentences = [*each.sentences(), *each.advice(was_strengthened=just_imported)]
        text = _("{question}: {reason}").format(question=each.question, reason=" ".join(sentences))
        _say(text, fg="yellow" if each.is_weak else None)
    in_pytest = cold.result()
    flaws = [
        soundness.disagreement(id)
        for id, verdict in findings.verdicts.items()
        if in_pytest.get(id, in_pytest.get(masked_id(id))) != verdict
    ]
    if len(mutants) > 2 and all(mutant.fate == "missed" for mutant in mutants):
        flaws.append(_("No mutant loses a point: the tests check nothing."))
    return flaws[:5], appraisal.weak


def _show_mutants(appraisal: Appraisal) -> None:
    mutants = appraisal.mutants
    warning = _(
        "Warning: this change to the reference loses no point. "
        "Add a test, unless it changes nothing."
    )
    for mutant in appraisal.missed:
        _say(warning, fg="yellow")
        say(mutant.diff, indent=6)
    message = ngettext(
        "{caught} of {count} mutant loses points.",
        "{caught} of {count} mutants lose points.",
        len(mutants),
    )
    if mutants:
        caught = sum(mutant.fate == "caught" for mutant in mutants)
        _say(message.format(caught=caught, count=len(mutants)))


def _say(text: str, fg: str | None = None) -> None:
    """Prints a finding under its exercise's title, with any further lines set in."""
    say(text.replace("\n", "\n    "), indent=2, fg=fg)
