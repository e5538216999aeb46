"""A real Chromium, for the tests of pages."""

import shutil
import subprocess

import pytest

_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser")  # the first is the lightest
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


def printed_sheets(page):
    """The text of each sheet of paper."""
    if shutil.which("pdftotext") is None:
        pytest.skip("pdftotext (poppler-utils) is not installed")
    pdf = page.pdf(prefer_css_page_size=True)
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    return text.stdout.decode().split("\f")[:-1]


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
