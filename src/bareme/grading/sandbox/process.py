"""A stream of messages to and from one student process, forked or spawned."""

import contextlib
import json
import marshal
import os
import queue
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from typing import IO, NamedTuple

from bareme.protocol.messages import Message
from bareme.protocol.stop import Stop

if sys.platform != "emscripten":  # a browser has no processes
    import psutil
if sys.platform == "win32":
    from bareme.grading.sandbox.windows import JobObject

TICK = 0.01
_MAX_MESSAGE = 32 << 20
_MARSHAL_VERSION = 4  # every Python 3 that we support reads it
_PATIENCE = 120.0
_MAX_WINDOWS_PROCESSES = 64


class Usage(NamedTuple):
    """What a process and its programs have used. `memory` is only what no limit covers."""

    user_seconds: float = 0.0
    system_seconds: float = 0.0
    memory: int = 0
    programs: int = 0


class Process:
    """One confined process. Messages go to it marshalled, and what comes back is only ever bytes.

    It takes `slowdown` seconds to compute what a native Python does in one.
    """

    slowdown = 1

    def __init__(self, may_start_programs: bool) -> None:
        self.pid = 0
        self.may_start_programs = may_start_programs
        self.inherited_memory = 0
        self.protections: list[str] = []
        self._buffer = bytearray()
        self._status: psutil.Process | None = None

    def _read(self) -> bytes | None:
        """Some bytes; none at all once the process has ended; None if it is silent for a tick."""
        raise NotImplementedError

    def _write(self, data: bytes) -> None:
        raise NotImplementedError

    def kill(self) -> None:
        """Have it end, without waiting for that. `end` must still follow."""

    def end(self) -> None:
        raise NotImplementedError

    def exit_status(self) -> int:
        raise NotImplementedError

    def limit_memory(self, size: int) -> None:
        """Apply a limit that the process cannot set for itself."""

    def send(self, message: Message) -> None:
        self.send_bytes(marshal.dumps(message, _MARSHAL_VERSION))

    def send_bytes(self, data: bytes) -> None:
        self._write(len(data).to_bytes(4, "big") + data)

    def receive(self) -> bytes | None:
        buffer = self._buffer
        while True:
            if len(buffer) >= 4:
                end = 4 + int.from_bytes(buffer[:4], "big")
                if end > _MAX_MESSAGE:
                    raise Stop("huge")
                if len(buffer) >= end:
                    message = buffer[4:end]
                    del buffer[:end]
                    return bytes(message)
            data = self._read()
            if data is None:
                return None
            if not data:
                status = self.exit_status()
                raise Stop("exit" if 0 <= status <= 255 else "crash")
            buffer += data

    def greet(self) -> None:
        """Read what the process says before it holds any student code."""
        hello, deadline = None, time.monotonic() + _PATIENCE
        with contextlib.suppress(Stop):
            while hello is None and time.monotonic() < deadline:
                hello = self.receive()
        if hello is None:
            raise OSError("the student process did not start")
        self.pid, (_, self.protections) = json.loads(hello)[1]
        if sys.platform != "linux":  # what its libraries take is not charged to the student
            self.inherited_memory = self.usage().memory

    def usage(self) -> Usage:
        user = system = 0.0
        try:
            self._status = self._status or psutil.Process(self.pid)
            programs = self._programs() if self.may_start_programs else []
            is_watched = "memory-limit" not in self.protections
            memory = self._status.memory_info().rss - self.inherited_memory if is_watched else 0
        except psutil.Error:
            return Usage()
        for process in (self._status, *programs):
            with contextlib.suppress(psutil.Error):
                times = process.cpu_times()
                user += times.user + times.children_user
                system += times.system + times.children_system
                if process is not self._status:
                    sizes = process.memory_info()
                    memory += max(0, sizes.rss - self._status.memory_info().rss)
        return Usage(user, system, memory, len(programs))

    def deleted_bytes(self) -> int:
        """The size of the files that it keeps open after deleting them, which no folder shows."""
        if sys.platform != "linux":
            return 0
        sizes = {}
        programs = self._programs() if self.may_start_programs and self._status else []
        for pid in (self.pid, *(program.pid for program in programs)):
            with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
                for descriptor in descriptors:
                    with contextlib.suppress(OSError):
                        if (status := descriptor.stat()).st_nlink == 0:
                            sizes[status.st_ino] = status.st_size
        return sum(sizes.values())

    def _programs(self) -> "list[psutil.Process]":
        assert self._status
        if sys.platform == "win32":
            return self._status.children(recursive=True)
        programs = []
        for pid in psutil.pids():  # by group, since a program's parent may have ended
            with contextlib.suppress(OSError, psutil.Error):
                if pid != self.pid and os.getpgid(pid) == self.pid:
                    programs.append(psutil.Process(pid))
        return programs


class Forked(Process):
    """A process forked from a clean parent. It has two pipes, since a socket would wake each end
    twice for a message."""

    def __init__(self, control: socket.socket, may_start_programs: bool) -> None:
        super().__init__(may_start_programs)
        assert sys.platform == "linux"
        self._control = control
        self._exit_status: int | None = None
        self._is_killed = False
        (self._incoming, their_end), (their_start, self._outgoing) = os.pipe(), os.pipe()
        os.set_blocking(self._outgoing, False)
        self._poll = select.poll()
        self._poll.register(self._incoming, select.POLLIN)
        try:
            socket.send_fds(control, [b"f"], [their_start, their_end])
        except OSError:
            self._exit_status = -1  # an order to kill would reach the process before it
            self.end()
            raise
        finally:
            os.close(their_start)
            os.close(their_end)

    def _read(self) -> bytes | None:
        return os.read(self._incoming, 1 << 16) if self._poll.poll(TICK * 1000) else None

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[os.write(self._outgoing, rest) :]
            except BlockingIOError:
                if not select.select([], [self._outgoing], [], _PATIENCE / 12)[1]:
                    raise Stop("wait") from None
            except BrokenPipeError:
                return  # the next read says how it ended

    def kill(self) -> None:
        if self._exit_status is None and not self._is_killed:
            self._is_killed = True
            with contextlib.suppress(OSError):
                self._control.send(b"k")

    def exit_status(self) -> int:
        """Ends it, and waits until it and its programs are gone: until then, they could write."""
        if self._exit_status is None:
            self.kill()
            self._exit_status = -1
            with contextlib.suppress(OSError):
                self._exit_status = int(self._control.recv(16) or -1)
        return self._exit_status

    def end(self) -> None:
        self.exit_status()
        ends, self._incoming, self._outgoing = (self._incoming, self._outgoing), -1, -1
        for end in ends:
            os.close(end)


class Spawned(Process):
    """A new Python. Threads do the reading and writing, since a pipe has no timeout on Windows."""

    def __init__(self, child: "subprocess.Popen[bytes]", may_start_programs: bool) -> None:
        super().__init__(may_start_programs)
        self.child, self.pid = child, child.pid
        self._incoming: queue.Queue[bytes] = queue.Queue(64)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.has_ended = False
        if sys.platform == "win32":
            self._job = JobObject(child.pid)
        threading.Thread(target=self._pump_in, args=(child.stdout,), daemon=True).start()
        threading.Thread(target=self._pump_out, args=(child.stdin,), daemon=True).start()

    def _pump_in(self, stream: IO[bytes]) -> None:
        with stream:
            data = b"."
            while data and not self.has_ended:
                data = os.read(stream.fileno(), 1 << 16)
                self._incoming.put(data)

    def _pump_out(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while data := self._outgoing.get():
                stream.write(data)
                stream.flush()

    def _read(self) -> bytes | None:
        try:
            return self._incoming.get(timeout=TICK)
        except queue.Empty:
            return None

    def _write(self, data: bytes) -> None:
        self._outgoing.put(data)

    def limit_memory(self, size: int) -> None:
        if sys.platform == "win32":
            programs = _MAX_WINDOWS_PROCESSES if self.may_start_programs else 1
            if self._job.limit(self.inherited_memory + size, programs):
                self.protections.append("job-object")

    def exit_status(self) -> int:
        self._kill_group()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.child.wait(1)
        return -1

    def _kill_group(self) -> None:
        """Kill it with its programs, but only while its number is still its own."""
        if sys.platform != "win32" and self.child.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self.child.pid, signal.SIGKILL)

    def kill(self) -> None:
        self._kill_group()
        self.child.kill()

    def end(self) -> None:
        self.has_ended = True
        self.kill()
        self.child.wait()
        self._outgoing.put(b"")
        while not self._incoming.empty():
            self._incoming.get()
        if sys.platform == "win32":
            self._job.close()
