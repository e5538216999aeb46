"""Everything agrees on what a main block is, and on what runs when a file is imported."""

import ast

import pytest

from bareme.grading.engine.program import Program
from bareme.grading.engine.tampering import signs_of_tampering
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.model.submission import SourceFile, Work
from bareme.source_text.constructs.uses import AnswerCode
from bareme.source_text.own_tests import flattened
from bareme.source_text.public_tests.needs import Needs, read_modules
from bareme.source_text.top_level import is_script

MAIN = [
    '__name__ == "__main__"',
    '"__main__" == __name__',
    '__name__ == "__main__" and DEBUG',
    '__name__ in ("__main__", "builtins")',
    '__name__ in ("__main__")',
    '__name__ == "__main__" or __name__ == "builtins"',
    '"__main__" in __name__',
    '__name__ == "_main_"',
]
RUN_ON_IMPORT = ['__name__ != "__main__"', "__name__", '__name__ not in ["__main__"]']


def looks_like_tampering(text):
    exercise = Exercise("ex", Definition("Ex", ["work.py"]), {}, {}, {})
    program = Program(exercise, Work({"work.py": SourceFile(text, "work.py")}))
    return bool(signs_of_tampering(program, []))


@pytest.mark.parametrize("condition", MAIN + RUN_ON_IMPORT)
def test_a_block_is_left_out_only_if_importing_does_not_run_it(condition):
    runs = bool(eval(condition, {"__name__": "work", "DEBUG": True}))
    text = f"if {condition}:\n    import conftest\n    print(sorted([]))\n"
    tree = ast.parse(text)
    assert looks_like_tampering(text) is runs
    assert is_script(tree) is runs
    assert bool(AnswerCode({"work.py": tree}, []).first_use("sorted")) is runs
    assert {is_in_main for _node, is_in_main in flattened(tree.body)} == {not runs}
    modules = read_modules({"test_a.py": f"if {condition}: seed(0)".encode()})[1]
    assert (modules["test_a.py"][0] in Needs(modules, [["test_a.py"]]).kept) is runs


@pytest.mark.parametrize(
    "text",
    [
        'if __name__ == "__main__": pass\nelse: import conftest',
        'if __name__ in ("__main__", "work"): import conftest',
        'if __name__ in "__main__ work": import conftest',
        'if __name__ == "__main__" or True: import conftest',
        'if __import__("conftest") and __name__ == "__main__": pass',
        '__name__ = "__main__"\nif __name__ == "__main__": import conftest',
    ],
)
def test_tampering_is_seen_in_what_only_looks_like_a_main_block(text):
    assert looks_like_tampering(text)


def test_a_rule_applies_to_the_else_of_a_main_block():
    tree = ast.parse('if __name__ == "__main__": pass\nelse: f = sorted')
    assert AnswerCode({"work.py": tree}, ["work.f"]).first_use("sorted").sure


def test_a_students_tests_run_if_their_block_also_has_another_condition():
    tree = ast.parse('if __name__ == "__main__" or DEBUG: assert f(1)')
    assert [(type(node), flag) for node, flag in flattened(tree.body)] == [(ast.Assert, True)]
