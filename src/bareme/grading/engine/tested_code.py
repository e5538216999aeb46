"""From the results of a question's tests to its points. `CodeJudge.judge` lists the steps."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from msgspec.structs import replace

from bareme.grading.engine import answered, rules, settling
from bareme.grading.engine.feedback import wording
from bareme.grading.engine.feedback.judge import Outcome, fault
from bareme.grading.engine.feedback.notes import about_question
from bareme.grading.engine.feedback.reporting import CheckReporter, doubts_about
from bareme.grading.engine.head_start import repair
from bareme.grading.engine.lending import with_loans
from bareme.grading.engine.runs.checking import CheckResult, ProgramChecker
from bareme.grading.engine.runs.explaining import Explainer
from bareme.grading.engine.runs.runner import Runner
from bareme.model import drafts, scoring
from bareme.model.definition import QuestionSpec
from bareme.model.display import teacher_only
from bareme.model.notes import NoteKind
from bareme.model.recording import Obstacle, PlannedCheck
from bareme.model.report import Feedback, Note, Question
from bareme.support.text import printable


class CodeJudge:
    """Grades the questions of one program that have tests, and adds its remarks to `notes`."""

    def __init__(self, runner: Runner, notes: list[Note], is_quick: bool) -> None:
        self._prepared, self._program, self._notes = runner.prepared, runner.program, notes
        self._exercise = runner.prepared.exercise
        self.checker = ProgramChecker(runner)
        self.explainer = Explainer(self.checker, is_quick)
        self.outcomes: dict[str, Outcome] = {}  # of the checks that ran and were judged, by id
        self._own_results: dict[str, CheckResult] = {}  # with nothing lent
        self._reporter = CheckReporter()

    def run_checks(self, questions: Collection[str]) -> None:
        """Run the checks of all these questions in pytest's order, before any is judged."""
        checks = [check for check in self._prepared.runnable if check.question in questions]
        self._own_results = self.checker.results(checks, may_put_off=True)
        # The others may need no explanation: a draft may not be judged, and a loan may give a pass.
        self.explainer.look_at(
            result
            for result in self._own_results.values()
            if not (result.check.draft or self._exercise.questions[result.check.question].builds_on)
        )

    def judge(self, unjudged: Question, to_lend: Sequence[str]) -> Question:
        """Grade one question. `to_lend` are the definitions that the reference may stand in for."""
        id, spec = unjudged.id, self._exercise.questions[unjudged.id]
        planned = self._prepared.checks_of(id)
        results = self._run_with_loans(planned, to_lend)
        outcomes = self._outcomes_of(planned)
        worth = self.worth(id)
        question = replace(unjudged, checks=[], **scoring.score_fields(None, worth))
        self._add_checks(question, planned, outcomes)

        if any(outcome.verdict == "grader_fault" for outcome in outcomes.values()):
            return settling.ungraded(question)
        is_beyond_the_kit = not worth and any(o.stop == "unrecorded" for o in outcomes.values())
        if self._asks_the_teacher(question, results) or is_beyond_the_kit:
            return settling.marked_by_hand(question)
        has_undecided_variant = any(check.draft and check.weight for check in question.checks)
        if self._is_doubtful(planned, outcomes) or has_undecided_variant:
            return settling.pending(question)

        share = self._share(question, spec, planned)
        if share is None:
            return settling.pending(question)
        if spec.forbid or spec.require:
            passed = self._passed(id, results) if share else []
            rule = rules.check(id, spec, self.checker, passed)
            question.checks.insert(0, rule)
            if share and rule.verdict == "skipped":
                return settling.marked_by_hand(question)
            if rule.verdict != "pass":
                share = Fraction(0)
        if worth and not (share and planned) and self._is_unwritten(spec):
            return settling.missing(unjudged)
        if worth and share == 1:
            return self._judge_drafts(question, results, to_lend)
        return settling.scored(question, share)

    def _judge_drafts(
        self, question: Question, counted: list[CheckResult], to_lend: Sequence[str]
    ) -> Question:
        """Give full marks to an answer that passed all that counts, unless it fails a draft."""
        id, planned = question.id, self._runnable_drafts(question.id)
        results = self._run_with_loans(planned, to_lend)
        self._add_checks(question, planned, self.outcomes)
        for name, rule in self._exercise.draft_rules(id).items():
            passed = self._passed(id, counted)
            question.checks.append(rules.draft(id, name, rule, self.checker, passed))
        if self._asks_the_teacher(question, results) or not (planned or counted):
            return settling.marked_by_hand(question)
        is_held_back = any(map(drafts.holds_back, question.checks))
        if self._is_doubtful(planned, self.outcomes) or is_held_back:
            return settling.pending(question)
        return settling.scored(question, Fraction(1))

    def worth(self, id: str) -> Fraction:
        """The points of a question, given what is known of its checks so far.

        A test that skips itself counts nowhere. A kit also leaves out the share of the checks that
        only the teacher's run judges.
        """
        planned = self._prepared.checks_of(id)
        outcomes = self._outcomes_of(planned)
        skipped = {name for name, o in outcomes.items() if o.verdict == "skipped" and not o.stop}
        for_later = {name for name, o in outcomes.items() if o.stop == "unrecorded"}
        counted = [check for check in planned if check.id not in skipped]
        weight = scoring.weigh(check.weight for check in counted)
        if planned and not weight:
            return Fraction(0)
        stated = self._exercise.questions[id].points
        points = weight if stated is None else scoring.exact(stated)
        if at_stake := repair.at_stake(counted):
            return points * repair.at_stake(c for c in counted if c.id not in for_later) / at_stake
        return points

    def has_failed_a_timed_check(self) -> bool:
        timed = (check for check in self._prepared.checks if check.test in self._prepared.timed)
        outcomes = (self.outcomes[check.id] for check in timed if check.id in self.outcomes)
        return any(outcome.verdict != "pass" or outcome.is_unconfirmed for outcome in outcomes)

    def _run_with_loans(
        self, planned: list[PlannedCheck], to_lend: Sequence[str]
    ) -> list[CheckResult]:
        """Give the final result of each check that can run, and keep its outcome."""
        own = [self._own_results[check.id] for check in planned if check.id in self._own_results]
        results, notes = with_loans(self.checker, own, to_lend)
        self._notes += notes
        self.outcomes |= self.explainer.outcomes(results)
        return results

    def _outcomes_of(self, planned: list[PlannedCheck]) -> dict[str, Outcome]:
        """The outcomes of the checks that have run, and of those that never will."""
        return {check.id: outcome for check in planned if (outcome := self._outcome_of(check))}

    def _outcome_of(self, check: PlannedCheck) -> Outcome | None:
        if check.skipped:
            return Outcome("skipped")
        if check.fault:
            return fault(check.fault)
        if check.hidden and self._prepared.is_kit:
            return Outcome("skipped", Feedback(teacher_only()), "unrecorded")
        outcome = self.outcomes.get(check.id)
        # With a reference, a check that the second run cannot confirm is a fault from the start.
        cannot_be_confirmed = outcome and outcome.is_unconfirmed and check.trusted is None
        if cannot_be_confirmed and self._exercise.definition.isolation == "apart":
            return fault(wording.must_stay_apart(check.file, Obstacle("reference")))
        return outcome

    def _add_checks(
        self, question: Question, planned: list[PlannedCheck], outcomes: Mapping[str, Outcome]
    ) -> None:
        question.checks += (self._reporter.check(check, outcomes[check.id]) for check in planned)
        lent = (outcomes[check.id].lent for check in planned)
        question.lent = sorted(set(question.lent).union(*lent))

    def _asks_the_teacher(self, question: Question, results: list[CheckResult]) -> bool:
        """Did a test call `ask_teacher`? Each reason that it gave becomes a note."""
        stops = filter(None, (result.ending.stop for result in results))
        reasons = dict.fromkeys(stop.detail for stop in stops if stop.cause == "ask_teacher")
        self._notes += (
            about_question(NoteKind.ASK_TEACHER, printable(reason), question, self._exercise.id)
            for reason in reasons
            if reason
        )
        return bool(reasons)

    def _is_doubtful(self, planned: list[PlannedCheck], outcomes: dict[str, Outcome]) -> bool:
        """Is there a check that running could not settle? Each doubt becomes a note."""
        doubts = list(doubts_about(self._exercise.id, planned, outcomes))
        self._notes += doubts
        return bool(doubts)

    def _share(
        self, question: Question, spec: QuestionSpec, planned: list[PlannedCheck]
    ) -> Fraction | None:
        """The share of the points that the checks which count give, or None if they cannot tell."""
        has_nothing_to_repair = repair.has_nothing_to_repair(planned)
        if not planned or (has_nothing_to_repair and self._runnable_drafts(question.id)):
            # Only the drafts can tell whether the answer is right.
            has_failed = any(check.failed and check.weight for check in question.checks)
            return Fraction(0 if has_failed else 1)
        if has_nothing_to_repair:
            message = repair.nothing_to_repair(question.id)
            self._notes.append(NoteKind.NOTHING_TO_REPAIR.note(message, self._exercise.id))
            # Without `repair = true`, it may be code to tidy up.
            return None if spec.repair else scoring.share_passed(question.checks)
        self._notes += repair.explanation(self._exercise.id, question, planned)
        return repair.share_earned(planned, question.checks)

    def _is_unwritten(self, spec: QuestionSpec) -> bool:
        """Is the question's code absent? A misspelt name counts as written, and gets a note."""
        if not answered.is_undefined(spec, self._program):
            return False
        for path in spec.defines:
            if slip := answered.misspelling(path, self._program, self._prepared.template):
                message, line = slip
                location = self._program.locate(line)
                self._notes.append(NoteKind.MISSPELT.note(message, self._exercise.id, location))
                return False
        return True

    def _runnable_drafts(self, id: str) -> list[PlannedCheck]:
        return [check for check in self._prepared.drafts_of(id) if check.id in self._own_results]

    def _passed(self, id: str, counted: list[CheckResult]) -> list[CheckResult]:
        """The checks in which a required construct should be seen to run."""
        results = counted or [self._own_results[check.id] for check in self._runnable_drafts(id)]
        return [result for result in results if result.ending.share]
