"""Asking the reference to draw. The call crosses as text, so that a kit can record its answer."""

import copy
import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from bareme.confined.drawing import plots, turtles
from bareme.protocol.arrays import ArrayCodec
from bareme.protocol.values import NotPlain, freeze, thaw

DRAWING = "drawing"
"""In place of the arguments of an ordinary call."""

SEED = 1

LIBRARIES = ("math", "numpy")
"""Their functions may be arguments, as may the program's own."""

Purpose = Literal["function", "script", "lent"]
Chance = Literal["", "style", "figure"]
"""What is not the same each time that the reference draws."""


class Arguments(NamedTuple):
    """The arguments of a call that draws, as they cross to the reference.

    `values` are by rank or keyword. They are None for `turtles`, `axes` and `functions`, of which
    each process has its own. A function is given by its library, if any, and its name.
    """

    values: dict[int | str, Any]
    turtles: tuple[int | str, ...] = ()
    axes: tuple[int | str, ...] = ()
    functions: tuple[tuple[int | str, str, str], ...] = ()

    @classmethod
    def of(cls, given: dict[int | str, Any], name_of: Callable[[Any], str]) -> "Arguments":
        pens = tuple(key for key, value in given.items() if turtles.is_turtle(value))
        axes = tuple(key for key, value in given.items() if plots.is_axes(value))
        functions = tuple(
            (key, _library_of(value), name_of(value))
            for key, value in given.items()
            if callable(value) and key not in (*pens, *axes)
        )
        if any(not name.isidentifier() for _key, _library, name in functions):
            raise NotPlain("lambda")
        others = [*pens, *axes, *(key for key, _library, _name in functions)]
        return cls(given | dict.fromkeys(others), pens, axes, functions)

    def made(self, on_sheet: Callable[[str], Any]) -> dict[int | str, Any]:
        """Copies of the values, with new turtles and axes."""
        pens = {key: on_sheet("new_turtle") for key in self.turtles}
        return copy.deepcopy(self.values) | pens | {key: on_sheet("new_axes") for key in self.axes}


def by_key(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[int | str, Any]:
    keys: list[int | str] = [*range(len(arguments)), *keywords]
    return dict(zip(keys, (*arguments, *keywords.values()), strict=True))


def call_with(function: Callable[..., Any], values: dict[int | str, Any]) -> Any:
    keywords = {key: value for key, value in values.items() if isinstance(key, str)}
    return function(*(values[key] for key in values if key not in keywords), **keywords)


def drawn_by(
    target: Any, values: dict[int | str, Any], calling: Callable[[Any], Any] = lambda each: each
) -> Any:
    """Calls the target. For a class, `then` lists methods to call next: `[("move", 3, 4)]`."""
    steps = values.pop("then", ()) if isinstance(target, type) else ()
    made = result = call_with(calling(target), values)
    for name, *arguments in steps:
        if name.startswith("_"):  # a student may choose it, and the reference then calls it
            raise AttributeError(name)
        result = calling(getattr(made, name))(*arguments)
    return result


def _library_of(function: Any) -> str:
    name = getattr(function, "__name__", "")
    holders = (each for each in LIBRARIES if getattr(sys.modules.get(each), name, 0) is function)
    return next(holders, "")


def as_call(purpose: Purpose, *details: Any) -> str:
    return freeze((None, DRAWING, packed((purpose, *details))))


def packed(value: Any) -> str:
    """Freezes a value, which may hold the arrays and the tables that are so often plotted."""
    return freeze(value, codec_class=ArrayCodec)


def unpacked(text: str) -> Any:
    return thaw(text, ArrayCodec)
