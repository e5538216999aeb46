"""The worker's end of the confined process in which the reference is given typed answers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bareme.check_runtime.dialogues.terminal import Turn, Typed
from bareme.exercises.deriving.probe import Probe
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Module
from bareme.model.paths import module_name
from bareme.protocol.listening import AnswerUse, Compared, Heard, Site

Answers = tuple[Typed, ...]


def reach_of(steps: Iterable[tuple[int, int]]) -> set[int]:
    """The lines that ran, and as negative numbers those on which a function or the script ended."""
    return {line or -earlier for earlier, line in steps}


class Start(NamedTuple):
    """How a run begins: the call of a function, which is empty for a script, and a seed."""

    call: str = ""
    seed: int = 0


class Dialogue(NamedTuple):
    start: Start
    answers: Answers
    heard: Heard

    @property
    def turns(self) -> list[Turn]:
        return [Turn(*turn) for turn in self.heard.turns]

    @property
    def is_whole(self) -> bool:
        return not (self.heard.error or self.heard.wants_more)

    @property
    def reach(self) -> set[int]:
        return reach_of(self.heard.steps)

    @property
    def outcome(self) -> tuple[object, ...]:
        """All that a check would compare."""
        printed = tuple(turn.printed for turn in self.turns)
        heard = self.heard
        return heard.error, heard.wants_more, printed, heard.result, heard.drawing

    def typed_at(self) -> list[tuple[Site, Typed]]:
        return list(zip(self.heard.sites, self.answers, strict=False))


class Asker:
    """A file of the reference, which asks when it is run or when one of its functions is called."""

    def __init__(self, prepared: PreparedExercise, module: Module) -> None:
        self.module = module
        self._probe = Probe(prepared, module_name(module.name))

    def run(self, start: Start, answers: Sequence[Typed], version: str = "") -> Dialogue:
        """Types the answers at the file, or at another `version` of it. Unread ones are dropped."""
        heard = Heard(*self._probe.listen(self.module.name, *start, tuple(answers), version))
        heard = heard._replace(
            uses=tuple(AnswerUse(*use) for use in heard.uses),
            compared=tuple(Compared(*pair) for pair in heard.compared),
        )
        return Dialogue(start, tuple(answers[: len(heard.sites)]), heard)
