"""A fix as the teacher reads it: a sentence for each edit, a diff, and what it has in common with
other students' fixes."""

import keyword
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from bareme.classwork.review.near_misses.candidates import Candidate
from bareme.classwork.review.near_misses.edits import Kind, TextEdit, scopes
from bareme.classwork.review.punctuation import split_comment
from bareme.model.review import DiffLine, Hunk
from bareme.model.submission import SourceFile
from bareme.source_text.syntax import parse_or_empty
from bareme.support.i18n import _
from bareme.support.text import abridged, margin_of

_CONTEXT = 2  # lines
_LONGEST_QUOTE = 80
_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^]+|\S")
_SIGNS = ("colon", "bracket", "spelling", "comparison", "operator", "value")


class Fix(Struct):
    """A near miss in words. Two fixes with the same `gist` differ only in names and layout."""

    question: str
    file: str
    text: str
    edits: list[str]
    hunks: list[Hunk]
    title: str
    gist: str


def worded(question: str, candidate: Candidate, source: SourceFile) -> Fix:
    variables = {
        name for scope in scopes(parse_or_empty(candidate.runnable)) for name in scope.roles
    }
    sentences, gists = [], []
    for edit, text in candidate.changes:
        sentences.append(_sentence(edit, text))
        gists.append(_gist(edit, text, variables - {"self"}))
    kinds = sorted({edit.kind for edit, _text in candidate.changes})
    title = " + ".join(_titles()[kind] for kind in kinds)
    hunks = list(_hunks(source, candidate.text))
    return Fix(
        question, candidate.file, candidate.text, sentences, hunks, title, repr(sorted(gists))
    )


def _titles() -> dict[Kind, str]:
    return {
        "colon": _("A colon"),
        "bracket": _("A bracket or a quote"),
        "spelling": _("A slip of syntax"),
        "indentation": _("An indentation"),
        "comparison": _("A comparison"),
        "operator": _("An operator or a keyword"),
        "bound": _("A bound that is off by one"),
        "value": _("A wrong value"),
        "name": _("A wrong name"),
        "print": _("print and return mixed up"),
        "return": _("A missing return"),
        "empty_case": _("A missing special case"),
        "expression": _("A wrong expression"),
        "missing_line": _("A missing line"),
        "extra_line": _("A line too many"),
        "order": _("Something in the wrong place"),
    }


def _lines_around(edit: TextEdit, text: str) -> tuple[str, str]:
    """The whole lines that the edit touches, before and after."""
    start, end = text.rfind("\n", 0, edit.start) + 1, (text + "\n").index("\n", edit.end)
    return text[start:end], text[start : edit.start] + edit.new + text[edit.end : end]


def _code(lines: str) -> str:
    """Puts lines on one line, without their comments."""
    codes = (split_comment(line)[0].strip() for line in lines.split("\n"))
    return "\n".join(filter(None, codes)).replace(":\n", ": ").replace("\n", "; ")


def _quoted(lines: str) -> str:
    code = _code(lines)
    return abridged(code, _LONGEST_QUOTE)


def _sentence(edit: TextEdit, text: str) -> str:
    before, after = _lines_around(edit, text)
    old, new = edit.shown or (text[edit.start : edit.end], edit.new)
    if edit.kind == "indentation" and _code(before) == _code(after):
        pairs = zip(before.split("\n"), after.split("\n"), strict=False)
        old, new = next((pair for pair in pairs if pair[0] != pair[1]), (before, after))
        if len(margin_of(new).expandtabs()) > len(margin_of(old).expandtabs()):
            return _("Indent `{code}` more.").format(code=_quoted(new))
        return _("Indent `{code}` less.").format(code=_quoted(new))
    if edit.shown and old == new:
        return _("Move `{code}`.").format(code=_quoted(new))
    if not old.strip() and "\n" in new:
        return _("Add `{code}`.").format(code=_quoted(new))
    if not new.strip() and "\n" in old:
        return _("Remove `{code}`.").format(code=_quoted(old))
    if not edit.shown and (edit.kind in _SIGNS or not old.strip() or not new.strip()):
        old, new = before, after  # a sign alone would not say where
    return _("Write `{new}` instead of `{old}`.").format(old=_quoted(old), new=_quoted(new))


def _gist(edit: TextEdit, text: str, variables: set[str]) -> tuple[str, ...]:
    """Sums up an edit without the student's variable names, so that equal fixes can be grouped."""

    def anonymous(lines: str) -> list[str]:
        return ["_" if word in variables else word for word in _TOKEN.findall(_code(lines))]

    if edit.kind in ("empty_case", "print", "colon"):
        return (edit.kind,)
    old, new = map(anonymous, edit.shown or _lines_around(edit, text))
    if edit.kind in ("indentation", "order") and (edit.shown or old == new):
        is_longer = len(edit.new) > edit.end - edit.start  # indented, rather than dedented
        return edit.kind, str(is_longer), *filter(keyword.iskeyword, new[:1])
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    changed = (f"{old[i:j]}{new[k:m]}" for tag, i, j, k, m in steps if tag != "equal")
    return edit.kind, *changed


def _hunks(source: SourceFile, mended: str) -> Iterator[Hunk]:
    old, new = source.text.removesuffix("\n").split("\n"), mended.removesuffix("\n").split("\n")
    for steps in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(_CONTEXT):
        first_change = next(start for tag, start, *_rest in steps if tag != "equal")
        cell = source.locate(min(first_change + 1, len(old))).cell
        lines = []
        for tag, start, end, new_start, new_end in steps:
            for index in range(start, end):
                place = source.locate(index + 1)
                if tag != "equal":
                    lines.append(DiffLine("removed", old[index], place.line))
                elif place.cell == cell:
                    lines.append(DiffLine("kept", old[index], place.line))
            if tag != "equal":
                lines += (DiffLine("added", line) for line in new[new_start:new_end])
        yield Hunk(source.origin, lines, cell)
