"""Native processes: forked from a clean parent on Linux, spawned anywhere else."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

import bareme
from bareme.grading.sandbox.launcher import Sandbox, start_python
from bareme.grading.sandbox.process import Forked, Process, Spawned

_PACKAGE = Path(bareme.__file__).parent


def can_fork() -> bool:
    wanted = os.environ.get("BAREME_START") != "spawn"
    return wanted and sys.platform == "linux" and hasattr(os, "fork")


class NativeSandbox(Sandbox):
    _parent: "tuple[subprocess.Popen[bytes], socket.socket] | None" = None

    def get_ready(self) -> None:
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
        return start_python(
            [str(_PACKAGE / "confined" / "boot.py"), json.dumps(settings)],
            env=environment.variables(workspace),
            cwd=workspace.folder,
            stderr=subprocess.DEVNULL,
            **streams,
        )

    def _end_parent(self) -> None:
        if self._parent:
            with contextlib.suppress(OSError):
                self._parent[1].shutdown(socket.SHUT_RDWR)  # other processes may hold a copy
            self._parent[1].close()
            self._parent[0].wait()
        self._parent = None
