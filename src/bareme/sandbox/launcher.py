"""Starting confined processes: forked from a clean parent on Linux, spawned anywhere else."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import bareme
from bareme.sandbox.clock import Budget
from bareme.sandbox.conversation import Conversation
from bareme.sandbox.environment import Environment
from bareme.sandbox.process import Forked, Process, Spawned
from bareme.sandbox.workspace import Workspace
from bareme.support import shortcuts

_PACKAGE = Path(bareme.__file__).parent
_MAX_SANDBOXES = 16


def can_fork() -> bool:
    wanted = os.environ.get("BAREME_START") != "spawn"
    return wanted and sys.platform == "linux" and hasattr(os, "fork")


class Sandbox:
    """Makes the processes of one environment, one at a time, each in a freshly filled workspace."""

    def __init__(self, environment: Environment, configures_pytest: bool) -> None:
        self.environment, self._configures_pytest = environment, configures_pytest
        self._temporary = tempfile.gettempdir()  # in a browser, a check changes it
        self._workspace: Workspace | None = None
        self._parent: tuple[subprocess.Popen[bytes], socket.socket] | None = None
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
        with contextlib.suppress(OSError):
            if can_fork():
                self._control()
            else:
                self._spare = self._spare or self._launch()

    def _launch(self) -> Process:
        programs = self.environment.may_start_programs
        if can_fork():
            return Forked(self._control(), programs)
        return Spawned(self._python(None, stdin=subprocess.PIPE, stdout=subprocess.PIPE), programs)

    def _control(self) -> socket.socket:
        if self._parent is None:
            ours, theirs = socket.socketpair()
            with theirs:
                quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
                parent = self._python(theirs.fileno(), pass_fds=[theirs.fileno()], **quiet)
            self._parent = parent, ours
        return self._parent[1]

    def _python(self, control: int | None, **streams: Any) -> "subprocess.Popen[bytes]":
        environment, workspace = self.environment, self.workspace
        settings = {
            "control": control,
            "home": str(_PACKAGE.parent),
            "scratch": workspace.scratch,
            "shared_folder": environment.shared_folder,
            "packages": environment.packages(),
            "outside_files": environment.outside_files,
            "preload": environment.preload,
            "runs_checks": environment.runs_checks,
            "configures_pytest": self._configures_pytest,
            "may_start_programs": environment.may_start_programs,
            "dont_write_bytecode": sys.dont_write_bytecode,
        }
        # In a Windows virtual environment, sys.executable only starts the real interpreter.
        python = getattr(sys, "_base_executable", "") if sys.platform == "win32" else ""
        boot = str(_PACKAGE / "student" / "boot.py")
        return subprocess.Popen(
            [python or sys.executable, "-SsP", "-Xutf8", boot, json.dumps(settings)],
            env=environment.variables(workspace.temporary),
            cwd=workspace.folder,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **streams,
        )

    def close(self) -> None:
        for process in filter(None, (self._current, self._spare)):
            process.end()
        if self._parent:
            with contextlib.suppress(OSError):
                self._parent[1].shutdown(socket.SHUT_RDWR)  # other processes may hold a copy
            self._parent[1].close()
            self._parent[0].wait()
        if self._workspace:
            self._workspace.remove()
        self._workspace = self._parent = self._current = self._spare = None


_sandboxes: dict[tuple[Environment, bool], Sandbox] = {}
_make_sandbox: Callable[[Environment, bool], Sandbox] = Sandbox


def make_sandboxes_with(factory: Callable[[Environment, bool], Sandbox]) -> None:
    """For the browser, which cannot start a process."""
    global _make_sandbox
    _make_sandbox = factory


def shared_sandbox(environment: Environment) -> Sandbox:
    """This worker's sandbox for an environment. Those that were not used for longest are closed."""
    configures_pytest = environment.runs_checks and shortcuts.allowed("configure_pytest_once")
    key = environment, configures_pytest
    sandbox = _sandboxes.pop(key, None) or _make_sandbox(environment, configures_pytest)
    _sandboxes[key] = sandbox
    while len(_sandboxes) > _MAX_SANDBOXES:
        _sandboxes.pop(next(iter(_sandboxes))).close()
    return sandbox
