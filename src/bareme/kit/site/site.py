"""Everything in a students' site.

Only the pages and offline.js keep their names from one version to the next. The rest lies in
folders named after their content, so that no cache can mix two versions.
"""

import json
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup
from msgspec.structs import replace

from bareme.grading.engine.libraries import tests_environment
from bareme.grading.engine.sql.dialects import translating_libraries
from bareme.kit.archive import zipped
from bareme.kit.contents import public_files, statement_files, under
from bareme.kit.site.downloads import Downloads, sha256
from bareme.kit.site.libraries import SiteLibraries
from bareme.kit.site.obstacles import obstacles
from bareme.kit.site.page import FILES, SiteAddresses, SiteExercise, page
from bareme.kit.site.pins import pins
from bareme.kit.site.statements import LANGUAGES, render
from bareme.kit.wheel import checker_wheel
from bareme.model.exercise import Exercise, Files
from bareme.support import i18n
from bareme.support.i18n import _

_WORKFLOWS = {"github": ".github/workflows/publish.yml", "gitlab": ".gitlab-ci.yml"}


class Site:
    """Builds a site's `files`. Its `warnings` tell the teacher what the browser cannot check."""

    def __init__(
        self, exercises: Sequence[Exercise], ci: Sequence[str], downloads: Downloads
    ) -> None:
        self.files: Files = {}
        pyodide = downloads.pyodide()
        exercises, kit, self.warnings = public_files(list(map(_together, exercises)), LANGUAGES)
        libraries = SiteLibraries(downloads, pyodide.pop("pyodide-lock.json"), _checker_wheel())
        entries = [self._add_exercise(exercise, kit, libraries) for exercise in exercises]
        self.warnings += dict.fromkeys(libraries.failures)
        addresses = SiteAddresses(
            scripts=self._add_folder("page", _scripts()),
            pyodide=self._add_folder("pyodide", _with_js_names(pyodide)),
            packages=self._add_folder(
                "packages", libraries.wheels | {"lock.json": libraries.lock()}
            ),
            modules=self._add_editor(downloads),
        )
        statements = {
            code: {e.id: self._add_statement(e, code) for e in exercises} for code in LANGUAGES
        }
        release = _fingerprint(self.files)
        for code in LANGUAGES:
            with i18n.speaking(code):
                self.files[f"{code}.html"] = page(entries, statements[code], addresses, release)
        self.files["index.html"] = self.files[f"{i18n.language()}.html"]
        self.files["offline.js"] = _service_worker(self.files, release)
        self.files |= {_WORKFLOWS[name]: (FILES / f"{name}.yml").read_bytes() for name in ci}

    def _add_folder(self, name: str, files: Files) -> str:
        folder = f"checker/{name}-{_fingerprint(files)}"
        self.files |= under(folder, files)
        return folder

    def _add_exercise(
        self, exercise: Exercise, kit: Files, libraries: SiteLibraries
    ) -> SiteExercise:
        prefix = f"graders/{exercise.id}/"
        grader = {n.removeprefix(prefix): data for n, data in kit.items() if n.startswith(prefix)}
        wanted = (*tests_environment(exercise).libraries, *translating_libraries(exercise))
        packages = {name: libraries.add(name) for name in wanted}
        absent = [name for name, found in packages.items() if not found]
        for name, files in obstacles(exercise, grader, absent).items():
            message = _(
                "{id}: the browser has no {name}. The site leaves the checks that use it to your "
                "run."
            )
            where = f" ({', '.join(files)})" if files else ""
            self.warnings.append(message.format(id=exercise.id, name=name + where))
        course = {"course.zip": zipped(under(prefix.rstrip("/"), grader))}
        needed = {*libraries.checker, *(name for found in packages.values() for name in found)}
        address = self._add_folder("course", course) + "/course.zip"
        return SiteExercise(exercise, address, sorted(needed), absent)

    def _add_editor(self, downloads: Downloads) -> dict[str, str]:
        """Gives the address of each package's module."""
        packages = pins().editor
        files: Files = {}
        for package, content in zip(packages, downloads.npm_packages(packages), strict=True):
            module, licence = content.values()
            name = _flat(package.name)
            files |= {f"{name}.js": module, f"{name}.LICENSE.txt": licence}
        folder = self._add_folder("editor", files)
        return {package.name: f"./{folder}/{_flat(package.name)}.js" for package in packages}

    def _add_statement(self, exercise: Exercise, code: str) -> Markup:
        with i18n.speaking(code):
            address = self._add_folder("statement", statement_files(exercise))
            return render(exercise, address, has_tabs=True)


def _together(exercise: Exercise) -> Exercise:
    """The exercise with no second run, since a browser has one process. The kit is recorded and
    rehearsed as it will run there."""
    return replace(exercise, definition=replace(exercise.definition, isolation="together"))


def _checker_wheel() -> Files:
    """The checker's wheel, without the + in its name, which some servers read as a space. Pyodide
    has no turtle.py, so it gets this Python's, which carries its own licence."""
    turtle = Path(sysconfig.get_path("stdlib"), "turtle.py")
    beside = {turtle.name: turtle.read_bytes()} if turtle.is_file() else {}
    name, wheel = checker_wheel(also=["bareme.kit.site.browser"], beside=beside)
    return {name.replace("+", "."): wheel}


def _with_js_names(files: Files) -> Files:
    """Renames .mjs files: many servers do not know that they are JavaScript, and browsers then
    refuse them."""
    return {name.replace(".mjs", ".js"): data for name, data in files.items()}


def _flat(package: str) -> str:
    return package.removeprefix("@").replace("/", "-")


def _scripts() -> Files:
    return {path.name: path.read_bytes() for path in sorted((FILES / "page").iterdir())}


def _fingerprint(files: Files) -> str:
    return sha256(repr([(name, sha256(data)) for name, data in files.items()]).encode())[:10]


def _service_worker(files: Files, release: str) -> bytes:
    """The text of offline.js. An open page also reads it, to see whether its own `release` is still
    the one published."""
    addresses = [quote(name) for name in files if not name.endswith(".LICENSE.txt")]
    site = {"version": _fingerprint(files), "release": release, "files": addresses}
    header = f"const SITE = {json.dumps(site, indent=2)};\n\n"
    return header.encode() + (FILES / "offline.js").read_bytes()
