"""The sections of the theme's files, with what they include from other files."""

import ast
import re
import textwrap
from collections import defaultdict
from pathlib import Path

from bareme.exercises.importers.sketch import Unusable
from bareme.support.decoding import decode
from bareme.support.i18n import _

SECTION = re.compile(r"(?m)^#[# \t]*-+[ \t]*(?:PYODIDE|PMT)[ \t]*:[ \t]*(\w+)[ \t]*-+[ \t]*#.*$")
RUN = ("env", "code", "corr", "tests", "secrets", "post")
"""The others never give a verdict: `env_term` and `post_term` surround a command typed in the
terminal, and `REM` and `VIS_REM` are remarks that come with the solution."""

_INCLUSION = re.compile(r"(?m)^([ \t]*)##\s*\{\{\s*(\[\w+\])?([^:\s]*)([^}|]+)([^}]*)\}\}")
_PIECE = r"""\w+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_REPLACEMENT = re.compile(rf"\|\s*({_PIECE})\s*->\s*({_PIECE})")


class Sections:
    """The `texts` of the sections that run, by name, and the other files that they have `used`."""

    def __init__(self, source: Path, page: Path) -> None:
        self._source, self._page = source, page
        self._under_way: list[tuple[Path, str]] = []
        self.used: set[Path] = set()
        own = _sections_in(source)
        self.texts = {name: self._with_inclusions(own[name], source) for name in RUN}

    def _with_inclusions(self, text: str, file: Path) -> str:
        return _INCLUSION.sub(lambda found: self._included(found, file), text)

    def _included(self, inclusion: re.Match[str], including: Path) -> str:
        margin, start, name, targets, replacements = inclusion.groups()
        file = self._file(start, name, including)
        sections = _sections_in(file) if file else {}
        names = re.findall(r"\w+", targets) or [name for name in RUN if name in sections]
        is_a_circle = (including.resolve(), inclusion[0]) in self._under_way
        if not file or not sections.keys() >= set(names) or is_a_circle:
            message = _("what “{line}” includes was not found. Import it from the site's folder")
            raise Unusable(message.format(line=inclusion[0].strip()))
        self.used |= {file} - {self._source}
        self._under_way.append((including.resolve(), inclusion[0]))
        text = "\n".join(self._with_inclusions(sections[name], file) for name in names)
        self._under_way.pop()
        for old, new in _REPLACEMENT.findall(replacements):
            text = text.replace(_unquoted(old), _unquoted(new))
        return textwrap.indent(text, margin)

    def _file(self, start: str | None, name: str, including: Path) -> Path | None:
        """The file that an inclusion names. `[cwd]` is the site's root, which is a folder above."""
        origin = {"[md]": self._page, "[py]": self._source, "[src]": self._source}
        beside = origin.get(start or "", including).resolve()
        if not name:
            return beside
        folders = [*beside.parents] if start == "[cwd]" else folders_of_scripts(beside)
        files = (folder / f"{name.removesuffix('.py')}.py" for folder in folders)
        return next((file for file in files if file.is_file()), None)


def folders_of_scripts(page: Path) -> list[Path]:
    """Where the theme looks for a file that the page names."""
    return [page.parent, page.parent / "scripts" / page.stem]


def _sections_in(file: Path) -> dict[str, str]:
    sections: dict[str, str] = defaultdict(str)
    pieces = SECTION.split(decode(file.read_bytes()))
    for name, content in zip(pieces[1::2], pieces[2::2], strict=True):
        sections[name] += content.strip("\n") + "\n"
    return sections


def _unquoted(piece: str) -> str:
    return str(ast.literal_eval(piece)) if piece[0] in "\"'" else piece
