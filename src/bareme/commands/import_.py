"""`bareme import`: exercises from the files that a teacher already has."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import click

from bareme.commands import verify
from bareme.commands.progress import ProgressLines
from bareme.course.definition_editor import definition_of
from bareme.course.loading import nearest_course
from bareme.exercises.editing.arrivals import Arrival, arrivals
from bareme.exercises.importers.importing import IfTaken, ImportRequest, Skipped
from bareme.grading.engine.needs import EVERY_EXERCISE
from bareme.model.display import show_number
from bareme.support.errors import UserError
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable


def run(
    sources: Sequence[Path],
    given: Path | None,
    if_taken: IfTaken,
    starter: Path | None,
    trust: bool,
) -> int:
    """1 when something was left out or is unsound, although some exercise was made."""
    course = given or nearest_course() or Path.cwd()
    made, needs_attention = [], False
    request = ImportRequest(
        sources, course, if_taken, starter, trusted=EVERY_EXERCISE if trust else ()
    )
    with ProgressLines() as progress:
        for outcome in arrivals(request, progress):
            if isinstance(outcome, Arrival):
                outcome.put_in(course)
                _describe(outcome)
                made.append(outcome.files.id)
                needs_attention |= bool(outcome.warnings)
            else:
                _explain(outcome)
                needs_attention |= not outcome.is_harmless
    if not made:
        raise UserError(_("Nothing was imported."))
    click.echo()
    is_flawed = verify.run(course, made, record=False, brief=True)
    message = ngettext(
        "{count} exercise is now in {course}.", "{count} exercises are now in {course}.", len(made)
    )
    _say("\n" + message.format(count=len(made), course=course))
    _say(_("Next: `bareme handout kit` for your students, `bareme grade class.zip` for marks."))
    return int(needs_attention or is_flawed)


def _describe(arrival: Arrival) -> None:
    exercise = arrival.imported
    _say(f"{exercise.source} -> {exercise.id}", bold=True)
    definition = definition_of(arrival.files)
    _say("  " + _("Students hand in: {names}.").format(names=", ".join(definition.files)))
    questions = [
        id if question.points is None else f"{id} ({show_number(question.points)})"
        for id, question in definition.questions.items()
    ]
    message = ngettext(
        "Questions: {names}; {count} check.", "Questions: {names}; {count} checks.", exercise.checks
    )
    _say("  " + message.format(names=", ".join(questions), count=exercise.checks))
    for sentence in arrival.summary():
        _say("  " + sentence)
    for file, diff in arrival.diffs().items():
        _say("  " + _("Changed: {file}").format(file=file))
        if diff and file.startswith("reference/"):
            _say(textwrap.indent(diff, "    "))
    for guess in exercise.guesses:
        _say("  " + _("Guess: {text}").format(text=guess))
    for warning in arrival.warnings:
        _say("  " + _("Warning: {text}").format(text=warning), fg="yellow")


def _explain(skipped: Skipped) -> None:
    message = _("{file} is not imported: {reason}").format(
        file=skipped.source, reason=skipped.reason
    )
    _say(message, fg=None if skipped.is_harmless else "red")


def _say(text: str, fg: str | None = None, bold: bool | None = None) -> None:
    click.secho(printable(text), fg=fg, bold=bold)
