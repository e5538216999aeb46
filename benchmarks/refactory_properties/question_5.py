"""Any list of integers, and a k that is no larger than it."""

from hypothesis import given
from hypothesis import strategies as st
from solution import top_k

from bareme import same_as_reference

LISTS = st.lists(st.integers(-9, 9), min_size=1, max_size=10)


@given(LISTS.flatmap(lambda numbers: st.tuples(st.just(numbers), st.integers(0, len(numbers)))))
def test_top_k(case):
    same_as_reference(top_k, *case)
