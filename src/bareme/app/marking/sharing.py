"""Who else gets what the teacher gives to one answer: teammates, and identical answers.

They share the score and the reusable comments. A team also shares its pins, and what is written to
the whole team. What is written to one student stays with that student.
"""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from bareme.app.assignments.assignment import Assignment
from bareme.app.marking.changes import with_pin
from bareme.classwork.results.marks import Answer, Mark, MarkEdit, for_work, work_in
from bareme.model.report import LineComment


def may_have_twins(assignment: Assignment, answer: Answer) -> bool:
    """Whether identical answers may share this one's mark. Blank answers are alike for no reason,
    and a photo may be the real answer."""
    is_blank = answer.status == "missing" or answer.id.is_adjustment
    return not is_blank and not assignment.graded.attachments.of(answer.student)


class SharedEdits:
    """The edits that follow from a change to one answer. `answer` is as it stands before the
    change, and `seen` is its version on the teacher's page."""

    def __init__(self, assignment: Assignment, answer: Answer, seen: str) -> None:
        self._assignment, self._store = assignment, assignment.store
        self._answer, self._work = answer, work_in(seen)

    def teammates(
        self, mark: Mark | None, pin: LineComment | None, comment: str | None
    ) -> Iterator[MarkEdit]:
        """The edits for the team. `mark` is the answer's new one, if the change is to its score. A
        new `comment` goes to those who had the same one."""
        if self._answer.student.group_id is None:
            return
        for mate in self._store.teammates(self._answer.id):
            follows, wanted = self._follows(mate), mate.mark
            if mark and follows:
                wanted = self._sharing(mark, wanted)
            if pin and follows:
                wanted = with_pin(wanted, pin)
            if comment is not None and mate.mark.comment == self._answer.mark.comment:
                wanted = replace(wanted, comment=comment)
            if wanted != mate.mark or (mark and follows):  # which confirms it for them too
                yield MarkEdit(mate.id, wanted, for_work(mate.version, self._work))

    def twins(self, mark: Mark) -> Iterator[MarkEdit]:
        """The edits for identical answers. There are none if the work was replaced since it was
        shown: they are like work that nobody read."""
        answer, team = self._answer, self._answer.student.group_id
        if self._work != answer.work or not may_have_twins(self._assignment, answer):
            return
        for twin in self._store.identical(answer.id):
            is_other = twin.id != answer.id and (team is None or twin.student.group_id != team)
            if is_other and self._follows(twin) and not twin.signed.rival:
                wanted = self._sharing(mark, twin.mark)
                if wanted != twin.mark and may_have_twins(self._assignment, twin):
                    yield MarkEdit(twin.id, wanted, twin.version)

    def _follows(self, other: Answer) -> bool:
        """Whether it had the same mark as this answer, or waits for one."""
        theirs = self._shared(other.mark)
        waits = other.score is None and theirs == Mark() and not other.id.is_adjustment
        return waits or theirs == self._shared(self._answer.mark)

    def _shared(self, mark: Mark) -> Mark:
        """The part of a mark that others share, without the ids of comments that were removed."""
        reusable = tuple(sorted(self._comments.intersection(mark.reusable)))
        return replace(self._sharing(mark, Mark()), reusable=reusable)

    def _sharing(self, mark: Mark, own: Mark) -> Mark:
        if self._answer.id.is_adjustment:
            return mark
        return replace(
            mark,
            comment=own.comment,
            group_comment=own.group_comment,
            line_comments=own.line_comments,
        )

    @cached_property
    def _comments(self) -> set[int]:
        return {comment.id for comment in self._store.comments(*self._answer.id[1:])}
