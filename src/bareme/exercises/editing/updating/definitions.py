"""Joining the exercise.toml of three versions."""

import ast
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from bareme.course.definition_editor import definition_of
from bareme.course.loading import ExerciseFiles
from bareme.exercises.editing.roles import in_reference, used_by
from bareme.exercises.editing.shown_examples import Example, example_in
from bareme.exercises.editing.updating.merging import merged_tables
from bareme.exercises.editing.updating.versions import ThreeVersions
from bareme.model.definition import CheckSpec, Definition, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.paths import is_derived, is_typed
from bareme.source_text.syntax import Function, parse_or_empty
from bareme.support.decoding import decode
from bareme.support.i18n import _


def joined_definition(versions: ThreeVersions) -> Definition:
    ours, theirs = definition_of(versions.ours), definition_of(versions.theirs)
    base = versions.base_definition()
    ours.checks, lost = _with_new_names(ours, versions.ours, versions)
    message = _("This example is gone, and its settings with it: {example}")
    for name, (table, example) in lost.items():
        if not base or table != base.checks.get(name):
            versions.warnings.append(message.format(example="; ".join(example)[:100]))
    if base:
        base.checks = _with_new_names(base, versions.base, versions)[0]
        base.questions = {n: q for n, q in base.questions.items() if n not in versions.still_asked}
    keys = merged_tables(_keys(base), _keys(ours), _keys(theirs))
    joined = msgspec.convert(keys, Definition)
    settled = set(base.left_out if base else ()) - set(ours.left_out)
    joined.left_out = [sentence for sentence in theirs.left_out if sentence not in settled]
    joined.questions = _answerable(joined, versions.new)
    joined.checks = dict(_tables(joined, ours, versions))
    _ask_again_if_changed(joined, versions)
    return joined


def _keys(definition: Definition | None) -> dict[str, Any]:
    keys = msgspec.to_builtins(definition) if definition else {}
    return {"questions": {}, "checks": {}, **keys}


def _with_new_names(
    definition: Definition, files: ExerciseFiles, versions: ThreeVersions
) -> tuple[dict[str, CheckSpec], dict[str, tuple[CheckSpec, Example]]]:
    """Renames a definition's tables after the new version's tests, and also gives the tables whose
    example is gone. Examples are numbered, so a table follows what its test calls, not its name."""
    old, new = _examples_by_test(files), _examples_by_test(versions.theirs)
    imported = _examples_by_test(versions.base) or old
    tables, lost = {}, {}
    for name, table in definition.checks.items():
        file, colons, test = name.rpartition("::")
        if test not in old or test not in imported or new.get(test) == old[test]:
            tables[name] = table
        elif same := [other for other, example in new.items() if example == old[test]]:
            tables[file + colons + same[0]] = table
        elif test in new and not test.rpartition("_")[2].isdigit():  # the teacher named it
            tables[name] = table
        else:
            lost[name] = table, old[test]
    return tables, lost


def _examples_by_test(files: ExerciseFiles) -> dict[str, Example]:
    own = (n for n in files.grader if n.endswith(".py") and not (is_derived(n) or is_typed(n)))
    trees = (parse_or_empty(decode(files.grader[name])) for name in own)
    return {
        node.name: example_in("\n".join(map(ast.unparse, node.body)))
        for tree in trees
        for node in tree.body
        if isinstance(node, Function) and node.name.startswith("test")
    }


def _answerable(joined: Definition, new: Exercise) -> dict[str, QuestionSpec]:
    """Drops the teacher's own questions whose function is no longer in the reference. The questions
    that use one of those that stay build on it."""
    earlier: dict[str, QuestionSpec] = {}
    for id, spec in joined.questions.items():
        if id in new.declared or all(in_reference(new, path) for path in spec.defines):
            used = set(used_by(new, spec.defines))
            own = (n for n, q in earlier.items() if n not in new.declared and used & {*q.defines})
            builds_on = [
                other for other in dict.fromkeys([*spec.builds_on, *own]) if other in earlier
            ]
            earlier[id] = replace(spec, builds_on=builds_on)
    return earlier


def _tables(
    joined: Definition, ours: Definition, versions: ThreeVersions
) -> Iterator[tuple[str, CheckSpec]]:
    """Chooses the tables of checks. A derived file that stays keeps ours, and those of a question
    that is gone go too."""
    gone = ours.questions.keys() - joined.questions.keys()
    for name in {**joined.checks, **ours.checks}:
        source = ours if name.partition("::")[0] in versions.own_derived else joined
        if name in source.checks and source.checks[name].question not in gone:
            yield name, source.checks[name]


def _ask_again_if_changed(joined: Definition, versions: ThreeVersions) -> None:
    """Makes accepted drafts wait again when their function takes another number of arguments."""
    for table in joined.checks.values():
        spec = versions.old.declared.get(table.question, QuestionSpec())
        before, after = (
            [_parameters(exercise, path) for path in spec.defines]
            for exercise in (versions.old, versions.new)
        )
        if table.draft is False and not table.is_rule and before != after:
            table.decide("waiting")
            versions.warn_of_new_drafts(table.question)


def _parameters(exercise: Exercise, path: str) -> int:
    node = in_reference(exercise, path)
    return len(node.args.args) if isinstance(node, Function) else 0
