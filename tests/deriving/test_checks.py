"""What is derived from a reference. The tests that come out are run here, on our own answers."""

import contextlib
import io
import sys
import types
from textwrap import dedent

import pytest


def failed_topics(derived, answer):
    """The kinds of derived test that the answer fails."""
    module, screen = types.ModuleType("work"), io.StringIO()
    exec(dedent(answer), vars(module))

    def readouterr():
        text = screen.getvalue()
        screen.seek(screen.truncate(0))
        return types.SimpleNamespace(out=text)

    tests, failed = {}, set()
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(screen):
        patch.setitem(sys.modules, "work", module)
        exec(derived.tests, tests)
        for name in (name for name in tests if name.startswith("test_")):
            fixtures = [types.SimpleNamespace(readouterr=readouterr)]
            try:
                readouterr()
                tests[name](*fixtures[: tests[name].__code__.co_argcount])
            except (Exception, pytest.fail.Exception):
                failed.add(name.split("_")[1])
    return failed


STACK = """
    class f:
        def __init__(self): self.items = []
        def push(self, x): self.items.append(x)
        def pop(self): return self.items.pop()
        def size(self): return len(self.items)
"""
FRACTION = """
    class f:
        def __init__(self, n, d): self.n, self.d = n, d
        def __eq__(self, o): return self.n * o.d == o.n * self.d
        def __add__(self, o): return %s
"""
TREE = """
    class Node:
        def __init__(self, left, value, right):
            self.left, self.value, self.right = left, value, right
    def f(t, x):
        return t is not None and (t.value == x or %s)
"""

# The reference, the teacher's examples, an answer that counts on what they share, a wrong answer.
EXERCISES = {
    "order": (
        "def f(v, x):\n    'v is sorted'\n    return x in v",
        "assert f([1, 4, 6], 4)\nassert not f([2, 3, 8], 5)",
        "import bisect\ndef f(v, x): return v[bisect.bisect_left(v, x):][:1] == [x]",
        "def f(v, x): return x in v[:-1]",
    ),
    "sign": (
        "def f(n):\n    s = 0\n    while n > 0: s, n = s + n % 10, n // 10\n    return s",
        "assert f(123) == 6",
        "def f(n): return sum(map(int, str(n)))",
        "def f(n): return n // 100 + n // 10 % 10 + n % 10 if n > 9 else 0",
    ),
    "square": (
        "def f(m): return sum(row[i] for i, row in enumerate(m) if i < len(row))",
        "assert f([[1, 2], [3, 4]]) == 5",
        "def f(m): return sum(m[i][i] for i in range(len(m[0])))",
        "def f(m): return m[0][0] + m[-1][-1]",
    ),
    "found": (
        "def f(x, v):\n    'x is in v; the items are all different'\n"
        "    return max([i for i in range(len(v)) if v[i] == x] or [-1])",
        "assert f(7, [3, 7, 2]) == 1\nassert f(9, [9, 4]) == 0",
        "def f(x, v): return v.index(x)",
        "def f(x, v): return min(v.index(x), 1)",
    ),
    "bound": (
        "def f(age): return 'adult' if age >= 18 else 'child'",
        "assert f(5) == 'child'\nassert f(40) == 'adult'",
        "def f(age): return ['child', 'adult'][age > 17]",
        "def f(age): return 'adult' if age > 18 else 'child'",
    ),
    "in place": (
        "def f(v): v.reverse()",
        "v = [3, 1, 2]\nf(v)\nassert v == [2, 1, 3]",
        "def f(v):\n    v[:] = v[::-1]\n    return v",
        "def f(v): v[0], v[-1] = v[-1], v[0]",
    ),
    "result alone": (
        "def f(v):\n    v.sort()\n    return v[-1]",
        "assert f([3, 9, 4]) == 9",
        "def f(v):\n    print('debug')\n    return max(v)",
        "def f(v): return max(v[1:] or v)",
    ),
    "argument kept": (
        "def f(v): return sorted(v)",
        "v = [2, 3, 1]\nassert f(v) == [1, 2, 3]\nassert v == [2, 3, 1]",
        "def f(v): return sorted(list(v))",
        "def f(v):\n    v.sort()\n    return v",
    ),
    "printing": (
        "def f(n):\n    for i in range(n): print('*' * (i + 1))",
        "",
        "def f(n): print(*('*' * i + ' ' for i in range(1, n + 1)), sep='\\n')",
        "def f(n):\n    for i in range(n): print('*' * n)",
    ),
    "floats": (
        "def f(prices: list[float]): return {'all': [p + p / 10 for p in prices]}",
        "",
        "def f(prices): return {'all': [p * 1.1 for p in prices]}",
        "def f(prices): return {'all': [round(p * 1.1, 1) for p in prices]}",
    ),
    "chance": (
        "import random\ndef f(): return random.randint(1, 6)",
        "",
        "import random\ndef f(): return 1 + int(6 * random.random())",
        "import random\ndef f(): return random.randrange(1, 6)",
    ),
    "class": (
        STACK,
        "s = f()\ns.push(4)\nassert s.pop() == 4",
        STACK.replace("items", "data")
        .replace("append(x)", "insert(0, x)")
        .replace("a.pop()", "a.pop(0)"),
        STACK.replace("items.pop()", "items.pop(0)"),
    ),
    "equal objects": (
        FRACTION % "f(self.n * o.d + o.n * self.d, self.d * o.d)",
        "assert f(1, 2) + f(1, 3) == f(5, 6)",
        (FRACTION % "f(2 * (self.n * o.d + o.n * self.d), 2 * self.d * o.d)").replace(".d", ".den"),
        FRACTION % "f(5, 6)",
    ),
    "century": (
        "def f(y): return y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)",
        "assert f(2024)\nassert not f(2023)",
        "from calendar import isleap as f",
        "def f(y): return y % 4 == 0",
    ),
    "almost a palindrome": (
        "def f(s): return s == s[::-1]",
        "assert f('kayak')\nassert not f('hello')",
        "def f(s): return list(s) == list(reversed(s))",
        "def f(s): return s[:1] == s[-1:]",
    ),
    "order of a set": (
        "def f(words: list[str]): return list(set(words))",
        "",
        "def f(words): return list(dict.fromkeys(words))",
        "def f(words): return words",
    ),
    "search tree": (
        TREE % "f(t.left, x) or f(t.right, x)",
        "t = Node(Node(None, 2, Node(None, 3, None)), 5, Node(None, 8, None))\n"
        "assert f(t, 5)\nassert not f(t, 4)",
        TREE % "f(t.left if x < t.value else t.right, x)",
        TREE % "f(t.left, x)",
    ),
}


@pytest.mark.parametrize("name", EXERCISES)
def test_a_right_answer_passes_and_a_wrong_one_fails_a_usual_call(deriver, name):
    reference, examples, right, wrong = EXERCISES[name]
    derived = deriver(reference, examples=examples).checks("q")
    assert failed_topics(derived, right) == set()
    assert "usual" in failed_topics(derived, wrong)


def test_each_edge_is_a_draft_of_its_own_unless_the_statement_rules_it_out(deriver):
    reference, examples = "def f(v): return max(v, default=0)", "assert f([3, 9, 4]) == 9"
    from_zero = "def f(v): return max([0, *v])"
    derived = deriver(reference, examples=examples).checks("q")
    assert failed_topics(derived, from_zero) == {"negative"}
    assert failed_topics(derived, "def f(v): return max(v)") == {"empty"}
    assert deriver(reference, examples=examples).checks("q") == derived
    statement = "`f` reçoit une liste non vide d'entiers positifs."
    promised = deriver(reference, examples=examples, statement=statement).checks("q")
    assert failed_topics(promised, "def f(v): return max(v) if max(v) > 0 else 0") == set()


def test_an_edge_is_tried_on_each_argument_and_each_of_its_types(deriver):
    reference = "def f(x, v, w): return sum(item < x for item in (*v, *w))"
    examples = "assert f(9, (-5, 1, 3, 7), [2, 50]) == 5\nassert f(5, [1, 9], (3, 4, 8, 9)) == 3"
    derived = deriver(reference, examples=examples).checks("q")
    for slip in ("x == 0", "v == []", "v == ()", "w == []", "w == ()"):
        wrong = reference.replace("return", f"return -1 if {slip} else")
        assert "empty" in failed_topics(derived, wrong), slip


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("def f(n):\n    while True: pass", "never ends"),
        ("import time\ndef f(n): time.sleep(60)", "slow"),
        ("def f(n): input('Name? ')", "nothing but its prompts"),
        ("import socket\ndef f(name): return socket.socket().bind(('127.0.0.1', 0))", "network"),
        ("seen = []\ndef f(n):\n    seen.append(n)\n    return len(seen)", "came before"),
        ("def f(v): return merge(v) if v[1:] else v", "merge"),
    ],
)
def test_what_cannot_be_derived_is_named(deriver, reference, cause):
    derived = deriver(reference).checks("q")
    assert not derived.tests
    assert cause in derived.remarks[0]


def test_a_rule_is_only_drafted_if_the_reference_keeps_it(deriver):
    statement = "Il est interdit d'utiliser `max` ou `sorted`. Utiliser une boucle while."
    rules = deriver("def f(v): return sorted(v)[-1]", statement=statement).rules("q")
    assert [(r.forbid, r.require, r.draft) for r in rules.values()] == [(["max"], [], True)]


HALF = """
    class Odd(Exception): pass
    def f(n):
        '%s'
        %s
        return n // 2
"""


@pytest.mark.parametrize(
    ("words", "guard", "is_asked"),
    [
        ("", "if n % 2: raise ValueError(n)", True),
        ("", "if n % 2: raise Odd", True),
        ("n must be positive", "if n < 0: raise ValueError(n)", True),
        ("Lève une AssertionError si n est impair.", "assert n % 2 == 0", True),
        ("n is even", "assert n % 2 == 0", False),
    ],
)
def test_an_error_that_the_reference_raises_on_purpose_is_a_draft(deriver, words, guard, is_asked):
    reference = HALF % (words, guard)
    derived = deriver(reference, examples="assert f(4) == 2\nassert f(10) == 5").checks("q")
    assert failed_topics(derived, reference) == set()
    unguarded = failed_topics(derived, "def f(n): return n // 2")
    assert unguarded == ({"errors"} if is_asked else set())
    assert all(table.draft for table in derived.tables.values())


def test_taking_from_an_empty_stack_raises_as_the_reference_does(deriver):
    guard = "\n            if not self.items: raise KeyError\n            return self.items.pop()"
    reference = STACK.replace(" return self.items.pop()", guard)
    derived = deriver(reference, examples="s = f()\ns.push(1)\nassert s.pop() == 1").checks("q")
    assert failed_topics(derived, reference) == set()
    assert failed_topics(derived, STACK) == {"errors"}


def test_methods_whose_names_differ_by_underscores_each_keep_their_test(deriver):
    reference = """
    class Bag:
        def __init__(self): self.items = []
        def add(self, item): self.items.append(item)
        def len(self): return len(self.items)
        def __len__(self): return len(self.items)
    """
    examples = "b = Bag()\nb.add(1)\nassert b.len() == 1\nassert len(b) == 1"
    tests = deriver(reference, "Bag", examples).checks("q").tests
    names = [line for line in tests.splitlines() if line.startswith("def test_")]
    assert len(names) == len(set(names)) > 1
