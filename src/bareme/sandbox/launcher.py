"""Starting student processes: forked from a clean parent on Linux, spawned anywhere else."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from bareme import runtime
from bareme.runtime.scratch import wipe
from bareme.sandbox.process import Forked, Process, Spawned

_PACKAGES_FOR_TESTS = """
    pytest _pytest py pluggy iniconfig packaging pygments colorama hypothesis
    _hypothesis_globals _hypothesis_ftz_detector sortedcontainers attr attrs typing_extensions
""".split()


def _can_fork() -> bool:
    wanted = os.environ.get("BAREME_START") != "spawn"
    return wanted and sys.platform == "linux" and hasattr(os, "fork")


def _package_paths() -> list[str]:
    specs = filter(None, map(find_spec, _PACKAGES_FOR_TESTS))
    return [(spec.submodule_search_locations or [str(spec.origin)])[0] for spec in specs]


class Sandbox:
    """Makes student processes one at a time, each with an empty scratch folder.

    `libraries` (pytest, hypothesis, unittest…) are loaded first, for running a student's tests.
    """

    def __init__(self, libraries: tuple[str, ...] = ()) -> None:
        self.scratch = ""
        self._libraries = libraries
        self._temporary = tempfile.gettempdir()  # during a check, it is a student's folder
        self._parent: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._current: Process | None = None
        self._spare: Process | None = None
        self._last: Process | None = None
        Finalize(self, self.close, exitpriority=1)

    def start(self) -> Process:
        self.release()
        try:
            return self._start()
        except OSError:
            self.close()  # a student may have ended the parent, where the kernel allows it
            return self._start()

    def _start(self) -> Process:
        if self._last:
            self._last.exit_status()  # until it is gone, it could still write
            self._last = None
            wipe(self.scratch)
        self._current, self._spare = self._spare or self._launch(), None
        self._current.greet()
        self.get_ready()
        return self._current

    def release(self) -> None:
        """End the running process."""
        if self._current:
            self._current.end()
            self._last, self._current = self._current, None

    def get_ready(self) -> None:
        """Have the next process start now, on another core. It waits, holding nothing."""
        with contextlib.suppress(OSError):
            self._spare = self._spare or self._launch()

    def _launch(self) -> Process:
        self.scratch = self.scratch or os.path.realpath(
            tempfile.mkdtemp(prefix="bareme-", dir=self._temporary)
        )
        if not _can_fork():
            return Spawned(self._python(None, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if self._parent is None:
            ours, theirs = socket.socketpair()
            with theirs:
                quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
                self._parent = (
                    self._python(theirs.fileno(), pass_fds=[theirs.fileno()], **quiet),
                    ours,
                )
        return Forked(self._parent[1])

    def _python(self, control: int | None, **streams: Any) -> "subprocess.Popen[bytes]":
        needs_packages = {"pytest", "hypothesis"} & set(self._libraries)
        settings = [
            control,
            self.scratch,
            _package_paths() if needs_packages else [],
            self._libraries,
        ]
        environment = dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), self.scratch)
        environment |= {"PYTHONHASHSEED": "0", "MALLOC_ARENA_MAX": "1"}
        for name in ("SYSTEMROOT", "LD_LIBRARY_PATH"):  # Python itself may need these
            environment |= {name: os.environ[name]} if name in os.environ else {}
        # In a Windows virtual environment, sys.executable only starts the real interpreter.
        python = getattr(sys, "_base_executable", "") if sys.platform == "win32" else ""
        boot = str(Path(runtime.__file__).with_name("boot.py"))
        return subprocess.Popen(
            [python or sys.executable, "-SsP", "-Xutf8", boot, json.dumps(settings)],
            env=environment,
            cwd=self.scratch,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **streams,
        )

    def close(self) -> None:
        for process in filter(None, (self._current, self._spare)):
            process.end()
        if self._parent:
            self._parent[1].close()
            self._parent[0].wait()
        with contextlib.suppress(OSError):
            wipe(self.scratch)
            os.rmdir(self.scratch)
        self.scratch = ""
        self._parent = self._current = self._spare = self._last = None


_sandboxes: dict[tuple[str, ...], Sandbox] = {}


def shared_sandbox(purpose: str, libraries: tuple[str, ...] = ()) -> Sandbox:
    """This process's sandbox for a purpose. The teacher's code never shares the students'."""
    key = purpose, *libraries
    if key not in _sandboxes:
        _sandboxes[key] = Sandbox(libraries)
    return _sandboxes[key]
