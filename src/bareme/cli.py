"""The command line. Each command imports its module when it runs, so that --help is instant."""

import functools
import gc
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bareme import __version__, i18n
from bareme.errors import UserError
from bareme.text import printable

_PATH = click.Path(path_type=Path)
_FILE = click.Path(path_type=Path, dir_okay=False)
_FOLDER = click.Path(path_type=Path, file_okay=False)

_exercise = click.option(
    "--exercise",
    "exercise_ids",
    metavar="ID",
    multiple=True,
    help="Only this exercise; repeatable.",
)
_out = click.option(
    "--out", type=_FOLDER, default="reports", show_default=True, help="The reports' folder."
)
_github = click.option("--github", is_flag=True, help="Write a GitHub job summary and annotations.")
_junit = click.option("--junit", type=_FILE, help="Write JUnit XML to this file.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="bareme")
def main() -> None:
    """Grade Python exercises."""


def _command(function: Callable[..., int]) -> click.Command:
    """Adds what every command has: the course, the language, and the exit code."""

    @main.command()
    @click.option(
        "--course", type=_FOLDER, help="The course. Default: the nearest, else the built-in one."
    )
    @click.option("--lang", type=click.Choice(["fr", "en"]), help="Default: from the locale.")
    @functools.wraps(function)
    def run(lang: str | None, **options: Any) -> None:
        i18n.set_language(lang or i18n.system_language())
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # a legacy console lacks most letters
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


def _start_a_worker() -> None:
    """First of all, so that it imports pytest while the command imports the rest."""
    from bareme.batch.worker import workers

    workers.start(1)


@_command
@click.argument("source", type=_PATH, default="submissions")
@_out
@_exercise
@click.option(
    "--jobs", type=click.IntRange(min=1), help="Submissions at once. Default: one a core."
)
@click.option("--no-cache", is_flag=True, help="Grade everything again.")
@click.option("--roster", type=_FILE, help="Your class list, or a Moodle worksheet to fill in.")
@click.option(
    "--scale",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=20,
    show_default=True,
    help="Marks are out of this.",
)
@click.option(
    "--changed-since", metavar="REV", help="Only the folders changed since this git revision."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@_github
@_junit
def grade(**options: Any) -> int:
    """Grade a class: a folder or a zip (default: submissions/)."""
    if not options["scheduler"]:
        _start_a_worker()
    from bareme.commands.grade import Options, run

    return run(Options(**options))


@_command
@click.argument("path", type=_PATH, default=".")
@_exercise
@click.option("--json", "as_json", is_flag=True, help="Print the report alone, as JSON.")
@click.option(
    "--min-score",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help="Succeed from this share of the automatic points.",
)
@click.option("--watch", is_flag=True, help="Check again at each save.")
@_github
@_junit
@click.option("--gradescope", type=_FILE, help="Write Gradescope's results to this file.")
def check(**options: Any) -> int:
    """Show what is wrong with one submission (default: this folder)."""
    if options["as_json"] and options["github"]:
        raise click.UsageError("--json and --github both need the standard output; choose one.")
    _start_a_worker()
    from bareme.commands.check import Options, run

    return run(Options(**options))


@_command
@_out
@_exercise
def mark(out: Path, course: Path | None, exercise_ids: tuple[str, ...]) -> int:
    """Enter your marks for the answers that wait for you."""
    from bareme.commands.mark import run

    return run(out, course, exercise_ids)


@_command
@click.argument("target", metavar="DIR", type=_FOLDER)
@_exercise
@click.option(
    "--ci",
    type=click.Choice(["github", "gitlab"]),
    multiple=True,
    help="Add a workflow that checks each push.",
)
@click.option("--gradescope", is_flag=True, help="Also build a Gradescope autograder.")
def handout(
    target: Path,
    course: Path | None,
    exercise_ids: tuple[str, ...],
    ci: tuple[str, ...],
    gradescope: bool,
) -> int:
    """Write the students' kit, as a folder and a zip."""
    from bareme.commands.handout import run
    from bareme.course import find_course, load_exercises

    return run(
        target, load_exercises(find_course(course), exercise_ids), ci=ci, gradescope=gradescope
    )


@_command
@click.argument("id")
def new(id: str, course: Path | None) -> int:
    """Start an exercise, in a new course if there is none."""
    from bareme.commands.new import run

    return run(id, course)


@_command
@_exercise
@click.option("--record", is_flag=True, help="Save the properties' inputs in inputs.json.")
def verify(course: Path | None, exercise_ids: tuple[str, ...], record: bool) -> int:
    """Test the course itself, before students see it."""
    from bareme.commands.verify import run

    return run(course, exercise_ids, record)
