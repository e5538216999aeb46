"""Showing what a running program draws. Stop ends its Python at once, so the page is kept told."""

import base64
import contextlib
import io
import sys
import time
from collections.abc import Iterator
from typing import Any

from bareme.check_runtime.patching import replaced
from bareme.confined.drawing import turtles
from bareme.grading.engine.feedback.picturing import picture_of
from bareme.kit.site.browser.worker import WebWorker, post
from bareme.model.svg import svg_text
from bareme.protocol.drawing import bounded
from bareme.support.i18n import _

_now = time.monotonic  # a program's own clocks skip the time that is repeated
_PAUSE_SECONDS, _SHARE_OF_THE_TIME = 0.2, 0.2
_MOST_FIGURES = 30
_MOST_ZOOM = 3  # so that a small square looks small


class Easel:
    """Sends pictures to the page, which replaces the one that it already has under the same
    name."""

    def __init__(self, worker: WebWorker) -> None:
        self._worker = worker
        self._due, self._shown, self._figures = 0.0, "", 0

    @contextlib.contextmanager
    def set_up(self, may_plot: bool) -> Iterator[None]:
        """Goes around the program, and shows at its end the figures that it never showed."""
        with contextlib.ExitStack() as stack:
            if may_plot:
                with contextlib.suppress(ImportError):  # the program will meet it too
                    from matplotlib import pyplot

                    stack.enter_context(replaced(pyplot, "show", self._show_figures))
            yield
        self._show_turtles()
        with contextlib.suppress(Exception):  # the program has already failed on this figure
            self._show_figures()

    def keep_up(self, seconds: float = 0) -> None:
        """Shows the turtles if that is due, now or in the `seconds` for which the program is about
        to sleep."""
        if (start := _now()) + seconds >= self._due:
            self._show_turtles()
            self._due = _now() + max(_PAUSE_SECONDS, (_now() - start) / _SHARE_OF_THE_TIME)

    def _show_turtles(self) -> None:
        with contextlib.suppress(Exception):  # it may have been caught in the middle of a step
            drawing = bounded(turtles.drawn())
            svg = svg_text(picture_of(drawing, most_zoom=_MOST_ZOOM), _("Drawn"))
            if (drawing.marks or self._shown) and svg != self._shown:
                self._shown = svg
                post(self._worker, "picture", name="turtle", svg=svg)

    def _show_figures(self, *_arguments: Any, **_options: Any) -> None:
        """Shows the figures as matplotlib draws them, with their titles and legends, and closes
        them."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot is None:
            return
        for number in pyplot.get_fignums():
            self._figures += 1
            if self._figures <= _MOST_FIGURES:
                pyplot.figure(number).savefig(image := io.BytesIO(), format="png")
                png = base64.b64encode(image.getvalue()).decode()
                post(self._worker, "picture", name=self._figures, png=png, label=_("Drawn"))
            pyplot.close(number)
