"""The pages, in a real Chromium."""

import shutil

import pytest
from outputs.classroom import HEADER, failed, publish, pupil, save

from bareme.outputs.class_page import STUDENTS_A_PAGE
from bareme.report import Note

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A tab that must see no error, and ask for nothing but local pages."""
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    yield page
    page.close()
    assert trouble == []


def names(page):
    return page.locator("#grid tbody tr:not([hidden]) th").all_inner_texts()


def test_the_teacher_sorts_searches_and_reads_code(out, tmp_path, page):
    slip, other = [failed(hint="Add n.")], [failed("test_zero")]
    pupils = [
        pupil("Zoé", 1, checks=slip),
        pupil("Ada", 2, answer="Because"),
        pupil("Émile", 0, checks=slip, code="def double(n):\n    return n\n"),
        pupil("Bob", "1/2", checks=other),
    ]
    publish(out, pupils, roster=save(tmp_path / "class.csv", "Zoé\nAda\nDan\nÉmile\nBob\n"))
    page.goto((out / "index.html").as_uri())
    assert page.locator(".spread b").all_inner_texts() == [
        "1",
        "1",
        "",
        "1",
        "",
        "",
        "1",
        *[""] * 3,
    ]
    assert "Nothing handed in: Dan." in page.inner_text("#attention")
    assert "44%" in page.inner_text("#questions")
    groups = page.locator("#mistakes details")
    assert groups.count() == 2
    assert groups.first.locator("a").all_inner_texts() == ["Zoé", "Émile"]

    by_mark = ["Dan", "Émile", "Bob", "Zoé", "Ada"]
    for expected in (by_mark, by_mark[::-1], ["Zoé", "Ada", "Dan", "Émile", "Bob"]):
        page.get_by_role("button", name="Mark / 20").click()
        assert names(page) == expected
    page.get_by_role("button", name="Student", exact=True).press("Enter")
    assert names(page) == ["Ada", "Bob", "Dan", "Émile", "Zoé"]
    page.fill("#search", "emi")
    assert names(page) == ["Émile"]

    page.click("#grid tbody a")
    review = page.locator(".review:visible")
    assert review.locator("mark").inner_text().strip() == "return n"
    hint, code = review.locator(".hint").bounding_box(), review.locator(".code").bounding_box()
    assert hint["x"] + hint["width"] <= code["x"]
    assert not page.is_visible("#grid")
    review.get_by_text("Back to the class").click()
    assert page.is_visible("#grid")


def test_student_text_stays_text(out, page):
    text = "\"'></pre></title></script><img src=x><script>alert(1)</script>{{ 1 }}"
    details = dict.fromkeys(("call", "expected", "actual", "comparison", "hint"), text)
    checks, notes = [failed(text, text, **details)], [Note("x", text, text, attention=True)]
    save(out / "marks.csv", HEADER + "a #%&b,sums,double,,<img src=x>\n")
    publish(
        out, [pupil("a #%&b", 0, name=text, answer=text, code=text, checks=checks, notes=notes)]
    )
    page.goto((out / "index.html").as_uri())
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert names(page) == [text]
    page.click("#grid tbody a")
    page.get_by_text("The page to hand back").click()
    page.wait_for_url("**/students/*")
    assert page.title() == page.inner_text("h1") == page.text_content(".answer") == text
    assert page.locator("img, script").count() == 0


def test_a_large_class_is_split_and_every_student_is_reachable(out, page):
    pupils = [pupil(f"s{index}", code=f"# by s{index}") for index in range(STUDENTS_A_PAGE + 1)]
    publish(out, pupils)
    page.goto((out / "index.html").as_uri())
    assert len(names(page)) == STUDENTS_A_PAGE
    page.click("#more")
    page.get_by_role("link", name=f"s{STUDENTS_A_PAGE}").click()
    assert f"# by s{STUDENTS_A_PAGE}" in page.inner_text(".review:target .code")
    page.get_by_text("Back to the class").click()
    page.wait_for_selector("#grid")
    publish(out, pupils[:2])
    assert not (out / "class").exists()
