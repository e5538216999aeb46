"""Turtle, under Run and Check."""

import pytest
from students_site.small_course import PIXEL, SQUARE, shares_the_site

pytestmark = shares_the_site

SIDES = "path => path.getAttribute('d').split(' ').length"
PYPLOT = f"""\
import base64, sys, types
figure = types.SimpleNamespace(savefig=lambda file, format: file.write(base64.b64decode("{PIXEL}")))
pyplot = types.SimpleNamespace(get_fignums=lambda: [1], figure=lambda n: figure, close=id)
sys.modules["matplotlib.pyplot"] = pyplot
"""


def test_run_and_check_show_what_is_drawn(student):
    student.choose("shapes")
    ending = "square(turtle.numinput('', 'Side?'))\nturtle.write('<img src=x>')\n1 / 0\n"
    student.write("shapes.py", SQUARE + ending)
    shown = student.run("80")
    assert "ZeroDivisionError" in shown and "<img src=x>" in shown
    assert student.page.eval_on_selector_all("#output path", f"all => all.map({SIDES})") == [4]

    student.write("shapes.py", SQUARE.replace("range(4)", "range(3)") + "square(9)\nturtle.done()")
    student.run()
    assert student.page.eval_on_selector_all("#output path", f"all => all.map({SIDES})") == [3]
    assert list(student.check().values()) == ["wrong_answer"]
    assert student.page.eval_on_selector_all("#report path", f"all => all.map({SIDES})") == [3, 4]


@pytest.mark.repeat
def test_a_drawing_outlives_an_endless_loop(student):
    student.choose("shapes")
    student.write("shapes.py", SQUARE + "square(50)\nwhile True: turtle.update()")
    student.page.click("#run")
    student.page.wait_for_selector("#output path", state="attached")
    student.page.click("#stop")
    student.page.get_by_text("The program was stopped.").wait_for()
    assert student.page.eval_on_selector("#output path", SIDES) == 4

    student.write("shapes.py", SQUARE.replace("for _ in range(4)", "while True"))
    assert list(student.check().values()) == ["time"]
    student.write("shapes.py", SQUARE)
    assert list(student.check().values()) == ["pass"]
    assert student.page.locator("#report .picture").count() == 2


@pytest.mark.repeat
def test_the_page_shows_a_figure(student):
    """With a stand-in for pyplot, whose wheels only the CDN has."""
    student.choose("shapes")
    student.write("shapes.py", PYPLOT)
    student.run()
    assert student.page.eval_on_selector("#output img", "image => image.decode().then(() => 1)")
