"""Finding the cells of a notebook that may have cost a question its points."""

from collections.abc import Iterable, Iterator

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program, cells_in
from bareme.model.recording import PlannedCheck
from bareme.model.report import Question
from bareme.protocol.messages import SourceLine
from bareme.source_text.cell_order import changing_cells, may_draw, paragraphs
from bareme.source_text.reachability import by_name, names_in, reach_by_name
from bareme.source_text.syntax import definition_in, parse_or_empty


def changing_answers(
    prepared: PreparedExercise, program: Program, lost: Iterable[Question]
) -> dict[SourceLine, set[str]]:
    """The first line of each cell that may change what failed checks look at, with the ids of
    their questions. A question whose `until` is found is already judged at its own cell."""
    notebooks = list(_notebooks(program))
    if not notebooks:
        return {}
    found: dict[SourceLine, set[str]] = {}
    for question in lost:
        until = program.exercise.questions[question.id].until
        failed = {check.id for check in question.checks if check.failed}
        tested = names_tested(prepared, (c for c in prepared.checks if c.id in failed))
        for file, starts in notebooks:
            module = program.modules[file]
            if not any(marker in module.text for marker in until):
                variables = tested.intersection(prepared.expected_names.get(file, ()))
                for line in changing_cells(module.tree, starts, variables):
                    found.setdefault((file, line), set()).add(question.id)
    return found


def _notebooks(program: Program) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The files that are notebooks or stand for one, with the lines where their cells may start."""
    for name, module in program.modules.items():
        file = program.work.files[name]
        if file.cells or name in program.cell_starts:
            known = cells_in(file)
            yield name, known if file.cells or len(known) > 1 else paragraphs(module.text)


def names_tested(prepared: PreparedExercise, checks: Iterable[PlannedCheck]) -> set[str]:
    """The names in these checks' tests, and in the helpers that those use."""
    names: set[str] = set()
    for check in checks:
        tree = parse_or_empty(prepared.exercise.grader_sources.get(check.file, ""))
        test = definition_in(tree, check.test.split("::")[1])
        parts = reach_by_name([test] if test else tree.body, by_name(tree.body), names_in)
        names.update(*map(names_in, parts))
    return names


def overlooked(program: Program) -> dict[str, tuple[int, ...]]:
    """By file, where the cells start that grading did not run as such, if they could matter.

    That is in a notebook that answers a script's exercise, or a script that answers a notebook's.
    Cells only matter to figures and to the seed.
    """
    is_seeded = program.exercise.definition.seed is not None
    return {
        name: starts
        for name, starts in _notebooks(program)
        if starts != program.cell_starts.get(name)
        if is_seeded or may_draw(program.modules[name].text)
    }
