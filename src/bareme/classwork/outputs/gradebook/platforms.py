"""Which files a run writes for Moodle or Canvas, and what to say of them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from bareme.classwork.outputs.gradebook.canvas import CanvasGradebook, is_canvas_gradebook
from bareme.classwork.outputs.gradebook.moodle_feedback import MoodleFeedback
from bareme.classwork.outputs.gradebook.worksheet import filled_worksheet, worksheet_warnings
from bareme.classwork.results.folder import CANVAS, FEEDBACK, WORKSHEET
from bareme.classwork.results.gradebook_rows import Line
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.roster import Roster
from bareme.classwork.results.store import Store
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _, ngettext


@dataclass
class PlatformFiles:
    """The function that makes each file for a platform, by the file's name, and warnings."""

    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def platform_files(
    store: Store,
    run: ClassRun,
    roster: Roster | None,
    lines: Sequence[Line],
    changed: Collection[str],
) -> PlatformFiles:
    """The files to give back to a platform, once the pages of those who `changed` are written."""
    found = PlatformFiles()
    if roster and roster.is_worksheet:
        found.files[WORKSHEET] = lambda: filled_worksheet(roster, lines)
        found.warnings += [*worksheet_warnings(roster, lines), *_provisional(WORKSHEET, lines)]
    elif roster and roster.is_moodle:
        found.warnings.append(
            _("The Moodle worksheet has no “Maximum Grade” column, so it was not filled in.")
        )
    if (canvas := canvas_gradebook(roster, run)) and (exported := store.class_list()):
        found.files[CANVAS] = lambda: canvas.filled(lines, exported.read_bytes())
        found.warnings += [*canvas.warnings(lines), *_provisional(CANVAS, lines)]
    if run.platform == "Moodle":
        feedback = MoodleFeedback(store, run, roster)
        found.files[FEEDBACK] = lambda: feedback.zipped(changed)
        found.warnings += feedback.warnings()
    for name in (WORKSHEET, CANVAS, FEEDBACK):
        if name not in found.files and (store.folder.root / name).exists():
            stale = _("{file} is from an earlier run: this one had nothing to write it from.")
            found.warnings.append(stale.format(file=name))
    return found


def canvas_gradebook(roster: Roster | None, run: ClassRun) -> CanvasGradebook | None:
    """The gradebook to fill in, if the class list is one. Raises if a named column is not there."""
    if roster and is_canvas_gradebook(roster):
        titles = [", ".join(exercise.title for exercise in run.exercises)]
        titles += [name for exercise in run.exercises for name in (exercise.title, exercise.id)]
        return CanvasGradebook(roster, run.canvas_column, titles, run.scale)
    if run.canvas_column:
        message = _(
            "A Canvas column to fill in is named, but the class list is not a gradebook exported "
            "from Canvas. Give that gradebook, or name no column."
        )
        raise UserError(message + in_terminal("--canvas-column", "--roster"))
    return None


def _provisional(file: str, lines: Sequence[Line]) -> list[str]:
    count = sum(bool(line.entry and line.result and not line.result.row.complete) for line in lines)
    message = ngettext(
        "{file} holds {count} provisional grade. Finish marking before you upload it.",
        "{file} holds {count} provisional grades. Finish marking before you upload it.",
        count,
    )
    return [message.format(file=file, count=count)] if count else []
