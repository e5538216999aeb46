"""Starts student processes. Run as a script, by an interpreter that has seen nothing else.

With a control socket, it stays as the parent that forks them. Without, it becomes one itself and
talks on its standard streams.
"""

import json
import os
import sys
from collections.abc import Callable

_STANDARD_LIBRARY = [path for path in sys.path if os.path.isdir(path)]
_STANDARD_LIBRARY = [p for p in _STANDARD_LIBRARY if p not in (sys.base_prefix, sys.exec_prefix)]
sys.path.append(os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))

from bareme.runtime import audit, host, scratch  # noqa: E402

if sys.platform == "linux":
    from bareme.runtime.linux import Confinement

sys.path.pop()


class _Launcher:
    def __init__(self, folder: str, packages: list[str], preload: list[str]) -> None:
        self.folder, self.packages = folder, packages
        sys.path += dict.fromkeys(map(os.path.dirname, packages))
        host.warm_up(preload)
        sys.dont_write_bytecode = True
        self.host = host.Host(folder)
        if sys.platform == "linux":
            self.confinement = Confinement(folder, _STANDARD_LIBRARY, packages)

    def become_student(self, reading: int, writing: int, control: int | None = None) -> None:
        try:
            if control is not None:
                os.close(control)
            applied = self.confinement.apply() if sys.platform == "linux" else []
            if applied != ["landlock", "seccomp"]:
                audit.install(self.folder, _STANDARD_LIBRARY, self.packages)
                applied.append("python-audit")
            self.host.run(reading, writing, applied)
        finally:
            os._exit(0)

    def use_standard_streams(self) -> None:
        reading, writing = os.dup(0), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)
        if sys.platform not in ("linux", "win32"):
            _leave_with_parent()
        self.become_student(reading, writing)

    def fork_on_demand(self, descriptor: int) -> None:
        """A message that brings two pipes starts a child. Any other ends the oldest child, and is
        answered with its exit status."""
        assert sys.platform == "linux"
        import _socket
        import gc

        control, children = _socket.socket(fileno=descriptor), list[int | None]()
        gc.freeze()  # or a collection in the child would copy every page
        try:
            while (order := control.recvmsg(1, _socket.CMSG_SPACE(8)))[0]:
                if not order[1]:
                    control.send(str(_end(children.pop(0))).encode(), _socket.MSG_NOSIGNAL)
                    continue
                reading, writing = memoryview(order[1][0][2]).cast("i")
                try:
                    child = os.fork()
                except OSError:  # the grader finds the pipes closed; the other child goes on
                    child = None
                if child == 0:
                    self.become_student(reading, writing, control.detach())
                children.append(child)
                os.close(reading)
                os.close(writing)
        finally:
            for child in children:
                _end(child)
            scratch.wipe(self.folder)
            os.rmdir(self.folder)


def _end(child: int | None) -> int:
    if child is None:
        return -1
    os.kill(child, 9)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _leave_with_parent() -> None:
    import _thread
    import time

    def watch(parent: int, sleep: Callable[[float], None]) -> None:
        while os.getppid() == parent:
            sleep(1)
        os._exit(1)

    _thread.start_new_thread(watch, (os.getppid(), time.sleep))


if __name__ == "__main__":
    _control, *_settings = json.loads(sys.argv.pop())
    if _control is None:
        _Launcher(*_settings).use_standard_streams()
    else:
        _Launcher(*_settings).fork_on_demand(_control)
