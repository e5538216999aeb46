"""Folders in the expected paths, and the modules and data files that go with an answer."""

import hashlib

import msgspec
import pytest
from intake.intake_samples import PDF, SHAPES, codes, doubts, notebook, texts, write, zipped

from bareme.classwork.intake import limits
from bareme.course.loading import load_exercises
from bareme.model.paths import split_defined
from bareme.support.errors import UserError

F = "def f():\n    return 1\n"
PNG = b"\x89PNG\r\n\x1a\n\0\0"


@pytest.fixture
def course(tmp_path):
    def course(files='"src/work.py"', extra=None, more=""):
        content = {
            "graders/ex/exercise.toml": f'title = "Ex"\nfiles = [{files}]\n{more}',
            "graders/ex/test/test_ex.py": "from src.work import f\n\nOUTPUT = 'result.txt'\n",
            "reference/ex/src/work.py": F,
        }
        return load_exercises(write(tmp_path / "course", content | (extra or {})))

    return course


def data(submission):
    return {path: v for work in submission.work.values() for path, v in (work.data or {}).items()}


@pytest.mark.parametrize(
    "path", ["../x.py", "/x.py", "a\\\\x.py", "C:/x.py", "a//x.py", "a/./x.py"]
)
def test_a_path_that_leaves_the_submission_is_refused(course, path):
    with pytest.raises(UserError, match="not a path inside"):
        course(f'"{path}"')


def test_a_definition_is_named_with_or_without_its_folder(course):
    [exercise] = course(more='questions.q.defines = ["work.f", "src.work.C.m"]')
    assert exercise.files_of(exercise.questions["q"]) == ["src/work.py"]
    assert exercise.split_defined("src.work.C.m") == ("src/work.py", "C.m")
    assert split_defined("x.f", ["a/x.py", "x.py"]) == ("x.py", "f")
    assert split_defined("x.f", ["a/x.py", "b/x.py"]) is None


@pytest.mark.parametrize(
    "path", ["src/work.py", "work.py", "repo/src/work.py", "Src/Work.py", "z.py"]
)
def test_a_file_is_found_in_its_folder_or_bare(read, course, path):
    submission = read({path: F}, course())
    assert texts(submission) == {"src/work.py": F}
    assert not codes(submission.notes, attention=True)
    assert bool(submission.notes) == (path != "src/work.py")


def test_the_file_at_the_expected_path_wins_and_the_teacher_is_told(read, course):
    submission = read({"src/work.py": F, "work.py": F.replace("1", "2")}, course())
    assert texts(submission) == {"src/work.py": F}
    assert codes(submission.notes, attention=True) == {"other-version"}


def test_folders_tell_files_of_one_name_apart(read, course):
    files = {"src/work.py": F, "lib/work.py": "A = 1\n", "work.py": "B = 1\n"}
    assert texts(read(files, course('"src/work.py", "lib/work.py", "work.py"'))) == files


@pytest.mark.parametrize(
    ("line", "handed_in", "placed"),
    [
        ("from . import tools", ["src/work.py", "src/tools.py"], {"src/tools.py"}),
        ("from src.tools import g", ["work.py", "tools.py"], {"src/tools.py"}),
        ("import tools", ["src/work.py", "src/tools.py"], {"tools.py", "src/tools.py"}),
        ("import lib.tools", ["a/src/work.py", "a/lib/tools.py"], {"lib/tools.py"}),
        ("import_module('tools')", ["src/work.py", "tools.py"], {"tools.py"}),
    ],
)
def test_own_modules_lie_where_the_import_looks(read, course, line, handed_in, placed):
    files = dict(zip(handed_in, [f"{line}\n{F}", "def g(): ...\n"], strict=True))
    assert set(texts(read(files, course()))) == {"src/work.py", *placed}


def test_bare_files_import_each_other_by_their_expected_names(read, course):
    files = {"work.py": "from other import g\n" + F, "other.py": "def g(): ...\n"}
    found = texts(read(files, course('"src/work.py", "src/other.py"')))
    assert found["src/work.py"].startswith("from src.other import g\n")


@pytest.mark.parametrize("name", ["statistics", "drawing"])
def test_a_needed_module_that_cannot_be_used_is_flagged(read, name):
    files = {"shapes.py": f"from {name} import half\n{SHAPES}", f"{name}.py": "def half(x): ...\n"}
    assert codes(read(files).notes, attention=True) == {"module-left-out"}


@pytest.mark.parametrize(
    ("code", "path", "places"),
    [
        ("open('m.csv')", "m.csv", {"m.csv"}),
        ("open('data/m.csv')", "m.csv", {"m.csv", "data/m.csv"}),
        ("open('M.csv')", "m.csv", {"m.csv", "M.csv"}),
        ("open(f'level{n}.txt')", "level1.txt", {"level1.txt"}),
        ("glob('*.json')", "a.json", {"a.json"}),
        ("os.listdir('levels')", "levels/one.dat", {"levels/one.dat"}),
        ("open(name + '.dat')", "one.dat", {"one.dat"}),
        ("load('logo.png')", "logo.png", {"logo.png"}),
        ("open('m.csv', 'w')", "m.csv", set()),
        ("pass  # m.csv", "m.csv", set()),
    ],
)
@pytest.mark.parametrize("in_zip", [False, True])
def test_data_files_go_with_the_code_that_reads_them(read, code, path, places, in_zip):
    files = {"shapes.py": f"{SHAPES}{code}\n", path: PNG}
    submission = read({"a.zip": zipped(files)} if in_zip else files)
    assert data(submission) == dict.fromkeys(places, PNG)
    assert "shapes.py" not in doubts(submission)


def test_a_student_cannot_supply_the_tests_input_or_their_own_output(read, course):
    code = F + "open('given.csv'), open('hidden.csv'), open('result.txt'), open('own.csv')\n"
    exercises = course(extra={"student_template/ex/given.csv": "1", "graders/ex/hidden.csv": "1"})
    files = dict.fromkeys(["given.csv", "hidden.csv", "result.txt", "own.csv"], "2")
    assert data(read({"src/work.py": code, **files}, exercises)) == {"own.csv": b"2"}


def test_a_windows_text_file_is_read_as_on_windows(read):
    for call, stored in [
        ("open('m.csv')", "utf-8"),
        ("open('m.csv')  # -*- encoding: utf-8 -*-", "utf-8"),
        ("run_length_encoding(open('m.csv'), 'an encoding')", "utf-8"),
        ("open('m.csv', encoding='cp1252')", "cp1252"),
        ("codecs.open('m.csv', 'r', 'latin-1')", "cp1252"),
        ("open('m.csv', 'rb')", "cp1252"),
    ]:
        submission = read({"shapes.py": SHAPES + call, "m.csv": "é\r\n".encode("cp1252")})
        assert data(submission) == {"m.csv": "é\r\n".encode(stored)}


@pytest.mark.parametrize("path", ["C:/Users/ann/m.csv", "../m.csv", "/home/ann/m.csv", r"d\\m.csv"])
def test_a_path_of_the_students_machine_is_flagged_and_not_written(read, path):
    submission = read({"shapes.py": f"{SHAPES}open('{path}')", "m.csv": "1"})
    assert set(data(submission)) == {"m.csv"}
    assert codes(submission.notes, attention=True) == {"data-path"}


def test_data_over_the_limit_is_flagged(read, monkeypatch):
    monkeypatch.setattr(limits, "DATA_BYTES", 10)
    submission = read({"shapes.py": SHAPES + "open('m.csv')", "m.csv": "1" * 11})
    assert not data(submission)
    assert codes(submission.notes, attention=True) == {"data-left-out"}


def test_expected_files_need_not_be_text(read, course):
    exercises = course('"src/work.py", "out/plot.png", "report.pdf", "table.csv"')
    submission = read(
        {"work.py": F, "plot.png": PNG, "report.pdf": PDF, "table.csv": "1"}, exercises
    )
    assert data(submission) == {"out/plot.png": PNG, "report.pdf": PDF}
    assert set(texts(submission)) == {"src/work.py", "table.csv"}


def test_a_notebook_writes_its_module_and_its_data(read):
    cells = [
        "%%writefile m.csv\n1,2",
        "%%writefile shapes.py\nimport tools\nopen('m.csv')",
        "%%writefile -a shapes.py\n" + SHAPES,
        "%%writefile tools.py\nA = 1",
        "from shapes import area\narea(1, 2)",
    ]
    submission = read({"shapes.ipynb": notebook(*cells)})
    assert (set(texts(submission)), data(submission)) == (
        {"shapes.py", "tools.py"},
        {"m.csv": b"1,2\n"},
    )
    file = submission.work["shapes"].files["shapes.py"]
    where = file.locate(file.text.split("\n").index("    return width * height") + 1)
    assert (where.file, where.cell, where.line) == ("shapes.ipynb", 3, 4)
    assert not codes(submission.notes, attention=True)


def test_work_without_data_keeps_the_hash_that_stored_marks_hang_on(read):
    work = read({"shapes.py": SHAPES, "unused.csv": "1"}).work["shapes"]
    encoded = msgspec.msgpack.encode(work, order="deterministic")
    assert hashlib.sha256(encoded).hexdigest()[:16] == "082a865f3c5cc49c"
