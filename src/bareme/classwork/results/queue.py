"""The order in which answers are marked, in the terminal and in the app alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bareme.classwork.results.database import encode
from bareme.classwork.results.ledger import IS_ANSWER
from bareme.classwork.results.marks import Answer, AnswerId
from bareme.classwork.results.store import Store

_ANSWERS = "answers LEFT JOIN marks USING (student, exercise, question)"
_WAITS = """(
    (status = 'pending' AND NOT ifnull(scored, 0))
    OR ifnull(marks.work, '') NOT IN ('', answers.work)
    OR ifnull(disputed, 0)
    OR ifnull(overtaken, 0)
)"""


@dataclass(frozen=True)
class Queue:
    """Answers, question by question, then in the order of grading. It is a view, never a copy:
    what another marker has done meanwhile is no longer in it.

    With `waiting`, it has only the answers that need the teacher: pending, changed since they were
    marked, overtaken by the tests, or with a rival mark. Without, it has them all. Empty
    `exercises`, `questions` and `students` select everything. `share=(2, 3)` is the second third of
    the class; a student's share does not change when others are added, and a team is never split.
    """

    store: Store
    exercises: Sequence[str] = ()
    questions: Sequence[str] = ()
    students: Sequence[str] = ()
    share: tuple[int, int] | None = None
    waiting: bool = True

    def ids(self) -> list[AnswerId]:
        return self._select("1", (), "ORDER BY position, rank")

    def answers(self, each_team_once: bool = False) -> list[Answer]:
        """The answers. With `each_team_once`, one member stands for those with the same mark."""
        condition, values = self._condition()
        with self.store.reading() as ledger:
            answers = ledger.answers(condition, values)
        if not each_team_once:
            return answers
        distinct: dict[bytes, Answer] = {}
        for answer in answers:
            owner = answer.student.group_id, None if answer.student.group_id else answer.id.student
            distinct.setdefault(encode((owner, answer.id[1:], answer.mark)), answer)
        return list(distinct.values())

    def counts(self) -> dict[tuple[str, str], int]:
        """How many answers each exercise and question has here."""
        condition, values = self._condition()
        with self.store.reading() as ledger:
            rows = ledger.db.execute(
                f"SELECT exercise, question, count(*) FROM {_ANSWERS} WHERE {condition} "
                "GROUP BY position ORDER BY position",
                values,
            )
            return {(exercise, question): count for exercise, question, count in rows}

    def first(self) -> AnswerId | None:
        return next(iter(self._select("1", (), "ORDER BY position, rank LIMIT 1")), None)

    def after(self, id: AnswerId) -> AnswerId | None:
        """The answer that follows this one, which need not be in the queue any more."""
        beyond = f"(position, rank) > (SELECT position, rank FROM answers WHERE {IS_ANSWER})"
        return next(iter(self._select(beyond, id, "ORDER BY position, rank LIMIT 1")), None)

    def _select(self, also: str, more_values: Sequence[Any], order: str) -> list[AnswerId]:
        condition, values = self._condition()
        with self.store.reading() as ledger:
            rows = ledger.db.execute(
                f"SELECT student, exercise, question FROM {_ANSWERS} "
                f"WHERE {condition} AND {also} {order}",
                (*values, *more_values),
            )
            return [AnswerId(*row) for row in rows]

    def _condition(self) -> tuple[str, list[Any]]:
        conditions = ["+rank IS NOT NULL", _WAITS if self.waiting else "exercise != ''"]
        values: list[Any] = []
        wanted = {"exercise": self.exercises, "question": self.questions, "student": self.students}
        for column, ids in wanted.items():
            if ids:
                conditions.append(f"{column} IN ({', '.join('?' * len(ids))})")
                values += ids
        if self.exercises or self.questions:  # lets SQLite skip the other questions' answers
            conditions.append(f"position IN ({', '.join(map(str, self._positions()))})")
        if self.share:
            conditions.append("lot % ? = ?")
            values += [self.share[1], self.share[0] - 1]
        return " AND ".join(conditions), values

    def _positions(self) -> list[int]:
        return [
            position
            for (exercise, question), position in self.store.run().positions().items()
            if exercise in (self.exercises or [exercise])
            and question in (self.questions or [question])
        ]
