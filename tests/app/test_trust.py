"""The question about an exercise that cannot run in the sandbox, in a real browser."""

import os

from app.school import ZERO, work, zipped
from app.teacher import Tab, running
from courses import make_course, read_marks

RIGHT = "import lzma\ndef f(): return 1\n"
TESTS = "from work import f\ndef test_f(): assert f() == 1\n"


def test_it_is_asked_once_and_the_answer_can_be_withdrawn(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("BAREME_SANDBOX", "wasm")
    make_course(tmp_path, TESTS, RIGHT)
    (tmp_path / "class.zip").write_bytes(zipped({"ada": {"work.py": RIGHT}})[0].read())
    with browser.new_context() as context, running(tmp_path, "--lang=en") as address:
        tab = Tab(context, address)
        page = tab.page
        page.set_input_files("[name=submissions]", tmp_path / "class.zip")
        page.click("#grade button.primary, button.primary[form=grade]")
        page.wait_for_selector("#trust[open]")
        assert "ex cannot run in the sandbox, since it needs: lzma." in tab.text("#trust")
        page.keyboard.press("Enter")  # the safe answer is the one at hand
        page.wait_for_selector(".problem:visible")
        assert "--trust" not in tab.text(".problem:visible")
        assert not os.path.exists(tmp_path / "reports/students")

        page.click("#grade button.primary, button.primary[form=grade]")
        page.click("#trust [value=yes]")
        page.wait_for_selector("#assignment")
        marks = read_marks(tmp_path / "reports")["ada"]
        assert (marks.score, marks.checks["f"]["tamper_proof"]) == (1, False)

        def try_an_answer():
            page.goto(f"{address}exercises/ex/try")
            page.fill("textarea", RIGHT)
            page.click("#try button.primary")

        try_an_answer()
        page.wait_for_selector("#tried .code")
        with page.expect_navigation():
            page.click("#trusted button:not(.stop)")
        try_an_answer()
        page.wait_for_selector("#trust[open]")
        assert tab.trouble == []


def test_late_work_stores_the_agreement_and_removing_the_exercise_ends_it(school):
    school.grade_in_app({"ada": work(ZERO)})
    school.site.post("/trust", exercise=["sums", "other"])
    school.add_late("bob", work(ZERO))
    assert school.store.run().trusted == ["sums"]
    school.send("/exercises/sums/remove")
    assert school.site.home.preferences.trusted == ["other"]
