"""No two people have the same age, as the task promises."""

from hypothesis import given
from hypothesis import strategies as st
from solution import sort_age

from bareme import same_as_reference

PEOPLE = st.tuples(st.sampled_from("MF"), st.integers(1, 99))


@given(st.lists(PEOPLE, max_size=8, unique_by=lambda person: person[1]))
def test_sort_age(people):
    same_as_reference(sort_age, people)
