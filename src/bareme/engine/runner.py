"""Running checks on one student's program."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from msgspec.structs import replace

from bareme.engine.context import Context
from bareme.engine.feedback import Judge, Outcome
from bareme.engine.oracle import NoAnswer, Oracle
from bareme.engine.program import Program
from bareme.engine.suite import Key, Suite
from bareme.engine.surroundings import Surroundings
from bareme.engine.watchdog import GraderHangs, Watchdog
from bareme.exercise import Exercise
from bareme.recording import PlannedCheck
from bareme.sandbox.access import Access
from bareme.sandbox.clock import Budget, Clock
from bareme.sandbox.conversation import Conversation
from bareme.sandbox.launcher import shared_sandbox
from bareme.sandbox.operators import Operators
from bareme.sandbox.session import Session
from bareme.sandbox.stop import Stop

_COST_OF_A_LENT_CALL = 0.0005
_REFERENCE_PATIENCE = 30
_PATCHING = ("builtins", "__builtins__", "random", "time")

Lent = tuple[tuple[str, Any, bytes], ...]
"""For each lent function: its path, the attributes that it reads, and own code to run first."""

_watchdog = cache(Watchdog)


@dataclass
class Bench:
    """What stays the same from one student to the next.

    With `shares_state`, checks follow each other in one process, as under plain pytest.
    """

    exercise: Exercise
    suite: Suite
    oracle: Oracle
    keys: dict[str, Key]
    named: set[str]
    shares_state: bool = False

    def refresh(self) -> None:
        """Undo what the last student's run did. A suite that shares state is collected anyway."""
        if not self.shares_state:
            self.suite.refresh()


class Runner:
    """With `calibrating`, the program is the reference, and what it shows is noted in the plan."""

    def __init__(
        self,
        bench: Bench,
        program: Program,
        answers: dict[str, str],
        *,
        calibrating: bool = False,
        explains: bool = True,
    ) -> None:
        self.bench, self.program, self.answers = bench, program, answers
        self.calibrating = calibrating
        self.limits = limits = bench.exercise.definition.limits
        if calibrating:
            self.limits = replace(limits, cpu_seconds=_REFERENCE_PATIENCE * limits.cpu_seconds)
        self.session = Session(shared_sandbox("student"), program.payload, limits)
        self._surroundings = Surroundings(may_patch=not bench.named.isdisjoint(_PATCHING))
        self._shared: tuple[Conversation, Lent] | None = None
        shrinks = explains and not calibrating and not bench.shares_state
        self._may_shrink = set(bench.exercise.questions if shrinks else ())

    def run(self, checks: Sequence[PlannedCheck], lent: Lent = ()) -> dict[str, Outcome]:
        shares_state = self.bench.shares_state
        if not shares_state:
            checks = sorted(checks, key=lambda check: check.hidden)
        outcomes = {}
        for check, following in zip(checks, [*checks[1:], None], strict=False):
            outcome, running = self._run(check, following if shares_state else None, lent)
            may_shrink = running.can_shrink and check.question in self._may_shrink
            if may_shrink and _is_plain_failure(outcome):
                self._may_shrink.remove(check.question)  # once a question is enough
                outcome.feedback = self._shrink(check, lent) or outcome.feedback
            outcomes[check.id] = outcome
        if checks and checks[-1].hidden and not shares_state:
            self.session.discard()  # or a public check's feedback could repeat what it saw
        return outcomes

    def collect_live(self) -> None:
        """Collect the tests with this program's real values."""
        self._run(PlannedCheck("", "", "", 0), None, ())

    def _shrink(self, check: PlannedCheck, lent: Lent) -> Any:
        history = copy.deepcopy(self.session.history)
        outcome, _running = self._run(check, None, lent, shrinking=True)
        self.session.history = history
        return outcome.feedback if _is_plain_failure(outcome) else None

    def _run(
        self,
        check: PlannedCheck,
        following: PlannedCheck | None,
        lent: Lent,
        shrinking: bool = False,
    ) -> tuple[Outcome, Context]:
        budget = Budget.of(self.limits, check.seconds, check.slowest_call)
        while True:
            conversation, is_new = self._converse(budget, lent)
            running = Context(conversation, self.bench.oracle, self.answers, shrinking)
            self._equip(running, check, lent)
            item = self.bench.suite.items.get(self.bench.keys.get(check.id, ("", 0)))
            capfd = "capfd" in getattr(item, "fixturenames", ())
            with self._surroundings.around(running, self.session.sandbox.scratch, capfd, is_new):
                outcome = self._attempt(running, check, following, is_new)
            if not self.session.must_restart(conversation):
                outcome.lent = running.lent
                return outcome, running

    def _converse(self, budget: Budget, lent: Lent) -> tuple[Conversation, bool]:
        if self.bench.shares_state and self._shared and self._shared[1] == lent:
            conversation = self._shared[0]
            if not conversation.stop and not conversation.closed:
                conversation.next_check(budget)
                return conversation, False
        self._shared = self.session.begin(budget, lent), lent
        return self._shared[0], True

    def _equip(self, running: Context, check: PlannedCheck, lent: Lent) -> None:
        conversation, bench = running.conversation, self.bench
        trusted = ["*"] if self.calibrating else check.operators if check.calibrated else None
        conversation.operators = Operators(trusted, bench.named)
        conversation.access = Access(bench.suite.module_names)
        conversation.listeners["failed"] = (
            (lambda *_: None) if lent or check.hidden else self.session.note_failure
        )

        def answer_for_the_reference(path: str, call: str) -> str:
            if path not in [entry[0] for entry in lent] or type(call) is not str or not call:
                raise Stop("crash")
            running.lent.add(path)
            conversation.clock.allow(_COST_OF_A_LENT_CALL)
            try:
                return bench.oracle.ask(path, call)
            except NoAnswer:
                raise Stop("unlendable") from None

        def unlendable(path: str, kind: str) -> None:
            raise Stop("unlendable")

        conversation.handlers |= {"lent": answer_for_the_reference, "unlendable": unlendable}

    def _attempt(
        self, running: Context, check: PlannedCheck, following: PlannedCheck | None, is_new: bool
    ) -> Outcome:
        conversation, suite, keys = running.conversation, self.bench.suite, self.bench.keys
        judge = Judge(self.program, running, str(suite.folder), vouched=check.calibrated)
        key, spent = keys.get(check.id), 0.0
        error: BaseException | None = None
        _watchdog().watch(self.limits.slowdown * check.seconds, lambda: conversation.clock.waited)
        try:
            if self.bench.shares_state and is_new:
                suite.collect()
            if key in suite.items:
                suite.bind(key)
                # Loading the file had a budget of its own.
                conversation.clock = Clock(conversation.process, conversation.clock.budget)
                conversation.slowest_call, spent = 0.0, self._cpu(conversation)
                error = suite.run(key, keys[following.id] if following else None)
            elif key:
                error = next(iter(suite.errors.values()), None) or LookupError(check.id)
            outcome = judge.outcome(error)
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            outcome = judge.outcome(raised)
            conversation.closed |= isinstance(raised, GraderHangs)
        finally:
            _watchdog().rest()
        if self.calibrating and outcome.verdict == "pass":
            check.slowest_call = conversation.slowest_call
            check.seconds = self._cpu(conversation) - spent
            check.slowest_call = min(check.slowest_call, check.seconds)
            check.operators = sorted(conversation.operators.used)
            outcome.calls = conversation.transcript.whole()
        return outcome

    def _cpu(self, conversation: Conversation) -> float:
        return float(conversation.request("cpu")) if self.calibrating else 0.0


def _is_plain_failure(outcome: Outcome) -> bool:
    return outcome.verdict in ("wrong_answer", "exception") and not outcome.stop
