"""What Bareme learns from pytest, through its public hooks."""

import inspect
import tempfile
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import Any

import pytest

from bareme.check_runtime.failure import SkippedCheck
from bareme.protocol.messages import FoundTest, Key

_SHOWN_TO_STUDENTS = (None, "visible")


class Plugin:
    """Calls `on_error` at the moment of each failure or skip, a subtest's included, while the
    values and the last call are still the ones that failed."""

    def __init__(self) -> None:
        self.on_error: Callable[[BaseException], None] = lambda error: None
        self.is_students: Callable[[Any], bool] = lambda value: False
        self.collection_error: BaseException | None = None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        raised = call.excinfo  # other plugins replace it, and unittest's only sets it now
        report = yield
        raised = raised or call.excinfo
        error = raised.value if raised else None
        if report.failed:
            self.on_error(error or AssertionError(str(report.longrepr)))
        elif report.skipped or hasattr(report, "wasxfail"):
            skipped = SkippedCheck()
            skipped.__cause__ = error
            self.on_error(skipped)
        return report

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Keeps pytest from looking at a file's neighbours each time that it collects one."""
        return collection_path.suffix == ".py" or None

    def pytest_exception_interact(self, call: Any) -> None:
        if call.when == "collect":
            error = call.excinfo.value
            while type(error).__name__ in ("CollectError", "ConftestImportFailure"):
                if not error.__cause__:
                    break
                error = error.__cause__
            self.collection_error = error

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: Any) -> list[Any] | None:
        """Leaves out the student's own tests, which `from work import *` also brings."""
        return [] if self.is_students(obj) else None

    @pytest.fixture
    def tmp_path(self) -> Path:
        """A folder that the student's code can use too."""
        return Path(tempfile.mkdtemp())


def by_key(items: Iterable[Any]) -> dict[Key, Any]:
    """The tests by name and rank. A parameter's text will not do: it may be the student's."""
    ranks: Counter[str] = Counter()
    keyed = {}
    for item in items:
        test = item.nodeid.partition("[")[0]
        keyed[test, ranks[test]] = item
        ranks[test] += 1
    return keyed


def found_test(key: Key, item: Any) -> FoundTest:
    """Describes a test, with the attributes that gradescope-utils' decorators leave on it."""
    function = getattr(item, "function", None)
    summary = (inspect.getdoc(function) or "") if function and function.__doc__ else ""
    weight = getattr(function, "__weight__", None)
    return FoundTest(
        *key,
        case=item.nodeid[len(key[0]) :],
        summary=summary.partition("\n")[0],
        weight=None if weight is None else float(weight),
        hidden=getattr(function, "__visibility__", None) not in _SHOWN_TO_STUDENTS,
    )


def take_credit(function: Any) -> float | None:
    """The share of its points that a test under `@partial_credit` gave, if it gave one."""
    attributes = getattr(getattr(function, "__func__", function), "__dict__", {})
    wrapped = [attributes]
    while "__wrapped__" in wrapped[-1]:
        wrapped.append(getattr(wrapped[-1]["__wrapped__"], "__dict__", {}))
    scores = [layer.pop("__score__") for layer in wrapped if "__score__" in layer]
    if not scores or not attributes.get("__weight__"):
        return None
    return max(0.0, min(1.0, float(scores[0]) / float(attributes["__weight__"])))
