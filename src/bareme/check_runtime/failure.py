"""Reading the exception that ended a test."""

import contextlib
import linecache
import re
import traceback
import types
import unittest.case
import unittest.util
from collections.abc import Iterator
from typing import Any

import pytest

from bareme.check_runtime.patching import replaced
from bareme.protocol.ending import Failure
from bareme.protocol.showing import show, without_addresses

SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)
_BROKEN = (NameError, ImportError, SyntaxError, pytest.FixtureLookupError)
_UNITTEST_PAIRS = [("first", "second")]
_UNITTEST_PAIRS += [(f"{name}1", f"{name}2") for name in "expr d list tuple set seq".split()]
_UNITTEST_VALUES = {
    "assertTrue": ("expr", True),
    "assertFalse": ("expr", False),
    "assertIsNone": ("obj", None),
}
_MAX_TRACEBACK_LINES = 30


class SkippedCheck(Exception):
    """The test was skipped, or was expected to fail."""


@contextlib.contextmanager
def quiet_unittest() -> Iterator[None]:
    """Turns off unittest's wording of failures, which is slow and has no bound. We word them."""
    silent = types.SimpleNamespace(ndiff=lambda *_: [], pformat=lambda *_: "")
    with (
        replaced(unittest.case, "difflib", silent),
        replaced(unittest.case, "pprint", silent),
        replaced(unittest.case, "safe_repr", _safe_repr),
        replaced(unittest.util, "safe_repr", _safe_repr),
    ):
        yield


def _safe_repr(value: Any, short: bool = False) -> str:
    return show(value)


def first_error(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def describe_error(error: BaseException, folder: str = "") -> str:
    try:
        text = without_addresses(f"{type(error).__name__}: {error}"[:1000])
    except Exception:
        text = type(error).__name__
    return (text.replace(folder, ".") if folder else text)[:300]


def read_failure(
    error: BaseException, comparison: tuple[str, Any, Any] | None, result: Any, folder: str
) -> Failure:
    """Describes an error that the test itself raised.

    `result` is that of the student's last call, and `folder` holds the tests.
    """
    if isinstance(error, (SkippedCheck, *SKIPS)):
        return Failure("skipped")
    failure = Failure("tripped", describe_error(error, folder), teachers_traceback(error, folder))
    if isinstance(error, AssertionError | pytest.fail.Exception):
        failure = _assertion(failure._replace(kind="assertion"), error, comparison, folder)
        pair = failure.compared
        if pair and pair[1] is result and pair[0] is not result:
            return failure._replace(compared=pair[::-1])
        return failure
    is_in_evaluated_text = type(error) is NameError and not _was_raised_in(folder, error)
    may_be_the_students_fault = type(error) is UnboundLocalError or is_in_evaluated_text
    if isinstance(error, _BROKEN) and not may_be_the_students_fault:
        return failure._replace(kind="broken")
    return failure


def _was_raised_in(folder: str, error: BaseException) -> bool:
    files = [frame.f_code.co_filename for frame, _number in traceback.walk_tb(error.__traceback__)]
    return bool(files) and files[-1].startswith(folder)


def teachers_traceback(error: BaseException, folder: str) -> str:
    """The lines of the course's own files, without those of pytest and of Bareme."""
    lines = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        path = frame.f_code.co_filename
        if path.startswith(folder) or (path.endswith(".py") and not re.match(r"/|\w:", path)):
            name = path.removeprefix(folder).lstrip("/\\")
            lines.append(f'File "{name}", line {number}, in {frame.f_code.co_name}')
            lines.append("    " + linecache.getline(path, number).strip()[:200])
    return "\n".join(lines[-_MAX_TRACEBACK_LINES:])


def _failed_statement(error: BaseException, folder: str) -> str:
    """The line of the tests that raised."""
    steps = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
    own = [step for step in steps if step[0].startswith(folder)]
    return linecache.getline(*own[-1]).strip()[:500] if own else ""


def _assertion(
    failure: Failure, error: BaseException, comparison: tuple[str, Any, Any] | None, folder: str
) -> Failure:
    text = without_addresses(str(error)[:2000]).replace(folder, ".").strip()
    failure = failure._replace(condition=_failed_statement(error, folder).removeprefix("assert "))
    if raises := re.match(r"DID NOT RAISE (?:<class ')?([\w.]+)|(\w+) not raised", text):
        return failure._replace(not_raised=(raises[1] or raises[2]).rpartition(".")[2])
    frames = [frame for frame, _number in traceback.walk_tb(error.__traceback__)]
    for frame in frames:
        if frame.f_globals.get("__unittest") and frame.f_code.co_name.startswith("assert"):
            return _of_unittest(failure, frame.f_code.co_name, frame.f_locals, text)
    is_ours = _was_raised_in(folder, error)
    is_ours |= bool(frames) and frames[-1].f_globals.get("__name__") == "bareme.authoring"
    if is_ours and comparison and comparison[0] in ("Eq", "Is"):
        return failure._replace(teachers_words=text, compared=comparison[1:])
    return failure._replace(teachers_words=text)


def _of_unittest(failure: Failure, method: str, values: Any, text: str) -> Failure:
    words = str(values.get("msg") or "")[:1000]
    if method in _UNITTEST_VALUES:
        name, expected = _UNITTEST_VALUES[method]
        return failure._replace(teachers_words=words, compared=(values[name], expected))
    if method == "assertIs" or re.fullmatch(r"assert(?!Not|Less|Greater)\w*Equal", method):
        pairs = [(values[a], values[b]) for a, b in _UNITTEST_PAIRS if a in values]
        return failure._replace(teachers_words=words, compared=pairs[0] if pairs else ())
    return failure._replace(teachers_words=text[:500])
