"""An instance in a machine, which the worker takes for a process."""

import contextlib
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec

from bareme.grading.sandbox import lacks
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.process import Process, Spawned, Usage
from bareme.grading.sandbox.wasm import component, interface
from bareme.protocol.stop import Stop

if sys.platform == "win32":
    import psutil

_MACHINE_BYTES = 256 << 20
_REWRITES_ALLOWED = 20
_SECONDS_TO_END = 10  # the machine does not wait nearly so long before it ends itself


class Instance(Process):
    """One fresh copy of the component. It takes a machine only when it is greeted, since the
    instance before may end that one."""

    slowdown = interface.SLOWDOWN

    def __init__(self, running_machine: Callable[[], Spawned], environment: Environment) -> None:
        super().__init__(may_start_programs=False)
        self._running_machine, self._environment = running_machine, environment
        self._machine: Spawned | None = None
        self._ending: Stop | None = None
        self._is_killed = False
        self._written_before = 0

    def greet(self) -> None:
        machine = self._machine = self._running_machine()
        try:
            super().greet()
        except OSError:
            if machine.child.poll() == interface.CANNOT_LOAD:
                component.forget()  # so the next try builds it again
            raise
        self.pid = machine.pid
        self._written_before = self._written()

    def send_bytes(self, data: bytes) -> None:
        assert self._machine
        self._machine.send_bytes(data)

    def receive(self) -> bytes | None:
        assert self._machine
        if self._ending:
            raise self._ending
        data = self._machine.receive() or b""
        kind, content = data[:1], data[1:]
        if kind in (interface.EXITED, interface.CRASHED):
            self._ending = Stop("exit" if kind == interface.EXITED else "crash")
            raise self._ending
        if kind == interface.LACK and not self._is_killed:  # or the next student would get it
            self._note_lack(content.decode())
        return content if kind == interface.MESSAGE else None

    def _note_lack(self, name: str) -> None:
        """Note a lack, unless a native process would have it too."""
        module, _dot, member = name.partition(".")
        if member:
            is_there = module in lacks.SYSTEM_MODULES and hasattr(__import__(module), member)
        elif module in sys.stdlib_module_names:
            is_there = module != "tkinter" and find_spec(module) is not None
        else:
            is_there = name in lacks.ABILITIES or self._environment.has(module)
        if is_there:
            lacks.note(name)

    def kill(self) -> None:
        if self._machine and not self._is_killed:
            self._is_killed = True
            self._machine.send_bytes(b"")

    def end(self) -> None:
        if not self._machine or self._machine.has_ended:
            return
        self.kill()
        deadline = time.monotonic() + _SECONDS_TO_END
        with contextlib.suppress(Stop):
            while time.monotonic() < deadline:
                self.receive()
        if not self._ending:
            self._machine.end()

    def usage(self) -> Usage:
        """The machine limits the instance's memory. Its own is watched too, with room to spare."""
        assert self._machine
        usage = self._machine.usage()
        return usage._replace(memory=(usage.memory - _MACHINE_BYTES) // 2)

    def deleted_bytes(self) -> int:
        """The size of its deleted files. On Windows, it is estimated from all that was written."""
        written = self._written() - self._written_before
        return super().deleted_bytes() + written // _REWRITES_ALLOWED

    def _written(self) -> int:
        if sys.platform == "win32":
            with contextlib.suppress(psutil.Error):
                return psutil.Process(self.pid).io_counters().write_bytes
        return 0
