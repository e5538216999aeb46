"""What a course's nbgrader_config.py says. The file is read, never run."""

import ast
from pathlib import Path
from typing import Any, NamedTuple

from bareme.exercises.importers.sketch import Unusable
from bareme.source_text.examples.steps import is_literal
from bareme.source_text.syntax import parse, syntax_error
from bareme.support.decoding import decode
from bareme.support.i18n import _
from bareme.support.text import margin_of

_FILE = "nbgrader_config.py"
_FOLDERS_ABOVE = 4
_DELIMITERS = {
    "SOLUTION": "ClearSolutions.{}_solution_delimeter",  # nbgrader's own spelling
    "HIDDEN TESTS": "ClearHiddenTests.{}_test_delimeter",
    "MARK SCHEME": "ClearMarkScheme.{}_mark_scheme_delimeter",
}
_CHANGE_MARKS = (
    "AssignLatePenalties.plugin_class",
    "Autograde.autograde_preprocessors",
    "Autograde.sanitize_preprocessors",
    "Execute.extra_arguments",
    "GenerateAssignment.preprocessors",
    "LateSubmissionPlugin.penalty_method",
)


class Region(NamedTuple):
    """A marked part of a cell, by the words that open and close it anywhere in their line."""

    begin: str
    end: str

    def split(self, text: str, stub: str = "") -> tuple[str, str]:
        """The text with `stub` in place of each such region, and what those held."""
        kept: list[str] = []
        cut: list[str] = []
        opened = ""
        for line in text.split("\n"):
            if self.begin in line and not (opened and self.begin == self.end):
                kept += [margin_of(line) + part for part in stub.splitlines()]
                opened = line
            elif self.end in line:
                opened = ""
            else:
                (cut if opened else kept).append(line)
        if opened:
            message = _("“{marker}” has no “{end}” after it")
            raise Unusable(message.format(marker=opened.strip(), end=self.end))
        return "\n".join(kept), "\n".join(cut)


class NbgraderSettings:
    """The settings of a notebook's course, if it has a `file` of them."""

    def __init__(self, notebook: Path) -> None:
        files = (folder / _FILE for folder in notebook.resolve().parents[:_FOLDERS_ABOVE])
        self.file = next(filter(Path.is_file, files), None)
        self.values = _values_in(self.file) if self.file else {}

    def region(self, name: str) -> Region:
        words = []
        for side in ("begin", "end"):
            key = _DELIMITERS[name].format(side)
            word = self.values.get(key, f"{side.upper()} {name}")
            if not (word and isinstance(word, str)):  # to guess would hand out what it hides
                message = _("{file} computes {setting}; write it as plain text there")
                raise Unusable(message.format(file=_FILE, setting=key))
            words.append(word)
        return Region(*words)

    def included(self, side: str) -> Path | None:
        """The notebook that nbgrader adds to each, as a `header` or a `footer`."""
        name = self.values.get(f"IncludeHeaderFooter.{side}")
        if not (self.file and isinstance(name, str)):
            return None
        path = (self.file.parent / name).resolve()
        return path if path.is_file() and path.is_relative_to(self.file.parent) else None

    def left_out(self) -> list[str]:
        """The settings that could change a mark, and that mean nothing here."""
        sides = (side for side in ("header", "footer") if not self.included(side))
        names = (*_CHANGE_MARKS, *(f"IncludeHeaderFooter.{side}" for side in sides))
        return [name for name in names if self.values.get(name, "") not in ("", "none", [])]


def _values_in(file: Path) -> dict[str, Any]:
    """The settings by their name without `c.`, and None where it takes running the file to know."""
    values: dict[str, Any] = {}
    text = decode(file.read_bytes())
    if syntax_error(text):
        raise Unusable(_("{file} has a syntax error").format(file=file))
    for node in ast.walk(parse(text)):
        match node:
            case ast.Assign([ast.Name(name)], value) if is_literal(value):
                values[name] = ast.literal_eval(value)
            case ast.Assign([ast.Attribute(ast.Attribute(attr=owner), name)], value):
                known = ast.literal_eval(value) if is_literal(value) else None
                values[f"{owner}.{name}"] = values.get(getattr(value, "id", ""), known)
    return values
