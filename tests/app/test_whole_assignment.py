"""From the platform's zip to the gradebook, through the real command and a real browser."""

import base64
import zipfile

import pytest
from app.teacher import Tab, running
from chromium import PHONE, fits_the_screen, printed_sheets
from courses import write
from outputs.classroom import table

RIGHT = "def double(n):\n    return n + n\n"
COURSE = {
    "graders/sums/exercise.toml": """
        title = "Sums"
        files = ["sums.py", "sums.md"]
        [questions.double]
        points = 2
        defines = ["sums.double"]
        [questions.why]
        points = 2
        answer = { file = "sums.md", label = "2" }
        rubric = "Names **addition**."
        [checks.test_large]
        hidden = true
    """,
    "graders/sums/test_double.py": """
        from sums import double

        def test_small():
            assert double(3) == 6

        def test_large():
            "A secret title"
            assert double(4321) == 8642
    """,
    "reference/sums/sums.py": RIGHT,
    "reference/sums/sums.md": "## 2\nTwice is a sum of two.\n",
    "class.csv": "LEE Ann\nROY Bob\nFOX Cy\nPOE Dan\nMAY Eve\n",
}
PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEAAAAALAAAAAABAAEAAAIBAAA=")
CLASS = {
    "Ann Lee": {"sums.py": "# Ann Lee\n" + RIGHT, "sums.md": "## 2\nIt *adds*.\n"},
    "Bob Roy": {"sums.py": RIGHT.replace("return n + n", "print(n + n)"), "sums.md": "## 2\nNo.\n"},
    "Cy Fox": {"sums.py": RIGHT, "sums.md": "## 2\nIt *adds*.\n"},
    "Dan Poe": {"sums.py": RIGHT, "sums.md": "## 2\nSee the photo.\n", "photo.gif": PIXEL},
}
WORDS = {
    "en": {"half": "1.5", "unsaved": "Not saved.", "choose": "Choose at least", "separator": ","},
    "fr": {"half": "1,5", "unsaved": "Non enregistré.", "choose": "Choisissez", "separator": ";"},
}


@pytest.mark.parametrize("lang", [pytest.param("en", marks=pytest.mark.repeat), "fr"])
def test_a_whole_assignment(browser, tmp_path, lang):
    write(tmp_path, COURSE)
    words, out = WORDS[lang], tmp_path / "reports"
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        with running(tmp_path, "--lang", lang) as address:
            first = Tab(context, address)
            grade_the_class(first, tmp_path, words)
            mark_by_keyboard(first, words)
            second = Tab(context, first.page.url)
            disagree(first, second, words)
        first.press("f")
        assert first.text("#trouble b") == words["unsaved"]
        marks = {
            row["student"][:3]: row["score"]
            for row in table(out / "marks.csv", words["separator"])
            if row["question"] == "why"
        }
        assert marks == {"Ann": words["half"], "Cy ": words["half"], "Bob": "0", "Dan": "1"}
        assert "Too short" in next(out.glob("students/Ann*.html")).read_text(encoding="utf-8")

        with running(tmp_path, "--lang", lang) as restarted:
            assert restarted.split("/")[3] != address.split("/")[3]
            third = Tab(context, restarted)
            assert third.page.input_value("[name=class_list]") == "class.csv"
            third.page.get_by_role("link", name="Friday").click()
            reward_the_near_miss(third)
            add_a_late_submission(third, tmp_path)
            hand_back(third, words)
        assert first.trouble + second.trouble + third.trouble == []


def grade_the_class(tab, folder, words):
    with zipfile.ZipFile(folder / "export.zip", "w") as export:
        for number, (name, files) in enumerate(CLASS.items()):
            for file, content in files.items():
                export.writestr(f"{name}_{number + 1}_assignsubmission_file/{file}", content)
    page = tab.page
    page.set_input_files("[name=submissions]", folder / "export.zip")
    page.set_input_files("[name=class_list_file]", folder / "class.csv")
    page.fill("[name=name]", "Friday")
    page.uncheck("[name=exercise]")
    page.click("button[form=grade]")
    page.get_by_text(words["choose"]).wait_for()
    page.check("[name=exercise]")  # all the rest of the form was kept
    page.click("button[form=grade]")
    page.wait_for_selector("#grid")
    assert "MAY Eve" in tab.text("#attention")


def mark_by_keyboard(tab, words):
    page = tab.page
    page.press("#to-mark .primary", "Enter")
    page.wait_for_selector("#desk")
    assert tab.text("#work h1") == "LEE Ann why"
    assert (tab.text("#written em"), tab.text("#rubric strong")) == ("adds", "addition")
    assert "Twice is a sum" in tab.text("#reference")

    tab.press("a", ["Too long"], "Tab", ["-1"], "Enter")
    assert tab.text("#total") == "1 / 2"
    tab.press("1")
    assert tab.text("#total") == "? / 2"
    tab.press("u")
    assert tab.text("#total") == "1 / 2"
    page.click("#comments summary")
    page.fill("#comments [name=text]", "Too short")
    page.fill("#comments [name=points]", "-0,5")
    tab.press("Enter")
    assert page.locator("#rail b").all_inner_texts() == [words["half"], "?", words["half"], "?"]

    # Without waiting for the next answer to show: each score must reach its own student.
    tab.press("n", "s", ["0"], "Enter", "s", ["2"], "Tab")
    assert page.locator("#rail b").all_inner_texts() == [words["half"], "0", words["half"], "2"]
    page.wait_for_function("() => document.querySelector('.attachment img').naturalWidth == 1")

    page.set_viewport_size(PHONE)
    assert fits_the_screen(page)
    page.set_viewport_size({"width": 1280, "height": 720})


def disagree(first, second, words):
    first.press("s", ["9"], "Enter")
    assert first.text("#trouble b") == words["unsaved"]
    assert (first.page.is_visible("#trouble"), first.text("#work h1")) == (True, "POE Dan why")
    first.press("s", ["1"], "Escape")
    assert not first.page.is_visible("#trouble")

    second.press("z")
    assert second.page.is_visible("#insist")
    second.click("#insist")
    assert second.text("#total") == "0 / 2"
    second.press("u")
    assert second.text("#total") == "1 / 2"

    # A tab that was left in the comment field takes the other's comment, rather than erase it.
    first.press("c")
    second.press("c", ["Hard to read"], "Escape")
    first.page.evaluate("dispatchEvent(new Event('focus'))")
    first.settle()
    assert first.page.input_value("#comment") == "Hard to read"
    first.press("Escape", "c", ["."], "Escape")
    assert first.page.input_value("#comment") == "Hard to read."

    second.press("v", "Shift+K", "Shift+K", "ArrowLeft")
    assert second.text("#work h1") == "ROY Bob double"
    second.press("l", "ArrowDown", "Enter", ["Return it"], "Enter", "h")
    second.page.wait_for_selector("#work h1:not(:has-text('Bob'))")
    assert second.text("[data-line='2'] + .pin") == "Return it"
    second.press("Shift+K")
    assert "Lee" not in second.page.content()
    second.press("h")
    second.page.wait_for_selector("#work h1:has-text('LEE Ann')")


def reward_the_near_miss(tab):
    page = tab.page
    page.click("#review-link a")
    page.wait_for_selector("#near-misses")
    assert tab.text("#near-misses ins") == "return n + n"
    page.fill("#near-misses [name=score]", "1")
    page.fill("#near-misses [name=comment]", "So close")
    page.check("[name=with_fix]")
    page.click("#near-misses .primary")
    page.wait_for_selector("#near-misses .undo")
    assert tab.text(".member b") == "1"


def add_a_late_submission(tab, folder):
    page = tab.page
    page.click("#bar a:nth-of-type(2)")
    page.click("#to-mark a:last-child")
    page.fill("#late [name=student]", "Eve May")
    page.set_input_files("[name=work]", folder / "reference/sums/sums.py")
    page.click("#late .primary")
    page.wait_for_selector("#grid")
    assert "MAY Eve" not in tab.text("#attention")


def hand_back(tab, words):
    page = tab.page
    page.click("#bar a:nth-of-type(5)")
    page.click("#copy")
    page.wait_for_selector("#toast.shown")
    column = page.evaluate("navigator.clipboard.readText()").split()
    assert column == [
        words["half"].replace("1", "17"),
        "5",
        words["half"].replace("1", "17"),
        "15",
        "10",
    ]
    with page.expect_download() as download:
        page.get_by_role("link", name="grades.csv").click()
    rows = table(download.value.path(), words["separator"])
    assert [row["sums.double"] for row in rows] == ["2", "1", "2", "2", "2"]

    page.click("[href$=printout]")
    page.check("#with-passes")
    assert not any(secret in page.content() for secret in ("secret title", "4321"))
    sheets = printed_sheets(page)
    names = ["LEE Ann", "ROY Bob", "FOX Cy", "POE Dan", "MAY Eve"]
    assert [[name for name in names if name in sheet] for sheet in sheets] == [[n] for n in names]
    assert all(
        text in sheets[1] for text in ("print(n + n)", "Return it", "So close", "return n + n")
    )


@pytest.mark.repeat
def test_a_correction_is_imported_and_a_bad_zip_keeps_the_form(browser, tmp_path):
    write(tmp_path, {"double.py": "def double(n:\n", "bad.zip": "not a zip"})
    write(tmp_path, {name: text for name, text in COURSE.items() if "/" in name})
    write(tmp_path, {"ann.py": RIGHT, "bob.py": "def double(n):\n    return 0\n"})
    with browser.new_context() as context, running(tmp_path, "--lang", "en") as address:
        tab = Tab(context, address)
        page = tab.page
        page.set_input_files("[name=correction]", tmp_path / "double.py")
        page.wait_for_selector("#imported .problem")
        write(tmp_path, {"double.py": RIGHT + "\nassert double(2) == 4\n"})
        page.click("#again")
        page.get_by_text("double.py has changed since you chose it").wait_for()
        page.set_input_files("[name=correction]", tmp_path / "double.py")
        page.wait_for_selector("[name=exercise][value=double]:checked")
        assert not page.is_checked("[name=exercise][value=sums]")
        page.set_input_files("[name=submissions]", tmp_path / "bad.zip")
        page.click("button[form=grade]")
        page.get_by_text("bad.zip was not read: it is a damaged zip").wait_for()
        assert list(tmp_path.glob("reports/.bareme-app/uploads/*")) == []
        page.set_input_files("[name=submissions]", [tmp_path / "ann.py", tmp_path / "bob.py"])
        page.click("button[form=grade]")
        page.wait_for_selector("#grid")
        assert page.locator("#grid .total").all_inner_texts() == ["20", "0"]
        page.click("#grid td.failed")
        page.wait_for_selector("#desk")
        assert tab.text("#work h1").startswith("bob")
        assert tab.trouble == []
