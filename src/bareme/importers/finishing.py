"""From what a source says to an exercise that holds: it is tried, mended and strengthened."""

import tempfile
from pathlib import Path

import msgspec

from bareme.batch.worker import workers
from bareme.course.loading import load_exercises
from bareme.deriving.additions import Progress, additions_to
from bareme.engine.libraries import outside_files
from bareme.importers import statements
from bareme.importers.discovery import Source
from bareme.importers.draft import Draft, Unusable
from bareme.importers.dry_run import DryRun, screen, try_exercise
from bareme.importers.starter import NothingToWrite
from bareme.importers.trials import checks_from
from bareme.model.exercise import Exercise
from bareme.model.paths import derived_file, module_name
from bareme.support.i18n import _
from bareme.support.text import decode


def finished(source: Source, draft: Draft, progress: Progress) -> tuple[Draft, int]:
    """With the number of its checks that count."""
    progress(_("Trying the examples"), 0, 1)
    draft = _Mending(source, draft).mended()
    _try(draft)
    _strengthen(draft, progress)
    progress(_("Trying the template"), 0, 1)
    dry_run = _try(draft)
    if draft.has_starter and dry_run.solved:
        _give(draft, dry_run.solved)
        dry_run = _try(draft)
    _settle_head_starts(draft, dry_run.head_starts)
    if unpriced := [id for id in draft.unpriced if id in draft.definition.questions]:
        draft.guesses.insert(
            0, _("1 point for each of: {names}.").format(names=", ".join(unpriced))
        )
    return draft, dry_run.checks


def _loaded(draft: Draft) -> Exercise:
    with tempfile.TemporaryDirectory(prefix="bareme-") as folder:
        draft.write(Path(folder))
        (exercise,) = load_exercises(Path(folder))
    if outside_files(exercise):  # only a test that the teacher wrote for Bareme is trusted so
        draft.definition.isolation = exercise.definition.isolation = "together"
    return exercise


def _encoded(draft: Draft) -> bytes:
    return msgspec.msgpack.encode(_loaded(draft))


def _try(draft: Draft) -> DryRun:
    dry_run = workers.call(try_exercise, _encoded(draft))
    if dry_run.needs_fresh_copy and not draft.definition.fresh_copy:
        draft.definition.fresh_copy = True
        return _try(draft)
    return dry_run


class _Mending:
    """A check that the reference may fail would leave its question ungraded for the whole class.
    So the source is read again, with those examples rewritten as nothing."""

    def __init__(self, source: Source, draft: Draft) -> None:
        self._source, self._draft = source, draft
        self._rewritten: dict[str, str] = {}
        self._guesses: list[str] = []
        self._warnings: list[str] = []

    def mended(self) -> Draft:
        if trials := self._draft.trials:
            module = module_name(next(iter(self._draft.reference)))
            self._rewrite(workers.call(checks_from, _encoded(self._draft), module, trials))
        if any(name.endswith(".py") for name in self._draft.grader):
            self._leave_out_the_unsteady()
            self._leave_out_failures()
        self._draft.guesses += self._guesses
        self._draft.warnings += self._warnings
        return self._draft

    def _leave_out_the_unsteady(self) -> None:
        examples = self._draft.examples
        found = workers.call(screen, _encoded(self._draft), bool(examples))
        if others := [name for name in found.endless if name not in examples]:
            message = _(
                "its solution is very slow, or never ends, in {test}; correct one of the two"
            )
            raise Unusable(message.format(test=others[0]))
        message = _(
            "The solution is too slow, or never ends, in this example, which is left out: {example}"
        )
        self._warnings += (message.format(example=examples[name]) for name in found.endless)
        message = _("This example depends on chance, and is left out: {example}")
        by_chance = [name for name in found.by_chance if name in examples]
        self._guesses += (message.format(example=examples[name]) for name in by_chance)
        self._rewrite(dict.fromkeys(found.endless + by_chance, ""))

    def _leave_out_failures(self) -> None:
        examples, failures = self._draft.examples, _try(self._draft).failures
        failed = {name: why for name, why in failures.items() if name in examples}
        own = [name for name in failed if name not in self._rewritten]  # not a printed call
        quoted = [f"{examples[name]} ({failed[name]})" for name in own]
        if own and len(failed) == len(examples) and not self._draft.without_examples:
            message = _("its solution fails every example: {example}. Correct one of the two")
            raise Unusable(message.format(example=quoted[0]))
        message = _("The solution fails this example, which is left out: {example}")
        self._warnings += (message.format(example=example) for example in quoted)
        self._rewrite(dict.fromkeys(failed, ""))

    def _rewrite(self, checks: dict[str, str]) -> None:
        if checks:
            self._rewritten |= checks
            try:
                self._draft = self._source.read(self._source.path, self._rewritten)
            except Unusable as error:
                raise Unusable(" ".join([f"{error}.", *self._warnings])) from None


def _strengthen(draft: Draft, progress: Progress) -> None:
    """Where the source chose how to score, its hidden tests are taken to be enough."""
    exercise = _loaded(draft)
    if draft.keeps_points and any(table.hidden for table in draft.definition.checks.values()):
        return
    additions = additions_to(exercise, progress, spare_hidden=True)
    draft.definition = additions.applied_to(
        msgspec.structs.replace(exercise, definition=draft.definition)
    )
    draft.grader |= additions.files
    draft.guesses += additions.summary()
    if additions.examples:
        statement = decode(draft.grader.get(statements.STATEMENT, b""))[0]
        draft.grader[statements.STATEMENT] = statements.with_examples(statement, additions.examples)
        message = _("Examples of {names} are offered in the statement. They are drafts too.")
        draft.guesses.append(message.format(names=", ".join(additions.examples)))
    unchecked = [id for id in draft.without_examples if derived_file(id) not in draft.grader]
    if unchecked and len(unchecked) == len(draft.definition.questions):
        advice = additions.remarks or [_("Add an assert or a >>> example that calls it.")]
        message = _("no answer to it could be checked. {advice}")
        raise Unusable(message.format(advice=" ".join([*draft.warnings, *advice])))
    draft.guesses += additions.remarks
    _settle_unchecked(draft, unchecked)


def _settle_unchecked(draft: Draft, unchecked: list[str]) -> None:
    """What a starter asks for is the teacher's to mark. Other code may not be asked for at all."""
    questions = draft.definition.questions
    by_hand = [id for id in unchecked if draft.has_starter and not questions[id].draft]
    for id in by_hand:
        questions[id].rubric = _("Nothing checks this answer: compare it with your correction.")
    if by_hand:
        message = _("Nothing checks {names}: you will mark that by hand.")
        draft.guesses.append(message.format(names=", ".join(by_hand)))
    if pointless := [id for id in unchecked if id not in by_hand]:
        message = _("No example tests {names}: in the template, but worth no point.")
        draft.guesses.append(message.format(names=", ".join(pointless)))
    for id in pointless:
        draft.remove_question(id)


def _give(draft: Draft, solved: list[str]) -> None:
    """The starter's code for these differs from the correction's, but nothing shows it wrong."""
    if len(solved) == len(draft.definition.questions):
        message = _("its starter already passes every check; add an example that it fails")
        raise NothingToWrite(message)
    for id in solved:
        draft.remove_question(id)
    message = _(
        "The starter's {names} passes every check, so it is taken as provided, and is worth no "
        "point. If it has a bug to repair, add an example that shows it."
    )
    draft.warnings.append(message.format(names=", ".join(solved)))


def _settle_head_starts(draft: Draft, questions: list[str]) -> None:
    """Says what becomes of the points that the template would earn."""
    keeps_points = draft.keeps_points and not draft.has_starter
    for id in questions:
        draft.definition.questions[id].repair = not keeps_points
        if keeps_points:
            message = _("The template passes some checks of {question}: they keep their points.")
        else:
            message = _(
                "The template passes some checks of {question}: only the others earn points."
            )
        draft.guesses.append(message.format(question=id))
