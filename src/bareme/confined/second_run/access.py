"""What a student's code may do to the objects that a test hands it.

It may use them as their public interface allows. It may not climb from them to the tests'
globals, frames, modules or classes, which is where the expected answers are.
"""

import sys
from collections.abc import Callable, Container
from typing import Any

from bareme.confined.second_run.operations import OPERATIONS
from bareme.protocol.special_methods import SPECIAL

_HARMLESS = {"__name__", "__qualname__", "__doc__", "__enter__", "__exit__", "__iter__", "__next__"}
_HARMLESS |= {"_fields", "_asdict", "_replace", "_make", "_name_", "_value_"}
_FOLLOW_DOTS = {"format", "format_map"}


def perform(
    operation: str,
    arguments: list[Any],
    was_given: Callable[[Any], bool],
    own_modules: Container[str],
) -> Any:
    """Does what the student's code asks of a test's object, if that is allowed.

    A class may only be used if it is from one of the tests' `own_modules`.
    """
    target = arguments[0]
    is_foreign_class = isinstance(target, type) and (
        target.__module__.rpartition(".")[2] not in own_modules
    )
    if not was_given(target) or is_foreign_class:
        raise AttributeError("this object of the test cannot be used here")
    match operation, *arguments[1:]:
        case "call", *_:
            pass
        case "getattr" | "method", str(name), *_:
            _check_name(target, name, _HARMLESS)
        case "setattr" | "delattr", str(name), *_ if not isinstance(target, type):
            _check_name(target, name, ())
        case "special", str(name), *_ if type(name) is str and name in SPECIAL:
            pass
        case ("dir",):
            return [name for name in dir(target) if not name.startswith("_")]
        case _:
            raise TypeError("this object of the test cannot be used in that way")
    return OPERATIONS[operation](*arguments)


def _check_name(target: Any, name: str, harmless: Container[str]) -> None:
    mock = sys.modules.get("unittest.mock")
    steers_a_mock = mock and isinstance(target, mock.NonCallableMock) and hasattr(mock.Mock, name)
    if (
        type(name) is not str
        or (name.startswith("_") and name not in harmless)
        or (name in _FOLLOW_DOTS and isinstance(target, str))
        or (steers_a_mock and name not in harmless)
    ):
        raise AttributeError(f"{type(target).__name__!r} object has no attribute {name!r}")
