"""Everything in a students' kit."""

import json
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from bareme.kit.graders import public_grader
from bareme.kit.notebooks import readable, with_notebooks
from bareme.kit.requirements import installed_requirements
from bareme.kit.wheel import checker_wheel
from bareme.model.exercise import Exercise, Files
from bareme.source.leaks import refuse_leaks
from bareme.support.errors import UserError
from bareme.support.i18n import _, language
from bareme.support.text import decode

_WORKFLOWS = {"github": ".github/workflows/check.yml", "gitlab": ".gitlab-ci.yml"}
_RESERVED = ("graders", "checker")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def kit_files(exercises: Sequence[Exercise], ci: Sequence[str]) -> Files:
    files = public_files(exercises)
    name, wheel = checker_wheel(installed_requirements(exercises))
    path = f"checker/{name}"
    texts = {"README.md": _readme(exercises, path), "check.py": launcher(path)}
    texts |= {_WORKFLOWS[service]: resource(f"{service}.yml") for service in ci}
    return files | {path: wheel} | {name: text.encode() for name, text in texts.items()}


def public_files(exercises: Sequence[Exercise]) -> Files:
    """Each exercise's folder and its public grader. Raises if they give away a solution."""
    files: Files = {}
    for exercise in exercises:
        if exercise.id.lower() in _RESERVED:
            message = _("A kit has its own {id} folder. Rename the exercise {id}.")
            raise UserError(message.format(id=exercise.id))
        empty = dict.fromkeys(exercise.definition.files, b"")
        own, grader = empty | statement_files(exercise) | exercise.template, public_grader(exercise)
        files |= under(exercise.id, with_notebooks(exercise, own, grader, _markdown(exercise)))
        files |= under(f"graders/{exercise.id}", grader)
    texts_given_out = readable(exercises, files)
    for exercise in exercises:
        refuse_leaks(exercise, texts_given_out)
    return files


def resource(name: str) -> str:
    return (Path(__file__).parent / "files" / name).read_text(encoding="utf-8")


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": data for name, data in files.items()}


def statement_names(exercise: Exercise) -> list[str]:
    """Those in the kit's language, else those in none, else all."""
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
    text = "\n".join(decode(data)[0] for data in files.values())
    for name, data in exercise.grader.items():
        if PurePosixPath(name).suffix.lower() in _PICTURES and _is_linked(name, text):
            files[name] = data
    return files


def _markdown(exercise: Exercise) -> str:
    names = [name for name in statement_names(exercise) if name.endswith(".md")]
    return decode(exercise.grader[names[0]])[0] if names else ""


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
    """check.py runs before anything is installed, so its messages are written into it."""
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
