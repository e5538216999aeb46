"""What each check gives for one program: pytest decides, and a second run confirms."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bareme.grading.engine.runs.runner import Runner
from bareme.grading.engine.runs.sequence import Record
from bareme.model.recording import PlannedCheck
from bareme.protocol.ending import Ending
from bareme.protocol.messages import Lent
from bareme.protocol.stop import Stop

_TRIES_OF_A_TIMED_CHECK = 3
_IDLE_SECONDS, _IDLE_SHARE = 0.002, 0.1
"""Beyond these, a check spent enough time waiting for the machine to explain a timed failure."""


class CheckResult(NamedTuple):
    """What the two runs gave for one check.

    The process held the hidden checks, so none of the texts of its `ending` is for students.
    """

    check: PlannedCheck
    ending: Ending
    lent: Lent = ()
    borrowed: frozenset[str] = frozenset()  # the lent functions that were called
    has_drawn: bool = False
    second: Ending | None = None  # in the second run, if it needed one

    @classmethod
    def of(cls, check: PlannedCheck, record: Record, lent: Lent = ()) -> "CheckResult":
        borrowed = frozenset(record.seen("borrowed", [check.id]))
        has_drawn = bool(record.seen("compared", [check.id]))
        return cls(check, record.endings[check.id], lent, borrowed, has_drawn)

    @property
    def key(self) -> tuple[str, bool]:
        """Tells apart a check's result with the student's own code, and its result with loans."""
        return self.check.id, bool(self.lent)

    @property
    def must_be_confirmed(self) -> bool:
        """Does it raise a score? A skip does too, unless the reference shows it to be a failure."""
        return self.ending.share > 0 or (self.ending.is_skipped and not self.check.calibrated)

    @property
    def is_confirmed(self) -> bool:
        if self.second is None or self.second.stop:
            return False
        if self.ending.is_skipped:
            return self.second.is_skipped
        return self.second.share >= self.ending.share


class ProgramChecker:
    """Gives the results of checks on one program, and keeps what their runs revealed."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self.prepared = runner, runner.prepared
        self.replaced: set[str] = set()  # the parts of the test machinery that changed
        # With no reference, some checks are found to pass only on a fresh copy.
        self.passed_alone: list[PlannedCheck] = []  # these count as passed
        self.would_pass_alone: list[PlannedCheck] = []  # these do not
        self._is_stopped: dict[tuple[str, bool], bool] = {}  # by the key of the result

    def results(
        self, wanted: Sequence[PlannedCheck], lent: Lent = (), may_put_off: bool = False
    ) -> dict[str, CheckResult]:
        """Give these checks a first run, and a second one to those that earn something."""
        checks = self.leading_to(wanted, lent)
        record = first_run(self.runner, checks, lent, may_put_off=may_put_off)
        self.replaced |= record.seen("replaced") - self.prepared.replaced_by_tests
        results = {check.id: CheckResult.of(check, record, lent) for check in checks}
        self._is_stopped |= {result.key: bool(result.ending.stop) for result in results.values()}
        if not lent:
            results |= self._on_fresh_copies([results[check.id] for check in wanted])
        return self._confirmed(results, {check.id for check in wanted}, lent)

    def leading_to(self, wanted: Sequence[PlannedCheck], lent: Lent = ()) -> list[PlannedCheck]:
        """These checks, and those that pytest runs before them, which may leave something behind.

        Functions are lent to one question, so only its own checks then run.
        """
        if all(check.alone for check in wanted):
            return list(wanted)
        by_id = {check.id: check for check in wanted}
        questions = {check.question for check in wanted}

        def may_lead(check: PlannedCheck) -> bool:
            was_stopped = self._is_stopped.get((check.id, bool(lent)))
            return not was_stopped and (not lent or check.question in questions)

        checks = [
            by_id.get(c.id, c) for c in self.prepared.runnable if c.id in by_id or may_lead(c)
        ]
        return _with_those_before(by_id, checks)

    def _on_fresh_copies(self, results: list[CheckResult]) -> dict[str, CheckResult]:
        """Try failures again alone, where no reference shows that they pass after the others.

        A data file that the tests used up is no fault of the student's, so a pass then counts.
        Otherwise only the first failure is tried, and the teacher is told if it passes.
        """
        failed = [r.check for r in results if r.ending.failure and not r.ending.is_skipped]
        doubted = [
            replace(check, alone=True)
            for check in failed
            if not (check.calibrated or check.alone or check.id == self.prepared.runnable[0].id)
        ]
        if not doubted:
            return {}
        is_file_changed = self.runner.has_changed_a_file()
        tried = doubted if is_file_changed else doubted[:1]
        record = self.runner.first_run(tried)
        passing = [check for check in tried if record.endings[check.id].has_passed]
        if not is_file_changed:
            self.would_pass_alone += passing
            return {}
        self.passed_alone += passing
        return {check.id: CheckResult.of(check, record) for check in passing}

    def _confirmed(
        self, results: dict[str, CheckResult], wanted: set[str], lent: Lent
    ) -> dict[str, CheckResult]:
        """The wanted results, with their second run. Only a timed check gets several tries."""
        # Those that failed run again too, for what they leave behind.
        runnable = [r.check for r in results.values() if not (r.check.obstacle or r.ending.stop)]
        waiting = {c.id for c in runnable if c.id in wanted and results[c.id].must_be_confirmed}
        for _try in range(_TRIES_OF_A_TIMED_CHECK):
            endings = self.runner.second_run(_with_those_before(waiting, runnable), lent).endings
            results = results | {id: results[id]._replace(second=endings[id]) for id in waiting}
            unconfirmed = (results[id].check for id in waiting if not results[id].is_confirmed)
            waiting = {check.id for check in unconfirmed if check.test in self.prepared.timed}
        return {id: result for id, result in results.items() if id in wanted}


def first_run(
    runner: Runner,
    checks: Sequence[PlannedCheck],
    lent: Lent = (),
    draws: bool = False,
    may_put_off: bool = False,
) -> Record:
    """A first run in which a test that looks at a clock is tried again if it fails.

    The machine may be busy, so its failure only stands if one try had the machine to itself.
    """
    record = runner.first_run(checks, lent, draws=draws, may_put_off=may_put_off)
    timed = [check.id for check in checks if check.test in runner.prepared.timed]
    failures = {id: [record.endings[id]] for id in timed if record.endings[id].failure}
    for _try in range(_TRIES_OF_A_TIMED_CHECK - 1):
        endings = runner.first_run(_with_those_before(failures, checks), lent).endings
        for id in list(failures):
            if endings[id].has_passed:
                record.endings[id] = endings[id]
                del failures[id]
            else:
                failures[id].append(endings[id])
    for id, tries in failures.items():
        if all(each.idle_seconds > _IDLE_SECONDS + _IDLE_SHARE * each.seconds for each in tries):
            record.endings[id] = Ending(stop=Stop("busy_machine"))
    return record


def _with_those_before(ids: Collection[str], checks: Sequence[PlannedCheck]) -> list[PlannedCheck]:
    """The checks that have these ids, and the earlier ones that would share their process."""
    kept = [check for check in checks if check.id in ids or not check.alone]
    while kept and kept[-1].id not in ids:
        kept.pop()
    return kept
