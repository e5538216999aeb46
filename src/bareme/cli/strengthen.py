"""The options of `bareme strengthen`."""

from pathlib import Path

import click

from bareme.cli.common import command, exercise_option, start_a_worker
from bareme.support.i18n import N_


@command("strengthen", N_("Derive hidden checks from the reference solution."))
@exercise_option
@click.option("--accept", is_flag=True, help=N_("Make every draft count."))
def strengthen(course: Path | None, exercise_ids: tuple[str, ...], accept: bool) -> int:
    start_a_worker()
    from bareme.commands.strengthen import run

    return run(course, exercise_ids, accept)
