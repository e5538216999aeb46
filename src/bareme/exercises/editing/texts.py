"""What students read: the statement and the template, as texts that can be changed."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from bareme.course.loading import ExerciseFiles, load
from bareme.course.notebooks import template_name
from bareme.exercises.importers.statements import STATEMENT
from bareme.kit.contents import statement_names
from bareme.model.exercise import Exercise, is_text
from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.notebooks import read_cells
from bareme.source_text.rewriting import with_texts
from bareme.support.decoding import decode, with_true_coding_line
from bareme.support.i18n import language, speaking

_STATEMENT = re.compile(r"(?i)statement[^/]*\.(md|markdown|txt|rst)")


class EditableText(NamedTuple):
    """A file of the template, or else a statement. In a notebook, it is one `cell`."""

    file: str
    content: str
    is_template: bool
    is_code: bool = False
    cell: int = 0

    @property
    def field(self) -> str:
        return f"{'template' if self.is_template else 'statement'}/{self.cell}/{self.file}"


def texts_of(files: ExerciseFiles, exercise: Exercise) -> Iterator[EditableText]:
    names = statement_names(exercise)
    for name in filter(_STATEMENT.fullmatch, names or [STATEMENT]):
        yield EditableText(name, decode(files.grader.get(name, b"")), is_template=False)
    for name in templates_in(exercise):
        yield from _texts_in(name, files.template.get(name, b""))


def as_handed_out(exercise: Exercise) -> Iterator[EditableText]:
    """Gives the texts of the template as students get it, with the code that is provided."""
    notebooks = {notebook.name: notebook.template for notebook in exercise.notebooks.values()}
    for name in templates_in(exercise):
        yield from _texts_in(name, notebooks.get(name) or exercise.template.get(name, b""))


def _texts_in(name: str, data: bytes) -> Iterator[EditableText]:
    if name.endswith(".ipynb"):
        cells = read_cells(decode(data)) if data else []
        for cell in cells:
            yield EditableText(name, cell.source, True, cell.kind == "code", cell.number)
    elif is_text(data):
        yield EditableText(name, decode(data), True, not name.endswith(".md"))


def templates_in(exercise: Exercise) -> list[str]:
    """The files that students complete, as they are named in the template's folder."""
    return list(dict.fromkeys(template_name(exercise, file) for file in exercise.definition.files))


def with_text(files: ExerciseFiles, text: EditableText, content: str) -> ExerciseFiles:
    if not text.cell:
        data = (content.rstrip() + "\n").encode()
        if text.is_template:
            return with_template(files, text.file, with_true_coding_line(data))
        return replace(files, grader=files.grader | {text.file: data})
    notebook = files.template[text.file]
    cells = [
        cell._replace(source=content) if cell.number == text.cell else cell
        for cell in read_cells(decode(notebook))
    ]
    files = with_template(files, text.file, as_notebook(cells, notebook))
    if text.is_code or not text.content.strip():
        return files
    # The statement of an imported notebook is a copy of its words.
    return in_statements(files, lambda words: words.replace(text.content.strip(), content, 1))


def with_template(files: ExerciseFiles, name: str, data: bytes) -> ExerciseFiles:
    return replace(files, template=files.template | {name: data})


def in_statements(files: ExerciseFiles, change: Callable[[str], str]) -> ExerciseFiles:
    """Applies a change to each statement, with messages in that statement's own language."""
    changed = {}
    for name in filter(_STATEMENT.fullmatch, files.grader):
        codes = (code for code in ("en", "fr") if f".{code}." in name.lower())
        with speaking(next(codes, language())):
            changed[name] = with_texts(name, files.grader[name], change)
    return replace(files, grader=files.grader | changed)


def in_templates(files: ExerciseFiles, change: Callable[[str], str]) -> ExerciseFiles:
    for name in templates_in(load(files)):
        if name in files.template and is_text(files.template[name]):
            files = with_template(files, name, with_texts(name, files.template[name], change))
    return files


def everywhere(files: ExerciseFiles, change: Callable[[str], str]) -> ExerciseFiles:
    return in_templates(in_statements(files, change), change)
