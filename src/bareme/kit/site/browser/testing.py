"""Running the tests of a student's file under pytest, since `python file.py` only defines them."""

import contextlib
import io
import sys
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from bareme.support.i18n import _, ngettext

_OPTIONS = ["--capture=no", "--tb=no", "--color=no", "-p", "no:cacheprovider"]
_OPTIONS += ["-p", "no:faulthandler", "--disable-plugin-autoload", "--noconftest"]


ShowError = Callable[[BaseException], None]


def run_tests(path: Path, names: set[str], typed: Sequence[str], show_error: ShowError) -> None:
    """Runs these tests of a file that has just run as a program, and was given the `typed`
    lines."""
    reporter = _Reporter(path, names, typed, show_error)
    with contextlib.redirect_stdout(io.StringIO()):  # pytest's own report
        pytest.main([str(path), f"--rootdir={path.parent}", *_OPTIONS], [reporter])
    reporter.sum_up()


class _Reporter:
    """A plugin that gives each test a line."""

    def __init__(
        self, path: Path, names: set[str], typed: Sequence[str], show_error: ShowError
    ) -> None:
        self._module, self._names, self._typed = path.stem, names, typed
        self._show_error, self._console = show_error, sys.stdout
        self._has_failed: dict[str, bool] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        """pytest imports the file, which must not ask the same questions again."""
        sys.modules.pop(self._module, None)  # it may be called queue.py
        keyboard, sys.stdin = sys.stdin, io.StringIO("".join(f"{line}\n" for line in self._typed))
        try:
            return (yield)
        finally:
            sys.stdin = keyboard

    def pytest_exception_interact(self, node: object, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            self._show_error(call.excinfo.value)

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if item.originalname in self._names]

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
