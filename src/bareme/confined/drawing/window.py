"""The little of tkinter that the standard `turtle` uses. Its canvas only keeps what is drawn."""

import itertools
import os
import types
from collections.abc import Iterator
from functools import partialmethod
from typing import Any

from bareme.confined.drawing.colours import in_hexadecimal
from bareme.protocol.drawing import DrawnMark, is_drawable

_SCREEN = 1920, 1080
_LETTER_WIDTH = 0.75  # in pixels, for each point of the font's size
_TO_THE_MIDDLE = {"sw": 0.5, "s": 0, "se": -0.5}


class TclError(Exception):
    pass


class Widget:
    """Any widget. It has every method, and they do nothing: there is no event to wait for."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        pass

    def __getattr__(self, name: str) -> "Widget":
        if name.startswith("_"):
            raise AttributeError(name)
        return Widget()

    def __call__(self, *arguments: Any, **options: Any) -> "Widget":
        return self


class Tk(Widget):
    size = 960, 810

    def winfo_screenwidth(self) -> int:
        return _SCREEN[0]

    def winfo_screenheight(self) -> int:
        return _SCREEN[1]

    def set_geometry(self, width: float, height: float, *_corner: float) -> None:
        self.size = int(width), int(height)


class PhotoImage(Widget):
    def __init__(self, file: str = "", **options: Any) -> None:
        self.file = file


class Canvas(Widget):
    """Keeps its `items` by number, from the bottom, each with its `type`, `coords` and options."""

    def __init__(self, window: Tk, *sizes: int) -> None:
        self._window, self._numbers = window, itertools.count(1)
        self.canvwidth, self.canvheight = sizes[2:] or (400, 300)
        self.items: dict[int, dict[str, Any]] = {}
        self._options: dict[str, Any] = {"bg": "white"}

    def _create(self, type: str, *coords: Any, **options: Any) -> int:
        number = next(self._numbers)
        self.items[number] = {"type": type, "coords": _flat(coords), **options}
        return number

    create_line = partialmethod(_create, "line")
    create_polygon = partialmethod(_create, "polygon")
    create_text = partialmethod(_create, "text")
    create_image = partialmethod(_create, "image")

    def coords(self, number: int, *coords: Any) -> Any:
        if coords:
            self.itemconfigure(number, coords=_flat(coords))
        return self.items.get(number, {}).get("coords", ())

    def itemconfigure(self, number: int, **options: Any) -> None:
        self.items.get(number, {}).update(options)

    itemconfig = itemconfigure

    def tag_raise(self, number: int) -> None:
        if number in self.items:
            self.items[number] = self.items.pop(number)

    def delete(self, number: Any) -> None:
        if number == "all":
            self.items.clear()
        self.items.pop(number, None)

    def type(self, number: int) -> Any:
        return self.items.get(number, {}).get("type")

    def find_all(self) -> list[int]:
        return list(self.items)

    def bbox(self, number: int) -> tuple[float, ...]:
        """The box around a text, which is the only item that turtle measures."""
        item = self.items[number]
        (x, y), width = item["coords"], _width_of(item)
        middle = x + width * _TO_THE_MIDDLE[item["anchor"]]
        return middle - width / 2, y - _font_size(item), middle + width / 2, y

    def config(self, **options: Any) -> None:
        self._options |= options

    def cget(self, name: str) -> Any:
        return self._options.get(name)

    def reset(self, width: int | None, height: int | None, background: str | None) -> None:
        self.canvwidth, self.canvheight = width or self.canvwidth, height or self.canvheight
        self.config(bg=background or self.cget("bg"))

    def winfo_width(self) -> int:
        return self._window.size[0]

    def winfo_height(self) -> int:
        return self._window.size[1]

    def winfo_rgb(self, colour: str) -> None:
        if not in_hexadecimal(colour):
            raise TclError(f'unknown color name "{colour}"')

    def postscript(self, **options: Any) -> str:
        return ""

    def pictures(self) -> Iterator[str]:
        """The name and the place of each background or stamp that comes from a file."""
        for item in self.items.values():
            if file := getattr(item.get("image"), "file", ""):
                x, y = item["coords"]
                yield f"{os.path.basename(file)[:80]} {x:z.0f} {y:z.0f}"

    def marks(self) -> Iterator[DrawnMark]:
        """What is drawn. A line that goes nowhere is left out, unless it is there as a dot."""
        for item in self.items.values():
            colour = in_hexadecimal(str(item.get("fill", "")))
            if not (colour or item.get("outline")):
                continue
            xs, ys = item["coords"][::2], item["coords"][1::2]
            drawn = (complex(x, -y) for x, y in zip(xs, ys, strict=True))
            points = tuple(point for point, _ in itertools.groupby(filter(is_drawable, drawn)))
            width = _number(item.get("width"), 1)
            if item["type"] == "text" and points and str(item["text"]).strip():
                middle = points[0] + _width_of(item) * _TO_THE_MIDDLE[item["anchor"]]
                yield DrawnMark(
                    "text", (points[0] + 1, middle), colour, _font_size(item), item["text"]
                )
            elif item.get("is_dot") and points:
                yield DrawnMark("dot", points[:1], colour, width)
            elif item["type"] == "line" and points[1:]:
                yield DrawnMark("line", points, colour, width)
            elif item["type"] == "polygon" and points[2:]:
                if colour:
                    yield DrawnMark("fill", points, colour)
                if outline := in_hexadecimal(str(item.get("outline", ""))):
                    yield DrawnMark("line", (*points, points[0]), outline, width)


def _flat(coords: Any) -> Any:
    return coords[0] if len(coords) == 1 else coords


def _number(value: Any, default: float) -> float:
    try:
        return min(10_000.0, abs(float(value)))
    except (TypeError, ValueError):
        return default


def _font_size(text: dict[str, Any]) -> float:
    font = text["font"].split() if isinstance(text["font"], str) else text["font"] or ()
    return next(filter(None, (_number(part, 0) for part in font)), 8)


def _width_of(text: dict[str, Any]) -> float:
    return _LETTER_WIDTH * _font_size(text) * max(map(len, text["text"].split("\n")))


def _ask_text(_title: str, prompt: str, **_options: Any) -> str:
    return input(f"{prompt} ")


def _ask_number(_title: str, prompt: str, **options: Any) -> float:
    """Asks until it gets a number between the bounds, as the dialog does."""
    default, least, most = (options[name] for name in ("initialvalue", "minvalue", "maxvalue"))
    while True:
        try:
            number = float(input(f"{prompt} ").strip() or default)
        except (TypeError, ValueError):
            continue
        if (least is None or number >= least) and (most is None or number <= most):
            return number


def as_tkinter() -> types.ModuleType:
    module = types.ModuleType("tkinter")
    dialogs = types.SimpleNamespace(askstring=_ask_text, askfloat=_ask_number)
    vars(module).update(Tk=Tk, Canvas=Canvas, Frame=Widget, PhotoImage=PhotoImage)
    vars(module).update(TclError=TclError, ROUND="round", simpledialog=dialogs)
    return module
