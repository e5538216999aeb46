"""Which checks an exercise has, which question each belongs to, and what it weighs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from bareme.model.definition import QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.paths import LONG_NUMBER, masked_id, matches
from bareme.model.recording import PlannedCheck
from bareme.protocol.messages import FoundTest, Key
from bareme.source_text.public_tests.redacting import may_reveal
from bareme.support.i18n import Text


def is_for_the_teacher(spec: QuestionSpec, checks: list[PlannedCheck]) -> bool:
    """Is it a written answer or a task with a rubric, which no test grades?"""
    is_tested = checks or spec.proposed_tests or spec.tests
    return not is_tested and bool(spec.rubric or spec.answer)


def question_of(test: str, exercise: Exercise) -> str:
    """The id of the question that a test counts for, or nothing."""
    questions = {id: q for id, q in exercise.declared.items() if not (q.proposed_tests or q.query)}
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
    ranks: Counter[str] = Counter()
    keys = {}
    for check in checks:
        keys[check.id] = check.test, ranks[check.test]
        ranks[check.test] += 1
    return keys


def plan(
    exercise: Exercise, found: dict[str, list[FoundTest]], faults: dict[str, str]
) -> list[PlannedCheck]:
    """A check for each test, in the order that pytest runs them.

    `found` and `faults` are by file. One that cannot be loaded still gives its tests, as faults.
    """
    tests: list[FoundTest] = []
    for file in exercise.test_files:
        tests += _tests_named_in(file, exercise) if file in faults else found.get(file, ())
    # Gradescope gives no point to a test without a weight.
    unweighted = 0.0 if any(test.weight is not None for test in tests) else 1.0
    checks = (_planned(exercise, test, unweighted) for test in tests)
    return [replace(check, fault=faults.get(check.file, "")) for check in checks]


def _tests_named_in(file: str, exercise: Exercise) -> Iterator[FoundTest]:
    source = exercise.grader_sources[file]
    names = dict.fromkeys(re.findall(r"^\s*def (test\w*)", source, re.MULTILINE))
    for test in [f"{file}::{name}" for name in names] or [file]:
        yield FoundTest(test, 0, "", "", None, False)


def _planned(exercise: Exercise, found: FoundTest, unweighted: float) -> PlannedCheck:
    test = found.test
    settings = exercise.settings_of(test)
    hidden = found.hidden if settings.hidden is None else settings.hidden
    weight = next(w for w in (settings.weight, found.weight, unweighted) if w is not None)
    is_draft = settings.decision in ("waiting", "not_asked")
    case = f"[{found.rank + 1}]" if found.case and hidden else found.case
    titles = _titles(exercise, found, settings.title, hidden)
    question = settings.question or question_of(test, exercise)
    is_provided = question in exercise.declared and exercise.declared[question].provided
    return PlannedCheck(
        id=test + case,
        question=question,
        title={code: f"{words} {case[:60]}".strip() for code, words in titles.items()},
        weight=0.0 if is_draft else weight,
        hint=settings.hint,
        hidden=hidden,
        draft=is_draft,
        skipped=settings.not_asked or is_provided,
        alone=exercise.definition.fresh_copy or test.partition("::")[0] in exercise.replaying,
    )


def _titles(exercise: Exercise, found: FoundTest, given: Text, hidden: bool) -> dict[str, str]:
    """A test's title in each language: the teacher's, else its docstring, else its name."""
    test, summary = found.test, found.summary
    name = test.rpartition("::")[2]
    titles = {"en": given} if isinstance(given, str) and given else dict(given or {})
    if hidden:  # students see its title, which must not give away its input
        source = exercise.grader_sources[test.partition("::")[0]]
        summary = "" if may_reveal(summary, source, name) else summary
        name = masked_id(test).rpartition("::")[2]
        titles = {code: _without_numbers_of(source, words) for code, words in titles.items()}
    if summary or not titles:
        spelt = name.removeprefix("test").replace("_", " ").strip()
        titles.setdefault("en", summary or spelt or test)
    return titles


def _without_numbers_of(source: str, title: str) -> str:
    numbers = set(LONG_NUMBER.findall(source))
    return LONG_NUMBER.sub(lambda found: "…" if found[0] in numbers else found[0], title)
