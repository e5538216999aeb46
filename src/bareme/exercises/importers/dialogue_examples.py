"""The dialogues that a statement shows, as checks that count."""

import msgspec
from msgspec import Struct

from bareme.exercises.deriving import writing
from bareme.exercises.deriving.cases import Underivable
from bareme.exercises.deriving.dialogues.question import dialogues_of
from bareme.exercises.importers.sketch import Sketch
from bareme.grading.batch.worker import workers
from bareme.grading.engine.preparing.reading import as_written
from bareme.model.definition import CheckSpec
from bareme.model.exercise import Exercise
from bareme.model.paths import module_name
from bareme.support.i18n import N_, _


class _Found(Struct):
    """What a statement shows of one question. `checks` are statements of a test, and `failed`
    quotes the examples that the solution does not meet."""

    name: str
    checks: list[str]
    failed: list[str]
    asks: bool


def add_example_dialogues(sketch: Sketch, encoded: bytes) -> None:
    """Turns the statement's dialogues into tests, for the questions that have no check yet."""
    for id, found in workers.call(_found_in, encoded, sketch.without_examples).items():
        message = _("The solution fails this example, which is left out: {example}")
        sketch.warnings += (message.format(example=example) for example in found.failed)
        if not found.checks:
            continue
        names = [f"test_{id}_{rank}" for rank in range(1, len(found.checks) + 1)]
        functions = list(map(writing.function_of, names, found.checks))
        homes = {found.name: module_name(next(iter(sketch.reference)))}
        introduction = _("What the statement shows, or the correction gives.")
        sketch.grader[f"test_{id}.py"] = writing.file_of(introduction, functions, homes).encode()
        title = N_("An example of the statement") if found.asks else N_("What the program gives")
        sketch.definition.checks[f"test_{id}.py"] = CheckSpec(writing.in_both_languages(title))
        if found.asks:  # so it is no mere helper or trial
            sketch.definition.questions[id].draft = None
        sketch.without_examples.remove(id)


def _found_in(encoded: bytes, questions: list[str]) -> dict[str, _Found]:
    prepared, found = as_written(msgspec.msgpack.decode(encoded, type=Exercise)), {}
    with prepared.for_one_program():
        for id in questions:
            if dialogues := dialogues_of(prepared, id):
                examples, failed = dialogues.examples
                try:
                    checks = dialogues.checks_of(examples)
                except Underivable:  # deriving will meet the same cause, and name it
                    continue
                asks = any(example.answers for example in examples)
                found[id] = _Found(dialogues.name, checks, failed, asks)
    return found
