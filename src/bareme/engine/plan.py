"""Which checks an exercise has, which question each belongs to, and what it weighs."""

import inspect
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from bareme.definition import CheckSpec, QuestionSpec
from bareme.engine.suite import Key, Suite
from bareme.exercise import Exercise
from bareme.i18n import Text, _
from bareme.recording import PlannedCheck
from bareme.sandbox.transcript import without_addresses
from bareme.text import printable


def matches(pattern: str, test: str) -> bool:
    """Does the pattern name this test, its class or its file?"""
    parts = test.split("::")
    names = {"::".join(parts[i:j]) for i in range(len(parts)) for j in range(i + 1, len(parts) + 1)}
    return any(fnmatchcase(name, pattern) for name in (*names, parts[0].rpartition("/")[2]))


def is_for_the_teacher(spec: QuestionSpec, checks: list[PlannedCheck]) -> bool:
    return (
        not checks
        and not spec.proposed_tests
        and not spec.tests
        and bool(spec.rubric or spec.answer)
    )


def question_of(test: str, exercise: Exercise) -> str:
    """The id of the question that a test counts for, or nothing."""
    questions = {id: q for id, q in exercise.questions.items() if not q.proposed_tests}
    for id, spec in questions.items():
        if any(matches(pattern, test) for pattern in spec.tests):
            return id
    free = sorted((id for id in questions if not questions[id].tests), key=len, reverse=True)
    for pattern in ("test_{}.py", "{}_test.py", "test_{}", "test_{}_*"):
        for id in free:
            if matches(pattern.format(id), test):
                return id
    coded = [id for id, spec in questions.items() if not spec.rubric and not spec.answer]
    return coded[0] if len(coded) == 1 and coded[0] in free else ""


def keys_of(checks: Iterable[PlannedCheck]) -> dict[str, Key]:
    ranks: dict[str, int] = {}
    keys = {}
    for check in checks:
        ranks[check.test] = ranks.get(check.test, -1) + 1
        keys[check.id] = check.test, ranks[check.test]
    return keys


def plan(exercise: Exercise, suite: Suite) -> list[PlannedCheck]:
    """Every test found, in the order of the questions. A file that cannot be imported still
    contributes its tests, as faults."""
    checks = [_planned(exercise, key, item) for key, item in suite.items.items()]
    for node, error in suite.errors.items():
        fault = _("{file} cannot be loaded: {error}").format(
            file=node, error=describe_error(error).replace(str(suite.folder), ".")
        )
        for test in _tests_named_in(node, suite):
            checks.append(_planned(exercise, (test, 0), None))
            checks[-1].fault = fault
    order = {id: rank for rank, id in enumerate(exercise.questions)}
    return sorted(checks, key=lambda check: order.get(check.question, len(order)))


def describe_error(error: BaseException) -> str:
    return printable(without_addresses(f"{type(error).__name__}: {error}")[:300])


def _tests_named_in(node: str, suite: Suite) -> Iterator[str]:
    files = [file for file in suite.test_files if file == node.partition("::")[0]]
    for file in files or [
        f for f in suite.test_files if not any(t.startswith(f) for t, _rank in suite.items)
    ]:
        names = dict.fromkeys(re.findall(r"^\s*def (test\w*)", suite.sources[file], re.MULTILINE))
        yield from [f"{file}::{name}" for name in names] or [file]


def _planned(exercise: Exercise, key: Key, item: Any) -> PlannedCheck:
    test, rank = key
    specs = [spec for pattern, spec in exercise.definition.checks.items() if matches(pattern, test)]

    def setting(name: str, default: Any) -> Any:
        given = (getattr(spec, name) for spec in reversed(specs))
        return next((value for value in given if value != getattr(CheckSpec(), name)), default)

    hidden = setting("hidden", False)
    case = item.nodeid[len(test) :] if item else ""
    case = f"[{rank + 1}]" if case and hidden else case
    summary = (inspect.getdoc(item.function) or "") if item and item.function.__doc__ else ""
    spelt = test.rpartition("::")[2].removeprefix("test").replace("_", " ").strip() or test
    title: Text = setting("title", "")
    titles = {"en": title} if isinstance(title, str) and title else dict(title or {})
    if summary or not titles:
        titles.setdefault("en", summary.partition("\n")[0] or spelt)
    return PlannedCheck(
        id=test + case,
        question=question_of(test, exercise),
        title={code: f"{words} {case[:60]}".strip() for code, words in titles.items()},
        weight=setting("weight", 1.0),
        hint=setting("hint", ""),
        hidden=hidden,
    )
