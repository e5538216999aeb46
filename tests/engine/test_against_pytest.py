"""On wrong programs, each verdict is the one that real pytest gives.

A seed draws the order of the tests, those that are hidden, and the programs. Each program has, for
each part, the right code, a mutant of it, or a mistake of the kind that an imitation would miss.
"""

import ast
import json
import os
import random
import subprocess
import sys
from textwrap import dedent
from typing import NamedTuple

import pytest
from courses import grade, make_course, write

from bareme.source_text.mutants import mutants

PROGRAMS = 10


class Part(NamedTuple):
    right: str
    wrong: list[str]
    tests: list[str]


SHARED_STATE = Part(
    "def evens(xs):\n    return [x for x in xs if x % 2 == 0]",
    [
        "NONE = []\ndef evens(xs):\n    r = NONE\n    r += [x for x in xs if x % 2 == 0]; return r",
        "def evens(xs, r=[]):\n    r.extend(x for x in xs if x % 2 == 0)\n    return r",
        "import functools\nlast = functools.cache(lambda: [])\n"
        "def evens(xs):\n    last().extend(x for x in xs if not x % 2)\n    return last()[:]",
    ],
    ["assert evens([1, 2, 4]) == [2, 4]", "assert evens([6, 7]) == [6]", "assert not evens([])"],
)
CLASSES = Part(
    "class Bag:\n    def __init__(self): self.items = []\n"
    "    def add(self, x): self.items.append(x); return len(self.items)",
    [
        "class Bag:\n    items = []\n    def add(s, x): s.items += [x]; return len(s.items)",
        "class Bag:\n    def __init__(self, items=[]): self.items = items\n"
        "    def add(self, x): self.items.append(x); return len(self.items)",
        "class Bag:\n    __slots__ = ()\n    items = ()\n    def add(self, x): return 1",
    ],
    [
        "assert Bag().add(1) == 1",
        "bag = Bag(); held = bag.items; bag.add(2); assert held == [2]",
        "class Big(Bag):\n        def add(self, x: int): return 2 * super().add(x)\n"
        "    assert Big().add(0) == 2",
    ],
)
ALIASING = Part(
    "def names(table):\n    return list(table)\ndef ordered(xs):\n    return sorted(xs)",
    [
        "def names(table): return table.keys()\ndef ordered(xs): return sorted(xs)",
        "def names(table): return list(table)\ndef ordered(xs): xs.sort(); return xs",
        "def names(table): return [table.popitem()[0]]\ndef ordered(xs): return xs",
    ],
    [
        "d = {'a': 1}; r = names(d); d['b'] = 2; assert list(r) == ['a']",
        "assert ordered(DATA) == [1, 2, 3]",
        "assert DATA == [3, 1, 2] and ordered(DATA) is not DATA",
    ],
)
EXCEPTIONS = Part(
    "def ask():\n    while True:\n        try: return int(input())\n"
    "        except ValueError: print('Again')",
    [
        "def ask():\n    for _ in 'abc':\n        try: return int(input())\n"
        "        except: print('Again')",
        "def ask(): return int(input())",
        "def ask():\n    try: return int(input())\n    except ValueError: raise SystemExit",
    ],
    [
        "with patch('builtins.input', side_effect=['x', '3']): assert ask() == 3",
        "with patch('builtins.input', side_effect=[KeyboardInterrupt, '3']):\n"
        "        with pytest.raises(KeyboardInterrupt): ask()",
    ],
)
ITERATORS = Part(
    "def pairs(xs):\n    xs = list(xs)\n    return [(a, b) for a, b in zip(xs, xs[1:])]",
    [
        "def pairs(xs):\n    xs = list(xs)\n    return zip(xs, xs[1:])",
        "def pairs(xs): return list(zip(xs, list(xs)[1:]))",
        "def pairs(xs):\n    for a in xs:\n        for b in xs: yield a, b",
    ],
    [
        "r = pairs([1, 2, 3]); assert list(r) == list(r) == [(1, 2), (2, 3)]",
        "assert list(pairs(n for n in (4, 5))) == [(4, 5)]",
    ],
)
PRINTING = Part(
    "def greet(name):\n    print('Hello', name)",
    [
        "def greet(name): return 'Hello ' + name",
        "from sys import stdout\ndef greet(name): stdout.write(f'Hello {name}\\n')",
        "import sys\ndef greet(name): print('Hello', name, file=sys.stderr)",
        "import warnings\ndef greet(name): warnings.warn('old'); print('Hello', name)",
        "import logging\ndef greet(name): logging.warning('odd'); print('Hello', name)",
        "import decimal\ndef greet(name): decimal.getcontext().prec = 2; print('Hello', name)",
    ],
    [
        "greet('Ada'); assert capsys.readouterr() == ('Hello Ada\\n', '')",
        "greet('Bo'); assert len(str(Decimal(1) / 3)) > 9",
    ],
)
PARTS = [SHARED_STATE, CLASSES, ALIASING, EXCEPTIONS, ITERATORS, PRINTING]
IMPORTS = """\
from decimal import Decimal
from unittest.mock import patch
import pytest
from work import Bag, ask, evens, greet, names, ordered, pairs
DATA = [3, 1, 2]
"""
REAL_PYTEST = """
import json, os, sys, pytest
class Outcomes:
    passed = {}
    def pytest_runtest_logreport(self, report):
        name = report.nodeid.partition("::test_")[2]
        self.passed[name] = self.passed.get(name, True) and report.passed
options = ["--capture=sys", "--disable-plugin-autoload", "--tb=no", "-pno:cacheprovider"]
for folder in sys.argv[1:]:
    if os.fork() == 0:
        os.chdir(folder)
        pytest.main(options, plugins=[Outcomes()])
        with open("outcomes.json", "w") as file:
            json.dump(Outcomes.passed, file)
        os._exit(0)
    os.wait()
"""


def version_of(part, dice):
    changed = list(mutants(part.right, [ast.parse(part.right)]))
    return dice.choice(dice.choice([[part.right], changed or part.wrong, part.wrong, part.wrong]))


@pytest.fixture(scope="module", params=[1, 2])
def drawn(request, tmp_path_factory):
    """The tests, their settings, the programs, and whether real pytest passes each test."""
    if not hasattr(os, "fork"):
        pytest.skip("a new pytest for each program would take too long")
    dice, folder = random.Random(request.param), tmp_path_factory.mktemp("pytest")
    bodies = [body for part in PARTS for body in part.tests]
    dice.shuffle(bodies)
    tests = IMPORTS + "".join(f"def test_{n}(capsys):\n    {b}\n" for n, b in enumerate(bodies))
    hidden = "".join(f"checks.test_{n}.hidden = true\n" for n in dice.sample(range(len(bodies)), 4))
    programs = {
        f"s{number:02}": "\n".join(version_of(part, dice) for part in PARTS)
        for number in range(PROGRAMS)
    }
    for name, program in programs.items():
        write(folder / name, {"work.py": program, "test_ex.py": tests})
    command = [sys.executable, "-c", dedent(REAL_PYTEST), *programs]
    subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=300)
    passes = {name: json.loads((folder / name / "outcomes.json").read_bytes()) for name in programs}
    return tests, hidden, programs, passes


@pytest.mark.parametrize("has_reference", [True, False], ids=["reference", "alone"])
def test_each_verdict_is_pytests(tmp_path, drawn, has_reference):
    tests, hidden, programs, passes = drawn
    reference = "\n".join(part.right for part in PARTS) if has_reference else None
    marks = grade(make_course(tmp_path, tests, reference, programs, hidden))
    ours = {
        name: {test: verdict == "pass" for test, verdict in report.verdicts.items()}
        for name, report in marks.items()
    }
    assert ours == passes
    assert {name: m.score for name, m in marks.items()} == {
        name: sum(outcomes.values()) for name, outcomes in passes.items()
    }
    assert len({tuple(outcomes.values()) for outcomes in passes.values()}) > PROGRAMS // 2
