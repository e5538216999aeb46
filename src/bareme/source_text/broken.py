"""Why some Python cannot be run: a syntax error, or a limit of ours."""

from typing import NamedTuple

from bareme.source_text.lexing import has_more_tokens
from bareme.source_text.syntax import TooDeep, syntax_error
from bareme.support.i18n import _

MAX_TOKENS = 400_000
"""About 30,000 ordinary lines. Parsing takes about 1 kB a token, in the grader's own process."""


class Broken(NamedTuple):
    """A part of a file that was set aside, with the line and the message of its error.

    `name` is that of a function, a `Class.method` or a class, or `*` for the whole file. When the
    cause is a limit of ours and no mistake of the student's, `limit` is a sentence that names it.
    """

    line: int
    error: str
    name: str
    limit: str = ""


def too_long(text: str) -> Broken | None:
    """Refuse a file that has too many tokens. It is quick, so ask it before compiling the text."""
    if not has_more_tokens(text, MAX_TOKENS):
        return None
    limit = _("The file is over the limit of {count} names, values and signs.")
    return Broken(1, "too long", "*", limit=limit.format(count=MAX_TOKENS))


def whole_file(text: str) -> Broken | None:
    """Why the file does not compile as it is, if it does not."""
    if refusal := too_long(text):
        return refusal
    error = syntax_error(text)
    return explained(error, "*") if error else None


def explained(error: SyntaxError, name: str) -> Broken:
    if isinstance(error, TooDeep):
        limit = _("The code is nested or chained more deeply than Python can compile here.")
        return Broken(1, error.msg, name, limit=limit)
    return Broken(error.lineno or 1, error.msg, name)
