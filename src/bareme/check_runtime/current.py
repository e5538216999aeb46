"""The check that is running now, for the functions that tests call."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NoReturn

from bareme.protocol.messages import ScriptRun, Topic
from bareme.protocol.stop import Cause, Stop
from bareme.protocol.variants import MOST_VARIANTS, Variant
from bareme.support.i18n import _


class RunningCheck:
    """What the functions of `bareme` need. `confined/checks/` supplies the methods.

    `comparison` is the operator and the operands of the last assertion. A check that `shrinks`
    looks for the smallest input on which its property fails. `remark` is for the student, and
    `credit` is the share of its points that the test chose to give.
    """

    is_beside_the_code = True
    """False in the second run, where the student's code is in another process."""

    def __init__(self, answers: dict[str, str]) -> None:
        self.answers = answers
        self.comparison: tuple[str, Any, Any] | None = None
        self.shrinks = False
        self.remark = ""
        self.credit: float | None = None
        self.variants: dict[tuple[str, ...], Variant] = {}
        self._descriptions: dict[str, str] = {}

    def halt(self, stop: Stop) -> Stop:
        """Remember the first stop, so that it decides the verdict even if a test swallows it."""
        raise NotImplementedError

    def note_variant(self, *names: str, expected: str = "", actual: str = "") -> None:
        """Note a difference that the teacher may accept. The test goes on."""
        if names in self.variants:
            return
        if len(self.variants) == MOST_VARIANTS:
            raise AssertionError(_("The result is not the expected one."))
        self.variants[names] = self.with_feedback(Variant(names, expected, actual))

    def with_feedback(self, variant: Variant) -> Variant:
        """The variant with the call under way, where calls are recorded."""
        return variant

    def ask_reference(self, path: str, call: str) -> str:
        """The answer to a call; with no call, the description of what `path` names."""
        raise NotImplementedError

    def describe_reference(self, path: str) -> str:
        if path not in self._descriptions:
            self._descriptions[path] = self.ask_reference(path, "")
        return self._descriptions[path]

    def run_script(self, file: str, input: str, arguments: tuple[str, ...]) -> ScriptRun:
        raise NotImplementedError

    def run_as_main(self, file: str) -> bool:
        """Run a file with the streams as they are. Says whether it ended on a pause."""
        raise NotImplementedError

    def end_process(self, cause: Cause) -> NoReturn:
        """Stop the whole process, which code that catches every exception cannot prevent."""
        raise NotImplementedError

    def observe(self, topic: Topic, text: Callable[[], str]) -> None:
        """Tell the worker this text, if the run is a rehearsal."""

    def typing(self, lines: Sequence[str]) -> AbstractContextManager[None]:
        """Meanwhile, feedback shows each call with these lines typed at it."""
        return nullcontext()

    def show_comparison(self, comparison: Callable[[], str]) -> None:
        """Feedback shows this under the last call."""

    def same_drawing(self, target: Any, arguments: tuple[Any, ...], keywords: Any) -> Any:
        raise NotImplementedError

    def imported_name(self, function: Any) -> str:
        """The name under which the student's file has this function."""
        raise NotImplementedError

    def uses_the_code(self, action: Callable[[], None]) -> bool:
        """Do the action, and say whether it ran any of the student's code."""
        raise NotImplementedError

    def calling(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """What a test should call in place of `function`, for feedback to show the call."""
        return function

    def reading(self, target: Any) -> Any:
        """What a test should read an attribute from, for feedback to show that."""
        return target

    def compared(self, operator: str, left: Any, right: Any) -> None:
        self.comparison = operator, left, right


check: RunningCheck | None = None


def running() -> RunningCheck:
    if check is None:
        raise RuntimeError("this can only be used inside a test that Bareme runs")
    return check
