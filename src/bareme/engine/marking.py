"""One student's work on one exercise, question by question."""

from fractions import Fraction

from bareme import scoring
from bareme.definition import QuestionSpec
from bareme.display import teacher_only
from bareme.engine import constraints, notes, presence, wording
from bareme.engine.feedback import Outcome, fault, locate
from bareme.engine.grader import Grader
from bareme.engine.lending import best_outcomes
from bareme.engine.plan import is_for_the_teacher
from bareme.engine.program import Program
from bareme.engine.proposed import ProposedTestsJudge
from bareme.engine.runner import Runner
from bareme.graded import Graded
from bareme.i18n import _, localised
from bareme.recording import PlannedCheck
from bareme.report import Check, Feedback, Note, Question, Status
from bareme.sandbox.stop import Stop
from bareme.submission import Work
from bareme.text import printable

_MAX_ANSWER = 20_000


def mark(grader: Grader, work: Work, even_untouched: bool = False) -> Graded:
    """`even_untouched` runs the checks on code that is as in the template, to see what it earns."""
    with grader.active():
        grader.bench.refresh()
        marking = _Marking(grader, work, even_untouched)
        try:
            return marking.run()
        finally:
            marking.runner.session.discard()


class _Marking:
    def __init__(self, grader: Grader, work: Work, even_untouched: bool) -> None:
        self.grader, self.exercise, self.work = grader, grader.exercise, work
        self.even_untouched = even_untouched
        self.program = Program(self.exercise, work)
        self.answers = presence.written_answers(self.exercise, work)
        self.runner = Runner(grader.bench, self.program, self.answers)
        self.done: dict[str, Question] = {}
        self.notes: list[Note] = []
        self.protections: list[str] = []
        self.repeatable = True
        self._first_with: dict[tuple[object, ...], str] = {}

    def run(self) -> Graded:
        id, session = self.exercise.id, self.runner.session
        for question, spec in self.exercise.questions.items():
            self.done[question] = self._question(question, spec)
        found = [
            *notes.syntax_notes(id, self.program),
            *notes.top_level_notes(id, self.program, session),
        ]
        questions = list(self.done.values())
        waited = any(isinstance(t, Stop) and t.cause == "wait" for t in session.troubles.values())
        return Graded(
            scoring.exercise_report(id, self.exercise.title, questions),
            found + self.notes,
            session.protections or self.protections,
            self.repeatable and not waited and all(q.status != "ungraded" for q in questions),
        )

    def _question(self, id: str, spec: QuestionSpec) -> Question:
        planned = self.grader.checks_of(id)
        question = Question(
            id=id,
            title=localised(spec.title) or id,
            status="pending",
            automatic=not is_for_the_teacher(spec, planned),
            answer=printable(self.answers.get(id, "")[:_MAX_ANSWER]),
            **scoring.score_fields(None, self._worth(spec, planned, {})),
        )
        builds_on = [self.exercise.questions[other] for other in self.exercise.prerequisites(id)]
        files = [f for s in (spec, *builds_on) for f in self.exercise.files_of(s)]
        if self.work.doubts.keys() & files:
            return question
        if spec.proposed_tests:
            return self._proposed_tests(question, spec)
        if spec.answer and id not in self.answers:
            return self._unanswered(question, spec.answer.file, spec.answer.label)
        if not spec.answer and self._is_untouched(spec):
            return _settled(question, "missing")
        if not question.automatic:
            return question
        if not planned:
            return _faulty(question, _("No test belongs to this question."))
        return self._tested(question, spec, planned)

    def _is_untouched(self, spec: QuestionSpec) -> bool:
        if self.even_untouched:
            return not self.work.files.keys() & self.exercise.files_of(spec)
        return presence.is_untouched(self.exercise, spec, self.program, self.grader.template)

    def _unanswered(self, question: Question, file: str, label: str) -> Question:
        if not presence.has_unlabelled_writing(self.exercise, self.work, file):
            return _settled(question, "missing")
        message = _(
            "{file} has no heading “## {label}”, but has other text: the teacher will read it."
        )
        self.notes.append(
            Note(
                "no_heading",
                message.format(file=file, label=label),
                self.exercise.id,
                attention=True,
            )
        )
        question.automatic = False
        question.answer = printable(self.work.files[file].text[:_MAX_ANSWER])
        return question

    def _worth(
        self, spec: QuestionSpec, planned: list[PlannedCheck], outcomes: dict[str, Outcome]
    ) -> Fraction:
        """A skipped test counts nowhere. In a kit, what only the teacher judges is left out too."""
        ends = [(c.weight, outcomes.get(c.id) or self._foregone(c)) for c in planned]
        kept = [(w, end) for w, end in ends if not end or end.verdict != "skipped" or end.stop]
        counted = scoring.weigh(weight for weight, _end in kept)
        judged = scoring.weigh(w for w, end in kept if not end or end.stop != "unrecorded")
        if spec.points is None:
            return judged
        return scoring.exact(spec.points) * (judged / counted if counted else not planned)

    def _foregone(self, check: PlannedCheck) -> Outcome | None:
        """The outcome of a check that is not run."""
        if check.skipped:
            return Outcome("skipped")
        if check.fault:
            return fault(check.fault)
        if check.hidden and self.grader.recording:
            return Outcome("skipped", Feedback(teacher_only()), "unrecorded")
        return None

    def _tested(
        self, question: Question, spec: QuestionSpec, planned: list[PlannedCheck]
    ) -> Question:
        outcomes = {check.id: outcome for check in planned if (outcome := self._foregone(check))}
        to_run = [check for check in planned if check.id not in outcomes]
        best, remarks = best_outcomes(self.runner, question.id, to_run, self.done)
        outcomes |= best
        self.notes += remarks
        question.checks = [self._check(check, outcomes[check.id]) for check in planned]
        question.lent = sorted({path for outcome in outcomes.values() for path in outcome.lent})
        stops = {outcome.stop for outcome in outcomes.values()}
        self.repeatable &= "wait" not in stops
        worth = self._worth(spec, planned, outcomes)
        if any(check.verdict == "grader_fault" for check in question.checks):
            return _settled(question, "ungraded", None, worth)
        if "ask_teacher" in stops or (not worth and "unrecorded" in stops):
            question.automatic = False
            return _settled(question, "pending", None, worth)
        share = scoring.share_passed(question.checks)
        if spec.forbid or spec.require:
            question.checks.insert(0, constraints.check(question.id, spec, self.program))
            share *= question.checks[0].verdict == "pass"
        if not share and worth and presence.is_undefined(spec, self.program):
            slips = (
                presence.misspelling(p, self.program, self.grader.template) for p in spec.defines
            )
            slip = next(filter(None, slips), None)
            if slip is None:
                question.checks, question.lent = [], []
                return _settled(question, "missing")
            self.notes.append(
                Note("misspelt", slip[0], self.exercise.id, locate(self.program, slip[1]))
            )
        return _settled(question, None, share * worth, worth)

    def _check(self, planned: PlannedCheck, outcome: Outcome) -> Check:
        feedback = outcome.feedback
        if planned.hidden and outcome.stop == "ask_teacher":
            feedback = None
        if feedback and not planned.hidden and outcome.signature and outcome.verdict != "skipped":
            first = self._first_with.setdefault(outcome.signature, planned.id)
            if first != planned.id:
                feedback = Feedback(feedback.message, same_as=first)
        if (
            feedback
            and not feedback.same_as
            and outcome.verdict not in ("skipped", "grader_fault")
            and not outcome.is_explained
        ):
            feedback.hint = localised(planned.hint)
        title = printable(localised(planned.title))
        return Check(planned.id, title, outcome.verdict, planned.weight, planned.hidden, feedback)

    def _proposed_tests(self, question: Question, spec: QuestionSpec) -> Question:
        assert spec.proposed_tests
        if self._is_untouched(spec):
            return _settled(question, "missing")
        versions = self.grader.versions[question.id]
        if problem := versions.problem():
            return _faulty(question, problem)
        self.runner.session.discard()
        judge = ProposedTestsJudge(
            question.id, versions, self.program, self.exercise.definition.limits
        )
        try:
            assessment = judge.assess()
        except Stop as stop:
            return _faulty(question, wording.stopped(stop))
        self.protections = judge.session.protections
        self.repeatable &= "wait" not in judge.session.history.stuck.values()
        home = spec.proposed_tests.function.partition(".")[0] + ".py"
        elsewhere = [f for f in spec.proposed_tests.files if f != home and f in self.work.files]
        if not assessment.attempted and all(
            presence.is_blank(f, self.program, self.grader.template) for f in elsewhere
        ):
            return _settled(question, "missing")
        if assessment.unrecorded:
            message = _(
                "Some of your tests use values that this kit has no answer for: only the "
                "teacher's run counts those."
            )
            self.notes.append(Note("unrecorded", message, self.exercise.id))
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
