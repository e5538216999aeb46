"""A messy class of 35, as each platform exports it, through `bareme grade` to grades.csv."""

import csv
import json
import unicodedata
from itertools import cycle, product
from typing import NamedTuple

import pytest
from courses import bareme
from intake.intake_samples import (
    PDF,
    RAR,
    SHAPES,
    SHAPES_TEMPLATE,
    SHAPES_WRONG,
    STACK,
    encrypted,
    notebook,
    under,
    zipped,
)

FULL, WAITING, NOTHING = (2, 1, 1), (None, None, None), (0, 0, 0)
BOTH = SHAPES + "\n\n" + STACK
PAIR = {"shapes.py": SHAPES, "stack.py": STACK}


class Case(NamedTuple):
    """`marks` are those of area, label and order."""

    files: dict
    marks: tuple = FULL
    flagged: bool = False


ONE_FILE = [
    Case({"dm.py": BOTH}),
    Case({"dm.py": BOTH.encode("utf-8-sig")}),
    Case({"dm.py": BOTH.encode("utf-16")}),
    Case({"dm.py": BOTH.encode("utf-16-le")}),
    Case({"dm.py": ("# coding: cp1252\n" + BOTH).encode("cp1252")}),
    Case({"dm.py": BOTH.replace("\n", "\r\n").encode("cp1252")}),
    Case({"dm.py": BOTH.replace("\n", "\r")}),
    Case({"dm.py": BOTH.replace("    ", "\u00a0" * 4)}),
    Case({"dm.ipynb": notebook("md:# DM", "%pip install x\n!ls", SHAPES_WRONG, STACK, SHAPES)}),
    Case({"dm.ipynb": notebook("def area(a, b)\n    return 0", STACK, SHAPES)}),
    Case({"dm.ipynb": notebook(SHAPES, STACK, "def area(a, b)\n    return 0")}, (0, 1, 1), True),
    Case({"dm.py": SHAPES_WRONG + STACK}, (0, 1, 1)),
    Case({"dm.py": SHAPES}, (2, 1, 0)),
    Case({"dm.py": BOTH.replace('"côté "', "“côté ”")}, (2, 0, 1), flagged=True),
    Case({"dm.py": ""}, NOTHING, flagged=True),
    Case({"dm.py": "print('Bonjour')\n"}, WAITING, flagged=True),
    Case({"dm.ipynb": notebook(BOTH)[:-20]}, WAITING, flagged=True),
]
CLUTTER = ["__MACOSX/._shapes.py", "__pycache__/shapes.pyc", "venv/pyvenv.cfg", "venv/lib/stack.py"]
SEVERAL_FILES = [
    Case(PAIR),
    Case({"Shapes.PY": SHAPES, "stack (1).py": STACK}),
    Case({"shapes.py.txt": SHAPES, "ma pile [é].py": STACK}),
    Case({"shapes.py": SHAPES_TEMPLATE, "shapes (2).py": SHAPES, "stack.py": STACK}),
    Case({"tp.zip": zipped(under("Mon TP (é)", PAIR | dict.fromkeys(CLUTTER, "x")), "cp850")}),
    Case({"tp.zip": zipped({"tp/again.zip": zipped(PAIR)})}),
    Case({"tp.zip": zipped(PAIR | {"shapes.py": "from lib.geo import *", "lib/geo.py": SHAPES})}),
    Case({"shapes.py": "from geo import *\n", "geo.py": SHAPES, "stack.py": STACK}),
    Case(PAIR | {"random.py": "raise SystemExit", "conftest.py": "raise SystemExit"}),
    Case({"shapes.py": SHAPES_TEMPLATE}, NOTHING, flagged=True),
    Case(PAIR | {"shapes (1).py": SHAPES_WRONG}, (None, None, 1), flagged=True),
    Case({"devoir.pdf": PDF}, WAITING, flagged=True),
    Case({"devoir.rar": RAR}, WAITING, flagged=True),
    Case({"tp.zip": zipped(PAIR)[:50]}, WAITING, flagged=True),
    Case({"tp.zip": encrypted(PAIR)}, WAITING, flagged=True),
    Case({"tp.zip": zipped({"dm.py": b"#" * 20_000_000})}, WAITING, flagged=True),
]
FIRST_NAMES = ["Léa", "Jean-Noël", "Zoé", "Ali", "Éloïse"]
SURNAMES = ["Martin", "N'Diaye", "Le Goff", "Müller", "Wu", "François", "Martin"]  # namesakes
NAMES = list(product(FIRST_NAMES, SURNAMES))


def slug(name):
    return "".join(c for c in unicodedata.normalize("NFD", name.lower()) if "a" <= c <= "z")


def capytale():
    files = {"consigne.html": "<p>DM</p>", "outils_tp.py": "N = 3\n", "drawing.py": "", "d.csv": ""}
    report, expected = ["Archive créée le 01/02/2026 10:00:00", ""], {}
    for number, ((first, last), case) in enumerate(zip(NAMES, cycle(ONE_FILE)), 1):
        id = f"{slug(last)}_{slug(first)}"
        id += "(1)" if id in expected else ""
        [(name, content)] = case.files.items()
        files[name.replace("dm", id)] = content
        report.append(f"{number}/35 {first} {last} (TG2) : rendu")
        expected[id] = (f"{first} {last}", case)
    return zipped(files | {"rapport.txt": "\r\n".join(report)}), expected


def moodle(joint, form="NFC", encoding=None):
    files, expected = {}, {}
    for number, (name, case) in enumerate(zip(NAMES, cycle(SEVERAL_FILES + ONE_FILE)), 101):
        id = f"{' '.join(name)}_{number}"
        prefix = unicodedata.normalize(form, f"{id}_assignsubmission_file{joint}")
        files |= {prefix + file: content for file, content in case.files.items()}
        expected[id] = (" ".join(name), case)
    return zipped(files, encoding), expected


def canvas():
    files, expected = {}, {}
    for number, (name, case) in enumerate(zip(NAMES, cycle(SEVERAL_FILES + ONE_FILE)), 101):
        who, late = slug(name[1] + name[0]), "_LATE" * (number % 4 == 0)
        for file, content in case.files.items():
            uploaded = (
                file.replace(".py", "-1.py") if number % 3 == 0 and "geo" not in file else file
            )
            files[f"{who}{late}_{number}_{9000 + len(files)}_{uploaded}"] = content
        expected[f"{who}_{number}"] = (who, case)
    return zipped(files), expected


PLATFORMS = {
    "capytale": capytale,
    "moodle 4": lambda: moodle("/", form="NFD"),
    "moodle 3": lambda: moodle("_/", encoding="cp850"),
    "moodle without folders": lambda: moodle("_"),
    "canvas": canvas,
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_from_the_download_to_the_gradebook(tmp_path, tiny_course, platform):
    download, expected = PLATFORMS[platform]()
    source, out = tmp_path / "download.zip", tmp_path / "out"
    source.write_bytes(download)
    command = ["grade", source, "--course", tiny_course, "--out", out, "--lang", "en"]
    run = bareme(*command)
    assert run.returncode == 0, run.stderr
    assert source.read_bytes() == download

    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = ["shapes.area", "shapes.label", "stack.order"]
    gradebook = {
        row["student"]: (row["name"], tuple(float(row[c]) if row[c] else None for c in columns))
        for row in rows
    }
    assert len(rows) == 35
    assert gradebook == {id: (name, case.marks) for id, (name, case) in expected.items()}
    for id, (_name, case) in expected.items():
        notes = json.loads((out / "students" / f"{id}.json").read_bytes())["notes"]
        assert any(note.get("attention") for note in notes) == case.flagged, id
