"""Running the tests of a student's file under pytest, since `python file.py` only defines them."""

import ast
import contextlib
import io
import os
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, TextIO

import pytest

from bareme.support.i18n import _, ngettext

_OPTIONS = ["--capture=no", "--tb=no", "--color=no", "-p", "no:cacheprovider"]
_OPTIONS += ["-p", "no:faulthandler", "--disable-plugin-autoload", "--noconftest"]


def run_tests(path: str, typed: Sequence[str], show_error: Callable[[BaseException], None]) -> None:
    """The file has just run as a program, and was given the `typed` lines."""
    with open(path, "rb") as file:
        reporter = _Reporter(ast.parse(file.read()), typed, show_error)
    with contextlib.redirect_stdout(io.StringIO()):  # pytest's own report
        pytest.main([path, f"--rootdir={os.path.dirname(path)}", *_OPTIONS], [reporter])
    reporter.sum_up()


class _Reporter:
    """A plugin that gives each test a line."""

    def __init__(
        self, tree: ast.Module, typed: Sequence[str], show_error: Callable[[BaseException], None]
    ) -> None:
        self._typed, self._show_error, self._console = typed, show_error, sys.stdout
        self._called = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        self._has_failed: dict[str, bool] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        """pytest imports the file, which must not ask the same questions again."""
        with _reading(io.StringIO("".join(f"{line}\n" for line in self._typed))):
            return (yield)

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self._show_error(call.excinfo.value)

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        """The program has already run those that it calls itself, such as `test_prime(n)`."""
        items[:] = [item for item in items if item.originalname not in self._called]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, Any, Any]:
        with contextlib.redirect_stdout(self._console):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        name = item.nodeid.partition("::")[2]
        if call.excinfo and isinstance(call.excinfo.value, pytest.FixtureLookupError):
            print("· " + _("{test} was not run: it needs arguments.").format(test=name))
        elif report.failed:
            self._has_failed[name] = True
            print(f"✗ {name}", file=sys.stderr)
            if call.excinfo:
                self._show_error(call.excinfo.value)
        elif report.skipped:
            print("· " + _("{test} was skipped.").format(test=name))
        elif report.when == "call":
            self._has_failed.setdefault(name, False)
            print(f"✓ {name}")
        return report

    def sum_up(self) -> None:
        total, failed = len(self._has_failed), sum(self._has_failed.values())
        if failed:
            message = ngettext(
                "{count} test of {total} fails.", "{count} tests of {total} fail.", failed
            )
            print(message.format(count=failed, total=total), file=sys.stderr)
        elif total:
            message = ngettext("Your test passes.", "Your {count} tests pass.", total)
            print(message.format(count=total))


@contextlib.contextmanager
def _reading(stream: TextIO) -> Iterator[None]:
    keyboard, sys.stdin = sys.stdin, stream
    try:
        yield
    finally:
        sys.stdin = keyboard
