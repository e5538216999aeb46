"""Code in colour, and Markdown as a page. Whatever the text holds, it stays text."""

from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers.python import PythonLexer
from pygments.lexers.sql import SqlLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from bareme.classwork.outputs.html.listing import plain

_MOST_PAINTED = 30_000  # characters; longer texts are shown plain, so that no page is slow
_COLOURS = {
    Comment: "remark",
    Keyword: "keyword",
    Operator.Word: "keyword",
    String: "string",
    Number: "number",
    Name.Function: "name",
    Name.Class: "name",
    Name.Builtin: "builtin",
}


def paint(name: str, text: str) -> list[str]:
    """The HTML of each line of a file."""
    lexer = _lexer(name.rpartition(".")[2].lower())
    if lexer is None or len(text) > _MOST_PAINTED:
        return plain(name, text)
    lines = [""]
    for _index, kind, value in lexer.get_tokens_unprocessed(text):
        colour = _colour(kind)
        pieces = [
            f'<span class="{colour}">{piece}</span>' if colour and piece else piece
            for piece in plain(name, value)
        ]
        lines[-1] += pieces[0]
        lines += pieces[1:]
    return lines


@cache
def _colour(kind: Any) -> str | None:
    return next((colour for family, colour in _COLOURS.items() if kind in family), None)


@cache
def _lexer(suffix: str) -> Lexer | None:
    if suffix in ("py", "pyw", "ipynb"):
        return PythonLexer()
    return SqlLexer() if suffix == "sql" else None


def markdown(text: str) -> Markup:
    """Markdown as HTML. Its own HTML, links and pictures are left as typed: nothing loads, and
    nothing leads out."""
    if len(text) > _MOST_PAINTED:
        return Markup("<pre>{}</pre>").format(escape(text))
    return Markup(_parser().render(text))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    parser.disable(["link", "image", "autolink", "reference"])
    parser.core.ruler.push("python_signs", _keep_python_signs)
    return parser


def _keep_python_signs(state: StateCore) -> None:
    """Undoes the emphasis that is really code: `__init__` is a name, and `2*x*y` a product."""
    for block in state.tokens:
        is_literal: list[bool] = []
        before = ""
        for token in block.children or []:
            if token.nesting == 1:
                is_literal.append(
                    "_" in token.markup or before[-1:].isalnum() or before[-1:] == ")"
                )
            if token.nesting and (is_literal[-1] if token.nesting == 1 else is_literal.pop()):
                token.type, token.content = "text", token.markup
            before = token.content
