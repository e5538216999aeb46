"""What every kind of sandbox does: one process at a time, each in a freshly filled workspace."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.util import Finalize
from typing import Any

from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Conversation
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.process import Process
from bareme.grading.sandbox.workspace import Workspace


def start_python(arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a Python that finds no library by itself, has no window, and ignores Ctrl+C."""
    # In a Windows virtual environment, sys.executable only starts the real interpreter.
    python = getattr(sys, "_base_executable", "") if sys.platform == "win32" else ""
    return subprocess.Popen(
        [python or sys.executable, "-SsP", "-Xutf8", *arguments],
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **options,
    )


class Sandbox:
    """Makes the processes of one environment. Subclasses say how."""

    def __init__(self, environment: Environment, configures_pytest: bool) -> None:
        self.environment, self._configures_pytest = environment, configures_pytest
        self._temporary = tempfile.gettempdir()  # in a browser, a check changes it
        self._workspace: Workspace | None = None
        self._current: Process | None = None
        self._spare: Process | None = None
        Finalize(self, self.close, exitpriority=1)

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            self._workspace = Workspace(self._temporary)
        return self._workspace

    def start(self, files: Mapping[str, bytes]) -> Process:
        self.end_current()
        if not self.workspace.is_intact():
            self.close()
        try:
            return self._start(files)
        except OSError:
            self.close()  # a student may have ended the parent, where the kernel allows it
            return self._start(files)

    def _start(self, files: Mapping[str, bytes]) -> Process:
        self._current, self._spare = self._spare or self._launch(), None
        self._current.greet()
        self.workspace.fill(files)
        with contextlib.suppress(OSError):  # the next process starts meanwhile, and holds nothing
            self._spare = self._launch()
        return self._current

    def converse(
        self, process: Process, budget: Budget, is_overfull: Callable[[], bool]
    ) -> Conversation:
        return Conversation(process, budget, is_overfull)

    def release(self) -> None:
        """Kill the running process. The next one waits until it is gone."""
        if self._current:
            self._current.kill()

    def end_current(self) -> None:
        """Wait until the last process is gone, with the programs that it started."""
        current, self._current = self._current, None
        if current:
            current.end()

    def get_ready(self) -> None:
        """Have Python start now, on another core. It waits, holding nothing."""
        raise NotImplementedError

    def _launch(self) -> Process:
        raise NotImplementedError

    def _end_parent(self) -> None:
        """End whatever starts the processes."""

    def close(self) -> None:
        for process in filter(None, (self._current, self._spare)):
            process.end()
        self._end_parent()
        if self._workspace:
            self._workspace.remove()
        self._workspace = self._current = self._spare = None
