"""What a students' kit holds in place of the reference and the hidden checks."""

from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from bareme.model.queries import Query
from bareme.support.errors import UserError
from bareme.support.i18n import Text, _

RECORDING = "recorded.json"


class Obstacle(msgspec.Struct, frozen=True, omit_defaults=True):
    """Why the second run does not confirm a check. `uses` names what the test does that it may not
    do there. Only the kits of earlier releases have `import_time` and `order`."""

    kind: Literal["uses", "import_time", "reference", "order", "chosen"]
    uses: str = ""


class PlannedCheck(msgspec.Struct, frozen=True, omit_defaults=True):
    """A check of the exercise, and what running the reference showed about it.

    `calibrated` says that the reference passes it. If the second run confirmed that pass, `trusted`
    has the operators and attributes that the test used on the reference's objects. If it did not,
    there is an `obstacle`. A check that runs `alone` has a process of its own. In a question to
    repair, `head_start` is the share of it that the template already earns. A `draft` weighs
    nothing yet.
    """

    id: str
    question: str
    title: Text
    weight: float
    hint: Text = ""
    hidden: bool = False
    skipped: bool = False
    fault: str = ""
    calibrated: bool = False
    trusted: list[str] | None = None
    obstacle: Obstacle | None = None
    alone: bool = False
    seconds: float = 0.0
    loading_seconds: float = 0.0
    head_start: float = 0.0
    draft: bool = False

    @property
    def file(self) -> str:
        return self.id.partition("::")[0]

    @property
    def test(self) -> str:
        """The id without its parameters."""
        return self.id.partition("[")[0]


class GivenName(msgspec.Struct, frozen=True):
    """A top-level name that the template gives, and the `source` that makes it.

    It is put back when it is missing, if it `is_tested` or the student's code uses it. One that
    `is_imposed` also replaces the student's version. One that `is_worked_on` by the solution's own
    top-level statements is left as the student's statements leave it.
    """

    file: str
    name: str
    source: str
    is_imposed: bool
    is_tested: bool
    is_worked_on: bool


class VersionTable(msgspec.Struct):
    """What each version of a function answers: `answers[version][i]` indexes `values`."""

    inputs: list[str]
    values: list[Any]
    answers: dict[str, list[int]]


class Recording(msgspec.Struct):
    """The content of recorded.json.

    `answers` maps the hash of a call to what the reference answered. `scripts` are the files that
    do their work when imported, and `read_by_code` the grader's files that the reference opens.
    Only earlier releases wrote `shares_state`.
    """

    format: Literal[1]
    template: dict[str, bytes]
    checks: list[PlannedCheck]
    answers: dict[str, Any]
    versions: dict[str, VersionTable]
    scripts: list[str] = []
    read_by_code: list[str] = []
    given: list[GivenName] = []
    queries: dict[str, Query] = {}
    shares_state: bool | msgspec.UnsetType = msgspec.UNSET


def read_recording(data: bytes) -> Recording:
    try:
        recording = msgspec.json.decode(data, type=Recording)
    except msgspec.DecodeError as error:
        message = _("{file} is damaged ({error}). Ask for a new copy of the kit.")
        raise UserError(message.format(file=RECORDING, error=error)) from None
    if recording.shares_state is False:  # each check with no obstacle then had a fresh copy
        recording.checks = [replace(c, alone=not c.obstacle) for c in recording.checks]
    return recording
