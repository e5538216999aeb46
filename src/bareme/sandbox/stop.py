"""What ends a check from outside the test: a limit, a fault, or an exception of the student's."""

from typing import Any, Literal, NamedTuple

Cause = Literal[
    # The student's doing.
    "cpu",
    "sleep",
    "wait",
    "memory",
    "output",
    "huge",
    "cyclic",
    "crash",
    "exit",
    "input",
    "set_aside",
    "absent",
    "always_equal",
    "not_data",
    # Nobody's fault, or the grader's.
    "fault",
    "unlendable",
    "unrecorded",
    "ask_teacher",
]
Where = tuple[str, int] | None


class Stop(BaseException):
    """Not an Exception, so that a test's `except` or `pytest.raises` cannot take it for a pass."""

    def __init__(self, cause: Cause, detail: str = "", where: Where = None) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail, self.where = cause, detail, where


class Explanation(NamedTuple):
    """An exception of the student's, as their process describes it."""

    kind: str
    text: str
    where: Where
    name: str
    known: tuple[str, ...]

    @classmethod
    def of(cls, value: Any) -> "Explanation":
        kind, text, where, name, known = value
        if {type(part) for part in (kind, text, name, *known)} != {str}:
            raise ValueError("not text")
        return cls(kind[:100], text[:1000], as_where(where), name[:100], tuple(known[:500]))


def as_where(value: object) -> Where:
    """A place as the student's process reported it, which may be anything."""
    match value:
        case (str(file), int(line)):
            return file, line
    return None
