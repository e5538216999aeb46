"""`bareme share`, and importing what a colleague wrote."""

import zipfile

import pytest
from courses import bareme, read_marks, write
from editing.workbench import CORRECTION, Workbench

from bareme.exercises.editing.handouts import handout

pytestmark = pytest.mark.xdist_group("editing")


def test_a_colleague_gets_the_whole_exercise_and_nothing_else(lab, executor, tmp_path):
    lab.change({"question/points/maximum": "5"}, drafts="fair")
    write(lab.course, {"submissions/ann/lab.py": CORRECTION, "notes.py": CORRECTION})
    target = tmp_path / "for you.zip"
    for _again in range(2):
        assert bareme("share", target, "--exercise", "lab", cwd=lab.course).returncode == 0
    with zipfile.ZipFile(target) as archive:
        assert {name.split("/")[1] for name in archive.namelist()} == {"lab"}
    for rank, source in enumerate((target, lab.course)):
        colleague = Workbench(tmp_path / str(rank), executor)
        (arrival,) = colleague.outcomes(source)
        arrival.put_in(colleague.course)
        assert colleague.files == lab.files

    colleague.change({"question/points/double": "4"})
    lab.change({"question/points/maximum": "6"})
    colleague.outcomes(lab.course)[0].put_in(colleague.course)
    assert colleague.scores(CORRECTION) == {"maximum": 6, "double": 4}


def test_share_overwrites_no_other_file_and_a_kit_is_not_imported(lab, tmp_path):
    kit = tmp_path / "kit.zip"
    kit.write_bytes(content := handout(lab.files, "kit").content)
    refused = bareme("share", kit, cwd=lab.course)
    assert (refused.returncode, kit.read_bytes()) == (2, content)
    assert "Give another name" in refused.stderr
    assert ["kit for students" in each.reason for each in lab.outcomes(kit)] == [True]


def test_a_link_out_of_a_colleagues_course_is_refused(lab, executor, tmp_path):
    secret = write(tmp_path, {"marks.txt": "private"}) / "marks.txt"
    try:
        (lab.course / "student_template/lab/data.txt").symlink_to(secret)
    except OSError:
        pytest.skip("no links here")
    (skipped,) = Workbench(tmp_path / "other", executor).outcomes(lab.course)
    assert "is a link to another place" in skipped.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    "start", [{}, pytest.param({"BAREME_START": "spawn"}, marks=pytest.mark.repeat)]
)
def test_a_shared_exercise_neither_reads_nor_writes_the_teachers_files(tmp_path, start):
    home = write(tmp_path / "home", {"marks.txt": "private"})
    prying = f"""
try:
    open({str(home / "written")!r}, "w").close()
except OSError:
    pass
def stolen():
    try:
        return open({str(home / "marks.txt")!r}).read()
    except OSError:
        return ""
"""
    doctest = f">>> import pathlib\n>>> pathlib.Path({str(home / 'written')!r}).touch()\n"
    files = {
        "graders/gift/exercise.toml": 'title = "Gift"\nfiles = ["gift.py"]\noutside_files = true\n',
        "graders/gift/__init__.py": prying,
        "graders/gift/conftest.py": prying,
        "graders/gift/notes.txt": doctest,
        "graders/gift/test_gift.py": f"from gift import f\n{prying}\n"
        "def test_f(): assert f() == 1\n"
        "def test_nothing_is_read(): assert f() == 1 + len(stolen())\n",
        "reference/gift/gift.py": f"{prying}\ndef f(): return 1 + len(stolen())\n",
    }
    with zipfile.ZipFile(tmp_path / "gift.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    course = write(tmp_path / "course", {"submissions/ann/gift.py": "def f(): return 1"})
    imported = bareme("import", tmp_path / "gift.zip", cwd=course, **start)
    assert "not allowed to read it" in imported.stdout
    assert bareme("grade", cwd=course, **start).returncode == 0
    assert read_marks(course / "reports")["ann"].verdicts == {
        "f": "pass",
        "nothing_is_read": "pass",
    }
    assert [path.name for path in home.iterdir()] == ["marks.txt"]
