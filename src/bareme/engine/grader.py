"""An exercise made ready to grade: its tests collected, and tried once on the reference."""

import ast
import contextlib
import re
from collections.abc import Iterator

from bareme.engine import presence
from bareme.engine.feedback import Outcome
from bareme.engine.oracle import Oracle
from bareme.engine.plan import keys_of, plan
from bareme.engine.program import Module, Program
from bareme.engine.proposed import ProposedTestsJudge
from bareme.engine.runner import Bench, Runner
from bareme.engine.suite import Suite
from bareme.engine.surroundings import grading_conditions
from bareme.engine.versions import Versions, extra_modules
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.recording import RECORDING, PlannedCheck, read_recording


class Grader:
    """A check that the reference fails is the grader's fault, never a student's:
    `reference_failures` keeps how it failed."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.reference = Program(exercise, exercise.reference_work)
        self.template = Program(exercise, exercise.template_work)
        self.reference_failures: dict[str, Outcome] = {}
        data = exercise.grader.get(RECORDING)
        self.recording = recording = read_recording(data) if data else None
        proposed = [id for id, spec in exercise.questions.items() if spec.proposed_tests]
        extras = {id: extra_modules(exercise, id, self.reference) for id in proposed}
        oracle = self._oracle([module for modules in extras.values() for module in modules])
        self.versions = {
            id: Versions(
                exercise, id, oracle, extras[id], recording.versions[id] if recording else None
            )
            for id in proposed
        }
        self.bench = Bench(exercise, Suite(exercise, self._expected_names()), oracle, {}, set())
        self.checks: list[PlannedCheck] = []
        self._by_question: dict[str, list[PlannedCheck]] = {}
        with self.active():
            self._prepare()
            self._choose_mutants()

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        with self.bench.suite.active(), grading_conditions():
            yield

    def close(self) -> None:
        self.bench.suite.remove()

    def checks_of(self, question: str) -> list[PlannedCheck]:
        return self._by_question.get(question, [])

    def _oracle(self, extras: list[Module]) -> Oracle:
        modules = tuple(module.packed for module in extras)
        payload = self.reference.payload
        payload = payload._replace(modules=payload.modules + modules)
        recorded = self.recording.answers if self.recording else None
        usable = payload if self.reference.modules or extras else None
        return Oracle(usable, self.exercise.definition.limits, recorded)

    def _expected_names(self) -> dict[str, list[str]]:
        """The modules of the student's process, with the public names that they should have."""
        exercise = self.exercise
        own_tests = {name for name in exercise.grader if name.startswith("test_")}
        files = [name for name in exercise.definition.files if name not in own_tests]
        files += [name for name in exercise.support if name not in exercise.grader]
        expected = {}
        for file in files:
            if re.fullmatch(r"[^/]+\.py", file):
                module = self.reference.modules.get(file)
                expected[file[:-3]] = _public_names(module.tree) if module else []
        return expected

    def _prepare(self) -> None:
        bench, suite = self.bench, self.bench.suite
        bench.named = set(re.findall(r"\w+", "\n".join(suite.sources.values())))
        if self.versions or not bench.named.isdisjoint(("reference", "same_as_reference")):
            bench.oracle.get_ready()
        suite.collect()
        bench.shares_state = suite.importer.eager
        if self.recording:
            bench.shares_state = self.recording.shares_state
            self._adopt(self.recording.checks)
            return
        has_reference = bool(self.reference.work.files)
        if has_reference and bench.shares_state:
            runner = Runner(bench, self.reference, {}, calibrating=True)
            runner.collect_live()
            runner.session.discard()
        self._adopt(plan(self.exercise, suite))
        if not has_reference:
            bench.shares_state |= suite.has_shared_fixtures()
            return
        outcomes = self.try_reference()
        if not bench.shares_state and _failures(outcomes):
            bench.shares_state = True  # do its tests count on running one after the other?
            shared = self.try_reference()
            bench.shares_state = _failures(shared) < _failures(outcomes)
            outcomes = shared if bench.shares_state else outcomes
        for check in self.checks:
            if check.id in outcomes:
                self._calibrate(check, outcomes[check.id])

    def _adopt(self, checks: list[PlannedCheck]) -> None:
        self.checks, self.bench.keys = checks, keys_of(checks)
        for check in checks:
            self._by_question.setdefault(check.question, []).append(check)

    def try_reference(self) -> dict[str, Outcome]:
        exercise = self.exercise
        answers = presence.written_answers(exercise, self.reference.work)
        runner = Runner(self.bench, self.reference, answers, calibrating=True)
        outcomes: dict[str, Outcome] = {}
        for id, spec in exercise.questions.items():
            has_files = self.reference.work.files.keys() & exercise.files_of(spec)
            if id in answers if spec.answer else has_files:
                outcomes |= runner.run([c for c in self.checks_of(id) if not c.fault])
        runner.session.discard()
        return outcomes

    def _calibrate(self, check: PlannedCheck, outcome: Outcome) -> None:
        if outcome.verdict == "pass":
            check.calibrated = True
        elif outcome.verdict == "skipped" and not outcome.stop:
            check.skipped = True
        elif outcome.stop != "ask_teacher":
            self.reference_failures[check.id] = outcome
            check.fault = _(
                "The reference solution fails this check too. `bareme verify` says why."
            )
            if outcome.verdict == "grader_fault" and outcome.feedback:
                check.fault = outcome.feedback.message

    def _choose_mutants(self) -> None:
        """Keep the derived versions that the reference's tests catch: others may be equivalent."""
        for id, versions in self.versions.items():
            if versions.spec.derive and not self.recording:
                judge = ProposedTestsJudge(
                    id, versions, self.reference, self.exercise.definition.limits
                )
                verdicts = [
                    check.verdict for check in judge.assess().checks[-len(versions.wrong) :]
                ]
                pairs = zip(versions.wrong, verdicts, strict=False)
                versions.keep_only(
                    [v for v, verdict in pairs if verdict == "pass" or v in versions.spec.wrong]
                )


def _failures(outcomes: dict[str, Outcome]) -> int:
    return sum(outcome.verdict not in ("pass", "skipped") for outcome in outcomes.values())


def _public_names(tree: ast.Module) -> list[str]:
    names = []
    for node in tree.body:
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        stored = [n.id for t in targets if t for n in ast.walk(t) if isinstance(n, ast.Name)]
        names += [getattr(node, "name", "_"), *(stored if not isinstance(node, ast.For) else ())]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]
