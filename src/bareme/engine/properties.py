"""Hypothesis properties, with inputs drawn once and replayed for everyone, smallest first.

That is fair, and twenty times faster than drawing. Inputs recorded in inputs.json also survive a
change of Hypothesis version. Inputs that are not plain data are drawn again for each student, from
a fixed seed.
"""

import ast
import contextlib
import functools
import hashlib
import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bareme.engine import context
from bareme.engine.syntax import Function, parse_or_empty
from bareme.i18n import _
from bareme.runtime.values import NotPlain, freeze, thaw
from bareme.sandbox.stop import Stop

INPUTS = "inputs.json"
_MAX_SHRINK_CALLS = 400
_NEEDS_HYPOTHESIS = {"note", "event", "target", "currently_in_test_context"}

_parsed = functools.lru_cache(maxsize=64)(parse_or_empty)

Test = Callable[..., Any]


class Properties:
    """`drawn` has the form of inputs.json's `properties`; `unrecorded` lists what it lacked."""

    def __init__(
        self, sources: Mapping[str, str], tests: list[str], recorded: bytes | None, folder: Path
    ) -> None:
        self._sources, self._folder = sources, folder
        self._helpers = [name for name in sources if name not in tests]
        self._recorded = json.loads(recorded)["properties"] if recorded else {}
        self.drawn: dict[str, dict[str, Any]] = {}
        self.unrecorded: set[str] = set()
        self._inputs: dict[str, list[str] | None] = {}

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """While tests are imported, `hypothesis.given` is ours."""
        if not any("hypothesis" in source for source in self._sources.values()):
            yield
            return
        import hypothesis

        _make_repeatable(self._folder)
        real = hypothesis.given
        hypothesis.given = lambda *a, **k: lambda test: self._wrap(test, real(*a, **k)(test))
        try:
            yield
        finally:
            hypothesis.given = real

    def _wrap(self, test: Test, real: Any) -> Test:
        from hypothesis.errors import UnsatisfiedAssumption

        code = inspect.unwrap(test).__code__
        file = Path(code.co_filename).relative_to(self._folder).as_posix()
        key = "::".join([file, *test.__qualname__.split(".")])

        @functools.wraps(real)
        def replay(*arguments: Any, **keywords: Any) -> None:
            vars(real).update({k: v for k, v in vars(replay).items() if "hypothesis" in k})
            run = functools.partial(_run, real, arguments, keywords)
            running = context.running()
            if running.shrinking:
                return run(_bounded(test), shrink=True)
            if key not in self._inputs or "<locals>" in key:
                live = "<locals>" in key or _NEEDS_HYPOTHESIS & set(code.co_names)
                self._inputs[key] = None if live else self._load(key, run, set(keywords))
            inputs, valid = self._inputs[key], 0
            running.can_shrink = inputs is None or key in self.unrecorded
            if inputs is None:
                return run(test)
            for frozen in inputs:
                with contextlib.suppress(UnsatisfiedAssumption):
                    test(*arguments, **keywords, **thaw(frozen))
                    valid += 1
            if not valid:
                raise running.conversation.halt(Stop("fault", _("assume() rejects every input.")))
            return None

        replay.__signature__ = inspect.signature(real)  # type: ignore[attr-defined]
        return replay

    def _load(self, key: str, run: Callable[..., None], given: set[str]) -> list[str] | None:
        digest = self._digest(key)
        entry = self._recorded.get(key, {})
        if entry.get("strategies") == digest:
            inputs = [json.dumps(tree) for tree in entry["inputs"]]
        else:
            drawn = _draw(run, given)
            if drawn is None:
                return None
            inputs = drawn
            self.unrecorded.add(key)
        self.drawn[key] = {"strategies": digest, "inputs": list(map(json.loads, inputs))}
        return inputs

    def _digest(self, key: str) -> str:
        """A hash of the test's decorators and of the definitions that they use."""
        file, *path = key.split("::")
        definitions: dict[str, tuple[str, ast.stmt]] = {}
        for name in (*self._helpers, file):
            for node in _parsed(self._sources[name]).body:
                targets = getattr(node, "targets", [getattr(node, "target", None)])
                for bound in (
                    getattr(node, "name", None),
                    *(getattr(t, "id", None) for t in targets),
                ):
                    definitions[bound or ""] = name, node
        tests = (n for n in ast.walk(_parsed(self._sources[file])) if isinstance(n, Function))
        todo: list[tuple[str, ast.AST]] = [
            (file, decorator) for n in tests if n.name == path[-1] for decorator in n.decorator_list
        ]
        for _home, part in todo:  # grows as it goes
            used = (getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(part))
            todo += [definitions.pop(name) for name in used if name and name in definitions]
        text = "\n".join(ast.get_source_segment(self._sources[f], part) or "" for f, part in todo)
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def encode_inputs(drawn: Mapping[str, Any]) -> bytes:
    """inputs.json, with a line a property."""
    lines = [
        f"{json.dumps(k)}: {json.dumps(v, separators=(',', ':'))}" for k, v in sorted(drawn.items())
    ]
    return ('{"format": 1, "properties": {\n' + ",\n".join(lines) + "\n}}\n").encode()


def _make_repeatable(folder: Path) -> None:
    from hypothesis import HealthCheck, configuration, settings
    from hypothesis.internal.conjecture import providers

    configuration.set_hypothesis_home_dir(folder / ".hypothesis")
    checks = list(HealthCheck)
    settings.register_profile(
        "bareme", derandomize=True, database=None, deadline=None, suppress_health_check=checks
    )
    settings.load_profile("bareme")
    # Otherwise the constants of whichever modules happen to be imported seep into the inputs.
    if (constants := getattr(providers, "_local_constants", None)) is not None:
        providers._get_local_constants = lambda: constants


def _run(real: Any, arguments: Any, keywords: Any, body: Test, shrink: bool = False) -> None:
    """Let Hypothesis itself call `body`."""
    from hypothesis import HealthCheck, Phase, settings

    real.hypothesis.inner_test = functools.wraps(real.hypothesis.inner_test)(
        lambda *a, **k: body(*a, **k)
    )
    real._hypothesis_internal_use_settings = settings(
        real._hypothesis_internal_use_settings,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
        phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * shrink],
    )
    real(*arguments, **keywords)


def _draw(run: Callable[..., None], given: set[str]) -> list[str] | None:
    conversation = context.running().conversation
    requests, drawn = conversation.requests, []
    run(lambda *_a, **keywords: drawn.append({k: v for k, v in keywords.items() if k not in given}))
    if conversation.requests != requests:
        return None
    try:
        inputs = {freeze(example): _size(example) for example in drawn}
    except NotPlain:
        return None
    return sorted(inputs, key=inputs.__getitem__)


def _size(example: Any) -> tuple[int, list[int]]:
    text = freeze(example)
    return len(text), [int(digits[:18]) for digits in re.findall(r"\d+", text)]


def _bounded(test: Test) -> Test:
    calls = 0

    def body(*arguments: Any, **keywords: Any) -> None:
        nonlocal calls
        calls += 1
        if calls > _MAX_SHRINK_CALLS:
            raise context.running().conversation.halt(Stop("cpu"))
        test(*arguments, **keywords)

    return body
