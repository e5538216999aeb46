"""The only module that uses pytest's private API. tests/check_runtime/test_contracts.py pins it.

pytest has no public way to configure itself once and then collect and run later, in other
processes, and that is where nearly all of its start-up time goes.
"""

import contextlib
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

import pytest
from _pytest.config import _prepareconfig, default_plugins
from _pytest.logging import _FileHandler

from bareme.check_runtime.no_settings import NO_SETTINGS

_UNUSED_PLUGINS = """
    cacheprovider faulthandler junitxml doctest pastebin stepwise setuponly setupplan
    unraisableexception threadexception
""".split()


def import_plugins() -> None:
    """Imports pytest's own plugins, before a process is confined or forked."""
    for name in default_plugins:
        __import__(f"_pytest.{name}")


def start_session(options: Sequence[str], plugin: object) -> pytest.Session:
    """A session for the working folder that prints nothing, and has collected nothing yet."""
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    common = ["--rootdir=.", "--confcutdir=.", "--assert=plain", "-qq", "--tb=no"]
    common += ["--disable-plugin-autoload", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
    common += ["-c", NO_SETTINGS]  # unless the options name a file of settings
    config = _prepareconfig([*common, *options], [plugin])
    session = pytest.Session.from_config(config)
    config._do_configure()
    config.hook.pytest_sessionstart(session=session)
    config.pluginmanager.unregister(name="terminalreporter")
    return session


def close_log_files() -> None:
    """Closes the null device that each session logs to, which a snapshot would not keep open."""
    for handler in gc.get_objects():
        if isinstance(handler, _FileHandler) and handler.stream:
            handler.stream.close()
            handler.setLevel(logging.CRITICAL + 1)
            handler.stream = io.StringIO()  # type: ignore[assignment]


def collect(session: pytest.Session, file: str) -> list[Any]:
    """Collects the tests of one file. A broken file would stop any collected with it."""
    items: list[Any] = []
    with contextlib.suppress(pytest.UsageError):  # the plugin has been told why
        items += session.perform_collect([file])
    for item in items:  # we word failures, and pytest's wording can take longer than the test
        item.repr_failure = item._repr_failure_py = lambda *_, **__: "failed"
    return items


def take_output(item: Any) -> list[tuple[str, str, str]]:
    """What pytest captured of a test that has run: the stage, the stream and the text."""
    sections, item._report_sections = item._report_sections, []
    return list(sections)


def machinery() -> list[Any]:
    """The modules and classes that stand between a failed assertion and its report."""
    names = "runner python unittest outcomes reports python_api raises skipping".split()
    modules = [sys.modules[name] for n in names if (name := f"_pytest.{n}") in sys.modules]
    return [pytest, pytest.Function, pytest.TestReport, pytest.CallInfo, *modules]
