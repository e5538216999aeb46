"""A new version of an imported exercise, with what the teacher has set and decided since."""

import ast
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load
from bareme.deriving.additions import Progress
from bareme.deriving.strengthening import strengthened
from bareme.editing import in_step, roles, typed_checks
from bareme.editing.merging import merged_tables, merged_text
from bareme.editing.shown_examples import example_in, without_examples
from bareme.importers.origin import brief
from bareme.model.definition import CheckSpec, Definition, QuestionSpec
from bareme.model.exercise import Exercise, Files, is_text
from bareme.model.paths import DERIVED_DATABASE, derived_file, is_derived, is_typed, typed_file
from bareme.source.notebooks import DamagedNotebook, read_cells
from bareme.source.syntax import Function, definition_in, parse_or_empty
from bareme.support.i18n import _
from bareme.support.text import decode
from bareme.verify.survey import survey_of

_CODE = (".py", ".ipynb", ".sql")


def updated(
    base: ExerciseFiles | None, ours: ExerciseFiles, theirs: ExerciseFiles, progress: Progress
) -> tuple[ExerciseFiles, list[str]]:
    """`ours` is in the course, `base` is as that was imported, and `theirs` is the new version.
    With warnings. It uses `batch.worker.workers`."""
    update = _Update(base or ExerciseFiles(ours.id, {}, {}, {}), ours, theirs)
    return update.settled(update.merged(), progress), update.warnings


class _Update:
    def __init__(self, base: ExerciseFiles, ours: ExerciseFiles, theirs: ExerciseFiles) -> None:
        self._base, self._ours, self._theirs = base, ours, theirs
        self._old, self._new = load(ours), load(theirs)
        self._base_checks = definition_of(base).checks if base.grader else {}
        self.warnings: list[str] = []
        # Derived checks that the teacher has worked on stay, as long as the reference passes them.
        self._own_derived = [
            name
            for name, data in ours.grader.items()
            if (is_derived(name) or name == DERIVED_DATABASE)
            and brief(data) != base.grader.get(name)
        ]

    def merged(self) -> ExerciseFiles:
        base, ours, theirs = self._base, self._ours, self._theirs
        new_grader = {n: data for n, data in theirs.grader.items() if n != theirs.definition_name}
        kept = {name: ours.grader[name] for name in (ours.definition_name, *self._own_derived)}
        files = ExerciseFiles(
            ours.id,
            self._folder(base.grader, ours.grader, new_grader | kept),
            self._reference(),
            self._folder(base.template, ours.template, theirs.template),
        )
        definition = self._definition()
        for id in definition_of(ours).questions.keys() - definition.questions.keys():
            for name in (f"test_{id}.py", derived_file(id), typed_file(id)):
                if name not in theirs.grader:
                    files.grader.pop(name, None)
        return with_definition(files, definition)

    # Files

    def _reference(self) -> Files:
        """The new one, whatever was done to the old one."""
        base, ours, theirs = self._base.reference, self._ours.reference, self._theirs.reference
        message = _("You had changed {file} by hand. The new version replaces it.")
        for name in base.keys() & ours.keys() & theirs.keys():
            if brief(ours[name]) != base[name] and ours[name] != theirs[name]:
                self.warnings.append(message.format(file=f"reference/{self._ours.id}/{name}"))
        kept = {n: data for n, data in ours.items() if not (n in base or n.endswith(".ipynb"))}
        return dict(sorted((kept | theirs).items()))

    def _folder(self, base: Files, ours: Files, theirs: Files) -> Files:
        """Pictures and data need not be given again."""
        merged = {}
        for name in sorted({*ours, *theirs}):
            old, own, new = base.get(name), ours.get(name), theirs.get(name)
            if new is None:
                data = None if old is not None and name.endswith(_CODE) else own
            elif own is None:
                data = None if brief(new) == old else new
            elif own == new or brief(own) == old:
                data = new
            else:
                data = own if brief(new) == old else self._both_changed(name, old or b"", own, new)
            if data is not None:
                merged[name] = data
        return merged

    def _both_changed(self, name: str, old: bytes, own: bytes, new: bytes) -> bytes:
        """The teacher's words come first. Code must fit the new reference."""
        is_prose, data, has_conflict = name.endswith(".md"), new, True
        if not old:  # nothing tells what the teacher changed
            data = own if is_prose else new
        elif all(map(is_text, (old, own, new))):
            base, ours, theirs = (decode(version)[0] for version in (old, own, new))
            text, has_conflict = merged_text(base, ours, theirs, prefer_ours=is_prose)
            if _is_whole(name, text, theirs):
                data = text.encode()
            else:
                has_conflict = True
        if has_conflict and is_prose:
            message = _("Where both you and the new version changed {file}, your text stays.")
            self.warnings.append(message.format(file=name))
        elif has_conflict:
            message = _("Where both you and the new version changed {file}, the new text is taken.")
            self.warnings.append(message.format(file=name))
        return data

    # exercise.toml

    def _definition(self) -> Definition:
        own, new = definition_of(self._ours), definition_of(self._theirs)
        own.checks = dict(self._with_new_names(own, self._ours))
        old = {}
        if self._base.grader:
            base = definition_of(self._base)
            base.checks = dict(self._with_new_names(base, self._base))
            old = msgspec.to_builtins(base)
        tables: list[dict[str, Any]] = [
            {"questions": {}, "checks": {}} | keys
            for keys in (old, msgspec.to_builtins(own), msgspec.to_builtins(new))
        ]
        merged = msgspec.convert(merged_tables(*tables), Definition)
        merged.questions = dict(self._answerable(merged))
        for name in [name for name in merged.checks if name.split("::")[0] in self._own_derived]:
            del merged.checks[name]
        merged.checks |= {
            n: t for n, t in own.checks.items() if n.split("::")[0] in self._own_derived
        }
        gone = own.questions.keys() - merged.questions.keys()
        merged.checks = {n: t for n, t in merged.checks.items() if t.question not in gone}
        self._ask_again_if_changed(merged)
        return merged

    def _with_new_names(
        self, definition: Definition, files: ExerciseFiles
    ) -> Iterator[tuple[str, CheckSpec]]:
        """Examples are numbered, so a setting follows what its test calls and not its name."""
        old, new = _calls_by_test(files), _calls_by_test(self._theirs)
        imported = _calls_by_test(self._base) or old
        for name, table in definition.checks.items():
            file, colons, test = name.rpartition("::")
            if test not in old or test not in imported or new.get(test) == old[test]:
                yield name, table
            elif same := [other for other, calls in new.items() if calls == old[test]]:
                yield file + colons + same[0], table
            elif test in new and not test.rpartition("_")[2].isdigit():
                yield name, table  # the teacher named it
            elif files is self._ours and table != self._base_checks.get(name):
                message = _("This example is gone, and its settings with it: {example}")
                self.warnings.append(message.format(example="; ".join(old[test])[:100]))

    def _answerable(self, merged: Definition) -> Iterator[tuple[str, QuestionSpec]]:
        """A question that the teacher added may be about a function that is no more."""
        earlier: list[str] = []
        for id, spec in merged.questions.items():
            if id in self._new.declared or all(_node(self._new, path) for path in spec.defines):
                yield id, replace(spec, builds_on=[n for n in spec.builds_on if n in earlier])
                earlier.append(id)

    def _ask_again_if_changed(self, merged: Definition) -> None:
        """A decision was about the calls of a function that took other arguments."""
        for id, spec in merged.questions.items():
            if id in self._old.declared and any(
                _parameters(self._old, path) != _parameters(self._new, path)
                for path in spec.defines
            ):
                tables = [t for t in merged.checks.values() if t.question == id and not t.is_rule]
                for table in (table for table in tables if table.draft is False):
                    table.decide("waiting")
                    self._warn_of_new_drafts(id)

    def _warn_of_new_drafts(self, question: str) -> None:
        message = _("The checks that were derived for {question} are new, and are drafts again.")
        if (text := message.format(question=question)) not in self.warnings:
            self.warnings.append(text)

    # What must follow the new reference

    def settled(self, files: ExerciseFiles, progress: Progress) -> ExerciseFiles:
        for id, spec in definition_of(files).questions.items():
            if roles.role_of(spec) == "asked" and id not in self._new.declared:
                files = roles.with_role(files, id, "asked")  # so that its solution is not given
            imported = self._new.declared.get(id, spec).points
            for path in spec.defines if imported != spec.points else ():
                name = self._new.split_defined(path)[1]
                files = in_step.with_points(files, name, imported or 0, spec.points or 0)
        survey = survey_of(load(files))
        failed = [test for test in survey.tests if test.is_failed and test.question]
        for test in (test for test in failed if is_typed(test.id.partition("::")[0])):
            files, warning = typed_checks.refreshed(files, test.question, test.id)
            self.warnings.append(warning)
        if outdated := {t.question for t in failed if is_derived(t.id.partition("::")[0])}:
            files, _additions = strengthened(files, progress, outdated)
            for id in sorted(outdated):
                self._warn_of_new_drafts(id)
        as_imported = {test.id for test in survey.tests if self._new.settings_of(test.id).hidden}
        hidden = (t.code for t in survey.tests if t.hidden and t.id not in as_imported)
        files = without_examples(files, hidden, (t.code for t in survey.tests if not t.hidden))
        self.warnings += survey_of(load(files)).flaws
        return files


def _is_whole(name: str, merged: str, new: str) -> bool:
    if name.endswith(".ipynb"):
        try:
            read_cells(merged)
        except DamagedNotebook:
            return False
    return not name.endswith(".py") or bool(
        parse_or_empty(merged).body or not parse_or_empty(new).body
    )


def _calls_by_test(files: ExerciseFiles) -> dict[str, tuple[str, ...]]:
    own = (n for n in files.grader if n.endswith(".py") and not (is_derived(n) or is_typed(n)))
    trees = (parse_or_empty(decode(files.grader[name])[0]) for name in own)
    return {
        node.name: example_in("\n".join(map(ast.unparse, node.body)))
        for tree in trees
        for node in tree.body
        if isinstance(node, Function) and node.name.startswith("test")
    }


def _node(exercise: Exercise, path: str) -> ast.stmt | None:
    file, name = exercise.split_defined(path)
    return definition_in(parse_or_empty(decode(exercise.reference.get(file, b""))[0]), name)


def _parameters(exercise: Exercise, path: str) -> int:
    node = _node(exercise, path)
    return len(node.args.args) if isinstance(node, Function) else 0
