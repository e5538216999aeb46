"""An exercise, whole and in memory, so that it can be hashed and sent to another machine."""

import hashlib
import re
from collections.abc import Callable
from functools import cached_property

import msgspec

from bareme.model import paths
from bareme.model.definition import CheckSpec, Definition, QuestionSpec
from bareme.model.submission import SourceFile, Work
from bareme.support.decoding import decode
from bareme.support.i18n import localised

Files = dict[str, bytes]
"""Contents by relative path, with `/`."""

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_LONE_TEST_FILE = re.compile(r"(^|/)tests?\.py$")


class ExerciseNotebook(msgspec.Struct):
    """A notebook that students hand in.

    `template` is the teacher's notebook, if they made one. `prose` is the file that stands for its
    written answers, if it has some. The cells are as in `SourceFile`.
    """

    name: str
    is_handed_out: bool
    template: bytes
    prose: str
    reference_cells: list[tuple[int, int]] = []
    template_cells: list[tuple[int, int]] = []


class Exercise(msgspec.Struct, dict=True, omit_defaults=True):
    """An exercise's definition, with the content of its three folders."""

    id: str
    definition: Definition
    grader: Files
    reference: Files
    template: Files
    notebooks: dict[str, ExerciseNotebook] = {}  # by the Python file that each stands for
    replaying: list[str] = []  # the test files that repeat a script's earlier steps in each test
    is_native: bool = False  # it is not to run in WebAssembly; decided for each run, never stored

    @property
    def title(self) -> str:
        return localised(self.definition.title)

    @cached_property
    def declared(self) -> dict[str, QuestionSpec]:
        """The questions of exercise.toml, or a single one that holds every test."""
        return self.definition.questions or {self.id: QuestionSpec(title=self.definition.title)}

    @cached_property
    def questions(self) -> dict[str, QuestionSpec]:
        """The questions that students answer, so without those that are provided."""
        declared = self.declared.items()
        return {id: self._as_decided(id, spec) for id, spec in declared if not spec.provided}

    def _as_decided(self, id: str, spec: QuestionSpec) -> QuestionSpec:
        """A question with the rules that count, and with no point if it was not asked."""
        rules = [rule for rule in self._rules_of(id).values() if not (rule.draft or rule.not_asked)]
        return msgspec.structs.replace(
            spec,
            points=0.0 if spec.not_asked else spec.points,
            builds_on=self._asked_prerequisites(spec),
            forbid=[*spec.forbid, *(name for rule in rules for name in rule.forbid)],
            require=[*spec.require, *(name for rule in rules for name in rule.require)],
        )

    def _asked_prerequisites(self, spec: QuestionSpec) -> list[str]:
        """The questions that one builds on. A provided one gives way to those that it builds on
        itself, since its code may call what students write."""
        found: list[str] = []
        for id in spec.builds_on:
            earlier = self.declared[id]
            found += self._asked_prerequisites(earlier) if earlier.provided else [id]
        return found

    def _rules_of(self, question: str) -> dict[str, CheckSpec]:
        tables = self.definition.checks.items()
        return {name: rule for name, rule in tables if rule.is_rule and rule.question == question}

    def draft_rules(self, question: str) -> dict[str, CheckSpec]:
        """The rules of a question that wait for a decision, by the name of their table."""
        rules = self._rules_of(question).items()
        return {name: rule for name, rule in rules if rule.decision == "waiting"}

    def settings_of(self, check: str) -> CheckSpec:
        """What the tables say of a check. Where several give a key, the last one wins."""
        given = {
            key: value
            for pattern, spec in self.definition.checks.items()
            if not spec.is_rule and paths.matches(pattern, check)
            for key, value in msgspec.to_builtins(spec).items()
        }
        return CheckSpec(**given)

    @cached_property
    def support(self) -> Files:
        """The template's files that students do not hand in."""
        handed_in = self.definition.files
        return {name: data for name, data in self.template.items() if name not in handed_in}

    @cached_property
    def grader_sources(self) -> dict[str, str]:
        """The tests and their helpers. A solution left beside them is not one of those."""
        return {
            name: decode(data)
            for name, data in self.grader.items()
            if name.endswith(".py")
            and (name not in self.definition.files or _TEST_FILE.search(name))
        }

    @cached_property
    def test_files(self) -> list[str]:
        """The files that pytest finds by their name, else a `test.py`. Those that Bareme wrote come
        last, so that they leave nothing behind for the teacher's."""
        ours = [*filter(paths.is_typed, self.grader_sources)]
        ours += filter(paths.is_derived, self.grader_sources)
        own = [name for name in self.grader_sources if name not in ours]
        named = [name for name in own if _TEST_FILE.search(name)]
        return (named or [name for name in own if _LONE_TEST_FILE.search(name)]) + ours

    @cached_property
    def written(self) -> set[str]:
        """The files that hold written answers."""
        return {question.answer.file for question in self.questions.values() if question.answer}

    @property
    def queries_file(self) -> str:
        """The file that holds the SQL queries, in an exercise with a database."""
        files = self.definition.files if self.definition.database else []
        return next((name for name in files if name.lower().endswith(".sql")), "")

    @cached_property
    def digest(self) -> str:
        """A hash of the exercise. Reports store it, so it must stay the same across releases."""
        # A struct's own encoding would change once it has 16 fields, even unused ones.
        plain = msgspec.to_builtins(self, builtin_types=(bytes,), order="deterministic")
        plain.pop("is_native", None)
        for notebook in plain.get("notebooks", {}).values():  # stored digests do not have these
            del notebook["reference_cells"], notebook["template_cells"]
        return hashlib.sha256(msgspec.msgpack.encode(plain)).hexdigest()

    @cached_property
    def cells(self) -> list[list[tuple[int, int]]]:
        """How its notebooks are cut up, which the digest does not tell."""
        return [each.reference_cells + each.template_cells for each in self.notebooks.values()]

    @cached_property
    def reference_work(self) -> Work:
        return self._as_work(self.reference, lambda notebook: notebook.reference_cells)

    @cached_property
    def template_work(self) -> Work:
        return self._as_work(self.template, lambda notebook: notebook.template_cells)

    @property
    def definition_to_write(self) -> Definition:
        """The definition as exercise.toml has it: notebooks stand in place of their scripts."""
        names = {script: notebook.name for script, notebook in self.notebooks.items()}
        files = [names.get(file, file) for file in self.definition.files]
        return msgspec.structs.replace(self.definition, files=files)

    def prerequisites(self, question: str) -> list[str]:
        """The questions that this one builds on, directly or not."""
        direct = self.questions[question].builds_on
        found = {*direct, *(earlier for other in direct for earlier in self.prerequisites(other))}
        return [id for id in self.questions if id in found]

    def split_defined(self, dotted: str) -> tuple[str, str]:
        """The file and the name of one of a question's `defines`: `("src/x.py", "Stack.pop")`."""
        module, _dot, name = dotted.partition(".")
        return paths.split_defined(dotted, self.definition.files) or (f"{module}.py", name)

    def files_of(self, question: QuestionSpec) -> list[str]:
        """The files in which a question is answered."""
        if question.answer:
            return [question.answer.file]
        if question.query:
            return [self.queries_file]
        if question.program:
            return [question.program]
        if question.proposed_tests:
            return question.proposed_tests.files
        if question.rubric and not (question.defines or question.tests):
            return self.definition.files  # a task, which may be done in code or in words
        modules = sorted({self.split_defined(path)[0] for path in question.defines})
        return modules or [name for name in self.definition.files if name not in self.written]

    def labels_in(self, file: str) -> dict[str, str]:
        """The questions answered in writing in a file, by the label of their heading."""
        answers = ((id, question.answer) for id, question in self.questions.items())
        return {answer.label: id for id, answer in answers if answer and answer.file == file}

    def file_behind(self, name: str) -> str:
        """The notebook that this script or page stands for, or else the file itself."""
        notebooks = self.notebooks.items()
        return next((n.name for script, n in notebooks if name in (script, n.prose)), name)

    def _as_work(
        self, folder: Files, cells_of: Callable[[ExerciseNotebook], list[tuple[int, int]]]
    ) -> Work:
        own = {name: data for name, data in folder.items() if name not in self.support}
        files = {
            name: SourceFile(decode(data), name)
            for name, data in own.items()
            if name.endswith(".py") or (name in self.definition.files and is_text(data))
        }
        for script, notebook in self.notebooks.items():
            if script in files and cells_of(notebook):
                files[script] = SourceFile(files[script].text, notebook.name, cells_of(notebook))
        data = {name: data for name, data in own.items() if name not in files}
        return Work(files, data=data or msgspec.UNSET)


def is_text(data: bytes) -> bool:
    return "\0" not in decode(data[:4000])
