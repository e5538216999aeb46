"""The standard streams of a program whose process holds no test."""

import codecs
import io
from collections.abc import Callable
from typing import Any


class Screen:
    """Keeps what is printed, and calls `on_flood` once that is over `limit` bytes."""

    def __init__(self, limit: int, on_flood: Callable[[], None]) -> None:
        self.limit, self._on_flood = limit, on_flood
        self.bytes_left = limit
        self._printed: list[tuple[str, str]] = []
        self.streams = [
            io.TextIOWrapper(_Output(self, name), "utf-8", "backslashreplace", "\n")
            for name in ("stdout", "stderr")
        ]

    def show(self, stream: str, text: str, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0:
            self._on_flood()
        self._printed.append((stream, text))

    def take(self) -> list[tuple[str, str]]:
        """What was printed since the last time, with the name of its stream."""
        for stream in self.streams:
            try:  # noqa: SIM105
                stream.flush()
            except ValueError:  # the student closed it
                pass
        printed, self._printed = self._printed, []
        return printed


class _Output(io.RawIOBase):
    def __init__(self, screen: Screen, stream: str) -> None:
        self._screen, self.name = screen, stream
        # A character may come in two writes.
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._screen.show(self.name, self._decode(bytes(data)), len(data))
        return len(data)


class Keyboard(io.TextIOBase):
    """`read` takes the name of the method that was called, and its argument."""

    def __init__(self, read: Callable[[str, int | None], str]) -> None:
        self._read = read

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return self._read("readline", size)

    def read(self, size: int | None = -1) -> str:
        return self._read("read", size)

    @property
    def buffer(self) -> "Keyboard":
        return self
