"""A teacher's Markdown, with its formulas and its HTML, as a page that runs and fetches nothing."""

import html
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

Locate = Callable[[str], str | None]
"""From an address in the text to that of the site's own copy, if it has one."""

_MATHML = set(
    """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover""".split()
)
_MATHML_ATTRIBUTES = set(
    """accent accentunder columnspan depth display displaystyle form height largeop linethickness
    lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy symmetric
    voffset width""".split()
)
_TAGS = nh3.ALLOWED_TAGS | _MATHML | {"big", "font", "section", "tfoot"}
_DROPPED = {"script", "style"}
_EMBEDDING = {"img", "iframe", "video", "audio", "source", "embed"}
_ATTRIBUTES = (
    nh3.ALLOWED_ATTRIBUTES
    | dict.fromkeys(_MATHML, _MATHML_ATTRIBUTES)
    | {"*": {"align", "style", "title"}, "details": {"open"}, "font": {"color"}}
)
_STYLES = set(
    """background-color border border-bottom border-left border-radius border-right border-top color
    font-size font-style font-weight justify-items math-depth padding padding-left padding-right
    text-align text-decoration width""".split()
)
_BOXES = {"alert", "alert-danger", "alert-success", "alert-warning"}  # Jupyter's
_MACROS = {"mbox": r"\text{#1}"} | {letter: rf"\mathbb{{{letter}}}" for letter in "NZQRC"}

_TAG = re.compile(r"""<(/?)([A-Za-z][\w-]*)((?:"[^"]*"|'[^']*'|[^<>])*+)>""")
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_FORMULA_IN_HTML = re.compile(
    r"(?s)<(pre|code|script|style)\b.*?</\1>|<[a-zA-Z][^<>$]*>"
    r"|(?P<sign>\$\$?)(?P<latex>(?:(?!</)[^$])+)(?P=sign)(?!\d)"
)


def as_html(markdown: str, locate: Locate) -> Markup:
    page = _TAG.sub(lambda tag: _adapted(tag, locate), _parser().render(markdown))

    def checked(_tag: str, attribute: str, value: str) -> str | None:
        if attribute != "href":
            return value
        # An anchor would choose another exercise.
        return None if value.lower().lstrip().startswith(("#", "data:")) else locate(value) or value

    cleaned = nh3.clean(
        page,
        tags=_TAGS,
        clean_content_tags=_DROPPED,
        attributes=_ATTRIBUTES,
        attribute_filter=checked,
        filter_style_properties=_STYLES,
        allowed_classes={"div": _BOXES},
        url_schemes={"http", "https", "mailto", "data"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return Markup(cleaned)


def _adapted(tag: re.Match[str], locate: Locate) -> str:
    """A tag as the page may have it. What is no tag, such as `<class 'int'>` or `<name>`, is meant
    to be read. So is a picture that is nowhere, unless words stand for it."""
    is_closing, name = bool(tag[1]), tag[2].lower()
    if name in _EMBEDDING:
        pairs = _ATTRIBUTE.findall(tag[3])
        attributes = {key.lower(): html.unescape("".join(value)) for key, *value in pairs}
        shown = "" if is_closing else _embedded(name, attributes, locate)
        return shown or (html.escape(tag[0]) if name == "img" else "")
    return tag[0] if name in _TAGS | _DROPPED else html.escape(tag[0])


def _embedded(name: str, attributes: dict[str, str], locate: Locate) -> str:
    source, words = attributes.get("src", ""), attributes.get("alt", "")
    own = source if source.startswith("data:image/") else locate(source)
    if name == "img" and own:
        kept = {key: attributes[key] for key in ("alt", "title", "width") if key in attributes}
        pairs = (f' {key}="{html.escape(value)}"' for key, value in (kept | {"src": own}).items())
        return f"<img{''.join(pairs)}>"
    if re.match(r"(?i)(https?:)?//", source):
        # Showing it would tell another host who reads the page: the student may choose to.
        return f'<a href="{html.escape(source)}">{html.escape(words or source)}</a>'
    return html.escape(words)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    parser.use(amsmath_plugin)
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(rule, _render_formula)
    parser.add_render_rule("html_block", _render_html)
    return parser


def _render_formula(_renderer: Any, tokens: Sequence[Token], index: int, *_rest: Any) -> str:
    token = tokens[index]
    return _formula(token.content, is_block=token.type != "math_inline")


def _render_html(_renderer: Any, tokens: Sequence[Token], index: int, *_rest: Any) -> str:
    """Renders the formulas in a block of HTML, as Jupyter does and Markdown does not."""

    def rendered(found: re.Match[str]) -> str:
        if not found["latex"]:
            return found[0]
        return _formula(html.unescape(found["latex"]), is_block=found["sign"] == "$$")

    return _FORMULA_IN_HTML.sub(rendered, tokens[index].content)


def _formula(latex: str, *, is_block: bool) -> str:
    """A formula as MathML, or as it was typed if it cannot be read."""
    is_spaced_prose = latex != latex.strip() and re.search(r"[^\W\d]{2}", latex)
    if is_spaced_prose and not is_block and not re.search(r"[\\^_=(]", latex):
        return html.escape(f"${latex}$")  # between two prices: "5 $ or 10 $"
    try:
        return LatexToMathML(macros=_MACROS).convert_with_local_state(latex, displaystyle=is_block)
    except LatexError:
        return f"<code>{html.escape(latex.strip())}</code>"
