"""Notebooks as templates and references. The rest of Bareme sees the files that they amount to."""

import re

from msgspec.structs import replace

from bareme.model.definition import QuestionSpec
from bareme.model.exercise import Exercise, ExerciseNotebook, Files
from bareme.model.paths import script_name
from bareme.source_text.notebooks import (
    Cell,
    DamagedNotebook,
    as_script,
    has_syntax_error,
    is_meant_to_fail,
    prose_of,
    read_cells,
)
from bareme.source_text.python_text import repair_spaces
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _


def with_notebooks(exercise: Exercise) -> Exercise:
    """The exercise with a `tp.py` for each `tp.ipynb`, and a `tp.md` for its written answers."""
    for file in exercise.definition.files:
        if name := _notebook_for(exercise, file):
            exercise = _converted(exercise, file, name)
    return exercise


def template_name(exercise: Exercise, file: str) -> str:
    """The file of the template's folder that one of a loaded exercise's `files` comes from."""
    for script, notebook in exercise.notebooks.items():
        if file in (script, notebook.prose) and notebook.template and notebook.is_handed_out:
            return notebook.name
    return file


def _notebook_for(exercise: Exercise, file: str) -> str:
    """The notebook that a file is or stands for, unless tests open it by its name."""
    files, tests = exercise.definition.files, exercise.grader_sources.values()
    if file.endswith(".ipynb"):
        is_opened = re.compile(rf"""["'/]{re.escape(file.rpartition("/")[2])}["']""")
        return "" if script_name(file) in files or any(map(is_opened.search, tests)) else file
    folders = (folder for folder in (exercise.template, exercise.reference) if file not in folder)
    names = (name for folder in folders for name in folder if name not in files)
    return next((name for name in names if script_name(name) == file), "")


def _converted(exercise: Exercise, file: str, name: str) -> Exercise:
    script = script_name(name)
    prose = script.removesuffix(".py") + ".md" if file in exercise.written else ""
    is_handed_out = name == file or script not in exercise.template

    def converted(folder: Files, place: str) -> tuple[Files, list[tuple[int, int]]]:
        if name not in folder:
            return folder, []
        cells = _cells(folder[name], f"{place}/{exercise.id}/{name}")
        code = as_script(_cells_that_run(cells, exercise, name) if place == "reference" else cells)
        made = {script: repair_spaces(code.text)[0].encode()}
        if prose:
            made[prose] = prose_of(cells).encode()
        kept = {other: data for other, data in folder.items() if other != name}
        return made | kept, [] if script in kept else code.cells

    reference, reference_cells = converted(exercise.reference, "reference")
    template, template_cells = converted(exercise.template, "student_template")
    files = [script if other == file else other for other in exercise.definition.files]
    questions = exercise.definition.questions.items()
    definition = replace(
        exercise.definition,
        files=list(dict.fromkeys([*files, prose] if prose else files)),
        questions={id: _renamed(spec, file, script, prose) for id, spec in questions},
    )
    own = exercise.template.get(name, b"")
    notebook = ExerciseNotebook(name, is_handed_out, own, prose, reference_cells, template_cells)
    return replace(
        exercise,
        definition=definition,
        reference=reference,
        template=template,
        notebooks=exercise.notebooks | {script: notebook},
    )


def _cells_that_run(cells: list[Cell], exercise: Exercise, name: str) -> list[Cell]:
    """The reference's cells, less those that show students a syntax error."""
    broken = list(filter(has_syntax_error, cells))
    template = exercise.template.get(name) if broken else None
    given = _cells(template, f"student_template/{exercise.id}/{name}") if template else []
    sources = {cell.source for cell in given}
    return [c for c in cells if not (c in broken and (c.source in sources or is_meant_to_fail(c)))]


def _cells(data: bytes, where: str) -> list[Cell]:
    try:
        return read_cells(decode(data))
    except DamagedNotebook:
        message = _("{file} is a damaged notebook. Open it in Jupyter, and save it again.")
        raise UserError(message.format(file=where)) from None


def _renamed(spec: QuestionSpec, file: str, script: str, prose: str) -> QuestionSpec:
    if spec.answer and spec.answer.file == file:
        spec = replace(spec, answer=replace(spec.answer, file=prose))
    if tests := spec.proposed_tests:
        files = [script if other == file else other for other in tests.files]
        spec = replace(spec, proposed_tests=replace(tests, files=files))
    return spec
