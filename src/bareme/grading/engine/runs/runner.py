"""The three ways to run checks on a program: the first run, the second, and a closer look."""

import ast
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from bareme.grading.engine import answered
from bareme.grading.engine.folder import Folder
from bareme.grading.engine.libraries import pytest_plugins
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.reference.serving import answer_loans, answer_tests
from bareme.grading.engine.runs.attempt import Attempt
from bareme.grading.engine.runs.sequence import Record, file_of, run_in_order
from bareme.grading.sandbox.clock import REFERENCE_PATIENCE, Budget
from bareme.grading.sandbox.conversation import Conversation
from bareme.grading.sandbox.session import Session
from bareme.model.recording import PlannedCheck
from bareme.protocol.messages import Key, Lent, Mode, Plan, SourceLine
from bareme.protocol.stop import Stop
from bareme.source_text.syntax import Function
from bareme.support.i18n import language

# Each multiplies the time limit.
_PATIENCE_TO_TRY_CONFIRMING, _PATIENCE_TO_CONFIRM = 2, 10
_PATIENCE_TO_LOOK, _PATIENCE_TO_SEE_A_LOOP = 3, 0.15
_PATIENCE_TO_TRACE = 20
_PATIENCE_WITH_PLACEHOLDERS = 3

_WAYS_TO_ASK = ("reference", "same_as_reference", "same_drawing")

_MAX_CROSSINGS = 20_000
"""A check that needs more with the reference would take too long to confirm for a class."""


@dataclass(frozen=True)
class _Run:
    """`patience` multiplies the time limit of a check, or of loading the tests for None."""

    mode: Mode
    folder: Folder
    session: Session
    patience: Callable[[PlannedCheck | None], float]
    lent: Lent = ()
    stops_at_failure: bool = False
    may_put_off: bool = False
    draws: bool = False
    watched: tuple[SourceLine, ...] = ()
    luck: int = 0
    shrinks: tuple[Key, ...] = ()


class Runner:
    """In a rehearsal, the program is the teacher's, or there is none.

    `session` runs all the tests beside the program, hidden ones included, so nothing that it says
    may reach a student. What `public_session` says may.
    """

    def __init__(
        self,
        prepared: PreparedExercise,
        program: Program,
        *,
        is_rehearsal: bool = False,
        patience: float = 1.0,
    ) -> None:
        self.prepared, self.program = prepared, program
        self._is_rehearsal, self._patience = is_rehearsal, patience
        self._limits = prepared.exercise.definition.limits
        self.answers = answered.written_answers(prepared.exercise, program.work)
        self.session, self.public_session, self._code_session = (
            Session(prepared.tests_environment, self._limits) for _session in range(3)
        )
        if prepared.public_folder and not (is_rehearsal or prepared.is_kit):
            outside = prepared.tests_environment.outside_files
            named = tuple(filter(prepared.public_folder.names_file, outside))
            self.public_session.environment = prepared.tests_environment._replace(
                outside_files=named
            )

    def get_ready(self) -> None:
        """Have the Pythons of both runs start now, side by side."""
        self.session.get_ready()
        if self.prepared.exercise.definition.isolation != "together":
            self._beside_the_tests().get_ready()

    def collect(self, files: Sequence[str]) -> Attempt:
        run = _Run("first_run", self.prepared.whole_folder, self.session, lambda _: self._patience)
        return self._attempt(run, self.program, {}, [], files)

    def first_run(
        self,
        checks: Sequence[PlannedCheck],
        lent: Lent = (),
        *,
        folder: Folder | None = None,
        stops_at_failure: bool = False,
        may_put_off: bool = False,
        draws: bool = False,
        watched: Collection[SourceLine] = (),
        luck: int = 0,
    ) -> Record:
        patience = self._patience * (_PATIENCE_TO_TRACE if watched else 1)
        folder = folder or self.prepared.whole_folder
        run = _Run(
            "first_run",
            folder,
            self.session,
            lambda _check: patience,
            lent,
            stops_at_failure=stops_at_failure,
            may_put_off=may_put_off,
            draws=draws,
            watched=tuple(watched),
            luck=luck,
        )
        return self._record(run, checks)

    def second_run(self, checks: Sequence[PlannedCheck], lent: Lent = ()) -> Record:
        def patience(check: PlannedCheck | None) -> float:
            is_confirmable = check and check.trusted is not None
            return _PATIENCE_TO_CONFIRM if is_confirmable else _PATIENCE_TO_TRY_CONFIRMING

        session = Session(self.prepared.tests_environment, self._limits)
        run = _Run("second_run", self.prepared.whole_folder, session, patience, lent)
        return self._record(run, checks)

    def closer_look(
        self,
        checks: Sequence[PlannedCheck],
        lent: Lent = (),
        *,
        folder: Folder,
        endless: Collection[str] = (),
        shrunk: Collection[str] = (),
    ) -> Record:
        """The checks that are `endless` only run until we can tell which call is under way."""

        def patience(check: PlannedCheck | None) -> float:
            if check and check.id in endless:
                return _PATIENCE_TO_SEE_A_LOOP
            return self._patience * (_PATIENCE_TO_LOOK if check else 1)

        session = self.public_session if folder is self.prepared.public_folder else self.session
        shrinks = tuple(self.prepared.keys[id] for id in shrunk)
        return self._record(
            _Run("closer_look", folder, session, patience, lent, shrinks=shrinks), checks
        )

    def has_changed_a_file(self) -> bool:
        """One of the teacher's, in the first run that has just ended."""
        files, workspace = self.prepared.whole_folder.files, self.session.workspace
        return not all(workspace.still_holds(name, content) for name, content in files.items())

    def _record(self, run: _Run, checks: Sequence[PlannedCheck]) -> Record:
        """Checks share a process if they see the same part of the program."""
        groups: dict[tuple[Program, str], dict[Key, PlannedCheck]] = {}
        for check in checks:
            group = self.program.for_question(check.question), check.id if check.alone else ""
            groups.setdefault(group, {})[self.prepared.keys[check.id]] = check
        record = Record()
        for (program, _alone), planned in groups.items():
            ids = {key: check.id for key, check in planned.items()}
            attempt_with = partial(self._attempt, run, program, planned)
            put_off_with = partial(self._put_off_with, planned if run.may_put_off else {})
            run_in_order(ids, attempt_with, record, run.stops_at_failure, put_off_with)
            if run.stops_at_failure and record.has_failure:
                break
        return record

    def _put_off_with(self, planned: dict[Key, PlannedCheck], endless: Key) -> list[Key]:
        """A wrong answer to an earlier question often makes every check of a later one loop."""
        question = planned[endless].question if endless in planned else ""
        if not (question and self.prepared.exercise.questions[question].builds_on):
            return []
        return [key for key, check in planned.items() if check.question == question]

    def _attempt(
        self,
        run: _Run,
        program: Program,
        planned: dict[Key, PlannedCheck],
        keys: list[Key],
        files: Sequence[str] = (),
    ) -> Attempt:
        """It starts again without each top-level statement that stops the program."""
        wanted = {*files, *map(file_of, keys)}
        plan = self._plan(run, [f for f in self.prepared.exercise.test_files if f in wanted], keys)
        loading = max((check.loading_seconds for check in planned.values()), default=0)

        def budget_of(key: Key | None) -> Budget:
            check = planned[key] if key else None
            budget = Budget.of(self._limits, check.seconds if check else loading)
            return budget._replace(cpu=budget.cpu * run.patience(check))

        start = self._apart if run.mode == "second_run" else self._together
        while True:
            attempt, must_restart = start(run, program, plan, budget_of)
            if not must_restart:
                return attempt

    def _together(
        self, run: _Run, program: Program, plan: Plan, budget_of: Callable[[Key | None], Budget]
    ) -> tuple[Attempt, bool]:
        session = run.session
        payload = run.folder.with_program(program, session.environment.libraries)
        conversation = session.begin(payload, budget_of(None), run.lent)
        if not run.lent:
            conversation.listeners["failed"] = session.note_failure
        attempt = self._following(run, plan, tests=conversation, code=conversation)
        try:
            attempt.run(
                lambda key: conversation.restart_clock(budget_of(key)), run.stops_at_failure
            )
        finally:
            session.discard()
        return attempt, bool(attempt.stop) and session.must_restart(conversation)

    def _apart(
        self, run: _Run, program: Program, plan: Plan, budget_of: Callable[[Key | None], Budget]
    ) -> tuple[Attempt, bool]:
        """The worker only passes texts between the tests' process and the student's."""
        libraries, read_by_code = run.session.environment.libraries, self.prepared.read_by_code
        of_tests, of_code = run.folder.on_each_side(program, libraries, read_by_code)
        code_session = self._beside_the_tests()
        code = code_session.begin(of_code, budget_of(None), run.lent)
        tests = run.session.begin(of_tests, budget_of(None))
        shared = (of_code.files.keys() & of_tests.files.keys()) - set(run.folder.modules)
        elsewhere = tuple(name for name in shared if name.endswith(".py"))
        attempt = self._following(run, plan._replace(elsewhere=elsewhere), tests, code)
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
            run.session.discard()
            code_session.end()  # it can write in a folder that the next process gets
        return attempt, code_session.must_restart(code)

    def _beside_the_tests(self) -> Session:
        """For the student's code in the second run. It shares the tests' temporary files."""
        self._code_session.environment = self.prepared.environment._replace(
            shared_folder=self.session.workspace.temporary,
            may_start_programs=self.prepared.tests_environment.may_start_programs,
        )
        return self._code_session

    def _following(self, run: _Run, plan: Plan, tests: Conversation, code: Conversation) -> Attempt:
        prepared = self.prepared
        attempt = Attempt(tests, plan, self._limits.output_kb * 1000, prepared.with_rulings)
        attempt.compares_drawings = "same_drawing" in run.folder.words
        answer_loans(code, prepared.oracle, run.lent, partial(attempt.see, "borrowed"))

        def may_ask(name: str) -> bool:
            """The student's code can ask too, and must learn no more than the tests do."""
            attempt.see("asked", name)
            if self._is_rehearsal or name in prepared.asked:
                return True
            asks = not run.folder.words.isdisjoint(_WAYS_TO_ASK)
            return asks and (name in run.folder.words or name == "__init__")

        answer_tests(tests, prepared.oracle, may_ask)
        return attempt

    def _plan(self, run: _Run, test_files: list[str], keys: list[Key]) -> Plan:
        prepared, tests = self.prepared, {test for test, _rank in keys}
        may_know = run.mode != "closer_look" and not self._is_rehearsal
        plan = Plan(
            mode=run.mode,
            test_files=tuple(test_files),
            keys=tuple(keys),
            grader_modules=run.folder.modules,
            expected=prepared.expected_names,
            scripts=tuple(self._scripts()),
            inputs={name: frozen for name, frozen in prepared.inputs.items() if name in tests},
            answers=self.answers,
            options=run.folder.pytest_options(pytest_plugins(prepared.tests_environment)),
            language=language(),
            scripts_raise=prepared.whole_folder.words.isdisjoint(("exit_code", "stderr")),
            is_rehearsal=self._is_rehearsal,
            known=prepared.oracle.usual_answers() if may_know else None,
            guards=run.mode != "second_run" and any(c.trusted is None for c in prepared.runnable),
            draws=run.draws,
            watched=run.watched,
            luck=run.luck,
            notebooks=run.folder.notebooks_left_to_run(test_files),
            shrinks=run.shrinks,
            unreadable=run.folder.unreadable,
        )
        if run.mode != "second_run":
            return plan
        confirmable = (check for check in prepared.checks if check.trusted is not None)
        trusted = tuple((prepared.keys[c.id], tuple(c.trusted or ())) for c in confirmable)
        return plan._replace(trusted=trusted, named=tuple(run.folder.words))

    def _scripts(self) -> Sequence[str]:
        """With no reference to tell, a file that defines nothing can only be there to be run."""
        if self.prepared.scripts is not None:
            return self.prepared.scripts
        return [
            name
            for name, module in self.program.modules.items()
            if not any(isinstance(node, Function | ast.ClassDef) for node in module.tree.body)
        ]


def rehearser(prepared: PreparedExercise) -> Runner:
    """For the reference. With none, placeholders stand for whatever the tests import."""
    patience = REFERENCE_PATIENCE if prepared.reference.files else _PATIENCE_WITH_PLACEHOLDERS
    return Runner(prepared, prepared.reference, is_rehearsal=True, patience=patience)
