"""The teacher's decisions on drafts, from the class's answers to the marks that follow."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from bareme.classwork.assignment.course_copy import in_course, needed_course
from bareme.classwork.assignment.regrading import Regrade
from bareme.classwork.results.draft_groups import DraftGroup, groups_in
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.course.decisions import decide, decided
from bareme.course.loading import ExerciseFiles, find_course, load
from bareme.model.definition import Decision
from bareme.model.drafts import DraftId, decisions_in, question_of, title_of
from bareme.model.exercise import Exercise
from bareme.support.errors import UserError
from bareme.support.i18n import _


class Decided(NamedTuple):
    draft: DraftId
    decision: Decision
    question: str
    title: str


def may_have_drafts(store: Store) -> bool:
    """A quick test, since `Drafts` reads the course and the class's copy of it. A wording is a
    draft that no exercise names yet, but it makes an answer in code wait."""
    exercises = {exercise.id: exercise for exercise in store.run().exercises}
    waiting = (exercises[id].questions[question] for id, question in Queue(store).counts() if id)
    return bool(_decisions(exercises.values())) or any(not spec.answer for spec in waiting)


class Drafts:
    """The drafts of a graded class, as its own copy of the exercises has them.

    While the course has the same checks, the two share their decisions. `course` serves in place of
    the one that the class came from. With a `problem`, there are no drafts, and answers can still
    be marked one by one."""

    def __init__(self, queue: Queue, course: Path | None) -> None:
        self._queue, store = queue, queue.store
        self._run_key, self._ids = store.run_key(), [e.id for e in store.run().exercises]
        graded = [e for e in store.run().exercises if e.id in (queue.exercises or [e.id])]
        self._as_graded = _decisions(graded)
        self._course = course or store.course()
        self._copy: list[ExerciseFiles] = []
        self._shared: dict[str, Exercise] = {}  # the course's, where they have the same checks
        self._exercises: dict[str, Exercise] = {}
        self.problem = ""
        try:
            self._load(find_course(course) if course else self._course, [e.id for e in graded])
        except UserError as error:
            if self._as_graded:
                self.problem = _("The drafts cannot be decided on: {cause}").format(cause=error)
        self._now = _decisions(self._exercises.values())

    def _load(self, course: Path | None, ids: list[str]) -> None:
        copy, newer = needed_course(self._queue.store, course), in_course(course, ids)
        for files in copy:
            if course and files.id in newer and _checks(newer[files.id]) == _checks(files):
                self._shared[files.id] = load(newer[files.id], course)
        decisions = self._changed(_decisions(self._shared.values()))
        self._copy = [decided(files, decisions) for files in copy]
        self._exercises = {files.id: load(files) for files in self._copy if files.id in ids}

    def _changed(self, decisions: Mapping[DraftId, Decision]) -> dict[DraftId, Decision]:
        """The decisions that differ from those with which the class was graded."""
        return {
            draft: decision
            for draft, decision in decisions.items()
            if draft in self._as_graded or draft.section == "variants"
            if decision != self._as_graded.get(draft)
        }

    def groups(self) -> list[DraftGroup]:
        return groups_in(self._queue, self._exercises)

    def decided(self) -> list[Decided]:
        """The drafts that were already decided, for a teacher who changes their mind."""
        found = []
        for draft, decision in self._now.items():
            definition = self._exercises[draft.exercise].definition
            question, title = question_of(draft, definition), title_of(draft, definition)
            if decision != "waiting" and question in (self._queue.questions or [question]):
                found.append(Decided(draft, decision, question or draft.exercise, title))
        return found

    @property
    def marks_are_behind(self) -> bool:
        """A decision was taken since the class was graded."""
        return bool(self._changed(self._now))

    def keep(self, decisions: Mapping[DraftId, Decision]) -> None:
        """Saves the decisions. The class must then be graded again, as `regrade` says."""
        groups = self.groups()
        if not decisions.keys() <= {*self._now, *(group.draft for group in groups)}:
            raise UserError(_("The exercise has changed since. Grade the class again first."))
        accepted = (group for group in groups if decisions.get(group.draft) == "fair")
        along: dict[DraftId, Decision] = {d: "fair" for group in accepted for d in group.with_it}
        taken = along | dict(decisions)
        if self._course:
            decide(self._course, self._for_the_course(taken))
        self._copy = [decided(files, taken) for files in self._copy]

    def _for_the_course(self, decisions: Mapping[DraftId, Decision]) -> dict[DraftId, Decision]:
        """The decisions that the course shares. It need not name a variant yet."""
        known = _decisions(self._shared.values())
        return {
            draft: decision
            for draft, decision in decisions.items()
            if draft in known or (draft.section == "variants" and draft.exercise in self._shared)
        }

    @property
    def regrade(self) -> Regrade:
        """What grades the class with the decisions, and no other change of the course."""
        return Regrade(self._copy, self._ids, self._run_key, is_decision=not self.marks_are_behind)


def _decisions(exercises: Iterable[Exercise]) -> dict[DraftId, Decision]:
    found = (decisions_in(exercise.id, exercise.definition) for exercise in exercises)
    return {draft: decision for own in found for draft, decision in own.items()}


def _checks(files: ExerciseFiles) -> dict[str, bytes]:
    return {name: data for name, data in files.grader.items() if name != files.definition_name}
