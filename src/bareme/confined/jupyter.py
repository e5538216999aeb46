"""What Jupyter does between the cells of a notebook, and a plain script does not."""

import contextlib
import random
import sys
from typing import Any

from bareme.protocol.messages import SourceModule


class _Shell:
    """What `get_ipython()` gives. Notebooks ask it where they run, and exported ones call their
    magics through it."""

    def __getattr__(self, name: str) -> Any:
        if name in ("magic", "run_line_magic", "system"):
            return lambda *_arguments: None
        raise AttributeError(name)


def start_cell(notebook: SourceModule, variables: dict[str, Any]) -> None:
    """Closes the figures and seeds chance, as a notebook's next cell would find them.

    Without the closing, a plot that names no figure would be drawn over the last cell's.
    """
    close_figures()
    variables.setdefault("get_ipython", _Shell)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot)["show"] = _show
    if notebook.seed is None:
        return
    if notebook.seed_variable:
        variables[notebook.seed_variable] = notebook.seed
        return
    random.seed(notebook.seed)
    if "numpy" in sys.modules or "numpy" in notebook.text:
        with contextlib.suppress(ImportError):
            __import__("numpy.random").random.seed(notebook.seed)


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _show(*_arguments: Any, **_options: Any) -> None:
    """Stands for `pyplot.show`: Jupyter closes a figure once it has shown it."""
    close_figures()
