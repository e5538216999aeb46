"""The options of `bareme mark`."""

from typing import Any

import click

from bareme.cli.common import command, exercise_option, out_option
from bareme.support.i18n import N_


@command("mark", N_("Enter your marks for the answers that wait for you."))
@out_option
@exercise_option
@click.option(
    "--question",
    "question_ids",
    metavar="ID",
    multiple=True,
    help=N_("Only this question; repeatable."),
)
@click.option(
    "--student", metavar="NAME", help=N_("Every answer of this student or team, graded or not.")
)
@click.option("--share", metavar="K/N", help=N_("Only your share of the class, among N markers."))
@click.option(
    "--by", metavar="NAME", help=N_("Sign the marks with this name. Default: your login.")
)
@click.option("--bonus", metavar="POINTS", help=N_("Add points to --student's total: 1, or 5%."))
@click.option(
    "--penalty", metavar="POINTS", help=N_("Take points off --student's total: 2, or 10%.")
)
@click.option("--reason", default="", help=N_("Why the bonus or the penalty. The student sees it."))
@click.option("--drafts", is_flag=True, help=N_("Only the drafts, with those already decided."))
@click.option("--history", is_flag=True, help=N_("List who marked what, and when."))
@click.option("--undo", type=int, metavar="NUMBER", help=N_("Undo this change of --history."))
def mark(**options: Any) -> int:
    from bareme.commands.mark import Options, run

    return run(Options(**options))
