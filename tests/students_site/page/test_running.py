"""The Run button."""

from students_site.small_course import SOLUTION, shares_the_site

pytestmark = shares_the_site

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
OWN_TESTS = """\
import pytest
from double import double
name = input("Name? ")

def test_right():
    assert double(1) == 2

def test_wrong():
    print("<b>trying</b>")
    assert double(2) == 5

@pytest.mark.parametrize("n", [1, None])
def test_each(n):
    assert double(n)

def test_prime(n):
    return n == 2

print(test_prime(2))
"""
CHANGES = """\
-- 2
INSERT INTO film VALUES ('Up', 2009);
-- 3
SELECT count(*) AS films FROM film;
-- 4
CREATE TABLE seen (title TEXT);
-- 5
INSERT INTO seen VALUES ('Up');
"""


def test_queries_show_their_rows_and_leave_the_database_as_it_was(student):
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


def test_input_is_answered_from_a_box_and_nothing_is_shown_twice(student):
    student.write("double.py", GUESSING)
    first, *middle, last, end = student.run("é", "15").split("\n")
    secret = first.split()[0]
    assert (first, last) == (f"{secret} </script><b>", f"{secret} 16 True")
    assert (middle, end) == (["Âge ? é", "Again", "Âge ? 15"], "The program has finished.")


def test_an_error_leads_to_its_line_and_leaves_no_trace(student):
    student.write("double.py", "import math\nmath.pi = 3\nprint(math.pi / 0)\n")
    assert 'File "double.py", line 3' in student.run()
    student.show("why.md")
    student.page.click("#output .place")
    assert student.page.text_content(".cm-focused .cm-activeLine") == "print(math.pi / 0)"
    student.write("double.py", "import math\nprint(round(math.pi, 2))\n")
    assert student.run().startswith("3.14\n")


def test_a_flood_of_output_is_cut_short(student):
    student.write("double.py", "while True:\n    print('x' * 1000)\n")
    shown = student.run()
    assert "printed too much" in shown and shown.endswith("double.py, line 2")


def test_a_program_cannot_reach_the_network(student, web_space):
    connect = f"socket.create_connection(('127.0.0.1', {web_space[1].rpartition(':')[2]}))"
    student.write("double.py", f"import socket\n{connect}\n")
    assert "OSError" in student.run()


def test_queries_start_from_the_database_that_their_checks_start_from(student):
    student.choose("films")
    student.write("films.sql", CHANGES)
    shown = student.run()
    assert "starts again from the original database.films.sql, line 4films\n-----\n2\n" in shown
    assert "changed only by your answers to: 2, 4.films.sql, line 81 row changed." in shown
    assert list(student.check().values()) == ["pass"] * 4


def test_a_files_tests_are_run_and_those_that_fail_are_named(student):
    student.write("double.py", SOLUTION)
    student.pick("test_mine.py", OWN_TESTS.encode())
    student.confirm()
    shown = student.run("Ada")
    assert shown.startswith("Name? Ada\nTrue\n✓ test_right\n<b>trying</b>\n✗ test_wrong\n")
    assert "AssertionError: assert 4 == 5" in shown and "test_prime" not in shown
    assert "✓ test_each[1]\n✗ test_each[None]" in shown and "2 tests of 4 fail." in shown
    places = student.page.locator("#output .place").all_inner_texts()
    assert places == ["test_mine.py, line 10", "double.py, line 2"]
    student.write("test_mine.py", "def test_wrong():\n    assert 2 + 2 == 4\n")
    assert student.run().startswith("✓ test_wrong\nYour test passes.")


def test_stopping_an_endless_loop_shows_its_line(student):
    """The last here, since Stop ends the Python that runs programs."""
    student.write("double.py", "def spin():\n    print('started')\n    while True: pass\nspin()\n")
    student.page.click("#run")
    student.page.locator("#output").get_by_text("started").wait_for()
    student.write("why.md", "typed meanwhile")
    student.page.click("#stop")
    student.page.get_by_text("The program was stopped.").wait_for()
    assert student.read("why.md") == "typed meanwhile"
    places = student.page.locator("#output .place")
    assert places.all_inner_texts() == ["double.py, line 4", "double.py, line 3"]
    places.last.click()
    assert "while True" in student.page.text_content(".cm-activeLine")
