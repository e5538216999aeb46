"""An exercise's statement, as the site and the teacher's app show it."""

import base64
import re
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from markupsafe import Markup

from bareme.kit.contents import MARKDOWN, statement_files, statement_names
from bareme.kit.pasted import with_pasted_pictures
from bareme.kit.site.markup import as_html
from bareme.model.exercise import Exercise, ExerciseNotebook
from bareme.source_text.notebooks import read_cells
from bareme.support.decoding import decode
from bareme.support.i18n import _, speaking

LANGUAGES = ("en", "fr")
_PLAIN_TEXT = ("", ".txt", ".rst")


def render(exercise: Exercise, address: str, *, has_tabs: bool) -> Markup:
    """The statement as HTML, in the current language. With none, the notebook's text is one.

    Its `statement_files` are in the folder `address`. A page that `has_tabs` shows a notebook as
    two files."""
    files, names = statement_files(exercise), statement_names(exercise)
    of_notebook, pasted = with_pasted_pictures("" if names else notebook_text(exercise), exercise)

    def locate(target: str) -> str | None:
        name = unquote(target).removeprefix("./")
        if name in pasted:
            kind = name.rpartition(".")[2].replace("svg", "svg+xml")
            return f"data:image/{kind};base64,{base64.b64encode(pasted[name]).decode()}"
        return f"{address}/{quote(name)}" if name in files else None

    def document(name: str, text: str) -> Markup:
        suffix = PurePosixPath(name).suffix.lower()
        if suffix not in (*MARKDOWN, *_PLAIN_TEXT):
            link = Markup('<p><a class="button" href="{}" download>{}</a></p>')
            return link.format(locate(quote(name)), _("Open {file}").format(file=name))
        text = _naming_the_tabs(exercise, text) if has_tabs else text
        if suffix in MARKDOWN:
            return as_html(text, locate)
        return Markup('<pre class="plain">{}</pre>').format(text)

    if names:
        return Markup("").join(document(name, decode(files[name])) for name in names)
    return document("statement.md", of_notebook)


def notebook_text(exercise: Exercise) -> str:
    """The Markdown cells of the notebooks that students start from."""
    notebooks = (n.template for n in exercise.notebooks.values() if n.is_handed_out and n.template)
    cells = (cell for notebook in notebooks for cell in read_cells(decode(notebook)))
    return "\n\n".join(cell.source for cell in cells if cell.kind == "markdown")


def _naming_the_tabs(exercise: Exercise, text: str) -> str:
    """Names a notebook's two tabs in its place: one for its code, one for its written answers."""
    for script, notebook in exercise.notebooks.items():
        if notebook.prose:
            where = _("Write your answer in `{file}`.").format(file=notebook.prose)
            for invitation in _invitations(notebook):
                text = text.replace(invitation, where)
        text = re.sub(rf"(?<![\w/.-]){re.escape(notebook.name)}\b", script, text)
    return text


def _invitations(notebook: ExerciseNotebook) -> list[str]:
    """What Bareme writes in a statement to ask for an answer in words."""
    found = []
    for code in LANGUAGES:
        with speaking(code):
            found.append(_("*Write your answer here.*"))
            found.append(_("Write your answer in `{file}`.").format(file=notebook.name))
    return found
