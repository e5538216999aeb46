"""Running the reference's queries once, to know what each question expects."""

from contextlib import closing

from bareme.confined.sql.conditions import AS_USUAL, QueryConditions
from bareme.grading.engine.feedback import wording
from bareme.grading.engine.sql.running import Databases, RunQuery
from bareme.grading.engine.sql.ties import with_ties
from bareme.grading.sandbox.clock import REFERENCE_PATIENCE
from bareme.model.definition import Decision
from bareme.model.exercise import Exercise
from bareme.model.queries import ExpectedResult, Query, QueryResult
from bareme.protocol.stop import Stop
from bareme.source_text.sql.numbering import queries_in, sections_of
from bareme.support.i18n import _

_MOST_ROWS = 100_000
_MOST_USEFUL = 3


class Reference(Databases):
    """Runs the reference's `queries`: the statements under each number. A kit has none."""

    def __init__(self, exercise: Exercise) -> None:
        super().__init__(exercise, "teacher")
        file = exercise.reference_work.files.get(exercise.queries_file)
        found = queries_in(sections_of(file.text)) if file else {}
        self.queries = {label: [s.text for s in statements] for label, statements in found.items()}

    def statements_of(self, labels: list[str]) -> list[str]:
        return [text for label in labels for text in self.queries.get(label, ())]

    def runner(self, database: str, after: list[str]) -> RunQuery:
        before, seconds = self.statements_of(after), REFERENCE_PATIENCE * self._limits.cpu_seconds

        def run(statements: list[str], conditions: QueryConditions = AS_USUAL) -> QueryResult:
            try:
                result = self.run(database, before, statements, seconds, _MOST_ROWS, conditions)
            except Stop as stop:
                return QueryResult(error=wording.for_the_teacher(stop))
            if (
                max(map(len, (result.rows, *(c.added for c in result.changes.values()))))
                > _MOST_ROWS
            ):
                return QueryResult(
                    error=_("it gives more than {count} rows").format(count=_MOST_ROWS)
                )
            return result

        return run

    def expected(self, label: str, after: list[str], database: str) -> ExpectedResult:
        run, statements = self.runner(database, after), self.queries[label]
        expected = with_ties(run, statements, run(statements))
        if expected.result.changes:
            expected.enforced = run(statements, QueryConditions(enforces_keys=True))
        return expected


def expected_queries(exercise: Exercise) -> dict[str, Query]:
    """What each question expects, by its number.

    A query that has no result on a fresh database, or breaks a foreign key there, is tried after
    the earlier ones that change it: it may be an INSERT into the table that the last question
    created.
    """
    if not exercise.definition.database:
        return {}
    queries: dict[str, Query] = {}
    with closing(Reference(exercise)) as reference:

        def query(label: str, after: list[str]) -> Query:
            own = [name for name, decision in _decisions(exercise, label).items() if not decision]
            results = {name: reference.expected(label, after, name) for name in own}
            return Query(results, after, len(reference.queries[label]))

        changing: list[str] = []
        for label in filter(None, reference.queries):
            alone = queries[label] = query(label, [])
            if changing and _usefulness(alone) < _MOST_USEFUL:
                queries[label] = max(alone, query(label, list(changing)), key=_usefulness)
            if any(expected.result.changes for expected in queries[label].expected.values()):
                changing.append(label)
        # Guessed databases come last, so that they have no say in what a query runs after.
        for label, found in queries.items():
            _add_guesses(found, label, _decisions(exercise, label), reference)
    return queries


def check_id(question: str, database: str) -> str:
    return f"{question}::{database}"


def _decisions(exercise: Exercise, label: str) -> dict[str, Decision | None]:
    """The teacher's decision on each database. The first, the students' own, is never a guess."""
    public, *hidden = exercise.definition.database
    id = next((id for id, spec in exercise.questions.items() if spec.query == label), "")
    decisions = {name: exercise.settings_of(check_id(id, name)).decision for name in hidden}
    return {public: None, **decisions}


def _add_guesses(
    query: Query, label: str, decisions: dict[str, Decision | None], reference: Reference
) -> None:
    for name, decision in decisions.items():
        if decision == "fair":
            query.expected[name] = reference.expected(label, query.after, name)
        elif decision:
            query.uncounted.append(name)
        if decision == "waiting":
            expected = reference.expected(label, query.after, name)
            if not expected.result.error:
                query.drafts[name] = expected


def fault_of(query: Query) -> str:
    errors = (expected.result.error for expected in query.expected.values())
    error = next(filter(None, errors), "")
    return error and _("The reference's query fails: {error}").format(error=error)


def tells_nothing(query: Query) -> bool:
    """Does the query give no row and change no table, as many a wrong one would?"""
    return not any(e.result.rows or e.result.changes for e in query.expected.values())


def public_query(exercise: Exercise, query: Query) -> Query:
    """The query as a kit has it: with the first database only."""
    public = exercise.definition.database[0]
    return Query({public: query.expected[public]}, query.after, query.length, query.uncounted)


def _usefulness(query: Query) -> int:
    if fault_of(query):
        return 0
    if tells_nothing(query):
        return 1
    return 2 if any(map(_lacks_a_parent, query.expected.values())) else _MOST_USEFUL


def _lacks_a_parent(expected: ExpectedResult) -> bool:
    """Does the query refer to a table or a row that is not there? SQLite lets that pass."""
    constraints = (change.constraints for change in expected.result.changes.values())
    is_refused = bool(expected.enforced and expected.enforced.error)
    return is_refused or any(found and found.lacks_a_parent for found in constraints)
