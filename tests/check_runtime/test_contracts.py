"""The private API of pytest and Hypothesis that Bareme uses. An upgrade that moves it fails."""

import subprocess
import sys

from courses import ROOT, write

PYTEST = """
import os
from bareme.check_runtime import pytest_api
from bareme.check_runtime.plugin import Plugin, by_key

pytest_api.import_plugins()
plugin, errors = Plugin(), []
plugin.on_error = errors.append
session = pytest_api.start_session(["--capture=sys", "-c", os.devnull], plugin)
assert pytest_api.collect(session, "test_broken.py") == []
assert type(plugin.collection_error) is ZeroDivisionError
items = by_key(pytest_api.collect(session, "test_a.py"))
assert list(items) == [("test_a.py::Test::test_new", 0), ("test_a.py::test_prints", 0)]
method, function = items.values()
method.ihook.pytest_runtest_protocol(item=method, nextitem=function)
assert errors == []
function.ihook.pytest_runtest_protocol(item=function, nextitem=None)
assert pytest_api.take_output(function) == [("call", "stdout", "hi\\n")]
assert [type(error) for error in errors] == [AssertionError]
assert {"_pytest.runner", "_pytest.python"} <= {part.__name__ for part in pytest_api.machinery()}
"""
TESTS = """
import unittest
class Test(unittest.TestCase):
    def test_new(self):
        assert not hasattr(self, "used")
        self.used = True
def test_prints():
    print("hi")
    assert False
"""
HYPOTHESIS = """
import sys
from hypothesis import given, settings, strategies
from bareme.check_runtime import hypothesis_api

hypothesis_api.make_repeatable("home")
def drawn():
    @settings(max_examples=200)
    @given(strategies.integers())
    def test(n): raise AssertionError
    seen = []
    hypothesis_api.with_body(test, lambda n: seen.append(n), shrinks=False)()
    return seen
before = drawn()
import constants
assert len(before) == 200 and drawn() == before
"""


def run(script, folder):
    done = subprocess.run(
        [sys.executable, "-B", "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr + done.stdout


def test_pytest_is_configured_once_then_collects_and_runs(tmp_path):
    run(PYTEST, write(tmp_path, {"test_a.py": TESTS, "test_broken.py": "1 / 0"}))


def test_hypothesis_draws_the_same_whatever_else_is_imported(tmp_path):
    run(HYPOTHESIS, write(tmp_path, {"constants.py": f"NUMBERS = {list(range(7000, 7100))}"}))


def test_no_other_module_uses_their_private_api():
    private = ("from _pytest", "import _pytest", "hypothesis.internal", "_hypothesis_internal")
    users = {
        path.name
        for path in (ROOT / "src").rglob("*.py")
        if any(sign in path.read_text("utf-8") for sign in private)
    }
    assert users == {"pytest_api.py", "hypothesis_api.py"}
