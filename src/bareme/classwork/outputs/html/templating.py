"""The templates and style that the static pages and the app share. Every value is escaped."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from bareme.classwork.outputs.feedback import explanation_of
from bareme.classwork.outputs.html.anchors import line_anchor, names_a_definition, student_anchor
from bareme.classwork.outputs.html.findings import side
from bareme.model.display import show_location, show_number
from bareme.model.svg import svg_text
from bareme.support.i18n import _, language, ngettext
from bareme.support.text import printable

TEMPLATES = Path(__file__).parent / "templates"
_CODE_BLOCK = re.compile(r"(?:^|\n)```\w*\n(.*?)\n```(?:\n|$)", re.DOTALL)
_CODE_SPAN = re.compile(r"(?<!`)(`+)([^`\n]+)\1(?!`)")


@cache
def asset(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


@cache
def environment(*folders: Path) -> jinja2.Environment:
    """Finds the templates in `folders`, then the shared ones."""
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # folding constants would freeze the first language's numbers
        undefined=jinja2.StrictUndefined,
    )
    made.globals.update(
        _=_, ngettext=ngettext, side=side, line_anchor=line_anchor, student_anchor=student_anchor
    )
    made.globals.update(svg=svg_text, explanation_of=explanation_of)
    made.filters.update(number=show_number, place=show_location, prose=prose)
    made.tests.update(definition=names_a_definition)
    return made


def prose(text: str) -> Markup:
    """Text with what is between backticks set as code."""
    pieces = _CODE_BLOCK.split(str(escape(text)))
    pieces[::2] = (_CODE_SPAN.sub(r"<code>\2</code>", piece) for piece in pieces[::2])
    pieces[1::2] = (f'<code class="block">{piece}</code>' for piece in pieces[1::2])
    return Markup("".join(pieces))


def opening(title: str, *sheets: str, script: str = "") -> str:
    """A static page up to its body. Its policy forbids every request, and any script but the one
    named, which `closing` adds."""
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    if script:
        digest = hashlib.sha256(asset(script).encode()).digest()
        policy += f"; script-src 'sha256-{base64.b64encode(digest).decode()}'"
    style = "".join(map(asset, ("base.css", *sheets)))
    return (
        f'<!doctype html>\n<html lang="{language()}"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{escape(printable(title))}</title>\n"
        f"<style>\n{style}</style></head><body>\n"
    )


def closing(script: str = "") -> str:
    return (f"<script>{asset(script)}</script>" if script else "") + "</body></html>\n"
