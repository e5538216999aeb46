"""Right and wrong versions of `partie_stable`, to run the students' tests against."""

from math import isqrt

INPUTS = [(nb_cartes,) for nb_cartes in range(-10, 5101)]
_LARGEST_PLAYED = 60


def is_specified(nb_cartes: object) -> bool:
    return isinstance(nb_cartes, int) and nb_cartes >= 1


def by_formula(nb_cartes: int) -> bool:
    """n is triangular when 8n + 1 is a square."""
    return nb_cartes >= 1 and isqrt(8 * nb_cartes + 1) ** 2 == 8 * nb_cartes + 1


def by_staircase(nb_cartes: int) -> bool:
    height = isqrt(2 * abs(nb_cartes))
    return height * (height + 1) // 2 == nb_cartes


def by_playing(nb_cartes: int) -> bool:
    if not 1 <= nb_cartes <= _LARGEST_PLAYED:
        return by_formula(nb_cartes)
    state, seen = (nb_cartes,), []
    while state not in seen:
        seen.append(state)
        state = tuple(sorted([len(state), *(pile - 1 for pile in state if pile > 1)]))
    return state == seen[-1]


def always_stable(nb_cartes: int) -> bool:
    return True


def always_cyclic(nb_cartes: int) -> bool:
    return False


def odd_always_cyclic(nb_cartes: int) -> bool:
    return nb_cartes % 2 == 0 and by_formula(nb_cartes)


def even_always_cyclic(nb_cartes: int) -> bool:
    return nb_cartes % 2 == 1 and by_formula(nb_cartes)


def odd_always_stable(nb_cartes: int) -> bool:
    return nb_cartes % 2 == 1 or by_formula(nb_cartes)


def even_always_stable(nb_cartes: int) -> bool:
    return nb_cartes % 2 == 0 or by_formula(nb_cartes)


def wrong_on_smallest(nb_cartes: int) -> bool:
    return nb_cartes != 1 and by_formula(nb_cartes)


def shortest_cycle_is_stable(nb_cartes: int) -> bool:
    return nb_cartes == 2 or by_formula(nb_cartes)


def gives_up_early(nb_cartes: int) -> bool:
    """Stops after 20 turns, which is enough for 21 cards and not for 28."""
    return nb_cartes < 28 and by_formula(nb_cartes)
