"""What each check gives for one program: pytest decides, and a second run confirms."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bareme.grading.engine.runs.runner import Runner
from bareme.grading.engine.runs.sequence import Record
from bareme.model.recording import PlannedCheck
from bareme.protocol.ending import Ending
from bareme.protocol.messages import Lent
from bareme.protocol.stop import Cause, Stop

_TRIES_OF_A_TIMED_CHECK = 3
_IDLE_SECONDS, _IDLE_SHARE = 0.002, 0.1
"""Beyond these, a check spent enough time waiting for the machine to explain a timed failure."""


class Result(NamedTuple):
    """`ending` is from a process that held the hidden checks: none of its texts is for students.

    `borrowed` are the `lent` functions that were called. `second` is the ending of the second run,
    for a check that needed one.
    """

    check: PlannedCheck
    ending: Ending
    lent: Lent = ()
    borrowed: frozenset[str] = frozenset()
    second: Ending | None = None

    def was_stopped_by(self, cause: Cause) -> bool:
        return bool(self.ending.stop and self.ending.stop.cause == cause)

    @property
    def must_be_confirmed(self) -> bool:
        """A skip also raises a score, unless the reference shows that it is a failure."""
        return self.ending.share > 0 or (self.ending.is_skipped and not self.check.calibrated)

    @property
    def is_confirmed(self) -> bool:
        if self.second is None or self.second.stop:
            return False
        if self.ending.is_skipped:
            return self.second.is_skipped
        return self.second.share >= self.ending.share


class Checker:
    """`replaced` names the parts of the test machinery that changed. With no reference, some checks
    may be found to pass only on a fresh copy: those in `passed_alone` count as passed, and those in
    `would_pass_alone` do not."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self.prepared = runner, runner.prepared
        self.replaced: set[str] = set()
        self.passed_alone: list[PlannedCheck] = []
        self.would_pass_alone: list[PlannedCheck] = []
        self._is_stopped: dict[tuple[str, bool], bool] = {}  # by check, and whether code was lent

    def results(
        self, wanted: Sequence[PlannedCheck], lent: Lent = (), may_put_off: bool = False
    ) -> dict[str, Result]:
        checks = self.leading_to(wanted, lent)
        record = first_run(self.runner, checks, lent, may_put_off=may_put_off)
        self.replaced |= record.seen("replaced") - self.prepared.replaced_by_tests
        self._is_stopped |= {(id, bool(lent)): bool(e.stop) for id, e in record.endings.items()}
        results = {
            c.id: Result(c, record.endings[c.id], lent, frozenset(record.seen("borrowed", [c.id])))
            for c in checks
        }
        if not lent:
            results |= self._on_fresh_copies([results[check.id] for check in wanted])
        return self._confirmed(results, {check.id for check in wanted}, lent)

    def leading_to(self, wanted: Sequence[PlannedCheck], lent: Lent = ()) -> list[PlannedCheck]:
        """With the checks that pytest runs before them, which may leave something behind. Functions
        are lent to one question, so only its own checks then run."""
        by_id, questions = {check.id: check for check in wanted}, {c.question for c in wanted}

        def may_lead(check: PlannedCheck) -> bool:
            if check.alone or self._is_stopped.get((check.id, bool(lent))):
                return False
            return not lent or check.question in questions

        if all(check.alone for check in wanted):
            return list(wanted)
        checks = (
            by_id.get(c.id, c) for c in self.prepared.runnable if c.id in by_id or may_lead(c)
        )
        return _until_the_last(checks, by_id)

    def _on_fresh_copies(self, results: list[Result]) -> dict[str, Result]:
        """Only a reference can tell whether the tests count on a fresh copy. Without one, the
        teacher is told. A data file that the tests used up is no fault of the student's."""
        first = self.prepared.runnable[0].id if self.prepared.runnable else ""
        failed = [r.check for r in results if r.ending.failure and not r.ending.is_skipped]
        doubted = [c for c in failed if not (c.calibrated or c.alone or c.id == first)]
        if not doubted:
            return {}
        is_file_changed = self.runner.has_changed_a_file()
        alone = [
            replace(check, alone=True) for check in (doubted if is_file_changed else doubted[:1])
        ]
        endings = self.runner.first_run(alone).endings
        passing = [check for check in alone if endings[check.id].has_passed]
        if not is_file_changed:
            self.would_pass_alone += passing
            return {}
        self.passed_alone += passing
        return {check.id: Result(check, endings[check.id]) for check in passing}

    def _confirmed(
        self, results: dict[str, Result], wanted: set[str], lent: Lent
    ) -> dict[str, Result]:
        """Those that failed run again too, for what they leave behind."""
        runnable = [r.check for r in results.values() if not (r.check.obstacle or r.ending.stop)]
        waiting = {c.id for c in runnable if c.id in wanted and results[c.id].must_be_confirmed}
        for _try in range(_TRIES_OF_A_TIMED_CHECK):
            checks = [
                c for c in _until_the_last(runnable, waiting) if c.id in waiting or not c.alone
            ]
            endings = self.runner.second_run(checks, lent).endings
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
    """A test that looks at a clock may fail because the machine is busy. It is tried again, and its
    failure only stands if one of the tries had the machine to itself."""
    record = runner.first_run(checks, lent, draws=draws, may_put_off=may_put_off)
    timed = [check.id for check in checks if check.test in runner.prepared.timed]
    tries = {id: [record.endings[id]] for id in timed if record.endings[id].failure}
    for _try in range(_TRIES_OF_A_TIMED_CHECK - 1):
        again = [c for c in _until_the_last(checks, tries) if c.id in tries or not c.alone]
        endings = runner.first_run(again, lent).endings
        record.endings |= {id: endings[id] for id in tries if endings[id].has_passed}
        tries = {id: [*e, endings[id]] for id, e in tries.items() if not endings[id].has_passed}
    for id, failures in tries.items():
        if all(e.idle_seconds > _IDLE_SECONDS + _IDLE_SHARE * e.seconds for e in failures):
            record.endings[id] = Ending(stop=Stop("busy_machine"))
    return record


def _until_the_last(checks: Iterable[PlannedCheck], ids: Collection[str]) -> list[PlannedCheck]:
    kept = list(checks)
    while kept and kept[-1].id not in ids:
        kept.pop()
    return kept
