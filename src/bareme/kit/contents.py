"""Everything in a students' kit."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing.stages import prepare
from bareme.kit.graders import public_grader
from bareme.kit.notebooks import with_notebooks
from bareme.kit.pasted import with_pasted_pictures
from bareme.kit.requirements import installed_requirements
from bareme.kit.solved import refuse_solved_questions
from bareme.kit.wheel import checker_wheel
from bareme.model.exercise import Exercise, Files
from bareme.model.recording import RECORDING, read_recording
from bareme.source_text.leaks.look import Secrets, refuse_leaks, without_telling_links
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _, language, speaking

MARKDOWN = (".md", ".markdown")
_WORKFLOWS = {"github": ".github/workflows/check.yml", "gitlab": ".gitlab-ci.yml"}
_RESERVED = ("graders", "checker")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


class Public(NamedTuple):
    """What students may get. Every handout is made of these `files`, or of the templates and the
    statements of these `exercises`. `warnings` tell the teacher what was taken out."""

    exercises: list[Exercise]
    files: Files
    warnings: list[str]


def kit_files(public: Public, ci: Sequence[str]) -> Files:
    name, wheel = checker_wheel(installed_requirements(public.exercises))
    path = f"checker/{name}"
    texts = {"README.md": _readme(public.exercises, path), "check.py": launcher(path)}
    texts |= {_WORKFLOWS[service]: resource(f"{service}.yml") for service in ci}
    return public.files | {path: wheel} | {name: text.encode() for name, text in texts.items()}


def public_files(exercises: Sequence[Exercise], languages: Sequence[str] = ()) -> Public:
    """Each exercise's folder and its public grader. Raises if they give away a solution or a hidden
    check, or if the statement in one of the other `languages` does."""
    course = list(map(_prepared, exercises))
    secrets = [Secrets(prepared.exercise, prepared.checks) for prepared in course]
    public = Public([], {}, [])
    for prepared in course:
        exercise, warnings = without_telling_links(prepared.exercise, secrets)
        prepared = prepare(exercise) if warnings else prepared  # a kit records the template
        empty = dict.fromkeys(exercise.definition.files, b"")
        own, grader = empty | statement_files(exercise) | exercise.template, public_grader(prepared)
        own = with_notebooks(exercise, own, grader, _markdown(exercise))
        public.files.update(under(exercise.id, own) | under(f"graders/{exercise.id}", grader))
        public.exercises.append(exercise)
        public.warnings.extend(warnings)
        refuse_solved_questions(prepared)
    refuse_leaks(secrets, {name: _as_read(name, data) for name, data in public.files.items()})
    for exercise in public.exercises:
        others = under(exercise.id, _also_given_out(exercise, languages))
        refuse_leaks(secrets, {n: data for n, data in others.items() if n not in public.files})
    return public


def _prepared(exercise: Exercise) -> PreparedExercise:
    if exercise.id.lower() in _RESERVED:
        message = _("A kit has its own {id} folder. Rename the exercise {id}.")
        raise UserError(message.format(id=exercise.id))
    if RECORDING in exercise.grader:
        raise UserError(_("This course is itself a kit. Give the teacher's with --course DIR."))
    return prepare(exercise)


def _as_read(name: str, data: bytes) -> bytes:
    """What is searched for leaks in a file. Of a recording, that is only the teacher's own words:
    the rest is the template, and what the reference answers to the public checks."""
    if not (name.startswith("graders/") and name.endswith(f"/{RECORDING}")):
        return data
    texts = [text for check in read_recording(data).checks for text in (check.title, check.hint)]
    versions = (text.values() if isinstance(text, dict) else [text] for text in texts)
    return "\n".join(chain.from_iterable(versions)).encode()


def _also_given_out(exercise: Exercise, languages: Sequence[str]) -> Files:
    """What students may get beside the kit's files: the statements in other languages, and the
    script that stands for a notebook, which the recording and the site hold."""
    files = dict(exercise.template)
    for code in languages:
        with speaking(code):
            files |= statement_files(exercise)
    return files


def resource(name: str) -> str:
    return (Path(__file__).parent / "files" / name).read_text(encoding="utf-8")


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}


def statement_names(exercise: Exercise) -> list[str]:
    """The statement's files in the kit's language, else those in none, else all."""
    names = [
        name
        for name in exercise.grader
        if name.lower().startswith("statement") and "/" not in name and not name.endswith(".py")
    ]
    texts = [name for name in names if not name.lower().endswith(_PICTURES)] or names
    ours = [name for name in texts if f".{language()}." in name.lower()]
    return ours or [name for name in texts if name.count(".") == 1] or texts


def statement_files(exercise: Exercise) -> Files:
    """The statement and the pictures that it shows."""
    files = {name: exercise.grader[name] for name in statement_names(exercise)}
    text = "\n".join(decode(data) for data in files.values())
    for name, data in exercise.grader.items():
        if PurePosixPath(name).suffix.lower() in _PICTURES and _is_linked(name, text):
            files[name] = data
    for name in statement_names(exercise):
        if name.lower().endswith(MARKDOWN):
            markdown, pictures = with_pasted_pictures(decode(files[name]), exercise)
            if pictures:
                files |= pictures | {name: markdown.encode()}
    return files


def _markdown(exercise: Exercise) -> str:
    names = [name for name in statement_names(exercise) if name.endswith(".md")]
    return decode(exercise.grader[names[0]]) if names else ""


def _to_hand_in(exercise: Exercise) -> list[str]:
    notebooks = {
        file: notebook.name
        for script, notebook in exercise.notebooks.items()
        for file in (script, notebook.prose)
        if notebook.is_handed_out
    }
    return list(dict.fromkeys(notebooks.get(file, file) for file in exercise.definition.files))


def _is_linked(name: str, text: str) -> bool:
    spellings = (name, quote(name))
    return any(f"{before}{link}" in text for link in spellings for before in ("./", *"(<\"' "))


def _readme(exercises: Sequence[Exercise], wheel: str) -> str:
    rows = []
    for exercise in exercises:
        paths = [f"{exercise.id}/{name}" for name in statement_names(exercise)]
        links = ", ".join(f"[{path}]({quote(path)})" for path in paths)
        files = ", ".join(f"`{exercise.id}/{name}`" for name in _to_hand_in(exercise))
        title = " ".join(exercise.title.replace("|", "\\|").split())
        rows.append(f"| {title} | {links} | {files} |")
    template = resource(f"README.{language()}.md")
    return template.format(rows="\n".join(rows), example=exercises[0].id, wheel=wheel)


def launcher(wheel: str) -> str:
    """The text of check.py. It runs before anything is installed, so its messages are written into
    it."""
    text = {
        "language": language(),
        "wheel": wheel,
        "installing": _("Installing the checker. This happens once, and takes about a minute."),
        "incomplete": _("A file of the kit is missing. Unzip the whole kit, then try again."),
        "old_python": _(
            "The checker needs Python 3.11 or later, and this computer has an older one. Install "
            "Python from https://www.python.org/downloads/, then run this file again as you just "
            "did."
        ),
        "no_environment": _(
            "Python could not make a folder for the checker. On Debian or Ubuntu, install the "
            "package python3-venv. Otherwise, show this message to your teacher."
        ),
        "no_network": _(
            "The checker could not be installed. It needs the internet the first time: check "
            "your connection, then try again. If that fails, show this message to your teacher."
        ),
        "close": _("Press Enter to close this window."),
    }
    filled = "TEXT: Any = " + json.dumps(text, indent=4, ensure_ascii=False)
    return resource("check.py").replace("TEXT: Any = {}", filled)
