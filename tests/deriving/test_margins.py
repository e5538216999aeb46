"""A new check takes the margin of its own question's tests, and not that of another's."""

import msgspec
import pytest

from bareme.exercises.deriving.question import Deriver
from bareme.exercises.deriving.typed_calls import check_for
from bareme.grading.engine.preparing.stages import prepare
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Exercise

REFERENCE = b"""
def estimate(n): return 3 + 1 / n
def half(n): return n / 2
"""
TESTS = b"""
from lab import estimate, half
from pytest import approx

def test_estimate():
    assert estimate(7) == approx(3.14, abs=0.5)

def test_half():
    assert half(4) == 2
"""
QUESTIONS = {
    name: QuestionSpec(defines=[f"lab.{name}"], tests=[f"test_{name}"])
    for name in ("estimate", "half")
}
EXERCISE = Exercise(
    "lab",
    Definition("Lab", ["lab.py"], questions=QUESTIONS),
    grader={"test_lab.py": TESTS},
    reference={"lab.py": REFERENCE},
    template={},
)


@pytest.mark.parametrize(
    ("question", "expected"), [("half", "about(0.5)"), ("estimate", "about(4.0, within=0.5)")]
)
def test_a_typed_call(question, expected):
    check = check_for(msgspec.msgpack.encode(EXERCISE), question, f"{question}(1)")
    assert check.body == f"assert {question}(1) == {expected}"


def test_derived_calls():
    deriver = Deriver(prepare(EXERCISE))
    assert "assert half(1) == about(0.5)\n" in deriver.checks("half").tests
    assert "assert estimate(1) == about(4.0, within=0.5)\n" in deriver.checks("estimate").tests
