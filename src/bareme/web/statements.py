"""An exercise's statement, as the site shows it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from markupsafe import Markup

from bareme.model.exercise import Exercise, Files, Notebook
from bareme.source.notebooks import read_cells
from bareme.support.i18n import _, speaking
from bareme.support.text import decode
from bareme.web.markup import as_html

LANGUAGES = ("en", "fr")
_PLAIN_TEXT = ("", ".txt", ".rst")
_PASTED = "attachment:"


def render(exercise: Exercise, names: Sequence[str], files: Files, address: str) -> Markup:
    """`names` are the statement's documents. They and their pictures are `files`, which the site
    holds in the folder `address`. Without any, the statement is the text of the notebook."""
    if not names:
        notebooks = (each for each in exercise.notebooks.values() if each.is_handed_out)
        text = "\n\n".join(map(text_of, notebooks))
        return _markdown(exercise, text, files, address) if text.strip() else Markup("")
    return Markup("").join(_document(exercise, name, files, address) for name in names)


def text_of(notebook: Notebook) -> str:
    """The Markdown cells of the one that students start from."""
    cells = read_cells(decode(notebook.template)[0]) if notebook.template else []
    return "\n\n".join(cell.source for cell in cells if cell.kind == "markdown")


def _document(exercise: Exercise, name: str, files: Files, address: str) -> Markup:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in (".md", ".markdown"):
        return _markdown(exercise, decode(files[name])[0], files, address)
    if suffix in _PLAIN_TEXT:
        text = _naming_the_tabs(exercise, decode(files[name])[0])
        return Markup('<pre class="plain">{}</pre>').format(text)
    link = Markup('<p><a class="button" href="{}" download>{}</a></p>')
    return link.format(f"{address}/{quote(name)}", _("Open {file}").format(file=name))


def _markdown(exercise: Exercise, text: str, files: Files, address: str) -> Markup:
    pasted: dict[str, list[str]] = defaultdict(list)
    for notebook in exercise.notebooks.values():
        for name, picture in _pasted_pictures(notebook):
            pasted[_PASTED + name].append(picture)

    def locate(target: str) -> str | None:
        name = unquote(target).removeprefix("./")
        if pictures := pasted.get(name):  # each cell has its own "image.png": they come in order
            return pictures.pop(0) if len(pictures) > 1 else pictures[0]
        return f"{address}/{quote(name)}" if name in files else None

    return as_html(_naming_the_tabs(exercise, text), locate)


def _pasted_pictures(notebook: Notebook) -> Iterator[tuple[str, str]]:
    """Each time that a cell shows one, its name and its data as an address."""
    for cell in json.loads(decode(notebook.template)[0] or "{}", strict=False).get("cells", []):
        text = unquote("".join(cell.get("source") or ""))
        for name, versions in (cell.get("attachments") or {}).items():
            if kind := next((kind for kind in versions if kind.startswith("image/")), None):
                data = "".join(versions[kind])
                encoded = f",{quote(data)}" if "<" in data else f";base64,{''.join(data.split())}"
                yield from [(name, f"data:{kind}{encoded}")] * text.count(_PASTED + name)


def _naming_the_tabs(exercise: Exercise, text: str) -> str:
    """A notebook has no tab: its code has one, and its written answers another."""
    for script, notebook in exercise.notebooks.items():
        if notebook.prose:
            where = _("Write your answer in `{file}`.").format(file=notebook.prose)
            for invitation in _invitations(notebook):
                text = text.replace(invitation, where)
        text = re.sub(rf"(?<![\w/.-]){re.escape(notebook.name)}\b", script, text)
    return text


def _invitations(notebook: Notebook) -> list[str]:
    """What Bareme writes in a statement to ask for an answer in words."""
    found = []
    for code in LANGUAGES:
        with speaking(code):
            found.append(_("*Write your answer here.*"))
            found.append(_("Write your answer in `{file}`.").format(file=notebook.name))
    return found
