"""Checks run in order and in one process, as under plain pytest.

A check that ends the process costs only itself: a new one takes up the others.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bareme.grading.engine.program import Program
from bareme.grading.engine.runs.attempt import Attempt, Seen
from bareme.grading.engine.runs.processes import CheckRun
from bareme.model.recording import PlannedCheck
from bareme.protocol.ending import Ending, Failure
from bareme.protocol.messages import Inputs, Key
from bareme.protocol.stop import Stop


@dataclass
class Record:
    """What a run gave. `endings` are by the id of the check."""

    endings: dict[str, Ending] = field(default_factory=dict)
    drawn: Inputs = field(default_factory=dict)
    _seen: dict[tuple[str, Seen], set[str]] = field(default_factory=dict)

    def seen(self, topic: Seen, ids: Iterable[str] | None = None) -> set[str]:
        """What was seen in these checks (by default, in all), and while the tests were loaded."""
        ids = self.endings if ids is None else ids
        return {text for id in ("", *ids) for text in self._seen.get((id, topic), ())}

    def take(self, attempt: Attempt, checks: Mapping[Key, PlannedCheck]) -> None:
        self.add_endings(attempt.endings, checks)
        self.drawn |= attempt.drawn
        for (key, topic), texts in attempt.seen.items():
            self._seen.setdefault((checks[key].id if key else "", topic), set()).update(texts)

    def add_endings(
        self, endings: Mapping[Key, Ending], checks: Mapping[Key, PlannedCheck]
    ) -> None:
        """Add endings. A check that ran again, for the state that it leaves, keeps its first."""
        self.endings = {checks[key].id: ending for key, ending in endings.items()} | self.endings

    @property
    def has_failure(self) -> bool:
        return not all(ending.has_passed for ending in self.endings.values())


def run_in_order(
    run: CheckRun, program: Program, checks: Sequence[PlannedCheck], may_put_off: bool = False
) -> Record:
    """Give each check an ending, unless the run stops at a failure.

    Checks share a process if they see the same part of the program, and do not run alone.
    """
    groups: dict[tuple[Program, str], dict[Key, PlannedCheck]] = {}
    for check in checks:
        group = program.for_question(check.question), check.id if check.alone else ""
        groups.setdefault(group, {})[run.prepared.keys[check.id]] = check
    record = Record()
    for (part, _alone), runnable in groups.items():
        while _waiting(runnable, record) and not (run.stops_at_failure and record.has_failure):
            attempt = run.attempt(part, runnable)
            record.take(attempt, runnable)
            if run.stops_at_failure and record.has_failure:
                break
            waiting = _waiting(runnable, record)
            left_out = _cut_short(attempt, runnable, waiting)
            if may_put_off:
                left_out = _put_off(run, attempt, runnable, waiting) | left_out
            record.add_endings(left_out, runnable)
            runnable = {key: check for key, check in runnable.items() if key not in left_out}
    return record


def _waiting(checks: Mapping[Key, PlannedCheck], record: Record) -> list[Key]:
    return [key for key, check in checks.items() if check.id not in record.endings]


def _cut_short(
    attempt: Attempt, runnable: Mapping[Key, PlannedCheck], waiting: list[Key]
) -> dict[Key, Ending]:
    """The checks that the next process must leave out, and how they ended.

    There is always one while some are waiting, so that the work ends.
    """
    fatal = {}
    found = {(test.test, test.rank) for tests in attempt.found.values() for test in tests}
    for key, check in runnable.items():
        collection = attempt.collections.get(check.file)
        if collection and key not in found:
            absent = Ending(Failure("tripped", f"LookupError: {check.test}"))
            fatal[key] = collection if collection.failure or collection.stop else absent
        elif key == attempt.key or check.file == attempt.file:
            fatal[key] = attempt.stopped_ending()
    ended_between_checks = not (attempt.key or attempt.file)
    if ended_between_checks and any(key not in fatal for key in waiting):
        if attempt.endings:  # the last one left the process unfit
            last = next(reversed(attempt.endings))
            fatal[last] = attempt.endings[last]
        else:
            fatal = dict.fromkeys(waiting, attempt.stopped_ending()) | fatal
    return fatal


def _put_off(
    run: CheckRun, attempt: Attempt, runnable: Mapping[Key, PlannedCheck], waiting: list[Key]
) -> dict[Key, Ending]:
    """The rest of a question's checks after one that never ends, if it builds on another question.

    A wrong answer to that one often makes them all loop, and they will be tried with a loan first.
    """
    if not (attempt.key and attempt.stop and attempt.stop.cause == "cpu"):
        return {}
    question = runnable[attempt.key].question
    if not (question and run.prepared.exercise.questions[question].builds_on):
        return {}
    later = [key for key in waiting if runnable[key].question == question]
    return dict.fromkeys(later, Ending(stop=Stop("put_off")))
