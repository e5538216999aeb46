"""`bareme strengthen`: hidden checks derived from the reference."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from bareme.commands.progress import ProgressLines
from bareme.course.loading import builtin_course, find_course, load, read_exercises
from bareme.course.saving import save
from bareme.exercises.deriving.additions import Additions
from bareme.exercises.deriving.strengthening import OUTDATED_SUFFIX, accept_all, strengthened
from bareme.grading.batch.worker import WorkerDied
from bareme.support.errors import UserError
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable


def run(given: Path | None, exercise_ids: Sequence[str], accept: bool) -> int:
    """1 when an exercise could not be strengthened, although others were."""
    course = find_course(given)
    if course == builtin_course() and not (given or Path.cwd().is_relative_to(course)):
        raise UserError(_("No course here or above. Go to its folder, or give --course DIR."))
    exercises = [(files, load(files, course)) for files in read_exercises(course, exercise_ids)]
    refusals = 0
    for files, exercise in exercises:
        _say(f"{exercise.id}: {exercise.title}", indent=0, bold=True)
        try:
            with ProgressLines() as progress:
                progress(exercise.id)
                after, additions = strengthened(files, progress)
            save(course, files, after, "strengthened")
        except (UserError, WorkerDied) as error:
            _say(
                str(error) or _("The grader's process ended in the middle of the tests."), fg="red"
            )
            refusals += 1
            continue
        for line in _changes(additions):
            _say(line)
        for remark in additions.remarks:
            _say(remark, fg="yellow")
        if accept:
            count = len(accept_all(course, exercise.id))
            message = ngettext("{count} draft now counts.", "{count} drafts now count.", count)
            _say(message.format(count=count) if count else _("No draft was waiting."))
    if refusals == len(exercises):
        raise UserError(_("Nothing was strengthened."))
    if accept:
        _say(_("Next: `bareme grade`, so that the marks follow."), indent=0)
    else:
        message = _(
            "A draft costs no point. After `bareme grade`, `bareme mark` asks you about those that "
            "students fail; `bareme strengthen --accept` makes them all count."
        )
        _say(message, indent=0)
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


def _say(text: str, indent: int = 2, fg: str | None = None, bold: bool | None = None) -> None:
    click.secho(textwrap.indent(printable(text), " " * indent), fg=fg, bold=bold)
