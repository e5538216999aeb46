"""All that students may have read from the teacher, as plain text."""

import html
import re
from collections.abc import Iterator

from bareme.model.exercise import Exercise, is_text
from bareme.model.paths import is_derived
from bareme.source_text.notebooks import DamagedNotebook, read_cells
from bareme.support.decoding import decode

_DATA = (".csv", ".tsv", ".json", ".svg", ".pdf")
_MOST_CHARACTERS = 1_000_000
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_LINE_BREAK = re.compile(r"(?i)<(?:br|/?(?:p|pre|div|li|tr))\b[^<>]*>")


def teachers_texts(exercise: Exercise) -> Iterator[str]:
    """Yields the texts up to a total size, shortest first, so that only a huge one is cut short."""
    room = _MOST_CHARACTERS
    texts = [*(_plain(name, data) for name, data in _files(exercise)), *_hints(exercise)]
    for text in sorted(dict.fromkeys(texts), key=len):
        yield text[:room]
        room = max(room - len(text), 0)


def _files(exercise: Exercise) -> Iterator[tuple[str, bytes]]:
    yield from exercise.template.items()
    for notebook in exercise.notebooks.values():
        yield notebook.name, notebook.template
    for name, data in exercise.grader.items():
        is_statement = name.lower().startswith("statement") or name.endswith(".md")
        if is_statement or (name in exercise.test_files and not is_derived(name)):
            yield name, data


def _hints(exercise: Exercise) -> Iterator[str]:
    for check in exercise.definition.checks.values():
        yield from [check.hint] if isinstance(check.hint, str) else check.hint.values()


def _plain(name: str, data: bytes) -> str:
    name = name.lower()
    if name.endswith(_DATA) or not is_text(data):
        return ""
    text = decode(data)
    if name.endswith((".html", ".htm")):
        return html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", text)))
    if name.endswith(".ipynb"):
        try:
            return "\n\n".join(cell.source for cell in read_cells(text))
        except DamagedNotebook:
            return ""
    return text
