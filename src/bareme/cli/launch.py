"""`bareme launch`: what a double-click does."""

import os
import sys
import webbrowser
from pathlib import Path

import platformdirs

from bareme.app.libraries.folder import LibraryFolder
from bareme.app.serving.guard import invitation_to
from bareme.app.serving.instance import AlreadyOpen, AppInstance
from bareme.cli.options import LaunchOptions
from bareme.support.errors import UserError
from bareme.support.i18n import _


def run(options: LaunchOptions) -> int:
    own = platformdirs.user_data_path("bareme", appauthor=False)
    instance, library_folder = AppInstance(own / "running"), LibraryFolder(own / "libraries")
    course = options.course and options.course.resolve()
    try:
        with instance.claimed(_say_waiting):
            _enter(platformdirs.user_documents_path() / "Bareme")
            library_folder.use()
            from bareme.cli.open import open_home, serve  # slow, and a second start needs none

            home = open_home(Path("reports"), course, options.lang, library_folder)
            serve(home, 0, options.no_browser, while_open=instance.answering_at)
    except AlreadyOpen as running:
        print(running.address, flush=True)
        if not options.no_browser and not webbrowser.open(invitation_to(running.address)):
            message = _("Bareme is already open. Copy the address above into your browser.")
            raise UserError(message) from None
    return 0


def _enter(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
    except OSError as error:
        message = _("Bareme keeps your work in {folder}, and cannot use it: {cause}.")
        raise UserError(message.format(folder=folder, cause=error.strerror)) from None


def _say_waiting() -> None:
    message = _("Waiting for Bareme, which is starting or closing in another window…")
    print(message, file=sys.stderr, flush=True)
