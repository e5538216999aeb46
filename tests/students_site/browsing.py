"""A site on a plain web server, and a student in front of it."""

import functools
import shutil
import threading
import zipfile
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PATIENCE_MS = 240_000
_UNPLUGGED = "unplugged"


class _Handler(SimpleHTTPRequestHandler):
    """Like a careless web space: no special header, and no knowledge of the newer file types."""

    def do_GET(self):
        if not Path(self.directory, _UNPLUGGED).exists():
            super().do_GET()

    def guess_type(self, path):
        is_known = str(path).endswith((".html", ".css", ".js", ".svg", ".png"))
        return super().guess_type(path) if is_known else "application/octet-stream"

    def send_header(self, name, value):
        """Without a date, no browser keeps a file for a time of its own choosing."""
        if name != "Last-Modified":
            super().send_header(name, value)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, address):
        """A browser that leaves in the middle of a download."""


@contextmanager
def serving(folder):
    """Gives the folder's address."""
    with _Server(("127.0.0.1", 0), functools.partial(_Handler, directory=folder)) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


class Student:
    """`requests` and `errors` are all that the browser asked for, and that scripts threw.

    `downloads` is Firefox's folder: it saves there, but Playwright does not hear of it."""

    def __init__(self, browser, address, downloads=None, **device):
        self._downloads = downloads
        self.context = browser.new_context(**device)
        self.context.set_default_timeout(PATIENCE_MS)
        self.requests, self.errors = [], []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.context.on("weberror", lambda error: self.errors.append(error.error))
        self.page = self.context.new_page()
        self.page.goto(address)

    def choose(self, exercise):
        self.page.click(f"#exercises [data-exercise={exercise}]")
        self.page.wait_for_selector(f"#exercises [data-exercise={exercise}][aria-current=true]")

    def forget(self):
        """As on another computer."""
        self.page.evaluate("""() => {
            for (const dialog of document.querySelectorAll("dialog")) dialog.close();
            localStorage.clear();
            dispatchEvent(new Event("storage"));
        }""")

    @contextmanager
    def offline(self, web_space):
        """The server of that folder answers nothing meanwhile."""
        self.page.wait_for_selector("#offline")
        (web_space / _UNPLUGGED).touch()
        try:
            yield
        finally:
            (web_space / _UNPLUGGED).unlink()

    def tabs(self):
        return self.page.locator("#files button").all_inner_texts()

    def show(self, file):
        self.page.get_by_role("tab", name=file, exact=True).click()

    def write(self, file, text):
        self.show(file)
        self.page.focus(".cm-content")
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Delete")
        self.page.keyboard.insert_text(text)

    def read(self, file):
        """Only for a file short enough to be drawn whole."""
        self.show(file)
        return "\n".join(self.page.locator(".cm-line").all_text_contents())

    def check(self):
        """Each check's verdict."""
        self.page.click("#check")
        self.page.wait_for_selector("#result[aria-busy=false]", state="attached")
        assert not self.page.locator(".failure").count(), self.page.text_content(".failure")
        pairs = "all => all.map(({dataset}) => [dataset.check, dataset.verdict])"
        return dict(self.page.eval_on_selector_all("[data-check]", pairs))

    def points(self):
        """Each question's score in the last result, or None."""
        pairs = (
            "all => all.map((q) => [q.dataset.question, q.querySelector('.points').textContent])"
        )
        shown = self.page.eval_on_selector_all(".question", pairs)
        return {id: float(text.split()[0]) if text[:1].isdigit() else None for id, text in shown}

    def run(self, *answers):
        """What the console shows at the end."""
        self.page.click("#run")
        for answer in answers:
            self.page.fill("#input input", answer)
            self.page.keyboard.press("Enter")
        self.page.wait_for_selector("#run")
        return self.page.text_content("#output")

    def confirm(self):
        self.answer("yes")

    def answer(self, value):
        """It returns once the dialog has told the page, which comes after the click."""
        dialog = self.page.wait_for_selector("dialog[open]")
        dialog.evaluate("""(dialog) => {
            dialog.hasClosed = new Promise((resolve) => (dialog.onclose = resolve));
        }""")
        dialog.query_selector(f"button[value='{value}']").click()
        dialog.evaluate("(dialog) => dialog.hasClosed.then(() => {})")

    def dialog(self):
        return self.page.inner_text("dialog[open]")

    def pick(self, name, data):
        """It returns once the file is open, or a dialog asks about it."""
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        self.page.set_input_files("#picker", file)
        self.page.wait_for_selector("dialog[open], #open[aria-busy=false]")

    def undo(self):
        """As far as it goes."""
        self.page.focus(".cm-content")
        for _step in range(4):
            self.page.keyboard.press("ControlOrMeta+z")

    def download(self, folder, name):
        self.page.click("#download")
        return self.name_the_download(folder, name)

    def name_the_download(self, folder, name):
        self.page.fill("[name=student]", name)
        if self._downloads:
            self.confirm()
            saved = self._saved_zip()
            return shutil.move(saved, folder / saved.name)
        with self.page.expect_download() as started:
            self.confirm()
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def _saved_zip(self):
        for _look in range(PATIENCE_MS // 100):
            for path in filter(zipfile.is_zipfile, self._downloads.glob("*.zip")):
                return path
            self.page.wait_for_timeout(100)
        raise TimeoutError("nothing was downloaded")
