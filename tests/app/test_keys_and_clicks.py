"""The scripts of Marking and Review, in a real browser. Each test has students of its own."""

import pytest
from app.teacher import Tab, running
from outputs.classroom import give, member, publish, pupil, why
from outputs.made_up_review import save_review

from bareme.app.keys import key_of
from bareme.classwork.results.marks import AnswerId, Mark
from bareme.classwork.results.store import Store


def the_class(late="Old"):
    return [
        *(pupil(id, 0) for id in ("near", "miss")),
        *(pupil(id, answer="Same") for id in ("twin", "other twin")),
        *(member(id, "A", answer="Ours") for id in ("mate", "other mate")),
        *(pupil(id, 1, answer=id) for id in ("first", "second", "clash", "caps", "lock")),
        pupil("late", answer=late),
    ]


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    publish(folder / "reports", the_class())
    save_review(folder / "reports", the_class())
    with running(folder, "--lang", "en") as address, browser.new_context() as context:
        tab = Tab(context, address)
        tab.page.set_default_timeout(20_000)
        home = tab.page.locator(".listed a").first.evaluate("link => link.href")
        yield tab, home, Store(folder / "reports")
        assert tab.trouble == []


@pytest.fixture
def store(served):
    return served[2]


@pytest.fixture
def visit(served):
    tab, home, _store = served
    tab.page.on("dialog", lambda dialog: dialog.accept())

    def visit(path="", student=None):
        query = f"?exercise=sums&question=why&student={key_of(student)}" if student else ""
        tab.page.goto(home + path + query)
        return tab

    return visit


def scores(store, *students):
    return [store.answer(why(student)).score for student in students]


def test_who_else_is_marked_is_remembered(visit, store):
    tab = visit("mark/answer", "twin")
    tab.press("s", ["1"])
    tab.click(
        "#reach label"
    )  # the score was typed first, and is meant for one student all the same
    tab.press("ArrowRight")
    assert tab.page.is_checked("#twins")
    tab.press("ArrowLeft")
    assert not tab.page.is_checked("#twins")
    assert scores(store, "twin", "other twin") == [1, None]
    tab.click("#twins")
    tab.press("z")
    assert scores(store, "twin", "other twin") == [0, 0]

    visit("mark/answer", "mate").click("#alone")
    visit("mark/answer", "mate").press("f")
    assert scores(store, "mate", "other mate") == [1, None]


def test_a_digit_after_a_score_gives_a_comment(visit, store):
    store.add_comment("sums", "why", "Thin", None, "Roux")
    tab = visit("mark/answer", "first")
    tab.press("s", ["0.5"], "Enter", "1", "Escape")
    assert scores(store, "first", "second") == [0.5, None]
    assert store.answer(why("second")).comment == "Thin"
    tab.press(["0.1"], "s", ["0 fair"])  # neither a comment's number nor F for full marks
    assert store.answer(why("second")).mark == Mark(reusable=(1,))
    tab.page.fill("#score", "")


def test_enter_never_settles_a_conflict(visit, store):
    tab = visit("mark/answer", "clash")
    give(store, why("clash"), Mark(0.25))
    tab.press("s", ["1"], "Enter")
    for _again in range(3):
        tab.press("Enter")
    assert scores(store, "clash") == [0.25]
    tab.click("#give-up")


def test_the_keys_work_with_caps_lock(visit, store):
    tab = visit("mark/answer", "caps")
    tab.press("F", "J")
    assert (scores(store, "caps"), tab.text("#work h1")) == ([1], "lock Why")
    tab.press("U")
    assert scores(store, "caps") == [None]
    tab.press("Shift+u", "V", "Shift+j")
    assert (scores(store, "caps"), tab.text("#work h1")) == ([1], "lock Why")


def test_a_save_that_changed_nothing_is_not_a_step_to_undo(visit, store):
    tab = visit("mark/answer", "lock")
    tab.press("f")
    nothing = {"action": None, "message": "Saved", "warning": ""}
    tab.page.route("**/answer?*", lambda route: route.fulfill(json=nothing), times=1)
    tab.press("f", "u")
    assert scores(store, "lock") == [None]


def test_a_group_is_given_once_corrected_and_undone(visit, store):
    def given():
        answers = (store.answer(AnswerId(id, "sums", "double")) for id in ("near", "miss"))
        return [(answer.score, answer.comment) for answer in answers]

    tab = visit("review/")
    tab.page.fill("[name=score]", "1")
    tab.page.fill("[name=comment]", "Clsoe")
    tab.page.dblclick(".group .primary")
    tab.page.wait_for_selector(".undo")
    tab.click(".undo")
    assert given() == [(0, "")] * 2

    tab.click(".group .primary")
    tab.page.fill("[name=comment]", "Close")
    tab.click(".group .primary")
    assert given() == [(1, "Close")] * 2
    assert "Close" in tab.text(".member")
    for expected in ((1, "Clsoe"), (0, "")):
        tab.click(".undo")
        assert given() == [expected] * 2
    assert not tab.page.is_visible(".undo")

    give(store, AnswerId("near", "sums", "double"), Mark(0.5))
    tab.page.focus("[name=comment]")
    for _again in range(2):
        tab.press("Enter")
    assert given() == [(0.5, ""), (1, "Close")]


def test_the_class_pages_sort_leads_through_marking(visit):
    tab = visit()
    tab.page.get_by_role("button", name="Student", exact=True).click()
    tab.page.get_by_role("link", name="clash", exact=True).first.click()
    tab.page.wait_for_selector("#desk")
    tab.press("Shift+J")
    assert tab.text("#work h1").startswith("first")
    tab.press("v")
    assert tab.page.locator("#rail span").all_inner_texts()[:4] == [
        "caps",
        "clash",
        "first",
        "late",
    ]


def test_insisting_keeps_the_warning_that_work_changed(visit, store):
    tab = visit("mark/answer", "late")
    give(store, why("late"), Mark(0.25))
    publish(store.folder.root, the_class(late="New"))
    tab.press("f", "c", ["Good"], "Escape")
    tab.click("#insist")
    answer = store.answer(why("late"))
    assert (answer.score, answer.comment, answer.changed) == (1, "Good", True)
    tab.click("[name=confirm]")
    assert not store.answer(why("late")).changed


@pytest.mark.parametrize("path", ["", "mark/", "review/", "late", "../", "../exercises/"])
def test_no_field_shows_before_its_script_listens(served, path):
    """Enter would have the browser send the form itself, and what was typed would be lost."""
    tab, home, _store = served
    with tab.page.context.new_page() as page:
        held = []
        page.route("**/drops.js", lambda route: held.append(route))  # the last to be asked for
        with page.expect_request("**/drops.js"):
            page.goto(home + path, wait_until="commit")
        page.wait_for_function("document.readyState !== 'loading'", polling=20)
        fields = page.locator("input, button").filter(visible=True)
        assert fields.count() == 0
        held.pop().continue_()
        fields.first.wait_for()
