"""Which of a file's tests its program leaves unrun."""

import contextlib
import re
import sys
from collections.abc import Iterator
from types import CodeType

_TOOL = 5  # an id of sys.monitoring that nobody uses: Hypothesis takes 3, and `interrupter` 4
_TEST = re.compile(r"(?m)^[ \t]*def +(test(?:[_\dA-Z]\w*)?) *\(")  # not the French `tester`


@contextlib.contextmanager
def tests_not_run(text: str) -> Iterator[set[str]]:
    """The names of the tests in the `text`. Each leaves the set when it is called."""
    names = set(_TEST.findall(text))
    if sys.version_info >= (3, 12) and names:
        monitoring = sys.monitoring

        def note(code: CodeType, _offset: int) -> object:
            names.discard(code.co_name)
            return monitoring.DISABLE

        monitoring.use_tool_id(_TOOL, "bareme")
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, note)
        monitoring.set_events(_TOOL, monitoring.events.PY_START)
        try:
            yield names
        finally:
            monitoring.set_events(_TOOL, 0)
            monitoring.free_tool_id(_TOOL)
    else:
        yield names
