"""`forbid` and `require` follow aliases, and are not misled by namesakes."""

import ast

import pytest

from bareme.source_text.constructs import meanings
from bareme.source_text.constructs.uses import AnswerCode

STACK = "class Stack:\n def size(self):\n  for _ in self.items: pass\n"
NODE = "class N:\n def __init__(s, left=None): s.left = left\n"

# The construct, the code that answers, and the file. `f` or `N.name` is the answer.
USES = [
    ("sorted", "f", "f = lambda l: sorted(l)"),
    ("sorted", "f", "f = sorted"),
    ("int", "f", "def f(text) -> int:\n n: int = int(text)"),
    ("sorted", "f", "a, b = 1, sorted\ndef f(l): return b(l)"),
    ("sorted", "f", "def f(l, sorted=sorted): return sorted(l)"),
    ("sorted", "f", "sorted = sorted\ndef f(l): return sorted(l)"),
    ("sorted", "f", "s = sorted\ndef sorted(l): return s(l)\nf = sorted"),
    ("sorted", "f", "from builtins import sorted as s\ndef f(l): return s(l)"),
    ("sorted", "f", "import builtins\ndef sorted(l): return builtins.sorted(l)\nf = sorted"),
    ("sorted", "f", "def g():\n def sorted(l): pass\ndef f(l): return sorted(l)"),
    ("sorted", "f", "def f(l):\n [sorted for sorted in l]\n return sorted(l)"),
    ("sorted", "f", "if True:\n def f(l): return sorted(l)"),
    ("sorted", "f", "T = {}\nT['a'] = sorted\ndef f(l): return T['a'](l)"),
    ("sorted", "f", "def g():\n global s\n s = sorted\ndef f(l): return s(l)"),
    ("sorted", "f", "def d(g): return lambda l: sorted(l)\n@d\ndef f(l): pass"),
    ("sorted", "f", "def f(l): return sorted(l)\nold = f\ndef f(l): return old(l)"),
    ("sorted", "f", "def f(l): return eval('sorted(l)')"),
    ("sorted", "f", "def f(l): return __builtins__['sorted'](l)"),
    ("sorted", "f", "from own import g as f"),
    ("sorted", "f", "from own import *\ndef f(l): return g(l)"),
    ("sorted", "f", "import own as o\ndef f(l): return o.g(l)"),
    ("sorted", "f", "class A:\n def __init__(s, l): s.l = sorted(l)\ndef f(l): return A(l).l"),
    ("sorted", "f", "class A:\n def __len__(s): return sorted([])\ndef f(): return len(A())"),
    ("sorted", "N", "class N:\n def m(self): return sorted([])"),
    ("sorted", "N.m", "class B:\n def m(self): return sorted([])\nclass N(B): pass"),
    ("sorted", "N.m", "class N:\n def sorted(self): pass\n def m(self): return sorted([])"),
    ("sorted", "N.m", "class N: pass\nsetattr(N, 'm', lambda self: sorted([]))"),
    ("sorted", "", "class N:\n def m(self):\n  def g(): return sorted([])\n  return g()"),
    ("sort", "f", "def sort(l): l.sort()\ndef f(l): sort(l)"),
    ("sort", "f", "def f(l): list.sort(l)"),
    ("sort", "f", "def f(l): getattr(l, 'sort')()"),
    ("sort", "N.sort", "class N:\n def __init__(s): s.l = []\n def sort(s): s.l.sort()"),
    ("sort", "N.sort", "class N(list):\n def sort(s): super().sort()"),
    ("heapq", "f", "from heapq import *\ndef f(l): heapify(l)"),
    ("heapq", "f", "def f(l): __import__('heapq').heapify(l)"),
    ("sqrt", "f", "from math import *\ndef f(x): return sqrt(x)"),
    ("import", "f", "import math as m\ndef f(x): return m.pi"),
    ("in", "f", "def f(x): return x not in []"),
    ("loop", "f", "f = lambda l: [x for x in l]"),
    ("recursion", "f", "f = lambda n: n and f(n - 1)"),
    ("recursion", "f", "def f(n): return n and g(n - 1)\ng = f"),
    ("recursion", "f", "def g(n): return n and g(n - 1)\nf = g"),
    ("recursion", "f", "def f(n): return g(n)\ndef g(n): return n and f(n - 1)"),
    ("recursion", "f", "def f(t): return max(t, key=f)"),
    ("recursion", "f", "def f(t): return list(map(lambda c: f(c), t))"),
    ("recursion", "f", "def f(n):\n g = lambda k: k and g(k - 1)\n return g(n)"),
    ("recursion", "N.size", NODE + " def size(s): return s.left.size()\n" + STACK),
    ("recursion", "N.size", NODE + " def size(s): return sum(map(N.size, s.left))"),
    ("recursion", "N.size", NODE + "def size(s): return s.left.size()\nN.size = size"),
    ("recursion", "N.size", NODE + " @property\n def size(s): return s.left.size"),
    ("recursion", "N.insert", NODE + " def insert(s, x):\n  s.left.insert(x)\n  s.left = N()"),
    ("recursion", "N.__init__", "class N:\n def __init__(s, n): s.left = n and N(n - 1)"),
]
NAMESAKES = [
    ("sorted", "f", "def sorted(l): return l\ndef f(l): return sorted(l)"),
    ("sorted", "f", "sorted = lambda l: l\ndef f(l): return sorted(l)"),
    ("sorted", "f", "def f(l): return sorted(l)\ndef f(l): return l and f(l[1:])"),
    ("sorted", "", "def f(l): return sorted(l)\ndef f(l): return l"),
    ("sorted", "f", "def g(): return sorted([])\ndef f(g): return g"),
    ("sorted", "f", "from own import *\ndef f(l): return l"),
    ("sorted", "f", "x = [1]\ndef f(): return x\nif __name__ == '__main__': x = sorted(x)"),
    ("sorted", "f", "class A:\n def m(s): s.l = sorted([])\ndef f(): return A().l"),
    ("sort", "f", "class A:\n def sort(s): pass\ndef f(): A().sort()"),
    ("sort", "f", "import own\ndef f(): own.sort()"),
    ("sort", "f", "from own import sort\ndef f(): sort()"),
    ("int", "f", "def f(text: int) -> int: return 1"),
    ("set", "f", "def f(l):\n seen: set[int] = {1}\n return seen"),
    ("min", "f", "def f(l):\n match l:\n  case [min, *_]: return min"),
    ("max", "f", "def f(l):\n [(max := x) for x in l]\n return max"),
    ("sum", "f", "sum = 0\ndef f(): return sum"),
    ("max", "N.m", "class N:\n def __init__(s): s.max = 1\n def m(s, o): return s.max + o.max"),
    ("sqrt", "f", "from math import floor, sqrt\ndef f(x): return floor(x)"),
    ("math", "f", "from math import *\ndef f(x): return abs(x)"),
    ("for", "N.m", "class N:\n def m(s): return N()\n def __str__(s): [x for x in s]"),
    ("recursion", "f", "import numpy\ndef f(l): return numpy.f(l)"),
    ("recursion", "f", "def f(n):\n f.calls += 1\n return f"),
    ("recursion", "f", "def f(f): return f()"),
    ("recursion", "f", "def f(n):\n def unused(): unused()\n return n"),
    ("recursion", "N.size", "def size(n): pass\nclass N:\n def size(s): return size(s)"),
    ("recursion", "N.size", STACK + "class N:\n def size(s):\n  p = Stack()\n  return p.size()"),
    ("recursion", "N.size", "from given import Stack\nclass N:\n def size(s): Stack().size()"),
    ("recursion", "N.pop", "class N:\n def __init__(s): s.l = []\n def pop(s): s.l.pop()"),
    ("recursion", "N.m", "class B:\n def m(s): pass\nclass N(B):\n def m(s): super().m()"),
    ("recursion", "N.read", "import io\nclass N(io.FileIO):\n def read(s): super().read()"),
]
DOUBTS = [
    ("sort", "N.sort", NODE + " def sort(s): s.left.sort()"),
    ("recursion", "N.append", NODE + " def append(s, x): s.left.append(x)"),
    ("recursion", "N.__len__", NODE + " def __len__(s): return 1 + len(s.left)"),
    ("recursion", "N.__abs__", NODE + " def __abs__(s): return N(abs(s.left))"),
    ("loop", "f", STACK + NODE + " def size(s): pass\ndef f(x): return x.size()"),
]
OWN = "def g(l): return sorted(l)\ndef sort(): pass"


def first_use(construct, answer, text):
    modules = {"work.py": ast.parse(text)} | ({"own.py": ast.parse(OWN)} if "own" in text else {})
    return AnswerCode(modules, [f"work.{answer}"] if answer else []).first_use(construct)


@pytest.mark.parametrize(("construct", "answer", "text"), USES)
def test_a_use_is_found_through_any_name(construct, answer, text):
    assert first_use(construct, answer, text).sure


@pytest.mark.parametrize(("construct", "answer", "text"), NAMESAKES)
def test_a_namesake_or_unused_code_is_no_use(construct, answer, text):
    assert first_use(construct, answer, text) is None


@pytest.mark.parametrize(("construct", "answer", "text"), DOUBTS)
def test_what_depends_on_an_unknown_type_is_not_sure(construct, answer, text):
    assert not first_use(construct, answer, text).sure


def test_a_use_is_located_in_its_own_file():
    assert first_use("sorted", "f", "\n\nfrom own import g as f") == ("own.py", 1, True)
    assert first_use("for", "f", "def f(l):\n\n return [x for x in l]") == ("work.py", 3, True)


def test_a_file_in_a_folder_is_found_by_either_name():
    modules = {"src/work.py": ast.parse("f = sorted")}
    assert all(AnswerCode(modules, [path]).first_use("sorted") for path in ("work.f", "src.work.f"))


def test_long_chains_are_followed():
    calls = "".join(f"def f{n}(): f{n + 1}()\n" for n in range(3000))
    assert first_use("recursion", "f0", calls + "f3000 = f0").sure
    aliases = "".join(f"a{n + 1} = a{n}\n" for n in range(3000))
    assert first_use("sorted", "a3000", "a0 = sorted\n" + aliases).sure
    branches = "def f(x):\n if x: pass\n" + " elif x: pass\n" * 600 + " else: sorted(x)"
    assert first_use("sorted", "f", branches).line == 603


def test_the_work_is_bounded(monkeypatch):
    monkeypatch.setattr(meanings, "_MAX_STEPS", 10_000)
    text = "".join(f"class A{n}:\n def m(s, x): x.m()\n" for n in range(200))
    with pytest.raises(meanings.TooIntricate):
        first_use("sorted", "", text)
