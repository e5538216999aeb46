"""The site's page, in the current language, and what its scripts need to know."""

import base64
import hashlib
import mimetypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from bareme.kit.site.statements import notebook_text
from bareme.model.exercise import Exercise
from bareme.support.decoding import decode
from bareme.support.i18n import _, language

FILES = Path(__file__).with_name("files")
_LARGEST_SHOWN = 100_000
_BINARY_TYPES = (
    "image/",
    "audio/",
    "video/",
    "application/pdf",
    "application/vnd.",
    "application/zip",
)


@dataclass
class SiteAddresses:
    """Where the site keeps its parts. `modules` is the editor's import map."""

    scripts: str
    pyodide: str
    packages: str
    modules: dict[str, str]


@dataclass
class SiteExercise:
    """An exercise of the site. `course` is the address of its public grader, `packages` are
    those that Python loads for it, and `absent` its libraries that have no wheel."""

    exercise: Exercise
    course: str
    packages: list[str]
    absent: list[str]


def page(
    entries: list[SiteExercise],
    statements: dict[str, Markup],
    addresses: SiteAddresses,
    release: str,
) -> bytes:
    import_map = htmlsafe_json_dumps({"imports": addresses.modules})
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FILES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    html = environment.get_template("page.html").render(
        _=_,
        language=language(),
        exercises=[entry.exercise for entry in entries],
        statements=statements,
        scripts=addresses.scripts,
        import_map=import_map,
        import_map_hash=base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode(),
        settings={
            "language": language(),
            "release": release,
            "pyodide": addresses.pyodide,
            "packages": addresses.packages,
            "exercises": [_described(entry) for entry in entries],
        },
    )
    return html.encode()


def _described(entry: SiteExercise) -> dict[str, Any]:
    """An exercise as the page's scripts know it. `templates` start the files to write, and `given`
    are only there to be read."""
    exercise = entry.exercise
    templates = {name: exercise.template.get(name, b"") for name in exercise.definition.files}
    given = {name: data for name, data in exercise.support.items() if len(data) <= _LARGEST_SHOWN}
    return {
        "id": exercise.id,
        "title": exercise.title,
        "course": entry.course,
        "packages": entry.packages,
        "absent": entry.absent,
        "templates": _texts(templates),
        "given": _texts(given),
        "queries": exercise.queries_file,
        "written": sorted(exercise.written),
        "notebookText": notebook_text(exercise),
        "reserved": list(exercise.support),
        "notText": [name for name, data in templates.items() if not _is_text(name, data)],
    }


def _texts(files: dict[str, bytes]) -> list[tuple[str, str]]:
    return [(name, decode(data)) for name, data in files.items() if _is_text(name, data)]


def _is_text(name: str, data: bytes) -> bool:
    kind = mimetypes.MimeTypes().guess_type(name)[0] or ""  # not the types of Windows's registry
    return not kind.startswith(_BINARY_TYPES) and "\0" not in decode(data)
