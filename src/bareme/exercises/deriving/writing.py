"""Cases as an ordinary test file, and as the tables of exercise.toml that make them drafts."""

import math
import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, get_args

from bareme.exercises.deriving.dice import Kind
from bareme.exercises.deriving.selection import Case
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
}
_PARTS = 3
"""The usual cases of a lone function make that many checks, so that a rare slip costs less."""


class Test(NamedTuple):
    """`topic` is a kind of case, or an example for the statement."""

    topic: str
    name: str
    cases: Sequence[Case]


def tests_for(cases: Mapping[str, Sequence[Case]], examples: Sequence[Case]) -> list[Test]:
    """`cases` are by subject."""
    tests = [Test(_EXAMPLE, str(rank), [case]) for rank, case in enumerate(examples, 1)]
    for kind in get_args(Kind):
        for subject, every in cases.items():
            own = [case for case in every if case.kind == kind and case not in examples]
            parts = _dealt(own) if kind == "usual" and len(cases) == 1 else [own]
            name = re.sub(r"[\W_]+", "_", subject).strip("_")
            for rank, part in enumerate(filter(None, parts), 1):
                tests.append(Test(kind, f"{name}_{rank}" if parts[1:] else name, part))
    return tests


def _dealt(cases: Sequence[Case]) -> list[list[Case]]:
    """Each part gets several outcomes, so that no constant answer passes one."""
    by_outcome = sorted(cases, key=lambda case: case.outcome)
    parts = [[case for case in cases if case in by_outcome[n::_PARTS]] for n in range(_PARTS)]
    return parts if all(map(_is_varied, parts)) else [list(cases)]


def _is_varied(cases: Sequence[Case]) -> bool:
    return len({case.outcome for case in cases}) > 1


def test_file(tests: Sequence[Test], homes: Mapping[str, str]) -> str:
    introduction = _(
        "Checks that `bareme strengthen` derived from the reference. exercise.toml says which of "
        "them count. You may add or remove lines; delete this file to derive it afresh."
    )
    return file_of(introduction, [_function(test) for test in tests], homes)


def file_of(introduction: str, functions: Sequence[str], homes: Mapping[str, str]) -> str:
    """`homes` has the module to import each of the student's names from."""
    names = global_names(parse("\n".join(functions)))
    imports = {
        "bareme": sorted(names & {"about", "any_order", "same_dialogue", "same_drawing"}),
        "pytest": [*names & {"raises"}],
        "turtle": [*names & {"Turtle"} - homes.keys()],
    }
    for name in sorted(names & homes.keys()):
        imports.setdefault(homes[name], []).append(name)
    head = [f'"""{textwrap.fill(introduction, 96)}"""', ""]
    head += (
        f"from {module} import {', '.join(dict.fromkeys(own))}"
        for module, own in imports.items()
        if own
    )
    return "\n\n\n".join(["\n".join(head), *[PRINTED] * ("printed" in names), *functions]) + "\n"


def import_name(exercise: Exercise, file: str) -> str:
    """The name that the teacher's tests know a module by."""
    whole, tests = module_name(file), "\n".join(exercise.grader_sources.values())
    last = whole.rpartition(".")[2]
    return last if re.search(rf"(?m)^\s*(from|import) {last}\b", tests) else whole


def _function(test: Test) -> str:
    texts = [case.text for case in test.cases]
    body = ("\n\n" if any("\n" in text for text in texts) else "\n").join(texts)
    return function_of(f"test_{test.topic}_{test.name}", body)


def function_of(name: str, body: str) -> str:
    fixtures = "capsys" if "printed(capsys)" in body else ""
    return f"def {name}({fixtures}):\n{textwrap.indent(body, '    ')}"


def tables(
    question: str,
    tests: Sequence[Test],
    visible: float,
    titles: Mapping[str, str] = {},
    as_usual: Collection[str] = (),
) -> Iterator[tuple[str, CheckSpec]]:
    """One draft for each topic. `visible` is the weight of the public checks that are there.
    `titles` replace those for calls, and the edges that are `as_usual` weigh as much as those."""
    visible += sum(test.topic == _EXAMPLE for test in tests)
    edges = [test for test in tests if test.topic not in (_EXAMPLE, "usual")]
    usual = sum(test.topic == "usual" for test in tests)
    edge_weight = round((visible or 3) / 3, 2)
    # A lookup that answers a constant to all the rest passes the edges that have one outcome.
    guessable = visible + edge_weight * sum(not _is_varied(test.cases) for test in edges)
    needed = max(guessable, 1) * (1 / LOOKUP_SHARE - 1)
    weights = {_EXAMPLE: 1.0, "usual": math.ceil(10 * needed / max(usual, 1)) / 10}
    weights |= dict.fromkeys(as_usual, weights["usual"])
    for topic in dict.fromkeys(test.topic for test in tests):
        yield (
            f"{derived_file(question)}::test_{topic}_*",
            CheckSpec(
                title=in_both_languages(titles.get(topic) or _TITLES[topic]),
                question=question,
                weight=weights.get(topic, edge_weight),
                hidden=topic != _EXAMPLE,
                draft=True,
            ),
        )


def in_both_languages(message: str, **values: str) -> dict[str, str]:
    versions = {}
    for language in ("en", "fr"):
        with speaking(language):
            versions[language] = _(message).format(**values)
    return versions
