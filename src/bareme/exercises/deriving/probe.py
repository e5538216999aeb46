"""The worker's end of the confined process in which calls are tried on the reference."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.reference.oracle import NoAnswer
from bareme.grading.sandbox.clock import Budget
from bareme.protocol.messages import Request
from bareme.protocol.observation import CallObservation, Ways

_MOST_STOPS = 3


class CallScript(NamedTuple):
    """A call, the lines that prepare for it, and the variables that it may change."""

    set_up: tuple[str, ...]
    call: str
    watched: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join([*self.set_up, self.call])


class Probe:
    """Tries calls on one module of the reference, with its limits multiplied by `patience`.

    A call that ends the process costs seconds, so after a few the others are not tried.
    """

    def __init__(self, prepared: PreparedExercise, module: str, patience: int = 1) -> None:
        self._oracle, self._module, self._patience = prepared.oracle, module, patience
        self._budget = Budget.of(prepared.exercise.definition.limits)
        self._stops: list[str] = []
        self.ways = Ways()

    def observe(self, script: CallScript) -> CallObservation:
        request = "\n".join(script.set_up), script.call, script.watched, tuple(self.ways)
        return CallObservation(*self._fields_or_error(self._ask, "observe", *request))

    def failing(self, scripts: Sequence[str], seed: int) -> set[int]:
        """The ranks of the scripts that the reference fails, when chance starts from that seed."""
        try:
            return set(self._ask("failing", "", list(scripts), seed, len(scripts)))
        except NoAnswer:
            return set(range(len(scripts)))

    def first_to_catch(self, mutant: str, scripts: Sequence[str]) -> int | None:
        """Gives the rank of the first script that a mutant fails, unless the mutant is stopped."""
        try:
            return next(iter(self._ask("failing", mutant, list(scripts), 0, 1)), None)
        except NoAnswer:
            return None

    def listen(self, *request: Any) -> tuple[Any, ...]:
        """Runs a dialogue, and gives the fields of a `Heard`. The module is not loaded first, since
        a script would run. It has the reference's own limits, as it may import a library."""
        return self._fields_or_error(self._oracle.request, "listen", *request)

    def _fields_or_error(self, ask: Callable[..., Any], *request: Any) -> tuple[Any, ...]:
        if len(self._stops) < _MOST_STOPS:
            try:
                return tuple(ask(*request))
            except NoAnswer as error:
                self._stops.append(str(error).partition(": ")[2])
        return (self._stops[-1],)

    def start_afresh(self) -> None:
        """Forgets the process, since earlier calls may have changed the reference's data."""
        self._oracle.forget()

    def _ask(self, request: Request, *arguments: Any) -> Any:
        if not self._oracle.is_running:  # loading may read files or import a library
            self._oracle.request("describe", f"{self._module}.__name__")
        budget = self._budget._replace(cpu=self._budget.cpu * (2 if request == "failing" else 1))
        return self._oracle.request(
            request, self._module, *arguments, self._patience, budget=budget
        )
