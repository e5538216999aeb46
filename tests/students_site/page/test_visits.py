"""Coming back to the site. These come last, since each new page has to start Python again."""

import json
from urllib.parse import urlsplit

import pytest
from students_site.small_course import TEMPLATE, shares_the_site

pytestmark = shares_the_site

UPDATE_THE_OFFLINE_COPY = """async () => {
    const workers = navigator.serviceWorker;
    const changed = new Promise((resolve) => (workers.oncontrollerchange = resolve));
    await (await workers.ready).update();
    await changed;
}"""


@pytest.fixture
def republish(small_site):
    """As `handout` does for a new version: other names for its parts, and a new template."""
    [scripts] = small_site.folder.glob("checker/page-*")
    renamed = scripts.with_name("page-new")
    files = {path: path.read_text("utf-8") for path in small_site.folder.glob("[a-z]*.*")}
    site = json.loads(files[small_site.folder / "offline.js"].partition(";")[0].partition("=")[2])
    changes = {site["version"]: "later", site["release"]: "second", scripts.name: renamed.name}

    def republish():
        scripts.rename(renamed)
        for path, text in files.items():
            for old, new in (changes | {json.dumps("## 1\n"): '"## New"'}).items():
                text = text.replace(old, new)
            path.write_text(text, "utf-8")

    yield republish
    renamed.rename(scripts)
    for path, text in files.items():
        path.write_text(text, "utf-8")


def test_work_that_an_earlier_release_saved_opens_and_only_in_its_own_site(student, small_site):
    start = f"bareme\n{urlsplit(small_site.address).path}\n"
    saved = {"name": "Ada", "files\ndouble\ndouble.py": "mine", "files\ndouble\nlib/more.py": "x"}
    saved = {start + key: value for key, value in saved.items()}
    saved["bareme\n/another site/\nfiles\ndouble\nwhy.md"] = "elsewhere"
    student.page.evaluate("(saved) => { Object.assign(localStorage, saved) }", saved)
    student.page.reload()
    texts = [student.read(file) for file in ("double.py", "lib/more.py", "why.md")]
    assert texts == ["mine", "x", "## 1\n"]
    student.page.click("#new-student")
    assert student.page.locator("#never-downloaded li").count() == 2
    student.answer("download")
    assert student.page.input_value("[name=student]") == "Ada"
    student.answer("")
    student.confirm()
    assert student.read("double.py") == TEMPLATE
    assert "elsewhere" in student.page.evaluate("Object.values(localStorage)")


def test_it_opens_offline_and_in_the_other_language(student, web_space):
    student.write("double.py", "mine")
    with student.offline(web_space[0]):
        student.page.click("#language")
        student.page.get_by_role("heading", name="Deux fois").wait_for()
        assert student.read("double.py") == "mine"


def test_an_open_page_recovers_when_the_site_is_published_again(student, small_site, republish):
    student.write("double.py", "print(6 * 7 / 0)")
    if "fr.html" not in student.page.url:
        student.page.goto(small_site.address + "fr.html")
    student.page.wait_for_selector("#offline")
    republish()
    student.page.evaluate(UPDATE_THE_OFFLINE_COPY)  # as a visit in another tab would
    student.page.click("#run")
    student.page.locator("#output").get_by_text("double.py, ligne 1").wait_for()
    assert "Votre travail est conservé" in student.dialog()
    student.page.click("#message-dialog button")
    assert student.read("why.md") == "## New"
