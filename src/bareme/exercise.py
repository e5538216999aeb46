"""An exercise, whole and in memory, so that it can be hashed and sent to another machine."""

import hashlib
from functools import cached_property

import msgspec

from bareme.definition import Definition, QuestionSpec
from bareme.i18n import localised
from bareme.submission import SourceFile, Work
from bareme.text import decode

Files = dict[str, bytes]
"""Contents by relative path, with `/`."""


class Exercise(msgspec.Struct, dict=True):
    """`grader`, `reference` and `template` are the exercise's three folders."""

    id: str
    definition: Definition
    grader: Files
    reference: Files
    template: Files

    @property
    def title(self) -> str:
        return localised(self.definition.title)

    @cached_property
    def questions(self) -> dict[str, QuestionSpec]:
        """The declared questions, or a single one that holds every test."""
        return self.definition.questions or {self.id: QuestionSpec(title=self.definition.title)}

    @cached_property
    def support(self) -> Files:
        """The template's files that students do not hand in."""
        handed_in = self.definition.files
        return {name: data for name, data in self.template.items() if name not in handed_in}

    @cached_property
    def written(self) -> set[str]:
        """The files that hold written answers."""
        return {question.answer.file for question in self.questions.values() if question.answer}

    @cached_property
    def digest(self) -> str:
        content = msgspec.msgpack.encode(self, order="deterministic")
        return hashlib.sha256(content).hexdigest()

    @cached_property
    def reference_work(self) -> Work:
        return self._as_work(self.reference)

    @cached_property
    def template_work(self) -> Work:
        return self._as_work(self.template)

    def prerequisites(self, question: str) -> list[str]:
        """The questions that this one builds on, directly or not."""
        direct = self.questions[question].builds_on
        found = {*direct, *(earlier for other in direct for earlier in self.prerequisites(other))}
        return [id for id in self.questions if id in found]

    def files_of(self, question: QuestionSpec) -> list[str]:
        """The files in which a question is answered."""
        if question.answer:
            return [question.answer.file]
        if question.proposed_tests:
            return question.proposed_tests.files
        modules = sorted({path.partition(".")[0] + ".py" for path in question.defines})
        return modules or [name for name in self.definition.files if name not in self.written]

    def labels_in(self, file: str) -> dict[str, str]:
        """The questions answered in writing in a file, by the label of their heading."""
        answers = ((id, question.answer) for id, question in self.questions.items())
        return {answer.label: id for id, answer in answers if answer and answer.file == file}

    def _as_work(self, folder: Files) -> Work:
        return Work(
            {
                name: SourceFile(decode(data)[0], name)
                for name, data in folder.items()
                if name in self.definition.files
                or (name.endswith(".py") and name not in self.support)
            }
        )
