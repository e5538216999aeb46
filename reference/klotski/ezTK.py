"""Une petite couche au-dessus de tkinter. Fichier fourni : ne le modifiez pas.

A small layer over tkinter, with the four names that the exercise needs. Do not change it.
Without tkinter the widgets still work, but nothing is drawn and `loop()` returns at once.

The widgets hold their tkinter counterparts rather than inherit from them, so a window may have
attributes of any name, `grid` included.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

try:
    import tkinter
except ImportError:
    _DRAWN = False
else:
    _DRAWN = True

__all__ = ["Brick", "Frame", "ImageGrid", "Win"]

_MODIFIERS = {"Shift": 1, "Control": 4}


class _Tile:
    def __init__(self, path: str, number: int, box: tuple[int, int, int, int]) -> None:
        self.path, self.number, self.box = path, number, box


def ImageGrid(file: str) -> tuple[_Tile, ...]:
    """The square tiles, in one row, of a PNG file. A bare name is looked for beside ezTK.py."""
    is_bare_name = "/" not in file and "\\" not in file
    path = __file__.removesuffix("ezTK.py") + file if is_bare_name else file
    with open(path, "rb") as image:
        header = image.read(24)
    if not header.startswith(b"\x89PNG"):
        raise ValueError(f"{file} is not a PNG image")
    width, side = int.from_bytes(header[16:20], "big"), int.from_bytes(header[20:24], "big")
    return tuple(_Tile(path, n, (n * side, 0, (n + 1) * side, side)) for n in range(width // side))


class _Widget:
    _ez_view: Any = None

    def _ez_tiles(self) -> list[list[int | None]]:
        """The number of each tile on show, row by row: what the grader looks at."""
        raise NotImplementedError


class _Container(_Widget):
    """`fold` widgets a row. Without it, a window stacks its widgets, and a frame lines them up
    across the direction of its master."""

    _ez_widgets: Sequence["_Child"] = ()
    _ez_fold: int | None = None
    _ez_stacks = True
    _ez_gap = 0
    _ez_window: "Win"

    def __getitem__(self, index: int) -> Any:
        """`frame[row][column]` with `fold`, else `frame[n]`."""
        return (self._ez_rows() if self._ez_fold else self._ez_widgets)[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._ez_rows() if self._ez_fold else self._ez_widgets)

    def winfo_children(self) -> list["_Child"]:
        return list(self._ez_widgets)

    def _ez_rows(self) -> list[Sequence["_Child"]]:
        widgets = self._ez_widgets
        width = self._ez_fold or (1 if self._ez_stacks else len(widgets) or 1)
        return [widgets[start : start + width] for start in range(0, len(widgets), width)]

    def _ez_hold(self, widgets: Sequence["_Child"]) -> None:
        self._ez_widgets = widgets
        for row, line in enumerate(self._ez_rows()):
            for column, widget in enumerate(line):
                widget.index = (row, column)
                if _DRAWN:
                    gap = self._ez_gap / 2
                    widget._ez_view.grid(row=row, column=column, padx=gap, pady=gap)

    def _ez_tiles(self) -> list[list[int | None]]:
        tiles = []
        for line in self._ez_rows():
            blocks = [widget._ez_tiles() for widget in line]
            for row in range(max(map(len, blocks))):
                tiles.append([tile for block in blocks if row < len(block) for tile in block[row]])
        return tiles


class _Child(_Widget):
    """`index` is the widget's (row, column) in its master."""

    index: tuple[int, int]

    def _ez_join(self, master: _Container, view: str) -> None:
        if not hasattr(master, "_ez_window"):
            raise TypeError("the master must be a Frame, or a Win on which Win.__init__ was called")
        self.master, self._ez_window = master, master._ez_window
        if _DRAWN:
            self._ez_view = getattr(tkinter, view)(master._ez_view, borderwidth=0)
        master._ez_hold([*master._ez_widgets, self])

    def destroy(self) -> None:
        self.master._ez_hold([widget for widget in self.master._ez_widgets if widget is not self])
        if _DRAWN:
            self._ez_view.destroy()


class Win(_Container):
    """A window. `op` is the space around its widgets, in pixels. A click on a brick calls
    `click(widget, code, mods)`, where `code` is 'LMB', 'MMB' or 'RMB'. Here as in the other
    widgets, options that only decorate (`bg`, `border`…) are accepted and ignored."""

    def __init__(
        self,
        title: str = "",
        op: int = 0,
        fold: int | None = None,
        click: Callable[[Any, str, tuple[str, ...]], object] | None = None,
        **decoration: object,
    ) -> None:
        self._ez_window, self._ez_fold, self._ez_gap, self._ez_click = self, fold, op, click
        self._ez_images: dict[tuple[str, int], Any] = {}
        if _DRAWN:
            self._ez_view = tkinter.Tk()
            self._ez_view.resizable(False, False)
        Win.title(self, title)

    def title(self, text: str) -> None:
        if _DRAWN:
            self._ez_view.title(text)

    def after(self, milliseconds: int, function: Callable[..., object], *arguments: Any) -> None:
        """Call `function` later, while the window is open."""
        if _DRAWN:
            self._ez_view.after(milliseconds, function, *arguments)

    def loop(self) -> None:
        """Answer clicks until the window is closed."""
        if _DRAWN:
            self._ez_view.mainloop()

    def exit(self) -> None:
        if _DRAWN:
            self._ez_view.destroy()

    def _ez_image(self, tile: _Tile) -> Any:
        key = tile.path, tile.number
        if key not in self._ez_images:
            sheet = tkinter.PhotoImage(master=self._ez_view, file=tile.path)
            image = self._ez_images[key] = tkinter.PhotoImage(master=self._ez_view)
            image.tk.call(image, "copy", sheet, "-from", *tile.box)
        return self._ez_images[key]


class Frame(_Container, _Child):
    """A group of widgets. `flow` starts with 'E' to line them up, or with 'S' to stack them."""

    def __init__(
        self,
        master: _Container,
        fold: int | None = None,
        op: int = 0,
        flow: str = "",
        **decoration: object,
    ) -> None:
        self._ez_join(master, "Frame")
        self._ez_fold, self._ez_gap = fold, op
        self._ez_stacks = flow.startswith("S") if flow else not master._ez_stacks


class Brick(_Child):
    """Shows a tile. Given a tuple of them, it shows the one at `state`, which wraps around."""

    def __init__(
        self,
        master: _Container,
        image: _Tile | Sequence[_Tile] = (),
        state: int = 0,
        **decoration: object,
    ) -> None:
        self._ez_join(master, "Label")
        if _DRAWN:
            self._ez_view.bind("<Button>", self._ez_clicked)
        self.config(image=image, state=state)

    @property
    def state(self) -> int:
        return self._ez_state

    @state.setter
    def state(self, state: int) -> None:
        if not isinstance(state, int):
            raise TypeError(f"state must be the number of a tile, not {state!r}")
        self._ez_state = state % (len(self._ez_choices) or 1)
        if _DRAWN and self._ez_choices:
            tile = self._ez_choices[self._ez_state]
            self._ez_view.configure(image=self._ez_window._ez_image(tile))

    def config(self, image: Any = None, state: int | None = None, **decoration: object) -> None:
        if image is not None:
            choices = tuple(image) if isinstance(image, tuple | list) else (image,)
            if not all(isinstance(tile, _Tile) for tile in choices):
                raise TypeError("image must come from ImageGrid")
            self._ez_choices: tuple[_Tile, ...] = choices
        self.state = self.state if state is None else state

    configure = config

    def __setitem__(self, option: str, value: Any) -> None:
        self.config(**{option: value})

    def _ez_tiles(self) -> list[list[int | None]]:
        return [[self._ez_choices[self._ez_state].number if self._ez_choices else None]]

    def _ez_clicked(self, event: Any) -> None:
        on_macos = event.widget.tk.call("tk", "windowingsystem") == "aqua"
        swapped = on_macos and tkinter.TkVersion < 8.7
        codes = ("LMB", "RMB", "MMB") if swapped else ("LMB", "MMB", "RMB")
        if self._ez_window._ez_click and event.num <= len(codes):
            mods = tuple(name for name, bit in _MODIFIERS.items() if event.state & bit)
            self._ez_window._ez_click(self, codes[event.num - 1], mods)
