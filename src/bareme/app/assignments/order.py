"""Going through a class in the teacher's order. The store only knows the order of grading."""

from collections.abc import Sequence
from dataclasses import replace

from bareme.classwork.results.marks import AnswerId
from bareme.classwork.results.queue import Queue
from bareme.model.report import Student


class Order:
    def __init__(self, students: Sequence[Student]) -> None:
        self.students = students
        self.ranks = {student.id: rank for rank, student in enumerate(students)}

    def starting_with(self, ids: Sequence[str]) -> "Order":
        """An order with these students first. The others follow, as they are here."""
        ranks = {id: rank for rank, id in enumerate(ids)}
        return Order(sorted(self.students, key=lambda student: ranks.get(student.id, len(ids))))

    def first(self, queue: Queue) -> AnswerId | None:
        found = queue.first()
        return found and self._earliest(queue, found, 0)

    def after(self, queue: Queue, id: AnswerId) -> AnswerId | None:
        """The queue's next answer: further down this question, or else in a later one."""
        if found := self._earliest(queue, id, self.ranks[id.student] + 1):
            return found
        found = queue.after(id._replace(student=queue.store.run().students[-1].id))
        return found and self._earliest(queue, found, 0)

    def after_by_student(self, queue: Queue, id: AnswerId) -> AnswerId | None:
        """The queue's next answer among this student's later questions, or else the next student's,
        round the class."""

        def distance(other: AnswerId) -> int:
            return (self.ranks[other.student] - self.ranks[id.student] - 1) % len(self.ranks)

        found = replace(queue, students=[id.student]).after(id)
        return found or min(queue.ids(), key=distance, default=None)

    def _earliest(self, queue: Queue, like: AnswerId, start: int) -> AnswerId | None:
        """The first answer to the same question as `like`, from the rank `start` on."""
        ids = replace(queue, exercises=[like.exercise], questions=[like.question]).ids()
        later = (id for id in ids if self.ranks.get(id.student, -1) >= start)
        return min(later, key=lambda id: self.ranks[id.student], default=None)
