"""Student processes: forked from a clean parent on Linux, spawned anywhere else."""

import contextlib
import json
import os
import queue
import select
import socket
import subprocess
import sys
import tempfile
import threading
from importlib.util import find_spec
from multiprocessing.util import Finalize
from pathlib import Path
from typing import IO, Any

import psutil

from bareme import runtime
from bareme.runtime.scratch import wipe
from bareme.sandbox.stop import Stop

if sys.platform == "win32":
    from bareme.sandbox.windows import Job

_MAX_MESSAGE = 32 << 20
_PATIENCE = 60.0
_PACKAGES_FOR_TESTS = """
    pytest _pytest py pluggy iniconfig packaging pygments colorama hypothesis
    _hypothesis_globals _hypothesis_ftz_detector sortedcontainers attr attrs typing_extensions
""".split()


class Process:
    """A stream of messages to and from one student process."""

    def __init__(self) -> None:
        self.pid = 0
        self.protections: list[str] = []
        self._buffer = bytearray()
        self._status: psutil.Process | None = None

    def _read(self, timeout: float) -> bytes | None:
        """Some bytes; none at all once the process has ended; None if it says nothing in time."""
        raise NotImplementedError

    def _write(self, data: bytes) -> None:
        raise NotImplementedError

    def end(self) -> None:
        raise NotImplementedError

    def exit_status(self) -> int:
        raise NotImplementedError

    def limit_memory(self, size: int) -> None:
        """Apply a limit that the process cannot set for itself."""

    def send(self, message: str) -> None:
        self._write(len(message).to_bytes(4, "big") + message.encode())

    def receive(self, timeout: float) -> str | None:
        buffer = self._buffer
        while True:
            if len(buffer) >= 4:
                end = 4 + int.from_bytes(buffer[:4], "big")
                if end > _MAX_MESSAGE:
                    raise Stop("huge")
                if len(buffer) >= end:
                    message = buffer[4:end].decode("latin-1")
                    del buffer[:end]
                    return message
            data = self._read(timeout)
            if data is None:
                return None
            if not data:
                status = self.exit_status()
                raise Stop("exit" if 0 <= status <= 255 else "crash")
            buffer += data

    def greet(self) -> None:
        """Read what the process says before it holds any student code."""
        try:
            hello = self.receive(_PATIENCE)
        except Stop:
            hello = None
        if hello is None:
            raise OSError("the student process did not start")
        self.pid, (_, self.protections) = json.loads(hello)[2]

    def usage(self) -> tuple[float, float, int]:
        """Seconds of user time and of system time, and bytes in memory."""
        try:
            self._status = self._status or psutil.Process(self.pid)
            times = self._status.cpu_times()
            watched = "memory-limit" not in self.protections
            return times.user, times.system, self._status.memory_info().rss if watched else 0
        except psutil.Error:
            return 0.0, 0.0, 0


class _Forked(Process):
    def __init__(self, control: socket.socket) -> None:
        super().__init__()
        assert sys.platform == "linux"
        self._control = control
        self._socket, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(control, [b"f"], [theirs.fileno()])
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)

    def _read(self, timeout: float) -> bytes | None:
        if not self._poll.poll(timeout * 1000):
            return None
        try:
            return self._socket.recv(1 << 16)
        except ConnectionError:
            return b""

    def _write(self, data: bytes) -> None:
        assert sys.platform == "linux"
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[self._socket.send(rest, socket.MSG_DONTWAIT) :]
            except BlockingIOError:
                if not select.select([], [self._socket], [], _PATIENCE / 6)[1]:
                    raise Stop("wait") from None
            except ConnectionError:
                return  # the next read says how it ended

    def exit_status(self) -> int:
        self._control.send(b"s")
        return int(self._control.recv(16) or -1)

    def end(self) -> None:
        self._socket.close()  # the parent kills it when asked for the next one


class _Spawned(Process):
    """Threads do the reading and writing, since a pipe has no timeout on Windows."""

    def __init__(self, child: "subprocess.Popen[bytes]") -> None:
        super().__init__()
        self._child = child
        self._incoming: queue.Queue[bytes] = queue.Queue(64)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._ended = False
        if sys.platform == "win32":
            self._job = Job(child.pid)
        threading.Thread(target=self._pump_in, args=(child.stdout,), daemon=True).start()
        threading.Thread(target=self._pump_out, args=(child.stdin,), daemon=True).start()

    def _pump_in(self, stream: IO[bytes]) -> None:
        with stream:
            data = b"."
            while data and not self._ended:
                data = os.read(stream.fileno(), 1 << 16)
                self._incoming.put(data)

    def _pump_out(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while data := self._outgoing.get():
                stream.write(data)
                stream.flush()

    def _read(self, timeout: float) -> bytes | None:
        try:
            return self._incoming.get(timeout=timeout)
        except queue.Empty:
            return None

    def _write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def limit_memory(self, size: int) -> None:
        if sys.platform == "win32":
            self.protections += ["job-object"] * self._job.limit(size)

    def exit_status(self) -> int:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._child.wait(1)
        return -1

    def end(self) -> None:
        self._ended = True
        self._child.kill()
        self._child.wait()
        self._outgoing.put(b"")
        while not self._incoming.empty():
            self._incoming.get()
        if sys.platform == "win32":
            self._job.close()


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
        Finalize(self, self.close, exitpriority=1)

    def start(self) -> Process:
        self.release()
        try:
            return self._start()
        except OSError:
            self.close()  # a student may have ended the parent, where the kernel allows it
            return self._start()

    def _start(self) -> Process:
        self._current, self._spare = self._spare or self._launch(), None
        self._current.greet()
        return self._current

    def release(self) -> None:
        """End the running process, and have the next one start meanwhile."""
        if self._current:
            self._current.end()
            self._current = None
        with contextlib.suppress(OSError):
            self._spare = self._spare or self._launch()

    def _launch(self) -> Process:
        self.scratch = self.scratch or os.path.realpath(
            tempfile.mkdtemp(prefix="bareme-", dir=self._temporary)
        )
        if not _can_fork():
            wipe(self.scratch)
            return _Spawned(self._python(None, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if self._parent is None:
            ours, theirs = socket.socketpair()
            with theirs:
                quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
                self._parent = (
                    self._python(theirs.fileno(), pass_fds=[theirs.fileno()], **quiet),
                    ours,
                )
        return _Forked(self._parent[1])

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
        self.scratch, self._parent, self._current, self._spare = "", None, None, None


_sandboxes: dict[tuple[str, ...], Sandbox] = {}


def shared_sandbox(purpose: str, libraries: tuple[str, ...] = ()) -> Sandbox:
    """This process's sandbox for a purpose. The teacher's code never shares the students'."""
    key = purpose, *libraries
    if key not in _sandboxes:
        _sandboxes[key] = Sandbox(libraries)
    return _sandboxes[key]
