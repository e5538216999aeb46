"""Running the tests that a student wrote, against a function that only the grader holds.

Each assertion is reported as it runs and does not stop its test, so a wrong one hides no other.
"""

import contextlib
import os
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from bareme.check_runtime.no_settings import NO_SETTINGS
from bareme.confined.channel import Channel
from bareme.confined.compiling import statement_code
from bareme.confined.modules import Modules, SetAside
from bareme.protocol.borrowing import write_back
from bareme.protocol.messages import SourceModule
from bareme.protocol.values import NotPlain, freeze, thaw
from bareme.source_text.own_tests import RecordedAssertions, flattened
from bareme.source_text.syntax import parse, room_to_recurse

_RUNNERS = {"unittest": ["main"], "doctest": ["testmod"], "pytest": ["main"]}
_PYTEST_OPTIONS = [
    *("-s", "-c", NO_SETTINGS, "--rootdir=.", "--confcutdir=.", "--assert=plain", "--tb=no"),
    *(f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "logging", "unittest")),
]
_FROM_THE_FUNCTION = "raised_by_the_function"


class _Run:
    """One run of the student's tests, in which `function` stands for the one that they test."""

    def __init__(self, modules: Modules, channel: Channel, path: str) -> None:
        self.modules, self.channel = modules, channel
        self.home, _dot, self.name = path.rpartition(".")
        self.answers: dict[str, Any] = {}
        self.calls: list[str] = []
        self.results: list[tuple[Any, ...]] = []
        self.line = ("", 0)

        def function(*arguments: Any, **keywords: Any) -> Any:
            return self.call(arguments, keywords)

        function.__name__ = self.name
        self.function = function

    def call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        try:
            question = freeze((arguments, keywords))
        except NotPlain:
            question = ""
        if question not in self.answers:
            self.answers[question] = self.channel.ask("tested", question)
        self.calls.append(question)
        result, raised, changed = thaw(self.answers[question])
        write_back(arguments, changed)
        if raised:
            error = raised[0](raised[1])
            setattr(error, _FROM_THE_FUNCTION, True)
            raise error
        return result

    def record(self, kind: str, line: Any, passed: bool) -> None:
        self.results.append((kind, *(line or self.line), passed, tuple(dict.fromkeys(self.calls))))
        self.calls = []
        if len(self.results) >= 200:
            self.report()

    def report(self) -> None:
        results, self.results = self.results, []
        if results:
            self.channel.tell("results", *results)

    @contextlib.contextmanager
    def assertion(self, file: str, line: int, stops: bool = False) -> Iterator[None]:
        """Records how the assertion in its body ends.

        It only `stops` the test if the student's own code expects to catch its failure.
        """
        try:
            yield
        except (Exception, SetAside) as error:
            is_verdict = isinstance(error, AssertionError) or hasattr(error, _FROM_THE_FUNCTION)
            self.record("assert" if is_verdict else "error", (file, line), False)
            if stops:
                raise
        else:
            self.record("assert", (file, line), True)

    def finish(self, error: BaseException | None) -> None:
        """Record how a statement or a test function ended."""
        if error is None or isinstance(error, SystemExit) or "Skip" in type(error).__name__:
            self.record("end", None, True)
        elif isinstance(error, NameError | TypeError | ImportError):
            self.record("error", self.modules.line_of(error), False)
        else:
            kind = "crash" if hasattr(error, _FROM_THE_FUNCTION) else "raise"
            self.record(kind, self.modules.line_of(error), False)
        self.report()

    def start(self, file: str, line: int) -> bool:
        self.line, self.calls = (file, line), []
        if self.line in self.modules.skipped:
            return False
        self.channel.tell("at", *self.line)
        return True

    def run_unit(self, file: str, line: int, action: Callable[..., Any], *arguments: Any) -> None:
        """Runs one top-level statement or one test, and records how it ends."""
        if self.start(file, line):
            try:
                action(*arguments)
            except MemoryError:
                raise
            except BaseException as error:
                self.finish(error)
            else:
                self.finish(None)

    def run_file(self, file: str, tests: Any, doctests: Any) -> None:
        name = file.removesuffix(".py").replace("/", ".")
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = os.path.join(self.modules.folder, file)
        names = vars(module)
        if name != self.home and self.home in sys.modules:  # forgive a forgotten import
            names |= {k: v for k, v in vars(sys.modules[self.home]).items() if k[:2] != "__"}
            names[self.home] = sys.modules[self.home]
        names |= {"__assertion__": self.assertion, self.name: self.function}
        for line, is_main_block, code in _steps(self.modules.by_path[file]):
            names["__name__"] = "__main__" if is_main_block else name
            self.run_unit(file, line, exec, code, names)
            names |= {"__name__": name, self.name: self.function}
        for line, text in doctests:
            self.run_doctest(file, line, text, names)
        self.run_unittest(file, module)
        with_pytest = hasattr(sys.modules.get("pytest"), "real_main")
        if with_pytest and tests:
            self.run_pytest(file, module)
        for line, needs_arguments, *path in tests:
            is_pytests = path[-1].startswith("test") and path[0].startswith(("test", "Test"))
            if not needs_arguments and not (with_pytest and is_pytests):
                self.run_unit(file, line, _call_test, names, path)

    def run_doctest(self, file: str, line: int, text: str, names: dict[str, Any]) -> None:
        import doctest

        run = self

        class Runner(doctest.DocTestRunner):
            def report_success(self, out: Any, test: Any, example: Any, got: Any) -> None:
                if example.want or example.source.startswith("assert"):
                    run.record("assert", (file, line + example.lineno), True)

            def report_failure(self, out: Any, test: Any, example: Any, got: Any) -> None:
                if example.want:
                    run.record("assert", (file, line + example.lineno), False)

            def report_unexpected_exception(
                self, out: Any, test: Any, example: Any, exc_info: Any
            ) -> None:
                if example.want or exc_info[0] is AssertionError:
                    run.record("assert", (file, line + example.lineno), False)

        def check() -> None:
            test = doctest.DocTestParser().get_doctest(text, dict(names), file, file, line)
            for example in test.examples:  # prose often follows the result without a blank line
                example.want = _first_answer(example.want)
            Runner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE).run(test)

        self.run_unit(file, line, check)

    def run_unittest(self, file: str, module: types.ModuleType) -> None:
        unittest = sys.modules.get("unittest")
        if not unittest:
            return
        for cls in list(vars(module).values()):
            if isinstance(cls, type) and issubclass(cls, unittest.TestCase):
                for case in unittest.defaultTestLoader.loadTestsFromTestCase(cls):
                    code = getattr(getattr(case, case._testMethodName), "__code__", None)
                    line = code.co_firstlineno if code else 0
                    self.run_unit(file, line, unittest.TestSuite([case]).debug)

    def run_pytest(self, file: str, module: types.ModuleType) -> None:
        pytest, run = sys.modules["pytest"], self

        class Plugin:
            def pytest_collection_modifyitems(self, items: list[Any]) -> None:
                skipped = run.modules.skipped
                items[:] = [i for i in items if (file, i.location[1] + 1) not in skipped]

            def pytest_runtest_setup(self, item: Any) -> None:
                run.start(file, item.location[1] + 1)

            def pytest_runtest_makereport(self, call: Any) -> None:
                if call.when == "call" or call.excinfo:
                    run.finish(call.excinfo.value if call.excinfo else None)

        os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
        open(file, "wb").close()  # pytest finds the module already loaded
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        pytest.real_main([file, *_PYTEST_OPTIONS], plugins=[Plugin()])


def _steps(module: SourceModule) -> list[tuple[int, bool, types.CodeType]]:
    with room_to_recurse():
        tree, recorded = parse(module.salvaged), RecordedAssertions(module.file)
        return [
            (node.lineno, is_main_block, statement_code(module.file, tree, recorded.visit(node)))
            for node, is_main_block in flattened(tree.body)
        ]


def _first_answer(want: str) -> str:
    first, *rest = want.splitlines(True) or [""]
    return first if rest and first.strip() in ("True", "False") else want


def _call_test(names: dict[str, Any], path: list[str]) -> None:
    found = names.get(path[0])
    if isinstance(found, type) and not hasattr(found, "assertEqual"):
        instance = found()
        getattr(instance, "setup_method", lambda: None)()
        getattr(instance, path[1])()
    elif callable(found) and len(path) == 1:
        found()


def run(modules: Modules, channel: Channel, path: str, files: Any, libraries: Any) -> None:
    """Runs the tests of the function at `path`. Each of `files` has the arguments of `run_file`."""
    for library in libraries:
        runner = __import__(library)
        for name in _RUNNERS.get(library, ()):  # we run the tests ourselves, once
            setattr(runner, f"real_{name}", getattr(runner, name))
            setattr(runner, name, lambda *arguments, **keywords: 0)
    session = _Run(modules, channel, path)
    if session.home not in modules.by_name:
        home = sys.modules[session.home] = types.ModuleType(session.home)
        setattr(home, session.name, session.function)
    for plan in files:
        session.run_file(*plan)
