"""One computer, and one student after another."""

from students_site.small_course import TEMPLATE, shares_the_site

pytestmark = shares_the_site


def test_nothing_of_the_first_student_is_left_for_the_next(student, tmp_path):
    student.choose("hello")
    student.write("src/hello.py", "ADA = 1")
    student.download(tmp_path, "Ada")
    student.choose("double")
    student.write("double.py", "print('ADA')\ndef double(n): return 'ADA'")
    student.check()
    student.run()
    student.page.click("#new-student")
    assert student.page.locator("#never-downloaded li").all_inner_texts() == [
        "double.py, in “Twice”"
    ]
    student.answer("download")
    student.name_the_download(tmp_path, "Ada")
    assert "never downloaded" not in student.dialog() and "only in this browser" in student.dialog()
    student.confirm()
    student.undo()
    assert student.read("double.py") == TEMPLATE
    student.choose("hello")
    student.undo()
    left = "".join(student.page.locator("main, .banner:visible").all_text_contents())
    left += student.page.evaluate("JSON.stringify(localStorage)")
    assert "ADA" not in left and "Ada" not in left
    assert b"ADA" not in student.download(tmp_path, "Bob").read_bytes()


def test_another_tab_asks_whose_work_it_is_and_erases_it_in_this_one(student, small_site, tmp_path):
    student.write("double.py", "def double(n): return 'ADA'")
    student.check()
    student.download(tmp_path, "Ada")
    student.page.click("#download")
    student.page.fill("[name=student]", "Bob")
    assert "last downloaded by Ada" in student.dialog()
    other = student.context.new_page()
    other.goto(small_site.address)
    other.get_by_text("This browser holds the work of Ada.").wait_for()
    other.click("#not-mine")
    other.click("dialog[open] [value=yes]")
    other.wait_for_selector("#earlier-work", state="hidden")
    other.close()
    student.page.wait_for_selector("#download-dialog", state="hidden")
    student.undo()
    assert "ADA" not in student.page.text_content("body")


def test_starting_again_asks_first_is_for_good_and_spares_the_other_exercises(student):
    student.choose("hello")
    student.write("src/hello.py", "kept")
    student.choose("double")
    student.write("double.py", "mine")
    for button in ("#restart", "#new-student"):
        student.page.click(button)
        student.page.keyboard.press("Enter")
        assert student.read("double.py") == "mine"
    student.page.click("#restart")
    student.confirm()
    student.undo()
    assert student.read("double.py") == TEMPLATE
    student.choose("hello")
    assert student.read("src/hello.py") == "kept"
