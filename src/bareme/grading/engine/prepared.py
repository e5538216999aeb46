"""An exercise made ready to grade. `engine.preparing` makes this value, and nothing changes it."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bareme.grading.engine.feedback.judge import Outcome
from bareme.grading.engine.folder import WorkingFolder
from bareme.grading.engine.plan import keys_of
from bareme.grading.engine.program import Program
from bareme.grading.engine.reference.oracle import Oracle
from bareme.grading.engine.student_tests.versions import FunctionVersions
from bareme.grading.engine.variants import Rulings, Vocabulary
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.session import Troubles
from bareme.model.exercise import Exercise
from bareme.model.queries import Query
from bareme.model.recording import GivenName, PlannedCheck
from bareme.protocol.ending import Ending
from bareme.protocol.messages import Inputs, Key
from bareme.support import packages


@dataclass(frozen=True, kw_only=True)
class PreparedExercise:
    """What stays the same from one student to the next."""

    exercise: Exercise
    reference: Program
    template: Program
    is_kit: bool
    needs: Sequence[str] = ()  # why students' code would run with nothing to confine it
    given: Sequence[GivenName]
    queries: Mapping[str, Query]
    oracle: Oracle
    versions: Mapping[str, FunctionVersions]

    environment: Environment  # of a process that holds no test
    tests_environment: Environment
    expected_names: dict[str, tuple[str, ...]]  # that the tests may take from each student's file
    scripts: Sequence[str] | None  # that do their work when imported; None with no reference

    whole_folder: WorkingFolder
    public_folder: WorkingFolder | None  # None if the public checks need the hidden ones
    read_by_code: Sequence[str] = ()  # the grader's files that the reference opens
    hiding_flaws: Sequence[str] = ()  # why the public checks cannot be handed out as they are

    checks: Sequence[PlannedCheck] = ()  # in the order that pytest runs them
    timed: frozenset[str] = frozenset()  # the tests that look at a clock
    inputs: Inputs = field(default_factory=dict)  # of each property
    drawn: frozenset[str] = frozenset()  # the properties whose inputs were not recorded

    # What running the reference showed. A check that it fails is the grader's fault.
    reference_failures: Mapping[str, Outcome] = field(default_factory=dict)
    reference_troubles: Troubles = field(default_factory=dict)
    needs_fresh_copy: bool = False
    replaced_by_tests: frozenset[str] = frozenset()  # parts of the test machinery
    asked: frozenset[str] = frozenset()  # the names that the tests take from `reference`
    vocabularies: Mapping[str, Vocabulary] = field(default_factory=dict)  # by question

    @cached_property
    def keys(self) -> dict[str, Key]:
        return keys_of(self.checks)

    @cached_property
    def runnable(self) -> list[PlannedCheck]:
        """The checks that can be run. A kit does not have the hidden ones."""
        sound = (check for check in self.checks if not (check.fault or check.skipped))
        return [check for check in sound if not (check.hidden and self.is_kit)]

    @cached_property
    def has_packaged_libraries(self) -> bool:
        """Did pip install all its libraries? Any other may change without our knowing."""
        return all(map(packages.is_packaged, self.tests_environment.libraries))

    def checks_of(self, question: str) -> list[PlannedCheck]:
        """The checks of a question, without its drafts."""
        return [check for check in self.checks if check.question == question and not check.draft]

    def drafts_of(self, question: str) -> list[PlannedCheck]:
        """The drafts of a question, even those that are not asked or that the reference fails."""
        return [check for check in self.checks if check.question == question and check.draft]

    def with_rulings(self, key: Key, ending: Ending) -> Ending:
        """How a check ends, once the teacher's rulings on its variants are applied."""
        if not ending.variants:
            return ending
        question = next(check.question for check in self.checks if self.keys[check.id] == key)
        vocabulary = self.vocabularies.get(question, Vocabulary())
        return Rulings(self.exercise.definition, question, vocabulary).applied_to(ending)

    @contextlib.contextmanager
    def for_one_program(self) -> Iterator[None]:
        """A block after which the reference forgets all that one program made it do."""
        try:
            yield
        finally:
            self.oracle.forget()
            for versions in self.versions.values():
                versions.forget()
