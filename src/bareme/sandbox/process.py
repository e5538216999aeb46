"""A stream of messages to and from one student process, forked or spawned."""

import contextlib
import json
import marshal
import os
import queue
import select
import socket
import subprocess
import sys
import threading
import time
from typing import IO

import psutil

from bareme.runtime.link import Message
from bareme.sandbox.stop import Stop

if sys.platform == "win32":
    from bareme.sandbox.windows import Job

TICK = 0.01
_MAX_MESSAGE = 32 << 20
_PATIENCE = 60.0


class Process:
    """Messages go out marshalled. What comes back is only ever bytes."""

    def __init__(self) -> None:
        self.pid = 0
        self.protections: list[str] = []
        self._buffer = bytearray()
        self._status: psutil.Process | None = None

    def _read(self) -> bytes | None:
        """Some bytes; none at all once the process has ended; None if it is silent for a tick."""
        raise NotImplementedError

    def _write(self, data: bytes) -> None:
        raise NotImplementedError

    def end(self) -> None:
        raise NotImplementedError

    def exit_status(self) -> int:
        raise NotImplementedError

    def limit_memory(self, size: int) -> None:
        """Apply a limit that the process cannot set for itself."""

    def send(self, messages: list[Message]) -> None:
        self._write(b"".join([len(m).to_bytes(4, "big") + m for m in map(marshal.dumps, messages)]))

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


class Forked(Process):
    """Two pipes rather than a socket, which would wake each end twice for a message."""

    def __init__(self, control: socket.socket) -> None:
        super().__init__()
        assert sys.platform == "linux"
        self._control = control
        self._is_killed, self._exit_status = False, b""
        (self._incoming, their_end), (their_start, self._outgoing) = os.pipe(), os.pipe()
        os.set_blocking(self._outgoing, False)
        self._poll = select.poll()
        self._poll.register(self._incoming, select.POLLIN)
        try:
            socket.send_fds(control, [b"f"], [their_start, their_end])
        except OSError:
            self._is_killed = True  # an order to kill would reach the process before it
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
                if not select.select([], [self._outgoing], [], _PATIENCE / 6)[1]:
                    raise Stop("wait") from None
            except BrokenPipeError:
                return  # the next read says how it ended

    def _kill(self) -> None:
        if not self._is_killed:
            self._is_killed = True
            self._control.send(b"k")

    def exit_status(self) -> int:
        self._kill()
        self._exit_status = self._exit_status or self._control.recv(16)
        return int(self._exit_status or -1)

    def end(self) -> None:
        with contextlib.suppress(OSError):
            self._kill()
        ends, self._incoming, self._outgoing = (self._incoming, self._outgoing), -1, -1
        for end in ends:
            os.close(end)


class Spawned(Process):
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

    def _read(self) -> bytes | None:
        try:
            return self._incoming.get(timeout=TICK)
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
