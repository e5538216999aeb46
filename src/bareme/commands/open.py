"""`bareme open`: the teacher's app."""

import signal
import threading
import webbrowser
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from bareme.app.guard import invitation_to
from bareme.app.shelf import Shelf
from bareme.course.loading import find_course
from bareme.support.errors import UserError
from bareme.support.i18n import _

# Ctrl+C, a request to end, and the terminal being closed, where the system has these.
_STOPS = [
    each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
]


def run(
    out: Path,
    course: Path | None,
    port: int,
    *,
    browser: bool,
    lang: str | None,
    shelf: Shelf | None = None,
    while_open: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> int:
    """`while_open` is given the address, and is entered for as long as the app answers there."""
    try:  # a students' kit installs Bareme without the app's libraries
        from bareme.app.home import Home
        from bareme.app.server import Server
        from bareme.app.site import create_app
    except ModuleNotFoundError as error:
        message = _("The app needs {library}. Install it with: pip install flask waitress")
        raise UserError(message.format(library=error.name)) from None
    home = Home(out, find_course(course).resolve() if course else None, lang, shelf)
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
            if browser:  # some browsers keep the caller waiting until they are closed
                invitation = invitation_to(address)
                threading.Thread(target=webbrowser.open, args=(invitation,), daemon=True).start()
            server.run()
    finally:
        for name in _STOPS:  # a second Ctrl+C must not cut the last writing short
            signal.signal(name, signal.SIG_IGN)
        home.close()
    return 0
