"""Students grouped by the same mistake: what to teach again."""

import re
from dataclasses import dataclass, field

from bareme.classwork.results.summary import StudentResult
from bareme.model.notes import NoteKind
from bareme.model.report import Check, Feedback, Note, Report
from bareme.support.i18n import _

_PARTICULARS = re.compile(r"""\d+|`[^`]*`|“[^”]*”|«[^»]*»|(?<!\w)'[^']*'|"[^"]*\"""")
_MOST_GROUPS = 2000  # a mistake first met after so many others is a rare one


@dataclass
class Mistake:
    """One mistake, and the students who made it. `example` is the failed check of the first student
    in the group, and `seniority` counts that student's earlier mistakes. `question` is empty for a
    mistake made anywhere."""

    question: str
    example: Check
    seniority: int
    students: list[StudentResult] = field(default_factory=list)


class Mistakes:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, ...], Mistake] = {}

    def add(self, report: Report, result: StudentResult) -> None:
        """Counts a student's mistakes. Each question counts for its first failure that has a cause
        of its own. A syntax error is a mistake in itself, whichever checks it brings down."""
        made = 0
        for note in _syntax_errors(report):
            feedback = Feedback(note.message, location=note.location)
            example = Check(note.code, _("Syntax error"), "exception", feedback=feedback)
            self._count((note.code,), Mistake("", example, made), result)
            made += 1
        for exercise, question in report.questions():
            if question.status not in ("partial", "failed"):
                continue
            check = next(filter(_is_own_mistake, question.checks), None)
            if check is None or check.feedback is None:
                continue
            if _needs_broken_code(check.feedback, exercise.id, report):
                continue
            gist = _PARTICULARS.sub("", check.feedback.message.partition("\n")[0])[:200]
            # A wrong value is told apart by the check that saw it; an error, by its message.
            seen_by = check.id if check.verdict == "wrong_answer" else ""
            key = (exercise.id, question.id, check.verdict, seen_by, gist)
            self._count(key, Mistake(f"{exercise.id}.{question.id}", check, made), result)
            made += 1

    def _count(self, key: tuple[str, ...], mistake: Mistake, result: StudentResult) -> None:
        if key not in self._groups and len(self._groups) < _MOST_GROUPS:
            self._groups[key] = mistake
        group = self._groups.get(key)
        if group and not (group.students and group.students[-1] is result):
            group.students.append(result)

    def commonest(self, count: int) -> list[Mistake]:
        """The commonest mistakes. Among equals, each student's first comes before anyone's
        second."""
        return sorted(self._groups.values(), key=lambda g: (-len(g.students), g.seniority))[:count]


def _is_own_mistake(check: Check) -> bool:
    failed = check.failed and check.verdict != "grader_fault"
    return bool(failed and check.weight and check.feedback and not check.feedback.same_as)


def _syntax_errors(report: Report) -> list[Note]:
    return [note for note in report.notes if note.code == NoteKind.SYNTAX_ERROR.code]


def _needs_broken_code(feedback: Feedback, exercise: str, report: Report) -> bool:
    broken = [note.location for note in _syntax_errors(report) if note.exercise == exercise]
    return feedback.location is not None and feedback.location in broken
