"""The student's code, as the tests reach it."""

from collections.abc import Callable
from typing import Any, Protocol

from bareme.protocol.messages import Key, ScriptRun


class StudentCode(Protocol):
    """What a run needs of the code, which is in this process or, for the second run, in another."""

    def start_collecting(self) -> None: ...

    def finish_collecting(self) -> None: ...

    def start_check(self, key: Key) -> None: ...

    def declares(self, value: Any) -> bool:
        """Is it a function or a class written in one of the student's files?"""

    def has_raised(self, error: BaseException) -> bool:
        """Did their code raise it, or lack something that the test asked it for?"""

    def imported_name(self, function: Any) -> str:
        """The name under which the student's file has this function."""

    def on_sheet(self, action: str, *arguments: Any) -> Any:
        """Do one of `drawing.sheet.ACTIONS` where the code draws."""

    def is_used_by(self, action: Callable[[], None]) -> bool:
        """Does the action run any of it?"""

    def run_script(self, file: str, input: str, arguments: tuple[str, ...]) -> ScriptRun: ...

    def run_as_main(self, file: str) -> bool:
        """Runs a file on the current streams, and says whether it ended on a pause."""
