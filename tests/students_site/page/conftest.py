"""Python is slow to start, so one visit in each browser serves all these tests."""

import shutil

import pytest
from chromium import CHROMIUM
from students_site.browsing import Student

LAUNCHES = {
    "chromium": {"executable_path": CHROMIUM},
    "firefox": {
        "executable_path": shutil.which("firefox-esr") or shutil.which("firefox"),
        "channel": "moz-firefox",  # an ordinary Firefox, driven through WebDriver BiDi
        "firefox_user_prefs": {"browser.download.alwaysOpenPanel": False},  # it takes the keyboard
    },
}
TABLET = {"viewport": {"width": 1024, "height": 768}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(
    scope="package", params=["chromium", pytest.param("firefox", marks=pytest.mark.repeat)]
)
def browser(request, downloads):
    launch = LAUNCHES[request.param]
    if launch["executable_path"] is None:
        pytest.skip(f"{request.param} is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = getattr(playwright, request.param).launch(**launch, downloads_path=downloads)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def visitor(browser, small_site, downloads):
    is_chromium = browser.browser_type.name == "chromium"
    device = TABLET if is_chromium else {"viewport": TABLET["viewport"], "downloads": downloads}
    visitor = Student(browser, small_site.address, **device)
    yield visitor
    visitor.context.close()


@pytest.fixture
def student(visitor, web_space):
    """With no work yet. Whatever they do, no script fails and no other host is asked anything."""
    visitor.page.bring_to_front()
    visitor.forget()
    visitor.page.set_viewport_size(TABLET["viewport"])
    visitor.choose("double")
    yield visitor
    assert visitor.errors == []
    asked = [url for url in visitor.requests if not url.startswith("data:")]
    assert [url for url in asked if f"{web_space[1]}/" not in url] == []
