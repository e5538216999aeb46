"""The options of `bareme open` and `bareme launch`."""

from pathlib import Path

import click
from click.core import ParameterSource

from bareme.cli.common import command, out_option
from bareme.support.i18n import N_, language

_no_browser_option = click.option("--no-browser", is_flag=True, help=N_("Only print the address."))


@command("open", N_("Grade, mark and hand back in your browser."))
@out_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help=N_("Default: 0, which is a free one.")
)
@_no_browser_option
def open_app(out: Path, course: Path | None, port: int, no_browser: bool) -> int:
    from bareme.commands.open import run

    return run(out, course, port, browser=not no_browser, lang=_language_asked_for())


@command("launch", N_("Open the app in Documents/Bareme, or find it if it is running."))
@_no_browser_option
def launch(course: Path | None, no_browser: bool) -> int:
    from bareme.commands.launch import run

    return run(course, browser=not no_browser, lang=_language_asked_for())


def _language_asked_for() -> str | None:
    """Without --lang, the app speaks the language that was last chosen in it."""
    source = click.get_current_context().get_parameter_source("lang")
    return language() if source is ParameterSource.COMMANDLINE else None
