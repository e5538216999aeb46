"""Each check has a stable game and another, so that a constant answer earns nothing."""

from games import game_after, read_as


def test_repeated_state():
    """A state that has just repeated is stable, and a state on the way is not"""
    assert read_as(True, game_after(3, turns=2).est_stable()) == True
    assert read_as(False, game_after(6, turns=1).est_stable()) == False
    assert read_as(False, game_after(6, turns=2).est_stable()) == False
    assert read_as(True, game_after(6, turns=6).est_stable()) == True


def test_cycle_is_not_stable():
    """A cycle is not a stable state"""
    assert read_as(False, game_after(2, turns=2).est_stable()) == False
    assert read_as(False, game_after(5, turns=6).est_stable()) == False
    assert read_as(True, game_after(3, turns=3).est_stable()) == True


def test_fresh_game():
    """A game is never stable before its first turn"""
    assert read_as(False, game_after(3, turns=0).est_stable()) == False
    assert read_as(False, game_after(1, turns=0).est_stable()) == False
    assert read_as(True, game_after(1, turns=1).est_stable()) == True


def test_looks_back():
    """A state is stable once it has repeated, not before"""
    assert read_as(False, game_after(3, turns=1).est_stable()) == False
    assert read_as(True, game_after(3, turns=2).est_stable()) == True


def test_asking_changes_nothing():
    """Asking does not change the game"""
    game = game_after(5, turns=1)
    assert read_as(False, game.est_stable()) == False
    assert game.precedents == [[5]]
    assert game.courant == [1, 4]
    game = game_after(3, turns=2)
    assert read_as(True, game.est_stable()) == True
    assert game.precedents == [[3], [1, 2]]
    assert game.courant == [1, 2]


def test_longer_games():
    """Longer games"""
    assert read_as(False, game_after(15, turns=4).est_stable()) == False
    assert read_as(True, game_after(15, turns=11).est_stable()) == True
    assert read_as(False, game_after(12, turns=12).est_stable()) == False
