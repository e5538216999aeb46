"""Running a student's program, as `python file.py` would, and then the tests that it defines.

A worker cannot wait for the page. So when the program asks for a line that we do not have, it is
ended, and the page runs it again with one more answer. The repeated part shows nothing, does not
sleep, and gets the same random numbers and about the same times.
"""

import io
import linecache
import os
import random
import re
import runpy
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from bareme.confined.drawing import turtles
from bareme.kit.site.browser.easel import Easel
from bareme.kit.site.browser.interrupter import Interrupter
from bareme.kit.site.browser.snapshot import Snapshot
from bareme.kit.site.browser.spotting import tests_not_run
from bareme.kit.site.browser.whereabouts import Whereabouts, place
from bareme.kit.site.browser.worker import WebWorker, post
from bareme.model.exercise import Files
from bareme.model.report import Location

_MOST_CHARACTERS = 200_000
_MOST_WRITES = 20_000
_CLOCKS = ("time", "monotonic", "perf_counter")
_MACHINERY = re.compile(r"^/lib/.*/(?:bareme|_pytest|hypothesis|unittest)/")

RunEnding = Literal["finished", "needs_input", "flooded"]
TypedLine = tuple[str, float]
"""A line that the student typed, and how many seconds after the start."""


class Console:
    """The program's streams and clock, while it is first repeated and then goes on."""

    def __init__(self, worker: WebWorker, answers: list[TypedLine], folder: str) -> None:
        self._whereabouts, self.easel = Whereabouts(worker, folder), Easel(worker)
        self.interrupter = Interrupter(worker, self._look)
        self.needs_input = self.is_flooded = False
        self._worker, self._answers = worker, answers[::-1]
        self._typed = [text for text, _seconds in answers]
        self._characters = self._writes = 0
        self._now, self._sleep = time.monotonic, time.sleep
        self._started = self._now()
        self._skipped_seconds = 0.0

    def _look(self, sleep_seconds: float = 0) -> None:
        self._whereabouts.tell()
        if not self._answers:
            self.easel.keep_up(sleep_seconds)

    def install(self) -> None:
        sys.stdin = _Input(self)
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(_Output(self, name), "utf-8", "backslashreplace", line_buffering=True)
            for name in ("stdout", "stderr")
        )
        time.sleep = self.sleep  # type: ignore[assignment]
        for name in _CLOCKS:
            setattr(time, name, self._shifted(getattr(time, name)))

    def write(self, stream: str, text: str) -> None:
        if self._answers or self.interrupter.has_ended:
            return
        post(
            self._worker, "output", stream=stream, text=text[: _MOST_CHARACTERS - self._characters]
        )
        self._characters += len(text)
        self._writes += 1
        if self._characters >= _MOST_CHARACTERS or self._writes >= _MOST_WRITES:
            self.is_flooded = True
            self._whereabouts.tell()
            self.interrupter.end()

    def read_line(self) -> str:
        _flush()
        if not self._answers:
            self.needs_input = True
            self._whereabouts.tell()
            self.interrupter.end()
        text, seconds = self._answers.pop()
        self._skipped_seconds = seconds - (self._now() - self._started)
        return text + "\n"

    def sleep(self, seconds: float) -> None:
        _flush()
        if self._answers:
            self._skipped_seconds += seconds
        else:
            self._look(seconds)
            self._sleep(seconds)

    def typed(self) -> list[str]:
        """The lines that the program has read so far."""
        return self._typed[: len(self._typed) - len(self._answers)]

    def is_repeating(self) -> bool:
        return bool(self._answers)

    def _shifted(self, clock: Callable[[], float]) -> Callable[[], float]:
        return lambda: clock() + self._skipped_seconds


class _Output(io.RawIOBase):
    def __init__(self, console: Console, stream: str) -> None:
        self._console, self.name = console, stream

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._console.write(self.name, bytes(data).decode(errors="replace"))
        return len(data)


class _Input(io.TextIOBase):
    """Standard input, from the page's box. It has no end of file: an empty line ends a read of
    everything."""

    def __init__(self, console: Console) -> None:
        self._console = console

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return self._console.read_line()

    def __next__(self) -> str:  # type: ignore[override]
        if (line := self.readline()) == "\n":
            raise StopIteration
        return line

    def read(self, size: int | None = -1) -> str:
        return "".join(self)


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.closed:
            stream.flush()


def write_files(folder: str, files: Files) -> None:
    for name, data in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def run_program(
    worker: WebWorker, files: Files, main: str, seed: int, answers: list[TypedLine]
) -> RunEnding:
    with tempfile.TemporaryDirectory() as folder:
        console = Console(worker, answers, folder)
        write_files(folder, files)
        turtles.install()
        may_plot = any(
            b"matplotlib" in data for name, data in files.items() if name.endswith(".py")
        )
        snapshot = Snapshot()
        try:
            os.chdir(folder)
            console.install()
            for generator in filter(None, (random, sys.modules.get("numpy.random"))):
                generator.seed(seed)
            source = files[main].decode(errors="replace")
            with console.easel.set_up(may_plot), tests_not_run(source) as tests:
                error = console.interrupter.run(lambda: _run_as_main(folder, main))
            if tests and not (error or console.interrupter.has_ended):
                _run_tests(worker, console, folder, main, tests)
        finally:
            snapshot.restore()
        if error:
            _show_error(worker, error, folder)
        linecache.clearcache()
    if console.is_flooded:
        return "flooded"
    return "needs_input" if console.needs_input else "finished"


def _run_tests(
    worker: WebWorker, console: Console, folder: str, main: str, tests: set[str]
) -> None:
    from bareme.kit.site.browser.testing import run_tests  # pytest takes a second or two to import

    def show_error(error: BaseException) -> None:
        if not console.is_repeating():
            _show_error(worker, error, folder)

    path = Path(folder, main)
    console.interrupter.run(lambda: run_tests(path, tests, console.typed(), show_error))


def _run_as_main(folder: str, main: str) -> BaseException | None:
    path = os.path.join(folder, main)
    sys.path[:0], sys.argv[:] = [os.path.dirname(path), folder], [main]
    sys.dont_write_bytecode = True
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as exit:
        if exit.code is not None and not isinstance(exit.code, int):
            print(exit.code, file=sys.stderr)
    except BaseException as error:
        return error
    finally:
        _flush()
    return None


def _show_error(worker: WebWorker, error: BaseException, folder: str) -> None:
    """Python's own traceback, from the student's first line, and a link to their last."""
    inside = folder + os.sep
    report = traceback.TracebackException.from_exception(error)
    places = [(frame.filename, frame.lineno) for frame in report.stack]
    first = next(
        (n for n, (file, _line) in enumerate(places) if file.startswith(inside)), len(places)
    )
    del report.stack[:first]
    report.stack[:] = [frame for frame in report.stack if not _MACHINERY.search(frame.filename)]
    post(
        worker,
        "output",
        stream="stderr",
        text="".join(report.format()).replace(inside, "")[-_MOST_CHARACTERS:],
    )
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    for file, line in reversed(places):
        if file.startswith(inside) and line:
            post(worker, "place", **place(Location(file.removeprefix(inside), line)))
            return
