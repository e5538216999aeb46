"""What a students' kit holds in place of the reference and the hidden checks."""

from typing import Any, Literal

import msgspec

from bareme.errors import UserError
from bareme.i18n import Text, _

RECORDING = "recorded.json"


class PlannedCheck(msgspec.Struct, omit_defaults=True):
    """A check of the exercise, and what running the reference showed about it.

    `operators` are those that the check applied between the reference's objects and plain data.
    """

    id: str
    question: str
    title: Text
    weight: float
    hint: Text = ""
    hidden: bool = False
    skipped: bool = False
    fault: str = ""
    operators: list[str] = []
    calibrated: bool = False
    seconds: float = 0.0
    slowest_call: float = 0.0

    @property
    def test(self) -> str:
        """The id without its parameters."""
        return self.id.partition("[")[0]


class VersionTable(msgspec.Struct):
    """What each version of a function answers: `answers[version][i]` indexes `values`."""

    inputs: list[str]
    values: list[Any]
    answers: dict[str, list[int]]


class Recording(msgspec.Struct):
    """`answers` maps the hash of a call to what the reference answered."""

    format: Literal[1]
    template: dict[str, bytes]
    checks: list[PlannedCheck]
    shares_state: bool
    answers: dict[str, Any]
    versions: dict[str, VersionTable]


def read_recording(data: bytes) -> Recording:
    try:
        return msgspec.json.decode(data, type=Recording)
    except msgspec.DecodeError as error:
        message = _("{file} is damaged ({error}). Ask for a new copy of the kit.")
        raise UserError(message.format(file=RECORDING, error=error)) from None
