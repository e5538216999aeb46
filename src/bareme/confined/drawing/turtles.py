"""The standard library's own `turtle`, on a window that records and with no animation."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from typing import Any

from bareme.confined.drawing import window
from bareme.confined.drawing.colours import in_hexadecimal
from bareme.protocol.drawing import MOST_POINTS, WHITE, Drawing, DrawnMark, is_drawable

_LIBRARIES = list(filter(None, sys.path))  # before the working folder is added
_SETTINGS = ("_mode", "_colormode", "xscale", "yscale")

module: Any = None
"""Once something has imported it."""


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "turtle" else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, _empty: Any) -> None:
        sys.modules["turtle"] = load()


_FINDER = _Finder()


def install() -> None:
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def load() -> Any:
    global module
    if module is None:
        spec = PathFinder.find_spec("turtle", _LIBRARIES)
        if not (spec and spec.loader):  # some systems only install it with tkinter
            raise ModuleNotFoundError("No module named 'turtle'", name="tkinter")
        loaded, real = module_from_spec(spec), sys.modules.get("tkinter")
        sys.modules["tkinter"] = window.as_tkinter()
        try:
            spec.loader.exec_module(loaded)
        finally:
            del sys.modules["tkinter"]
            if real:
                sys.modules["tkinter"] = real
        _adapt(loaded)
        module = loaded
    return module


def _adapt(turtle: Any) -> None:
    """Makes the module run as after `tracer(0)`, with a window that never closes."""
    turtle.ScrolledCanvas = window.Canvas
    turtle._Root.set_geometry = window.Tk.set_geometry
    turtle._Screen._destroy = lambda screen: None
    turtle.TurtleScreen._tracing = property(lambda screen: 0, lambda screen, value: None)
    raw = turtle.RawTurtle
    raw._update = lambda pen: None
    real_dot, real_down, real_up = raw.dot, raw.pendown, raw.penup

    @functools.wraps(real_dot)
    def dot(self: Any, *arguments: Any, **keywords: Any) -> None:
        """Marks a dot, which the module draws as a line of no length, as it may by accident."""
        self._may_have_been_up = False
        self._newLine()
        item = self.currentLineItem
        real_dot(self, *arguments, **keywords)
        self._newLine()
        self.screen.cv.itemconfigure(item, is_dot=True)

    @functools.wraps(real_down)
    def pendown(self: Any) -> None:
        if vars(self).pop("_may_have_been_up", False):
            self._newLine()
            for item in self.items:
                if self.screen.cv.type(item) == "line":
                    self.screen.cv.itemconfigure(item, fill="")
        real_down(self)

    @functools.wraps(real_up)
    def penup(self: Any) -> None:
        self._may_have_been_up = False
        real_up(self)

    raw.dot = dot
    raw.pendown = raw.pd = raw.down = pendown
    raw.penup = raw.pu = raw.up = penup


def new_turtle() -> Any:
    """A turtle to give as an argument, which feedback shows as `Turtle()`."""
    return type("Turtle", (load().Turtle,), {"__repr__": lambda pen: "Turtle()"})()


def is_turtle(value: Any) -> bool:
    """Is it a turtle, a stand-in for one, or the module, which has a turtle of its own?"""
    names = (ancestor.__name__ for ancestor in type(value).__mro__)
    return "RawTurtle" in names or (module is not None and value is module)


def every_turtle() -> list[Any]:
    screen = module and module.Turtle._screen
    return list(screen.turtles()) if screen else []


@contextlib.contextmanager
def new_window() -> Iterator[None]:
    """Draws in a new window, as when a program starts. Afterwards, the earlier one is back."""
    earlier = close_window()
    try:
        yield
    finally:
        close_window()
        for owner, name, value in earlier:
            setattr(owner, name, value)


def close_window() -> list[tuple[Any, str, Any]]:
    """Makes the module forget its window. Gives the attributes that held it."""
    if module is None:
        return []
    holders = [(module.Turtle, "_screen"), (module.Turtle, "_pen")]
    holders += [(module._Screen, "_root"), (module._Screen, "_canvas")]
    held = [(owner, name, getattr(owner, name)) for owner, name in holders]
    for owner, name in holders:
        setattr(owner, name, None)
    return held


@contextlib.contextmanager
def wiped_window() -> Iterator[None]:
    """Wipes the window and sends the turtles home. The file's `colormode` and coordinates stay."""
    screen = module and module.Screen()
    if not screen:
        yield
        return
    settings = {name: getattr(screen, name) for name in _SETTINGS}
    if newcomers := [pen for pen in screen.turtles() if "_was_left_up" not in vars(pen)]:
        has_lines = bool(drawn().of_kind("line"))
        for pen in newcomers:
            pen._was_left_up, pen._was_only_up = not pen.isdown(), not (pen.isdown() or has_lines)
    screen.cv.delete("all")
    screen.bgcolor("white")
    for pen in screen.turtles():
        _send_home(pen)
    try:
        yield
    finally:
        vars(screen).update(settings)
        for pen in screen.turtles():
            vars(pen).setdefault("_was_left_up", False)


def _send_home(pen: Any) -> None:
    """Resets a turtle, and leaves its pen up if its file did.

    Some files keep the pen up between their functions, which then begin with a bare `goto`. If the
    file drew lines too, its last `penup` may mean nothing. The function then tells, by putting the
    pen down before it has lifted it.
    """
    pen._setmode(pen.screen.mode())
    pen.reset()
    if vars(pen).get("_was_only_up"):
        pen.penup()
    pen._may_have_been_up = pen._was_left_up and pen.isdown()


def drawn() -> Drawing:
    screen = module and module.Turtle._screen
    if not screen:
        return Drawing()
    for pen in screen.turtles():
        pen._update_data()
    scale = complex(screen.xscale, screen.yscale)
    marks, pictures = _joined(screen.cv.marks()), tuple(screen.cv.pictures())
    if not (marks or pictures):
        marks = tuple(_places_of_turtles(screen))
    background = in_hexadecimal(str(screen.cv.cget("bg"))) or WHITE
    return Drawing(marks, background, scale if is_drawable(scale) else 1 + 1j, digests=pictures)


def _joined(marks: Iterator[DrawnMark]) -> tuple[DrawnMark, ...]:
    """Joins the lines that the module cuts every 42 points, up to what a drawing may keep."""
    joined: list[tuple[DrawnMark, list[complex]]] = []
    room = 2 * MOST_POINTS
    for mark in marks:
        if room < 0:
            break
        room -= len(mark.points)
        last, points = joined[-1] if joined else (None, [])
        goes_on = last and last.kind == mark.kind == "line" and last[2:] == mark[2:]
        if goes_on and points[-1] == mark.points[0]:
            points += mark.points[1:]
        else:
            joined.append((mark, list(mark.points)))
    return tuple(mark._replace(points=tuple(points)) for mark, points in joined)


def _places_of_turtles(screen: Any) -> Iterator[DrawnMark]:
    """Where the turtles went, since a function that draws nothing may be there to move one."""
    for pen in screen.turtles():
        place = complex(pen.xcor() * screen.xscale, pen.ycor() * screen.yscale)
        has_moved = abs(place) > 1e-6 or 1e-6 < pen.heading() < 360 - 1e-6
        if has_moved and is_drawable(place + (ahead := 10 * complex(*pen._orient))):
            yield DrawnMark("turtle", (place, place + ahead))
