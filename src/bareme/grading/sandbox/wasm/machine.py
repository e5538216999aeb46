"""A process that runs fresh instances of the component, and passes their messages on.

An instance reaches nothing but its folders and the four functions of `interface.WORLD`. It is ended
at its next message. One that sends none, in a loop or in C code, is ended with the whole machine.
"""

import json
import marshal
import os
import queue
import sys
import threading
import time
import traceback
from typing import Any

import wasmtime
from wasmtime import component

from bareme.grading.sandbox.lacks import DEPTH
from bareme.grading.sandbox.wasm import interface, runtime
from bareme.protocol.messages import Setup

if sys.platform != "win32":
    import resource

_MAX_ADDRESSES = 1 << 32
_MAX_OPEN_FILES = 256
_SECONDS_TO_END = 0.1


class _Ended(Exception):
    """The worker wants no more of this instance."""


class _Turn:
    """The life of one instance. Its messages go with it, so none can reach the next."""

    def __init__(self) -> None:
        self.inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.must_end, self.has_stopped = threading.Event(), threading.Event()


class _Machine:
    """Runs one instance after another. Each of `mounts` is a folder, its path in the guest, and
    whether it may be written."""

    def __init__(self, path: str, mounts: list[tuple[str, str, bool]], settings: list[Any]) -> None:
        self._mounts, self._settings = mounts, interface.GuestSettings(*settings)
        self._engine = runtime.make_engine()
        try:
            self._component = _load(self._engine, path)
        except wasmtime.WasmtimeError:
            os._exit(interface.CANNOT_LOAD)
        self._linker = component.Linker(self._engine)
        self._linker.add_wasip2()
        with self._linker.root() as imports:
            imports.add_func("send", self._send)
            imports.add_func("receive", self._receive)
            imports.add_func("lacks", self._lacks)
            imports.add_func("cpu-seconds", lambda _store: time.thread_time())
        self._turn, self._deciding = _Turn(), threading.Lock()
        self._unread = b""

    def listen(self) -> None:
        """Pass the worker's messages on until it is gone, which must end an endless loop too."""
        while len(header := sys.stdin.buffer.read(4)) == 4:
            message, turn = sys.stdin.buffer.read(int.from_bytes(header, "big")), self._turn
            turn.inbox.put(message)
            if not message:
                turn.must_end.set()
                turn.has_stopped.wait(_SECONDS_TO_END)
                with self._deciding:
                    if not turn.has_stopped.is_set():
                        os._exit(0)

    def run(self) -> None:
        try:
            if self._settings.compiles:
                self._compile_libraries()
            while True:
                _write(self._run_instance())
                self._turn.must_end.wait()
                self._turn = _Turn()
        except Exception as error:
            if not isinstance(error, OSError):  # which only says that the worker is gone
                traceback.print_exc()
        finally:
            os._exit(1)

    def _compile_libraries(self) -> None:
        mounts = [(folder, path, path == interface.LIBRARIES) for folder, path, _ in self._mounts]
        with self._store(mounts) as store:
            self._call(store, self._instantiate(store), "start", json.dumps(self._settings))
        self._settings = self._settings._replace(compiles=False)

    def _run_instance(self) -> bytes:
        """Run one instance, and say how it ended once its files are closed."""
        with self._store(self._mounts) as store:
            instance = self._instantiate(store)
            taken = self._call(store, instance, "start", json.dumps(self._settings))
            self._unread = self._turn.inbox.get()
            try:
                if self._unread:
                    _limit(store, taken, Setup(*marshal.loads(self._unread)[1]))
                    self._call(store, instance, "serve")
            except wasmtime.WasmtimeError as error:
                if "call stack exhausted" in str(error):
                    _write(interface.LACK + DEPTH.encode())
                if "exit status" not in str(error):
                    return interface.CRASHED
            except _Ended:
                pass
            finally:
                with self._deciding:
                    self._turn.has_stopped.set()
        return interface.EXITED

    def _store(self, mounts: list[tuple[str, str, bool]]) -> wasmtime.Store:
        system = wasmtime.WasiConfig()  # with no network, environment or standard stream
        for folder, path, is_writable in mounts:
            system.preopen_dir(folder, path, is_writable)
        store = wasmtime.Store(self._engine)
        store.set_wasi(system)
        return store

    def _instantiate(self, store: wasmtime.Store) -> component.Instance:
        return self._linker.instantiate(store, self._component)

    def _call(
        self, store: wasmtime.Store, instance: component.Instance, name: str, *arguments: Any
    ) -> Any:
        function = instance.get_func(store, name)
        assert function
        return function(store, *arguments)

    def _send(self, _store: object, message: str) -> None:
        if self._turn.must_end.is_set():
            raise _Ended
        _write(interface.MESSAGE + message.encode())

    def _receive(self, _store: object) -> str:
        message, self._unread = self._unread or self._turn.inbox.get(), b""
        if not message:
            raise _Ended
        return message.decode("latin-1")

    def _lacks(self, _store: object, name: str) -> None:
        _write(interface.LACK + name.encode())


def _load(engine: wasmtime.Engine, path: str) -> component.Component:
    if sys.platform == "win32":  # wine refuses the way in which wasmtime maps a file
        with open(path, "rb") as file:
            return component.Component.deserialize(engine, file.read())
    return component.Component.deserialize_file(engine, path)


def _limit(store: wasmtime.Store, taken_bytes: int, setup: Setup) -> None:
    store.set_limits(memory_size=min(taken_bytes + setup.memory_bytes, _MAX_ADDRESSES))
    if sys.platform != "win32":
        wanted = {resource.RLIMIT_FSIZE: setup.file_bytes, resource.RLIMIT_NOFILE: _MAX_OPEN_FILES}
        for kind, limit in wanted.items():
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(len(data).to_bytes(4, "big") + data)
    sys.stdout.buffer.flush()


def main() -> None:
    machine = _Machine(**json.loads(sys.argv[1]))
    threading.stack_size(runtime.THREAD_STACK)
    threading.Thread(target=machine.run).start()
    try:
        machine.listen()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
