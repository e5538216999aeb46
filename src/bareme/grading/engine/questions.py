"""From the outcomes of a question's checks to its status and its points."""

from collections.abc import Sequence
from fractions import Fraction

from bareme.grading.engine import answered, blame, rules
from bareme.grading.engine.feedback import drawings, wording
from bareme.grading.engine.feedback.judge import Outcome, fault
from bareme.grading.engine.feedback.notes import reasons_to_ask
from bareme.grading.engine.feedback.reporting import CheckReporter, doubts_about
from bareme.grading.engine.head_start import repair
from bareme.grading.engine.lending import with_loans
from bareme.grading.engine.plan import is_for_the_teacher
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.runs.checking import Checker, Result
from bareme.grading.engine.runs.explaining import Explainer
from bareme.grading.engine.runs.runner import Runner
from bareme.grading.engine.sql.judging import QueryJudge
from bareme.grading.engine.student_tests.proposed import ProposedTestsJudge
from bareme.model import drafts, scoring
from bareme.model.definition import Answer, QuestionSpec
from bareme.model.display import teacher_only
from bareme.model.notes import NoteKind
from bareme.model.recording import Obstacle, PlannedCheck
from bareme.model.report import Check, Feedback, Note, Question, Status
from bareme.protocol.stop import Stop
from bareme.support.i18n import _, localised
from bareme.support.text import printable

_MAX_ANSWER = 20_000


class Questions:
    """Grades one program's questions, in order. `outcomes` are those of the checks that ran.

    `depends_on_load` is set by an ending that the next run may not meet. With `is_quick`, only the
    marks are wanted, and the feedback is not for students.
    """

    def __init__(
        self,
        prepared: PreparedExercise,
        program: Program,
        *,
        even_untouched: bool,
        is_quick: bool = False,
    ) -> None:
        self.prepared, self.program, self.even_untouched = prepared, program, even_untouched
        self.exercise, self.work = prepared.exercise, program.work
        self.runner = Runner(prepared, program)
        self.checker = Checker(self.runner)
        self.explainer = Explainer(self.checker, is_quick)
        self.answers = self.runner.answers
        self.graded: dict[str, Question] = {}
        self.outcomes: dict[str, Outcome] = {}
        self.notes: list[Note] = []
        self.sessions = [self.runner.session]
        self.depends_on_load = False
        self._results: dict[str, Result] = {}
        self._queries: QueryJudge | None = None
        self._reporter = CheckReporter()

    def grade(self, ids: Sequence[str]) -> None:
        """The checks of all these questions run at once, in pytest's order."""
        tested = {id for id in ids if self._is_answered(id, self.exercise.questions[id])}
        checks = [check for check in self.prepared.runnable if check.question in tested]
        self._results = self.checker.results(checks, may_put_off=True)
        # The others may yet pass with lent functions.
        self.explainer.look_at(
            result
            for result in self._results.values()
            if not (result.check.draft or self.exercise.questions[result.check.question].builds_on)
        )
        try:
            for id in ids:
                spec = self.exercise.questions[id]
                self.graded[id] = self._question(id, spec, id in tested)
                drawings.keep_few_pictures(self.graded[id].checks)
                if spec.decision == "waiting":
                    self._wait_if_left_out(self.graded[id], spec)
        finally:
            if self._queries:
                self._queries.close()

    def leave_to_the_teacher(self, question: Question) -> Question:
        """It stays automatic, so that `check` does not count it as a success."""
        return _settled(question, "pending", None)

    def _wait_if_left_out(self, question: Question, spec: QuestionSpec) -> None:
        """A student who did the rest may have been right to do without this function, or to try
        out their functions with another program."""
        is_another_program = spec.program and any(map(drafts.fails_outright, question.checks))
        if question.status != "missing" and not is_another_program:
            return
        files = [file for file in self.exercise.files_of(spec) if file in self.work.files]
        if not all(answered.is_blank(file, self.program, self.prepared.template) for file in files):
            question.checks.insert(0, drafts.unwritten(question.id, spec))
            self.leave_to_the_teacher(question)

    def _question(self, id: str, spec: QuestionSpec, is_answered: bool) -> Question:
        planned = self.prepared.checks_of(id)
        question = Question(
            id=id,
            title=localised(spec.title) or id,
            status="pending",
            automatic=not is_for_the_teacher(spec, planned),
            answer=printable(self.answers.get(id, "")[:_MAX_ANSWER]),
            **scoring.score_fields(None, self._worth(spec, planned, {})),
        )
        if self._is_in_doubt(id, spec):
            return question
        if spec.query:
            return self._query(question, spec.query)
        if spec.answer and not is_answered:
            return self._unanswered(question, spec.answer)
        if not is_answered:
            return _settled(question, "missing")
        if spec.proposed_tests:
            return self._proposed_tests(question, spec)
        if not question.automatic:
            return question
        if spec.not_asked:
            return _settled(question, "passed")
        if not (planned or self.prepared.drafts_of(id)):
            return _faulty(question, _("No test belongs to this question."))
        return self._tested(question, spec, planned)

    def _is_in_doubt(self, id: str, spec: QuestionSpec) -> bool:
        """One of the files that it needs could not be read for certain."""
        builds_on = [self.exercise.questions[other] for other in self.exercise.prerequisites(id)]
        files = [f for s in (spec, *builds_on) for f in self.exercise.files_of(s)]
        return not {*self.work.doubts, *blame.limits_met(self.program)}.isdisjoint(files)

    def _is_answered(self, id: str, spec: QuestionSpec) -> bool:
        if spec.query or self._is_in_doubt(id, spec):
            return False
        if spec.answer:
            return id in self.answers
        if self.even_untouched:
            return not self.program.files.keys().isdisjoint(self.exercise.files_of(spec))
        return not answered.is_untouched(self.exercise, spec, self.program, self.prepared.template)

    def _unanswered(self, question: Question, answer: Answer) -> Question:
        stray = answered.stray_answer(self.exercise, self.work, answer)
        if stray is None:
            return _settled(question, "missing")
        message = _(
            "{file} has no answer under “## {label}”, but has other text: the teacher will read it."
        )
        self.notes.append(
            NoteKind.NO_HEADING.note(
                message.format(file=stray.origin, label=answer.label), self.exercise.id
            )
        )
        question.automatic = False
        question.answer = printable(stray.text[:_MAX_ANSWER])
        return question

    def _worth(
        self, spec: QuestionSpec, planned: list[PlannedCheck], outcomes: dict[str, Outcome]
    ) -> Fraction:
        """A skipped test counts nowhere. In a kit, what only the teacher judges is left out too."""
        ends = [(c, outcomes.get(c.id) or self._foregone(c)) for c in planned]
        kept = [(c, end) for c, end in ends if not end or end.verdict != "skipped" or end.stop]
        weight = scoring.weigh(check.weight for check, _end in kept)
        points = weight if spec.points is None else scoring.exact(spec.points)
        counted = repair.at_stake(check for check, _end in kept)
        judged = repair.at_stake(c for c, end in kept if not end or end.stop != "unrecorded")
        if counted:
            return points * judged / counted
        return points if weight or not planned else Fraction(0)

    def _foregone(self, check: PlannedCheck) -> Outcome | None:
        """The outcome of a check that is not run."""
        if check.skipped:
            return Outcome("skipped")
        if check.fault:
            return fault(check.fault)
        if check.hidden and self.prepared.is_kit:
            return Outcome("skipped", Feedback(teacher_only()), "unrecorded")
        return None

    def _tested(
        self, question: Question, spec: QuestionSpec, planned: list[PlannedCheck]
    ) -> Question:
        outcomes = {check.id: outcome for check in planned if (outcome := self._foregone(check))}
        results = self._with_loans(question.id, [c for c in planned if c.id not in outcomes])
        ran = self.explainer.outcomes(results)
        self.outcomes |= ran
        outcomes |= ran
        outcomes |= self._refused_by_isolation(planned, outcomes)
        question.checks = [self._reporter.check(check, outcomes[check.id]) for check in planned]
        question.lent = sorted({path for outcome in outcomes.values() for path in outcome.lent})
        stops = {outcome.stop for outcome in outcomes.values()}
        timed = (ran[r.check.id] for r in results if r.check.test in self.prepared.timed)
        self.depends_on_load |= "wait" in stops or any(
            o.verdict != "pass" or o.is_unconfirmed for o in timed
        )
        worth = self._worth(spec, planned, outcomes)
        if any(check.verdict == "grader_fault" for check in question.checks):
            return _settled(question, "ungraded", None, worth)
        self.notes += reasons_to_ask(self.exercise.id, question.title, (r.ending for r in results))
        if "ask_teacher" in stops or (not worth and "unrecorded" in stops):
            question.automatic = False
            return _settled(question, "pending", None, worth)
        doubts = list(doubts_about(self.exercise.id, planned, outcomes))
        if doubts or any(check.draft and check.weight for check in question.checks):
            self.notes += doubts
            return _settled(question, "pending", None, worth)
        share = self._share(question, spec, planned)
        if share is None:
            return _settled(question, "pending", None, worth)
        if spec.forbid or spec.require:
            passed = self._passed(question.id, results) if share else []
            question.checks.insert(0, rules.check(question.id, spec, self.checker, passed))
            if share and question.checks[0].verdict == "skipped":
                question.automatic = False
                return _settled(question, "pending", None, worth)
            share *= question.checks[0].verdict == "pass"
        if not (share and planned) and worth and answered.is_undefined(spec, self.program):
            slips = (
                answered.misspelling(p, self.program, self.prepared.template) for p in spec.defines
            )
            slip = next(filter(None, slips), None)
            if slip is None:
                question.checks, question.lent = [], []
                return _settled(question, "missing")
            self.notes.append(
                NoteKind.MISSPELT.note(slip[0], self.exercise.id, self.program.locate(slip[1]))
            )
        if share == 1 and worth and self._waits_on_drafts(question, spec, results):
            return _settled(question, "pending", None, worth)
        return _settled(question, None, share * worth, worth)

    def _share(
        self, question: Question, spec: QuestionSpec, planned: list[PlannedCheck]
    ) -> Fraction | None:
        """Of the points, by the checks that count. None if those cannot tell."""
        is_moot = repair.has_nothing_to_repair(planned)
        if not planned or (is_moot and self._runnable_drafts(question.id)):  # the drafts will tell
            return Fraction(not any(check.failed and check.weight for check in question.checks))
        if is_moot:
            message = repair.nothing_to_repair(question.id)
            self.notes.append(NoteKind.NOTHING_TO_REPAIR.note(message, self.exercise.id))
            # Without `repair = true`, it may be code to tidy up.
            return None if spec.repair else scoring.share_passed(question.checks)
        self.notes += repair.explanation(self.exercise.id, question, planned)
        return repair.share_earned(planned, question.checks)

    def _runnable_drafts(self, id: str) -> list[PlannedCheck]:
        return [check for check in self.prepared.drafts_of(id) if check.id in self._results]

    def _passed(self, id: str, counted: list[Result]) -> list[Result]:
        """The checks in which a required construct should be seen to run."""
        results = counted or [self._results[check.id] for check in self._runnable_drafts(id)]
        return [result for result in results if result.ending.share]

    def _waits_on_drafts(
        self, question: Question, spec: QuestionSpec, counted: list[Result]
    ) -> bool:
        """Adds the drafts to the checks of an answer that passes all those that count."""
        planned = self._runnable_drafts(question.id)
        results = self._with_loans(question.id, planned)
        outcomes = self.explainer.outcomes(results)
        self.outcomes |= outcomes
        self.depends_on_load |= any(outcome.stop == "wait" for outcome in outcomes.values())
        question.lent = sorted(set(question.lent).union(*(o.lent for o in outcomes.values())))
        question.checks += (self._reporter.check(check, outcomes[check.id]) for check in planned)
        question.checks += (
            rules.draft(question.id, name, rule, self.checker, self._passed(question.id, counted))
            for name, rule in self.exercise.draft_rules(question.id).items()
        )
        asked = [result.ending for result in results if result.was_stopped_by("ask_teacher")]
        self.notes += reasons_to_ask(self.exercise.id, question.title, asked)
        if asked or not (planned or counted):  # nothing is left to judge it by
            question.automatic = False
            return True
        doubts = list(doubts_about(self.exercise.id, planned, outcomes))
        self.notes += doubts
        return bool(doubts) or any(map(drafts.holds_back, question.checks))

    def _with_loans(self, id: str, checks: list[PlannedCheck]) -> list[Result]:
        earlier = self.exercise.prerequisites(id)
        wrong = [other for other in earlier if self.graded[other].status != "passed"]
        paths = [path for other in wrong for path in self.exercise.questions[other].defines]
        results, notes = with_loans(self.checker, [self._results[c.id] for c in checks], paths)
        self.notes += notes
        return results

    def _refused_by_isolation(
        self, planned: list[PlannedCheck], outcomes: dict[str, Outcome]
    ) -> dict[str, Outcome]:
        """With a reference, such checks are faults from the start."""
        if self.exercise.definition.isolation != "apart":
            return {}
        return {
            check.id: fault(wording.must_stay_apart(check.file, Obstacle("reference")))
            for check in planned
            if outcomes[check.id].is_unconfirmed and check.trusted is None
        }

    def _query(self, question: Question, label: str) -> Question:
        if self._queries is None:
            self._queries = QueryJudge(self.exercise, self.prepared.queries, self.work)
            self.sessions.append(self._queries.examiner.databases.session)
        checks, doubt = self._queries.judge(question.id, label)
        question.checks = list(checks)
        self.depends_on_load |= self._queries.examiner.has_waited
        if any(check.verdict == "grader_fault" for check in checks):
            return _settled(question, "ungraded", None)
        if doubt:
            message = _("{question}: {reason}").format(question=question.title, reason=doubt)
            self.notes.append(NoteKind.QUERY.note(message, self.exercise.id))
            return self.leave_to_the_teacher(question)
        if not checks:
            return _settled(question, "missing")
        if any(map(drafts.holds_back, checks)):
            return self.leave_to_the_teacher(question)
        is_right = not any(check.failed for check in checks)
        return _settled(question, None, question.worth * is_right)

    def _proposed_tests(self, question: Question, spec: QuestionSpec) -> Question:
        assert spec.proposed_tests
        versions = self.prepared.versions[question.id]
        if problem := versions.problem():
            return _faulty(question, problem)
        judge = ProposedTestsJudge(question.id, versions, self.program, self.prepared.environment)
        try:
            assessment = judge.assess()
        except Stop as stop:
            return _faulty(question, wording.stopped(stop))
        self.sessions.append(judge.session)
        self.depends_on_load |= judge.has_waited
        home = judge.home
        elsewhere = [f for f in spec.proposed_tests.files if f != home and f in self.work.files]
        if not assessment.attempted and all(
            answered.is_blank(f, self.program, self.prepared.template) for f in elsewhere
        ):
            return _settled(question, "missing")
        if assessment.unrecorded:
            message = _(
                "Some of your tests use values that this kit has no answer for: only the "
                "teacher's run counts those."
            )
            self.notes.append(NoteKind.UNRECORDED.note(message, self.exercise.id))
        question.checks = assessment.checks
        return _settled(question, None, assessment.share * question.worth)


def _settled(
    question: Question,
    status: Status | None,
    earned: Fraction | None = Fraction(0),
    worth: Fraction | None = None,
) -> Question:
    """With no status given, it follows from the points."""
    worth = question.worth if worth is None else worth
    question.status = status or scoring.status_of(earned or Fraction(0), worth)
    for name, value in scoring.score_fields(earned, worth).items():
        setattr(question, name, value)
    return question


def _faulty(question: Question, message: str) -> Question:
    question.checks = [
        Check(question.id, question.title, "grader_fault", feedback=Feedback(message))
    ]
    return _settled(question, "ungraded", None)
