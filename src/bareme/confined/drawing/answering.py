"""In the reference's process: drawing what a test or a borrower asks for."""

import importlib
import random
from collections.abc import Callable
from typing import Any

from bareme.confined import scripts
from bareme.confined.drawing import asking, lending
from bareme.confined.drawing.asking import Arguments, Chance
from bareme.confined.drawing.comparing import compare
from bareme.confined.drawing.sheet import ACTIONS, blank_sheet, seed_chance
from bareme.confined.modules import Modules
from bareme.protocol.drawing import Drawing, DrawingDifference, as_text
from bareme.protocol.values import freeze

_MOST_PRINTED = 2_000_000
_TRIES_OF_CHANCE = 10


def answer(modules: Modules, find: Callable[[str], Any], path: str, request: str) -> str:
    """Draws what the request asks for, and gives the answer. `find` looks up a dotted path."""
    purpose, *details = asking.unpacked(request)
    if purpose == "script":
        file, typed = details
        if file not in modules.by_path:
            raise FileNotFoundError(f"the reference has no {file}")
        return _drawing_and_chance(
            lambda: scripts.run(modules, _MOST_PRINTED, file, typed, (), True), True
        )
    function, arguments = find(path), Arguments(*details[0])
    functions = {key: _function(modules, find, *named) for key, *named in arguments.functions}

    def values() -> dict[int | str, Any]:
        return arguments.made(lambda action: ACTIONS[action]()) | functions

    if purpose == "lent":
        return lending.perform(function, values, arguments, details[1])
    return _drawing_and_chance(lambda: asking.drawn_by(function, values()), False)


def _function(modules: Modules, find: Callable[[str], Any], library: str, name: str) -> Any:
    """Looks up a function given as an argument. A student may name it, so few are allowed."""
    is_shared = library in asking.LIBRARIES
    function = getattr(importlib.import_module(library), name) if is_shared else find(f".{name}")
    home = getattr(function, "__module__", "")
    if not (home == "math" or home in modules.by_name or type(function).__name__ == "ufunc"):
        raise TypeError(f"{name} cannot be an argument")
    return function


def _drawing_and_chance(draw: Callable[[], object], is_script: bool) -> str:
    """Draws with several seeds. Gives the first drawing, and what chance changes in it."""
    first = _with_seed(asking.SEED, draw, is_script)
    has_drawn_lots = random.getstate() != random.Random(asking.SEED).getstate()
    chance: Chance = ""
    tries = _TRIES_OF_CHANCE if has_drawn_lots else 2
    for rank in range(1, tries):
        other = _with_seed(asking.SEED + rank, draw, is_script)
        if compare(other, first, minds_style=False) != DrawingDifference():
            chance = "figure"
            break
        if not chance and compare(other, first).variants:
            chance = "style"
    return freeze((as_text(first), chance))


def _with_seed(seed: int, draw: Callable[[], object], is_script: bool) -> Drawing:
    seed_chance(seed)
    with blank_sheet(is_script) as sheet:
        draw()
    return sheet.drawing
