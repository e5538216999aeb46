"""The grader's end of the confined process that translates other systems' SQL for SQLite.

It is a process of its own, so that sqlglot is only loaded once a query has failed.
"""

import re

import msgspec

from bareme.grading.engine.sql.running import Databases
from bareme.model.exercise import Exercise
from bareme.protocol.stop import Stop

_LIBRARY = "sqlglot"
_DIALECTS = ("mysql", "oracle", "postgres", "sqlite", "tsql")
_SECONDS = 2
_ABOUT_A_TYPE = re.compile(r"(?i)\b(cast|auto_increment|identity|(big|small)?serial)\b")
"""SQLite accepts any word as a type, so it may run such a query and mean something else by it."""


class Readings(msgspec.Struct):
    """How other database systems read a query.

    With `is_valid`, one of them has what SQLite refused. Each of the `translations` comes with
    whether it is exact: if not, it may have mended a slip.
    """

    is_valid: bool
    translations: list[tuple[list[str], bool]]


def translating_libraries(exercise: Exercise) -> list[str]:
    """What students need besides the checker, to be told what the teacher's run will find."""
    return [_LIBRARY] if exercise.definition.database else []


class Translator(Databases):
    def __init__(self, exercise: Exercise) -> None:
        super().__init__(exercise, "student", [f"{_LIBRARY}.dialects.{name}" for name in _DIALECTS])
        self._database = exercise.definition.database[0]

    def readings(self, before: list[str], statements: list[str], error: str) -> Readings:
        """Translate a query. If that fails, one that SQLite refused may be valid elsewhere."""
        if not error and not any(map(_ABOUT_A_TYPE.search, statements)):
            return Readings(False, [])
        arguments = self._database, before, statements, error
        try:
            answer = self.call("dialects.readings", arguments, _SECONDS)
        except Stop:
            return Readings(bool(error), [])
        return msgspec.json.decode(answer, type=Readings)
