"""Questions that students answer in words, and that the teacher marks."""

import re
from functools import partial
from itertools import count
from pathlib import PurePosixPath

from msgspec.structs import replace

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.editing.texts import in_statements, with_template
from bareme.model.definition import AnswerSpec, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.notebooks import prose_of, read_cells
from bareme.source_text.rewriting import with_more
from bareme.source_text.sections import sections
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _


def with_written(files: ExerciseFiles, question: str, points: float, rubric: str) -> ExerciseFiles:
    """Adds a written question to the statement, with a heading in the template to answer under. The
    exercise's other questions must be declared."""
    exercise, definition = load(files), definition_of(files)
    answers = (spec.answer for spec in definition.questions.values())
    file = next((answer.file for answer in answers if answer), None) or _new_file(files, exercise)
    template = files.template.get(file, b"")
    label = _free_label(exercise, _words_in(file, template))
    question = " ".join(question.split())
    heading = "## " + _("Question {label}: {question}").format(label=label, question=question)
    definition.files = list(dict.fromkeys([*definition.files, file]))
    definition.questions[f"written_{label}"] = QuestionSpec(
        title=question, points=points, answer=AnswerSpec(file, label), rubric=rubric
    )
    blank = f"{heading}\n\n" + _("*Write your answer here.*")
    files = with_template(files, file, with_more(file, template, blank, "markdown"))

    def with_section(statement: str) -> str:
        # In a notebook, a second heading with the same label would be read as the answer.
        title = _("Written question {label}: {question}").format(label=label, question=question)
        where = _("Write your answer in `{file}`.")
        if any(name.endswith(".py") for name in definition.files):
            where += " " + _("A comment that starts with `# Question {label}` will do too.")
        return f"{statement.rstrip()}\n\n## {title}\n\n{where.format(file=file, label=label)}\n"

    return with_definition(in_statements(files, with_section), definition)


def _new_file(files: ExerciseFiles, exercise: Exercise) -> str:
    """Chooses where answers go: the notebook that students hand in, or a page beside their code."""
    own = definition_of(files).files
    if notebooks := [n.name for n in exercise.notebooks.values() if n.template and n.name in own]:
        return notebooks[0]
    stem = PurePosixPath(exercise.definition.files[0]).stem
    names = (f"{stem}{'_' * rank}.md" for rank in count())
    return next(name for name in names if name not in (*files.template, *own))


def _words_in(file: str, template: bytes) -> str:
    text = decode(template)
    return prose_of(read_cells(text)) if file.endswith(".ipynb") else text


def _free_label(exercise: Exercise, words: str) -> str:
    taken = {spec.answer.label for spec in exercise.declared.values() if spec.answer}
    return next(
        label
        for label in map(str, count(len(exercise.declared) + 1))
        if label not in taken and f"written_{label}" not in exercise.declared
        if not sections(words, [label])
    )


def is_removable(id: str, spec: QuestionSpec) -> bool:
    """Was the question added by `with_written`? Only then is its place in the template known."""
    return bool(spec.answer) and bool(re.fullmatch(r"written_\d+", id))


def without_written(files: ExerciseFiles, id: str) -> ExerciseFiles:
    definition = definition_of(files)
    answer = definition.questions.pop(id).answer
    assert answer
    if not definition.questions:
        raise UserError(_("An exercise needs at least one question."))
    heading = rf"^## (?:Written q|Q)uestion (?:rédigée )?{re.escape(answer.label)}\b.*"
    section = re.compile(rf"(?m)\n*{heading}(?:\n(?!#+ ).*)*")
    without_section = partial(section.sub, "\n")
    files, template = in_statements(files, without_section), files.template.get(answer.file, b"")
    is_shared = any(
        q.answer and q.answer.file == answer.file for q in definition.questions.values()
    )
    if answer.file.endswith(".ipynb"):
        cells = [c for c in read_cells(decode(template)) if not section.match(c.source)]
        files = with_template(files, answer.file, as_notebook(cells, template))
    elif (rest := without_section(decode(template)).strip()) or is_shared:
        files = with_template(files, answer.file, f"{rest}\n".encode())
    else:
        definition.files.remove(answer.file)
        others = {name: data for name, data in files.template.items() if name != answer.file}
        files = replace(files, template=others)
    return with_definition(files, definition)
