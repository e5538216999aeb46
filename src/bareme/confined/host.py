"""A confined process: it holds one program, and does what the worker asks with it.

Nothing here is trusted. The student's code can change any of it, so the worker treats whatever
comes out as the student's answer.
"""

import _thread
import builtins
import random
import site
import sys
import time
from collections.abc import Callable
from typing import Any

from bareme.check_runtime.streams import Keyboard, Printout
from bareme.confined import answering, lending, listening, probing, testrun
from bareme.confined.channel import Channel
from bareme.confined.confinement import resources
from bareme.confined.drawing import turtles
from bareme.confined.modules import Modules
from bareme.confined.second_run.code_link import CodeLink
from bareme.protocol.messages import Setup

_sleep = time.sleep


def warm_up() -> None:
    """Do once, before any fork, what every process would repeat."""
    site.setquit()
    site.sethelper()
    turtles.install()
    for name in ("heapq", "string", "struct", "linecache", "logging", "encodings.latin_1"):
        __import__(name)


def keep_real_builtins() -> None:
    """Gives each module of Bareme its own copy of the built-ins.

    A test may replace `len` or `sorted` to see whether the student calls it, and our own calls must
    not count.
    """
    real = {name: value for name, value in vars(builtins).items() if name[0] != "_"}
    for name, module in list(sys.modules.items()):
        if name.startswith("bareme."):
            vars(module).update(real | vars(module))


class Host:
    """Serves the worker's requests. It is given `run_checks` when the process has pytest."""

    def __init__(
        self, folder: str, channel: Channel, run_checks: Callable[..., None] | None = None
    ) -> None:
        self.channel, self._run_checks = channel, run_checks
        self.modules = modules = Modules(folder, channel)
        self._main_thread = _thread.get_ident()
        self._sleep_left = 0.0
        self._operations: dict[str, Callable[..., Any]] = {
            "setup": self.set_up,
            "checks": self._checks,
            "cross": lambda text: CodeLink(modules, channel, self._printout).serve_from(text),
            "call": lambda module, name, given: getattr(modules.load(module), name)(*given),
            "describe": lambda path: answering.describe(modules, path),
            "evaluate": lambda path, call: answering.evaluate(modules, path, call),
            "outcomes": lambda paths, calls: answering.outcomes(modules, paths, calls),
            "is_as_given": lambda *given: answering.is_as_given(modules, *given),
            "observe": lambda *given: probing.observe(modules, *given),
            "failing": lambda *given: probing.failing(modules, *given),
            "listen": lambda *given: listening.listen(modules, *given),
            "tests": lambda *plan: testrun.run(modules, channel, *plan),
        }

    def serve(self, operation: str, arguments: Any) -> None:
        try:
            result = self._operations[operation](*arguments)
        except BaseException as error:
            self.modules.stop_if_fatal(error)
            self.channel.tell("raise", tuple(self.modules.explain(error)))
        else:
            self.channel.tell("return", result)

    def set_up(self, *values: Any) -> bool:
        """Take the program. Says whether the system limits memory."""
        setup, modules = Setup(*values), self.modules
        modules.take(setup.modules, setup.skipped)
        modules.after_load = lambda file, module: lending.install(
            file, module, setup.lent, self.channel
        )
        self._printout = Printout(setup.output_bytes, lambda: modules.stop("output"))
        sys.stdout, sys.stderr = self._printout.stdout, self._printout.stderr
        sys.stdin = Keyboard(lambda _how, _size: modules.stop("input"))
        self._sleep_left = setup.sleep_seconds
        time.sleep = self.sleep  # type: ignore[assignment]
        random.seed(0)
        return resources.limit(setup.memory_bytes, setup.file_bytes)

    def _checks(self, plan: Any) -> None:
        """Runs a plan of checks. The tests are in this process, so streams and sleep are theirs."""
        assert self._run_checks
        time.sleep = _sleep
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        self._run_checks(self.modules, self.channel, plan, self._printout.limit)

    def sleep(self, seconds: float) -> None:
        if _thread.get_ident() == self._main_thread:  # other threads sleep at the same time
            self._sleep_left -= max(seconds, 0)
        if self._sleep_left < 0:
            self.modules.stop("sleep")
        _sleep(seconds)
