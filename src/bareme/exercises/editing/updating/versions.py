"""The three versions that an update joins."""

from functools import cached_property

from bareme.course.definition_editor import definition_of
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.deriving.additions import is_derived_or_database
from bareme.exercises.editing.roles import helpers_of
from bareme.exercises.importers.origin import brief
from bareme.model.definition import Definition
from bareme.model.paths import derived_file
from bareme.support.i18n import _


class ThreeVersions:
    """An exercise as it was imported (`base`), as it is in the course (`ours`), and as it is now
    imported again (`theirs`).

    A base that is not known has no file. `old` and `new` are ours and theirs, loaded.
    """

    def __init__(
        self, base: ExerciseFiles | None, ours: ExerciseFiles, theirs: ExerciseFiles
    ) -> None:
        self.base = base or ExerciseFiles(ours.id, {}, {}, {})
        self.ours, self.theirs = ours, theirs
        self.old, self.new = load(ours), load(theirs)
        self.warnings: list[str] = []

    def base_definition(self) -> Definition | None:
        return definition_of(self.base) if self.base.grader else None

    @cached_property
    def still_asked(self) -> list[str]:
        """The questions that the teacher has set, and that the new import takes for helpers."""
        base, helpers = self.base_definition(), helpers_of(self.new)
        return [
            id
            for id, spec in definition_of(self.ours).questions.items()
            if base and spec != base.questions.get(id, spec)
            if spec.defines and all(helpers.get(path) == "not_asked" for path in spec.defines)
        ]

    @cached_property
    def own_derived(self) -> list[str]:
        """The derived files that are the teacher's work. They stay while the reference passes."""
        return [
            name
            for name, data in self.ours.grader.items()
            if is_derived_or_database(name)
            if brief(data) != self.base.grader.get(name)
            or name in map(derived_file, self.still_asked)
        ]

    def warn_of_new_drafts(self, question: str) -> None:
        message = _("The checks that were derived for {question} are new, and are drafts again.")
        if (text := message.format(question=question)) not in self.warnings:
            self.warnings.append(text)
