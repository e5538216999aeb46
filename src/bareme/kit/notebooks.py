"""The notebook that students get: the template, with the public examples as cells and no output."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from bareme.grading.engine.libraries import libraries_of
from bareme.model.exercise import Exercise, ExerciseNotebook, Files
from bareme.model.paths import module_name
from bareme.model.recording import RECORDING, read_recording
from bareme.source_text.examples.cells import CellExample, CellWriter
from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.notebooks import Cell, example_metadata, plain_python, read_cells
from bareme.source_text.reachability import bound_names
from bareme.source_text.salvage import salvage
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _, localised

_MARKED = re.compile(
    r"(?:BEGIN|D[EÉ]BUT) (?:SOLUTION|HIDDEN TESTS)|# *SOLUTION(?: NO PROMPT)? *$", re.M
)
_NEW_DEFINITION = re.compile(r"(?<=\n\n)(?=(?:#.*\n|@.*\n)*(?:def|class) )")


class _Examples(NamedTuple):
    """A question's cell, the student's names that it uses, and the question's `until`."""

    cell: Cell
    uses: set[str]
    until: list[str]


def with_notebooks(exercise: Exercise, files: Files, grader: Files, statement: str) -> Files:
    """The student's `files`, with each notebook in place of what it stands for. `grader` is the
    public one, so it has no hidden test. `statement` heads a notebook made from a script."""
    files = dict(files)
    for script, notebook in exercise.notebooks.items():
        if notebook.is_handed_out:
            code = decode(files.pop(script))
            files.pop(notebook.prose, None)
            cells = _template_cells(exercise, notebook, code, statement)
            examples = list(_example_cells(exercise, script, grader))
            files[notebook.name] = as_notebook(_merged(cells, examples), notebook.template)
    return files


def _template_cells(
    exercise: Exercise, notebook: ExerciseNotebook, code: str, statement: str
) -> list[Cell]:
    if not notebook.template:
        parts = [("markdown", statement or f"# {exercise.title}")]
        parts += [("code", part.strip("\n")) for part in _definitions(code)]
        return [Cell(0, kind, source, {}, []) for kind, source in parts]
    cells = read_cells(decode(notebook.template))
    for cell in cells:
        if marker := _MARKED.search(cell.source):
            message = _(
                "student_template/{id}/{file}, cell {cell}: “{marker}” marks what students must "
                "not see. Take that out, or let `bareme import` make the template."
            )
            raise UserError(
                message.format(
                    id=exercise.id, file=notebook.name, cell=cell.number, marker=marker[0]
                )
            )
    return cells


def _definitions(code: str) -> list[str]:
    """The code cut before each definition, unless a cut would fall inside a string."""
    parts = [part for part in _NEW_DEFINITION.split(code) if part.strip()]
    is_safe = not any(part.count(quotes) % 2 for part in parts for quotes in ('"""', "'''"))
    return parts if parts and is_safe else [code]


def _names_in(code: str) -> set[str]:
    tree = parse_or_empty(code)
    tree = tree if tree.body else parse_or_empty(salvage(code, "cell")[0])
    return {name for statement in tree.body for name in bound_names(statement)}


def _example_cells(exercise: Exercise, script: str, grader: Files) -> Iterator[_Examples]:
    """A cell for each question that has examples."""
    folders = (exercise.template, exercise.reference)
    names = set().union(*(_names_in(decode(folder.get(script, b""))) for folder in folders))
    importable = [*libraries_of(exercise), *map(module_name, exercise.support)]
    checks = [c for c in read_recording(grader[RECORDING]).checks if not (c.hidden or c.skipped)]
    trees: dict[str, ast.Module] = {c.file: parse_or_empty(decode(grader[c.file])) for c in checks}
    writers = {
        f: CellWriter(tree, module_name(script), names, importable) for f, tree in trees.items()
    }
    for id, spec in exercise.questions.items():
        tests = dict.fromkeys(check.test for check in checks if check.question == id)
        found = (writers[file].example(path) for file, *path in (t.split("::") for t in tests))
        if examples := [example for example in found if example and example.uses]:
            source = _source(localised(spec.title) or id, examples)
            uses = set().union(*(example.uses for example in examples))
            yield _Examples(Cell(0, "code", source, example_metadata(source), []), uses, spec.until)


def _source(title: str, examples: list[CellExample]) -> str:
    heading = "# " + _("Examples: {question}").format(question=" ".join(title.split()))
    set_up = dict.fromkeys(part for example in examples for part in example.set_up)
    success = "print({!r})".format(_("These examples pass."))
    return "\n".join([heading, *set_up, *(example.code for example in examples), success])


def _merged(cells: list[Cell], examples: list[_Examples]) -> list[Cell]:
    """The cells with the examples among them. Examples go below the cell that `until` names, unless
    that one is their test already. Else they go below the last cell that defines what they use, or
    at the end."""
    homes = {
        name: rank
        for rank, cell in enumerate(cells)
        if cell.kind == "code"
        for name in _names_in("\n".join(plain_python(cell.source)[0]))
    }
    ranked = list(enumerate(cells))
    for example, uses, until in examples:
        marked = [rank for rank, c in enumerate(cells) if any(text in c.source for text in until)]
        if not marked:
            ranked.append((max(homes.get(name, len(cells)) for name in uses), example))
        elif not parse_or_empty(cells[marked[-1]].source).body:
            ranked.append((marked[-1], example))
    return [cell for _rank, cell in sorted(ranked, key=lambda pair: pair[0])]
