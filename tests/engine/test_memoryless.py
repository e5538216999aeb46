"""Which of a student's tests may share one process from run to run."""

import pytest
from courses import ROOT

from bareme.engine import testcode
from bareme.engine.program import Module

SOLUTION = (ROOT / "reference/partie/partie.py").read_text(encoding="utf-8")
PLAIN = [
    "from partie import partie_stable\nassert not partie_stable(9), f'{9} cards'",
    "import partie\nassert partie.partie_stable(nb_cartes=10) is True",
    "from partie import *\nfor n, r in [(1, True)]:\n    assert partie_stable(n) == r",
    "def check(n: int, r=True) -> None:\n    assert partie_stable(n) == r\ncheck(1)",
    "def test_all():\n    assert all([partie_stable(n) for n in range(1, 2)])",
    "def unused(x):\n    import os\n    return os.getpid()",
    "if __name__ == '__main__':\n    print(partie_stable(3))",
]
WITH_A_MEMORY = [
    "import os",
    "from random import randint",
    "from partie import __builtins__",
    "from partie import Partie as sum",
    "help.runs = 1",
    "open('seen', 'w')",
    "x = __builtins__",
    "if False:\n    id = 1\nx = sorted([1], key=id)",
    "x = f'{partie_stable}'",
    "x = str(Partie)",
    "x = Partie(3)",
    "x = str(n for n in [1])",
    "x = {1e999 - 1e999, 1}",
    "x = lambda: 0",
    "def f(): pass\nx = str(f)",
    "def f(): pass\nif False:\n    f = 1\nx = str(f)",
    "def f():\n    return id(1)\ndef g():\n    return f()\ng()",
    "def test_it():\n    import os",
    "def check():\n    import os\n    assert partie_stable(1)",
    "def f(x=id(1)): pass",
    "def f(x: id(1)): pass",
    "def len(x):\n    import os\nlen(1)",
    "def f(g):\n    return g(1)\nf(abs)",
    "@print\ndef f(): pass",
    "class A:\n    id(1)",
    "class A(Partie): pass",
    "class TestA:\n    def test_it(self):\n        import os",
    "class A:\n    def len(x):\n        import os\n    def f(x=len(1)): pass",
    "def g(): pass\nclass A:\n    def g():\n        import os\n    def f(x=g()): pass",
    "class A:\n    def partie_stable(n):\n        import os\n    def f(x=partie_stable(1)): pass",
    "v = 1\nclass A:\n    def v(): pass\n    def f(x=str(v)): pass",
    "class list:\n    def __class_getitem__(c, x):\n        import os\nx = list[1]",
    "partie = ''\npartie.partie_stable(1)",
    "try:\n    pass\nfinally:\n    pass",
    "'>>> import os'",
]


def is_memoryless(tests, home=SOLUTION):
    modules = [Module("partie.py", home, True), Module("test_partie.py", tests, True)]
    assert not any(module.broken for module in modules)
    return testcode.TestCode(modules, "partie", "partie_stable").is_memoryless


@pytest.mark.parametrize("tests", PLAIN)
def test_assertions_on_plain_values_share_a_process(tests):
    assert is_memoryless(tests)


@pytest.mark.parametrize("code", WITH_A_MEMORY)
def test_anything_else_gets_a_process_for_each_run(code):
    assert not is_memoryless(code)
    assert not is_memoryless(PLAIN[0], home=f"{SOLUTION}\n{code}")
