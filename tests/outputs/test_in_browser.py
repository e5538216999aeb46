"""The pages, in a real Chromium."""

import re

import pytest
from chromium import PHONE, fits_the_screen, printed_sheets
from outputs.classroom import HEADER, failed, publish, pupil, save
from outputs.made_up_review import save_review

from bareme.classwork.outputs.html.class_page import STUDENTS_A_PAGE
from bareme.model.report import Location, Note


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
    assert f"s{STUDENTS_A_PAGE}" in "".join(printed_sheets(page))
    page.click("#more")
    page.get_by_role("link", name=f"s{STUDENTS_A_PAGE}").click()
    assert f"# by s{STUDENTS_A_PAGE}" in page.inner_text(".review:target .code")
    page.get_by_text("Back to the class").click()
    page.wait_for_selector("#grid")

    sheets = [sheet for sheet in printed_sheets(page) if re.search(r"^s\d+$", sheet, re.MULTILINE)]
    assert len(sheets) > 2
    assert all("Points" in sheet for sheet in sheets)

    page.reload()
    page.get_by_role("link", name=f"s{STUDENTS_A_PAGE - 1}").click()
    page.locator(".review:target").get_by_text("Next student").click()
    page.wait_for_url(f"**/class/2.html#student-s{STUDENTS_A_PAGE}")
    publish(out, pupils[::-1])
    page.reload()
    page.wait_for_url(f"**/class/1.html#student-s{STUDENTS_A_PAGE}")

    publish(out, pupils[:2])
    assert not (out / "class").exists()


def test_search_ignores_order_accents_and_punctuation(out, page):
    listed = ["ZOLA Zoé", "LECŒUR Jean-Luc", "D’ARC Jeanne"]
    publish(out, [pupil(f"s{index}", name=name) for index, name in enumerate(listed)])
    page.goto((out / "index.html").as_uri())
    for typed, found in [("Zoé Zola", 0), ("jean luc lecoeur", 1), ("d'arc", 2), ("darc", 2)]:
        page.fill("#search", typed)
        assert names(page) == [listed[found]]
        assert not page.is_visible("#nobody")
    page.fill("#search", "Hugo")
    assert page.inner_text("#nobody") == "No student has this name."


def test_the_teacher_keeps_their_place(out, page):
    pupils = [pupil(f"Élève {index:02}", index % 3) for index in range(60)]
    publish(out, [*pupils, pupil("Other")])
    page.goto((out / "index.html").as_uri())
    page.fill("#search", "eleve")
    page.get_by_role("button", name="Mark / 20").click()
    order = names(page)
    link = page.get_by_role("link", name=order[50])
    link.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    link.click()
    page.wait_for_selector(".review:target [rel=next][href]")
    page.keyboard.press("ArrowRight")
    page.get_by_role("heading", name=order[51]).wait_for()

    publish(out, [pupil("A newcomer"), *pupils])
    page.reload()
    assert page.inner_text(".review:target h1") == order[51]
    page.locator(".review:target").get_by_text("Back to the class").click()
    page.wait_for_function("place => scrollY == place", arg=place)
    assert (names(page), page.input_value("#search")) == (order, "eleve")


def test_a_line_is_a_link_and_a_def_is_no_fault(out, page):
    vague, precise = failed("test_none"), failed("test_far")
    vague.feedback.location = Location("sums.py", 1, source="def double(n):")
    precise.feedback.location = Location("sums.py", 2502, source="return n")
    code = "def double(n):\n" + "    pass\n" * 2500 + "    return n\n"
    publish(out, [pupil(id, 0, checks=[vague, precise], code=code) for id in ("Ada", "Bob b")])
    for address in ("index.html#student-Bob%20b", "students/Bob%20b.html"):
        page.goto(f"{out.as_uri()}/{address}")
        assert page.locator("mark:visible").all_inner_texts() == ["    return n"]
        page.get_by_role("link", name="sums.py, line 2502").click()
        line = page.locator("[data-line]:target").bounding_box()
        assert 0 <= line["y"] < page.viewport_size["height"]
        assert page.locator("h1:visible").inner_text() == "Bob b"


def test_a_syntax_error_is_taught_again_as_itself(out, page):
    check = failed(message="This needs code that has a syntax error.")
    note = Note("syntax_error", "A `:` is missing.", "sums", check.feedback.location, True)
    publish(out, [pupil(id, 0, checks=[check], notes=[note]) for id in ("Ada", "Bob")])
    page.goto((out / "index.html").as_uri())
    assert page.locator("#mistakes .title").all_inner_texts() == ["Syntax error"]
    assert page.inner_text("#mistakes .points") == "2 students"
    assert "`" not in page.text_content("main")


def test_a_page_fits_a_phone_and_prints_what_is_folded(out, page):
    long, family = "x" * 300, "👨\u200d👩\u200d👧"
    notes = [Note("x", long, "sums", Location(f"{long}.py", 1, source=long), attention=True)]
    passed = failed("test_folded")
    passed.verdict, passed.feedback = "pass", None
    publish(out, [pupil("Ada", name=long, notes=notes, checks=[passed], answer=family)])
    page.set_viewport_size(PHONE)
    for address in ("index.html", "index.html#student-Ada", "students/Ada.html"):
        page.goto(f"{out.as_uri()}/{address}")
        assert fits_the_screen(page)
    assert page.text_content(".answer") == family
    assert not page.is_visible(".passes")
    assert "Title of test_folded" in "".join(printed_sheets(page))

    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light


def test_only_the_teacher_is_told_what_is_not_tamper_proof(out, page):
    report, submission = pupil("Ada", 0, checks=[failed()])
    report.exercises[0].questions[0].checks[0].tamper_proof = False
    report.exercises[0].together = {"test_double.py": "it imports `logging`"}
    publish(out, [(report, submission)])
    page.goto((out / "index.html").as_uri())
    assert "test_double.py it imports logging" in page.text_content("#isolation")
    assert "1 check is not tamper-proof" in page.text_content(".review")
    page.goto((out / "students/Ada.html").as_uri())
    assert "tamper" not in page.text_content("main")


def test_the_class_page_shows_a_review_of_this_work_only(out, page):
    pupils = [pupil(id, 0, code="def double(n):\n    return n\n") for id in ("Ada", "Bob")]
    pupils[0][0].student.group, pupils[0][0].student.late = "Team A", True
    publish(out, pupils)
    save_review(out, pupils)
    publish(out, pupils)
    page.goto((out / "index.html").as_uri())
    assert names(page) == ["Ada Team A Late", "Bob"]
    assert page.locator("#near-misses p a").all_text_contents() == ["Ada", "Bob"]
    assert page.text_content("#near-misses ins") == "    return n + n  # <b>"
    assert page.locator("#similar .shared").all_text_contents() == ["    return n"] * 2
    assert page.text_content("#similar q") == "<i>mine</i>"
    assert "n + n" not in (out / "students/Ada.html").read_text(encoding="utf-8")

    publish(out, [*pupils, pupil("Cy")])
    page.reload()
    assert page.locator("#similar, #near-misses").count() == 0


def test_next_student_follows_the_sort_outside_the_search_too(out, page):
    publish(out, [pupil("Ada", 2), pupil("Bob", 0, checks=[failed()]), pupil("Cy", 1)])
    page.goto((out / "index.html").as_uri())
    page.get_by_role("button", name="Mark / 20").click()
    page.fill("#search", "ada")
    page.click("#mistakes a")
    page.wait_for_selector(".review:target [rel=next][href]")
    links = page.locator(".review:target [rel][href]")
    assert links.evaluate_all("links => links.map(link => link.hash)") == ["#student-Cy"]
