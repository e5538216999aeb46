"""What a grader's tests import from `bareme`."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

import pytest

from bareme.check_runtime import current
from bareme.check_runtime.dialogues.checking import same_dialogue as same_dialogue
from bareme.check_runtime.dialogues.tokens import asks, has_words
from bareme.check_runtime.tolerance import about as about
from bareme.check_runtime.tolerance import any_order as any_order
from bareme.protocol import borrowing
from bareme.protocol.messages import ScriptRun
from bareme.protocol.stop import Stop
from bareme.protocol.values import NotPlain, thaw
from bareme.support.i18n import localised

_PROBED_BY_TOOLS = ("__", "_mock_", "_pytest", "pytest", "is_hypothesis")


def _from_reference(path: str, target: Any) -> Any:
    kind, detail = thaw(current.running().describe_reference(path))

    def call(*arguments: Any, **keywords: Any) -> Any:
        ask = current.running().ask_reference
        try:
            return borrowing.call(ask, path, target, detail, arguments, keywords)
        except NotPlain as error:
            fault = Stop("fault", f"reference: a {error} is not plain data")
            raise current.running().halt(fault) from None

    def construct(*arguments: Any, **keywords: Any) -> Any:
        model = type("Model", (_Model,), {"_path": path})()
        _from_reference(f"{path}.__init__", model)(*arguments, **keywords)
        return model

    if kind == "property":
        return call()
    if kind == "value":
        return detail
    return construct if kind == "class" else call


class _Model:
    """An object of the reference's: its attributes are here, its methods run elsewhere."""

    _path = ""

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_PROBED_BY_TOOLS) or not current.check:
            raise AttributeError(name)
        return _from_reference(f"{self._path}.{name}", self)


reference: Any = _Model()
"""The reference solution: `reference.f(x)`, `reference.Class(x).method()`, `reference.CONSTANT`."""


def same_as_reference(function: Any, *arguments: Any, **keywords: Any) -> None:
    """Assert that the student's function returns what the reference's of that name returns, or
    raises the same kind of error. Each gets its own copy of the arguments."""
    running = current.running()
    model = getattr(reference, running.imported_name(function))
    function = running.calling(function)
    try:
        expected = model(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
    except Exception as error:
        with pytest.raises(type(error)):
            function(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
        return
    actual = function(*copy.deepcopy(arguments), **copy.deepcopy(keywords))
    is_equal = actual == expected
    running.compared("Eq", actual, expected)
    if not is_equal:
        raise AssertionError


def same_drawing(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Assert that the student's function draws what the reference's of that name draws, with
    turtle or matplotlib, and give what it returns. A turtle given to it stands for a new one.

        same_drawing(square, 50)
        same_drawing(House, 50, then=[("move", 3, 4), ("draw",)])
        same_drawing("file.py", input="3\\n")
    """
    return current.running().same_drawing(function, arguments, keywords)


class ScriptOutput(str):
    """What a program printed, prompts included. It also has the program's `stderr` and
    `exit_code`, and the same text `without_prompts`."""

    stderr: str
    exit_code: int
    without_prompts: str


def run_script(file: str, input: str = "", arguments: Sequence[str] = ()) -> ScriptOutput:
    """Run one of the student's files as a program, and return what it prints.

    A program that fails raises its error here, unless the tests read `exit_code` or `stderr`.
    """
    run: ScriptRun = current.running().run_script(file, input, tuple(map(str, arguments)))
    output = ScriptOutput(run.stdout)
    output.stderr, output.exit_code = run.stderr, run.exit_code
    output.without_prompts = "".join(_between_prompts(run))
    return output


def _between_prompts(run: ScriptRun) -> Iterator[str]:
    """The pieces of the output that are no prompt.

    Where `input` was given no words, its prompt may have been printed just before.
    """
    done = 0
    for start, end in run.prompts:
        printed = run.stdout[done:start]
        last = printed[printed.removesuffix("\n").rfind("\n") + 1 :]
        is_a_prompt = asks(last) or (has_words(last) and not last.endswith("\n"))
        is_printed = is_a_prompt and not has_words(run.stdout[start:end])
        yield printed.removesuffix(last) if is_printed else printed
        done = end
    yield run.stdout[done:]


def answer(question: str) -> str:
    """The text that the student wrote for a question that has an `answer` key."""
    return current.running().answers.get(question, "")


def ask_teacher(reason: str, *, tell_student: str = "") -> NoReturn:
    """Leave this question to the teacher, rather than give a mark that may be wrong.

    Only the teacher sees `reason`.
    """
    current.running().remark = tell_student
    raise current.running().halt(Stop("ask_teacher", reason))


def give_credit(share: float) -> None:
    """Give this share of the test's points, from 0 to 1, unless the test then fails."""
    if not 0 <= share <= 1:
        raise current.running().halt(Stop("fault", f"give_credit: {share} is not from 0 to 1"))
    current.running().credit = float(share)


def translate(**versions: str) -> str:
    """The version in the report's language: `translate(en="…", fr="…")`."""
    return localised(versions)
