"""What remains of a grader's sources holds nothing hidden, and still runs."""

import subprocess
import sys
from textwrap import dedent

import pytest

from bareme.model.recording import PlannedCheck
from bareme.source_text.public_tests.cutting import public_modules
from bareme.support.errors import UserError


def cut(sources, public, hidden):
    grader = {n: s if isinstance(s, bytes) else dedent(s).encode() for n, s in sources.items()}
    checks = [PlannedCheck(id, "q", "", 1, hidden=id in hidden) for id in [*public, *hidden]]
    return {name: data.decode() for name, data in public_modules(grader, checks)[0].items()}


GRADER = {
    "conftest.py": """
        import pytest

        @pytest.fixture
        def board(size):
            return [0] * size

        @pytest.fixture(name="size")
        def _size():
            return 3

        @pytest.fixture
        def secret_board():
            return "SECRET"

        @pytest.fixture(autouse=True)
        def environment(monkeypatch):
            monkeypatch.setenv("READY", "yes")
    """,
    "helpers.py": """
        FACTOR = 2
        secret_factor = 77

        def double(n):
            return FACTOR * n

        def secret_answer():
            return secret_factor
    """,
    "tools/__init__.py": "",
    "tools/shapes.py": "SIDES = 4\nSECRET_SIDES = 5\n",
    "starred.py": "SHOWN = 1\nSECRET_STAR = 2\n",
    "secret_data.py": "VALUES = [1]\n",
    "unused_secret.py": "print('SECRET')\n",
    "test_secret_file.py": "def test_alone():\n    assert 'SECRET'\n",
    "test_functions.py": '''
        """Public words."""
        import os
        import pytest
        import secret_data
        from helpers import (
            double,  # SECRET remark in an import
            secret_answer,
        )
        from starred import *
        from tools import shapes

        CASES = [1]; SECRET_CASES = [9]
        CASES.append(2)
        for extra in (3, 4):
            CASES.append(extra)
        SECRET_CASES += [8]
        SECRET_CASES.append(7)
        SECRET_TABLE = {}
        SECRET_TABLE.setdefault("a", []).append(6)
        assert len(SECRET_CASES) == 3
        expected = "SECRET, though a public test has a variable of this name"
        RULES = []

        def rule(function):
            RULES.append(function)

        @rule
        def positive(n):
            return n > 0

        def forgotten():
            return SECRET_CASES

        # ---- SECRET section ----

        # SECRET above
        @pytest.mark.parametrize("n", SECRET_CASES)
        def test_hidden(n, secret_board):  # SECRET beside
            assert secret_answer() and secret_data.VALUES and expected
            assert shapes.SECRET_SIDES and SECRET_STAR

            # SECRET below

        # A public comment
        @pytest.mark.parametrize("n", CASES)
        def test_public(n, board):
            expected = n + n
            assert double(n) == expected and board == [0, 0, 0] and os.environ["READY"]
            assert shapes.SIDES == 4 and SHOWN and [rule(n) for rule in RULES] == [True]

        def test_last():
            assert "SECRET"
        # SECRET at the end

        if __name__ == "__main__":
            test_last()
    ''',
    "test_classes.py": """
        import unittest

        class Shared:
            def test_inherited(self):
                assert self.value

        class TestShown(Shared):
            value = 1

        class TestSecret(Shared):
            value = "SECRET"

        class Mixed(
            unittest.TestCase
        ):
            # SECRET first
            def test_hidden(self):
                self.secret_helper()

            maxDiff = None
            SECRET_TABLE = {1: 2}
            LIMIT = 5

            def setUp(self):
                self.start = self.LIMIT

            def secret_helper(self):
                return self.SECRET_TABLE

            def helper(self):
                return self.start

            def test_shown(self):
                self.assertEqual((self.helper(), self.maxDiff), (5, None))

        class TestEmptied(Shared):
            value = 2

            def test_hidden(self):
                assert "SECRET"
    """,
}
PUBLIC = [
    *(f"test_functions.py::test_public[{n}]" for n in (1, 2, 3, 4)),
    "test_classes.py::TestShown::test_inherited",
    "test_classes.py::TestEmptied::test_inherited",
    "test_classes.py::Mixed::test_shown",
]
HIDDEN = [
    "test_functions.py::test_hidden[9]",
    "test_functions.py::test_last",
    "test_secret_file.py::test_alone",
    "test_classes.py::TestSecret::test_inherited",
    "test_classes.py::TestEmptied::test_hidden",
    "test_classes.py::Mixed::test_hidden",
]


def test_nothing_hidden_remains():
    files = cut(GRADER, PUBLIC, HIDDEN)
    lines = [line for name, text in files.items() for line in [name, *text.split("\n")]]
    assert [line for line in lines if "secret" in line.lower()] == []
    assert "# A public comment\n@pytest.mark" in files["test_functions.py"]


def test_exactly_the_public_tests_remain_and_pass(tmp_path):
    for name, text in cut(GRADER, PUBLIC, HIDDEN).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "-rp", "--rootdir", "."]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    passed = [line[7:] for line in done.stdout.splitlines() if line.startswith("PASSED ")]
    assert sorted(passed) == sorted(PUBLIC)


def test_sources_are_untouched_when_nothing_is_hidden():
    source = "import helper\nUNUSED = 1\ndef test_a():\n    helper.f()\n"
    grader = {"test_a.py": source, "helper.py": "def f(): ...\ndef g(): ...\n", "draft.py": "x = ("}
    assert cut(grader, ["test_a.py::test_a"], []) == {
        "test_a.py": source,
        "helper.py": grader["helper.py"],
    }


def test_a_legacy_encoding_becomes_utf8():
    source = "# coding: cp1252\r\ndef test_a():\r\n    'été'\r\ndef test_b():\r\n    'caché'\r\n"
    files = cut({"t.py": source.encode("cp1252")}, ["t.py::test_a"], ["t.py::test_b"])
    assert files == {"t.py": "# coding: utf-8\ndef test_a():\n    'été'\n"}


@pytest.mark.parametrize(
    ("source", "public", "hidden", "cause"),
    [
        ("def test_a(n): ...", "test_a[1]", "test_a[2]", "both hidden and public cases"),
        ("def test_b(): ...\ndef test_a(): test_b()", "test_a", "test_b", "a public test uses it"),
        ("def test_a(): ...\nglobals().update(test_b=test_a)", "test_a", "test_b", "of its own"),
    ],
)
def test_a_hidden_test_that_cannot_be_cut_is_refused(source, public, hidden, cause):
    with pytest.raises(UserError, match=cause):
        cut({"t.py": source}, [f"t.py::{public}"], [f"t.py::{hidden}"])


def test_a_module_that_is_given_whole_keeps_all_that_it_imports():
    grader = {
        "tools/__init__.py": "from .used import a\nfrom .unused import b\n",
        "tools/used.py": "a = 1\n",
        "tools/unused.py": "b = 2\n",
        "draft.py": "c = 3\n",
        "test_a.py": "from tools import a\ndef test_a(): assert a\n",
    }
    assert set(cut(grader, ["test_a.py::test_a"], [])) == grader.keys() - {"draft.py"}
