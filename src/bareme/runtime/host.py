"""The student's process: it holds one submission and does what the grader asks with it.

Nothing here is trusted. The student's code can change any of it, so the grader treats whatever
comes out as the student's answer.
"""

import builtins
import copy
import io
import marshal
import os
import random
import site
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from bareme.runtime import lending, scratch, testrun
from bareme.runtime.link import Link, Message
from bareme.runtime.modules import Modules, SetAside
from bareme.runtime.operations import OPERATIONS
from bareme.runtime.values import TooLarge, dumps

if sys.platform != "win32":
    import resource

_MAX_FILE_SIZE = 16 << 20
_sleep, _exit, _write, _set_profile = time.sleep, os._exit, os.write, sys.setprofile
_loads = marshal.loads  # only ever in this direction: the grader is trusted


def warm_up(preload: list[str]) -> None:
    """Do once, before any fork, what every student process would repeat."""
    site.setquit()
    site.sethelper()
    for name in ("heapq", "string", "struct", "linecache", "encodings.latin_1", *preload):
        __import__(name)
    testrun.warm_up(preload)


class _Output(io.RawIOBase):
    def __init__(self, host: "Host", stream: str) -> None:
        self.host, self.name = host, stream

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.host.printed(self.name, bytes(data))
        return len(data)


class _Input(io.TextIOBase):
    def __init__(self, host: "Host") -> None:
        self.host = host

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return str(self.host.link.request("input", "readline", -1, self.host.modules.where()))

    def read(self, size: int | None = -1) -> str:
        return str(self.host.link.request("input", "read", size, self.host.modules.where()))


class _HostLink(Link):
    def __init__(self, host: "Host") -> None:
        super().__init__(first_number=2)
        self.host = host
        self.held = b""

    def write(self, message: Message) -> None:
        text = dumps(message)
        data, self.held = self.held + len(text).to_bytes(4, "big") + text.encode(), b""
        if message[0] == "fresh":  # it goes with the next
            self.held, data = data, b""
        while data:
            data = data[_write(self.host.writing, data) :]

    def read(self) -> Message:
        size = int.from_bytes(self.host.incoming.read(4), "big")
        if not size:
            _exit(0)
        message: Message = _loads(self.host.incoming.read(size))
        return message

    def send(self, kind: str, values: tuple[Any, ...]) -> None:
        if kind != "output":
            self.host.flush()
        try:
            super().send(kind, values)
        except (TooLarge, RecursionError, MemoryError):
            self.host.stop("huge")

    def decode(self, tree: list[Any]) -> Any:
        return __import__(tree[1]) if tree[0] == "module" else super().decode(tree)

    def serve(self, operation: str, arguments: list[Any]) -> None:
        self.host.serve(operation, arguments)


class Host:
    incoming: io.BufferedReader
    writing: int

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.unraised: BaseException | None = None
        self.link = _HostLink(self)
        self.modules = Modules(folder, self.tell)
        self.streams: list[io.TextIOWrapper] = []
        self.frame: FrameType | None = None
        self.files: list[Any] | None = None
        self.output_left = self.output_limit = 0
        self.sleep_left = self.sleep_limit = 0.0
        self.operations: dict[str, Callable[..., Any]] = OPERATIONS | {
            "setup": self.setup,
            "import": self.modules.reload,
            "script": self.modules.run_script,
            "get": lambda module, name: getattr(self.modules.load(module), name),
            "set": lambda module, name, value: setattr(self.modules.load(module), name, value),
            "del": lambda module, name: delattr(self.modules.load(module), name),
            "names": lambda module: tuple(vars(self.modules.load(module))),
            "bind": self.modules.bind,
            "copy": lambda value, deep: (copy.deepcopy if deep else copy.copy)(value),
            "patch": self.patch,
            "seed": random.seed,
            "cpu": time.process_time,
            "describe": lambda path: lending.describe(self.modules, path),
            "evaluate": lambda path, call: lending.evaluate(self.modules, path, call),
            "outcomes": lambda paths, calls: lending.outcomes(self.modules, paths, calls),
            "tests": lambda *plan: testrun.run(self.modules, self.link, *plan),
        }

    def run(self, reading: int, writing: int, protections: list[str]) -> None:
        self.incoming, self.writing = io.BufferedReader(io.FileIO(reading)), writing
        self.tell("hello", os.getpid(), tuple(protections))
        while True:
            self.serve(*self.link.receive())

    def tell(self, kind: str, *values: Any) -> None:
        self.link.send(kind, values)

    def stop(self, cause: str, detail: Any = "", where: Any = None) -> NoReturn:
        """End here, out of reach of the student's `except`."""
        self.streams = []
        link = _HostLink(self)
        link.held = self.link.held
        link.send("stop", (cause, detail, where))
        _exit(0)

    def serve(self, operation: str, arguments: list[Any]) -> None:
        if operation == "begin":
            return self.begin(*arguments)
        if operation == "assign":
            return self.assign(*arguments)
        try:
            if self.unraised is not None:
                raise self.unraised
            if operation in ("call", "method", "special") and not sys.getprofile():
                _set_profile(self._catch_frame)
            try:
                result = self.operations[operation](*arguments)
            finally:
                if sys.getprofile() == self._catch_frame:
                    _set_profile(None)
        except MemoryError as error:
            where = self.modules.where(error)
            error.__traceback__ = None
            self.stop("memory", "", where)
        except SetAside as error:
            self.stop("set_aside", error.args[0])
        except BaseException as error:
            self.frame = self.unraised = None
            self.tell("raise", error, self.modules.explain(error))
        else:
            frame, self.frame = self.frame, None
            place = (frame.f_code.co_filename, frame.f_lineno) if frame else ()
            del frame
            self.link.send("return", (result, *place))

    def assign(self, target: Any, name: str, value: Any) -> None:
        """The grader does not wait for this, so a failure is that of its next request."""
        try:
            setattr(target, name, value)
        except BaseException as error:
            self.unraised = error

    def _catch_frame(self, frame: FrameType, event: str, _: Any) -> None:
        """Keep the frame of the student's function, to name the line that it returned from."""
        if event == "call" and frame.f_code.co_filename in self.modules.filenames:
            self.frame = frame
            _set_profile(None)

    def setup(self, program: Any, data: Any, memory: int, output: int, sleep: float) -> bool:
        """Take the submission. Says whether the system limits memory."""
        self.output_limit, self.sleep_limit = output, sleep
        for name, content in data:
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            with open(name, "wb") as file:
                file.write(content)
        time.sleep = self.sleep  # type: ignore[assignment]
        self.modules.install(program)
        if sys.platform == "win32":
            return False
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_SIZE, _MAX_FILE_SIZE))
        try:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        except (ValueError, OSError):  # macOS
            return False
        return sys.platform == "linux"

    def begin(self, skipped: Any, lent: Any, is_reused: bool) -> None:
        """Start a check afresh, or end if the last one left a trace in this process."""
        files = scratch.fingerprint(self.folder)
        if self.files not in (None, files) or not self.modules.reset(skipped):
            _exit(0)
        self.files, self.unraised = files, None
        self.link = _HostLink(self)
        self.modules.after_load = lambda module: lending.install(module, lent, self.link)
        self.output_left, self.sleep_left = self.output_limit, self.sleep_limit
        self.streams = [
            io.TextIOWrapper(_Output(self, name), "utf-8", "backslashreplace", "\n")
            for name in ("stdout", "stderr")
        ]
        sys.stdout, sys.stderr = self.streams
        sys.stdin = _Input(self)
        random.seed(0)
        if is_reused:
            self.tell("fresh")

    def patch(self, module: str, name: str, *replacement: Any) -> None:
        """Follow a test that replaced, or put back, `input`, `random.randint` or the like."""
        target = {"builtins": builtins, "random": random, "time": time}[module]
        original = self.modules.originals.setdefault((module, name), getattr(target, name, None))
        setattr(target, name, replacement[0] if replacement else original)

    def printed(self, stream: str, data: bytes) -> None:
        self.output_left -= len(data)
        if self.output_left < 0:
            self.stop("output", "", self.modules.where())
        self.tell("output", stream, data.decode(errors="replace"))

    def flush(self) -> None:
        for stream in self.streams:
            try:  # noqa: SIM105
                stream.flush()
            except ValueError:  # the student closed it
                pass

    def sleep(self, seconds: float) -> None:
        self.sleep_left -= max(seconds, 0)
        if self.sleep_left < 0:
            self.stop("sleep", "", self.modules.where())
        _sleep(seconds)
