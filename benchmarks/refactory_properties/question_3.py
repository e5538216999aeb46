"""Any list of small integers. The first occurrence of each stays, in order."""

from hypothesis import given
from hypothesis import strategies as st
from solution import remove_extras

from bareme import same_as_reference


@given(st.lists(st.integers(0, 9), max_size=10))
def test_remove_extras(numbers):
    same_as_reference(remove_extras, numbers)
