"""The students' pages, zipped as Moodle's “Upload multiple feedback files in a zip” takes them."""

import io
import zipfile
from collections.abc import Collection, Sequence
from contextlib import suppress

from msgspec.structs import replace

from bareme.classwork.outputs.gradebook.moodle_addresses import MoodleAddresses
from bareme.classwork.outputs.html.pages import Pages
from bareme.classwork.results.folder import FEEDBACK
from bareme.classwork.results.ledger import IS_ANSWER, Ledger, MarkChange
from bareme.classwork.results.marked_report import with_marks
from bareme.classwork.results.marks import AnswerId, SignedMark
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.roster import Roster
from bareme.classwork.results.store import Store
from bareme.classwork.results.summary import result_of
from bareme.model import scoring
from bareme.model.notes import NoteKind
from bareme.model.report import Student
from bareme.support.i18n import _


class MoodleFeedback:
    """Makes the zip of feedback.

    Moodle gives a team's folder to all its members, so a team gets one page, which holds nothing
    that was said to one member alone.
    """

    def __init__(self, store: Store, run: ClassRun, roster: Roster | None) -> None:
        self._store, self._scale = store, run.scale
        self._addresses = MoodleAddresses(run, roster)

    def warnings(self) -> list[str]:
        return self._addresses.warnings()

    def zipped(self, changed: Collection[str]) -> bytes:
        """The zip. The page of a team in which nobody has `changed` is taken from the last one."""
        folder, pages, file = self._store.folder, Pages(self._scale), io.BytesIO()
        earlier = self._earlier_team_pages()
        with zipfile.ZipFile(file, "w") as archive:
            for name, members in self._addresses.recipients.items():
                if len(members) == 1:
                    page = folder.report(members[0].id, ".html").read_bytes()
                elif name in earlier and not any(member.id in changed for member in members):
                    page = earlier[name]
                else:
                    page = self._team_page(members, pages)
                entry = zipfile.ZipInfo(name)  # with no date, so the same bytes on every run
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, page, zipfile.ZIP_DEFLATED, compresslevel=1)
        return file.getvalue()

    def _earlier_team_pages(self) -> dict[str, bytes]:
        teams = [name for name, members in self._addresses.recipients.items() if len(members) > 1]
        with (
            suppress(OSError, KeyError, zipfile.BadZipFile),
            zipfile.ZipFile(self._store.folder.root / FEEDBACK) as archive,
        ):
            return {name: archive.read(name) for name in teams}
        return {}

    def _team_page(self, members: Sequence[Student], pages: Pages) -> bytes:
        first = members[0]
        with self._store.reading() as ledger:
            report, submission = ledger.automatic_report(first.id), ledger.submission(first.id)
            marks, differ = _team_marks(ledger, members)
            report = with_marks(report, marks, ledger.comments, ledger.fingerprints(first.id))
        report = scoring.for_student(report)
        notes = list(report.notes)
        if differ:
            message = _("Marks differ within the team. Your own is in Moodle's gradebook.")
            notes.append(NoteKind.TEAM.note(message))
        report = replace(
            report,
            student=replace(first, name=first.group or first.name),
            notes=notes,
        )
        feedback = [pages.feedback(exercise) for exercise in report.exercises]
        return pages.student(report, submission, result_of(report, self._scale).row, feedback)


def _team_marks(
    ledger: Ledger, members: Sequence[Student]
) -> tuple[dict[AnswerId, SignedMark], bool]:
    """The team's marks, as its first member's; and whether anyone has another."""
    marked = (ledger.marks("student = ?", (member.id,)) for member in members)
    shared, differ = {}, False
    for question in {id[1:] for marks in marked for id in marks}:
        ids = [AnswerId(member.id, *question) for member in members]
        given = [ledger.signed(id) for id in ids]
        marks = [signed.mark for signed in given]
        differ |= marks.count(marks[0]) < len(marks)
        # A comment to one member does not take the team's score off its page.
        bare = [replace(s, mark=replace(s.mark, comment="", group_comment="")) for s in given]
        shared[ids[0]] = _of_most(given) or _of_most(bare) or _last_in_common(ledger, ids)
    return shared, differ


def _of_most(given: Sequence[SignedMark]) -> SignedMark | None:
    marks = [signed.mark for signed in given]
    return next((signed for signed in given if 2 * marks.count(signed.mark) > len(marks)), None)


def _last_in_common(ledger: Ledger, ids: Sequence[AnswerId]) -> SignedMark:
    """The mark that they all had before one of them was adjusted."""
    first, *others = (
        [change.after for change in ledger.history(IS_ANSWER, id) if isinstance(change, MarkChange)]
        for id in ids
    )
    in_common = (signed for signed in first if all(signed in past for past in others))
    return next(in_common, SignedMark())
