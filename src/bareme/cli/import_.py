"""The options of `bareme import`."""

from pathlib import Path

import click

from bareme.cli.common import PATH, command, start_a_worker, trust_option
from bareme.support.i18n import N_


@command("import", N_("Make exercises from your own corrections, notebooks or projects."))
@click.argument("sources", metavar="SOURCE...", type=PATH, nargs=-1, required=True)
@click.option(
    "--update", is_flag=True, help=N_("Take new versions, and keep your settings and decisions.")
)
@click.option("--force", is_flag=True, help=N_("Replace the exercises that have the same names."))
@click.option(
    "--starter", type=PATH, help=N_("What students were given: a file, a folder or a statement.")
)
@trust_option
def import_(
    sources: tuple[Path, ...],
    course: Path | None,
    update: bool,
    force: bool,
    starter: Path | None,
    trust: bool,
) -> int:
    start_a_worker()
    from bareme.commands.import_ import run

    return run(
        sources, course, "update" if update else "replace" if force else "refuse", starter, trust
    )
