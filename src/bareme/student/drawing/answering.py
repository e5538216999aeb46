"""In the reference's process: drawing what a test or a borrower asks for."""

import copy
import importlib
import random
import sys
from collections.abc import Callable
from typing import Any

from bareme.protocol.drawing import Drawing, as_text
from bareme.protocol.values import freeze
from bareme.student import scripts
from bareme.student.drawing import asking, lending, turtles
from bareme.student.drawing.asking import Arguments, Chance
from bareme.student.drawing.comparing import compare
from bareme.student.drawing.sheet import blank_sheet
from bareme.student.modules import Modules

_MOST_PRINTED = 2_000_000


def answer(modules: Modules, find: Callable[[str], Any], path: str, request: str) -> str:
    """`find` gives what a dotted path names."""
    purpose, *details = asking.unpacked(request)
    if purpose == "script":
        file, typed = details
        if file not in modules.filenames:
            raise FileNotFoundError(f"the reference has no {file}")
        return _steady(lambda: scripts.run(modules, _MOST_PRINTED, file, typed, (), True), True)
    function, arguments = find(path), Arguments(*details[0])
    functions = {key: _function(modules, find, *named) for key, *named in arguments.functions}

    def values() -> dict[int | str, Any]:
        pens = {key: turtles.load().Turtle() for key in arguments.turtles}
        return copy.deepcopy(arguments.values) | functions | pens

    if purpose == "lent":
        return lending.perform(function, values, arguments, details[1])
    return _steady(lambda: asking.call_with(function, values()), False)


def _function(modules: Modules, find: Callable[[str], Any], library: str, name: str) -> Any:
    """A student may choose the name, so it must not lead to files or to code."""
    is_shared = library in asking.LIBRARIES
    function = getattr(importlib.import_module(library), name) if is_shared else find(f".{name}")
    home = getattr(function, "__module__", "")
    if not (home == "math" or home in modules.files or type(function).__name__ == "ufunc"):
        raise TypeError(f"{name} cannot be an argument")
    return function


def _steady(draw: Callable[[], object], is_script: bool) -> str:
    """The drawing, and what chance changes in it."""
    first, second = (_with_seed(seed, draw, is_script) for seed in (1, 2))
    figure, whole = compare(second, first, minds_style=False), compare(second, first)
    chance: Chance = (
        "figure" if figure.fault or figure.variants else "style" if whole.variants else ""
    )
    return freeze((as_text(first), chance))


def _with_seed(seed: int, draw: Callable[[], object], is_script: bool) -> Drawing:
    for generator in filter(None, (random, sys.modules.get("numpy.random"))):
        generator.seed(seed)
    with blank_sheet(is_script) as sheet:
        draw()
    return sheet.drawing
