"""One running app for each user: a second start finds the first."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bareme.support import atomic
from bareme.support.locks import locked

_PAUSE_SECONDS = 0.1


class AlreadyOpen(Exception):
    def __init__(self, address: str) -> None:
        self.address = address


class _Taken(Exception):
    pass


class AppInstance:
    """The place of the user's one app. The app holds a lock, which the system frees however it
    ends. Its address is in a file for as long as it answers there."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)  # the address holds the app's secret
        self._folder, self._address = folder, folder / "address"

    @contextmanager
    def claimed(self, waiting: Callable[[], None]) -> Iterator[None]:
        """Takes the place, or raises AlreadyOpen if another has it. `waiting` is called if that
        other is still starting, or is closing."""
        with ExitStack() as held:
            # One start at a time, so that none reads the address that a killed app left behind.
            with locked(self._folder / "starting", lambda: None):
                if not self._take(held):
                    waiting()
                    while not self._take(held):
                        time.sleep(_PAUSE_SECONDS)
                self._address.unlink(missing_ok=True)
            yield

    def _take(self, held: ExitStack) -> bool:
        def refuse() -> None:
            raise _Taken

        with suppress(_Taken):
            held.enter_context(locked(self._folder / "running", refuse))
            return True
        with suppress(FileNotFoundError):
            raise AlreadyOpen(self._address.read_text("ascii"))
        return False

    @contextmanager
    def answering_at(self, address: str) -> Iterator[None]:
        atomic.write(self._address, address.encode())
        try:
            yield
        finally:
            with suppress(OSError):  # Windows refuses while another start reads it
                self._address.unlink()
