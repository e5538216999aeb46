"""Using the app as a teacher does: through the real command and a browser, or in this process."""

import re
import subprocess
import sys
from contextlib import contextmanager

from werkzeug.test import Client

from bareme.app.home import Home
from bareme.app.keys import key_of
from bareme.app.serving.guard import Guard
from bareme.app.site import create_app
from bareme.classwork.results.store import Store


@contextmanager
def running(folder, *options):
    """The address of `bareme open`, which must then close cleanly."""
    command = [sys.executable, "-m", "bareme", "open", "--no-browser", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, encoding="utf-8", **pipes) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
            errors = process.communicate(timeout=60)[1]
        assert (process.returncode, errors) == (0, "")


class Tab:
    """A browser's tab, which must see no error in a script and ask nothing of another site."""

    def __init__(self, context, address):
        self.page, self.trouble = context.new_page(), []
        self.page.set_default_timeout(90_000)
        self.page.on("pageerror", lambda error: self.trouble.append(error))
        self.page.on("request", self._watch)
        self.page.goto(address)

    def _watch(self, request):
        if not re.match(r"(blob:)?http://127\.0\.0\.1:", request.url):
            self.trouble.append(request.url)

    def press(self, *keys):
        """Each is one key, or a list of one text to type. Returns once all is saved and shown."""
        for key in keys:
            if isinstance(key, list):
                self.page.keyboard.type(key[0])
            else:
                self.page.keyboard.press(key)
        self.settle()

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def settle(self):
        self.page.wait_for_function("() => !document.body.ariaBusy")

    def text(self, selector):
        return " ".join(self.page.text_content(selector).split())


class Site:
    """The guarded app, without a socket."""

    ORIGIN = "http://127.0.0.1:8123"

    def __init__(self, out):
        self.home, self.store = Home(out, None, "en"), Store(out)
        self.client = Client(Guard(create_app(self.home), 8123, "secret"))
        self.assignment = "/" + self.home.at(self.home.root).key

    def get(self, path, **options):
        return self.client.get(f"/secret{path}", base_url=self.ORIGIN, **options)

    def post(self, path, **fields):
        return self.client.post(f"/secret{path}", base_url=self.ORIGIN, data=fields)

    def address(self, id, route="answer"):
        query = f"exercise={id.exercise}&question={id.question}&student={key_of(id.student)}"
        return f"{self.assignment}/mark/{route}?{query}"

    def mark(self, id, route="answer", **fields):
        fields.setdefault("seen", self.store.answer(id).version)
        return self.post(self.address(id, route), **fields)
