"""Students grouped by the same mistake: what to teach again."""

import re
from dataclasses import dataclass, field

from bareme.outputs.summary import Result
from bareme.report import Check, Report

_PARTICULARS = re.compile(r"""\d+|`[^`]*`|“[^”]*”|«[^»]*»|(?<!\w)'[^']*'|"[^"]*\"""")
_MOST_GROUPS = 2000  # a mistake first met after so many others is a rare one


@dataclass
class Mistake:
    """`example` is the failed check of the first student in the group, and `seniority` counts
    that student's earlier mistakes."""

    exercise: str
    question: str
    example: Check
    seniority: int
    students: list[Result] = field(default_factory=list)


class Mistakes:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, ...], Mistake] = {}

    def add(self, report: Report, result: Result) -> None:
        """Each question counts for its first failure that has a cause of its own."""
        made = 0
        for exercise, question in report.questions():
            if question.status not in ("partial", "failed"):
                continue
            check = next(filter(_is_own_mistake, question.checks), None)
            if check is None or check.feedback is None:
                continue
            gist = _PARTICULARS.sub("", check.feedback.message.partition("\n")[0])[:200]
            # A wrong value is told apart by the check that saw it; an error, by its message.
            seen_by = check.id if check.verdict == "wrong_answer" else ""
            key = (exercise.id, question.id, check.verdict, seen_by, gist)
            if key not in self._groups and len(self._groups) < _MOST_GROUPS:
                self._groups[key] = Mistake(exercise.id, question.id, check, made)
            if key in self._groups:
                self._groups[key].students.append(result)
            made += 1

    def commonest(self, count: int) -> list[Mistake]:
        """Among equals, each student's first mistake comes before anyone's second."""
        return sorted(self._groups.values(), key=lambda g: (-len(g.students), g.seniority))[:count]


def _is_own_mistake(check: Check) -> bool:
    failed = check.failed and check.verdict != "grader_fault"
    return bool(failed and check.weight and check.feedback and not check.feedback.same_as)
