"""What a grader's tests import from `bareme`."""

import contextlib
import copy
import io
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import pytest

from bareme.engine import context
from bareme.engine.oracle import NoAnswer
from bareme.i18n import localised
from bareme.runtime import lending
from bareme.runtime.values import NotPlain
from bareme.sandbox.stop import Stop


def _halting(action: Callable[..., Any], *arguments: Any) -> Any:
    """A failure to get the reference's answer is never the student's."""
    conversation = context.running().conversation
    try:
        return action(*arguments)
    except Stop as stop:
        raise conversation.halt(stop) from None
    except NoAnswer as error:
        raise conversation.halt(Stop("fault", f"reference: {error}")) from None
    except NotPlain as error:
        raise conversation.halt(Stop("fault", f"reference: a {error} is not plain data")) from None


def _from_reference(path: str, target: Any) -> Any:
    oracle = context.running().oracle
    kind, detail = _halting(oracle.describe, path)

    def call(*arguments: Any, **keywords: Any) -> Any:
        return _halting(lending.call, oracle.ask, path, target, detail, arguments, keywords)

    def construct(*arguments: Any, **keywords: Any) -> Any:
        model = type("Model", (_Model,), {"_path": path})()
        _from_reference(f"{path}.__init__", model)(*arguments, **keywords)
        return model

    if kind == "property":
        return call()
    return detail if kind == "value" else construct if kind == "class" else call


class _Model:
    """An object of the reference's: its attributes are here, its methods run elsewhere."""

    _path = ""

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_pytest", "pytest", "is_hypothesis")) or not context.current:
            raise AttributeError(name)
        return _from_reference(f"{self._path}.{name}", self)


reference: Any = _Model()
"""The reference solution: `reference.f(x)`, `reference.Class(x).method()`, `reference.CONSTANT`."""


def same_as_reference(function: Any, *arguments: Any, **keywords: Any) -> None:
    """Assert that the student's function returns what the reference's of that name returns, or
    raises the same kind of error. Each gets its own copy of the arguments."""
    running = context.running()
    imported = running.names.get(id(function))
    model = getattr(reference, imported[1] if imported else function.__name__)
    try:
        expected = model(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
    except Exception as error:
        with pytest.raises(type(error)):
            function(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
        return
    actual = function(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
    if not actual == expected:  # noqa: SIM201  (a student's __ne__ has no say)
        running.comparison = "==", actual, expected
        raise AssertionError


def run_script(file: str, input: str = "", arguments: Sequence[str] = ()) -> str:
    """Run one of the student's files as a program, and return what it prints, prompts included."""
    stdin, sys.stdin = sys.stdin, io.StringIO(input)
    conversation = context.running().conversation
    conversation.transcript.add_line(f"# python {' '.join([file, *arguments])}  <  {input!r}")
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            conversation.request("script", file, tuple(arguments))
    finally:
        sys.stdin = stdin
    return printed.getvalue()


def answer(question: str) -> str:
    """The text that the student wrote for a question that has an `answer` key."""
    return context.running().answers.get(question, "")


def ask_teacher(reason: str) -> NoReturn:
    """Leave this question to the teacher, rather than give a mark that may be wrong."""
    raise context.running().conversation.halt(Stop("ask_teacher", reason))


def translate(**versions: str) -> str:
    """The version in the report's language: `translate(en="…", fr="…")`."""
    return localised(versions)
