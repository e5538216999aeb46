"""An exercise's statement, as the site and the teacher's app show it."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from markupsafe import Markup

from bareme.kit.contents import statement_files, statement_names
from bareme.kit.site.markup import as_html
from bareme.model.exercise import Exercise, Notebook
from bareme.source_text.notebooks import read_cells
from bareme.support.decoding import decode
from bareme.support.i18n import _, speaking

LANGUAGES = ("en", "fr")
_MARKDOWN = (".md", ".markdown")
_PLAIN_TEXT = ("", ".txt", ".rst")
_PASTED = "attachment:"


def render(exercise: Exercise, address: str, *, has_tabs: bool) -> Markup:
    """In the current language. Its `statement_files` are in the folder `address`. A page that
    `has_tabs` shows a notebook as two files. With no statement, the notebook's text is one."""
    files, pasted = statement_files(exercise), _pasted_in(exercise)

    def locate(target: str) -> str | None:
        name = unquote(target).removeprefix("./")
        if pictures := pasted.get(name):  # each cell has its own "image.png": they come in order
            return pictures.pop(0) if len(pictures) > 1 else pictures[0]
        return f"{address}/{quote(name)}" if name in files else None

    def document(name: str, text: str) -> Markup:
        suffix = PurePosixPath(name).suffix.lower()
        if suffix not in (*_MARKDOWN, *_PLAIN_TEXT):
            link = Markup('<p><a class="button" href="{}" download>{}</a></p>')
            return link.format(locate(quote(name)), _("Open {file}").format(file=name))
        text = _naming_the_tabs(exercise, text) if has_tabs else text
        if suffix in _MARKDOWN:
            return as_html(text, locate)
        return Markup('<pre class="plain">{}</pre>').format(text)

    if names := statement_names(exercise):
        return Markup("").join(document(name, decode(files[name])) for name in names)
    return document("statement.md", notebook_text(exercise))


def notebook_text(exercise: Exercise) -> str:
    """The Markdown cells of the notebooks that students start from."""
    notebooks = (n.template for n in exercise.notebooks.values() if n.is_handed_out and n.template)
    cells = (cell for notebook in notebooks for cell in read_cells(decode(notebook)))
    return "\n\n".join(cell.source for cell in cells if cell.kind == "markdown")


def _pasted_in(exercise: Exercise) -> dict[str, list[str]]:
    pasted: dict[str, list[str]] = {}
    for notebook in exercise.notebooks.values():
        for name, picture in _pasted_pictures(notebook):
            pasted.setdefault(_PASTED + name, []).append(picture)
    return pasted


def _pasted_pictures(notebook: Notebook) -> Iterator[tuple[str, str]]:
    """Each time that a cell shows one, its name and its data as an address."""
    for cell in json.loads(decode(notebook.template) or "{}", strict=False).get("cells", []):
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
