"""The tabs, and the files that come in and go out."""

import io
import zipfile

from courses import grade, write
from students_site.small_course import COURSE, MEAN, TEMPLATE, notebook, shares_the_site

pytestmark = shares_the_site


def old_zip(files):
    """Of long ago, and with nothing to tell a template from work."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 10, 0, 0)), text)
    return data.getvalue()


def test_a_given_file_cannot_be_changed(student):
    assert student.tabs() == ["double.py", "why.md", "tools.py"]
    student.write("tools.py", "HELP = 2")
    assert student.read("tools.py") == "HELP = '</script><b>'\n"


def test_an_opened_file_asks_before_it_replaces_work(student):
    student.write("double.py", "mine")
    student.pick("double (1).py", "é = 1\r\n".encode("cp1252"))
    assert student.page.input_value("dialog[open] select") == "double.py"
    student.confirm()
    student.page.get_by_text("é = 1").wait_for()
    student.pick("helper.py", b"TWO = 2\n")
    student.confirm()
    student.page.get_by_text("TWO = 2").wait_for()
    student.write("double.py", "from helper import TWO\ndef double(n):\n    return TWO * n\n")
    assert student.check()["test_double.py::test_one"] == "pass"


def test_a_download_carries_the_work_to_another_computer(student, tmp_path):
    student.write("why.md", "## 1\nÇa marche 🙂")
    path = student.download(tmp_path, "Zoé/Ada")
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == [
            "double/double.py",
            "double/why.md",
            "films/films.sql",
            "hello/src/hello.py",
            "lab/lab.py",
            "lab/lab.md",
            "shapes/shapes.py",
        ]
        assert archive.read("double/why.md").decode() == "## 1\nÇa marche 🙂"
    student.forget()
    student.pick(path.name, path.read_bytes())
    assert (path.name, student.read("why.md")) == ("Zoé Ada.zip", "## 1\nÇa marche 🙂")


def test_work_that_the_browser_refuses_to_save_is_flagged(student):
    student.page.evaluate("""() => {
        for (let size = 1 << 23; size > 0; size >>= 1) {
            try { localStorage.setItem(size, "x".repeat(size)) } catch {}
        }
    }""")
    student.write("double.py", "x" * 60)
    assert student.page.is_visible("#not-saved") and student.read("double.py") == "x" * 60
    student.page.evaluate("localStorage.clear()")
    student.write("double.py", "room again")
    assert student.page.is_hidden("#not-saved")


def test_a_download_needs_a_name_and_lists_what_it_holds(student):
    student.write("why.md", "mine")
    student.page.click("#download")
    for name in ("", " ./ "):
        student.page.fill("[name=student]", name)
        student.page.click("dialog[open] [value=yes]")
        assert student.page.is_visible("[name=student]:invalid")
    rows = [" ".join(row.split()) for row in student.page.locator("#contents dd").all_inner_texts()]
    assert rows[0] == "double.py not started" and rows[1].startswith("why.md changed ")
    assert len(rows) == 7 and "only in this browser" in student.dialog()


def test_an_older_zips_blank_template_never_replaces_work(student, tmp_path):
    student.write("why.md", "Monday")
    monday = student.download(tmp_path, "Ada").read_bytes()
    student.forget()
    student.write("double.py", "Tuesday")
    student.pick("Ada.zip", monday)
    assert student.page.is_hidden("dialog[open]")
    assert (student.read("double.py"), student.read("why.md")) == ("Tuesday", "Monday")
    student.pick("kit.zip", old_zip({"double/double.py": TEMPLATE}))
    assert "Nothing was changed" in student.dialog()
    student.page.keyboard.press("Enter")
    earlier = {"double/double.py": "def double(x):\n    pass\n", "films/films.sql": "SELECT 1"}
    student.pick("Ada.zip", old_zip(earlier))
    assert "already has other work in this file" in student.dialog()
    student.confirm()
    assert student.read("films.sql") == "SELECT 1"
    student.choose("double")
    assert student.read("double.py") == "Tuesday"


def test_replaced_work_keeps_a_tab_and_can_be_put_back(student, tmp_path):
    student.write("double.py", "newer")
    student.pick("Ada.zip", old_zip({"double/double.py": "older"}))
    student.page.select_option("dialog[open] select", "double.py")
    student.confirm()
    assert (student.read("double.py"), student.read("double.py (replaced)")) == ("older", "newer")
    student.page.click("#put-back")
    assert (student.read("double.py"), student.read("double.py (replaced)")) == ("newer", "older")
    with zipfile.ZipFile(student.download(tmp_path, "Ada")) as archive:
        texts = [archive.read(name) for name in archive.namelist()]
    assert b"newer" in texts and b"older" not in texts


def test_a_stray_tab_can_be_closed_and_no_other(student):
    student.pick("stray.py", b"first")
    student.confirm()
    student.write("stray.py", "edited")
    student.page.click("#close-tab")
    student.answer("")
    assert student.read("stray.py") == "edited"
    student.page.click("#close-tab")
    student.confirm()
    assert student.tabs() == ["double.py", "why.md", "tools.py"]
    assert student.page.is_hidden("#close-tab")
    student.pick("stray.py", b"second")
    student.confirm()
    student.undo()
    assert student.read("stray.py") == "second"


def test_a_notebooks_written_answers_reach_the_teacher(student, tmp_path):
    student.choose("lab")
    student.pick("Untitled.ipynb", notebook(MEAN, "It would divide by zéro.").encode())
    student.confirm()
    assert student.tabs() == ["lab.py", "lab.md"]
    course = write(tmp_path, COURSE)
    (course / "submissions").mkdir()
    student.download(course / "submissions", "Ada")
    [marks] = grade(course, "--exercise=lab").values()
    assert marks.scores["mean"] == 2
    assert marks.questions["why"]["answer"].endswith("It would divide by zéro.")
