"""Starts confined processes. Run as a script, by an interpreter that has seen nothing else.

With a control socket, it stays as the parent that forks them. Without, it becomes one itself and
talks on its standard streams.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

_STANDARD_LIBRARY = [path for path in sys.path if os.path.isdir(path)]
_STANDARD_LIBRARY = [p for p in _STANDARD_LIBRARY if p not in (sys.base_prefix, sys.exec_prefix)]
_SETTINGS: dict[str, Any] = json.loads(sys.argv.pop()) if __name__ == "__main__" else {}
sys.path.append(_SETTINGS.get("home", ""))
# No other process imports these modules, and compiling them would slow every start.
sys.dont_write_bytecode = _SETTINGS.get("dont_write_bytecode", sys.dont_write_bytecode)

from bareme.confined import host, libraries, scratch  # noqa: E402
from bareme.confined.channel import Pipes  # noqa: E402
from bareme.confined.confinement import audit, resources  # noqa: E402

if sys.platform == "linux":
    from bareme.confined.confinement import linux

sys.path.pop()


class _Launcher:
    """Loads what all the processes of one environment share, then starts them.

    `settings` come from `bareme.grading.sandbox.native`.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        self.scratch = settings["scratch"]
        writable = list(filter(None, (self.scratch, settings["shared_folder"])))
        self.rights = audit.Rights(
            writable,
            _STANDARD_LIBRARY,
            settings["packages"],
            settings["outside_files"],
            settings["may_start_programs"],
        )
        host.warm_up()
        libraries.load(settings["packages"], settings["preload"])
        libraries.set_up_tools(self.scratch)
        self.run_checks = None
        if settings["runs_checks"]:
            from bareme.confined.checks import runner

            will_fork = settings["control"] is not None
            self.run_checks = runner.warm_up(settings["configures_pytest"], will_fork)
        host.keep_real_builtins()
        sys.dont_write_bytecode = True
        resources.note_inherited_memory()
        resources.ignore_file_attributes(writable)
        if sys.platform == "linux":
            self.confinement = linux.Confinement(self.rights)

    def confine_and_serve(self, reading: int, writing: int) -> None:
        try:
            os.set_inheritable(reading, False)
            os.set_inheritable(writing, False)
            applied = self.confinement.apply() if sys.platform == "linux" else []
            if applied != ["landlock", "seccomp"]:
                audit.install(self.rights)
                applied.append("python-audit")
            channel = Pipes(reading, writing)
            served = host.Host(os.getcwd(), channel, self.run_checks)
            channel.tell("hello", os.getpid(), tuple(applied))
            while True:
                served.serve(*channel.read())
        finally:
            os._exit(0)

    def use_standard_streams(self, reading: int, writing: int) -> None:
        if sys.platform not in ("linux", "win32"):
            _leave_with_parent()
        self.confine_and_serve(reading, writing)

    def fork_on_demand(self, descriptor: int) -> None:
        """Serves the control socket until it closes.

        A message that brings two pipes starts a child. Any other ends the oldest child, and is
        answered with its exit status.
        """
        assert sys.platform == "linux"
        import _socket
        import gc

        control, children = _socket.socket(fileno=descriptor), list[int | None]()
        linux.adopt_orphans()
        gc.freeze()  # or a collection in the child would copy every page
        try:
            while (order := control.recvmsg(1, _socket.CMSG_SPACE(8)))[0]:
                if not order[1]:
                    control.send(str(_end(children.pop(0))).encode(), _socket.MSG_NOSIGNAL)
                    continue
                reading, writing = memoryview(order[1][0][2]).cast("i")
                try:
                    child = os.fork()
                except OSError:  # the worker finds the pipes closed
                    child = None
                if child == 0:
                    os.setpgid(0, 0)
                    os.close(control.detach())
                    self.confine_and_serve(reading, writing)
                children.append(child)
                os.close(reading)
                os.close(writing)
        finally:
            for child in children:
                _end(child)
            os.chdir(os.sep)
            scratch.remove(os.path.dirname(self.scratch))  # the worker may have been killed


def _end(child: int | None) -> int:
    """Kill it and every program that it started, and wait until they are all gone."""
    if child is None:
        return -1
    os.kill(child, 9)
    try:  # noqa: SIM105
        os.killpg(child, 9)
    except ProcessLookupError:
        pass
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        while True:
            os.waitpid(-child, 0)
    except ChildProcessError:
        return status


def _leave_with_parent() -> None:
    import _thread
    import time

    def watch(parent: int, sleep: Callable[[float], None]) -> None:
        while os.getppid() == parent:
            sleep(1)
        os.killpg(0, 9)

    _thread.start_new_thread(watch, (os.getppid(), time.sleep))


def _take_standard_streams() -> tuple[int, int]:
    """Keeps them for the channel, before a library can print on them."""
    channel = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    return channel


if __name__ == "__main__":
    if _SETTINGS["control"] is None:
        _channel = _take_standard_streams()
        _Launcher(_SETTINGS).use_standard_streams(*_channel)
    else:
        _Launcher(_SETTINGS).fork_on_demand(_SETTINGS["control"])
