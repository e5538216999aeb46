"""A tiny course, its answers, and ways to pack them as students and platforms do."""

import io
import json
import tarfile
import zipfile
from datetime import datetime
from pathlib import Path

import xlsxwriter

SHAPES = '''def area(width, height):
    """Aire d'un carré étiré."""
    return width * height


def label(side):
    return "côté " + str(side)
'''
SHAPES_WRONG = SHAPES.replace("width * height", "width + height")
SHAPES_TEMPLATE = "def area(width, height):\n    ...\n\n\ndef label(side):\n    ...\n"
STACK = """class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()
"""
STACK_TEMPLATE = """class Stack:
    def push(self, item):
        ...

    def pop(self):
        ...
"""
STACK_TESTS = "from stack import Stack\n\nassert Stack().items == []\n"
WRITTEN = "## Question 1\n\nLast in, first out.\n"

COURSE = {
    "graders/shapes/exercise.toml": """title = "Shapes"
files = ["shapes.py"]
questions.area = { points = 2, defines = ["shapes.area"] }
questions.label = { points = 1, defines = ["shapes.label"] }
""",
    "graders/shapes/test_shapes.py": """import shapes

def test_area():
    assert shapes.area(2, 3) == 6

def test_label():
    assert shapes.label(2) == "côté 2"
""",
    "graders/stack/exercise.toml": """title = "Stack"
files = ["stack.py", "stack.md"]
questions.order = { points = 1, defines = ["stack.Stack.pop"] }
questions.why = { points = 1, rubric = "LIFO", answer = { file = "stack.md", label = "1" } }
""",
    "graders/stack/test_order.py": """from stack import Stack

def test_order():
    stack = Stack()
    stack.push(1)
    stack.push(2)
    assert stack.pop() == 2
""",
    "graders/stack/statement.md": "## Question 1\n\nWhich item comes out first?\n",
    "reference/shapes/shapes.py": SHAPES,
    "reference/stack/stack.py": STACK,
    "reference/stack/stack.md": WRITTEN,
    "student_template/shapes/shapes.py": SHAPES_TEMPLATE,
    "student_template/shapes/drawing.py": "def draw(shape):\n    print(shape)\n",
    "student_template/stack/stack.py": STACK_TEMPLATE,
    "student_template/stack/stack.md": "## Question 1\n\n<!-- Your answer. -->\n",
}
CLEAN = {"shapes.py": SHAPES, "stack.py": STACK, "stack.md": WRITTEN}
PDF = b"%PDF-1.7\n\x00\x01"
RAR = b"Rar!\x1a\x07\x00"


def write(root: Path, files: dict) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def under(folder: str, files: dict) -> dict:
    return {f"{folder}/{name}": content for name, content in files.items()}


class _LegacyInfo(zipfile.ZipInfo):
    """A name as old tools store it: in some encoding, with nothing to say which."""

    encoding = "cp850"

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.encoding), self.flag_bits & ~0x800  # "it is UTF-8"


def zipped(files: dict, encoding: str | None = None, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = name
            if isinstance(name, str):
                info = _LegacyInfo(name) if encoding else zipfile.ZipInfo(name)
            if encoding:
                info.encoding = encoding
            archive.writestr(info, content, method)
    return buffer.getvalue()


def tarred(files: dict, compression: str = "gz") -> bytes:
    """A content of None makes a link to a file outside."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            data = content.encode() if isinstance(content, str) else content or b""
            info.size = len(data)
            if content is None:
                info.type, info.linkname = tarfile.SYMTYPE, "../outside.py"
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def encrypted(files: dict) -> bytes:
    """A zip whose members are flagged as encrypted."""
    data = bytearray(zipped(files))
    start = 0
    while (start := data.find(b"PK\1\2", start) + 1) > 0:
        data[start + 7] |= 1
    return bytes(data)


def notebook(*cells: str) -> str:
    """A cell that starts with `md:` is Markdown."""
    return json.dumps(
        {
            "cells": [
                {
                    "cell_type": "markdown" if cell.startswith("md:") else "code",
                    "source": cell.removeprefix("md:").splitlines(keepends=True),
                }
                for cell in cells
            ],
            "nbformat": 4,
        }
    )


def texts(submission) -> dict:
    return {
        name: file.text for work in submission.work.values() for name, file in work.files.items()
    }


def doubts(submission) -> dict:
    return {name: why for work in submission.work.values() for name, why in work.doubts.items()}


def codes(notes, attention: bool | None = None) -> set:
    return {note.code for note in notes if attention in (None, note.attention)}


ROWS = [["Terminale"], [], ["Numéro", "Nom", "Prénom"], [42, "LEE", "Ann"], [7, "RAY", "Zoé"]]


def xlsx():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": datetime(2026, 1, 1)})  # the same bytes each time
        workbook.add_worksheet("Notice").write(0, 0, "Exported today")
        tab = workbook.add_worksheet("TG3")
        for index, row in enumerate(ROWS):
            tab.write_row(index, 1, row)
    return file.getvalue()


def ods():
    def cell(value):
        kind = f'float" office:value="{value}' if isinstance(value, int) else "string"
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}">{text}</table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in ROWS)
    table = f'<table:table table:name="TG3">{rows}</table:table>'
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
    }
    return zipped(files, method=zipfile.ZIP_STORED)
