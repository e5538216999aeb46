"""Each check has a stable game and a cyclic one, so that a constant answer earns nothing."""

from bareme import reference
from games import read_as
from hypothesis import example, given, settings
from hypothesis import strategies as st

from partie import partie_stable


def test_statement_games():
    """6 cards end in a stable state, and 5 in a cycle"""
    assert read_as(True, partie_stable(6)) == True
    assert read_as(False, partie_stable(5)) == False


def test_smallest_games():
    """The smallest games"""
    assert read_as(True, partie_stable(1)) == True
    assert read_as(False, partie_stable(2)) == False
    assert read_as(True, partie_stable(3)) == True
    assert read_as(False, partie_stable(4)) == False


@settings(max_examples=5)
@given(st.integers(7, 30))
@example(9)
@example(10)
def test_any_game(cards):
    """Any number of cards"""
    expected = reference.partie_stable(cards)
    assert read_as(expected, partie_stable(cards)) == expected


def test_long_game():
    """A game is played to its end, however long"""
    assert read_as(False, partie_stable(27)) == False
    assert read_as(True, partie_stable(120)) == True


def test_other_games():
    """Other games"""
    assert read_as(False, partie_stable(12)) == False
    assert read_as(True, partie_stable(15)) == True
    assert read_as(True, partie_stable(21)) == True
