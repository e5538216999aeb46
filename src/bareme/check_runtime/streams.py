"""Standard streams that lead to Python functions rather than to files.

A program may use them in any of the usual ways: as text, through their `buffer`, or by number.
"""

import builtins
import codecs
import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from bareme.check_runtime.patching import replaced

_DEVICES = {"/dev/stdin": 0, "/dev/stdout": 1}


class Keyboard(io.TextIOBase):
    """A standard input. It calls `read` with "read" or "readline", and the most characters."""

    encoding = "utf-8"

    def __init__(self, read: Callable[[str, int], str]) -> None:
        self._read = read

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return self._read("readline", -1 if size is None else size)

    def read(self, size: int | None = -1) -> str:
        return self._read("read", -1 if size is None else size)

    def fileno(self) -> int:
        return 0

    def reconfigure(self, **_settings: object) -> None:
        """Does nothing. Programs written on Windows often set the encoding."""

    def detach(self) -> Any:
        return _TypedBytes(self)

    buffer = property(detach)

    def reopened(self) -> "Keyboard":
        return Keyboard(self._read)


class _TypedBytes(io.BufferedIOBase):
    """A keyboard's buffer. It reads nothing ahead, or a question would be asked too soon."""

    def __init__(self, keyboard: Keyboard) -> None:
        self._keyboard = keyboard

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def read(self, size: int | None = -1) -> bytes:
        return self._keyboard.read(size).encode()

    def readline(self, size: int | None = -1) -> bytes:
        return self._keyboard.readline(size).encode()

    read1 = readline


class Display(io.TextIOWrapper):
    """A standard output or error, which passes what is printed to `show`."""

    def __init__(self, descriptor: int, show: Callable[[str], None], at_once: bool) -> None:
        self._descriptor, self._show = descriptor, show
        # A character may come in two writes.
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        output = _PrintedBytes(descriptor, self._show_bytes)
        super().__init__(output, "utf-8", "backslashreplace", "\n", write_through=at_once)

    def _show_bytes(self, data: bytes) -> None:
        self._show(self._decode(data))

    def _show_after_the_text(self, data: bytes) -> None:
        self.flush()
        self._show_bytes(data)

    def reconfigure(self, **_settings: object) -> None:
        """Does nothing. Programs written on Windows often set the encoding."""

    def detach(self) -> Any:
        """Gives a new buffer each time, so that closing one leaves the stream open."""
        return _PrintedBytes(self._descriptor, self._show_after_the_text)

    buffer = property(detach)

    def reopened(self) -> "Display":
        return Display(self._descriptor, self.write, at_once=True)  # type: ignore[arg-type]


class _PrintedBytes(io.RawIOBase):
    def __init__(self, descriptor: int, show: Callable[[bytes], None]) -> None:
        self._descriptor, self._show = descriptor, show
        self.name = "stdout" if descriptor == 1 else "stderr"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        self._show(bytes(data))
        return len(data)


def flush(stream: Any) -> None:
    """Flushes a stream, unless the program has closed it or put something else in its place."""
    with contextlib.suppress(ValueError, AttributeError):
        stream.flush()


class Descriptors:
    """Makes `open(0)`, `open(1, "w")`, `os.read` and `os.write` reach the `streams`, by number.

    Real descriptors could not tell when each line is read, and WebAssembly has no pipe.
    """

    def __init__(self, keyboard: Keyboard, display: Display) -> None:
        self.streams: dict[int, Keyboard | Display] = {0: keyboard, 1: display}

    @contextlib.contextmanager
    def connected(self) -> Iterator[None]:
        self._real_open, self._real_read, self._real_write = builtins.open, os.read, os.write
        with (
            replaced(builtins, "open", self._open),
            replaced(io, "open", self._open),
            replaced(os, "read", self._read),
            replaced(os, "write", self._write),
        ):
            yield

    def _open(self, file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        number = _DEVICES.get(file) if type(file) is str else file
        if type(number) is not int or number not in self.streams:
            return self._real_open(file, mode, *arguments, **keywords)
        stream = self.streams[number]
        return stream.buffer if "b" in mode else stream.reopened()

    def _read(self, number: int, size: int, /) -> Any:
        if number in self.streams:
            return self.streams[number].buffer.read1(size)
        return self._real_read(number, size)

    def _write(self, number: int, data: Any, /) -> Any:
        if number in self.streams:
            return self.streams[number].buffer.write(data)
        return self._real_write(number, data)


class Printout:
    """Keeps what a program prints, and calls `on_flood` once that is over `limit` bytes."""

    def __init__(self, limit: int, on_flood: Callable[[], None]) -> None:
        self.limit, self._on_flood = limit, on_flood
        self.bytes_left = limit
        self._printed: list[tuple[str, str]] = []
        self.stdout = Display(1, lambda text: self._keep("stdout", text), at_once=False)
        self.stderr = Display(2, lambda text: self._keep("stderr", text), at_once=False)

    def _keep(self, stream: str, text: str) -> None:
        self.bytes_left -= len(text.encode())
        if self.bytes_left < 0:
            self._on_flood()
        self._printed.append((stream, text))

    def take(self) -> list[tuple[str, str]]:
        """What was printed since the last time, with the name of its stream."""
        if sys.stdout is not self.stdout and type(sys.stdout) is io.TextIOWrapper:
            flush(sys.stdout)  # the program has wrapped our buffer again
        flush(self.stdout)
        flush(self.stderr)
        printed, self._printed = self._printed, []
        return printed
