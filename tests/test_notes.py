"""The catalogue of notes is the only maker of notes, and the docs show it."""

import re
from pathlib import Path

import bareme
from bareme.model.notes import NoteKind
from tools import generated

SOURCES = {path: path.read_text("utf-8") for path in Path(bareme.__file__).parent.rglob("*.py")}


def test_no_note_is_made_outside_the_catalogue():
    makers = [path for path, text in SOURCES.items() if re.search(r"(?<!class )\bNote\(", text)]
    assert [path.parts[-2:] for path in makers] == [("model", "notes.py")]


def test_every_kind_is_used_and_has_its_own_code():
    used = set(re.findall(r"NoteKind\.([A-Z_]+)", "".join(SOURCES.values())))
    assert used == {kind.name for kind in NoteKind}
    assert len({kind.code for kind in NoteKind}) == len(used)


def test_the_generated_pages_are_up_to_date():
    for path, text in generated.pages().items():
        assert path.read_text("utf-8") == text, "run tools/generated.py"
