"""With no reference, only classmates can show that a check's pass should have been confirmed."""

from collections.abc import Iterator

from bareme.model.display import show_checks
from bareme.model.notes import NoteKind
from bareme.model.report import Check, Note, Report
from bareme.support.i18n import _


class UnconfirmedPasses:
    """Finds the unconfirmed passes that classmates had confirmed. They never move a score."""

    def __init__(self) -> None:
        self._confirmed: set[tuple[str, str]] = set()  # exercise, check
        self._unconfirmed: dict[tuple[str, str], list[Check]] = {}  # by student and exercise

    def add(self, report: Report) -> None:
        for exercise, question in report.questions():
            for check in (check for check in question.checks if check.verdict == "pass"):
                if check.tamper_proof:
                    self._confirmed.add((exercise.id, check.id))
                elif question.score and check.weight:
                    self._unconfirmed.setdefault((report.student.id, exercise.id), []).append(check)

    def notes(self) -> Iterator[tuple[str, Note]]:
        """The notes that flag them, each with the id of its student."""
        message = _(
            "{checks}: this only passes when the code and the tests share a process, whereas other "
            "students' code also passes apart. The teacher will have a look."
        )
        for (student, exercise), checks in self._unconfirmed.items():
            odd = [check for check in checks if (exercise, check.id) in self._confirmed]
            if odd:
                text = message.format(checks=show_checks(odd))
                yield student, NoteKind.UNCONFIRMED.note(text, exercise)
