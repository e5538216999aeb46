"""A notebook's test cells, as the steps of pytest tests."""

import ast
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bareme.exercises.importers.parts import parsed
from bareme.source_text.examples.doctests import preamble
from bareme.source_text.examples.naming import title_of
from bareme.source_text.examples.nodes import bound_in, contains
from bareme.source_text.examples.selection import Example, SlicedScript, select
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step, is_import, script_of, text_of
from bareme.source_text.notebooks import plain_python
from bareme.source_text.reachability import bound_by, bound_names, by_name, global_names
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode

NUMPY_NUMBER = r"np\.(?:(True|False)_|(?:float|u?int|str_)\d*\(('[^']*'|[^()]+)\))"

# These import what they need themselves: a notebook may well have its own `numbers`.
_CELL_SCORE = '''def cell_score(value, points):
    """As in nbgrader, a number that ends the cell is its score."""
    import numbers

    from bareme import ask_teacher, give_credit

    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value > points:
        return
    if value >= 0:
        give_credit(value / points)
    else:
        ask_teacher(f"cell_score({value}, {points})")'''
_WITHOUT_NUMPY = f'''def without_numpy(shown):
    """The text with numpy's numbers written as Python's are, and as they were before numpy 2."""
    import re

    number = r"{NUMPY_NUMBER}"
    return re.sub(number, lambda found: found[1] or found[2], shown)'''
_NOTEBOOK_VARIABLES = '''def notebook_variables():
    """What `globals()` gives in the notebook."""
    from collections.abc import MutableMapping

    class Variables(MutableMapping):
        def __getitem__(self, name):
            try:
                return getattr(student_code, name)
            except AttributeError:
                raise KeyError(name) from None

        def __setitem__(self, name, value):
            setattr(student_code, name, value)

        def __delitem__(self, name):
            delattr(student_code, name)

        def __contains__(self, name):
            return name in dir(student_code)

        def __iter__(self):
            return iter(dir(student_code))

        def __len__(self):
            return len(dir(student_code))

    return Variables()'''


@dataclass
class CellTest:
    """Code of a notebook that passes or fails as a whole.

    `leaves` are the steps whose effects the question's later tests see. The `title` stands in for
    the call when the code is no longer the cell's.
    """

    code: str
    weight: float = 1.0
    hidden: bool = False
    hint: str = ""
    leaves: Sequence[Step] = ()
    title: str = ""


def python_of(source: str) -> str:
    return "\n".join(plain_python(source)[0])


def helpers() -> list[Step]:
    """What the tests may use. A test file gets only the ones that it needs."""
    own = ("from bareme import ask_teacher, reference",)
    return [*preamble(), *map(Step, (*own, _CELL_SCORE, _WITHOUT_NUMPY, _NOTEBOOK_VARIABLES))]


def import_steps(node: ast.stmt, folder: Path) -> list[Step]:
    """An import as steps. A name such as `test_list` is bound by a step of its own, since pytest
    would take it for a test at the top of a file."""
    if not (isinstance(node, ast.ImportFrom) and node.module):
        return [Step(ast.unparse(node))]
    names = node.names
    file = folder / f"{node.module.replace('.', '/')}.py"
    if names[0].name == "*" and file.is_file():
        body = parse_or_empty(decode(file.read_bytes())).body
        defined = [name for name in by_name(body) if not name.startswith("_")]
        names = list(map(ast.alias, defined)) if "*" not in defined else names
    tests = [alias for alias in names if bound_by(alias).lower().startswith("test")]
    if not tests:
        return [Step(ast.unparse(node))]
    others = [alias for alias in names if alias not in tests]
    steps = [Step(ast.unparse(ast.ImportFrom(node.module, others, 0)))] if others else []
    steps.append(Step(f"import {node.module}"))
    return steps + [Step(f"{bound_by(a)} = {node.module}.{a.name}") for a in tests]


def steps_left_by(code: str, public: str) -> list[Step]:
    """What later tests may need of a cell. In Jupyter, its failure would not stop them."""
    shown = {step.text for step in script_of(public)} if parse_or_empty(public).body else set()
    steps = [step for step in script_of(code) if not step.is_import]
    for step in steps:
        step.hidden = step.text not in shown
        if step.is_check and contains(step.tree, ast.Raise):
            quiet = textwrap.indent(Step(step.text, is_check=True).as_set_up.text, "    ")
            step.redo = f"with contextlib.suppress(Exception):\n{quiet}"
    return steps


def example_of(
    test: CellTest, before: list[Step], solution: Solution, folder: Path
) -> tuple[Example, SlicedScript]:
    """Turns a test into an example, titled by its docstring, and adds its imports to `before`. The
    example is hidden if it has to repeat a hidden step."""
    tree = parsed(test.code)
    title = ast.get_docstring(tree) or ""
    body = tree.body[1:] if title else tree.body
    before += [step for node in body if is_import(node) for step in import_steps(node, folder)]
    text = "\n".join(_in_a_test(node, test.code) for node in body if not is_import(node))
    is_advice = not (test.weight or test.hidden)  # which then runs as in the student's notebook
    earlier = [step for step in before if not (is_advice and step.hidden)]
    check = Step(text or "pass", is_check=True, title=test.title)
    check.reads = _read_before_set(check.tree.body, set())
    script = select([*earlier, check], solution)
    example = script.examples[-1]
    title = title.partition("\n")[0].strip() or title_of(example, solution)
    example.title = title.replace("notebook_variables(", "globals(")
    secrets = {step.as_set_up.text for step in earlier if step.hidden}
    example.check.hidden = test.hidden or any(step.text in secrets for step in example.set_up)
    return example, script


def _read_before_set(body: list[ast.stmt], bound: set[str]) -> set[str]:
    """The names that a test needs from earlier code.

    Unlike `Step.reads`, it leaves out the `message` that a branch sets before it raises it. That
    would bring in the earlier tests that had one too, and so the answers to other questions.
    """
    found: set[str] = set()
    for node in body:
        match node:
            case ast.If(test, then, otherwise):
                found |= global_names(test) - bound
                found |= _read_before_set(then, bound) | _read_before_set(otherwise, bound)
            case ast.Try(tried, handlers, otherwise, last):
                found |= _read_before_set([*tried, *otherwise, *last], bound)
                for handler in handlers:
                    if handler.type:
                        found |= global_names(handler.type) - bound
                    found |= _read_before_set(handler.body, bound | {handler.name or ""})
                bound = bound | bound_in(tried)
            case _:
                found |= Step(ast.unparse(node)).reads - bound
                bound = bound.union(bound_names(node))
    return found


def _in_a_test(statement: ast.stmt, code: str) -> str:
    """The statement as a test must have it. There, `"total" in globals()` would look at the wrong
    variables."""
    text = text_of(statement, code)
    tree = parsed(text)
    is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
    asking = ("globals",) if is_definition else ("globals", "locals", "vars", "dir")
    is_changed = False
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("eval" | "exec"), arguments):
                if len(arguments) > 1:
                    return text  # these want a real dictionary
            case ast.Call(ast.Name(name) as function, []) if name in asking:
                function.id, is_changed = "notebook_variables", True
    return ast.unparse(tree) if is_changed else text
