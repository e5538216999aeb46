"""From what a source says to an exercise that holds: it is tried, mended and strengthened."""

from collections.abc import Callable

import msgspec

from bareme.course.loading import load
from bareme.exercises.deriving.additions import Progress, additions_to
from bareme.exercises.importers.dialogue_examples import add_example_dialogues
from bareme.exercises.importers.dry_run import DryRun, screen, tried
from bareme.exercises.importers.sketch import Rewritten, Sketch, Unusable
from bareme.exercises.importers.starter import NothingToWrite
from bareme.exercises.importers.statements import STATEMENT, with_examples
from bareme.exercises.importers.trials import checks_from
from bareme.grading.batch.worker import workers
from bareme.grading.engine.libraries import absolute_paths
from bareme.model.exercise import Exercise
from bareme.model.paths import derived_file, module_name
from bareme.source_text.leaks.look import LinkRemover, Secrets
from bareme.support.decoding import decode
from bareme.support.i18n import _


def finished(read: Callable[[Rewritten], Sketch], progress: Progress) -> tuple[Sketch, int]:
    """Reads a source into a sketch that holds, and counts its checks that are no drafts."""
    mending = _Mending(read)
    progress(_("Trying the examples"), 0, 1)
    sketch = mending.mended()
    if sketch.without_examples:
        add_example_dialogues(sketch, _encoded(sketch))
    _remove_telling_links(sketch)
    _try(sketch)
    _strengthen(sketch, progress)
    progress(_("Trying the template"), 0, 1)
    dry_run = _try(sketch)
    if sketch.has_starter and dry_run.solved:
        _give(sketch, dry_run.solved)
        dry_run = _try(sketch)
    _settle_head_starts(sketch, dry_run.head_starts)
    if unpriced := [id for id in sketch.unpriced if id in sketch.definition.questions]:
        message = _("1 point for each of: {names}.")
        sketch.guesses.insert(0, message.format(names=", ".join(unpriced)))
    return sketch, dry_run.checks


def _loaded(sketch: Sketch) -> Exercise:
    exercise = load(sketch.as_files())
    if absolute_paths(exercise):  # only a test that the teacher wrote for Bareme is trusted so
        sketch.definition.outside_files = exercise.definition.outside_files = False
    return exercise


def _encoded(sketch: Sketch) -> bytes:
    return msgspec.msgpack.encode(_loaded(sketch))


def _try(sketch: Sketch) -> DryRun:
    dry_run = tried(_loaded(sketch))
    if dry_run.needs_fresh_copy and not sketch.definition.fresh_copy:
        sketch.definition.fresh_copy = True
        return _try(sketch)
    return dry_run


def _remove_telling_links(sketch: Sketch) -> None:
    remover = LinkRemover(sketch.id, [Secrets(_loaded(sketch))])
    sketch.grader = remover.with_cleared_statements(sketch.grader)
    sketch.template = {name: remover.cleared(name, data) for name, data in sketch.template.items()}
    sketch.warnings += remover.told


class _Mending:
    """Gives printed calls their values, and leaves out the examples that the reference may fail.

    Such an example would leave its question ungraded for the whole class. After each change the
    source is read again, so that the questions and the statement follow.
    """

    def __init__(self, read: Callable[[Rewritten], Sketch]) -> None:
        self._read, self._sketch = read, read({})
        self._rewritten: dict[str, str] = {}
        self._guesses: list[str] = []
        self._warnings: list[str] = []

    def mended(self) -> Sketch:
        if trials := self._sketch.trials:
            module = module_name(next(iter(self._sketch.reference)))
            self._rewrite(workers.call(checks_from, _encoded(self._sketch), module, trials))
        if any(name.endswith(".py") for name in self._sketch.grader):
            self._leave_out_the_unsteady()
            self._leave_out_failures()
        if self._sketch.has_tests_of_a_tool:
            for sentence in (*self._guesses, *self._warnings):
                self._sketch.leave_out(sentence)
        else:
            self._sketch.guesses += self._guesses
            self._sketch.warnings += self._warnings
        return self._sketch

    def _leave_out_the_unsteady(self) -> None:
        examples = self._sketch.examples
        found = workers.call(screen, _encoded(self._sketch), bool(examples))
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
        examples, failures = self._sketch.examples, _try(self._sketch).failures
        failed = {name: why for name, why in failures.items() if name in examples}
        own = [name for name in failed if name not in self._rewritten]  # not a printed call
        quoted = [f"{examples[name]} ({failed[name]})" for name in own]
        if own and len(failed) == len(examples) and not self._sketch.without_examples:
            message = _("its solution fails every example: {example}. Correct one of the two")
            raise Unusable(message.format(example=quoted[0]))
        message = _("The solution fails this example, which is left out: {example}")
        self._warnings += (message.format(example=example) for example in quoted)
        self._rewrite(dict.fromkeys(failed, ""))

    def _rewrite(self, checks: dict[str, str]) -> None:
        if checks:
            self._rewritten |= checks
            try:
                self._sketch = self._read(self._rewritten)
            except Unusable as error:
                raise Unusable(" ".join([f"{error}.", *self._warnings])) from None


def _strengthen(sketch: Sketch, progress: Progress) -> None:
    """Adds derived drafts, unless the source chose how to score and has hidden tests of its own."""
    exercise = _loaded(sketch)
    if sketch.keeps_points and any(table.hidden for table in sketch.definition.checks.values()):
        return
    additions = additions_to(exercise, progress, spare_hidden=True)
    sketch.definition = additions.applied_to(
        msgspec.structs.replace(exercise, definition=sketch.definition)
    )
    sketch.grader |= additions.files
    sketch.guesses += additions.summary()
    if additions.examples:
        statement = decode(sketch.grader.get(STATEMENT, b""))
        sketch.grader[STATEMENT] = with_examples(statement, additions.examples)
        message = _("Examples of {names} are offered in the statement. They are drafts too.")
        sketch.tell(message, additions.examples)
    unchecked = [id for id in sketch.without_examples if derived_file(id) not in sketch.grader]
    if unchecked and len(unchecked) == len(sketch.definition.questions):
        advice = additions.remarks or [_("Add an assert or a >>> example that calls it.")]
        message = _("no answer to it could be checked. {advice}")
        raise Unusable(message.format(advice=" ".join([*sketch.warnings, *advice])))
    sketch.guesses += additions.remarks
    _settle_unchecked(sketch, unchecked)


def _settle_unchecked(sketch: Sketch, unchecked: list[str]) -> None:
    """Decides on the questions that nothing checks. What a starter asks for is the teacher's to
    mark. The others are removed, since they may not be asked for at all."""
    questions = sketch.definition.questions
    by_hand = [id for id in unchecked if sketch.has_starter and not questions[id].draft]
    for id in by_hand:
        questions[id].rubric = _("Nothing checks this answer: compare it with your correction.")
    sketch.tell(_("Nothing checks {names}: you will mark that by hand."), by_hand)
    pointless = [id for id in unchecked if id not in by_hand]
    sketch.tell(_("No example tests {names}: in the template, but worth no point."), pointless)
    for id in pointless:
        sketch.remove_question(id)


def _give(sketch: Sketch, solved: list[str]) -> None:
    """Takes the questions that the starter passes as provided. Its code for them differs from the
    correction's, but nothing shows it wrong."""
    if len(solved) == len(sketch.definition.questions):
        message = _("its starter already passes every check; add an example that it fails")
        raise NothingToWrite(message)
    for id in solved:
        sketch.remove_question(id)
        sketch.guesses = [guess for guess in sketch.guesses if derived_file(id) not in guess]
    message = _(
        "The starter's {names} passes every check, so it is taken as provided, and is worth no "
        "point. If it has a bug to repair, add an example that shows it."
    )
    sketch.warnings.append(message.format(names=", ".join(solved)))


def _settle_head_starts(sketch: Sketch, questions: list[str]) -> None:
    """Says what becomes of the points that the template would earn."""
    keeps_points = sketch.keeps_points and not sketch.has_starter
    for id in questions:
        sketch.definition.questions[id].repair = not keeps_points
        if keeps_points:
            message = _(
                "The template passes some checks of {question}: they keep their points, but an "
                "answer that is left untouched earns none."
            )
        else:
            message = _(
                "The template passes some checks of {question}: only the others earn points."
            )
        sketch.guesses.append(message.format(question=id))
