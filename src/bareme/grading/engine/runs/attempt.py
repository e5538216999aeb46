"""Following one confined process while it collects and runs checks."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal, get_args

from bareme.grading.sandbox.conversation import Conversation, Raised
from bareme.protocol.ending import Ending, LastCall, unpack
from bareme.protocol.messages import FoundTest, Inputs, Key, Plan, Topic
from bareme.protocol.stop import Stop

IN_THE_TEST = "in the test"
"""The detail of a stop for time, when the program's code was never seen running."""

_SECONDS_TO_COMPARE = 4
"""Allowed for each comparison of drawings. The reference's time does not show that cost, since its
drawing is the very same as the expected one."""
_TICKS_TO_TELL = 5
_FLOOD_BYTES = 30_000
_MAX_OBSERVED_CHARACTERS = 50_000_000
_ONLY_THE_WORKER_KNOWS = ("unrecorded", "unlendable", "variant", "busy_machine", "put_off")

Seen = Topic | Literal["borrowed", "asked"]
"""The worker itself sees which lent functions are called, and what is asked of the reference."""


class _Enough(Stop):
    """The caller has seen what it wanted."""


class Attempt:
    """What one process tells of the checks that it runs. It may be lying, so only what the plan
    asked for is taken, each check once and in its turn.

    `seen` is by check, where None stands for the loading of the tests. When the process was
    stopped, `stop` says why, and `file` or `key` what it was then doing.
    """

    def __init__(
        self,
        conversation: Conversation,
        plan: Plan,
        output_limit: int,
        with_rulings: Callable[[Key, Ending], Ending],
    ) -> None:
        self._conversation, self._plan, self._output_limit = conversation, plan, output_limit
        self._with_rulings = with_rulings
        self._unstarted, self._uncollected = set(plan.keys), set(plan.test_files)
        self.compares_drawings = False  # otherwise, saying so would buy a student time
        self.found: dict[str, list[FoundTest]] = {}
        self.collections: dict[str, Ending] = {}
        self.endings: dict[Key, Ending] = {}
        self.seen: defaultdict[tuple[Key | None, Seen], set[str]] = defaultdict(set)
        self.drawn: Inputs = {}
        self.stop: Stop | None = None
        self.file = ""
        self.key: Key | None = None
        self._forget_activity()
        self._room = _MAX_OBSERVED_CHARACTERS

    def run(self, on_start: Callable[[Key | None], None], stops_at_failure: bool = False) -> None:
        """Follow the process to its end. `on_start` is called for each check, and with None for
        each file that is loaded, to set the clocks."""
        self._on_start, self._stops_at_failure = on_start, stops_at_failure
        self._conversation.listeners |= {
            "collecting": self._on_collecting,
            "collected": self._on_collected,
            "started": self._on_started,
            "busy": self._on_busy,
            "observed": self._on_observed,
            "ended": self._on_ended,
            "drawn": self._on_drawn,
        }
        try:
            self._conversation.request("checks", tuple(self._plan))
        except _Enough:
            pass
        except Stop as stop:
            self.stop = self._explained(stop)
        except Raised:  # the student's code broke the runner
            self.stop = Stop("crash")

    def see(self, topic: Seen, *texts: str) -> None:
        seen = self.seen[self.key, topic]
        for text in set(texts) - seen:
            self._room -= len(text) + 100
            if self._room > 0:
                seen.add(text)

    def stopped_ending(self) -> Ending:
        return Ending(stop=self.stop or Stop("crash"), last_call=self._busy)

    def _forget_activity(self) -> None:
        """The process reports what it is busy with at each tick of its timer, check by check."""
        self._busy, self._ticks, self._printed = LastCall(), 0, 0

    def _explained(self, stop: Stop) -> Stop:
        """Tell what took the time, when that ran out: printing, or the test itself."""
        if stop.cause == "cpu" and self._printed > _FLOOD_BYTES:
            return Stop("output")
        if stop.cause == "cpu" and self._ticks >= _TICKS_TO_TELL and not self._busy.callee:
            return Stop("cpu", IN_THE_TEST)
        return stop

    def _on_collecting(self, file: str) -> None:
        self._uncollected.remove(file)
        self.file = file
        self._forget_activity()
        self._on_start(None)

    def _on_collected(self, file: str, tests: Any, ending: Any) -> None:
        if file != self.file:
            raise ValueError("out of turn")
        self.collections[file] = self._ending_in(ending)
        self.found[file], self.file = [FoundTest(*test) for test in tests], ""

    def _on_started(self, key: Key) -> None:
        if self.key:
            raise ValueError("out of turn")
        self._unstarted.remove(key)
        self.key = key
        self._forget_activity()
        self._on_start(key)

    def _on_busy(self, call: str, callee: str, printed: int) -> None:
        if callee or not self._busy.callee:
            self._busy = LastCall(str(call)[:4000], str(callee)[:200])
        self._ticks += 1
        self._printed = int(printed)
        if self._printed > self._output_limit:
            raise Stop("output")

    def _on_observed(self, topic: Topic, *texts: Any) -> None:
        if topic not in get_args(Topic):
            raise ValueError("not a topic")
        if topic == "compared" and self.compares_drawings:
            self._conversation.clock.allow(_SECONDS_TO_COMPARE)
            self.see(topic, "drawings")
        self.see(topic, *map(str, texts))

    def _on_ended(self, key: Key, packed: Any) -> None:
        if key != self.key:
            raise ValueError("out of turn")
        self._conversation.clock.weigh_at_the_end()
        ending = self.endings[key] = self._with_rulings(key, self._ending_in(packed))
        self.key = None
        if self._stops_at_failure and not ending.has_passed:
            raise _Enough("exit")

    def _ending_in(self, packed: Any) -> Ending:
        ending, conversation = unpack(packed), self._conversation
        if ending.cause in _ONLY_THE_WORKER_KNOWS:
            raise ValueError("not for the process to say")
        if ending.stop and ending.stop.cause == "memory" and conversation.running:
            raise ending.stop  # a top-level statement, which can be set aside
        conversation.running.clear()
        return ending

    def _on_drawn(self, name: str, inputs: Any) -> None:
        if self._plan.draws:
            self.drawn[str(name)] = None if inputs is None else list(map(str, inputs))
