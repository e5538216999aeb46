"""The data set gives this task a title alone. Its cases are strictly increasing lists or tuples."""

from hypothesis import given
from hypothesis import strategies as st
from solution import search

from bareme import same_as_reference

NUMBERS = st.integers(-10, 10)
INCREASING = st.lists(NUMBERS, unique=True, max_size=8).map(sorted)


@given(NUMBERS, INCREASING | INCREASING.map(tuple))
def test_search(x, sequence):
    same_as_reference(search, x, sequence)
