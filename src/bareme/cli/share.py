"""The options of `bareme share`."""

from pathlib import Path

import click

from bareme.cli.common import FILE, command, exercise_option
from bareme.support.i18n import N_


@command("share", N_("Write whole exercises, with their solutions, as a zip for a colleague."))
@click.argument("target", metavar="ZIP", type=FILE)
@exercise_option
def share(target: Path, course: Path | None, exercise_ids: tuple[str, ...]) -> int:
    from bareme.commands.share import run

    return run(target, course, exercise_ids)
