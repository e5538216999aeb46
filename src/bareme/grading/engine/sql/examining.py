"""One answer on one database: its verdict, and what would make it the teacher's to give."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from bareme.confined.sql.conditions import AS_USUAL, QueryConditions
from bareme.grading.engine.feedback import wording
from bareme.grading.engine.sql.comparing import RowsMismatch, difference, most_rows
from bareme.grading.engine.sql.expecting import fault_of
from bareme.grading.engine.sql.running import Databases, RunQuery
from bareme.grading.engine.sql.ties import differs_only_by_ties, is_right_by_chance, with_ties
from bareme.model.display import teacher_only
from bareme.model.exercise import Exercise
from bareme.model.queries import ExpectedResult, Query, QueryResult
from bareme.model.report import Feedback, Verdict
from bareme.model.submission import SourceFile
from bareme.protocol.stop import Stop
from bareme.source_text.sql.statements import Statement
from bareme.support.i18n import _
from bareme.support.text import printable

_CULPRIT = re.compile(r'near "(.+)": syntax|token: "(.+)"|(?:column|table|function|name): (\S+)')


class QueryAnswer(NamedTuple):
    """The `statements` under a `label`, to run after those `before`."""

    label: str
    before: list[str]
    statements: list[Statement]

    @property
    def texts(self) -> list[str]:
        return [statement.text for statement in self.statements]


class QueryEnding(NamedTuple):
    """How an answer ends on one database. `doubt` is why the teacher should decide a failure, and
    `error` is SQLite's."""

    verdict: Verdict
    feedback: Feedback | None = None
    doubt: str = ""
    error: str = ""


class Examiner:
    """Runs one student's queries, and compares their results with the reference's."""

    def __init__(self, exercise: Exercise, queries: Mapping[str, Query], file: SourceFile) -> None:
        self._limits, self._queries, self._file = exercise.definition.limits, queries, file
        self._results: dict[str, QueryResult | Stop] = {}
        self.databases = Databases(exercise, "student")

    def first_look(self, answer: QueryAnswer, database: str) -> QueryEnding:
        """Judge an answer by its result alone."""
        query = self._queries[answer.label]
        if fault := fault_of(query):
            return QueryEnding("grader_fault", Feedback(fault))
        expected = _expected_on(database, query)
        if expected is None:
            return QueryEnding("skipped", Feedback(teacher_only()))
        result = self._outcome(answer, database, answer.texts, AS_USUAL)
        feedback = Feedback("", location=self._file.locate(answer.statements[-1].line))
        if isinstance(result, Stop) and result.cause == "fault":
            return QueryEnding("grader_fault", Feedback(wording.stopped(result)))
        if isinstance(result, Stop) or result.is_late:
            feedback.message = _(
                "Your query took too long or too much memory, and was stopped. Is a join condition "
                "missing?"
            )
            verdict = wording.VERDICTS[result.cause] if isinstance(result, Stop) else "time"
            return QueryEnding(verdict, feedback)
        if result.error:
            error = printable(result.error)
            feedback.message = _("SQLite refuses your query: {error}").format(error=error)
            line = _line_of(result.error, answer.statements[result.failed])
            feedback.location = self._file.locate(line)
            return QueryEnding("exception", feedback, error=result.error)
        found = difference(expected, result)
        return self._failure(answer, found) if found else QueryEnding("pass")

    def ending(self, answer: QueryAnswer, database: str) -> QueryEnding:
        """Judge an answer once it has also run in the ways that SQLite's defaults leave out."""
        ending = self.first_look(answer, database)
        expected = _expected_on(database, self._queries[answer.label])
        run = self.runner(answer, database)
        if expected and ending.verdict == "pass":
            found = _flaw(run, answer.texts, expected)
            return self._failure(answer, found) if found else ending
        if expected and ending.verdict == "wrong_answer" and not ending.doubt:
            return ending._replace(doubt=_excuse(run, answer.texts, expected))
        return ending

    def _failure(self, answer: QueryAnswer, found: RowsMismatch) -> QueryEnding:
        location = self._file.locate(answer.statements[-1].line)
        feedback = Feedback(found.message, location=location, comparison=found.rows)
        return QueryEnding("wrong_answer", feedback, found.doubt)

    def runner(self, answer: QueryAnswer, database: str) -> RunQuery:
        def run(statements: list[str], conditions: QueryConditions = AS_USUAL) -> QueryResult:
            outcome = self._outcome(answer, database, statements, conditions)
            return QueryResult(error=outcome.cause) if isinstance(outcome, Stop) else outcome

        return run

    def _outcome(
        self, answer: QueryAnswer, database: str, texts: list[str], conditions: QueryConditions
    ) -> QueryResult | Stop:
        """Run a query, or recall its outcome: one that never ends is only waited for once."""
        expected = _expected_on(database, self._queries[answer.label])
        changes = expected.result.changes.items() if expected else ()
        samples = {table: c.constraints.samples for table, c in changes if c.constraints}
        conditions = conditions._replace(samples={t: s for t, s in samples.items() if s})
        key = repr((database, answer.before, texts, conditions))
        if key not in self._results:
            every = [found for q in self._queries.values() if (found := _expected_on(database, q))]
            slowest = max(expected.result.seconds for expected in every)
            seconds = max(self._limits.cpu_seconds, self._limits.slowdown * slowest)
            most = max(map(most_rows, every))
            try:
                self._results[key] = self.databases.run(
                    database, answer.before, texts, seconds, most, conditions
                )
            except Stop as stop:
                self._results[key] = stop
        return self._results[key]


def _flaw(run: RunQuery, texts: list[str], expected: ExpectedResult) -> RowsMismatch | None:
    """What the teacher may hold against an answer whose result is right."""
    if _is_right_with_keys_enforced(run, texts, expected) is False:
        message = _(
            "Your query breaks a foreign key. SQLite only lets it pass because it does not enforce "
            "them. Are your statements in the right order?"
        )
        doubt = _("The query breaks a foreign key on its way: the teacher will decide.")
        return RowsMismatch(message, doubt=doubt)
    if is_right_by_chance(run, texts, run(texts), expected):
        message = _(
            "Your query is only right because of the order in which SQLite finds the rows. Is "
            "ORDER BY missing, or one of its keys?"
        )
        doubt = _("The query does not ask for the order that it gets: the teacher will decide.")
        return RowsMismatch(message, doubt=doubt)
    return None


def _excuse(run: RunQuery, texts: list[str], expected: ExpectedResult) -> str:
    """Why the teacher may accept an answer whose result is wrong, or nothing."""
    result = run(texts)
    if expected.result.reads and not result.reads:
        return ""
    if _is_right_with_keys_enforced(run, texts, expected):
        return _("The query is right where foreign keys are enforced: the teacher will decide.")
    if differs_only_by_ties(expected, with_ties(run, texts, result)):
        return _("The result differs only by rows that are tied: the teacher will decide.")
    return ""


def _is_right_with_keys_enforced(
    run: RunQuery, texts: list[str], expected: ExpectedResult
) -> bool | None:
    """The result is None if the reference's query changes nothing, or is itself refused."""
    if expected.enforced is None or expected.enforced.error:
        return None
    result = run(texts, QueryConditions(enforces_keys=True))
    return not result.error and not difference(replace(expected, result=expected.enforced), result)


def _expected_on(database: str, query: Query) -> ExpectedResult | None:
    return query.expected.get(database) or query.drafts.get(database)


def _line_of(error: str, statement: Statement) -> int:
    """The line of an error. SQLite gives no position, but names the word that it stumbled on."""
    found = _CULPRIT.search(error)
    word = next(filter(None, found.groups())) if found else ""
    place = re.search(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", statement.text) if word else None
    return statement.line + (statement.text.count("\n", 0, place.start()) if place else 0)
