"""One student's numbered queries: a check for each, or a reason to ask the teacher."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bareme.engine.feedback import wording
from bareme.engine.sql.comparing import difference, most_rows
from bareme.engine.sql.expecting import check_id, fault_of, reference_queries, tells_nothing
from bareme.engine.sql.running import Databases
from bareme.model.display import teacher_only
from bareme.model.exercise import Exercise
from bareme.model.queries import Expected, Query, Result
from bareme.model.report import Check, Feedback, Verdict
from bareme.model.submission import SourceFile, Work
from bareme.protocol.stop import Stop
from bareme.source.sql.numbering import queries_in, sections_of
from bareme.source.sql.statements import Statement
from bareme.support.i18n import _
from bareme.support.text import printable

_MOST_ATTEMPTS = 20
_CULPRIT = re.compile(r'near "(.+)": syntax|token: "(.+)"|(?:column|table|function|name): (\S+)')
_OF_OTHER_SYSTEMS = re.compile(
    r"(?i)no such function: (concat|concat_ws|year|month|day|now|curdate|datediff|if|len|left"
    r"|right|string_agg|char_length|ceil|ceiling|floor|sqrt|pow|power|mod|truncate)$"
    r"|OUTER JOINs are not currently supported"
)
"""Valid SQL in MySQL, PostgreSQL or a newer SQLite, which a student may have worked with."""


class Judgement(NamedTuple):
    """No checks and no `doubt` mean no answer. A `doubt` leaves the question to the teacher."""

    checks: Sequence[Check] = ()
    doubt: str = ""


class _Ending(NamedTuple):
    verdict: Verdict
    feedback: Feedback | None = None
    is_debatable: bool = False
    is_of_another_system: bool = False


class QueryJudge:
    """`has_waited` is set by a limit on waiting, which the next run may not meet."""

    def __init__(self, exercise: Exercise, queries: Mapping[str, Query], work: Work) -> None:
        self._exercise = exercise
        self._expected, self._reference = queries, reference_queries(exercise)
        self._public = exercise.definition.database[0]
        blank = SourceFile("", exercise.queries_file)
        self._file = work.files.get(exercise.queries_file, blank)
        template = exercise.template_work.files.get(exercise.queries_file, blank)
        given = sections_of(template.text, self._expected)
        self._given_texts = {(section.label, _words(section.text)) for section in given}
        self._given = {label: _texts(found) for label, found in queries_in(given).items()}
        self._sections = sections_of(self._file.text, self._expected)
        self._written = queries_in(self._sections)
        self._answers = {
            label: statements
            for label, statements in self._written.items()
            if _texts(statements) != self._given.get(label)
        }
        self._results: dict[tuple[object, ...], Result | Stop] = {}
        self.databases = Databases(exercise, "student")
        self.has_waited = False

    def judge(self, id: str, label: str) -> Judgement:
        query, statements = self._expected[label], self._answers.get(label)
        if not statements:
            return Judgement(doubt=self._doubt_about_absence(label))
        endings = {
            name: self._ending(label, name, statements)
            for name in self._exercise.definition.database
            if name not in query.uncounted
        }
        checks = [self._check(id, name, ending) for name, ending in endings.items()]
        failures = [
            ending for ending in endings.values() if ending.verdict not in ("pass", "skipped")
        ]
        if failures and all(ending.is_debatable for ending in failures):
            return Judgement(checks, _("The result differs only in form: the teacher will decide."))
        if failures and all(ending.is_of_another_system for ending in failures):
            message = _("This query may be right in another database: the teacher will decide.")
            return Judgement(checks, message)
        if failures and len(statements) > query.length and self._any_passes(label, statements):
            message = _("There are several queries, and one is right: the teacher will decide.")
            return Judgement(checks, message)
        if failures and not tells_nothing(query) and self._is_misnumbered(label, statements):
            message = _("The right query is under another number: the teacher will decide.")
            return Judgement(checks, message)
        if not failures and tells_nothing(query):
            message = _(
                "The expected result is empty, which proves nothing: the teacher will decide."
            )
            return Judgement(checks, message)
        if not failures:
            checks += self._drafts(id, label, statements)
        return Judgement(checks)

    def _drafts(self, id: str, label: str, statements: list[Statement]) -> Iterator[Check]:
        for name in self._expected[label].drafts:
            ending = self._ending(label, name, statements)
            if ending.verdict != "grader_fault":
                yield replace(self._check(id, name, ending), weight=0.0, draft=True)

    def _check(self, id: str, database: str, ending: _Ending) -> Check:
        title = _("The result on {database}").format(database=database)
        hidden = database != self._public
        return Check(check_id(id, database), title, ending.verdict, 1.0, hidden, ending.feedback)

    def _doubt_about_absence(self, label: str) -> str:
        has_no_numbers = self._answers.keys() == {""}
        if has_no_numbers or self._is_commented_out(label) or self._is_answered_elsewhere(label):
            return _(
                "No query was found under this number, but the file may hold one elsewhere: the "
                "teacher will read it. Write `-- {label}` on the line above the query."
            ).format(label=label)
        return ""

    def _is_commented_out(self, label: str) -> bool:
        return any(
            section.mentions_a_query
            and (section.label, _words(section.text)) not in self._given_texts
            for section in self._sections
            if section.label in (label, "") and not section.statements
        )

    def _is_answered_elsewhere(self, label: str) -> bool:
        """By statements that no other question accounts for. Wrong ones would earn nothing."""
        length = self._expected[label].length
        for other, statements in self._answers.items():
            query = self._expected.get(other)
            is_in_use = (
                query and len(statements) <= query.length and self._passes(other, statements)
            )
            if other != label and not is_in_use:
                runs = (statements[n : n + length] for n in range(len(statements[:_MOST_ATTEMPTS])))
                if any(self._passes(label, run) for run in runs):
                    return True
        return False

    def _is_misnumbered(self, label: str, statements: list[Statement]) -> bool:
        return not self._passes(label, statements) and self._is_answered_elsewhere(label)

    def _any_passes(self, label: str, statements: list[Statement]) -> bool:
        return any(self._passes(label, [one]) for one in statements[:_MOST_ATTEMPTS])

    def _passes(self, label: str, statements: list[Statement]) -> bool:
        return self._ending(label, self._public, statements).verdict == "pass"

    def _ending(self, label: str, database: str, statements: list[Statement]) -> _Ending:
        query = self._expected[label]
        if fault := fault_of(query):
            return _Ending("grader_fault", Feedback(fault))
        expected = _expected_on(database, query)
        if expected is None:
            return _Ending("skipped", Feedback(teacher_only()))
        result = self._result(label, database, statements)
        feedback = Feedback("", location=self._file.locate(statements[-1].line))
        if isinstance(result, Stop) and result.cause == "fault":
            return _Ending("grader_fault", Feedback(wording.stopped(result)))
        if isinstance(result, Stop) or result.is_late:
            feedback.message = _(
                "Your query took too long or too much memory, and was stopped. Is a join condition "
                "missing?"
            )
            return _Ending(
                wording.VERDICTS[result.cause] if isinstance(result, Stop) else "time", feedback
            )
        if result.error:
            feedback.message = _("SQLite refuses your query: {error}").format(
                error=printable(result.error)
            )
            feedback.location = self._file.locate(_line_of(result.error, statements[result.failed]))
            is_foreign = bool(_OF_OTHER_SYSTEMS.search(result.error))
            return _Ending("exception", feedback, is_of_another_system=is_foreign)
        if found := difference(expected, result):
            feedback.message, feedback.comparison = found.message, found.rows
            return _Ending("wrong_answer", feedback, found.is_debatable)
        return _Ending("pass")

    def _result(self, label: str, database: str, statements: list[Statement]) -> Result | Stop:
        """Each query runs once, so that one that never ends is only waited for once."""
        query, limits = self._expected[label], self._exercise.definition.limits
        before = [text for earlier in query.after for text in self._scene(earlier)]
        key = database, tuple(before), tuple(statements)
        if key not in self._results:
            every = [found for q in self._expected.values() if (found := _expected_on(database, q))]
            slowest = max(expected.result.seconds for expected in every)
            seconds = max(limits.cpu_seconds, limits.slowdown * slowest)
            texts, most = [s.text for s in statements], max(map(most_rows, every))
            try:
                self._results[key] = self.databases.run(database, before, texts, seconds, most)
            except Stop as stop:
                self._results[key] = stop
                self.has_waited |= stop.cause == "wait"
        return self._results[key]

    def _scene(self, label: str) -> list[str]:
        """An earlier query that this one needs: the reference's, which a kit does not have."""
        return self._reference.get(label) or [s.text for s in self._written.get(label, [])]


def _expected_on(database: str, query: Query) -> Expected | None:
    return query.expected.get(database) or query.drafts.get(database)


def _words(text: str) -> str:
    return " ".join(text.split())


def _texts(statements: list[Statement]) -> list[str]:
    return [_words(statement.text) for statement in statements]


def _line_of(error: str, statement: Statement) -> int:
    """SQLite gives no position, but names the word that it stumbled on."""
    found = _CULPRIT.search(error)
    word = next(filter(None, found.groups())) if found else ""
    place = re.search(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", statement.text) if word else None
    return statement.line + (statement.text.count("\n", 0, place.start()) if place else 0)
