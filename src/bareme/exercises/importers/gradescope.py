"""A Gradescope autograder: a project folder whose tests use gradescope-utils' decorators."""

import ast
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
        nodes = ast.walk(parse_or_empty(text))
        tests = [n for n in nodes if isinstance(n, Function) and n.name.startswith("test")]
        dropped = [test for test in tests if _is_dropped(test, sketch)]
        if tests and dropped == tests:
            del sketch.grader[file], sketch.definition.questions[id]
        elif dropped:
            sketch.grader[file] = templates.without(text, dropped).encode()
        for test in tests:
            if test not in dropped and not _has_points(test):
                sketch.definition.checks[f"{file}::*{test.name}"] = CheckSpec(weight=0)
    return sketch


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
