from hypothesis import given, settings
from hypothesis import strategies as st

from udice import udice


def as_tuple(weights):
    return tuple(weights) if isinstance(weights, list) else weights


def test_weights():
    """Each die keeps its own weights, in order"""
    first, second = udice(1, 3), udice(2, 0, 1)
    assert as_tuple(first.weights) == (1, 3)
    assert as_tuple(second.weights) == (2, 0, 1)
    assert as_tuple(udice(5).weights) == (5,)


def test_size():
    """`size` is the number of faces"""
    assert udice(1, 3).size == 2
    assert udice(2, 0, 2).size == 3


def test_total():
    """`total` is the sum of the weights"""
    assert udice(1, 3).total == 4
    assert udice(3, 0, 3).total == 6


def test_default_die():
    """With no argument, there are six faces of weight 1"""
    die = udice()
    assert as_tuple(die.weights) == (1, 1, 1, 1, 1, 1)
    assert die.size == 6
    assert die.total == 6


@settings(max_examples=8)
@given(st.lists(st.integers(0, 20), min_size=1, max_size=12).filter(any))
def test_any_die(weights):
    """Any weights"""
    die = udice(*weights)
    assert as_tuple(die.weights) == tuple(weights)
    assert die.size == len(weights)
    assert die.total == sum(weights)
