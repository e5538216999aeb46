"""Lending a function that draws. What its turtles did is done again in the student's process, so
that the rest of their drawing goes on from there, and a fill that they began takes it in."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from bareme.check_runtime.patching import replaced
from bareme.confined.drawing import asking, sheet, turtles
from bareme.confined.drawing.asking import Arguments
from bareme.protocol.borrowing import Ask, error_as_data, write_back
from bareme.protocol.drawing import Drawing, as_text, from_text

_OWN = "the file's turtle"
_PEN = ("pendown", "pencolor", "fillcolor", "pensize")

Command = tuple[Any, str, tuple[Any, ...], dict[str, Any], float]
"""Which turtle, its method, the arguments, the keywords and the screen's `colormode`."""


def borrow(ask: Ask, path: str, given: dict[int | str, Any], names: dict[str, Any]) -> Any:
    """Has the reference draw, and repeats it in the student's process. `names` are their file's."""
    arguments = Arguments.of(given, lambda function: str(getattr(function, "__name__", "")))
    pens: dict[Any, Any] = {key: given[key].getturtle() for key in arguments.turtles}
    if turtles.module:
        own = (v for v in names.values() if isinstance(v, turtles.module.RawTurtle))
        pens[_OWN] = next(own, None) or turtles.module.getturtle()
    states = {key: _state(pen) for key, pen in pens.items()}
    answer = ask(path, asking.as_call("lent", tuple(arguments), states))
    result, raised, changed, commands, plotted = asking.unpacked(answer)
    _repeat(commands, pens)
    sheet.in_use[-1].lent.append(from_text(plotted))
    write_back([given[key] for key in changed], changed.values())
    if raised:
        raise raised[0](raised[1])
    return result


def _state(pen: Any) -> tuple[Any, ...]:
    """A turtle's place and pen, rounded so that a kit's answers serve whichever way it came."""
    numbers = (round(number, 6) + 0.0 for number in (*pen.position(), *pen._orient))
    return *numbers, {name: value for name, value in pen.pen().items() if name in _PEN}


def _repeat(commands: list[Command], pens: dict[Any, Any]) -> None:
    for who, name, arguments, keywords, colormode in commands:
        pen = pens[who] = pens.get(who) or turtles.load().Turtle()
        with replaced(pen.screen, "_colormode", colormode):
            getattr(pen, name)(*arguments, **keywords)


def perform(
    function: Any, make: Callable[[], dict[int | str, Any]], arguments: Arguments, states: Any
) -> str:
    """Draws for a borrower, in the reference's process. `make` gives the arguments' values."""
    result = raised = None
    with sheet.blank_sheet() as used:
        values = make()
        if turtles.module:
            turtles.module.getturtle()
        keys = dict.fromkeys(turtles.every_turtle(), _OWN)
        keys |= {values[key]: key for key in arguments.turtles}
        for pen, key in keys.items():
            if key in states:
                x, y, east, north, settings = states[key]
                pen._position, pen._orient = map(turtles.module.Vec2D, (x, east), (y, north))
                pen.pen(settings)
        with _recorded(keys) as commands:
            try:
                result = asking.call_with(function, values)
            except Exception as error:
                raised = error_as_data(error)
    changed = {key: value for key, value in values.items() if arguments.values[key] is not None}
    plotted = Drawing(tuple(used.drawing.plotted), digests=used.drawing.digests)
    return asking.packed((result, raised, changed, commands, as_text(plotted)))


@contextlib.contextmanager
def _recorded(keys: dict[Any, Any]) -> Iterator[list[Command]]:
    """Records the calls that change a turtle, but not those that they make in turn."""
    commands: list[Command] = []
    depth = 0

    def noting(name: str, method: Any, pen: Any, *arguments: Any, **keywords: Any) -> Any:
        nonlocal depth
        depth += 1
        try:
            result = method(pen, *arguments, **keywords)
        finally:
            depth -= 1
        if not depth and (result is None or name == "stamp"):
            plain = tuple(tuple(a) if isinstance(a, tuple) else a for a in arguments)
            who = keys.setdefault(pen, f"new turtle {len(keys)}")
            commands.append((who, name, plain, keywords, pen.screen.colormode()))
        return result

    with contextlib.ExitStack() as stack:
        if turtles.module:
            raw = turtles.module.RawTurtle
            for name in turtles.module._tg_turtle_functions:
                method = functools.partial(noting, name, getattr(raw, name))
                stack.enter_context(replaced(raw, name, functools.partialmethod(method)))
        yield commands
