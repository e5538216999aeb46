"""Asking the reference to draw. The call crosses as text, so that a kit can record its answer."""

import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from bareme.protocol.arrays import ArrayCodec
from bareme.protocol.values import NotPlain, TooLarge, dumps, freeze, loads
from bareme.student.drawing import turtles

DRAWING = "drawing"
"""In place of the arguments of an ordinary call."""

LIBRARIES = ("math", "numpy")
"""Their functions may be arguments, as may the program's own."""

Purpose = Literal["function", "script", "lent"]
Chance = Literal["", "style", "figure"]
"""What is not the same each time that the reference draws."""


class Arguments(NamedTuple):
    """Those that are `turtles` or `functions` are None in `values`, which are by rank or keyword.
    A function is given by its library, if it has one, and its name."""

    values: dict[int | str, Any]
    turtles: tuple[int | str, ...] = ()
    functions: tuple[tuple[int | str, str, str], ...] = ()

    @classmethod
    def of(cls, given: dict[int | str, Any], name_of: Callable[[Any], str]) -> "Arguments":
        pens = tuple(key for key, value in given.items() if turtles.is_turtle(value))
        functions = tuple(
            (key, _library_of(value), name_of(value))
            for key, value in given.items()
            if callable(value) and key not in pens
        )
        if any(not name.isidentifier() for _key, _library, name in functions):
            raise NotPlain("lambda")
        return cls(
            given | dict.fromkeys([*pens, *(each[0] for each in functions)]), pens, functions
        )


def by_key(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[int | str, Any]:
    keys: list[int | str] = [*range(len(arguments)), *keywords]
    return dict(zip(keys, (*arguments, *keywords.values()), strict=True))


def call_with(function: Callable[..., Any], values: dict[int | str, Any]) -> Any:
    keywords = {key: value for key, value in values.items() if isinstance(key, str)}
    return function(*(values[key] for key in values if key not in keywords), **keywords)


def _library_of(function: Any) -> str:
    name = getattr(function, "__name__", "")
    holders = (each for each in LIBRARIES if getattr(sys.modules.get(each), name, 0) is function)
    return next(holders, "")


def as_call(purpose: Purpose, *details: Any) -> str:
    return freeze((None, DRAWING, packed((purpose, *details))))


def packed(value: Any) -> str:
    """Unlike `freeze`, it takes the arrays and the tables that are so often plotted."""
    try:
        return dumps(ArrayCodec().encode_all([value]))
    except (RecursionError, TooLarge):
        raise NotPlain(type(value).__name__) from None


def unpacked(text: str) -> Any:
    return ArrayCodec().decode_all(loads(text))[0]
