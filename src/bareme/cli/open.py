"""`bareme open`: the teacher's app."""

import signal
import threading
import webbrowser
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from bareme.app.home import Home
from bareme.app.libraries.folder import LibraryFolder
from bareme.app.serving.guard import invitation_to
from bareme.app.serving.server import Server
from bareme.app.site import create_app
from bareme.cli.options import OpenOptions
from bareme.course.loading import find_course
from bareme.support.i18n import _

# Ctrl+C, a request to end, and the terminal being closed, where the system has these.
_STOPS = [
    each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
]


def run(options: OpenOptions) -> int:
    serve(open_home(options.out, options.course, options.lang), options.port, options.no_browser)
    return 0


def open_home(
    out: Path, course: Path | None, lang: str | None, library_folder: LibraryFolder | None = None
) -> Home:
    """Without `lang`, the app speaks the language that was last chosen in it."""
    return Home(out, find_course(course).resolve() if course else None, lang, library_folder)


def serve(
    home: Home,
    port: int,
    no_browser: bool,
    while_open: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> None:
    """Runs the app until it is closed. `while_open` is given the address, and is entered for as
    long as the app answers there."""
    server = Server(create_app(home), port)
    address = server.address
    for name in _STOPS:
        if signal.getsignal(name) != signal.SIG_IGN:  # as `nohup` asks
            signal.signal(name, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), while_open(address):
            print(address, flush=True)
            print(_("Bareme is open at this address. Leave this window open."))
            print(_("To close Bareme, choose Quit in its page, or press Ctrl+C here."), flush=True)
            if not no_browser:  # some browsers keep the caller waiting until they are closed
                invitation = invitation_to(address)
                threading.Thread(target=webbrowser.open, args=(invitation,), daemon=True).start()
            server.run()
    finally:
        for name in _STOPS:  # a second Ctrl+C must not cut the last writing short
            signal.signal(name, signal.SIG_IGN)
        home.close()
