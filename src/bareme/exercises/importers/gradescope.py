"""A Gradescope autograder: a project folder whose tests use gradescope-utils' decorators."""

import ast
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path

from bareme.exercises.importers import project, templates
from bareme.exercises.importers.sketch import Sketch
from bareme.model.definition import CheckSpec
from bareme.source_text.examples.nodes import read_by
from bareme.source_text.syntax import Function, called_name, mentions, parse_or_empty
from bareme.support.decoding import decode
from bareme.support.i18n import _


def read(path: Path, starter: Path | None = None) -> Sketch:
    """Reads a project, without the tests that only mean something on Gradescope. The engine honours
    the decorators of the others."""
    sketch = project.read(path, starter)
    files = {id: question.tests[0] for id, question in sketch.definition.questions.items()}
    if not any(b"gradescope_utils" in sketch.grader[file] for file in files.values()):
        return sketch
    for id, file in files.items():
        text = decode(sketch.grader[file])
        nodes = list(ast.walk(parse_or_empty(text)))
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        tests = [n for n in nodes if isinstance(n, Function) and n.name.startswith("test")]
        dropped = [test for test in tests if _is_dropped(test, sketch)]
        if tests and dropped == tests:
            del sketch.grader[file], sketch.definition.questions[id]
        elif dropped:
            emptied = [owner for owner in classes if set(owner.body) <= set(dropped)]
            sketch.grader[file] = templates.without(text, [*dropped, *emptied]).encode()
        for name in _without_points([test for test in tests if test not in dropped], classes):
            sketch.definition.checks[f"{file}::{name}"] = CheckSpec(weight=0)
    return sketch


def _without_points(tests: list[Function], classes: list[ast.ClassDef]) -> Iterator[str]:
    """Names the tests that are worth nothing. A `*` stands for any class that inherits one, unless
    it would also match a test that has points."""
    for test in filterfalse(_has_points, tests):
        if any(_has_points(other) and other.name.endswith(test.name) for other in tests):
            yield "::".join([*(owner.name for owner in classes if test in owner.body), test.name])
        else:
            yield f"*{test.name}"


def _decorators(test: Function) -> set[str]:
    return {called_name(node) for node in test.decorator_list if isinstance(node, ast.Call)}


def _has_points(test: Function) -> bool:
    return not _decorators(test).isdisjoint(("weight", "partial_credit"))


def _is_dropped(test: Function, sketch: Sketch) -> bool:
    if "leaderboard" in _decorators(test):
        message = _("{test} is left out: Bareme has no leaderboard.")
    elif "check_submitted_files" in mentions(test) and _is_worthless(test):
        message = _("{test} is left out: Bareme itself reports a missing file.")
    elif read_by(test.body) == {"set_score", "random"}:  # as in the sample that teachers start from
        message = _("{test} is left out: its score is drawn at random.")
    else:
        return False
    if _is_worthless(test):
        sketch.guesses.append(message.format(test=test.name))
    else:
        sketch.leave_out(message.format(test=test.name))
    return True


def _is_worthless(test: Function) -> bool:
    decorators = [ast.unparse(node) for node in test.decorator_list]
    is_free = not {"weight(0)", "weight(0.0)"}.isdisjoint(decorators)
    return is_free or not _has_points(test)
