"""The teacher's decisions on drafts, from the class's answers to the marks that follow."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bareme.course.decisions import decide
from bareme.course.loading import find_course, load_exercises
from bareme.model.definition import CheckSpec, Decision, Guessable
from bareme.model.drafts import DraftId, guesses_in, title_of
from bareme.model.exercise import Exercise
from bareme.results.differences import Group, groups_in
from bareme.results.queue import Queue
from bareme.support.errors import UserError
from bareme.support.i18n import _


class Decided(NamedTuple):
    draft: DraftId
    decision: Decision
    question: str
    title: str


class Drafts:
    """Those of a graded class. `course` serves in place of the one that it came from.
    With a `problem`, there are none, and answers can still be marked one by one."""

    def __init__(self, queue: Queue, course: Path | None) -> None:
        self._queue, store = queue, queue.store
        graded = [e for e in store.run().exercises if e.id in (queue.exercises or [e.id])]
        self._as_graded = {d: t for e in graded for d, t in guesses_in(e.id, e.definition).items()}
        self.course = course or store.course()
        self._exercises: dict[str, Exercise] = {}
        self.problem = ""
        try:
            self._exercises = self._load([e.id for e in graded]) if self._as_graded else {}
        except UserError as error:
            self.problem = _("The drafts cannot be decided on: {cause}").format(cause=error)
        self._now: dict[DraftId, Guessable] = {}
        for id, exercise in self._exercises.items():
            self._now |= guesses_in(id, exercise.definition)

    def _load(self, ids: list[str]) -> dict[str, Exercise]:
        if self.course is None:
            raise UserError(_("the course is no longer where it was."))
        return {exercise.id: exercise for exercise in load_exercises(find_course(self.course), ids)}

    def groups(self) -> list[Group]:
        return groups_in(self._queue, self._exercises)

    def decided(self) -> list[Decided]:
        """For a teacher who changes their mind."""
        found = []
        for draft, table in self._now.items():
            if table.decision and table.decision != "waiting":
                question = table.question if isinstance(table, CheckSpec) else draft.name
                title = title_of(draft, table)
                if question in (self._queue.questions or [question]):
                    found.append(Decided(draft, table.decision, question or draft.exercise, title))
        return found

    @property
    def marks_are_behind(self) -> bool:
        """A decision was taken since the class was graded."""
        shared = self._now.keys() & self._as_graded.keys()
        return any(self._now[draft].decision != self._as_graded[draft].decision for draft in shared)

    def keep(self, decisions: Mapping[DraftId, Decision]) -> None:
        """In the course. The class is then to be graded again."""
        if not self.course or not decisions.keys() <= self._now.keys():
            raise UserError(_("The exercise has changed since. Grade the class again first."))
        accepted = (group for group in self.groups() if decisions.get(group.draft) == "fair")
        along: dict[DraftId, Decision] = {d: "fair" for group in accepted for d in group.with_it}
        decide(self.course, along | dict(decisions))
