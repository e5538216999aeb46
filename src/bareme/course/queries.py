"""Completing an SQL exercise: a question for each of the reference's queries, and a template."""

from collections import Counter

from msgspec.structs import replace

from bareme.model.definition import QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.paths import DERIVED_DATABASE
from bareme.model.recording import RECORDING
from bareme.source_text.sql.numbering import label_of, sections_of
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _

SUFFIXES = (".db", ".sqlite", ".sqlite3", ".db3", ".sql")


def with_queries(exercise: Exercise) -> Exercise:
    """The exercise with a question for each query, and with the first database in its template."""
    database = exercise.definition.database or _only_database(exercise)
    if not database or RECORDING in exercise.grader:
        return exercise
    if DERIVED_DATABASE not in exercise.grader:  # deleted, to be derived afresh
        database = [name for name in database if name != DERIVED_DATABASE] or database
    definition = replace(exercise.definition, database=database)
    exercise = replace(exercise, definition=definition)
    _check_files(exercise)
    labels = _labels(exercise)
    public, *_hidden = definition.database
    blank = "\n\n".join(f"-- Question {label}\n" for label in labels).encode()
    grader = dict(exercise.grader)
    given = {public: grader.pop(public, b""), exercise.queries_file: blank}
    definition = replace(definition, questions=_questions(definition.questions, labels))
    return replace(
        exercise, definition=definition, grader=grader, template=given | exercise.template
    )


def _only_database(exercise: Exercise) -> list[str]:
    """The one database of an exercise that asks for SQL and has no test to grade it."""
    asks_for_sql = any(name.lower().endswith(".sql") for name in exercise.definition.files)
    if exercise.test_files or not asks_for_sql:
        return []
    names = [name for name in exercise.grader | exercise.support if name.lower().endswith(SUFFIXES)]
    return names if len(names) == 1 else []


def question_id(label: str) -> str:
    return "q" + label.replace(".", "_")


def _check_files(exercise: Exercise) -> None:
    definition = exercise.definition
    if sum(name.lower().endswith(".sql") for name in definition.files) != 1:
        raise UserError(_("with a `database`, `files` must name exactly one .sql file"))
    for rank, name in enumerate(definition.database):
        is_handed_out = rank == 0 and name in exercise.support
        if name not in exercise.grader and not is_handed_out:
            raise UserError(_("there is no file “{name}” beside exercise.toml").format(name=name))


def _labels(exercise: Exercise) -> list[str]:
    where = f"reference/{exercise.id}/{exercise.queries_file}"
    sections = sections_of(decode(exercise.reference.get(exercise.queries_file, b"")))
    labels = Counter(section.label for section in sections if section.label and section.statements)
    if not labels:
        message = _("{file} has no numbered query; write -- 1 above the first, and so on")
        raise UserError(message.format(file=where))
    if repeated := [label for label, count in labels.items() if count > 1]:
        message = _(
            "{file} has two queries with the number {label}; give each its own, or write "
            "-- Step {label} for a step of an answer"
        )
        raise UserError(message.format(file=where, label=repeated[0]))
    return list(labels)


def _questions(declared: dict[str, QuestionSpec], labels: list[str]) -> dict[str, QuestionSpec]:
    """A question for each query, then the others. `[questions.q2]` is about query 2."""
    ids = {label_of(spec.query or id): id for id, spec in declared.items()}
    questions = {}
    for label in labels:
        id = ids.get(label, question_id(label))
        spec = declared.get(id, QuestionSpec())
        title = spec.title or f"Question {label}"
        points = 1 if spec.points is None else spec.points
        is_a_query = not (spec.answer or spec.rubric or spec.tests or spec.defines)
        questions[id] = (
            replace(spec, title=title, points=points, query=label) if is_a_query else spec
        )
    others = {id: spec for id, spec in declared.items() if id not in questions}
    if unknown := [id for id, spec in others.items() if spec.query]:
        message = _("questions.{id}.query: the reference has no such number")
        raise UserError(message.format(id=unknown[0]))
    return questions | others
