"""What ends a check from outside the test: a limit, a fault, or an exception of the student's."""

from typing import Any, Literal, NamedTuple

from bareme.protocol.messages import SourceLine

Cause = Literal[
    # The student's doing.
    "cpu",
    "sleep",
    "wait",
    "memory",
    "disk",
    "programs",
    "output",
    "huge",
    "crash",
    "exit",
    "input",
    "extra_input",
    "set_aside",
    "absent",
    "always_equal",
    # Nobody's fault, or the grader's.
    "fault",
    "no_valid_input",
    "unlendable",
    "unrecorded",
    "ask_teacher",
    "variant",  # right but for one thing, on which the teacher has not decided
    "busy_machine",
    "put_off",  # not run yet, since lending may settle it
    "cannot_cross",  # only ever in the second run
]


class Stop(BaseException):
    """Not an Exception, so that a test's `except` or `pytest.raises` cannot take it for a pass."""

    def __init__(self, cause: Cause, detail: str = "", line: SourceLine | None = None) -> None:
        super().__init__(cause, detail, line)
        self.cause, self.detail, self.line = cause, detail, line


class Explanation(NamedTuple):
    """An exception of the student's, as their process describes it. `name` is the variable,
    attribute, module or file that was not found, and `known` the names that exist."""

    kind: str
    text: str
    line: SourceLine | None
    name: str
    known: tuple[str, ...]
    errno: str  # such as "ENOENT": the numbers are not the same in WebAssembly
    frames: str = ""  # its traceback, as far as it is in the program's files

    @classmethod
    def of(cls, value: Any) -> "Explanation":
        kind, text, line, name, known, errno, frames = value
        if {type(part) for part in (kind, text, name, errno, frames, *known)} != {str}:
            raise ValueError("not text")
        known = tuple(known[:500])
        return cls(
            kind[:100], text[:1000], as_line(line), name[:100], known, errno[:20], frames[:4000]
        )


def as_line(value: object) -> SourceLine | None:
    """A line as the student's process reported it, which may be anything."""
    match value:
        case (str(file), int(number)):
            return file, number
    return None
