"""The options of `bareme grade`."""

from typing import Any

import click

from bareme.cli.common import (
    FILE,
    PATH,
    command,
    exercise_option,
    github_option,
    junit_option,
    out_option,
    start_a_worker,
    trust_option,
)
from bareme.support.i18n import N_


@command("grade", N_("Grade a class: a folder or a zip (default: submissions/)."))
@click.argument("source", type=PATH, default="submissions")
@out_option
@exercise_option
@click.option(
    "--jobs", type=click.IntRange(min=1), help=N_("Submissions at once. Default: one a core.")
)
@click.option("--no-cache", is_flag=True, help=N_("Grade everything again."))
@click.option(
    "--roster",
    type=FILE,
    help=N_("Your class list, or a Moodle worksheet or Canvas gradebook to fill in."),
)
@click.option(
    "--canvas-column",
    metavar="TITLE",
    default="",
    help=N_("The assignment to fill in, in a Canvas gradebook."),
)
@click.option(
    "--scale",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=20,
    show_default=True,
    help=N_("Marks are out of this."),
)
@click.option(
    "--changed-since", metavar="REV", help=N_("Only the folders changed since this git revision.")
)
@click.option("--scheduler", metavar="ADDRESS", help=N_("Run on this Dask cluster."))
@trust_option
@github_option
@junit_option
def grade(**options: Any) -> int:
    if not options["scheduler"]:
        start_a_worker()
    from bareme.commands.grade import Options, run

    return run(Options(**options))
