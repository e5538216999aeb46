"""What a test would share with the student's code in one process: streams, patches, seeds."""

import builtins
import contextlib
import io
import os
import random
import sys
import tempfile
import time
import types
import unittest.case
from collections.abc import Iterator
from typing import Any

from _pytest.assertion import rewrite

from bareme.engine import context
from bareme.sandbox.session import refuse_input

_PATCHABLE = (builtins, random, time)
_real_seed = random.seed


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _seed(*arguments: Any, **keywords: Any) -> None:
    _real_seed(*arguments, **keywords)
    if context.current:
        context.current.seeds.append((*arguments, *keywords.values()))


def _note_comparison(operators: Any, results: Any, texts: Any, operands: Any) -> str:
    if context.current and len(operators) == 1:
        context.current.comparison = (operators[0], *operands)
    return ""


@contextlib.contextmanager
def grading_conditions() -> Iterator[None]:
    """Failures are worded by us. pytest's and unittest's wording is slow, without bound on a large
    value, and would call the student's code."""
    silent = types.SimpleNamespace(ndiff=lambda *_: [], pformat=lambda *_: "")
    replacements: list[tuple[Any, str, Any]] = [
        (rewrite, "_saferepr", lambda value: ""),
        (rewrite, "_should_repr_global_name", lambda value: False),
        (rewrite, "_call_reprcompare", _note_comparison),
        (unittest.case, "difflib", silent),
        (unittest.case, "pprint", silent),
        (random, "seed", _seed),
        (sys, "stdin", _Nowhere()),
        (sys, "stdout", _Nowhere()),
        (sys, "stderr", _Nowhere()),
    ]
    saved = [(owner, name, getattr(owner, name)) for owner, name, _ in replacements]
    for owner, name, value in replacements:
        setattr(owner, name, value)
    try:
        yield
    finally:
        for owner, name, value in saved:
            setattr(owner, name, value)


class Surroundings:
    """Carries the test's changes to its environment over to the student's process."""

    def __init__(self, may_patch: bool) -> None:
        self._original = [(module, dict(vars(module))) for module in _PATCHABLE if may_patch]
        self._streams = sys.stdin, sys.stdout, sys.stderr
        self._patched: dict[tuple[str, str], Any] = {}
        self._to_descriptors = False

    @contextlib.contextmanager
    def around(
        self, running: context.Context, scratch: str, capfd: bool, is_new: bool
    ) -> Iterator[None]:
        conversation = running.conversation
        conversation.before_call = self._send_patches
        conversation.handlers["input"] = self._read
        conversation.listeners["output"] = self._write
        self._to_descriptors = capfd
        if is_new:
            self._patched = {}
        temporary, tempfile.tempdir = tempfile.tempdir, scratch
        context.current = running
        _real_seed(0)
        try:
            yield
        finally:
            context.current, tempfile.tempdir = None, temporary
            sys.stdin, sys.stdout, sys.stderr = self._streams

    def _send_patches(self) -> None:
        running = context.running()
        request = running.conversation.request
        patched = {
            (module.__name__, name): value
            for module, original in self._original
            if vars(module) != original
            for name, value in vars(module).items()
            if original.get(name, value) is not value and not name.startswith("_")
        }
        if patched or self._patched:
            for key in self._patched.keys() - patched.keys():
                request("patch", *key)
            for key, value in patched.items():
                if self._patched.get(key) is not value:
                    request("patch", *key, value)
            self._patched = patched
        if running.seeds:
            request("seed", *running.seeds[-1])
            running.seeds.clear()

    def _read(self, how: str, size: int, where: Any) -> str:
        if sys.stdin is self._streams[0]:
            return refuse_input(how, size, where)
        return str(sys.stdin.readline() if how == "readline" else sys.stdin.read(size))

    def _write(self, stream: str, text: str) -> None:
        if self._to_descriptors:
            os.write(1 if stream == "stdout" else 2, text.encode(errors="replace"))
        else:
            getattr(sys, stream).write(text)
