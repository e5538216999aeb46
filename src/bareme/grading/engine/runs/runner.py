"""The three ways to run checks on a program: the first run, the second, and a closer look."""

import ast
from collections.abc import Collection, Sequence

from bareme.grading.engine import answered
from bareme.grading.engine.folder import WorkingFolder
from bareme.grading.engine.libraries import pytest_plugins
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.runs.attempt import Attempt
from bareme.grading.engine.runs.processes import Apart, Together
from bareme.grading.engine.runs.sequence import Record, run_in_order
from bareme.grading.sandbox.clock import REFERENCE_PATIENCE
from bareme.grading.sandbox.session import Session
from bareme.model.recording import PlannedCheck
from bareme.protocol.messages import Lent, Mode, Plan, SourceLine
from bareme.source_text.syntax import Function
from bareme.support.i18n import language

# Each multiplies the time limit.
_PATIENCE_TO_TRY_CONFIRMING, _PATIENCE_TO_CONFIRM = 2, 10
_PATIENCE_TO_LOOK, _PATIENCE_TO_SEE_A_LOOP = 3, 0.15
_PATIENCE_TO_TRACE = 20
_PATIENCE_WITH_PLACEHOLDERS = 3


class Runner:
    """Runs checks on one program. In a rehearsal, that is the teacher's, or there is none.

    `session` runs all the tests beside the program, hidden ones included, so nothing that it says
    may reach a student. What `public_session` says may. `patience` multiplies the time limit.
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
        self.answers = answered.written_answers(prepared.exercise, program.work)
        environment, limits = prepared.tests_environment, prepared.exercise.definition.limits
        self.session = Session(environment, limits)
        self._code_session = Session(environment, limits)
        if prepared.public_folder and not (is_rehearsal or prepared.is_kit):
            named = filter(prepared.public_folder.names_file, environment.outside_files)
            environment = environment._replace(outside_files=tuple(named))
        self.public_session = Session(environment, limits)

    def get_ready(self) -> None:
        """Have the Pythons of both runs start now, side by side."""
        self.session.get_ready()
        if self.prepared.exercise.definition.isolation != "together":
            self._beside_the_tests().get_ready()

    def collect(self, files: Sequence[str]) -> Attempt:
        """Load these test files to find their tests, and run none."""
        folder = self.prepared.whole_folder
        plan = self._plan("first_run", folder)
        run = Together(self.prepared, plan, folder, self.session, lambda _check: self._patience)
        return run.attempt(self.program, {}, files)

    def first_run(
        self,
        checks: Sequence[PlannedCheck],
        lent: Lent = (),
        *,
        folder: WorkingFolder | None = None,
        stops_at_failure: bool = False,
        may_put_off: bool = False,
        draws: bool = False,
        watched: Collection[SourceLine] = (),
        luck: int = 0,
    ) -> Record:
        """Run the checks under plain pytest, which gives their verdicts.

        With `may_put_off`, a check that never ends spares the rest of its question, if lending may
        yet settle that. `Plan` describes `draws`, `watched` and `luck`.
        """
        if not checks:
            return Record()
        folder = folder or self.prepared.whole_folder
        plan = self._plan("first_run", folder)._replace(draws=draws, watched=(*watched,), luck=luck)
        patience = self._patience * (_PATIENCE_TO_TRACE if watched else 1)
        run = Together(
            self.prepared, plan, folder, self.session, lambda _: patience, lent, stops_at_failure
        )
        return run_in_order(run, self.program, checks, may_put_off)

    def second_run(self, checks: Sequence[PlannedCheck], lent: Lent = ()) -> Record:
        """Run the checks with the program in a process that never held a test."""
        if not checks:
            return Record()
        prepared, folder = self.prepared, self.prepared.whole_folder
        trusted = {
            prepared.keys[c.id]: tuple(c.trusted) for c in prepared.checks if c.trusted is not None
        }
        plan = self._plan("second_run", folder)._replace(
            guards=False, trusted=tuple(trusted.items()), named=tuple(folder.words)
        )

        def patience(check: PlannedCheck | None) -> float:
            is_confirmable = check and check.trusted is not None
            return _PATIENCE_TO_CONFIRM if is_confirmable else _PATIENCE_TO_TRY_CONFIRMING

        session = Session(prepared.tests_environment, self.session.limits)
        code_session = self._beside_the_tests()
        run = Apart(prepared, plan, folder, session, patience, lent, code_session=code_session)
        return run_in_order(run, self.program, checks)

    def closer_look(
        self,
        checks: Sequence[PlannedCheck],
        lent: Lent = (),
        *,
        folder: WorkingFolder,
        endless: Collection[str] = (),
        shrunk: Collection[str] = (),
    ) -> Record:
        """Run the checks with their calls and values recorded, to explain how they end.

        The checks that are `endless` only run until we can tell which call is under way. The
        failure of a property that is `shrunk` is made smaller.
        """
        shrinks = tuple(self.prepared.keys[id] for id in shrunk)
        plan = self._plan("closer_look", folder)._replace(known=None, shrinks=shrinks)

        def patience(check: PlannedCheck | None) -> float:
            if check and check.id in endless:
                return _PATIENCE_TO_SEE_A_LOOP
            return self._patience * (_PATIENCE_TO_LOOK if check else 1)

        session = self.public_session if folder is self.prepared.public_folder else self.session
        run = Together(self.prepared, plan, folder, session, patience, lent)
        return run_in_order(run, self.program, checks)

    def has_changed_a_file(self) -> bool:
        """Did the first run that has just ended change one of the teacher's files?"""
        files, workspace = self.prepared.whole_folder.files, self.session.workspace
        return not all(workspace.still_holds(name, content) for name, content in files.items())

    def _beside_the_tests(self) -> Session:
        """The session of the program in the second run. It shares the tests' temporary files."""
        self._code_session.environment = self.prepared.environment._replace(
            shared_folder=self.session.workspace.temporary,
            may_start_programs=self.prepared.tests_environment.may_start_programs,
        )
        return self._code_session

    def _plan(self, mode: Mode, folder: WorkingFolder) -> Plan:
        """What every process of a run is told. Each attempt adds the tests that it is to run."""
        prepared = self.prepared
        return Plan(
            mode=mode,
            test_files=(),
            keys=(),
            inputs={},
            grader_modules=folder.modules,
            expected=prepared.expected_names,
            scripts=tuple(self._scripts()),
            answers=self.answers,
            options=folder.pytest_options(pytest_plugins(prepared.tests_environment)),
            language=language(),
            scripts_raise=prepared.whole_folder.words.isdisjoint(("exit_code", "stderr")),
            is_rehearsal=self._is_rehearsal,
            known=None if self._is_rehearsal else prepared.oracle.usual_answers(),
            guards=any(check.trusted is None for check in prepared.runnable),
            unreadable=folder.unreadable,
        )

    def _scripts(self) -> Sequence[str]:
        """The files that are there to be run. With no reference, those that define nothing."""
        if self.prepared.scripts is not None:
            return self.prepared.scripts
        return [
            name
            for name, module in self.program.modules.items()
            if not any(isinstance(node, Function | ast.ClassDef) for node in module.tree.body)
        ]


def rehearser(prepared: PreparedExercise) -> Runner:
    """A runner for the reference. With none, placeholders stand for whatever the tests import."""
    patience = REFERENCE_PATIENCE if prepared.reference.files else _PATIENCE_WITH_PLACEHOLDERS
    return Runner(prepared, prepared.reference, is_rehearsal=True, patience=patience)
