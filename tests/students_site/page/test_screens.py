"""What the page shows, on each kind of device."""

import pytest
from students_site.small_course import shares_the_site

pytestmark = shares_the_site

WIDTHS = "all => all.map((picture) => picture.naturalWidth)"


def test_the_statement_shows_its_own_pictures_and_runs_nothing(student):
    statement = student.page.locator("#statement article:visible")
    assert "alert" not in statement.inner_html()
    assert statement.locator("img").evaluate_all(WIDTHS) == [9]
    assert statement.get_by_role("link").inner_text() == "far"


def test_a_notebooks_statement_is_drawn_and_names_the_tab(student):
    student.choose("lab")
    statement = student.page.locator("#statement article:visible")
    above, below = (part.bounding_box() for part in statement.locator("mfrac > *").all())
    assert above["y"] < below["y"] and statement.locator("b").inner_text() == "Never"
    assert statement.locator("img").evaluate_all(WIDTHS) == [1]
    assert statement.locator("code").all_inner_texts() == student.tabs()[:1] == ["lab.py"]


def test_the_keyboard_is_enough(student):
    keyboard, focused = student.page.keyboard, "document.activeElement.textContent"
    student.write("double.py", "")
    keyboard.type("def double(n):\nreturn 2 * n")
    keyboard.press("Escape")
    keyboard.press("Shift+Tab")
    keyboard.press("ArrowRight")
    assert student.page.evaluate(focused) == "why.md"
    keyboard.press("Control+Shift+Enter")
    student.page.wait_for_selector("#result[aria-busy=false] .question.passed")


def test_a_tablet_has_the_keys_that_its_keyboard_hides(student):
    if not student.page.evaluate("matchMedia('(pointer: coarse)').matches"):
        pytest.skip("this browser cannot pretend to be a tablet")
    student.write("double.py", "if x")
    for key in ("[data-insert=':']", "[data-command=indent]", "[data-insert='#']"):
        student.page.tap(key)
    assert student.read("double.py") == "if x:    #"


@pytest.mark.parametrize("width", [360, 768, 1024])
def test_the_buttons_fit_the_screen_and_a_finger(student, width):
    student.page.set_viewport_size({"width": width, "height": 768})
    assert student.page.evaluate("document.documentElement.scrollWidth") == width
    for button in student.page.locator(":is(.tools, #views, #actions) button:visible").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 44
        assert box["x"] + box["width"] <= width and box["y"] + box["height"] <= 768


def test_a_low_screen_leaves_the_editor_ten_lines_beside_the_console(student):
    student.page.set_viewport_size({"width": 1024, "height": 400})
    student.page.evaluate("document.getElementById('console').hidden = false")
    editor, console, line = (
        student.page.locator(part).first.bounding_box()
        for part in ("#editor", "#console", ".cm-line")
    )
    assert editor["height"] >= 10 * line["height"] and console["height"] >= 150
    assert console["x"] + console["width"] <= editor["x"]
    assert student.page.evaluate("document.documentElement.scrollHeight") == 400
    student.page.click("#close-console")
