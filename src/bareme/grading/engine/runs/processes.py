"""Starting the processes of a run: one for the tests and the program together, or one for each."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

from bareme.grading.engine.folder import WorkingFolder
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.reference.serving import answer_loans, answer_tests
from bareme.grading.engine.runs.attempt import Attempt
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Conversation
from bareme.grading.sandbox.session import Session
from bareme.model.recording import PlannedCheck
from bareme.protocol.messages import Key, Lent, Plan
from bareme.protocol.stop import Stop

_WAYS_TO_ASK = ("reference", "same_as_reference", "same_drawing")

_MAX_CROSSINGS = 20_000
"""A check that needs more with the reference would take too long to confirm for a class."""

Budgets = Callable[[Key | None], Budget]
"""The limits of each check, and for None those of loading the tests."""


@dataclass(frozen=True)
class CheckRun:
    """What stays the same for all the processes of one run."""

    prepared: PreparedExercise
    plan: Plan
    folder: WorkingFolder
    session: Session  # of the process that holds the tests
    patience: Callable[[PlannedCheck | None], float]  # for a check, or for loading the tests
    lent: Lent = ()
    stops_at_failure: bool = False

    def attempt(
        self, program: Program, checks: Mapping[Key, PlannedCheck], files: Collection[str] = ()
    ) -> Attempt:
        """Load the `files` and those of the checks, and run the checks until the process ends.

        If a top-level statement stops the program, it starts again without that statement.
        """
        plan = self._plan_for(checks, files)
        loading = max((check.loading_seconds for check in checks.values()), default=0)

        def budget_of(key: Key | None) -> Budget:
            check = checks[key] if key else None
            budget = Budget.of(self.session.limits, check.seconds if check else loading)
            return budget._replace(cpu=budget.cpu * self.patience(check))

        while (attempt := self._try(program, plan, budget_of)) is None:
            pass
        return attempt

    def _plan_for(self, checks: Mapping[Key, PlannedCheck], files: Collection[str]) -> Plan:
        files = {*files, *(check.file for check in checks.values())}
        test_files = [file for file in self.prepared.exercise.test_files if file in files]
        tests = {check.test for check in checks.values()}
        return self.plan._replace(
            test_files=tuple(test_files),
            keys=tuple(checks),
            inputs={test: frozen for test, frozen in self.prepared.inputs.items() if test in tests},
            notebooks=self.folder.notebooks_left_to_run(test_files),
        )

    def _try(self, program: Program, plan: Plan, budget_of: Budgets) -> Attempt | None:
        """Carry out the plan in a new process. The result is None if it must start again."""
        raise NotImplementedError

    def _new_attempt(self, plan: Plan, tests: Conversation, code: Conversation) -> Attempt:
        """An attempt whose processes can call the reference, as far as each is allowed to."""
        prepared, words = self.prepared, self.folder.words
        attempt = Attempt(tests, plan, self.session.limits.output_kb * 1000, prepared.with_rulings)
        attempt.compares_drawings = "same_drawing" in words

        def may_ask(name: str) -> bool:
            # The student's code can ask too, and must learn no more than the tests do.
            attempt.see("asked", name)
            if plan.is_rehearsal or name in prepared.asked:
                return True
            return not words.isdisjoint(_WAYS_TO_ASK) and (name in words or name == "__init__")

        answer_loans(code, prepared.oracle, self.lent, partial(attempt.see, "borrowed"))
        answer_tests(tests, prepared.oracle, may_ask)
        return attempt


class Together(CheckRun):
    """The first run, or a closer look. The tests and the program share a process."""

    def _try(self, program: Program, plan: Plan, budget_of: Budgets) -> Attempt | None:
        session = self.session
        payload = self.folder.with_program(program, session.environment.libraries)
        both = session.begin(payload, budget_of(None), self.lent)
        if not self.lent:
            both.listeners["failed"] = session.note_failure
        attempt = self._new_attempt(plan, tests=both, code=both)
        try:
            attempt.run(lambda key: both.restart_clock(budget_of(key)), self.stops_at_failure)
        finally:
            session.discard()
        return None if attempt.stop and session.must_restart(both) else attempt


@dataclass(frozen=True, kw_only=True)
class Apart(CheckRun):
    """The second run. The worker only passes texts between the tests' process and the program's."""

    code_session: Session

    def _try(self, program: Program, plan: Plan, budget_of: Budgets) -> Attempt | None:
        libraries, read_by_code = self.session.environment.libraries, self.prepared.read_by_code
        of_tests, of_code = self.folder.on_each_side(program, libraries, read_by_code)
        code = self.code_session.begin(of_code, budget_of(None), self.lent)
        tests = self.session.begin(of_tests, budget_of(None))
        on_both_sides = (of_code.files.keys() & of_tests.files.keys()) - set(self.folder.modules)
        elsewhere = tuple(name for name in on_both_sides if name.endswith(".py"))
        attempt = self._new_attempt(plan._replace(elsewhere=elsewhere), tests, code)
        confirmable, crossings = dict(plan.trusted), 0

        def on_start(key: Key | None) -> None:
            nonlocal crossings
            crossings = 0
            tests.restart_clock(budget_of(key))
            code.restart_clock(budget_of(key))

        def cross(text: str) -> str:
            nonlocal crossings
            crossings += 1
            if crossings > _MAX_CROSSINGS and attempt.key not in confirmable:
                raise Stop("cannot_cross")
            return str(code.request("cross", text))

        tests.handlers["cross"] = cross
        try:
            attempt.run(on_start)
        finally:
            self.session.discard()
            self.code_session.end()  # it can write in a folder that the next process gets
        return None if self.code_session.must_restart(code) else attempt
