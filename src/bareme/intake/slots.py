"""The files that a course expects, and how to know each by its name or by its content."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from bareme.answers import sections
from bareme.exercise import Exercise
from bareme.intake import python_text
from bareme.intake.documents import Document, Kind, essence
from bareme.intake.names import key, split_format, stem_keys, words
from bareme.submission import Work
from bareme.text import decode

_TELLS_NOTHING = {"main", "test", "tests", "*"}


class Slot:
    """One file of one exercise. A slot with `tested` holds the student's own tests of those
    functions, which may also stand in its `companions`."""

    def __init__(self, exercise: Exercise, name: str) -> None:
        self.exercise, self.name = exercise, name
        self.stem, format = split_format(name)
        questions = exercise.questions.values()
        self.labels = list(exercise.labels_in(name))
        self.kind: Kind = "data"
        if format == "python":
            self.kind = "code"
        elif format in ("markdown", "text"):
            self.kind = "prose"
        self.tested: list[str] = []
        self.companions: list[str] = []
        for tests in (q.proposed_tests for q in questions):
            if tests and name in tests.files and not tests.function.startswith(f"{self.stem}."):
                self.tested.append(tests.function.rpartition(".")[2])
                self.companions += [other for other in tests.files if other != name]

    def is_untouched(self, document: Document) -> bool:
        return document.essence in ("", self.template_essence)

    @cached_property
    def template(self) -> str:
        return self._text(self.exercise.template_work)

    @cached_property
    def template_essence(self) -> str:
        return essence(self.template, self.kind)

    @cached_property
    def asked(self) -> python_text.Defined:
        """What an answer is bound to define."""
        template = python_text.definitions(self.template)
        imported = self._imported_by_tests()
        names = template.names | {name.casefold() for name in imported}
        methods = template.methods
        for question in self.exercise.questions.values():
            for module, name, *method in (dotted.split(".") for dotted in question.defines):
                if module == self.stem:
                    names.add(name.casefold())
                    methods.update(map(str.casefold, method))
        names = names or self.in_reference
        return python_text.Defined(
            {name for name in names - _TELLS_NOTHING if not name.startswith("_")},
            {name for name in methods if not name.startswith("_")},
            {name for name in imported if name.isupper()},
        )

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
        return bool(self.labels and sections(document.headings, self.labels))

    def _text(self, work: Work) -> str:
        return work.files[self.name].text if self.name in work.files else ""

    def _imported_by_tests(self) -> set[str]:
        names: set[str] = set()
        for path, data in self.exercise.grader.items():
            text = decode(data)[0] if path.endswith(".py") else ""
            imports = python_text.imports(text)
            if self.stem in imports:
                names.update(imports[self.stem])
                attribute = rf"(?<![\w.]){re.escape(self.stem)}\.(\w+)"
                names.update(re.findall(attribute, python_text.masked(text)))
        return names


class Expectations:
    """A course's slots, indexed once for the whole class."""

    def __init__(self, exercises: Sequence[Exercise]) -> None:
        self.exercises = exercises
        self.slots = [Slot(e, name) for e in exercises for name in e.definition.files]
        self.code_slots = [s for s in self.slots if s.kind == "code" and not s.tested]
        self.data_names = {s.name.casefold() for s in self.slots if s.kind == "data"}
        self.by_stem: dict[str, list[Slot]] = defaultdict(list)
        for slot in self.slots:
            self.by_stem[key(slot.stem)].append(slot)
        expected = {slot.name.casefold() for slot in self.slots}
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

    def named_by(self, name: str) -> list[Slot]:
        """The slots that have this file's name, whatever its case, format and copy number."""
        return next(filter(None, map(self.by_stem.get, stem_keys(name))), [])

    def exercises_named_in(self, path: str) -> set[str]:
        spelt = f" {' '.join(words(path))} "
        return {id for phrase, id in self._phrases.items() if phrase in spelt}

    def is_teachers(self, document: Document) -> bool:
        """Empty, or an unchanged copy of a template or a statement."""
        return document.essence in self._teachers_texts

    @cached_property
    def vocabulary(self) -> set[str]:
        names = [e.id for e in self.exercises] + [slot.stem for slot in self.slots]
        return {word for name in names for word in words(name) if word.isalpha()}

    @cached_property
    def shared_names(self) -> set[str]:
        """What several files are asked to define, and so tells none of them apart."""
        counts = Counter(name for slot in self.code_slots for name in set().union(*slot.asked))
        return {name for name, count in counts.items() if count > 1}

    @cached_property
    def _phrases(self) -> dict[str, str]:
        names = {
            slots[0].stem: slots[0].exercise.id
            for slots in self.by_stem.values()
            if len({slot.exercise.id for slot in slots}) == 1
        }
        names |= {exercise.id: exercise.id for exercise in self.exercises}
        return {f" {' '.join(words(name))} ": id for name, id in names.items()}

    @cached_property
    def _teachers_texts(self) -> set[str]:
        statements = {
            essence(decode(data)[0], "prose")
            for exercise in self.exercises
            for path, data in exercise.grader.items()
            if path.endswith((".md", ".txt"))
        }
        return {"", *statements, *(slot.template_essence for slot in self.slots)}
