"""At least one birthday, and no two alike."""

from hypothesis import given
from hypothesis import strategies as st
from solution import contains_unique_day, unique_day, unique_month

from bareme import same_as_reference

MONTHS = st.sampled_from(["May", "June", "July", "August"])
DAYS = st.sampled_from(["1", "2", "14", "15", "16"])
BIRTHDAYS = st.lists(st.tuples(MONTHS, DAYS), min_size=1, max_size=8, unique=True).map(tuple)


@given(DAYS, BIRTHDAYS)
def test_unique_day(day, birthdays):
    same_as_reference(unique_day, day, birthdays)


@given(MONTHS, BIRTHDAYS)
def test_unique_month(month, birthdays):
    same_as_reference(unique_month, month, birthdays)


@given(MONTHS, BIRTHDAYS)
def test_contains_unique_day(month, birthdays):
    same_as_reference(contains_unique_day, month, birthdays)
