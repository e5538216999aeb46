"""What is derived for one question, and which of its cases the statement gets as examples."""

from msgspec import Struct

from bareme.exercises.deriving.selection import Case
from bareme.model.definition import CheckSpec

_EXAMPLES = 3


class Derived(Struct):
    """`tests` is the text of a test file, and `tables` are for exercise.toml. `examples` are
    offered for the statement, by function. `remarks` say what could not be derived. The teacher is
    to be asked about the leniencies that are `doubted`."""

    tests: str = ""
    tables: dict[str, CheckSpec] = {}
    calls: int = 0
    examples: dict[str, list[str]] = {}
    remarks: list[str] = []
    doubted: list[str] = []


def offered_among(cases: dict[str, list[Case]]) -> dict[str, list[Case]]:
    """A few with different outcomes, and not the smallest, which show little."""
    offered = {}
    for subject, every in cases.items():
        usual = [case for case in every if case.kind == "usual"]
        middling = usual[len(usual) // 3 :] + usual[: len(usual) // 3]
        middling.sort(key=_changes_nothing)
        distinct = list({case.outcome: case for case in reversed(middling)}.values())
        count = min(_EXAMPLES if len(cases) == 1 else 1, max(len(usual) // 2, 1))
        offered[subject] = sorted(distinct, key=middling.index)[:count]
    return offered


def _changes_nothing(case: Case) -> bool:
    """Such as sorting a list that is in order."""
    last = case.text.rpartition("\nassert ")[2].replace(" == ", " = ", 1)
    return last in case.text.split("\n")[:-1]
