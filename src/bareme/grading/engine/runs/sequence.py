"""Checks run in order and in one process, as under plain pytest.

A check that ends the process costs only itself: a new one takes up the others.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from bareme.grading.engine.runs.attempt import Attempt, Seen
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
        """In these checks (default: all), and while the tests were loaded."""
        ids = self.endings if ids is None else ids
        return {text for id in ("", *ids) for text in self._seen.get((id, topic), ())}

    def take(self, attempt: Attempt, ids: Mapping[Key, str]) -> None:
        """A check that runs again, for the state that it leaves, keeps its first ending."""
        self.endings = {ids[key]: e for key, e in attempt.endings.items()} | self.endings
        self.drawn |= attempt.drawn
        for (key, topic), texts in attempt.seen.items():
            self._seen.setdefault((ids[key] if key else "", topic), set()).update(texts)

    @property
    def has_failure(self) -> bool:
        return not all(ending.has_passed for ending in self.endings.values())


def run_in_order(
    ids: Mapping[Key, str],
    attempt_with: Callable[[list[Key]], Attempt],
    record: Record,
    stops_at_failure: bool,
    put_off_with: Callable[[Key], Collection[Key]],
) -> None:
    """Adds an ending to the record for each of the checks. When one runs out of time, those that
    are to be `put_off_with` it do not run."""
    runnable = list(ids)
    while waiting := [key for key in runnable if ids[key] not in record.endings]:
        attempt = attempt_with(runnable)
        record.take(attempt, ids)
        waiting = [key for key in waiting if key not in attempt.endings]
        if stops_at_failure and record.has_failure:
            return
        fatal = _cut_short(attempt, runnable, waiting)
        if attempt.key and attempt.stop and attempt.stop.cause == "cpu":
            later = (key for key in put_off_with(attempt.key) if key in waiting)
            fatal = dict.fromkeys(later, Ending(stop=Stop("put_off"))) | fatal
        record.endings = {ids[key]: ending for key, ending in fatal.items()} | record.endings
        runnable = [key for key in runnable if key not in fatal]
        if stops_at_failure and record.has_failure:
            return


def file_of(key: Key) -> str:
    return key[0].partition("::")[0]


def _cut_short(attempt: Attempt, runnable: list[Key], waiting: list[Key]) -> dict[Key, Ending]:
    """The checks that the next process must leave out, and how they ended. Never none while some
    are waiting, so that the work ends."""
    fatal = {}
    found = {(test.test, test.rank) for tests in attempt.found.values() for test in tests}
    for key in runnable:
        collection = attempt.collections.get(file_of(key))
        if collection and key not in found:
            absent = Ending(Failure("tripped", f"LookupError: {key[0]}"))
            fatal[key] = collection if collection.failure or collection.stop else absent
        elif key == attempt.key or file_of(key) == attempt.file:
            fatal[key] = attempt.stopped_ending()
    if waiting and not (attempt.key or attempt.file) and not set(waiting) <= fatal.keys():
        if attempt.endings:  # the last one left the process unfit
            last = next(reversed(attempt.endings))
            fatal[last] = attempt.endings[last]
        else:
            fatal = dict.fromkeys(waiting, attempt.stopped_ending()) | fatal
    return fatal
