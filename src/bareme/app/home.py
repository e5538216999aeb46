"""The folder that the app was opened on: its assignments, and what the app keeps there."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec

from bareme.app.assignments.assignment import Assignment
from bareme.app.assignments.class_lists import ClassLists
from bareme.app.exercises.jobs import ExerciseJobs
from bareme.app.jobs import Job
from bareme.app.keys import key_of
from bareme.app.libraries.folder import LibraryFolder
from bareme.app.libraries.offers import LibraryInstaller
from bareme.classwork.assignment.course_copy import make_missing_copy
from bareme.classwork.results.labels import rename
from bareme.classwork.results.store import Store
from bareme.course.loading import builtin_course, find_course, nearest_course
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _, language
from bareme.support.text import unaccented


def _with_earlier(folder: Path) -> Iterator[Path]:
    if folder.is_dir():
        yield folder
        for earlier in folder.glob("earlier/*"):
            yield from _with_earlier(earlier)


class Preferences(msgspec.Struct):
    """What the app remembers from one start to the next. The exercises that are `trusted` may run
    outside the sandbox. `names` is where a release kept the names of assignments, by their ids."""

    language: str = ""
    hide_names: bool = False
    class_list: str = ""
    scale: float = 20
    names: dict[str, str] = {}
    trusted: list[str] = []


class Home:
    """All that the app has open.

    The first assignment goes in the folder itself, as with `bareme grade`, and the next ones under
    assignments/. Libraries are installed on the `library_folder`, or else beside Bareme."""

    def __init__(
        self,
        root: Path,
        course: Path | None,
        lang: str | None = None,
        library_folder: LibraryFolder | None = None,
    ) -> None:
        self.root = root.resolve()
        self.own = self.root / ".bareme-app"
        self.class_lists = ClassLists(self.own / "class-lists")
        self.uploads = self.own / "uploads"
        self.exercises = ExerciseJobs(self.own)
        self.libraries = LibraryInstaller(library_folder)
        self.preferences = Preferences()
        self.jobs: list[Job] = []
        """Those that a page follows, by their place in this list."""
        self._given_course = course
        self._edited_course: Path | None = None
        self._assignments: dict[str, Assignment] = {}
        with suppress(OSError, ValueError, msgspec.DecodeError):
            data = (self.own / "preferences.json").read_bytes()
            self.preferences = msgspec.json.decode(data, type=Preferences)
        self.language = lang or self.preferences.language or language()
        self._open_assignments()

    def save_preferences(self) -> None:
        self.own.mkdir(parents=True, exist_ok=True)
        atomic.write(self.own / "preferences.json", msgspec.json.encode(self.preferences))

    def trust(self, ids: Iterable[str]) -> None:
        self.preferences.trusted = sorted({*self.preferences.trusted, *ids})
        self.save_preferences()

    def distrust(self, id: str) -> None:
        self.preferences.trusted = [other for other in self.preferences.trusted if other != id]
        self.save_preferences()

    def _open_assignments(self) -> None:
        """Brings each folder up to date. It comes before anything can change the course, of which a
        release kept no copy."""
        for assignment in self.assignments():
            with suppress(UserError, OSError):
                name = self.preferences.names.get(assignment.graded.id)
                if name and assignment.label.name is None:
                    rename(assignment.store, name)
                make_missing_copy(assignment.store, assignment.course)
            assignment.catch_up()

    def course_to_grade(self) -> Path:
        """The one given, the nearest, the one that the results came from, or the built-in one."""
        return find_course(self.own_course())

    def own_course(self) -> Path | None:
        """The teacher's course, where imported exercises go."""
        if course := self._given_course or nearest_course():
            return course
        with suppress(UserError):
            course = Store(self.root).course()
        builtin = builtin_course()
        return None if builtin and course == builtin.resolve() else course

    def course_to_edit(self) -> Path:
        """The course of the Exercises tab. It stays the same folder once its last exercise is
        removed, so that one can come back."""
        self._edited_course = self.own_course() or self._edited_course or Path.cwd()
        return self._edited_course

    def assignments_by_exercise(self) -> defaultdict[str, list[Assignment]]:
        """For each exercise of the course to edit, the current assignments that use it."""
        course, found = self.course_to_edit().resolve(), defaultdict(list)
        for assignment in self.assignments():
            with suppress(UserError):
                label, theirs = assignment.label, (assignment.course or course).resolve()
                if theirs == course and not (label.is_deleted or label.is_earlier_state):
                    for exercise in assignment.graded.run.exercises:
                        found[exercise.id].append(assignment)
        return found

    def assignments(self) -> list[Assignment]:
        """Every folder that has results, the latest first."""
        own = [self.root, *self.root.glob("assignments/*")]
        found = [self.at(folder) for first in own for folder in _with_earlier(first)]
        found = [assignment for assignment in found if assignment.is_taken()]
        return sorted(found, key=lambda assignment: -assignment.last_change().timestamp())

    def assignment(self, key: str) -> Assignment:
        if key not in self._assignments:
            self.assignments()
        if key not in self._assignments:
            raise UserError(_("This assignment is no longer here."))
        return self._assignments[key]

    def at(self, folder: Path) -> Assignment:
        key = key_of(folder.relative_to(self.root).as_posix())
        if key not in self._assignments:
            self._assignments[key] = Assignment(
                folder, key, self._given_course, lambda: self.preferences.trusted
            )
        return self._assignments[key]

    def new_assignment(self, name: str) -> Assignment:
        """An assignment in a folder that has no results, and in which none are being made."""
        words = re.findall(r"[a-z0-9]+", unaccented(name))
        stem = "-".join([date.today().isoformat(), *words])[:60]
        folder, count = self.root, 0
        while self.at(folder).is_taken():
            count += 1
            folder = self.root / "assignments" / (stem if count == 1 else f"{stem}-{count}")
        return self.at(folder)

    def unfinished_job(self) -> Job | None:
        """A running job that the teacher asked for. Ratings and reviews start again by
        themselves."""
        unasked = [self.exercises.rating, *(each.reviewing for each in self._assignments.values())]
        return next((job for job in self.jobs if job.running and job not in unasked), None)

    def close(self) -> None:
        """Ends the jobs, and leaves every folder's files up to date."""
        for job in self.jobs:
            job.stop()
        problems = []
        for assignment in self._assignments.values():
            try:
                assignment.close()
            except UserError as error:
                problems.append(str(error))
        if problems:
            raise UserError("\n".join(problems))
