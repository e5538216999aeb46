"""From an empty folder and a correction with no example to a regrade, in a real browser."""

import pytest
from app.school import zipped
from app.teacher import Tab, running
from chromium import PHONE, fits_the_screen

CORRECTION = """
def double(n):
    return 2 * n

def is_even(n):
    return n % 2 == 0
"""
# Each page would try small mistakes in the background, for half of the test's time. Once is enough.
WITHOUT_RATING = """
const submit = HTMLFormElement.prototype.requestSubmit;
HTMLFormElement.prototype.requestSubmit = function () {
  if (![".strength", ".facts"].includes(this.dataset.into)) submit.call(this);
};
"""


def as_upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


@pytest.mark.parametrize(
    ("language", "hand_out", "refusal"),
    [
        pytest.param("en", "Hand out", "not a number of points", marks=pytest.mark.repeat),
        ("fr", "Distribuer", "pas un nombre de points"),
    ],
)
def test_a_teacher_needs_no_terminal_and_no_file(browser, tmp_path, language, hand_out, refusal):
    with browser.new_context() as context, running(tmp_path, "--lang", language) as address:
        context.add_init_script(WITHOUT_RATING)
        tab = Tab(context, address)
        page = tab.page
        if language == "fr":
            page.set_viewport_size(PHONE)
        page.click("#to-exercises")
        page.set_input_files("[name=correction]", as_upload("tp1_corrigé.py", CORRECTION.encode()))
        page.click("#import .primary")
        page.click("#imported .done a")
        page.fill("[name='call/is_even']", "is_even(1000)")
        page.click("[name=drafts][value=fair]")
        page.get_by_text("assert is_even(1000) == True").wait_for()
        assert fits_the_screen(page)
        if language == "en":
            page.dispatch_event("#rating form", "submit")
            page.locator("#strength-1").get_by_text("The checks catch").wait_for()

        page.get_by_role("link", name=hand_out).click()
        with page.expect_download() as download:
            page.click("[form=make-file]")
        assert download.value.suggested_filename == "tp1.py"
        blank = download.value.path().read_text("utf-8")
        assert ("def is_even(n):" in blank, "return" in blank) == (True, False)

        half = blank.replace("raise NotImplementedError", "return n + n", 1)
        works = {"ann": CORRECTION, "bob": half, "cyd": blank}
        export, name = zipped({student: {"tp1.py": text} for student, text in works.items()})
        page.click("#brand")
        page.set_input_files("[name=submissions]", as_upload(name, export.read()))
        page.click("button[form=grade]")
        page.wait_for_selector("#grid")
        assert page.locator("#grid .total").all_inner_texts() == ["20", "10", "0"]

        page.click("#brand")  # on a phone, an assignment's tabs leave no room for the others
        page.click("#to-exercises")
        page.click("[data-exercise=tp1] b")
        page.fill("[name=title]", "Parity")
        page.fill("[name='question/points/double']", "three")
        page.keyboard.press("Enter")
        page.get_by_text(refusal).wait_for()
        assert page.input_value("[name=title]") == "Parity"
        page.fill("[name='question/points/double']", "3")
        page.click("#save")
        page.click(".behind button:not(.stop)")
        page.wait_for_selector("#moves")
        assert page.locator("#moves tbody :is(th, td)").all_inner_texts()[:3] == ["bob", "10", "15"]
        page.click("#apply .primary")
        page.wait_for_selector("#grid")
        assert page.locator("#grid .total").all_inner_texts() == ["20", "15", "0"]
        assert tab.trouble == []
