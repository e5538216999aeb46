"""What Python cannot do in a browser. A check that needs it is left to the teacher's run."""

import importlib
import sys
from collections.abc import Callable, Collection
from typing import Any

ABSENT_MODULES = frozenset({"curses", "multiprocessing", "resource", "socket", "subprocess"})
"""For `handout`'s warning: a file that imports one of these will not run whole."""
STARTERS = frozenset(
    {"asyncio.run", "os.fork", "os.popen", "os.system", "signal.alarm", "threading.Thread"}
)
"""And neither will one that names one of these."""

_MISSING = frozenset({"curses", "resource", "_multiprocessing"})
_USELESS = """
    asyncio.run asyncio.new_event_loop asyncio.events.new_event_loop os.fork os.system signal.alarm
    signal.setitimer socket.socket subprocess.Popen threading._start_joinable_thread
""".split()
"""What all of the above come down to."""


def load() -> None:
    """Imports the modules that `on_use` changes, before the snapshot that will undo it."""
    for dotted in _USELESS:
        importlib.import_module(dotted.rpartition(".")[0])


def on_use(libraries: Collection[str], give_up: Callable[[], None]) -> None:
    """Call `give_up` when code uses any of it, or imports one of these absent libraries."""

    class Useless:
        """A class, since `Popen` and `socket` are also subclassed and used in annotations."""

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            give_up()

        def __class_getitem__(cls, item: Any) -> type:
            return cls

    class Finder:
        def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
            if name in libraries or name in _MISSING:
                give_up()

    for dotted in _USELESS:
        module, _dot, name = dotted.rpartition(".")
        setattr(sys.modules[module], name, Useless)
    sys.meta_path.append(Finder())
