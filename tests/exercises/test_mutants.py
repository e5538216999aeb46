"""`bareme verify` on the built-in exercises."""

import re

import pytest
from courses import bareme
from exercises.builtin_marks import POINTS, ROOT

# The statement says that these are not marked: what `move` returns, and running the window.
UNMARKED = {"klotski": {"return False", "return True", "self.loop()"}}


@pytest.mark.slow
@pytest.mark.parametrize("exercise", POINTS)
@pytest.mark.repeat
def test_every_mutant_of_stated_behaviour_loses_points(exercise):
    result = bareme("verify", "--course", ROOT, "--exercise", exercise)
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(re.search(r"(\d+) of \d+ mutants", result.stdout)[1]) > 15
    changed_lines = re.findall(r"^ +- +(.+?)\s*$", result.stdout, flags=re.MULTILINE)
    assert set(changed_lines) == UNMARKED.get(exercise, set())
