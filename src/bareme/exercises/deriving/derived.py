"""What is derived for one question, whether its cases are calls or dialogues."""

from msgspec import Struct

from bareme.exercises.deriving.selection import DerivedCase
from bareme.model.definition import CheckSpec

_EXAMPLES = 3


class Derived(Struct):
    tests: str = ""  # the text of a test file
    tables: dict[str, CheckSpec] = {}  # for exercise.toml
    calls: int = 0
    examples: dict[str, list[str]] = {}  # offered for the statement, by function
    remarks: list[str] = []  # on what could not be derived
    doubted: list[str] = []  # the leniencies to ask the teacher about


def offered_among(cases: dict[str, list[DerivedCase]]) -> dict[str, list[DerivedCase]]:
    """Picks each function's examples for the statement. They have different outcomes, and are not
    the smallest cases, which show little."""
    offered = {}
    for subject, every in cases.items():
        usual = [case for case in every if case.kind == "usual"]
        middling = usual[len(usual) // 3 :] + usual[: len(usual) // 3]
        middling.sort(key=_changes_nothing)
        distinct = list({case.outcome: case for case in reversed(middling)}.values())
        count = min(_EXAMPLES if len(cases) == 1 else 1, max(len(usual) // 2, 1))
        offered[subject] = sorted(distinct, key=middling.index)[:count]
    return offered


def _changes_nothing(case: DerivedCase) -> bool:
    """Does it expect an argument to be as it was, like sorting a list that is in order?"""
    last = case.text.rpartition("\nassert ")[2].replace(" == ", " = ", 1)
    return last in case.text.split("\n")[:-1]
