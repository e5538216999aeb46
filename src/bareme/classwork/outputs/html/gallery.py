"""The whole class's pictures, question by question."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from bareme.model.report import Picture, Report, Status, Student

_MOST_ENTRIES = 300


class StudentPicture(NamedTuple):
    student: Student
    exercise: str
    question: str
    status: Status
    picture: Picture


@dataclass
class Wall:
    """The pictures of one question. Each student's process told what is expected, so the commonest
    is shown."""

    title: str
    entries: list[StudentPicture] = field(default_factory=list)
    left_out: int = 0
    models: Counter[tuple[str, bytes]] = field(default_factory=Counter)

    @property
    def example(self) -> str:
        return self.models.most_common(1)[0][0][0]

    @property
    def expected(self) -> Picture:
        return msgspec.msgpack.decode(self.models.most_common(1)[0][0][1], type=Picture)


class Gallery:
    def __init__(self) -> None:
        self._walls: dict[tuple[str, str], Wall] = {}

    def add(self, report: Report) -> None:
        for exercise, question in report.questions():
            if (exercise.id, question.id) not in self._walls:  # so that they stay in order
                self._walls[exercise.id, question.id] = Wall(question.title)
            if not ((check := question.pictured) and check.pictures):
                continue
            wall = self._walls[exercise.id, question.id]
            if len(wall.entries) == _MOST_ENTRIES:
                wall.left_out += 1
                continue
            drawn = check.pictures.drawn
            wall.entries.append(
                StudentPicture(report.student, exercise.id, question.id, question.status, drawn)
            )
            wall.models[check.title, msgspec.msgpack.encode(check.pictures.expected or drawn)] += 1

    @property
    def walls(self) -> list[Wall]:
        return [wall for wall in self._walls.values() if wall.entries]
