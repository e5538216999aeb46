"""Hypothesis properties, with inputs drawn once and replayed for everyone, smallest first.

That is fair, and twenty times faster than drawing. Inputs that are not plain data are drawn again
for each student, from a fixed seed.
"""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bareme.check_runtime import current, hypothesis_api
from bareme.check_runtime.patching import replaced
from bareme.protocol.messages import Inputs
from bareme.protocol.stop import Stop
from bareme.protocol.values import NotPlain, freeze, thaw

_MAX_SHRINK_CALLS = 400
_NEEDS_HYPOTHESIS = {"note", "event", "target", "currently_in_test_context"}

Test = Callable[..., Any]


class _TooManyCalls(BaseException):
    pass


class Replay:
    """Gives each property its stored `inputs`.

    One that has none draws its own each time. With `may_draw`, they are drawn once and kept.
    """

    def __init__(self, folder: str, inputs: Inputs, may_draw: bool) -> None:
        self._folder, self._inputs, self._may_draw = folder, inputs, may_draw
        self._drawn: Inputs = {}

    def take_drawn(self) -> Inputs:
        drawn, self._drawn = self._drawn, {}
        return drawn

    def installed(self) -> contextlib.AbstractContextManager[None]:
        """While tests are imported, `hypothesis.given` is ours."""
        import hypothesis

        real: Any = hypothesis.given

        def given(*arguments: Any, **keywords: Any) -> Callable[[Test], Test]:
            return lambda test: self._wrap(test, real(*arguments, **keywords)(test))

        return replaced(hypothesis, "given", given)

    def _wrap(self, test: Test, given: Any) -> Test:
        from hypothesis.errors import UnsatisfiedAssumption

        code = inspect.unwrap(test).__code__
        if not Path(code.co_filename).is_relative_to(self._folder):
            return given  # type: ignore[no-any-return]  # a test of the student's own
        file = Path(code.co_filename).relative_to(self._folder).as_posix()
        name = "::".join([file, *test.__qualname__.split(".")])
        is_live = "<locals>" in name or not _NEEDS_HYPOTHESIS.isdisjoint(code.co_names)

        @functools.wraps(given)
        def replay(*arguments: Any, **keywords: Any) -> None:
            def generate(body: Test, shrinks: bool = False) -> None:
                hypothesis_api.copy_decorations(replay, given)
                hypothesis_api.with_body(given, body, shrinks)(*arguments, **keywords)

            running = current.running()
            if running.shrinks:
                with contextlib.suppress(_TooManyCalls):
                    generate(_bounded(test), shrinks=True)
            if self._may_draw and name not in self._inputs:
                drawn = None if is_live else _draw(generate, set(keywords))
                self._inputs[name] = self._drawn[name] = drawn
            inputs, valid = self._inputs.get(name), 0
            if inputs is None:
                return generate(test)
            for frozen in inputs:
                with contextlib.suppress(UnsatisfiedAssumption):
                    test(*arguments, **keywords, **thaw(frozen))
                    valid += 1
            if not valid:
                raise running.halt(Stop("no_valid_input"))
            return None

        replay.__signature__ = inspect.signature(given)  # type: ignore[attr-defined]
        return replay


def _draw(generate: Callable[[Test], None], fixtures: set[str]) -> list[str] | None:
    drawn = []

    def keep(*_: Any, **given: Any) -> None:
        drawn.append({name: value for name, value in given.items() if name not in fixtures})

    if current.running().uses_the_code(lambda: generate(keep)):  # in a strategy
        return None
    try:
        inputs = dict.fromkeys(map(freeze, drawn))
    except NotPlain:
        return None
    return sorted(inputs, key=_size)


def _size(frozen: str) -> tuple[int, list[int]]:
    return len(frozen), [int(digits[:18]) for digits in re.findall(r"\d+", frozen)]


def _bounded(test: Test) -> Test:
    calls = 0

    def body(*arguments: Any, **keywords: Any) -> None:
        nonlocal calls
        calls += 1
        if calls > _MAX_SHRINK_CALLS:
            raise _TooManyCalls
        test(*arguments, **keywords)

    return body
