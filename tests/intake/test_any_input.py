"""Whatever they are given, the readers raise only the errors that they declare."""

import gzip
import io
import json
import random
import zipfile
from contextlib import suppress

import pytest
from intake.intake_samples import CLEAN, SHAPES, notebook, ods, tarred, under, xlsx, zipped

from bareme.classwork.intake import find_submissions, read_submission
from bareme.classwork.results.spreadsheets.roster import read_roster
from bareme.source_text import notebooks
from bareme.support.errors import UserError

SEEDS = range(100)
PIECES = [b"\0", b"\xff\xff\xff\xff", b'"', b"\n", b",", b";", b"{", b"]", b"\\", b"../", b"9" * 30]
CLASS = under("ann", CLEAN) | under("bob", CLEAN)
WORKSHEET = b"""Identifier,Full name,Status,Group,Grade,Maximum Grade,Can change,Date,Date,Comments
Participant 1,Ann Lee,Submitted - 2 days late,ann,,20.00,Yes,-,-,
Participant 2,"Ray, Bob",Submitted,ann,1.00,20.00,Yes,-,-,"Two
lines"
"""


def damaged(data, seed):
    """A few bytes changed, inserted, dropped or repeated."""
    chance, data = random.Random(seed), bytearray(data)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        piece = chance.choice([chance.randbytes(1), chance.choice(PIECES), data[start:][:40], b""])
        data[start : start + chance.choice([0, len(piece), len(piece), 20])] = piece
    return bytes(data)


def damaged_inside(data, seed):
    """A sound zip, one member of which is damaged."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = random.Random(seed).choice(sorted(files))
    return zipped(files | {name: damaged(files[name], seed)})


def any_json(chance, depth=0):
    keys = ["cells", "worksheets", "cell_type", "source", "input", "metadata", "outputs"]
    lines = ["code", "%%writefile ", "%%writefile -a x.py\n", "%time ", "!\\\n", "'''", "\ud800"]
    kind = chance.randrange(4 if depth < 4 else 2)
    if kind < 2:
        return chance.choice(lines if kind else [None, 1, True, ""])
    items = [any_json(chance, depth + 1) for _ in range(chance.randrange(4))]
    return items if kind == 2 else {chance.choice(keys): item for item in items}


def test_any_json_is_a_notebook_or_a_damaged_one():
    read = 0
    for seed in SEEDS:
        chance = random.Random(seed)
        cell = {"cell_type": "code", "source": any_json(chance, 3), "outputs": any_json(chance)}
        for value in (any_json(chance), {"cells": [cell, cell]}):
            with suppress(notebooks.DamagedNotebook):
                _files, cells = notebooks.written_files(notebooks.read_cells(json.dumps(value)))
                notebooks.as_script(cells).text.encode()
                read += 1
    assert 0 < read < 2 * len(SEEDS)


SUBMISSIONS = {
    "dm.ipynb": lambda seed: damaged(notebook("md:# 1", "%time x = 1", SHAPES).encode(), seed),
    "tp.zip": lambda seed: damaged(zipped(CLEAN), seed),
    "tp.tar": lambda seed: damaged(tarred(CLEAN, "").rstrip(b"\0"), seed) + bytes(2048),
    "tp.tar.xz": lambda seed: damaged(tarred(CLEAN, "xz"), seed),
    "tp.tgz": lambda seed: gzip.compress(damaged(tarred(under("é", CLEAN), ""), seed)),
}


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_a_damaged_submission_is_read_or_explained(tmp_path, tiny, name):
    for seed in SEEDS:
        (tmp_path / name).write_bytes(SUBMISSIONS[name](seed))
        submission = read_submission(tmp_path / name, tiny)
        has_files = any(work.files for work in submission.work.values())
        assert has_files or any(note.attention for note in submission.notes), seed


@pytest.mark.parametrize("data", [zipped(CLASS), tarred(CLASS, "")], ids=["zip", "tar"])
def test_a_damaged_class_is_read_or_refused(tmp_path, tiny, data):
    refused = 0
    for seed in SEEDS:
        (tmp_path / "class.zip").write_bytes(damaged(data, seed))
        try:
            intake = find_submissions(tmp_path / "class.zip", tiny)
        except UserError:
            refused += 1
            continue
        with intake:
            assert all(entry.read().work for entry in intake.entries), seed
    assert 0 < refused < len(SEEDS)


@pytest.mark.parametrize(
    ("data", "damage"),
    [
        (WORKSHEET, damaged),
        (b"A,B,C,D,E,F,G,H,I,J" + WORKSHEET[WORKSHEET.index(b"\n") :], damaged),
        (b"Class list\n\nLee;Ann\nRay;Bob\n", damaged),
        (xlsx(), damaged),
        (xlsx(), damaged_inside),
        (ods(), damaged_inside),
    ],
    ids=["worksheet", "foreign worksheet", "bare", "xlsx", "inside xlsx", "inside ods"],
)
def test_a_damaged_class_list_is_read_or_refused(tmp_path, data, damage):
    for seed in SEEDS:
        (tmp_path / "list").write_bytes(damage(data, seed))
        with suppress(UserError):
            assert all(entry.name for entry in read_roster(tmp_path / "list").entries), seed
