"""The files that a course expects, and how to know each by its name or by its content."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from bareme.classwork.intake.documents import Document, Kind, essence, read_data
from bareme.classwork.intake.names import key, spelt, split_format, stem_keys, words
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import module_name
from bareme.model.submission import Work
from bareme.source_text import python_text
from bareme.source_text.sections import sections
from bareme.support.decoding import decode

_TELLS_NOTHING = {"main", "test", "tests", "*"}
_TEST_SETTINGS = {"pytest.ini", "pytest.toml", "tox.ini", "setup.cfg", "pyproject.toml"}


class Slot:
    """One file that an exercise expects.

    A slot with `tested` holds the student's own tests of those functions, which may also stand in
    its `companions`.
    """

    def __init__(self, exercise: Exercise, name: str) -> None:
        self.exercise, self.name = exercise, name
        self.folder, _slash, self.file_name = name.rpartition("/")
        self.stem, format = split_format(self.file_name)
        questions = exercise.questions.values()
        self.labels = list(exercise.labels_in(name))
        self.is_notebook = name in exercise.notebooks
        self.kind: Kind = "data"
        if format == "python":
            self.kind = "code"
        elif format in ("markdown", "text"):
            self.kind = "prose"
        self.tested: list[str] = []
        self.companions: list[str] = []
        for tests in (q.proposed_tests for q in questions):
            if tests and name in tests.files and exercise.split_defined(tests.function)[0] != name:
                self.tested.append(tests.function.rpartition(".")[2])
                self.companions += [other for other in tests.files if other != name]

    def is_untouched(self, document: Document) -> bool:
        return document.essence in ("", self.template_essence)

    def is_at(self, path: str) -> bool:
        """Whether a path of the submission ends with this file's, folders included."""
        return f"/{path}".casefold().endswith(f"/{self.name}".casefold())

    def is_left_to_the_tests(self, name: str) -> bool:
        """Whether the teacher supplies a data file of this name, or the tests make or inspect one.

        A student's copy could then replace the input, or pass for the output.
        """

        def holds(folder: Files) -> bool:
            return any(path.rpartition("/")[2].casefold() == name.casefold() for path in folder)

        exercise = self.exercise
        if holds(exercise.support) or holds(exercise.grader) or name in _TEST_SETTINGS:
            return True
        is_named = re.search(rf"""["'/ ]{re.escape(name)}["' ]""", self._tests, re.IGNORECASE)
        return bool(is_named) and not holds(exercise.reference)

    @cached_property
    def template(self) -> str:
        return self._text(self.exercise.template_work)

    @cached_property
    def template_essence(self) -> str:
        if self.kind == "data" and self.name in self.exercise.template:
            return read_data(self.name, self.exercise.template[self.name]).essence
        return essence(self.template, self.kind)

    @cached_property
    def template_definitions(self) -> set[tuple[str, str]]:
        return python_text.filled_definitions(self.template)

    @cached_property
    def asked(self) -> python_text.Defined:
        """What an answer is bound to define."""
        template = python_text.definitions(self.template)
        imported = self.used_by_tests
        names = template.names | {name.casefold() for name in imported}
        methods = template.methods
        for question in self.exercise.questions.values():
            for file, dotted in map(self.exercise.split_defined, question.defines):
                if file == self.name:
                    name, *method = dotted.split(".")
                    names.add(name.casefold())
                    methods.update(map(str.casefold, method))
        names = names or self.in_reference
        return python_text.Defined(
            {name for name in names - _TELLS_NOTHING if not name.startswith("_")},
            {name for name in methods if not name.startswith("_")},
            {name for name in imported if name.isupper() or name in self._answered_by_variables},
        )

    @cached_property
    def _answered_by_variables(self) -> set[str]:
        """The variables that are themselves the answer. Others tell nothing: any script has a
        `total`."""
        reference = python_text.definitions(self._text(self.exercise.reference_work))
        return reference.variables if self.is_notebook or not reference.names else set()

    @cached_property
    def in_reference(self) -> set[str]:
        return python_text.definitions(self._text(self.exercise.reference_work)).names

    def defined_in(self, document: Document) -> set[str]:
        """The asked names that the document defines. One method alone proves nothing."""
        asked, defined = self.asked, document.defined
        methods = asked.methods & defined.methods
        found = (asked.names & defined.names) | (asked.variables & defined.variables)
        return found | methods if len(methods) > 1 else found

    def is_tested_in(self, document: Document) -> bool:
        text = document.text
        calls = any(text.count(name) > text.count(f"def {name}") for name in self.tested)
        return calls and python_text.has_assertions(text)

    def has_headings_in(self, document: Document) -> bool:
        """Whether it has the questions' headings. A numbered list only counts in a notebook."""
        return bool(sections(document.headings, self.labels, lists=document.partial))

    def _text(self, work: Work) -> str:
        return work.files[self.name].text if self.name in work.files else ""

    @cached_property
    def used_by_tests(self) -> set[str]:
        """The names that the tests take from this file."""
        return python_text.taken_from(self.stem, self._tests)

    @cached_property
    def module(self) -> str:
        """What the tests call this file: `src.x`, or `x` when they put `src` on the path."""
        package = re.escape(self.folder.replace("/", "."))
        if self.folder and re.search(rf"\b{package}(\.\w| +import\b)", self._tests):
            return module_name(self.name)
        return self.stem

    @cached_property
    def _tests(self) -> str:
        files = self.exercise.grader.items()
        return "\n".join(decode(data) for path, data in files if path.endswith(".py"))


class Expectations:
    """A course's slots, indexed once for the whole class."""

    def __init__(self, exercises: Sequence[Exercise]) -> None:
        self.exercises = exercises
        self.slots = [Slot(e, name) for e in exercises for name in e.definition.files]
        self.code_slots = [s for s in self.slots if s.kind == "code" and not s.tested]
        self.data_names = {s.file_name.casefold() for s in self.slots if s.kind == "data"}
        self.query_slots = [s for s in self.slots if s.name == s.exercise.queries_file]
        self.by_stem: dict[str, list[Slot]] = defaultdict(list)
        for slot in self.slots:
            self.by_stem[key(slot.stem)].append(slot)
        expected = {slot.file_name.casefold() for slot in self.slots}
        support = {
            path.rpartition("/")[2].casefold(): data
            for exercise in exercises
            for path, data in exercise.support.items()
        }
        self.support = {name: data for name, data in support.items() if name not in expected}
        self.illustrations = {
            path.rpartition("/")[2].casefold()
            for exercise in exercises
            for path in exercise.grader
            if split_format(path)[1] == "picture"
        }

    def may_hold_queries(self, name: str) -> bool:
        """Whether it is an SQL file, in a course that asks for one."""
        return bool(self.query_slots and re.search(r"(?i)\.sql( ?\(\d+\))?(\.txt)?$", name))

    def may_answer_queries(self, document: Document) -> bool:
        """Whether it is such a file, and not a database's script under another name."""
        return self.may_hold_queries(document.name) and document.essence not in self._databases

    def named_by(self, name: str) -> list[Slot]:
        """The slots that have this file's name, whatever its case, format and copy number."""
        stem, without_copy_mark = stem_keys(name)
        return self.by_stem.get(stem) or self.by_stem.get(without_copy_mark, [])

    def exercises_named_in(self, path: str) -> set[str]:
        text = spelt(path)
        return {id for phrase, id in self._phrases.items() if phrase in text}

    def is_teachers(self, document: Document) -> bool:
        """Whether it is empty, or an unchanged copy of a template or a statement."""
        return document.essence in self._teachers_texts

    @cached_property
    def vocabulary(self) -> set[str]:
        names = [e.id for e in self.exercises] + [slot.stem for slot in self.slots]
        return {word for name in names for word in words(name) if word.isalpha()}

    @cached_property
    def _databases(self) -> set[str]:
        scripts = (item for item in self.support.items() if self.may_hold_queries(item[0]))
        return {read_data(name, data).essence for name, data in scripts}

    @cached_property
    def _phrases(self) -> dict[str, str]:
        names = {
            slots[0].stem: slots[0].exercise.id
            for slots in self.by_stem.values()
            if len({slot.exercise.id for slot in slots}) == 1
        }
        names |= {exercise.id: exercise.id for exercise in self.exercises}
        return {spelt(name): id for name, id in names.items()}

    @cached_property
    def _teachers_texts(self) -> set[str]:
        statements = {
            essence(decode(data), "prose")
            for exercise in self.exercises
            for path, data in exercise.grader.items()
            if path.endswith((".md", ".txt"))
        }
        return {"", *statements, *(slot.template_essence for slot in self.slots)}
