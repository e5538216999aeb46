"""What the commands share: options, the language, and the exit code."""

import functools
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bareme import __version__
from bareme.cli.language import LANGUAGES, Main
from bareme.support import i18n
from bareme.support.errors import UserError
from bareme.support.i18n import N_
from bareme.support.text import printable

PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)

exercise_option = click.option(
    "--exercise",
    "exercise_ids",
    metavar="ID",
    multiple=True,
    help=N_("Only this exercise; repeatable."),
)
out_option = click.option(
    "--out", type=FOLDER, default="reports", show_default=True, help=N_("The reports' folder.")
)
github_option = click.option(
    "--github", is_flag=True, help=N_("Write a GitHub job summary and annotations.")
)
junit_option = click.option("--junit", type=FILE, help=N_("Write JUnit XML to this file."))
trust_option = click.option(
    "--trust", is_flag=True, help=N_("Run outside the sandbox what cannot run in it.")
)
_language_option = click.option(
    "--lang",
    type=click.Choice(LANGUAGES),
    expose_value=False,  # `Main` has read it already
    help=N_("Default: from the locale."),
)


@click.group(
    cls=Main,
    help=N_("Grade Python exercises."),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@_language_option
@click.version_option(__version__, prog_name="bareme")
def main() -> None:
    pass


def command(name: str, help: str) -> Callable[[Callable[..., int]], click.Command]:
    """Adds what every command has: the course, the language, and the exit code."""
    return functools.partial(_register, name, help)


def _register(name: str, help: str, function: Callable[..., int]) -> click.Command:
    @main.command(name, help=help, short_help=help)
    @click.option(
        "--course", type=FOLDER, help=N_("The course. Default: the nearest, else the built-in one.")
    )
    @_language_option
    @functools.wraps(function)
    def run(**options: Any) -> None:
        try:
            code = function(**options)
        except (UserError, OSError) as error:
            click.echo(i18n._("Error: {cause}").format(cause=printable(str(error))), err=True)
            code = 2
        except KeyboardInterrupt:
            click.echo("\n" + i18n._("Interrupted. Run the command again to finish."), err=True)
            code = 130
        gc.freeze()  # the last collection would take longer than printing the report
        sys.exit(code)

    return run


def start_a_worker() -> None:
    """First of all, so that it imports pytest while the command imports the rest."""
    from bareme.grading.batch.worker import workers

    workers.start(1)
