"""Question 6. Écrivez ici vos tests de `partie_stable`, par exemple avec `assert`.

Write your tests of `partie_stable` here, for example with `assert`.
"""

from partie import partie_stable

# BEGIN EXTRA


def test_smallest_games() -> None:
    assert partie_stable(1)
    assert not partie_stable(2)


def test_stable_games() -> None:
    assert partie_stable(10)
    assert partie_stable(15)
    assert partie_stable(120)


def test_cyclic_games() -> None:
    assert not partie_stable(9)
    assert not partie_stable(12)
    assert not partie_stable(119)


# END EXTRA
