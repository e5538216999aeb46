"""The text that a student typed into Moodle or Canvas, which comes as a web page."""

import html
import re

NAMES = ("onlinetext.html", "texteenligne.html", "text.html")

_TAG = re.compile(r"<(/?)([a-zA-Z!][^\s<>/]*)(?:[\s/][^<>]*)?>")
_UNSEEN = {"title", "style", "script"}
_BLOCKS = {"p", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}


def page_text(page: str) -> str:
    """The text of a web page. Headings become `#` lines, which suit Markdown and Python."""
    pieces = _TAG.split(page)
    text = [pieces[0]]
    for closing, name, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        tag = name.lower()
        if tag == "br" or tag in _BLOCKS:
            heading = tag[0] == "h" and not closing
            text.append("\n" + ("#" * int(tag[1]) + " " if heading else ""))
        if closing or tag not in _UNSEEN:
            text.append(after)
    # The bound keeps an absurdly long number in a character reference from raising.
    plain = re.sub(r"&#?\w{1,10};", lambda m: html.unescape(m[0]), "".join(text))
    return plain.replace("\u00a0", " ").strip("\n")
