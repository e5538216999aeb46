"""The site's page that shows an exercise: its text, and the arguments of the exercise's editor."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

from bareme.exercises.importers.pyodide.markup import COMMENT, MACRO, Markup
from bareme.exercises.importers.pyodide.sections import folders_of_scripts
from bareme.source_text.syntax import called_name, parse_or_empty
from bareme.support.decoding import decode

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)---[ \t]*\n", re.DOTALL)
_SETTING = re.compile(r"(?m)^[ \t]+(SANS|WHITE|REC_LIMIT) *: *(.*\S)")
_SETTINGS_FILES = ("mkdocs.yml", ".meta.pmt.yml")
_FOLDERS_UP = 4


@dataclass
class Page:
    """What the site shows around one editor.

    `prose` is its Markdown from the previous editor down to this one. `settings` are the editor's
    arguments, where None stands for one that is computed. `scripts` are all that the editor puts
    together. `omitted` names the blocks and the macros that the prose has lost.
    """

    path: Path
    title: str = ""
    prose: str = ""
    settings: dict[str, str | None] = field(default_factory=dict)
    scripts: list[str] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)


def page_of(source: Path) -> Page:
    source = source.resolve()
    for folder in source.parents[:_FOLDERS_UP]:
        for path in sorted(file for file in folder.glob("*.md") if file.is_file()):
            if page := _read(path, source):
                return page
    return Page(source, settings=_inherited(source, ""))


def _read(path: Path, source: Path) -> Page | None:
    text = decode(path.read_bytes())
    header = _FRONT_MATTER.match(text)
    front_matter, text = (header[1], text[header.end() :]) if header else ("", text)
    text, start = COMMENT.sub("", text), 0
    for macro in MACRO.finditer(text):
        if not (editor := _editor(macro[0])):
            continue
        settings = {keyword.arg or "": _written(keyword.value) for keyword in editor.keywords}
        scripts = list(filter(None, [*map(_written, editor.args), settings.get("py_name")]))
        if any(_names(path, script, source) for script in scripts):
            markup = Markup()
            prose = markup.as_markdown(text[: macro.start()], text.count("\n", 0, start))
            title = None if start else re.search(r"(?m)^title *: *(.+)", front_matter)
            settings = _inherited(path, front_matter) | settings
            name = title[1].strip("\"' ") if title else ""
            return Page(path, name, prose, settings, scripts, markup.omitted)
        start = macro.end()
    return None


def _editor(macro: str) -> ast.Call | None:
    match parse_or_empty(f"({macro.strip('{}-')})").body:
        case [ast.Expr(ast.Call() as call)] if called_name(call) in ("IDE", "IDEv"):
            return call
    return None


def _written(argument: ast.expr) -> str | None:
    try:
        return str(ast.literal_eval(argument))
    except (ValueError, TypeError):
        return None


def _names(page: Path, script: str, source: Path) -> bool:
    """Whether the page's `script` is the source. Files sent without their folders lie side by
    side."""
    file = f"{script.removesuffix('.py')}.py"
    places = [folder / file for folder in folders_of_scripts(page)]
    found = next((place for place in places if place.is_file()), page.parent / Path(file).name)
    return found.resolve() == source


def _inherited(page: Path, front_matter: str) -> dict[str, str | None]:
    """The arguments that the site, the folders and the page give to all their editors."""
    files = (folder / name for folder in reversed(page.parents) for name in _SETTINGS_FILES)
    texts = [*(decode(file.read_bytes()) for file in files if file.is_file()), front_matter]
    return {name: value.strip("\"'") for text in texts for name, value in _SETTING.findall(text)}
