"""`bareme verify` on the built-in exercises."""

import re
import subprocess
import sys

import pytest
from exercises.builtin_marks import POINTS, ROOT

# The statement says that these are not marked: what `move` returns, and running the window.
UNMARKED = {"klotski": {"return False", "return True", "self.loop()"}}


@pytest.mark.parametrize("exercise", POINTS)
def test_every_mutant_of_stated_behaviour_loses_points(exercise):
    command = [sys.executable, "-m", "bareme", "verify", "--course", ROOT, "--lang", "en"]
    result = subprocess.run(
        [*command, "--exercise", exercise], capture_output=True, encoding="utf-8", errors="replace"
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(re.search(r"(\d+) of \d+ mutants", result.stdout)[1]) > 15
    changed_lines = re.findall(r"^ +- +(.+?)\s*$", result.stdout, flags=re.MULTILINE)
    assert set(changed_lines) == UNMARKED.get(exercise, set())
