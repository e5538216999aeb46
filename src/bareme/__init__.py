"""Bareme, an autograder for Python exercises.

The names in `__all__`, for use in a grader's tests, are the whole public Python interface.
"""

from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "about",
    "answer",
    "any_order",
    "ask_teacher",
    "give_credit",
    "reference",
    "run_script",
    "same_as_reference",
    "same_dialogue",
    "same_drawing",
    "translate",
]


if TYPE_CHECKING:
    from bareme.authoring import (
        about,
        answer,
        any_order,
        ask_teacher,
        give_credit,
        reference,
        run_script,
        same_as_reference,
        same_dialogue,
        same_drawing,
        translate,
    )


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'bareme' has no attribute {name!r}")
    from bareme import authoring

    return getattr(authoring, name)
