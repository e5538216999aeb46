"""A student uses the page, in Chromium. Python is slow to start: one visit serves all tests."""

import json
import shutil
import zipfile

import pytest
from web.browsing import Student
from web.small_course import SOLUTION, TEMPLATE

TABLET = {"viewport": {"width": 1024, "height": 768}, "has_touch": True, "is_mobile": True}
ZERO, ONE, TWO, BIG = (f"test_double.py::test_{name}" for name in ("zero", "one", "two", "big"))
STUBBORN = """while True:
            try:
                while True: pass
            except: pass"""
GUESSING = """\
import random, time
from tools import HELP
secret, start = random.random(), time.time()
print(secret, HELP)
while True:
    try:
        age = int(input("Âge ? "))
        break
    except:
        print("Again")
print(secret, age + 1, time.time() > start)
"""


@pytest.fixture(scope="module")
def visitor(browser, small_site):
    visitor = Student(browser, small_site.address, **TABLET)
    yield visitor
    visitor.context.close()


@pytest.fixture
def student(visitor, web_space):
    """With no work yet. Whatever they do, no script fails and no other host is asked anything."""
    visitor.forget()
    visitor.choose("double")
    yield visitor
    assert visitor.errors == []
    assert [url for url in visitor.requests if f"{web_space[1]}/" not in url] == []


def pick(student, name, data):
    student.page.set_input_files("#picker", {"name": name, "mimeType": "", "buffer": data})


class TestRun:
    def test_queries_show_their_rows_and_leave_the_database_as_it_was(self, student):
        student.choose("films")
        student.write("films.sql", "-- 1\nSELECT * FROM film;\nSELECT yaer;\nDELETE FROM film")
        shown = student.run()
        assert "title      | year\n-----------+-----\nAlien      | 1979\n<b>Été</b> | NULL" in shown
        assert "line 3SQLite refuses your query: no such column: yaer" in shown
        assert "2 rows changed." in shown
        assert student.run() == shown
        student.write("films.sql", "-- 1\nSELECT title FROM film WHERE year")
        assert student.check() == {"q1::base.sql": "pass"}
        student.write("films.sql", "-- 1\nSELECT title FROM film WHERE year < ALL (SELECT 1980)")
        assert student.check() == {"q1::base.sql": "pass"}

    def test_input_is_answered_from_a_box_and_nothing_is_shown_twice(self, student):
        student.write("double.py", GUESSING)
        first, *middle, last, end = student.run("é", "15").split("\n")
        secret = first.split()[0]
        assert (first, last) == (f"{secret} </script><b>", f"{secret} 16 True")
        assert (middle, end) == (["Âge ? é", "Again", "Âge ? 15"], "The program has finished.")

    def test_an_error_leads_to_its_line_and_leaves_no_trace(self, student):
        student.write("double.py", "import math\nmath.pi = 3\nprint(math.pi / 0)\n")
        assert 'File "double.py", line 3' in student.run()
        student.show("why.md")
        student.page.click("#output .place")
        assert student.page.text_content(".cm-focused .cm-activeLine") == "print(math.pi / 0)"
        student.write("double.py", "import math\nprint(round(math.pi, 2))\n")
        assert student.run().startswith("3.14\n")

    def test_a_flood_of_output_is_cut_short(self, student):
        student.write("double.py", "while True:\n    print('x' * 1000)\n")
        assert "printed too much" in student.run()

    def test_a_program_cannot_reach_the_network(self, student, web_space):
        connect = f"socket.create_connection(('127.0.0.1', {web_space[1].rpartition(':')[2]}))"
        student.write("double.py", f"import socket\n{connect}\n")
        assert "OSError" in student.run()


class TestCheck:
    def test_feedback_stays_text_and_leads_to_the_line(self, student):
        student.write("double.py", "def double(n):\n    raise ValueError('<img src=x>')\n")
        assert student.check() == {
            ZERO: "exception",
            ONE: "exception",
            TWO: "exception",
            BIG: "skipped",
        }
        result = student.page.inner_text("#result")
        assert "<img src=x>" in result and "for practice" in result
        student.show("why.md")
        student.page.locator("#report .place").first.tap()
        assert "raise ValueError" in student.page.text_content(".cm-focused .cm-activeLine")
        assert student.page.is_hidden("#outdated")
        student.page.keyboard.type("#")
        assert student.page.is_visible("#outdated")

    @pytest.mark.parametrize(
        ("trouble", "verdict"),
        [
            ("while True: pass", "time"),
            (
                STUBBORN,
                "time",
            ),
            ("import time; time.sleep(60)", "time"),
            ("while True: print('x' * 10000)", "output"),
            ("import os; os._exit(0)", "crash"),
            ("return double(n)", "exception"),
            ("sum(range(10**12))", "time"),  # Python never looks up from this one
        ],
    )
    def test_trouble_costs_only_its_check(self, student, trouble, verdict):
        code = f"def double(n):\n    if n == 1:\n        {trouble}\n    return 2 * n\n"
        student.write("double.py", code)
        assert student.check() == {ZERO: "pass", ONE: verdict, TWO: "pass", BIG: "skipped"}
        assert student.read("double.py") == code

    def test_what_one_attempt_replaces_is_back_for_the_next(self, student):
        student.write("double.py", f"import math\nmath.floor = str\n{SOLUTION}")
        assert student.check()[TWO] != "pass"
        student.write("double.py", SOLUTION)
        assert student.check()[TWO] == "pass"

    def test_a_check_that_starts_a_program_or_lacks_a_wheel_is_left_to_the_teacher(self, student):
        student.choose("hello")
        student.write("src/hello.py", "def greet(name):\n    return 'Hello, Ada'\n")
        assert list(student.check().values()) == ["pass", "skipped", "pass", "skipped"]
        assert "judged only in the teacher's run" in student.page.inner_text("#report")


class TestFiles:
    def test_the_statement_shows_its_own_pictures_and_runs_nothing(self, student):
        statement = student.page.locator("#statement article:visible")
        assert "<script>alert(1)</script>" in statement.inner_text()
        assert statement.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [9]
        assert statement.get_by_role("link").inner_text() == "far"

    def test_a_given_file_cannot_be_changed(self, student):
        assert student.tabs() == ["double.py", "why.md", "tools.py"]
        student.write("tools.py", "HELP = 2")
        assert student.read("tools.py") == "HELP = '</script><b>'\n"

    def test_starting_again_asks_first_and_spares_the_other_exercises(self, student):
        student.choose("hello")
        student.write("src/hello.py", "kept")
        student.choose("double")
        student.write("double.py", "mine")
        student.page.click("#restart")
        student.page.keyboard.press("Enter")
        assert student.read("double.py") == "mine"
        student.page.click("#restart")
        student.confirm()
        student.page.get_by_text("def double(n):").wait_for()
        assert student.read("double.py") == TEMPLATE
        student.choose("hello")
        assert student.read("src/hello.py") == "kept"

    def test_an_opened_file_asks_before_it_replaces_work(self, student):
        student.write("double.py", "mine")
        pick(student, "double (1).py", "é = 1\r\n".encode("cp1252"))
        assert student.page.input_value("dialog[open] select") == "double.py"
        student.confirm()
        student.page.get_by_text("é = 1").wait_for()
        pick(student, "helper.py", b"TWO = 2\n")
        student.confirm()
        student.page.get_by_text("TWO = 2").wait_for()
        student.write("double.py", "from helper import TWO\ndef double(n):\n    return TWO * n\n")
        assert student.check()[ONE] == "pass"

    def test_a_download_carries_the_work_to_another_computer(self, student, tmp_path):
        student.write("why.md", "## 1\nÇa marche 🙂")
        path = student.download(tmp_path, "Zoé/Ada")
        with zipfile.ZipFile(path) as archive:
            assert archive.namelist() == [
                "double/double.py",
                "double/why.md",
                "films/films.sql",
                "hello/src/hello.py",
            ]
            assert archive.read("double/why.md").decode() == "## 1\nÇa marche 🙂"
        student.forget()
        student.page.set_input_files("#picker", path)
        student.page.wait_for_selector("#open[aria-busy=false]")
        assert (path.name, student.read("why.md")) == ("Zoé Ada.zip", "## 1\nÇa marche 🙂")

    def test_work_that_the_browser_refuses_to_save_is_flagged(self, student):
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


class TestDevices:
    def test_the_keyboard_is_enough(self, student):
        keyboard, focused = student.page.keyboard, "document.activeElement.textContent"
        student.write("double.py", "")
        keyboard.type("def double(n):\nreturn 2 * n")
        keyboard.press("Escape")
        keyboard.press("Shift+Tab")
        keyboard.press("ArrowRight")
        assert student.page.evaluate(focused) == "why.md"
        keyboard.press("Control+Shift+Enter")
        student.page.wait_for_selector("#result[aria-busy=false] .question.passed")

    def test_a_tablet_has_the_keys_that_its_keyboard_hides(self, student):
        student.write("double.py", "if x")
        for key in ("[data-insert=':']", "[data-command=indent]", "[data-insert='#']"):
            student.page.tap(key)
        assert student.read("double.py") == "if x:    #"

    @pytest.mark.parametrize("width", [360, 768, 1024])
    def test_the_buttons_fit_the_screen_and_a_finger(self, student, width):
        student.page.set_viewport_size({"width": width, "height": 768})
        assert student.page.evaluate("document.documentElement.scrollWidth") == width
        for button in student.page.locator(":is(.tools, #views, #actions) button:visible").all():
            box = button.bounding_box()
            assert min(box["width"], box["height"]) >= 44
            assert box["x"] + box["width"] <= width and box["y"] + box["height"] <= 768


class TestLaterVisits:
    def test_an_endless_program_can_be_stopped(self, student):
        student.write("double.py", "print('started')\nwhile True: pass\n")
        student.page.click("#run")
        student.page.locator("#output").get_by_text("started").wait_for()
        student.write("why.md", "typed meanwhile")
        student.page.click("#stop")
        student.page.get_by_text("The program was stopped.").wait_for()
        assert student.read("why.md") == "typed meanwhile"

    def test_work_outlives_a_new_version_and_stays_in_its_own_site(self, student, small_site):
        student.write("double.py", "mine")
        other = shutil.copytree(small_site.folder, small_site.folder.with_name("other"))
        page = small_site.folder / "index.html"
        before = page.read_bytes()
        page.write_bytes(before.replace(json.dumps("## 1\n").encode(), b'"## New"'))
        student.page.goto(small_site.address.replace(small_site.folder.name, other.name))
        assert student.read("double.py") == TEMPLATE
        student.page.goto(small_site.address)
        assert (student.read("double.py"), student.read("why.md")) == ("mine", "## New")
        page.write_bytes(before)

    def test_it_works_offline_and_in_the_other_language(self, student, small_site):
        student.write("double.py", "def double(n):\n    return n\n")
        student.page.wait_for_selector("#offline")
        student.context.set_offline(True)
        gone = small_site.folder.rename(small_site.folder.with_name("gone"))
        try:
            student.page.reload()
            student.page.click("#language")
            student.page.get_by_role("heading", name="Deux fois").wait_for()
            student.page.wait_for_selector(".cm-content")  # the script is running
            assert student.check()[ONE] == "wrong_answer"
            assert "Attendu" in student.page.inner_text("#report")
        finally:
            gone.rename(small_site.folder)
