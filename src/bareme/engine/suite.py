"""A teacher's tests in a warm pytest: collected once, run for one student after another."""

import contextlib
import inspect
import io
import os
import random
import re
import shutil
import sys
import tempfile
import types
import unittest
import warnings
from collections.abc import Generator, Iterator
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import _prepareconfig
from _pytest.runner import runtestprotocol

from bareme.engine import context
from bareme.engine.fingerprint import fingerprint
from bareme.engine.imports import Absent, Importer, StudentModule
from bareme.engine.properties import INPUTS, Properties
from bareme.exercise import Exercise
from bareme.text import decode

_UNUSED_PLUGINS = """
    cacheprovider faulthandler junitxml doctest pastebin stepwise setuponly setupplan
    unraisableexception threadexception
""".split()
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")

Key = tuple[str, int]
"""A test's node id without parameters, and its rank among the tests that share that."""


class Skipped(Exception):
    pass


class _Plugin:
    """Takes each outcome as an exception, and spares pytest the cost of formatting it."""

    def __init__(self) -> None:
        self.error: BaseException | None = None
        self.collection_errors: dict[str, BaseException] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if report.failed and (self.error is None or isinstance(self.error, Skipped)):
            self.error = error or AssertionError(str(report.longrepr))
        elif report.skipped or hasattr(report, "wasxfail"):
            self.error = self.error or Skipped()
        return report

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            error = call.excinfo.value
            cause = error.__cause__ if isinstance(error, pytest.Collector.CollectError) else None
            self.collection_errors[node.nodeid] = cause or error

    @pytest.fixture
    def tmp_path(self) -> Path:
        """A folder that the student's code can use too."""
        return Path(tempfile.mkdtemp())


class Suite:
    def __init__(self, exercise: Exercise, expected: dict[str, list[str]]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="bareme-grader-")).resolve()
        self.remove = Finalize(self, shutil.rmtree, (self.folder, True), exitpriority=0)
        self.sources = {n: decode(d)[0] for n, d in exercise.grader.items() if n.endswith(".py")}
        for name, content in exercise.grader.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        (self.folder / ".pytest.ini").write_text("[pytest]\n")
        self.test_files = [name for name in self.sources if _TEST_FILE.search(name)]
        inputs = exercise.grader.get(INPUTS)
        self.properties = Properties(self.sources, self.test_files, inputs, self.folder)
        self.module_names = {Path(name).stem for name in self.sources}
        self.importer = Importer(expected)
        self.items: dict[Key, Any] = {}
        self.errors: dict[str, BaseException] = {}
        self.modules: dict[str, types.ModuleType] = {}
        self._plugin = _Plugin()
        self._path = [str(self.folder)]
        self._imported: dict[str, types.ModuleType] = {}
        self._fingerprint: bytes | None = None
        self._direct: dict[Key, dict[str, Any]] = {}
        self._homes: dict[Key, types.ModuleType] = {}
        self._needs: dict[str, list[str]] = {}

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """Give the suite its modules and its folder. Two exercises may use the same names."""
        names = {*self.importer.expected, *self.module_names}
        hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
        saved = sys.path[:], sys.meta_path[:], os.getcwd(), sys.dont_write_bytecode
        sys.modules.update(self.modules | self._imported)
        sys.path[:0] = self._path
        sys.meta_path.insert(0, self.importer)
        sys.dont_write_bytecode = True
        os.chdir(self.folder)
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        finally:
            for name in (*names, *self.modules):
                sys.modules.pop(name, None)
            sys.modules.update(hidden)
            sys.path[:], sys.meta_path[:], folder, sys.dont_write_bytecode = saved
            os.chdir(folder)

    def collect(self) -> None:
        """Import the tests afresh. Inside a check, they import the student's real values."""
        for name in (*self.modules, *self.importer.expected):
            sys.modules.pop(name, None)
        self._plugin = _Plugin()
        self.errors, self.items = self._plugin.collection_errors, {}
        path, finders = sys.path[:], sys.meta_path[:]
        random.seed(0)
        with self.properties.installed(), contextlib.redirect_stdout(io.StringIO()):
            self.importer.collecting = True
            try:
                items = self._collect() if self.test_files else []
            except Exception as error:
                items, self.errors = (
                    [],
                    dict.fromkeys(self.test_files, getattr(error, "cause", error)),
                )
            finally:
                sys.meta_path[:] = finders
                self.importer.collecting = False
        self._path += [entry for entry in sys.path if entry not in path]
        self.modules = {
            name: module
            for name, module in list(sys.modules.items())
            if str(vars(module).get("__file__") if hasattr(module, "__dict__") else "").startswith(
                str(self.folder)
            )
        }
        self._imported = {n: m for n in self.importer.expected if (m := sys.modules.get(n))}
        ranks: dict[str, int] = {}
        for item in items:
            base = item.nodeid.partition("[")[0]
            ranks[base] = ranks.get(base, -1) + 1
            self.items[base, ranks[base]] = item
            item.repr_failure = item._repr_failure_py = lambda *_, **__: "failed"
        self.importer.take_placeholders(self.modules)
        plain = not any(name.endswith("conftest.py") for name in self.sources)
        self._direct = {
            k: p for k, i in self.items.items() if plain and (p := _parameters(i)) is not None
        }
        self._homes, self._needs = {}, {}
        self._fingerprint = None if context.current else self._state()

    def _collect(self) -> list[Any]:
        options = "-c .pytest.ini --rootdir=. --confcutdir=. -s -qq --tb=no".split()
        options += ["--disable-plugin-autoload", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
        for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            os.environ.pop(name, None)
        config = _prepareconfig([*options, *self.test_files], [self._plugin])
        sys.meta_path.insert(0, self.importer)
        pytest.register_assert_rewrite(*self.module_names - self.importer.expected.keys())
        session = pytest.Session.from_config(config)
        config._do_configure()
        config.hook.pytest_sessionstart(session=session)
        config.pluginmanager.unregister(name="terminalreporter")
        self._plugin.error = None
        items: list[Any] = []
        for name in self.test_files:  # one at a time, as a broken file would stop the others
            with contextlib.suppress(pytest.UsageError):
                items += session.perform_collect([name])
        return items

    def refresh(self) -> None:
        """Collect again if a run changed the tests' own data, which the next student would meet."""
        if self._fingerprint is None or self._fingerprint != self._state():
            self.collect()

    def _state(self) -> bytes | None:
        return fingerprint(self.items.values(), self.modules, self.importer.slots)

    def bind(self, key: Key) -> None:
        """Hand the student's values to a test."""
        item = self.items[key]
        home = self._homes.get(key) or self._homes.setdefault(key, item.module)
        module = home.__name__
        if module not in self._needs:
            self._needs[module] = self._reached_from(module)
        for name in self.importer.expected.keys() - self._imported.keys():
            sys.modules.pop(name, None)  # so that an import inside the test runs the file
        self.importer.bind(self._needs[module])
        for value in vars(home).values() if self._imported else ():
            if type(value) is StudentModule:  # load it now, or its prints would reach capsys
                with contextlib.suppress(ModuleNotFoundError):
                    dir(value)
        code = getattr(inspect.unwrap(item.function), "__code__", None)
        for name in getattr(code, "co_names", ()):
            if type(value := vars(home).get(name)) is Absent:
                value._use()  # ends the check, even one that would only test the name's presence

    def _reached_from(self, module: str) -> list[str]:
        """A module of the tests, each conftest, and the others that those name, directly or not."""
        reached = [name for name in self.modules if name == module or name.endswith("conftest")]
        for name in reached:  # grows as it goes
            file = Path(self.modules[name].__file__ or "").relative_to(self.folder).as_posix()
            words = set(re.findall(r"\w+", self.sources.get(file, "")))
            others = (other for other in self.modules if other not in reached)
            reached += [other for other in others if other.rpartition(".")[2] in words]
        return reached

    def run(self, key: Key, following: Key | None = None) -> BaseException | None:
        """What the test raised, if anything. Fixtures that `following` shares are kept."""
        item = self.items[key]
        if key in self._direct:
            try:
                item.obj(**self._direct[key])
            except (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest):
                return Skipped()
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                return error
            return None
        self._plugin.error = None
        following_item = (
            self.items.get(following) if following and following not in self._direct else None
        )
        runtestprotocol(item, log=False, nextitem=following_item)
        item._report_sections.clear()
        if item.cls and hasattr(item, "_instance"):  # the next student gets a new instance
            del item._instance
            item._obj = None
        return self._plugin.error

    def has_shared_fixtures(self) -> bool:
        source = "\n".join(self.sources.values())
        return bool(re.search(r"scope\s*=|setUpClass|setUpModule|setup_class|setup_module", source))


def _parameters(item: Any) -> dict[str, Any] | None:
    """The arguments of a test that is a plain call, which is ten times faster made directly."""
    if type(item) is not pytest.Function or item.cls or inspect.iscoroutinefunction(item.obj):
        return None
    parameters = dict(item.callspec.params) if hasattr(item, "callspec") else {}
    marks = list(item.iter_markers())
    if any(m.name != "parametrize" or m.kwargs.get("indirect") or m.args[2:] for m in marks):
        return None
    declared = {
        n.strip()
        for m in marks
        if m.args
        for n in (m.args[0].split(",") if isinstance(m.args[0], str) else m.args[0])
    }
    return parameters if set(item.fixturenames) == set(parameters) == declared else None
