"""What an example is about, and the title that says so."""

import ast
import copy
from collections.abc import Sequence

from bareme.source_text.examples.drawings import as_calls
from bareme.source_text.examples.nodes import methods_of
from bareme.source_text.examples.selection import Example
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import is_literal
from bareme.source_text.examples.testing import has_a_testing_name
from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import attributes_in, called_name, nodes_of

_MAX_TITLE = 70


def names_used(example: Example, solution: Solution) -> list[str]:
    """The solution's names that the example uses, without those that are its own variables."""
    own: set[str] = set()
    used = []
    for step in example.steps:
        others = own | (step.binds - step.reads)
        used += [name for name in solution.named(step.tree) if name not in others]
        own |= step.binds
    return list(dict.fromkeys(used))


def subject_of(example: Example, solution: Solution, answers: Sequence[str]) -> str:
    """Which of the `answers` the example tests, if any.

    It is the one in whose docstring the example stands. Otherwise the check itself says, else the
    last step that uses one. Among several, it is the last of `answers` that is not merely handed to
    another.
    """
    used = [name for name in names_used(example, solution) if name in answers]
    if example.check.owner in used:
        return example.check.owner
    for step in reversed(example.steps):
        found = [name for name in used if _uses(step.tree, name, solution)]
        handed_over = _handed_over(step.tree, found, solution)
        if found:
            return max(found, key=lambda name: (name not in handed_over, answers.index(name)))
    # It may use given code or data, which calls an answer.
    reached = set().union(*(solution.behind(step.tree) for step in example.steps))
    return max(reached.intersection(answers), key=answers.index, default="")


def _uses(code: ast.AST, name: str, solution: Solution) -> bool:
    """Whether the code names that answer, or one of its methods."""
    methods = {method.name for method in methods_of(solution.definitions.get(name))}
    return name in solution.named(code) or not methods.isdisjoint(attributes_in(code))


def _handed_over(code: ast.AST, answers: Sequence[str], solution: Solution) -> set[str]:
    """The functions that the code gives to one of the answers, as `square` in `plot(square, 0, 3)`.
    Not `sort` in `check(sort)`, which is what the example is about."""
    taking = [name for name in answers if not has_a_testing_name(name)]
    arguments = (
        argument
        for call in nodes_of(ast.Call, code)
        if called_name(call) in taking
        for argument in (*call.args, *(keyword.value for keyword in call.keywords))
    )
    return {node.id for node in arguments if isinstance(node, ast.Name)} & set(solution.definitions)


def title_of(example: Example, solution: Solution) -> str:
    """The call that the example tests, with the values of its arguments when they are short."""
    title = _call_in(example, solution).partition("\n")[0].removeprefix("assert ")
    title = as_calls(title)
    return title if len(title) <= _MAX_TITLE else title[: _MAX_TITLE - 1] + "…"


def _call_in(example: Example, solution: Solution) -> str:
    """The call to the solution that the check makes, or else the last one of its set-up."""
    for rank, step in reversed(list(enumerate(example.steps))):
        for node in ast.walk(step.tree):
            if isinstance(node, ast.Call | ast.Attribute) and _runs_the_solution(node, solution):
                spelt = ast.unparse(_with_values(node, example, rank))
                return step.title or (spelt if len(spelt) <= _MAX_TITLE else ast.unparse(node))
    return example.check.title or example.check.text


def _runs_the_solution(node: ast.Call | ast.Attribute, solution: Solution) -> bool:
    """Whether it is a call to the solution, or one of its properties."""
    if isinstance(node, ast.Attribute):
        return len(solution.reached(ast.Attribute(ast.Constant(None), node.attr))) > 1
    return called_name(node) != "shown" and solution.runs(node)


def _with_values(call: ast.expr, example: Example, rank: int) -> ast.expr:
    """The call, with the literal in place of each argument that nothing has touched since."""
    if not isinstance(call, ast.Call):
        return call
    values: dict[str, ast.expr] = {}
    for step in example.steps[:rank]:
        values = {name: v for name, v in values.items() if name not in global_names(step.tree)}
        match step.tree.body:
            case [ast.Assign([ast.Name(name)], value)] if is_literal(value):
                values[name] = value
    spelt = copy.copy(call)
    spelt.args = [values.get(getattr(node, "id", ""), node) for node in call.args]
    return spelt
