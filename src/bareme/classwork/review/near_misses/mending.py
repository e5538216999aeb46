"""One student's near misses in one exercise. This runs in a worker, and their code confined."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from textwrap import indent

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bareme.classwork.review.near_misses.aids import LONGEST_FILE, Aids, Guide, calls_of
from bareme.classwork.review.near_misses.drafts import Draft
from bareme.classwork.review.near_misses.edits import scopes
from bareme.classwork.review.near_misses.screen import Screen
from bareme.classwork.review.near_misses.search import Search
from bareme.classwork.review.near_misses.wording import Fix, worded
from bareme.grading.batch.task import prepare_for_students, prepare_once
from bareme.grading.engine.grading import grade_work
from bareme.grading.engine.head_start.repair import is_as_the_template
from bareme.grading.engine.passing import passes_all
from bareme.grading.engine.prepared import PreparedExercise
from bareme.model.report import Question
from bareme.model.submission import Work
from bareme.source_text.syntax import parse_or_empty

_MOST_TRIALS = 80  # on the real checks, for one question
_PATIENCE = 0.15  # of the time limit, since many candidates loop for ever
_MOST_GRADINGS = 25
_MOST_LESSONS = 5  # failed candidates that are graded only to learn a call from


class Case(Struct):
    """A student's work, and the automatic results of all its questions."""

    work: Work
    questions: list[Question]


def is_worth_searching(question: Question) -> bool:
    """Did an answer lose points that its checks decide?"""
    return question.status in ("failed", "partial") and question.automatic and not question.answer


def fixes_of(exercise: bytes, aids: dict[str, bytes], case: bytes, is_trusted: bool) -> list[Fix]:
    """`aids` are by question. Everything comes encoded, as it is also what the cache goes by."""
    prepare_for_students(exercise, is_trusted)
    return list(_Mender(exercise, aids, msgspec.msgpack.decode(case, type=Case)).fixes())


@lru_cache(maxsize=64)
def _guide(exercise: bytes, file: str, aids: bytes) -> Guide:
    return Guide(prepare_once(exercise).exercise, file, msgspec.msgpack.decode(aids, type=Aids))


class _Mender:
    def __init__(self, exercise: bytes, aids: dict[str, bytes], case: Case) -> None:
        self._encoded, self._aids, self._case = exercise, aids, case
        self._prepared: PreparedExercise = prepare_once(exercise)
        self._exercise = self._prepared.exercise
        self._mended: dict[tuple[str, str], str] = {}

    def fixes(self) -> Iterator[Fix]:
        for question in filter(is_worth_searching, self._case.questions):
            if is_as_the_template(self._prepared.checks_of(question.id), question):
                continue  # the one slip left is the bug that was to be found
            if (draft := next(self._passing(question), None)) and not self._was_unlucky(question):
                self._mended[question.id, draft.file] = draft.runnable
                yield worded(question.id, draft, self._case.work.files[draft.file])

    def _was_unlucky(self, question: Question) -> bool:
        """An answer that only just ran out of time may pass as it is, and so with any edit."""
        if {check.verdict for check in question.checks if check.failed} != {"time"}:
            return False
        return self._passes(question, self._case.work, patience=1)

    def _passing(self, question: Question) -> Iterator[Draft]:
        spec = self._exercise.questions[question.id]
        for file in self._exercise.files_of(spec) if not spec.proposed_tests else ():
            source = self._case.work.files.get(file)
            if source and file.endswith(".py") and len(source.text) < LONGEST_FILE:
                try:
                    if draft := self._search(question, file):
                        yield draft
                except RecursionError:
                    continue  # nested too deep to be written by hand

    def _search(self, question: Question, file: str) -> Draft | None:
        guide = _guide(self._encoded, file, self._aids[question.id])
        borrowed = self._borrowed(question, file)
        trials = gradings = 0
        seen = set()
        with Screen(self._exercise, self._case.work) as screen:
            search = Search(guide, screen, borrowed, self._others(question.id, file))
            text = self._case.work.files[file].text
            for draft in search.candidates(text, calls_of(question)):
                if draft.text in seen:
                    continue
                seen.add(draft.text)
                screen.close()
                trials += 1
                work = self._with(file, draft.text + (borrowed or ""))
                may_pass = borrowed is None or self._passes(question, work, _PATIENCE)
                if may_pass or (gradings < _MOST_LESSONS and search.can_learn_from(draft)):
                    screen.close()
                    graded = self._graded(draft)
                    if self._is_mended(question.id, graded):
                        return draft
                    gradings += 1
                    search.learn(calls_of(graded[question.id])[:2], draft)
                if trials == _MOST_TRIALS or gradings == _MOST_GRADINGS:
                    break
        return None

    def _with(self, file: str, text: str) -> Work:
        work = self._case.work
        return replace(work, files=work.files | {file: work.files[file].edited(text)})

    def _passes(self, question: Question, work: Work, patience: float) -> bool:
        verdicts = {check.id: check.verdict for check in question.checks}
        checks = self._prepared.checks_of(question.id)
        counted = [c for c in checks if c.weight and verdicts.get(c.id) != "skipped"]
        return passes_all(self._prepared, work, counted, patience)

    def _graded(self, draft: Draft) -> dict[str, Question]:
        report = grade_work(self._prepared, self._with(draft.file, draft.text)).report
        return {question.id: question for question in report.questions}

    def _is_mended(self, id: str, graded: dict[str, Question]) -> bool:
        """A change that breaks an answer that was right mends nothing."""
        right = [question.id for question in self._case.questions if question.status == "passed"]
        return all(graded[other].status == "passed" for other in (id, *right))

    def _others(self, id: str, file: str) -> set[str]:
        questions, prefix = self._exercise.questions, file.removesuffix(".py") + "."
        paths = {path for spec in questions.values() for path in spec.defines}
        return {path.removeprefix(prefix) for path in paths - set(questions[id].defines)}

    def _borrowed(self, question: Question, file: str) -> str | None:
        """Code that does for a candidate what lending does in grading, without the reference: the
        student's own earlier answer once mended, or a classmate's. None if there is neither."""
        prefix, parts = file.removesuffix(".py") + ".", []
        for id in self._exercise.prerequisites(question.id):
            if any(other.id == id and other.status == "passed" for other in self._case.questions):
                continue
            right = _guide(self._encoded, file, self._aids[id]).right
            text = self._mended.get((id, file)) or next(iter(right), "")
            paths = self._exercise.questions[id].defines
            parts += [_definition(text, path.removeprefix(prefix)) for path in paths]
        return "".join(parts) if all(parts) else None


def _definition(text: str, name: str) -> str:
    """Code that defines a function or a method again, as `text` has it."""
    found = [scope.function for scope in scopes(parse_or_empty(text)) if scope.name == name]
    if not found or not found[-1]:
        return ""
    owner, _dot, method = name.rpartition(".")
    code = ast.unparse(found[-1])
    if owner:
        code = f"class _Lent:\n{indent(code, '    ')}\n{owner}.{method} = _Lent.{method}"
    return f"\n{code}\n"
