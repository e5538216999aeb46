"""The files that a student opens in the page."""

import io
import json
import zipfile
import zlib

import pytest

from bareme.kit.archive import zipped
from bareme.kit.site.browser.reading import OpenedText, read_files

NOTEBOOK = {"cells": [{"cell_type": "code", "source": ["%matplotlib inline\n", "x = 1"]}]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_text_is_read_as_windows_editors_save_it(encoding):
    assert read_files([("a.py", "é = 1\r\n".encode(encoding))]) == (
        [OpenedText("a.py", "é = 1\n")],
        [],
    )


def test_a_notebook_becomes_a_program():
    [(name, text, *_rest)], _refusals = read_files([("tp.ipynb", json.dumps(NOTEBOOK).encode())])
    names = {}
    exec(text, names)
    assert (name, names["x"]) == ("tp.py", 1)


def test_a_zip_gives_only_its_text_files():
    files = {"ex/a.py": b"a", "ex/a.png": b"\x89PNG\0\0", "__MACOSX/a.py": b"", "graders/t.py": b""}
    [text], refusals = read_files([("work.zip", zipped(files))])
    assert (text.path, text.content, refusals) == ("ex/a.py", "a", [])


def test_a_notebook_in_a_zip_gives_its_code_its_words_and_the_files_that_it_writes():
    cells = [("markdown", "Because."), ("code", "x = 1"), ("code", "%%writefile a.txt\nsaid")]
    data = json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})
    files = {"ex/tp.ipynb": data.encode(), "ex/whole.ipynb": data.encode(), "bad.ipynb": b"{"}
    texts, refusals = read_files([("work.zip", zipped(files))], tabs=["whole.ipynb"])
    assert {text.path: text.content for text in texts} == {
        "ex/tp.py": "x = 1\n",
        "ex/tp.md": "Because.",
        "ex/a.txt": "said\n",
        "ex/whole.ipynb": data,
    }
    assert refusals == ["bad.ipynb was not opened: it is a damaged notebook."]


def test_a_template_that_was_edited_inside_its_zip_is_work():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in {"blank.py": "...", "edited.py": "x = 1"}.items():
            member = zipfile.ZipInfo(name)
            member.comment = b"template %d" % zlib.crc32(b"...")
            archive.writestr(member, text)
    texts, _refusals = read_files([("work.zip", data.getvalue())])
    assert [text.is_template for text in texts] == [True, False]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", zipped({"a": b"a"}), "it is not a text file"),
        ("a.zip", b"PK", "this zip is damaged, or has a password"),
        ("a.zip", zipped({}), "it holds no text file"),
        ("a.ipynb", b"{", "it is a damaged notebook"),
        ("a.csv", b"1" * 1_000_001, "it is too large for this page"),
        ("a.mp4", None, "it is too large for this page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_opened_says_why_and_the_others_open(name, data, cause):
    texts, refusals = read_files([(name, data), ("b.py", b"b")])
    assert (texts, refusals) == ([OpenedText("b.py", "b")], [f"{name} was not opened: {cause}."])
