"""The options of `bareme check`."""

from typing import Any

import click

from bareme.cli.common import (
    FILE,
    PATH,
    command,
    exercise_option,
    github_option,
    junit_option,
    start_a_worker,
    trust_option,
)
from bareme.support.i18n import N_, _


@command("check", N_("Show what is wrong with one submission (default: this folder)."))
@click.argument("path", type=PATH, default=".")
@exercise_option
@click.option("--json", "as_json", is_flag=True, help=N_("Print the report alone, as JSON."))
@click.option(
    "--min-score",
    type=click.FloatRange(0, 100),
    metavar="PERCENT",
    help=N_("Succeed from this share of the automatic points."),
)
@click.option("--watch", is_flag=True, help=N_("Check again at each save."))
@trust_option
@github_option
@junit_option
@click.option("--gradescope", type=FILE, help=N_("Write Gradescope's results to this file."))
def check(**options: Any) -> int:
    if options["as_json"] and options["github"]:
        raise click.UsageError(_("--json and --github both need the standard output; choose one."))
    start_a_worker()
    from bareme.commands.check import Options, run

    return run(Options(**options))
