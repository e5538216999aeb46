"""Where a running program is. Stop ends its Python at once, so the page must know beforehand."""

import os
import sys
from types import FrameType

from bareme.kit.site.browser.worker import WebWorker, post
from bareme.model.display import show_location
from bareme.model.report import Location

_MOST_LINES = 3


def place(location: Location) -> dict[str, str | int]:
    """What the page needs to make a link."""
    return {"file": location.file, "line": location.line, "label": show_location(location)}


class Whereabouts:
    """Tells the page which lines are running, among the student's files in `folder`."""

    def __init__(self, worker: WebWorker, folder: str) -> None:
        self._worker, self._inside = worker, folder + os.sep
        self._told: list[tuple[str, int]] = []

    def tell(self) -> None:
        """The line under way, after those that called it."""
        lines: list[tuple[str, int]] = []
        frame: FrameType | None = sys._getframe()
        while frame and len(lines) < _MOST_LINES:
            path, line = frame.f_code.co_filename, frame.f_lineno
            if path.startswith(self._inside) and line and (path, line) not in lines:
                lines.insert(0, (path, line))
            frame = frame.f_back
        if lines and lines != self._told:
            self._told = lines
            locations = (Location(path.removeprefix(self._inside), line) for path, line in lines)
            post(self._worker, "whereabouts", places=list(map(place, locations)))
