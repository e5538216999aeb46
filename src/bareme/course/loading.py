"""Finding a course and reading its exercises."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

import bareme
from bareme.course.definition_reader import read_definition
from bareme.course.history import files_in
from bareme.course.names import FOLDERS
from bareme.course.notebooks import with_notebooks
from bareme.course.provided import with_provided
from bareme.course.queries import with_queries
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import matches
from bareme.model.recording import RECORDING, read_recording
from bareme.source_text.examples.graders import with_pytest_files
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _

DEFINITION = "exercise.toml"
_CLUTTER = {"__pycache__", "Thumbs.db", "desktop.ini"}
_TEXT_SUFFIXES = (".py", ".md", ".toml", ".json")


class ExerciseFiles(Struct):
    """An exercise's three folders as they are on disk. Output folders store these."""

    id: str
    grader: Files
    reference: Files
    template: Files

    @property
    def definition_name(self) -> str:
        return next(name for name in self.grader if name.lower() == DEFINITION)


def builtin_course() -> Path | None:
    """The built-in course, in the wheel or the checkout. A students' kit has none."""
    package = Path(bareme.__file__).parent
    places = [package / "builtin"]
    if package.parent.name == "src":
        places.append(package.parents[1])
    return next(filter(is_course, places), None)


def is_course(folder: Path) -> bool:
    return bool(_definitions(folder))


def nearest_course(outside: Path | None = None) -> Path | None:
    """The course at or above the working directory. What is in `outside` is the students'."""
    here = Path.cwd().resolve()
    for folder in (here, *here.parents):
        if not (outside and folder.is_relative_to(outside.resolve())) and is_course(folder):
            return folder
    return None


def find_course(given: Path | None, outside: Path | None = None) -> Path:
    course = given or nearest_course(outside) or builtin_course()
    if course is None:
        raise UserError(
            _("No course here or above. Go to its folder.") + in_terminal("--course DIR")
        )
    if not is_course(course):
        message = _("{folder} is not a course: it has no graders/<exercise>/exercise.toml.")
        raise UserError(message.format(folder=course))
    return course


def load_exercises(course: Path, wanted: Sequence[str] = ()) -> list[Exercise]:
    """The wanted exercises (default: all), in the order of their names."""
    return [load(files, course) for files in read_exercises(course, wanted)]


def read_exercises(course: Path, wanted: Sequence[str] = ()) -> list[ExerciseFiles]:
    ids = exercise_ids(course)
    _check_known(wanted, ids)
    return [
        ExerciseFiles(id, *(_read_folder(course / folder / id) for folder in FOLDERS))
        for id in ids
        if not wanted or id in wanted
    ]


def exercise_ids(course: Path) -> list[str]:
    return list(dict.fromkeys(path.parent.name for path in _definitions(course)))


def select(exercises: list[Exercise], wanted: Sequence[str]) -> list[Exercise]:
    _check_known(wanted, [exercise.id for exercise in exercises])
    return [exercise for exercise in exercises if not wanted or exercise.id in wanted]


def _check_known(wanted: Sequence[str], known: list[str]) -> None:
    if unknown := [id for id in wanted if id not in known]:
        message = _("Unknown exercise {id}. This course has: {known}.")
        raise UserError(message.format(id=unknown[0], known=", ".join(known)))


def _definitions(course: Path) -> list[Path]:
    return [path for path in sorted(course.glob("graders/*/*")) if path.name.lower() == DEFINITION]


def load(files: ExerciseFiles, course: Path = Path()) -> Exercise:
    """Make an exercise from its files. Errors name them as being in `course`."""
    # Tests run in the order of their files, which must not depend on which was edited last.
    folders = files.grader, files.reference, files.template
    grader, reference, template = (dict(sorted(folder.items())) for folder in folders)
    definition = course / "graders" / files.id / files.definition_name
    if RECORDING in grader:
        template = read_recording(grader[RECORDING]).template
    spec = read_definition(grader.pop(definition.name), definition, grader.keys())
    exercise = Exercise(files.id, spec, grader, reference, template)
    exercise = with_notebooks(with_provided(exercise))
    try:
        converted = with_pytest_files(grader, exercise.reference, partial(_is_hidden, spec))
        spec = _with_new_names(exercise.definition, converted.renamed)
        exercise = replace(exercise, grader=converted.files, replaying=converted.replaying)
        return with_queries(replace(exercise, definition=spec))
    except UserError as error:
        raise UserError(f"{definition.parent}: {error}") from None


def _is_hidden(definition: Definition, test: str) -> bool:
    hidden = (pattern for pattern, check in definition.checks.items() if check.hidden)
    return any(matches(pattern, test) for pattern in hidden)


def _with_new_names(definition: Definition, renamed: Mapping[str, str]) -> Definition:
    """The definition in which patterns name the pytest file made from each file of doctests."""

    def translated(pattern: str) -> list[str]:
        file, colons, test = pattern.partition("::")
        names = [new for old, new in renamed.items() if file.endswith("txt") and matches(file, old)]
        return [name + colons + test for name in names] or [pattern]

    questions = {
        id: replace(question, tests=[new for old in question.tests for new in translated(old)])
        for id, question in definition.questions.items()
    }
    checks = {new: check for old, check in definition.checks.items() for new in translated(old)}
    return replace(definition, questions=questions, checks=checks)


def _read_folder(folder: Path) -> Files:
    paths = (path for path in files_in(folder) if _is_content(path.name))
    return as_read({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})


def as_read(files: Files) -> Files:
    """The files without clutter and with LF line ends, so that any checkout gives the same hash."""
    return {
        name: data.replace(b"\r\n", b"\n")
        if name.endswith(_TEXT_SUFFIXES) and b"\0" not in data
        else data
        for name, data in sorted(files.items())
        if all(map(_is_content, name.split("/")))
    }


def _is_content(name: str) -> bool:
    return not name.startswith(".") and name not in _CLUTTER
