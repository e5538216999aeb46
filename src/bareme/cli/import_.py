"""`bareme import`: exercises from the files that a teacher already has."""

from pathlib import Path

from bareme.cli.options import ImportOptions
from bareme.cli.printing import ProgressLines, say
from bareme.cli.verify import verify_course
from bareme.course.definition_editor import definition_of
from bareme.course.loading import nearest_course
from bareme.exercises.editing.arrivals import Arrival, arrivals
from bareme.exercises.importers.importing import IfTaken, ImportRequest, SkippedSource
from bareme.grading.engine.needs import EVERY_EXERCISE
from bareme.model.display import show_number
from bareme.support.errors import UserError
from bareme.support.i18n import _, ngettext


def run(options: ImportOptions) -> int:
    """Exits with 1 when some exercise was made, but something was left out or is unsound."""
    course = options.course or nearest_course() or Path.cwd()
    made, needs_attention = [], False
    trusted = EVERY_EXERCISE if options.trust else ()
    request = ImportRequest(
        options.sources, course, _if_taken(options), options.starter, trusted=trusted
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
    say("")
    is_flawed = verify_course(course, made, just_imported=True)
    message = ngettext(
        "{count} exercise is now in {course}.", "{count} exercises are now in {course}.", len(made)
    )
    say("\n" + message.format(count=len(made), course=course.resolve()))
    say(_("Next: `bareme handout kit` for your students, `bareme grade class.zip` for marks."))
    return int(needs_attention or is_flawed)


def _if_taken(options: ImportOptions) -> IfTaken:
    if options.update:
        return "update"
    return "replace" if options.force else "refuse"


def _describe(arrival: Arrival) -> None:
    exercise = arrival.imported
    say(f"{exercise.source} -> {exercise.id}", bold=True)
    definition = definition_of(arrival.files)
    say("  " + _("Students hand in: {names}.").format(names=", ".join(definition.files)))
    questions = [
        id if question.points is None else f"{id} ({show_number(question.points)})"
        for id, question in definition.questions.items()
    ]
    message = ngettext(
        "Questions: {names}; {count} check.", "Questions: {names}; {count} checks.", exercise.checks
    )
    say("  " + message.format(names=", ".join(questions), count=exercise.checks))
    for sentence in arrival.summary():
        say("  " + sentence)
    for file, diff in arrival.diffs().items():
        say("  " + _("Changed: {file}").format(file=file))
        if diff and file.startswith("reference/"):
            say(diff, indent=4)
    for guess in exercise.guesses:
        say("  " + _("Guess: {text}").format(text=guess))
    for warning in arrival.warnings:
        say("  " + _("Warning: {text}").format(text=warning), fg="yellow")


def _explain(skipped: SkippedSource) -> None:
    message = _("{file} is not imported: {reason}").format(
        file=skipped.source, reason=skipped.reason
    )
    say(message, fg=None if skipped.is_harmless else "red")
