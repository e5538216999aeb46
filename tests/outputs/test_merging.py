"""Random turns of marking in Bareme and in a spreadsheet, checked against a dictionary."""

import csv
import io
import random

import pytest
from outputs.classroom import SUMS, member, publish, pupil, save, why

from bareme.classwork.results.marks import Mark, MarkEdit
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.classwork.results.store import Store

ALONE, TEAM = ["ada", "zoé", "007", "7", "=1+1", "Total", "-"], ["red one", "red two"]
IDS = [*ALONE, *TEAM]
CLASS = [pupil(id, answer=id) for id in ALONE] + [member(id, "Reds", answer="Ours") for id in TEAM]
ODD_WORDS = ["score", "```", "sep=;", "€", "a\u2028b", "a\x0cb", "a ,b", "total"]
SCORES = [None, 0, 0.5, 0.25, 1, 0.333333, 0.00001]
WORDS = [
    "",
    "Été",
    "5",
    "a, b",
    "a; b",
    'a "b',
    '"',
    "=A1",
    "'",
    "'=",
    "-",
    "漢",
    "a\nb",
    "|",
    "\t",
]
COLUMNS = ["student", "exercise", "question", "score", "comment"]


def any_mark(dice):
    return Mark(
        dice.choice(SCORES), " ".join(dice.choices(WORDS + ODD_WORDS, k=dice.randint(0, 2))).strip()
    )


def as_cell(text):
    return f"'{text}" if text.lstrip("'").lstrip().startswith(("=", "-")) and text != "-" else text


def spreadsheet_saves(path, marks, dice):
    """The whole file again, in any dialect and order, with a column of the teacher's own."""
    text, separator = io.StringIO(), dice.choice(",;\t")
    columns = [*COLUMNS, "seen"][: dice.choice([5, 6])]
    writer = csv.DictWriter(
        text, dice.sample(columns, len(columns)), delimiter=separator, extrasaction="ignore"
    )
    writer.writeheader()
    for id, mark in dice.sample(sorted(marks.items()), len(marks)):
        score = "" if mark.score is None else str(float(mark.score)).replace(".", dice.choice(".,"))
        cells = [f"'{id}" if id.isdigit() else as_cell(id), "sums", "why", score]
        writer.writerow(dict(zip(COLUMNS, [*cells, as_cell(mark.comment)], strict=True), seen="x"))
    encodings = ["utf-8", "utf-8-sig", "utf-16"]
    if not set("漢\u2028") & set(text.getvalue()):
        encodings.append("cp1252")
    save(path, text.getvalue(), dice.choice(encodings))


def said(marks):
    return {id: mark for id, mark in marks.items() if mark != Mark()}


def in_file(store):
    marks = store.run().marks_file(store.folder.marks).read()
    return {id.student: mark for id, mark in marks.items()}


def in_store(store):
    return said({id: store.answer(why(id)).mark for id in IDS})


@pytest.mark.parametrize("seed", range(2))
def test_no_mark_is_lost_and_merging_again_changes_nothing(out, locked, seed):
    dice, expected = random.Random(seed), {}
    publish(out, CLASS)
    store = Store(out)
    for _turn in range(8):
        given = {id: any_mark(dice) for id in dice.sample(IDS, dice.randint(0, 3))}
        typed = {id: any_mark(dice) for id in dice.sample(IDS, dice.randint(0, 3))}
        typed = {id: mark for id, mark in typed.items() if mark != expected.get(id, Mark())}
        locked.add("marks.csv")  # the spreadsheet has the file open, and sees none of `given`
        store.save([MarkEdit(why(id), mark) for id, mark in given.items()], "Roux", alone=True)
        if typed:
            spreadsheet_saves(store.folder.marks, said(expected | typed), dice)
        locked.clear()
        store.sync()
        for id in typed.keys() & given.keys():
            if given[id] not in (typed[id], expected.get(id, Mark())):
                assert store.answer(why(id)).signed.rival.mark == given[id]
        expected = said(expected | given | typed)
        assert in_store(store) == in_file(store) == expected
        history = store.history()
        spreadsheet_saves(store.folder.marks, expected, dice)
        data = store.folder.marks.read_bytes()
        Store(out).sync()
        assert (store.folder.marks.read_bytes(), store.history()) == (data, history)
    publish(out, CLASS)
    assert in_store(store) == in_file(store) == expected


@pytest.mark.parametrize("seed", range(40))
def test_what_is_written_reads_back_and_leaves_the_other_rows_alone(tmp_path, seed):
    dice, path = random.Random(seed), tmp_path / "marks.csv"
    students = [report.student for report, _submission in CLASS]
    expected = said({id: any_mark(dice) for id in dice.sample(ALONE, 4)})
    if seed % 4:
        of_team, names = any_mark(dice), dice.sample(["Reds", "reds"], dice.randint(1, 2))
        spreadsheet_saves(path, said(expected | dict.fromkeys(names, of_team)), dice)
        expected = said(expected | dict.fromkeys(TEAM, of_team))
    else:
        expected = {}
    file = MarksFile(path, [SUMS], students)
    for _turn in range(10):
        changes = {id: any_mark(dice) for id in dice.sample(IDS, 2)}
        file.write({why(id): mark for id, mark in changes.items()})
        expected = said(expected | changes)
        read_back = MarksFile(path, [SUMS], students).read()
        assert read_back == file.read() == {why(id): mark for id, mark in expected.items()}
