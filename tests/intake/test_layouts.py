"""Every student is found once, whatever the layout, and nothing is dropped in silence."""

import os
import struct
import sys
import unicodedata
import zipfile
import zlib

import pytest
from intake.intake_samples import (
    CLEAN,
    PDF,
    RAR,
    SHAPES,
    SHAPES_TEMPLATE,
    SHAPES_WRONG,
    STACK,
    WRITTEN,
    codes,
    doubts,
    tarred,
    texts,
    under,
    write,
    zipped,
)

from bareme.classwork.intake import find_submissions, inventory, limits
from bareme.model.report import Student
from bareme.support.errors import UserError

ONE = {"shapes.py": SHAPES}
TWO_FOLDERS = under("ann", ONE) | under("bob", ONE)


def read_class(source, exercises, **options):
    with find_submissions(source, exercises, **options) as intake:
        return {entry.student.id: entry.read() for entry in intake.entries}, intake.notes


@pytest.fixture(params=["folder", "zip"])
def find(request, tmp_path, tiny):
    def find(files):
        if request.param == "folder":
            return read_class(write(tmp_path / "source", files), tiny)
        return read_class(write(tmp_path, {"source.zip": zipped(files)}) / "source.zip", tiny)

    return find


@pytest.mark.parametrize(
    "files",
    [
        TWO_FOLDERS,
        {"ann.zip": zipped(ONE), "bob.ZIP": zipped(under("tp", ONE))},
        {"ann.py": SHAPES, "bob.py.txt": SHAPES},
        {"ann/shapes.py": SHAPES, "bob.py": SHAPES},
        {"ann_shapes.py": SHAPES, "ann_stack.py": STACK, "bob_shapes.py": SHAPES},
        TWO_FOLDERS | {"ann.zip": zipped(ONE)},
        TWO_FOLDERS | {"README.md": "Hello", ".gitkeep": "", "tools.py": "x = 1", "list.csv": ""},
        TWO_FOLDERS | {"shapes.py": SHAPES_TEMPLATE, "sujet.pdf": PDF, "corrige.py": SHAPES},
        TWO_FOLDERS | {"venv/pyvenv.cfg": "", "graders/shapes/exercise.toml": ""},
        {"ann.py": SHAPES, "bob.py": SHAPES, "drawing.py": "", "Corrigé ex1.py": SHAPES},
        under("TG2", TWO_FOLDERS) | {"__MACOSX/TG2/._ann": b"\0"},
        under("2026/TG2", TWO_FOLDERS),
        under("shapes", {"ann.py": SHAPES, "bob.py": SHAPES}),
        {"download.zip": zipped(TWO_FOLDERS), "list.csv": ""},
    ],
)
def test_two_students(find, files):
    students, notes = find(files)
    assert list(students) == ["ann", "bob"]
    assert [texts(s)["shapes.py"] for s in students.values()] == [SHAPES, SHAPES]
    assert not codes(notes, attention=True)


@pytest.mark.parametrize(
    "files",
    [
        under("ann", CLEAN),
        under("ann/tp", CLEAN),
        under("ann", {"shapes/shapes.py": SHAPES, "stack/stack.py": STACK}),
        under("ann", {"first.py": SHAPES, "second.py": STACK}),
        under("ann", {"v1/shapes.py": SHAPES, "v2/shapes.py": SHAPES_WRONG}),
        under("ann", {"shapes.py": SHAPES, "other.py": SHAPES, "mine.py": SHAPES}),
        under("submissions/ann", CLEAN),
        {"ann.zip": zipped(under("tp", CLEAN))},
        {"ann.py": SHAPES},
        {"ann/work.pdf": PDF},
        under("ann", ONE | {"Screenshot_20260101_120000_app.jpg": ""}),
    ],
)
def test_one_student(find, files):
    assert list(find(files)[0]) == ["ann"]


@pytest.mark.parametrize("files", [CLEAN, {"shapes/shapes.py": SHAPES, "stack/stack.py": STACK}])
def test_a_source_that_is_one_submission(find, files):
    students, _ = find(files)
    assert texts(students.pop("source"))["stack.py"] == STACK and not students


def test_any_folder_is_a_student_and_keeps_its_name(find):
    names = ["007", "a", "Léa O'Neil [TG2] (1)", "reference", "shapes", "sujet", "v1.py"]
    students, _ = find({f"{name}/shapes.py": SHAPES for name in names})
    assert [s.student for s in students.values()] == [Student(name, name) for name in names]


def test_one_file_a_student_accounts_for_unreadable_ones(find):
    files = {"ann.py": SHAPES + STACK, "ann.md": WRITTEN, "bob.pdf": PDF, "cy.rar": RAR}
    students, notes = find(files | {"di.py": "", "solution_7.py": "?", "sujet_bac.pdf": PDF})
    assert list(students) == ["ann", "bob", "cy", "di", "solution_7"]
    assert set(texts(students["ann"])) == set(CLEAN)
    assert all(codes(s.notes, attention=True) for id, s in students.items() if id != "ann")
    assert notes[-1].message == "Not taken for a student: sujet_bac.pdf."


def test_a_loose_document_among_folders_is_flagged(find):
    students, notes = find(TWO_FOLDERS | {"cy.pdf": PDF})
    assert list(students) == ["ann", "bob"]
    assert [n.code for n in notes if n.attention and "cy.pdf" in n.message] == ["stray-work"]


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(find, joint):
    students, notes = find(
        {
            f"Léa Martin_12_assignsubmission_file{joint}shapes.py": SHAPES,
            f"Léa Martin_12_assignsubmission_onlinetext{joint}onlinetext.html": (
                "<!DOCTYPE html><html><body><h3>Question 1</h3><p>a &lt; b</p></body></html>"
            ),
            f"Léa Martin_12_assignsubmission_file{joint}stack.py": STACK,
            f"Léa Martin_34_assignsubmission_file{joint}my_tp.zip": zipped(CLEAN),
            f"Participant_56_assignsubmission_file{joint}a_7_assignsubmission_file_.py": SHAPES,
        }
    )
    assert [s.student for s in students.values()] == [
        Student("Léa Martin_12", "Léa Martin", "12"),
        Student("Léa Martin_34", "Léa Martin", "34"),
        Student("Participant_56", "Participant", "56"),
    ]
    assert texts(students["Léa Martin_12"])["stack.md"] == "### Question 1\n\na < b"
    assert texts(students["Léa Martin_34"]) == CLEAN
    assert [note.message for note in notes] == ["Layout: Moodle."]


@pytest.mark.parametrize("name", ["/onlinetext.html", "/texteenligne.html", "_textoenlinea.html"])
def test_code_typed_into_moodle_is_graded_and_flagged(find, name):
    page = "<p>def area(a, b):<br>&nbsp; &nbsp; return a * b</p>"
    students, _ = find(under("tp", {f"Al_1_assignsubmission_onlinetext{name}": page}))
    assert texts(students["Al_1"]) == {"shapes.py": "def area(a, b):\n    return a * b"}
    assert codes(students["Al_1"].notes, attention=True) == {"online-text"}


def test_canvas(find):
    students, _ = find(
        {
            "martinlea_12_900_shapes-1.py": SHAPES,
            "martinlea_12_901_stack.py": STACK,
            "martinlea_LATE_34_902_tp_1_2_final.py": SHAPES,
            "royal_56_1000_shapes-1.py": SHAPES,
            "royal_56_999_shapes.py": SHAPES_WRONG,
            "LATE_anon_aB3xY_905_shapes.py": SHAPES,
            "wu_78_link.html": "<a href='x'>x</a>",
        }
    )
    assert [s.student for s in students.values()] == [
        Student("anon_aB3xY", "anon_aB3xY", "anon_aB3xY", late=True),
        Student("martinlea_12", "martinlea", "12"),
        Student("martinlea_34", "martinlea", "34", late=True),
        Student("royal_56", "royal", "56"),
        Student("wu_78", "wu", "78"),
    ]
    assert "link.html" in doubts(students.pop("wu_78"))["shapes.py"]
    assert {texts(s)["shapes.py"] for s in students.values()} == {SHAPES}
    assert "late" in codes(students["martinlea_34"].notes)
    assert codes(students["royal_56"].notes, attention=True) == {"resubmitted"}


def test_capytales_failed_exports_are_never_a_zero(find):
    lines = ["Al Un (T) : rendu", "Bo Deux (T) : en cours (erreur)", "(erreur)"]
    lines += ["Cy Trois (T) : en cours (erreur)"]
    report = "\r\n".join(f"{number}/4 {line}" for number, line in enumerate(lines, 1))
    students, notes = find({"rapport.txt": report, "un_al.py": SHAPES, "trois_cy.py": ""})
    waiting = {id for id, submission in students.items() if "shapes.py" in doubts(submission)}
    assert waiting == {"bo_deux", "trois_cy"}
    assert codes(notes, attention=True) == {"export-failed"}


def test_github_classroom_in_a_download(find):
    students, notes = find(under("tp-submissions", under("tp-ann", ONE)))
    assert [s.student for s in students.values()] == [Student("tp-ann", "ann")]
    assert notes[0].message == "Layout: GitHub Classroom."


def test_numbers_in_names_do_not_make_a_canvas_download(find):
    assert len(find({"tp_2026_01_ann.py": SHAPES, "tp_2026_01_bob.py": SHAPES})[0]) == 2


@pytest.mark.parametrize("line", ["{n}/9 {first} {last} (TG2) : ", "{n}/9 : {last} {first} () : "])
def test_capytale(find, line):
    people = [
        ("Léa", "Martin", "rendu"),
        ("Léa", "MARTIN", "corrigé (12 : bien)"),
        ("Jean-Noël", "de L'Œuf", "en cours"),
        ("Thomas", "Paul", "rendu"),
        ("Paul", "Thomas", "rendu"),
        ("Søren", "Kristiansen", "rendu"),
        ("Zoé", "Absente", "en cours"),
        ("Ugo", "Perdu", "rendu (Erreur)"),
    ]
    lines = [line.format(n=n, first=f, last=s) + state for n, (f, s, state) in enumerate(people)]
    students, notes = find(
        {
            "rapport.txt": "\r\n".join(["Archive créée le 01/02/2026", "", *lines, "9/9 (Erreur)"]),
            "consigne.html": "<p>",
            "mes_outils.py": "x = 1",
            "exemple_prof.py": SHAPES,
            "martin_lea.py": SHAPES,
            "martin_lea(1).py": SHAPES_WRONG,
            "de-l-oeuf_jean-noel.py": "",
            "paul_thomas.py": SHAPES,
            "thomas_paul.py": SHAPES,
            "kristiansen_sren.py": SHAPES,
        }
    )
    names = [line.format(n=0, first=f, last=s).split(" (")[0].lstrip("0/9 :") for f, s, _ in people]
    ids = {s.student.name: id for id, s in students.items()}
    assert [ids.pop(name) for name in names[:6]] == [
        "martin_lea",
        "martin_lea(1)",
        "de-l-oeuf_jean-noel",
        "paul_thomas",
        "thomas_paul",
        "kristiansen_sren",
    ]
    absent, lost = (students[ids.pop(name)] for name in names[6:])
    assert not ids
    assert "no-file" in codes(absent.notes, attention=True) and not doubts(absent)
    assert set(doubts(lost)) == set(CLEAN)
    assert codes(notes, attention=True) == {"export-failed", "stray-work"}
    assert notes[-1].message == "Not taken for a student: consigne.html, mes_outils.py."


def test_a_capytale_report_that_is_cut_short_loses_nobody(find):
    files = {"rapport.txt": "1/2 Ann Wu (TG2) : rendu", "wu_ann.py": SHAPES, "roy_al.py": SHAPES}
    assert list(find(files | {"my_tools.py": "x = 1"})[0]) == ["roy_al", "wu_ann"]


@pytest.mark.parametrize("encoding", [None, "utf-8", "cp850", "cp437", "cp1252", "NFD"])
def test_accents_in_zips(tmp_path, tiny, encoding):
    names = ["Éloïse", "François", "Hélène Noël"]
    form, encoding = ("NFD", "utf-8") if encoding == "NFD" else ("NFC", encoding)
    files = {unicodedata.normalize(form, f"{name}/shapes.py"): SHAPES for name in names}
    write(tmp_path, {"class.zip": zipped(files, encoding)})
    assert list(read_class(tmp_path / "class.zip", tiny)[0]) == names


def test_the_unicode_name_kept_beside_a_legacy_one(tmp_path, tiny):
    info = zipfile.ZipInfo("_ukasz/shapes.py")
    body = b"\1" + struct.pack("<L", zlib.crc32(b"_ukasz/shapes.py")) + "Łukasz/shapes.py".encode()
    info.extra = struct.pack("<HH", 0x7075, len(body)) + body
    write(tmp_path, {"class.zip": zipped({info: SHAPES})})
    assert list(read_class(tmp_path / "class.zip", tiny)[0]) == ["Łukasz"]


def test_ids_are_unique_file_names_everywhere(tmp_path, tiny):
    names = ["Ann", "ann", "ann-2", "a:b", "a_b", "CON", "nul.x", "x\n\x1b", "é" * 200, "é" * 201]
    files = {f"{name}/shapes.py": f"# {n}\n{SHAPES}" for n, name in enumerate(names)}
    students, _ = read_class(write(tmp_path, {"c.zip": zipped(files)}) / "c.zip", tiny)
    by_number = sorted(students, key=lambda id: texts(students[id])["shapes.py"])
    short = ["Ann", "ann-3", "ann-2", "a_b-2", "a_b", "CON_", "nul_.x", "x__"]
    assert by_number == [*short, "é" * 50, "é" * 50 + "-2"]
    assert students["x__"].student.name == "x\\n\\x1b"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse or merge these names")
def test_names_on_disk_that_are_not_plain_utf8(tmp_path, tiny):
    names = ["Zoé", "Zoe\u0301", os.fsdecode(b"No\xebl")]
    write(tmp_path, {f"{name}/shapes.py": SHAPES for name in names})
    assert list(read_class(tmp_path, tiny)[0]) == ["Noël", "Zoé", "Zoé-2"]
    with find_submissions(tmp_path, tiny) as intake:
        assert [entry.folder for entry in intake.entries] == [names[2], *names[:2]]


def test_a_path_cannot_reach_another_student(tmp_path, tiny):
    files = TWO_FOLDERS | {"ann/../bob/shapes.py": SHAPES_WRONG, "../shapes.py": SHAPES_WRONG}
    students, notes = read_class(write(tmp_path, {"c.zip": zipped(files)}) / "c.zip", tiny)
    assert (texts(students["bob"]), students["bob"].notes) == (ONE, [])
    assert codes(students["ann"].notes, attention=True) == {"unreadable"}
    assert codes(notes, attention=True) == {"stray-work"}


def test_the_output_folder_is_no_student(tmp_path, tiny):
    write(tmp_path, TWO_FOLDERS | {"out/students/ann.json": "{}"})
    assert list(read_class(tmp_path, tiny, ignore=[tmp_path / "out"])[0]) == ["ann", "bob"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "no folder or file"),
        ("empty", "No submission"),
        ("empty.zip", "No submission"),
        ("cut.zip", "damaged zip"),
        ("class.rar", "not a folder, a zip or a tar file"),
    ],
)
def test_an_unusable_source(tmp_path, tiny, name, cause):
    files = {"empty/README.md": "", "empty.zip": zipped({}), "cut.zip": zipped(CLEAN)[:99]}
    write(tmp_path, files | {"class.rar": RAR})
    with pytest.raises(UserError, match=cause):
        find_submissions(tmp_path / name, tiny)


@pytest.mark.parametrize("file", ["{id}.py", "main.py"])
@pytest.mark.parametrize("source", ["Ann Lee.zip", "."])
def test_a_zip_of_the_site_is_one_student_though_the_course_lacks_exercises(
    tmp_path, tiny, source, file
):
    files = {f"{id}/{file.format(id=id)}": f"def {id}():\n    pass\n" for id in ("age", "price")}
    write(tmp_path, {"Ann Lee.zip": zipped(files | under("shapes", ONE))})
    students, _ = read_class(tmp_path / source, tiny[:1])
    assert {id: texts(work) for id, work in students.items()} == {"Ann Lee": ONE}


@pytest.mark.parametrize("source", ["Ann Lee.zip", "."])
def test_the_sites_mark_on_a_template_tells_its_zip(tmp_path, tiny, source):
    template = zipfile.ZipInfo("age/age.py")
    template.comment = b"template %d" % zlib.crc32(b"...")
    files = {template: "...", "price/price.py": "x = 1", "forms/shapes.py": SHAPES}
    write(tmp_path, {"Ann Lee.zip": zipped(files)})
    students, _ = read_class(tmp_path / source, tiny[:1])
    assert {id: texts(work) for id, work in students.items()} == {"Ann Lee": ONE}


def test_a_folder_named_after_the_exercise_hides_no_student(tmp_path, tiny):
    write(tmp_path, under("shapes", ONE) | {"ann/tp.py": SHAPES, "bob/tp.py": "x = 1"})
    assert list(read_class(tmp_path, tiny[:1])[0]) == ["ann", "bob", "shapes"]


@pytest.mark.parametrize("path", ["s{}/shapes.py", "s{}.py", "ann/f{}.py"])
@pytest.mark.parametrize("packing", ["folder", "zip", "tar", "nested"])
def test_too_large_a_class_is_refused_before_any_file_is_read(
    tmp_path, tiny, monkeypatch, packing, path
):
    monkeypatch.setattr(limits, "CLASS_ITEMS", 5)
    monkeypatch.setattr(inventory, "read_documents", None)
    files = {path.format(number): SHAPES for number in range(6)}
    packed = {
        "folder": files,
        "zip": {"class.zip": zipped(files)},
        "tar": {"class.tgz": tarred(files)},
        "nested": {"download.zip": zipped({"class.zip": zipped(files)})},
    }
    with pytest.raises(UserError, match="more than 5 files and folders"):
        find_submissions(write(tmp_path, packed[packing]), tiny)


def test_the_files_of_students_do_not_count_towards_the_limit_of_the_class(find, monkeypatch):
    monkeypatch.setattr(limits, "CLASS_ITEMS", 2)
    assert list(find(under("ann", CLEAN) | under("bob", CLEAN))[0]) == ["ann", "bob"]
