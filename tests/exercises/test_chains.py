"""Reading states out of text that is meant to be slow or odd to read."""

import pytest
from exercises.builtin_modules import load


@pytest.fixture(scope="module")
def chains():
    return load("graders/partie/chains.py")


@pytest.mark.parametrize("junk", ["1 ", "1,", "[1 ", "[", "-", "->", "~~a", " ", "\n", "étape "])
def test_states_are_found_around_a_long_run_of_anything(chains, junk):
    text = "[10] -> [1, 9] -> [2, 8] x " + junk * (19_000 // len(junk)) + " x [3]"
    states = [mention.state for mention in chains.mentions(text)]
    assert states == [(10,), (1, 9), (2, 8), (3,)]


def test_an_overlong_answer_is_not_read(chains):
    assert chains.mentions("[10] -> " * 3_000) == []
    assert chains.mentions(chains.with_brackets("10 -> " * 300_000)) == []


def test_a_huge_number_is_not_a_state(chains):
    assert [m.state for m in chains.mentions(f"[10] -> [{'9' * 5_000}]")] == [(10,)]
