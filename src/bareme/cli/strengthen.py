"""`bareme strengthen`: hidden checks derived from the reference."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from bareme.cli.options import StrengthenOptions
from bareme.cli.printing import ProgressLines, say
from bareme.course.loading import builtin_course, find_course, load, read_exercises
from bareme.course.saving import save
from bareme.exercises.deriving.additions import Additions
from bareme.exercises.deriving.strengthening import OUTDATED_SUFFIX, accept_all, strengthened
from bareme.grading.batch.worker import WorkerDied
from bareme.support.errors import UserError
from bareme.support.i18n import _, ngettext


def run(options: StrengthenOptions) -> int:
    """Exits with 1 when an exercise could not be strengthened, although others were."""
    course = find_course(options.course)
    if course == builtin_course() and not (options.course or Path.cwd().is_relative_to(course)):
        raise UserError(_("No course here or above. Go to its folder, or give --course DIR."))
    exercises = [
        (files, load(files, course)) for files in read_exercises(course, options.exercise_ids)
    ]
    refusals = 0
    for files, exercise in exercises:
        say(f"{exercise.id}: {exercise.title}", bold=True)
        try:
            with ProgressLines() as progress:
                progress(exercise.id)
                after, additions = strengthened(files, progress)
            save(course, files, after, "strengthened")
        except (UserError, WorkerDied) as error:
            say(str(error), indent=2, fg="red")
            refusals += 1
            continue
        for line in _changes(additions):
            say(line, indent=2)
        for remark in additions.remarks:
            say(remark, indent=2, fg="yellow")
        if options.accept:
            count = len(accept_all(course, exercise.id))
            message = ngettext("{count} draft now counts.", "{count} drafts now count.", count)
            say(message.format(count=count) if count else _("No draft was waiting."), indent=2)
    if refusals == len(exercises):
        raise UserError(_("Nothing was strengthened."))
    if options.accept:
        say(_("Next: `bareme grade`, so that the marks follow."))
    else:
        message = _(
            "A draft costs no point. After `bareme grade`, `bareme mark` asks you about those that "
            "students fail; `bareme strengthen --accept` makes them all count."
        )
        say(message)
    return int(bool(refusals))


def _changes(additions: Additions) -> Iterator[str]:
    for name in additions.outdated:
        message = _("The reference no longer passes {file}, which is set aside as {copy}.")
        yield message.format(file=name, copy=name + OUTDATED_SUFFIX)
    if additions.kept:
        message = _("Kept, with your decisions: {files}. Delete one to derive it afresh.")
        yield message.format(files=", ".join(additions.kept))
    yield from additions.summary()
    for name, examples in additions.examples.items():
        yield _("Examples of {name}, for your statement:").format(name=name)
        yield textwrap.indent("\n".join(examples), "    ")
    if not (additions.kept or additions.tables or additions.remarks):
        yield _("There is nothing to derive: no function or class answers a question.")
