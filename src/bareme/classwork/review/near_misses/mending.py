"""One student's near misses in one exercise. This runs in a worker, and their code confined."""

import ast
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from textwrap import indent

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bareme.classwork.review.near_misses.aids import LONGEST_FILE, Aids, PreparedAids, calls_of
from bareme.classwork.review.near_misses.candidates import Candidate
from bareme.classwork.review.near_misses.screen import CallScreen
from bareme.classwork.review.near_misses.search import Search
from bareme.classwork.review.near_misses.wording import Fix, worded
from bareme.grading.batch.task import prepare_for_students, prepare_once
from bareme.grading.engine.grading import grade_work
from bareme.grading.engine.head_start.repair import is_as_the_template
from bareme.grading.engine.passing import passes_all
from bareme.model.report import Question
from bareme.model.submission import Work
from bareme.source_text.syntax import Function, definition_in, parse_or_empty

_MOST_TRIALS = 80  # on the real checks, for one question
_PATIENCE = 0.15  # of the time limit, since many candidates loop for ever
_MOST_GRADINGS = 25  # of the whole work, for one question
_MOST_LESSONS = 5  # failed candidates that are graded only to learn a call from


class FailedWork(Struct):
    """A student's work, and the automatic results of all its questions."""

    work: Work
    questions: list[Question]


def is_worth_searching(question: Question) -> bool:
    """Did an answer lose points that its checks decide?"""
    return question.status in ("failed", "partial") and question.automatic and not question.answer


def fixes_of(exercise: bytes, aids: dict[str, bytes], failed: bytes, is_trusted: bool) -> list[Fix]:
    """Searches each question that a student failed, with the aids of each question. The arguments
    come encoded, because they are also the key of the cache."""
    prepare_for_students(exercise, is_trusted)
    return list(_Mender(exercise, aids, msgspec.msgpack.decode(failed, type=FailedWork)).fixes())


@lru_cache(maxsize=64)
def _prepared_aids(exercise: bytes, file: str, encoded: bytes) -> PreparedAids:
    aids = msgspec.msgpack.decode(encoded, type=Aids)
    return PreparedAids(prepare_once(exercise).exercise, file, aids)


class _Mender:
    def __init__(self, exercise: bytes, aids: dict[str, bytes], failed: FailedWork) -> None:
        self._encoded, self._aids, self._failed = exercise, aids, failed
        self._prepared = prepare_once(exercise)
        self._exercise = self._prepared.exercise
        self._passed = [q.id for q in failed.questions if q.status == "passed"]
        self._mended: dict[tuple[str, str], str] = {}

    def fixes(self) -> Iterator[Fix]:
        for question in filter(is_worth_searching, self._failed.questions):
            if is_as_the_template(self._prepared.checks_of(question.id), question):
                continue  # the one slip left is the bug that was to be found
            candidate = self._mend(question)
            if candidate and not self._was_unlucky(question):
                self._mended[question.id, candidate.file] = candidate.runnable
                yield worded(question.id, candidate, self._failed.work.files[candidate.file])

    def _was_unlucky(self, question: Question) -> bool:
        """Does an answer that ran out of time now pass as it is? Any edit would seem to mend it."""
        if {check.verdict for check in question.checks if check.failed} != {"time"}:
            return False
        return self._passes(question, self._failed.work, patience=1)

    def _mend(self, question: Question) -> Candidate | None:
        spec = self._exercise.questions[question.id]
        if spec.proposed_tests:
            return None
        for file in self._exercise.files_of(spec):
            source = self._failed.work.files.get(file)
            if source and file.endswith(".py") and len(source.text) < LONGEST_FILE:
                with suppress(RecursionError):  # nested too deep to be written by hand
                    if candidate := self._search(question, file):
                        return candidate
        return None

    def _search(self, question: Question, file: str) -> Candidate | None:
        """Finds the first candidate that passes. Each that the screen lets through runs the
        question's checks, and if it passes them, the whole work is graded: the questions that
        passed before must still pass."""
        aids = _prepared_aids(self._encoded, file, self._aids[question.id])
        lent = self._lent_code(question, file)
        trials = gradings = 0
        seen = set()
        with closing(CallScreen(self._exercise, self._failed.work)) as screen:
            search = Search(aids, screen, lent, self._others(question.id, file))
            text = self._failed.work.files[file].text
            for candidate in search.candidates(text, calls_of(question)):
                if candidate.text in seen:
                    continue
                seen.add(candidate.text)
                screen.close()  # the checks need the sandbox
                trials += 1
                work = self._with(file, candidate.text + (lent or ""))
                # With no earlier answer to lend, only a grading can tell: it lends the reference's.
                may_pass = lent is None or self._passes(question, work, _PATIENCE)
                if may_pass or (gradings < _MOST_LESSONS and search.can_learn_from(candidate)):
                    screen.close()
                    report = grade_work(self._prepared, self._with(file, candidate.text)).report
                    graded = {each.id: each for each in report.questions}
                    if all(graded[id].status == "passed" for id in (question.id, *self._passed)):
                        return candidate
                    gradings += 1
                    search.learn(calls_of(graded[question.id])[:2], candidate)
                if trials == _MOST_TRIALS or gradings == _MOST_GRADINGS:
                    break
        return None

    def _with(self, file: str, text: str) -> Work:
        work = self._failed.work
        return replace(work, files=work.files | {file: work.files[file].edited(text)})

    def _passes(self, question: Question, work: Work, patience: float) -> bool:
        verdicts = {check.id: check.verdict for check in question.checks}
        checks = self._prepared.checks_of(question.id)
        counted = [c for c in checks if c.weight and verdicts.get(c.id) != "skipped"]
        return passes_all(self._prepared, work, counted, patience)

    def _others(self, id: str, file: str) -> set[str]:
        """Names the functions of the file that answer other questions."""
        questions, prefix = self._exercise.questions, file.removesuffix(".py") + "."
        paths = {path for spec in questions.values() for path in spec.defines}
        return {path.removeprefix(prefix) for path in paths - set(questions[id].defines)}

    def _lent_code(self, question: Question, file: str) -> str | None:
        """Writes the code that replaces the student's failed earlier answers, as lending does in
        grading. It is their own answer once mended, or else a classmate's, and never the
        reference's. Gives None if there is neither."""
        prefix, parts = file.removesuffix(".py") + ".", []
        for id in self._exercise.prerequisites(question.id):
            if id in self._passed:
                continue
            right = _prepared_aids(self._encoded, file, self._aids[id]).right
            text = self._mended.get((id, file)) or next(iter(right), "")
            paths = self._exercise.questions[id].defines
            parts += [_definition(text, path.removeprefix(prefix)) for path in paths]
        return "".join(parts) if all(parts) else None


def _definition(text: str, name: str) -> str:
    """Code that defines a function or a method again, as `text` has it."""
    function = definition_in(parse_or_empty(text), name)
    if not isinstance(function, Function):
        return ""
    owner, _dot, method = name.rpartition(".")
    code = ast.unparse(function)
    if owner:
        code = f"class _Lent:\n{indent(code, '    ')}\n{owner}.{method} = _Lent.{method}"
    return f"\n{code}\n"
