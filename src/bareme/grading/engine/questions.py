"""Grading each question of one program: as a written answer, a query, its own tests, or code."""

from collections.abc import Collection
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import cached_property

from bareme.grading.engine import answered, blame, lending, settling
from bareme.grading.engine.feedback import drawings, wording
from bareme.grading.engine.feedback.notes import about_question
from bareme.grading.engine.plan import is_for_the_teacher
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.runs.runner import Runner
from bareme.grading.engine.sql.judging import QueryJudge
from bareme.grading.engine.student_tests.proposed import ProposedTestsJudge
from bareme.grading.engine.tested_code import CodeJudge
from bareme.model import drafts, scoring
from bareme.model.definition import AnswerSpec, ProposedTests, QuestionSpec
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Question
from bareme.protocol.stop import Stop
from bareme.support.i18n import _, localised
from bareme.support.text import printable

_MAX_ANSWER = 20_000
_LOST_POINTS = ("failed", "partial")


def marks_of(
    prepared: PreparedExercise, program: Program, ids: Collection[str], *, even_untouched: bool
) -> dict[str, Question]:
    """Grade these questions and those that they build on, with no feedback for students."""
    questions = QuestionGrader(prepared, program, even_untouched=even_untouched, is_quick=True)
    questions.grade({*ids}.union(*map(prepared.exercise.prerequisites, ids)))
    return questions.graded


class QuestionGrader:
    """Grades one program's questions, and keeps them in `graded`.

    With `even_untouched`, code that is as in the template counts as an answer. With `is_quick`,
    only the marks are wanted, and the feedback is not for students.
    """

    def __init__(
        self,
        prepared: PreparedExercise,
        program: Program,
        *,
        even_untouched: bool,
        is_quick: bool = False,
    ) -> None:
        self._prepared, self._program, self._even_untouched = prepared, program, even_untouched
        self._exercise, self._work = prepared.exercise, program.work
        self.graded: dict[str, Question] = {}
        self.notes: list[Note] = []
        self._runner = Runner(prepared, program)
        self.code = CodeJudge(self._runner, self.notes, is_quick)
        self.sessions = [self._runner.session]
        self._processes = ExitStack()

    def grade(self, ids: Collection[str]) -> None:
        """Grade these questions in the exercise's order. Their checks all run first, at once."""
        specs = {id: spec for id, spec in self._exercise.questions.items() if id in ids}
        answered_ids = {id for id, spec in specs.items() if self._is_answered(id, spec)}
        self.code.run_checks(answered_ids)
        with self._processes:
            for id, spec in specs.items():
                question = self.graded[id] = self._question(id, spec, id in answered_ids)
                drawings.keep_few_pictures(question.checks)
                if spec.decision == "waiting" and self._may_not_be_asked(question, spec):
                    question.checks.insert(0, drafts.unwritten(id, spec))
                    settling.pending(question)

    def _question(self, id: str, spec: QuestionSpec, is_answered: bool) -> Question:
        planned = self._prepared.checks_of(id)
        question = Question(
            id=id,
            title=localised(spec.title) or id,
            status="pending",
            automatic=not is_for_the_teacher(spec, planned),
            answer=printable(self._runner.answers.get(id, "")[:_MAX_ANSWER]),
            **scoring.score_fields(None, self.code.worth(id)),
        )
        if self._is_in_doubt(id):
            return settling.pending(question)
        if spec.query:
            return self._query(question, spec.query)
        if spec.answer and not is_answered:
            return self._without_its_heading(question, spec.answer)
        if not is_answered:
            return settling.missing(question)
        if spec.proposed_tests:
            return self._proposed_tests(question, spec.proposed_tests)
        if not question.automatic:
            return settling.marked_by_hand(question)
        if spec.not_asked:
            return settling.scored(question, Fraction(0))  # out of no point, so it has passed
        if not (planned or self._prepared.drafts_of(id)):
            return settling.ungraded(question, _("No test belongs to this question."))
        question = self.code.judge(question, self._to_lend(id))
        if spec.program and question.status in _LOST_POINTS:
            return self._unless_paid_twice(question, spec.program)
        return question

    def _unless_paid_twice(self, question: Question, file: str) -> Question:
        """Have a main program wait if it uses a wrong answer, since nothing is lent to a script."""
        wrong = [id for id, earlier in self.graded.items() if earlier.status in _LOST_POINTS]
        paths = [path for id in wrong for path in self._exercise.questions[id].defines]
        used = lending.used_by_program(self._program, file, paths)
        if not used:
            return question
        self.notes.append(lending.not_lent(used, question.id, self._exercise.id))
        return settling.pending(question)

    def _is_in_doubt(self, id: str) -> bool:
        """Does the question need a file that could not be read for certain?"""
        exercise = self._exercise
        specs = [exercise.questions[each] for each in (id, *exercise.prerequisites(id))]
        doubtful = {*self._work.doubts, *blame.limits_met(self._program)}
        return any(file in doubtful for spec in specs for file in exercise.files_of(spec))

    def _is_answered(self, id: str, spec: QuestionSpec) -> bool:
        if spec.query or self._is_in_doubt(id):
            return False
        if spec.answer:
            return id in self._runner.answers
        if self._even_untouched:
            return any(file in self._program.files for file in self._exercise.files_of(spec))
        template = self._prepared.template
        if not answered.is_untouched(self._exercise, spec, self._program, template):
            return True
        may_be_meant = answered.has_own_placeholder(spec, self._program, template)
        return may_be_meant and self._needs_no_code(id)

    def _needs_no_code(self, id: str) -> bool:
        """Do the checks accept the student's placeholder, where no reference can tell?

        A kit has no reference, and to record that it is a `pass` too would give the answer away.
        """
        prepared = self._prepared
        sound = [c for c in prepared.checks_of(id) + prepared.drafts_of(id) if not c.fault]
        if prepared.reference.files or all(check.skipped for check in sound):
            return False
        checks = [check for check in prepared.runnable if check.question == id]
        runner = Runner(prepared, self._program)  # its own, so that a failure leaves no trace
        return not runner.first_run(checks, stops_at_failure=True).has_failure

    def _to_lend(self, id: str) -> list[str]:
        """The definitions of the earlier questions that this one needs, and that are not right."""
        earlier = self._exercise.prerequisites(id)
        wrong = [other for other in earlier if self.graded[other].status != "passed"]
        return [path for other in wrong for path in self._exercise.questions[other].defines]

    def _may_not_be_asked(self, question: Question, spec: QuestionSpec) -> bool:
        """Did a student who wrote something else leave out this draft question? They may have been
        right to do without its function, or to try out their functions with another program."""
        is_another_program = spec.program and any(map(drafts.fails_outright, question.checks))
        if question.status != "missing" and not is_another_program:
            return False
        return self._has_written_in(self._exercise.files_of(spec))

    def _has_written_in(self, files: Collection[str]) -> bool:
        program, template = self._program, self._prepared.template
        handed_in = [file for file in files if file in self._work.files]
        return not all(answered.is_blank(file, program, template) for file in handed_in)

    def _without_its_heading(self, question: Question, answer: AnswerSpec) -> Question:
        """Grade a written question that has no section. Its answer may be elsewhere in the file."""
        stray = answered.stray_answer(self._exercise, self._work, answer)
        if stray is None:
            return settling.missing(question)
        message = _(
            "{file} has no answer under “## {label}”, but has other text: the teacher will read it."
        ).format(file=stray.origin, label=answer.label)
        self.notes.append(NoteKind.NO_HEADING.note(message, self._exercise.id))
        question.answer = printable(stray.text[:_MAX_ANSWER])
        return settling.marked_by_hand(question)

    @cached_property
    def _query_judge(self) -> QueryJudge:
        judge = QueryJudge(self._exercise, self._prepared.queries, self._work)
        self.sessions.append(judge.examiner.databases.session)
        return self._processes.enter_context(closing(judge))

    def _query(self, question: Question, label: str) -> Question:
        checks, doubt = self._query_judge.judge(question.id, label)
        question.checks = list(checks)
        if any(check.verdict == "grader_fault" for check in checks):
            return settling.ungraded(question)
        if doubt:
            self.notes.append(about_question(NoteKind.QUERY, doubt, question, self._exercise.id))
            return settling.pending(question)
        if not checks:
            return settling.missing(question)
        if any(map(drafts.holds_back, checks)):
            return settling.pending(question)
        is_wrong = any(check.failed for check in checks)
        return settling.scored(question, Fraction(0 if is_wrong else 1))

    def _proposed_tests(self, question: Question, spec: ProposedTests) -> Question:
        versions = self._prepared.versions[question.id]
        if problem := versions.problem():
            return settling.ungraded(question, problem)
        judge = ProposedTestsJudge(question.id, versions, self._program, self._prepared.environment)
        try:
            assessment = judge.assess()
        except Stop as stop:
            return settling.ungraded(question, wording.stopped(stop))
        self.sessions.append(judge.session)
        if not (assessment.attempted or self._has_written_in(set(spec.files) - {judge.home})):
            return settling.missing(question)
        if assessment.unrecorded:
            message = _(
                "Some of your tests use values that this kit has no answer for: only the "
                "teacher's run counts those."
            )
            self.notes.append(NoteKind.UNRECORDED.note(message, self._exercise.id))
        question.checks = assessment.checks
        return settling.scored(question, assessment.share)
