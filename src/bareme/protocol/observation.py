"""What the reference's process tells of a call, so that checks can be derived from it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

View = tuple[str, str]
"""An expression, and its value as Python source."""

RESULT = "result"
"""The variable that holds what the call gave, in views."""

TOO_LONG = "too long"
"""The error of a call that took too many steps."""


class Ways(NamedTuple):
    """How a test may look at an object. In the patterns, `{}` stands for it: `{}.size()`.

    `readers` change nothing, and `drains` take something out each time.
    """

    attributes: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    drains: tuple[str, ...] = ()


class CallObservation(NamedTuple):
    """What one call of the reference did.

    `result` is empty for a value that no test could compare. `after` has the views of each variable
    that was watched, and `changed` names those that the call changed. `steps` are the pairs of
    lines that followed each other.

    `drawing` is the same for the same figure, and empty if the call drew nothing and moved no
    turtle. The figure has that many `points`.
    """

    error: str = ""
    result: tuple[View, ...] = ()
    printed: str = ""
    after: Mapping[str, tuple[View, ...]] = MappingProxyType({})
    changed: tuple[str, ...] = ()
    steps: tuple[tuple[int, int], ...] = ()
    uses_chance: bool = False
    drawing: str = ""
    points: int = 0

    @property
    def gives_none(self) -> bool:
        return self.result == ((RESULT, "None"),)

    @property
    def lines(self) -> set[int]:
        return {line for _earlier, line in self.steps}
