"""Write the pages of the docs that are made from the code: `python tools/generated.py`."""

import json
from pathlib import Path

import msgspec

from bareme.model.notes import NoteKind
from bareme.model.report import Report

DOCS = Path(__file__).parents[1] / "docs"
_NOTES_HEADING = """\
# Note codes

A note in a report says what Bareme guessed, repaired or set aside. Its `message` is in the
language of the run, and may be reworded. Its `code` stays the same from one release to the next.

A *flag* asks the teacher to look, and has `attention`. A note of another kind has it too when an
answer waits because of it. A note *for the teacher* is left out of all that students get.

This page is made from `src/bareme/model/notes.py` by `python tools/generated.py`.

| Code | Meaning | Always |
|---|---|---|
"""


def schema_text() -> str:
    schema = msgspec.json.schema(Report)
    for model in schema["$defs"].values():
        if "description" in model:  # Python 3.13 dedents docstrings; earlier versions do not
            model["description"] = " ".join(model["description"].split())
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=2, ensure_ascii=False) + "\n"


def _note_row(kind: NoteKind) -> str:
    always = "A flag" if kind.attention else ""
    if kind.for_teacher:
        always += ", for the teacher"
    return f"| `{kind.code}` | {kind.meaning} | {always} |\n"


def pages() -> dict[Path, str]:
    return {
        DOCS / "report.schema.json": schema_text(),
        DOCS / "reference" / "note-codes.md": _NOTES_HEADING + "".join(map(_note_row, NoteKind)),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
