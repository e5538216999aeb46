"""The arguments of the theme's editor that change a verdict."""

import re

from bareme.exercises.importers.pyodide.page import Page
from bareme.exercises.importers.sketch import Sketch
from bareme.source_text.constructs.uses import CONSTRUCTS
from bareme.support.i18n import _

_SAME_WORD = ("for", "while", "if", "in", "lambda", "try", "with", "yield", "break", "class")
_KEYWORDS = {word: word for word in (*_SAME_WORD, "global")} | {"for_comp": "comprehension"}


def preloaded(page: Page) -> str:
    """The imports that `WHITE` makes for the student."""
    modules = _listed(page.settings.get("WHITE") or "")
    return "".join(f"import {name}\n" for name in modules if name.isidentifier())


def add_rules(sketch: Sketch, page: Page) -> None:
    """Forbids what `SANS` lists: functions, modules and `.methods`, then keywords after `AST:`. It
    also tells of the arguments that are left out."""
    names, _mark, keywords = (page.settings.get("SANS") or "").partition("AST:")
    constructs = {name: name.lstrip(".") for name in _listed(names)}
    constructs = {name: "" if plain in CONSTRUCTS else plain for name, plain in constructs.items()}
    constructs |= {word: _KEYWORDS.get(word, "") for word in _listed(keywords)}
    for question in sketch.definition.questions.values():
        question.forbid = list(dict.fromkeys(filter(None, constructs.values())))
    if others := [name for name, construct in constructs.items() if not construct]:
        message = _("The page forbids {names}, which Bareme cannot check.")
        sketch.leave_out(message.format(names=", ".join(f"`{name}`" for name in others)))
    lost = [name for name in ("SANS", "WHITE") if page.settings.get(name, "") is None]
    if page.settings.get("REC_LIMIT", "-1") != "-1":
        lost.append("REC_LIMIT")
    for name in lost:
        sketch.leave_out(_("The editor's argument `{name}` is left out.").format(name=name))
    if len(page.scripts) > 1:
        message = _("The editor puts several files together ({names}). Each is imported alone.")
        sketch.leave_out(message.format(names=", ".join(page.scripts)))


def _listed(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)
