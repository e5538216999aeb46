"""The check that is running now, for the functions that tests call."""

from dataclasses import dataclass, field

from bareme.engine.oracle import Oracle
from bareme.sandbox.conversation import Conversation


@dataclass
class Context:
    """`shrinking` is set for the second run of a failed property, which only improves feedback."""

    conversation: Conversation
    oracle: Oracle
    answers: dict[str, str]
    shrinking: bool = False
    seeds: list[tuple[object, ...]] = field(default_factory=list)
    can_shrink: bool = False
    comparison: tuple[str, object, object] | None = None
    names: dict[int, tuple[str, str]] = field(default_factory=dict)  # of the values imported
    lent: set[str] = field(default_factory=set)


current: Context | None = None


def running() -> Context:
    if current is None:
        raise RuntimeError("this can only be used inside a test that Bareme runs")
    return current
