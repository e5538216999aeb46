"""Collecting and running a grader's tests under pytest, as a `Plan` says.

It talks only through the channel and starts no process, so the same runner serves in a browser.
"""

import contextlib
import functools
import os
import signal
import sys
import time
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

import bareme.authoring  # noqa: F401  (tests import it once this process may no longer read it)
from bareme.check_runtime import current, pytest_api
from bareme.check_runtime.absent import refuse_absent_names
from bareme.check_runtime.chance import Chance
from bareme.check_runtime.failure import quiet_unittest
from bareme.check_runtime.plugin import Plugin, by_key, found_test, take_credit
from bareme.check_runtime.replay import Replay
from bareme.check_runtime.streams import Keyboard
from bareme.confined.channel import Channel
from bareme.confined.checks.check import NoInput, PlainCheck
from bareme.confined.checks.closer_look import FollowedCheck, printed_bytes
from bareme.confined.checks.code import StudentCode
from bareme.confined.checks.guard import Machinery
from bareme.confined.checks.local_code import LocalCode
from bareme.confined.checks.observing import LinesRun, OpenedFiles
from bareme.confined.checks.rewritten import RewrittenModules
from bareme.confined.modules import Modules
from bareme.confined.on_disk import search_in
from bareme.confined.second_run.remote_code import RemoteCode
from bareme.protocol.ending import Ending, LastCall, pack
from bareme.protocol.messages import Key, Plan, Topic
from bareme.protocol.stop import Stop
from bareme.support import i18n

_CAPTURE = "--capture=sys"
_SAMPLE_TESTS = 12
_BUSY_SECONDS = 0.04
_TIMED_MODES = {
    "linux": ("first_run", "closer_look"),
    "darwin": ("first_run", "closer_look"),
    "wasi": ("closer_look",),  # its timer slows the code down
}
_MAX_REFUSED_READS = 1000
_process_time, _wall_time = time.process_time, time.perf_counter  # a test may patch them

Ready = tuple[pytest.Session, Plugin]


def warm_up(configures_pytest: bool, will_fork: bool) -> Callable[..., None]:
    """Does beforehand what every run would repeat, and gives the function that runs a plan.

    A session made now serves every course that does not configure pytest.
    """
    i18n.load_catalogues()
    if not configures_pytest:
        return run
    plugin = Plugin()
    session = pytest_api.start_session([_CAPTURE, "--noconftest"], plugin)
    if will_fork:
        _run_sample_tests(session)
    return functools.partial(run, ready=(session, plugin))


def _run_sample_tests(session: pytest.Session) -> None:
    """Runs a few empty tests, since pytest's code is much slower the first times that it runs."""
    sample, search_path = Path("test_bareme_sample.py"), list(sys.path)
    sample.write_text("".join(f"def test_{number}(): pass\n" for number in range(_SAMPLE_TESTS)))
    items = pytest_api.collect(session, sample.name)
    for item, following in zip(items, [*items[1:], None], strict=True):
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
    sample.unlink()
    del sys.modules[sample.stem]
    sys.path[:] = search_path


def run(
    modules: Modules, channel: Channel, plan: Any, output_limit: int, ready: Ready | None = None
) -> None:
    """Collects and runs the tests of a `Plan`. The working folder must be `modules.folder`."""
    with quiet_unittest():
        _Run(modules, channel, Plan(*plan), output_limit).run(ready)


class _Run:
    def __init__(self, modules: Modules, channel: Channel, plan: Plan, output_limit: int) -> None:
        self.modules, self.channel, self.plan = modules, channel, plan
        self.output_limit = output_limit
        self.chance = Chance(self.plan.luck)
        self.code: StudentCode = (
            RemoteCode(modules.folder, channel, plan, self.chance)
            if plan.mode == "second_run"
            else LocalCode(modules, plan, output_limit)
        )
        self.replay = Replay(modules.folder, dict(plan.inputs), may_draw=plan.draws)
        self.machinery = Machinery() if plan.guards else None
        self.plugin = Plugin()
        watches_files = plan.unreadable or (plan.is_rehearsal and plan.mode == "first_run")
        self.opened = OpenedFiles(modules, plan) if watches_files else None
        self.lines = LinesRun(modules, channel, plan.watched) if plan.watched else None
        self.refused_reads = 0

    def run(self, ready: Ready | None) -> None:
        i18n.set_language(self.plan.language)
        search_in(self.modules.folder, self.plan.expected)
        if self.plan.mode == "closer_look":
            sys.meta_path.insert(0, RewrittenModules(self.modules.folder, self.plan.grader_modules))
        sys.argv, sys.stdin = ["pytest"], Keyboard(self._refuse_to_read)
        with self._reporting_when_busy():
            self._run_checks(self._collect(ready))

    def _run_checks(self, items: dict[Key, Any]) -> None:
        wanted = set(self.plan.keys)
        chosen = [(key, item) for key, item in items.items() if key in wanted]
        with_hooks = [item for _key, item in chosen if not self._is_called_directly(item)]
        following = dict(zip(with_hooks, [*with_hooks[1:], None], strict=False))
        for key, item in chosen:
            if not self._run_check(key, item, following.get(item)):
                break  # the worker starts a new process for the rest

    def _is_called_directly(self, item: Any) -> bool:
        """May the test skip pytest's stages, which take longer than most tests?

        Only a plain function may, and only in the second run, which gives no verdict.
        """
        is_plain = type(item) is pytest.Function and not item.cls and not self.plan.options
        if self.plan.mode != "second_run" or not is_plain:
            return False
        marks = {mark.name for mark in item.iter_markers()}
        return not item.fixturenames and marks <= {"hypothesis"}

    def _refuse_to_read(self, _how: str, _size: int) -> str:
        self.refused_reads += 1
        if self.refused_reads > _MAX_REFUSED_READS:  # a loop that asks until it gets an answer
            self.modules.stop("input")
        raise NoInput("reading from stdin while output is captured")

    def _new_check(self) -> PlainCheck:
        kind = FollowedCheck if self.plan.mode == "closer_look" else PlainCheck
        check = kind(self.modules, self.code, self.channel, self.plan)
        current.check, self.plugin.on_error, self.refused_reads = check, check.note_error, 0
        if self.lines:
            self.lines.start()
        return check

    def _collect(self, ready: Ready | None) -> dict[Key, Any]:
        items: dict[Key, Any] = {}
        session = None
        if ready and not self.plan.options:
            session, self.plugin = ready
        self.plugin.is_students = self.code.declares
        self.code.start_collecting()
        with contextlib.ExitStack() as stack:
            if "hypothesis" in sys.modules:
                stack.enter_context(self.replay.installed())
            for file in self.plan.test_files:
                self.channel.tell("collecting", file)
                check, stopwatch = self._new_check(), _Stopwatch()
                self.plugin.collection_error, found = None, {}
                try:
                    session = session or self._start_session()
                    for notebook in self.plan.notebooks:
                        __import__(notebook)
                    found = by_key(pytest_api.collect(session, file))
                except BaseException as error:
                    self.plugin.collection_error = getattr(error, "cause", error)
                if self.plugin.collection_error:
                    check.note_error(self.plugin.collection_error)
                items |= found
                tests = tuple(tuple(found_test(*entry)) for entry in found.items())
                self._report_observations(check)
                self.channel.tell("collected", file, tests, pack(stopwatch.timed(check.ending)))
        self.code.finish_collecting()
        if self.machinery:
            self.machinery.watch({i.module for i in items.values() if hasattr(i, "module")})
        return items

    def _start_session(self) -> pytest.Session:
        options = self.plan.options or ("--noconftest",)
        session = pytest_api.start_session([*options, _CAPTURE], self.plugin)
        sys.stdin = Keyboard(self._refuse_to_read)
        return session

    def _run_check(self, key: Key, item: Any, following: Any) -> bool:
        """Runs one check and reports it. Says whether this process is still fit to run others."""
        self.channel.tell("started", key)
        check, stopwatch, is_fit = self._new_check(), _Stopwatch(), True
        check.shrinks = key in self.plan.shrinks
        self.chance.start_check()
        self.code.start_check(key)
        function, is_direct = getattr(item, "function", None), self._is_called_directly(item)
        try:
            with contextlib.suppress(Stop):  # the check has noted it
                refuse_absent_names(function)
            if is_direct:
                item.runtest()
            else:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:
            check.note_error(error)
            is_fit = is_direct
        printed = sum(len(text) for _when, _stream, text in pytest_api.take_output(item))
        if printed > self.output_limit:
            check.halt(Stop("output"))
        credit = take_credit(function)
        if credit is None and not check.ending.failure:
            credit = check.credit
        variants = tuple(check.variants.values())
        ending = check.ending._replace(credit=credit, remark=check.remark, variants=variants)
        if self.plan.is_rehearsal and isinstance(check, FollowedCheck) and ending.has_passed:
            ending = ending._replace(last_call=LastCall(check.every_call()))  # for `verify`
        self._report_observations(check)
        self.channel.tell("ended", key, pack(stopwatch.timed(ending)))
        is_link_broken = isinstance(self.code, RemoteCode) and self.code.link.is_broken
        return is_fit and not is_link_broken and ending.cause != "memory"

    def _report_observations(self, check: PlainCheck) -> None:
        observed: dict[Topic, set[str]] = {}
        if isinstance(self.code, RemoteCode) and self.plan.is_rehearsal:
            observed["trusted"] = self.code.link.trust.used
        if self.machinery:
            observed["replaced"] = set(self.machinery.replaced()[:100])
        if self.opened:
            observed |= self.opened.take()
        if isinstance(check, FollowedCheck):
            observed["values"] = check.values
        for topic, texts in observed.items():
            if texts:
                self.channel.tell("observed", topic, *texts)
        for name, inputs in self.replay.take_drawn().items():
            self.channel.tell("drawn", name, inputs)

    @contextlib.contextmanager
    def _reporting_when_busy(self) -> Iterator[None]:
        """Tells the worker regularly what is running, since a process out of time is killed."""
        if sys.platform == "emscripten":  # the browser has no such timer, and calls this itself
            signal.signal(signal.SIGVTALRM, self._on_busy)
        if self.plan.mode not in _TIMED_MODES.get(sys.platform, ()):
            yield
            return
        signal.signal(signal.SIGVTALRM, self._on_busy)
        signal.setitimer(signal.ITIMER_VIRTUAL, _BUSY_SECONDS, _BUSY_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _on_busy(self, _number: int, frame: types.FrameType | None) -> None:
        if frame is None or frame.f_globals.get("__name__", "").startswith("bareme."):
            return  # it may be in the middle of a message
        callee = ""
        while frame:
            code = frame.f_code
            if self.modules.file_of(code):
                callee = code.co_qualname
            elif callee and code.co_filename.startswith(self.modules.folder):
                break  # the test that called it
            frame = frame.f_back
        check = current.check
        call = check.call_under_way() if isinstance(check, PlainCheck) else ""
        self.channel.tell("busy", call, callee, printed_bytes())


class _Stopwatch:
    def __init__(self) -> None:
        self._cpu, self._wall = _cpu_seconds(), _wall_time()

    def timed(self, ending: Ending) -> Ending:
        cpu = _cpu_seconds() - self._cpu
        return ending._replace(seconds=cpu, idle_seconds=_wall_time() - self._wall - cpu)


def _cpu_seconds() -> float:
    """The CPU time of this process, and of the programs that it started and that have ended."""
    times = os.times()
    return _process_time() + times.children_user + times.children_system
