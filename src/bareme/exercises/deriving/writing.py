"""Cases as an ordinary test file, and as the tables of exercise.toml that make them drafts."""

import math
import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, get_args

from bareme.exercises.deriving.derived import Derived
from bareme.exercises.deriving.selection import DerivedCase, Kind
from bareme.model.definition import CheckSpec
from bareme.model.exercise import Exercise
from bareme.model.paths import derived_file, module_name
from bareme.source_text.examples.doctests import PRINTED
from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import parse
from bareme.support.i18n import N_, _, speaking

LOOKUP_SHARE = 0.25
"""The most that an answer earns by knowing the visible examples alone."""

_EXAMPLE = "example"
_TITLES = {
    _EXAMPLE: N_("An example of the statement"),
    "usual": N_("Other calls like the examples"),
    "empty": N_("Nothing in it, or zero"),
    "single": N_("A single item"),
    "repeats": N_("Equal values"),
    "negative": N_("Negative numbers"),
    "absent": N_("A value that is not there"),
    "unordered": N_("Values in another order"),
    "branches": N_("The other cases that the correction handles"),
    "errors": N_("Calls that must raise an error"),
}
_PARTS = 3
"""The usual cases of a lone function make that many checks, so that a rare slip costs less."""


class _Test(NamedTuple):
    topic: str  # a kind of case, or `_EXAMPLE`
    name: str
    cases: Sequence[DerivedCase]


def as_drafts(
    question: str,
    cases: Mapping[str, Sequence[DerivedCase]],
    examples: Sequence[DerivedCase],
    homes: Mapping[str, str],
    visible: float,
    titles: Mapping[str, str] = {},
    as_usual: Collection[str] = (),
) -> Derived:
    """Writes the cases of each subject as a test file, with one draft for each kind.

    The cases that are `examples` become public. The drafts' weights follow from that of the
    question's `visible` checks, and the edges that are `as_usual` weigh as much as the usual cases.
    `titles` replace the drafts' titles, which speak of calls.
    """
    tests = _tests_for(cases, examples)
    introduction = _(
        "Checks that `bareme strengthen` derived from the reference. exercise.toml says which of "
        "them count. You may add or remove lines; delete this file to derive it afresh."
    )
    tables = {
        f"{derived_file(question)}::test_{topic}_*": CheckSpec(
            title=in_both_languages(titles.get(topic) or _TITLES[topic]),
            question=question,
            weight=weight,
            hidden=topic != _EXAMPLE,
            draft=True,
        )
        for topic, weight in _weights(tests, visible, as_usual).items()
    }
    text = file_of(introduction, [_function(test) for test in tests], homes)
    return Derived(text, tables, calls=sum(len(test.cases) for test in tests))


def _tests_for(
    cases: Mapping[str, Sequence[DerivedCase]], examples: Sequence[DerivedCase]
) -> list[_Test]:
    tests = [_Test(_EXAMPLE, str(rank), [case]) for rank, case in enumerate(examples, 1)]
    for kind in get_args(Kind):
        for subject, every in cases.items():
            own = [case for case in every if case.kind == kind and case not in examples]
            parts = _dealt(own) if kind == "usual" and len(cases) == 1 else [own]
            name = re.sub(r"\W+", "_", subject)  # `len` and `__len__` must stay apart
            for rank, part in enumerate(filter(None, parts), 1):
                tests.append(_Test(kind, f"{name}_{rank}" if parts[1:] else name, part))
    return tests


def _dealt(cases: Sequence[DerivedCase]) -> list[list[DerivedCase]]:
    """Splits cases into parts that each have several outcomes, so that no constant passes one."""
    by_outcome = sorted(cases, key=lambda case: case.outcome)
    parts = [[case for case in cases if case in by_outcome[n::_PARTS]] for n in range(_PARTS)]
    return parts if all(map(_is_varied, parts)) else [list(cases)]


def _is_varied(cases: Sequence[DerivedCase]) -> bool:
    return len({case.outcome for case in cases}) > 1


def file_of(introduction: str, functions: Sequence[str], homes: Mapping[str, str]) -> str:
    """Writes a test file, which imports each of the student's names from its module in `homes`."""
    names = global_names(parse("\n".join(functions)))
    imports = {
        "bareme": sorted(names & {"about", "any_order", "same_dialogue", "same_drawing"}),
        "pytest": [*names & {"raises"}],
        "turtle": [*names & {"Turtle"} - homes.keys()],
    }
    for name in sorted(names & homes.keys()):
        imports.setdefault(homes[name], []).append(name)
    head = [f'"""{textwrap.fill(introduction, 96)}"""', ""]
    for module, own in imports.items():
        if own:
            head.append(f"from {module} import {', '.join(dict.fromkeys(own))}")
    helpers = [PRINTED] if "printed" in names else []
    return "\n\n\n".join(["\n".join(head), *helpers, *functions]) + "\n"


def import_name(exercise: Exercise, file: str) -> str:
    """The name that the teacher's tests know a module by."""
    whole, tests = module_name(file), "\n".join(exercise.grader_sources.values())
    last = whole.rpartition(".")[2]
    return last if re.search(rf"(?m)^\s*(from|import) {last}\b", tests) else whole


def _function(test: _Test) -> str:
    texts = [case.text for case in test.cases]
    body = ("\n\n" if any("\n" in text for text in texts) else "\n").join(texts)
    return function_of(f"test_{test.topic}_{test.name}", body)


def function_of(name: str, body: str) -> str:
    fixtures = "capsys" if "printed(capsys)" in body else ""
    return f"def {name}({fixtures}):\n{textwrap.indent(body, '    ')}"


def _weights(tests: Sequence[_Test], visible: float, as_usual: Collection[str]) -> dict[str, float]:
    """Weighs the tests of each topic so that a lookup earns `LOOKUP_SHARE` at most."""
    visible += sum(test.topic == _EXAMPLE for test in tests)
    edges = [test for test in tests if test.topic not in (_EXAMPLE, "usual")]
    usual = sum(test.topic == "usual" for test in tests)
    edge_weight = round((visible or 3) / 3, 2)
    # A lookup that answers a constant to all the rest passes the edges that have one outcome.
    guessable = visible + edge_weight * sum(not _is_varied(test.cases) for test in edges)
    needed = max(guessable, 1) * (1 / LOOKUP_SHARE - 1)
    usual_weight = math.ceil(10 * needed / max(usual, 1)) / 10
    weights = {_EXAMPLE: 1.0} | dict.fromkeys(("usual", *as_usual), usual_weight)
    return {test.topic: weights.get(test.topic, edge_weight) for test in tests}


def in_both_languages(message: str, **values: str) -> dict[str, str]:
    versions = {}
    for language in ("en", "fr"):
        with speaking(language):
            versions[language] = _(message).format(**values)
    return versions
