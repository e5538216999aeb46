"""Who decides `student_object == 42`. If the student's class did, it could always say yes.

Between two of the student's objects, their code decides, unless it claims to equal anything.
Against the test's own data it decides only where the reference's objects are used in the same way.
"""

from collections.abc import Callable, Collection, Container
from typing import Any

from bareme.check_runtime import current
from bareme.confined.second_run.standins import is_stand_in
from bareme.protocol.special_methods import COMPARISONS
from bareme.protocol.stop import Stop
from bareme.protocol.values import MUTABLE, class_name, data_base

EVERYTHING = "*"

Ask = Callable[[Any], Any]
"""Has the student's object answer, given the other operand."""


def _family(operator: str) -> str:
    if operator in COMPARISONS:
        return "==" if operator in ("__eq__", "__ne__") else "<"
    return "in" if operator == "__contains__" else "+"


class Trust:
    """What one check lets the student's objects decide.

    `trusted` has the attributes and the families of operators that this check used on the
    reference's objects. With no reference it is None, and the classes that are `named` are trusted.
    """

    def __init__(self, trusted: Collection[str] | None, named: Container[str]) -> None:
        self.used: set[str] = set()
        self._trusted, self._named = trusted, named
        self._probed: set[int] = set()

    def allows(self, target: Any, use: str) -> bool:
        self.used.add(use)
        if self._trusted is None:
            owner = target if issubclass(type(target), type) else type(target)
            return class_name(owner) in self._named
        return use in self._trusted or EVERYTHING in self._trusted

    def apply(self, target: Any, operator: str, other: Any, ask: Ask) -> Any:
        base = data_base(type(target))
        changes_container = base in MUTABLE and operator.startswith("__i")
        if is_stand_in(other) or changes_container or self.allows(target, _family(operator)):
            if _family(operator) == "==" and id(type(target)) not in self._probed:
                self._probed.add(id(type(target)))
                _refuse_always_equal(operator, ask)
            return ask(other)
        if base and hasattr(base, operator):
            return getattr(base, operator)(target, other)
        if operator == "__contains__":
            return any(item == other for item in target)
        return NotImplemented


def _refuse_always_equal(operator: str, ask: Ask) -> None:
    try:
        answer = ask(object())
        claims_equality = answer is not NotImplemented and bool(answer) == (operator == "__eq__")
    except Exception:
        return
    if claims_equality and answer is not None:
        raise current.running().halt(Stop("always_equal"))
