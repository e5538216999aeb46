"""The two blanks are marked apart: two checks read `courant`, and two read `precedents`."""

from bareme import reference
from games import game_after
from hypothesis import given, settings
from hypothesis import strategies as st

from partie import Partie


def test_first_turns():
    """Each turn gives the next state"""
    game = Partie(5)
    for state in [1, 4], [2, 3], [1, 2, 2], [1, 1, 3], [2, 3]:
        game.suivante()
        assert game.courant == state


@settings(max_examples=10)
@given(st.lists(st.integers(1, 20), min_size=1, max_size=7).map(sorted))
def test_turn_from_any_state(piles):
    """A turn is right from any state"""
    game, model = Partie(sum(piles)), reference.Partie(sum(piles))
    game.courant, model.courant = list(piles), list(piles)
    game.suivante()
    model.suivante()
    assert game.courant == model.courant


def test_history():
    """The state that was left goes at the end of `precedents`"""
    game = Partie(15)
    game.suivante()
    assert game.precedents == [[15]]
    game.courant = [1, 14]
    game.suivante()
    assert game.precedents == [[15], [1, 14]]


def test_history_with_repeats():
    """`precedents` also keeps a state that comes back"""
    game = game_after(2, turns=2)
    game.suivante()
    assert game.precedents == [[2], [1, 1], [2]]
    game = game_after(1, turns=1)
    game.suivante()
    assert game.precedents == [[1], [1]]
