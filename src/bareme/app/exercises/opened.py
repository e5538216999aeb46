"""The exercise that a page is about, read afresh for each request: the files are the truth."""

from functools import cached_property

from markupsafe import Markup

from bareme.app.context import home, render
from bareme.app.exercises.jobs import stamp_of
from bareme.app.exercises.ratings import Rating
from bareme.course.loading import load, read_exercises
from bareme.model.exercise import Exercise
from bareme.support.errors import UserError


class OpenedExercise:
    """An exercise's files, and what the app knows of them. If an edit made by hand keeps it from
    being `loaded`, `problem` says why."""

    def __init__(self, id: str) -> None:
        self.id, self.course = id, home().course_to_edit()
        (self.files,) = read_exercises(self.course, [id])
        self.loaded: Exercise | None = None
        self.problem = ""
        try:
            self.loaded = load(self.files, self.course)
        except UserError as error:
            self.problem = str(error)
        self.stamp = stamp_of(self.loaded) if self.loaded else ""
        self.settings = home().exercises.settings(self.stamp)

    @property
    def exercise(self) -> Exercise:
        if self.loaded is None:
            raise UserError(self.problem)
        return self.loaded

    @cached_property
    def rating(self) -> Rating | None:
        return home().exercises.ratings.of(self.loaded) if self.loaded else None

    @property
    def needs_rating(self) -> bool:
        """Whether it has no appraisal. A flaw may be gone with no change to the exercise, once a
        library is installed."""
        return bool(self.loaded) and not (self.rating and self.rating.appraisal)

    @property
    def points(self) -> float | None:
        stated = [spec.points for spec in self.loaded.questions.values()] if self.loaded else []
        if stated and None not in stated:
            return sum(filter(None, stated))
        return self.rating.points if self.rating else None

    def render(self, template: str, **values: object) -> Markup:
        using = home().assignments_by_exercise()[self.id]
        behind = [each for each in using if self.id in each.changed_exercises()]
        return render(template, opened=self, behind=behind, **values)
