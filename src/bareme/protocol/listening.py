"""What the reference's process tells of a run with typed answers, to derive dialogues from."""

from typing import NamedTuple

Site = tuple[tuple[int, int], ...]
"""Where a question is asked: the line and the instruction of each call that leads there."""

Operand = int | float | str

WHOLE = -1
"""The rank of the piece that an `AnswerUse` is about, when the answer was not split."""


class AnswerUse(NamedTuple):
    """What the code did to an answer: `int`, `float`, or `split` or `compare` with a `text`."""

    answer: int
    piece: int
    how: str
    text: str = ""


class Compared(NamedTuple):
    """The operands of one comparison. `place` tells apart the comparisons of the source."""

    place: int
    left: Operand
    right: Operand


class Heard(NamedTuple):
    """One run of the reference on typed answers.

    `turns` are those of `Terminal`, and `sites` has one for each question. A program that
    `wants_more` was stopped at its last question. `result` is that of a function, as source.
    `drawing` is a digest of what it drew, if it drew.
    """

    error: str = ""
    wants_more: bool = False
    turns: tuple[tuple[tuple[str, ...], str, str | None], ...] = ()
    sites: tuple[Site, ...] = ()
    uses: tuple[AnswerUse, ...] = ()
    compared: tuple[Compared, ...] = ()
    steps: tuple[tuple[int, int], ...] = ()
    result: str = "None"
    uses_chance: bool = False
    drawing: str = ""

    @property
    def has_a_result(self) -> bool:
        """Did the function return something that a test can compare?"""
        return self.result not in ("", "None")
