"""Worker processes. One stays warm for a whole run, and is replaced if a grader kills it."""

import contextlib
import faulthandler
import gc
import os
import queue
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.util import Finalize
from typing import Any, NamedTuple, TypeVar

from bareme.grading.batch.child import Child, Pipe, leave_with_parent
from bareme.support import i18n
from bareme.support.i18n import _

_FROZEN_SECONDS = 60
_PAUSES_TO_REMOVE = (0.01, 0.05, 0.2, 0.5, 1.0, 0.0)
_LARGE, _MAX_KEPT = 4 << 20, 8
_YOUNG_OBJECTS = 50_000  # at the default of 700, collections take a tenth of the start
Result = TypeVar("Result")


class _Large(NamedTuple):
    number: int
    content: Any


class WorkerDied(Exception):
    def __str__(self) -> str:
        return _("The grader's process ended in the middle of the tests.")


class Worker:
    """Runs functions in a process of its own, so that each has a core and its own sandboxes."""

    def __init__(self, may_fork: bool = False) -> None:
        # The worker makes it: were this process killed first, nobody would be left to remove it.
        folder = os.path.join(tempfile.gettempdir(), f"bareme-{os.urandom(6).hex()}")
        self._child = Child(_serve, folder, daemon=True, may_fork=may_fork)
        self._sent: list[bytes] = []
        self.stop = Finalize(self, _stop, (self._child.process, folder), exitpriority=1)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        try:
            self._child.pipe.send((i18n.language(), function, self._abridged(arguments)))
            result, error = self._child.receive()
        except (EOFError, OSError):
            self.stop()
            raise WorkerDied from None
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def _abridged(self, value: Any) -> Any:
        """Puts a number in place of large bytes that were already sent. An exercise goes with every
        job, and may hold 100 MB of data."""
        if type(value) in (list, tuple):
            return type(value)(map(self._abridged, value))
        if type(value) is not bytes or len(value) < _LARGE:
            return value
        if value in self._sent:
            return _Large(self._sent.index(value), None)
        if len(self._sent) >= _MAX_KEPT:
            return value
        self._sent.append(value)
        return _Large(len(self._sent) - 1, value)


def _restored(value: Any, kept: dict[int, bytes]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_restored(part, kept) for part in value)
    return kept.setdefault(value.number, value.content) if type(value) is _Large else value


def _stop(process: Any, folder: str) -> None:
    # Once the worker is dead, nobody would remove its folder if this process were killed too.
    shutil.rmtree(folder, ignore_errors=True)
    process.kill()  # its student processes end with it
    process.join()
    _remove(folder)


def _remove(folder: str) -> None:
    """Tries several times: the parents of confined processes still use it for a moment."""
    for pause in _PAUSES_TO_REMOVE:
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(pause)


def _serve(pipe: Pipe, folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_YOUNG_OBJECTS)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 1)  # or a pipe that reads a JSON report would wait for this process
    os.mkdir(folder, 0o700)
    tempfile.tempdir = folder
    try:
        import bareme.grading.engine.preparing.stages  # noqa: F401  (while the parent reads the course)

        leave_with_parent(lambda: _remove(folder))
        threading.Thread(target=_leave_if_frozen, args=(nowhere,), daemon=True).start()
        _answer_calls(pipe)
    finally:
        _remove(folder)  # the pipe may tell of the parent's end before the thread knows


def _answer_calls(pipe: Pipe) -> None:
    kept: dict[int, bytes] = {}
    with contextlib.suppress(EOFError, OSError):
        while True:
            language, function, arguments = pipe.recv()
            i18n.set_language(language)
            answer: tuple[Any, Exception | None]
            try:
                answer = function(*_restored(arguments, kept)), None
            except Exception as error:
                answer = None, error
            pipe.send(answer)


def _leave_if_frozen(nowhere: int) -> None:
    """Ends a process that C code has frozen: this thread can then no longer put the timer back."""
    while True:
        faulthandler.dump_traceback_later(_FROZEN_SECONDS, exit=True, file=nowhere)
        time.sleep(1)


class Workers:
    """Idle workers, taken by whichever thread has a job."""

    def __init__(self) -> None:
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        self._all: list[Worker] = []
        self._stopped = False

    def start(self, count: int) -> None:
        """Starts workers ahead of need. They are forked, which is faster, if no thread exists."""
        self.resume()
        while len(self._all) < count:
            self._all.append(Worker(may_fork=threading.active_count() == 1))
            self._idle.put(self._all[-1])

    def resume(self) -> None:
        self._stopped = False

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        if self._stopped:
            raise WorkerDied
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = Worker()
            self._all.append(worker)
        try:
            return worker.call(function, *arguments)
        finally:
            if worker.stop.still_active():
                self._idle.put(worker)

    def stop(self) -> None:
        self._stopped, self._idle = True, queue.LifoQueue()
        while self._all:
            self._all.pop().stop()


workers = Workers()
