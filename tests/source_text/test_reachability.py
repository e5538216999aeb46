"""Following names from definition to definition."""

import ast

import pytest

from bareme.source_text.reachability import by_name, global_names, names_in, reach, reach_by_name


def reached_lines(text):
    body = ast.parse(text).body
    return [node.lineno for node in reach_by_name(body[-1:], by_name(body), names_in)]


def test_definitions_come_once_each_in_the_order_of_first_mention():
    text = "a = b = c\nc = a\nunused = 1\nd = 2\nd += 1\nprint(d, b, a)"
    assert reached_lines(text) == [6, 4, 5, 1, 2]


def test_a_cycle_ends():
    assert reach([0, 0], lambda n: [(n + 1) % 3]) == [0, 1, 2]


def test_each_definition_of_a_long_chain_is_read_once():
    read = []
    definitions = {str(n): [n] for n in range(50_000)}
    reached = reach_by_name([0], definitions, lambda n: read.append(n) or [str(n + 1), "0"])
    assert reached == read == list(range(50_000))


def test_a_deep_tree_does_not_overflow():
    branches = "".join(f"elif x == {n}: y{n} = z\n" for n in range(600))
    text = f"z = 1\nif x: pass\n{branches}print(y599)"
    assert reached_lines(text) == [603, 2, 1]
    assert {"z", "y599"} <= global_names(ast.parse(text))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("def f(a, b=a):\n c = b + d", {"a", "d"}),
        ("def f():\n global c\n c = 1", {"c"}),
        ("[x + y for x in x]", {"x", "y"}),
        ("lambda a: [a + b + c for b in a]", {"c"}),
    ],
)
def test_local_variables_name_no_global(text, names):
    assert global_names(ast.parse(text)) == names
