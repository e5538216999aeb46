"""One student's numbered queries: a check for each, or a reason to ask the teacher."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bareme.grading.engine.sql.copying import Contender, is_spelt_out
from bareme.grading.engine.sql.dialects import Translator
from bareme.grading.engine.sql.examining import Examiner, QueryAnswer, QueryEnding
from bareme.grading.engine.sql.expecting import Reference, check_id, tells_nothing
from bareme.model.exercise import Exercise
from bareme.model.queries import Query
from bareme.model.report import Check
from bareme.model.submission import SourceFile, Work
from bareme.source_text.sql.numbering import queries_in, sections_of
from bareme.source_text.sql.statements import Statement
from bareme.support.i18n import _

_MOST_ATTEMPTS = 20


class Judgement(NamedTuple):
    """A question's checks, and why the teacher must decide. With neither, it has no answer."""

    checks: Sequence[Check] = ()
    doubt: str = ""


class QueryJudge:
    def __init__(self, exercise: Exercise, queries: Mapping[str, Query], work: Work) -> None:
        self._exercise = exercise
        self._expected, self._reference = queries, Reference(exercise)
        self._public = exercise.definition.database[0]
        blank = SourceFile("", exercise.queries_file)
        file = work.files.get(exercise.queries_file, blank)
        template = exercise.template_work.files.get(exercise.queries_file, blank)
        given = sections_of(template.text, self._expected)
        self._given_texts = {(section.label, _words(section.text)) for section in given}
        self._given = {label: _texts(found) for label, found in queries_in(given).items()}
        self._sections = sections_of(file.text, self._expected)
        self._written = queries_in(self._sections)
        self._answers = {
            label: statements
            for label, statements in self._written.items()
            if _texts(statements) != self._given.get(label)
        }
        self._as_judged: dict[str, list[str]] = {}
        self._nearly_right: set[str] = set()
        self._translator = Translator(exercise)
        self.examiner = Examiner(exercise, queries, file)

    def close(self) -> None:
        for process in (self.examiner.databases, self._translator, self._reference):
            process.close()

    def judge(self, id: str, label: str) -> Judgement:
        query, statements = self._expected[label], self._answers.get(label)
        if not statements:
            return Judgement(doubt=self._doubt_about_absence(label))
        answer, doubt = self._best_reading(self._answer(label, statements))
        self._as_judged[label] = answer.texts
        endings = {
            name: self.examiner.ending(answer, name)
            for name in self._exercise.definition.database
            if name not in query.uncounted
        }
        checks = [self._check(id, name, ending) for name, ending in endings.items()]
        failures = [
            ending for ending in endings.values() if ending.verdict not in ("pass", "skipped")
        ]
        if all(ending.doubt for ending in failures):
            self._nearly_right.add(label)
        if failures:
            return Judgement(checks, doubt or self._doubt_about_failure(answer, failures))
        if tells_nothing(query):
            message = _(
                "The expected result is empty, which proves nothing: the teacher will decide."
            )
            return Judgement(checks, message)
        checks += self._drafts(id, answer)
        if not any(check.failed for check in checks) and self._is_spelt_out(id, answer):
            message = _(
                "The query may spell out values that it should find in the database: the teacher "
                "will decide."
            )
            return Judgement(checks, message)
        return Judgement(checks)

    def _best_reading(self, written: QueryAnswer) -> tuple[QueryAnswer, str]:
        """The answer as it is to be judged, and why the teacher should decide if that fails.

        It may be meant for the student's own tables, or for another database system."""
        ending = self.examiner.first_look(written, self._public)
        if ending.verdict not in ("wrong_answer", "exception"):
            return written, ""
        earlier = self._expected[written.label].after
        on_own_tables = written._replace(before=self._own_queries(earlier))
        if on_own_tables != written and self._passes(on_own_tables):
            if self._nearly_right.issuperset(earlier):
                return on_own_tables, ""
            return written, _(
                "The query is right after the earlier ones as they were written: the teacher will "
                "decide."
            )
        readings = self._translator.readings(written.before, written.texts, ending.error)
        may_be_right = readings.is_valid
        # When SQLite runs a query and gives other rows, that is what the student saw.
        was_seen_wrong = ending.verdict == "wrong_answer" and not ending.doubt
        for texts, is_exact in readings.translations:
            lines = (statement.line for statement in written.statements)
            translated = written._replace(statements=list(map(Statement, texts, lines)))
            found = self.examiner.first_look(translated, self._public)
            if found.verdict == "pass" and is_exact and not was_seen_wrong:
                return translated, _elsewhere()
            may_be_right |= found.verdict == "pass" or bool(found.doubt and not ending.doubt)
        return written, _elsewhere() if may_be_right else ""

    def _doubt_about_failure(self, answer: QueryAnswer, failures: list[QueryEnding]) -> str:
        label, statements = answer.label, answer.statements
        query = self._expected[label]
        if all(ending.doubt for ending in failures):
            return failures[0].doubt
        attempts = (answer._replace(statements=[one]) for one in statements[:_MOST_ATTEMPTS])
        if len(statements) > query.length and any(map(self._passes, attempts)):
            return _("There are several queries, and one is right: the teacher will decide.")
        is_wrong = not tells_nothing(query) and not self._passes(answer)
        if is_wrong and self._is_answered_elsewhere(label):
            return _("The right query is under another number: the teacher will decide.")
        return ""

    def _is_spelt_out(self, id: str, answer: QueryAnswer) -> bool:
        """Does the answer spell out its result? A kit has no reference to tell. Nor is the teacher
        asked again, once they have said that other rows are not asked."""
        query, reference = self._expected[answer.label], self._reference.queries.get(answer.label)
        settings = (self._exercise.settings_of(check_id(id, name)) for name in query.uncounted)
        if not reference or any(found.decision == "not_asked" for found in settings):
            return False
        theirs = self._reference.runner(self._public, query.after)
        mine = self.examiner.runner(answer, self._public)
        return is_spelt_out(
            Contender(theirs, reference, query.expected[self._public].result),
            Contender(mine, answer.texts, mine(answer.texts)),
        )

    def _drafts(self, id: str, answer: QueryAnswer) -> Iterator[Check]:
        for name in self._expected[answer.label].drafts:
            ending = self.examiner.first_look(answer, name)
            if ending.verdict != "grader_fault":
                yield replace(self._check(id, name, ending), weight=0.0, draft=True)

    def _check(self, id: str, database: str, ending: QueryEnding) -> Check:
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
        """Do statements that no other question accounts for give the right answer to this one?"""
        length = self._expected[label].length
        groups = [
            own for other, own in self._answers.items() if other != label and self._is_spare(other)
        ]
        if length > 1 and any(section.may_be_a_step for section in self._sections):
            # Each of its statements may be a step, whose number was taken for a question's.
            steps = (s for s in self._sections if s.may_be_a_step or s.label == label)
            groups.append([statement for step in steps for statement in step.statements])
        runs = (own[n : n + length] for own in groups for n in range(len(own[:_MOST_ATTEMPTS])))
        return any(self._passes(self._answer(label, run)) for run in runs)

    def _is_spare(self, label: str) -> bool:
        """Is there more under this number than a right answer to its question?"""
        query, statements = self._expected.get(label), self._answers[label]
        may_be_in_use = query and len(statements) <= query.length
        return not (may_be_in_use and self._passes(self._answer(label, statements)))

    def _passes(self, answer: QueryAnswer) -> bool:
        return self.examiner.first_look(answer, self._public).verdict == "pass"

    def _answer(self, label: str, statements: list[Statement]) -> QueryAnswer:
        """An answer after the queries that it needs: the reference's, or in a kit its own."""
        earlier = self._expected[label].after
        before = self._reference.statements_of(earlier)
        return QueryAnswer(label, before or self._own_queries(earlier), statements)

    def _own_queries(self, labels: list[str]) -> list[str]:
        written = {label: [s.text for s in self._written.get(label, ())] for label in labels}
        return [text for label in labels for text in self._as_judged.get(label, written[label])]


def _elsewhere() -> str:
    return _("This query may be right in another database: the teacher will decide.")


def _words(text: str) -> str:
    return " ".join(text.split())


def _texts(statements: list[Statement]) -> list[str]:
    return [_words(statement.text) for statement in statements]
