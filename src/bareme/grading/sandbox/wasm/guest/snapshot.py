"""Importing this module builds the Python that every instance starts from.

It is what `bareme.confined.boot` is to a forked process, for all environments at once. Only
`WitWorld` runs later.
"""

import gc
import json
import marshal
import os
import sys
import tempfile

import wit_world

from bareme.grading.sandbox.wasm import interface
from bareme.grading.sandbox.wasm.guest.clocks import Clocks

_clocks = Clocks()
_clocks.install()
sys.dont_write_bytecode = True
os.chdir(interface.WORK)

from bareme.confined import host, libraries  # noqa: E402
from bareme.confined.channel import Channel  # noqa: E402
from bareme.grading.sandbox.wasm.guest import hypothesis_native, reserve, system  # noqa: E402
from bareme.grading.sandbox.wasm.guest.lacking import Watch  # noqa: E402
from bareme.grading.sandbox.wasm.guest.timer import Timer  # noqa: E402
from bareme.protocol.messages import Message  # noqa: E402
from bareme.support import i18n  # noqa: E402

# Taken now, since a test may patch them.
_send, _receive, _loads, _exit = wit_world.send, wit_world.receive, marshal.loads, os._exit


class _Machine(Channel):
    def write(self, text: str) -> None:
        _send(text)

    def read(self) -> Message:
        message: Message = _loads(_receive().encode("latin-1"))
        return message


class _Snapshot:
    settings: interface.GuestSettings  # once an instance has started

    def __init__(self) -> None:
        self.watch, self.reserve = Watch(), reserve.Reserve()
        self.watch.install()
        Timer().install()
        system.install()
        host.warm_up()
        i18n.load_catalogues()
        always = set(sys.modules)
        self._load_pytest()
        with_pytest = set(sys.modules)
        self._load_hypothesis()
        with_hypothesis = set(sys.modules)
        reserve.import_whole(
            [*sys.stdlib_module_names, "_pytest", "hypothesis", "sortedcontainers"]
        )
        host.keep_real_builtins()
        system.widen_maxsize()
        self.reserve.take(with_hypothesis)
        self.layers = {"hypothesis": self.reserve.take(with_pytest)}
        self.layers["pytest"] = self.reserve.take(always)
        sys.meta_path.append(self.reserve)
        del sys.path[1:]  # none of these folders exists any more, but code may count on one
        sys.path_importer_cache.clear()
        tempfile.tempdir = None
        gc.collect()
        gc.freeze()  # or a collection would copy every page
        self.memory_bytes = id(bytes(4 << 20))  # no gap is that large, so this comes last

    def _load_pytest(self) -> None:
        devnull, os.devnull = os.devnull, f"{interface.TEMPORARY}/null"  # there is no /dev yet
        from bareme.check_runtime import pytest_api
        from bareme.confined.checks import runner

        reserve.import_whole(["doctest", "statistics", "unittest.mock"])
        pytest_api.import_plugins()
        self.run_afresh, self.run_configured = runner.run, runner.warm_up(True, will_fork=True)
        pytest_api.close_log_files()
        os.devnull = devnull

    def _load_hypothesis(self) -> None:
        hypothesis_native.install()
        from bareme.check_runtime import hypothesis_api

        hypothesis_api.load_tables_of_characters(interface.TEMPORARY)
        hypothesis_api.make_repeatable(f"{interface.HOME}/hypothesis")


_snapshot = _Snapshot()


class WitWorld:
    """The two functions of `interface.WORLD`. Each call gets a new object."""

    def start(self, given: str) -> int:
        settings = _snapshot.settings = interface.GuestSettings(*json.loads(given))
        _clocks.start()
        system.start()
        _snapshot.reserve.allowed = {name.partition(".")[0] for name in settings.packages}
        for tool, modules in _snapshot.layers.items():
            if tool in settings.preload:
                sys.modules.update(modules)
        sys.dont_write_bytecode = not settings.compiles
        paths = [f"{interface.LIBRARIES}/{name}" for name in settings.packages]
        libraries.load(paths, settings.preload)
        if not settings.compiles:
            _Machine().tell("hello", 0, ("wasm",))
        return _snapshot.memory_bytes

    def serve(self) -> None:
        _clocks.start()
        _snapshot.watch.is_on = True
        open(os.devnull, "wb").close()
        is_configured, channel = _snapshot.settings.configures_pytest, _Machine()
        run = _snapshot.run_configured if is_configured else _snapshot.run_afresh
        served = host.Host(interface.WORK, channel, run)
        try:
            while True:
                served.serve(*channel.read())
        finally:
            _exit(0)
