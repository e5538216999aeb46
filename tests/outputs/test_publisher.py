"""The files that a run writes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import openpyxl
import pytest
from outputs.classroom import (
    HEADER,
    failed,
    publish,
    publishing,
    pupil,
    questions_of,
    save,
    table,
)

from bareme.model.report import Location, Note, Student
from bareme.model.submission import SourceFile
from bareme.support.errors import UserError
from tools import generated

CLASS = [pupil("007", "1/3"), pupil("zoé", 2, answer="Because"), pupil("fault", None)]


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file() and "store" not in path.name)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


def test_the_gradebook_is_exact_and_marks_what_is_incomplete(out):
    summary = publish(out, CLASS)
    assert (out / "grades.csv").read_bytes().decode().splitlines() == [
        "student,name,sums.double,sums.why,total,maximum,mark /20,status,comments",
        "007,007,0.33,0,0.33,3,2.22,complete,",  # 0.33 / 3 would give 2.2
        "zoé,zoé,2,,2,3,13.33,incomplete (1 to mark),",
        "fault,fault,,0,0,3,,incomplete (1 ungraded),",
    ]
    assert (summary.mean, summary.median) == (7.78, 7.78)
    assert [question.success_rate for question in summary.questions] == [58.33, None]
    written = json.loads((out / "summary.json").read_bytes())
    assert written["schema_version"] == 1
    assert [(row["pending"], row["ungraded"]) for row in written["students"]] == [
        (0, 0),
        (1, 0),
        (0, 1),
    ]


def test_french_excel_gets_its_conventions(out, french):
    publish(out, CLASS, scale=100)
    assert (out / "grades.csv").read_bytes().decode().splitlines()[:2] == [
        "\ufeffélève;nom;sums.double;sums.why;total;maximum;note /100;état;commentaires",
        "007;007;0,33;0;0,33;3;11,11;complet;",
    ]


@pytest.mark.parametrize("size", [0, 600])
def test_the_workbook_holds_numbers_and_text_but_no_formula(out, size):
    names = ["=1+1", "+1", "@SUM(A1)", "-2+3", "{=A1}", "<r><t>a</r>", "http://a.example", "a\x1b"]
    hostile = [pupil(f"p{index}", name=name) for index, name in enumerate(names)]
    save(out / "marks.csv", HEADER + "007,sums,why,,=A1\n")
    publish(out, [CLASS[0], *hostile, *(pupil(f"x{index}") for index in range(size))])
    rows = list(openpyxl.load_workbook(out / "grades.xlsx").active.iter_rows())
    assert [cell.value for cell in rows[1]][:7] == ["007", "007", 0.33, 0, 0.33, 3, 2.22]
    assert [row[1].value.strip() for row in rows[2:10]] == [*names[:-1], "a\\x1b"]
    assert not any(cell.data_type == "f" or cell.hyperlink for row in rows for cell in row)
    cells = [cell for row in table(out / "grades.csv") for cell in row.values()]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_two_runs_write_the_same_bytes(tmp_path):
    for name in ("a", "b", "b"):
        publish(tmp_path / name, CLASS)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_reports_follow_the_published_schema(out):
    publish(out, [pupil("ada", 1, answer="Yes", checks=[failed()], notes=[Note("x", "y")])])
    report = json.loads((out / "students" / "ada.json").read_bytes())
    jsonschema.validate(report, json.loads(generated.schema_text()))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report | {"score": "1"}, json.loads(generated.schema_text()))


def test_only_the_teacher_sees_hidden_feedback_and_other_students(out):
    checks = [failed("test_secret", "The answer is 42.", hidden=True, call="double(21)")]
    publish(out, [pupil("ada", 0, checks=checks), pupil("somebody")])
    for suffix in ("json", "html"):
        text = (out / "students" / f"ada.{suffix}").read_text(encoding="utf-8")
        assert "Title of test_secret" in text
        assert not any(secret in text for secret in ("is 42", "double(21)", "somebody"))
    assert "double(21)" in (out / "index.html").read_text(encoding="utf-8")


def test_a_cause_is_shown_once(out):
    checks = [
        failed("hidden", "Secret.", hidden=True),
        failed("first", "One cause.", same_as="hidden"),
        failed("second", "One cause.", same_as="hidden"),
        failed("style", "Could be shorter.", weight=0),
    ]
    publish(out, [pupil("ada", 0, checks=checks)])
    page = (out / "students" / "ada.html").read_text(encoding="utf-8")
    assert page.count("One cause.") == 1
    assert "1 other check fails for the same reason" in page
    assert all(f"Title of {check.id}" in page for check in checks)
    assert "Advice, no points lost" in page


def test_notes_that_ask_for_attention_reach_the_summary(out):
    notes = [Note("a", "Two files.", "sums", attention=True), Note("b", "Renamed.")]
    general = [Note("c", "A .rar\n::error::\x1b[2J", attention=True), Note("d", "Capytale.")]
    summary = publish(out, [pupil("ada", notes=notes)], notes=general)
    assert summary.attention == ["A .rar ::error::\\x1b[2J", "ada, sums: Two files."]


def test_only_our_own_stale_files_are_removed(out):
    publish(out, [pupil("ada"), pupil("gone.v2"), pupil("later")])
    save(out / "students" / "mine.html", "the teacher's")
    save(out / ".bareme" / ".1-0.bareme-partial", "half")
    publish(out, [pupil("ada")], other_students=[Student("later", "later")])
    assert {path.stem for path in (out / "students").iterdir()} == {"ada", "later", "mine"}
    assert not list(out.rglob("*.bareme-partial"))


def test_an_interrupted_run_leaves_the_last_one_standing(out):
    publish(out, CLASS)
    before = contents(out)
    students = [report.student for report, _ in CLASS]
    with (
        pytest.raises(KeyboardInterrupt),
        publishing(out, students) as publisher,
    ):
        publisher.add(*CLASS[0])
        raise KeyboardInterrupt
    assert contents(out) == before


def test_a_file_open_in_excel_holds_nothing_else_back(out, locked):
    publish(out, [pupil("ada", 1)])
    before = (out / "grades.csv").read_bytes()
    locked.add("grades.csv")
    publish(out, [pupil("ada", 1)])  # nothing to change in it, so no complaint
    with pytest.raises(UserError, match=r"grades\.csv.*open in Excel"):
        publish(out, [pupil("ada", 2)])
    assert (out / "grades.csv").read_bytes() == before
    assert openpyxl.load_workbook(out / "grades.xlsx").active["C2"].value == 2
    assert not list(out.rglob("*.bareme-partial"))


@pytest.mark.parametrize("scale", [0, -20, float("nan"), float("inf")])
def test_a_senseless_scale_is_refused(out, scale):
    with pytest.raises(UserError, match="scale"):
        publish(out, CLASS, scale=scale)


def test_an_output_folder_that_is_a_file_is_refused(out):
    with pytest.raises(UserError, match="Cannot write"):
        publish(save(out, "a file"), CLASS)


def test_an_empty_class_still_has_its_files(out):
    assert publish(out, []).mean is None
    assert len((out / "grades.csv").read_bytes().splitlines()) == 1


def test_lent_code_is_told_and_backticks_become_code(out):
    report, submission = pupil("ada", 1, checks=[failed(hint="Is `a<b` true?")])
    report.exercises[0].questions[0].lent = ["sums.add"]
    publish(out, [(report, submission)])
    page = (out / "students" / "ada.html").read_text(encoding="utf-8")
    assert "version of sums.add, so that one mistake is paid for only once" in page
    assert "Is <code>a&lt;b</code> true?" in page


def test_a_notebook_is_numbered_and_blamed_by_cell(out):
    check = failed()
    check.feedback.location = Location("a.ipynb", 2, cell=4)
    report, submission = pupil("ada", 0, checks=[check])
    notebook = SourceFile("one\ntwo\nthree\nfour\n", "a.ipynb", [(1, 2), (3, 4)])
    submission.work["sums"].files["sums.py"] = notebook
    publish(out, [(report, submission)])
    page = (out / "index.html").read_text(encoding="utf-8")
    cell = page.partition("Cell 4</p>")[2]
    assert '"1">three</div>' in cell
    assert 'line-sums-a.ipynb-4-2"><mark>four</mark>' in cell
    assert page.count("<mark>") == 1


def test_accented_ids_are_written_in_an_ascii_locale(out):
    script = "import pathlib, classroom as c; c.publish(pathlib.Path(input()), [c.pupil('\\xe9')])"
    legacy = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    subprocess.run(
        [sys.executable, "-c", script],
        input=bytes(out),
        cwd=Path(__file__).parent,
        env=legacy,
        check=True,
    )
    assert questions_of(out, "é")["double"]["score"] == 2
