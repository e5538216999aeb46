"""What a few words of a statement tell."""

import pytest

from bareme import about, any_order
from bareme.exercises.deriving.statement import order_of_result, rules_in
from bareme.exercises.deriving.subjects import passage_about


@pytest.mark.parametrize(
    ("words", "forbid", "require"),
    [
        ("Use recursion.", [], ["recursion"]),
        ("You MUST use recursion; sum() is forbidden.", ["sum"], ["recursion"]),
        ("Il est interdit d'utiliser max.", ["max"], []),
        ("Il est interdit d’utiliser les fonctions min et max", ["min", "max"], []),
        ("You are not allowed to use sort and sorted.", ["sort", "sorted"], []),
        ("Écrire une fonction récursive, sans boucle.", ["loop"], ["recursion"]),
        ("Do not use a while loop.", ["while"], []),
        ("On n'utilisera pas la méthode count.", ["count"], []),
        ("L'usage de `reversed` est interdit.", ["reversed"], []),
        ("Reverse the list without using slices or `list.reverse()`.", ["slice", "reverse"], []),
        ("Compute it without recursion.", ["recursion"], []),
        ("À l'aide d'une boucle for, calculer la somme.", [], ["for"]),
        ("You may use recursion.", [], []),
        ("Écrire une fonction non récursive.", [], []),
        ("Return the sum of the list, without the max.", [], []),
        ("Renvoie la liste sans doublon.", [], []),
        (">>> f('do not use max()')\n3", [], []),
    ],
)
def test_rules(words, forbid, require):
    rules = list(rules_in(words))
    assert [name for rule in rules for name in rule.forbid] == forbid
    assert [name for rule in rules for name in rule.require] == require


@pytest.mark.parametrize(
    ("words", "order"),
    [
        ("The divisors of n, in any order.", "free"),
        ("Les diviseurs de n. L'ordre n'a pas d'importance.", "free"),
        ("Renvoie les clés, dans un ordre quelconque.", "free"),
        ("The order of the words does not matter.", "free"),
        ("Sorts a list whose items come in any order.", "doubtful"),
        ("The divisors of n, in increasing order.", "fixed"),
    ],
)
def test_order(words, order):
    assert order_of_result(words) == order


def test_a_paragraph_is_about_the_last_function_named():
    statement = "No `import`.\n\nWrite `f(x)`.\n\nUse recursion.\n\nWrite `g`.\n\nAny order."
    assert passage_about(statement, "g", ["f", "g"]) == "No `import`.\n\nWrite `g`.\n\nAny order."


@pytest.mark.parametrize(
    ("actual", "expected", "is_equal"),
    [
        ({"a": [(0.1 + 0.2, 1)]}, about({"a": [(0.3, 1)]}), True),
        ({0.1 + 0.2}, about({0.3}), True),
        (110.00000000000001, about(110), True),
        (110.1, about(110.0), False),
        (1e-17, about(0), True),
        (3.2e-19, about(1.6e-19), False),
        (10**20 + 1, about(10**20), False),
        ((0.3,), about([0.3]), False),
        ("0.30000000000000004 m", about("0.3 m"), True),
        ("3.5", about("3.50"), False),
        (1.414, about(2**0.5, within=1e-3), True),
        ([2, 0.1 + 0.2], any_order([0.3, 2]), True),
        ([1, 1, 2], any_order([1, 2, 2]), False),
        ([(2, 1)], any_order([(1, 2)]), False),
        (None, any_order([]), False),
    ],
)
def test_comparisons(actual, expected, is_equal):
    assert (actual == expected) is is_equal
