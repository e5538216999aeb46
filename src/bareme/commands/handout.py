"""`bareme handout`: write the students' kit."""

from collections.abc import Sequence
from pathlib import Path

import click

from bareme import atomic
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.kit import destination
from bareme.kit.archive import zipped
from bareme.kit.contents import kit_files, under
from bareme.kit.gradescope import autograder


def run(target: Path, exercises: Sequence[Exercise], *, ci: Sequence[str], gradescope: bool) -> int:
    folder = target.resolve()
    if folder.suffix.lower() == ".zip":
        folder = folder.with_suffix("")
    for_students = folder.parent / f"{folder.name}.zip"
    for_teacher = folder.parent / f"teacher-only-gradescope-{folder.name}.zip"
    kit = destination.with_manifest(kit_files(exercises, ci))
    archives = {for_students: zipped(under(folder.name, kit))}
    if gradescope:
        archives[for_teacher] = zipped(autograder(exercises))
    try:
        destination.refuse_to_overwrite(folder, kit, list(archives))
        destination.write(folder, kit)
        for path, data in archives.items():
            atomic.write(path, data)
    except OSError as error:
        raise atomic.write_error(folder, error) from None
    message = _("Give your students the folder {folder}, or {archive}.")
    click.echo(message.format(folder=folder, archive=for_students))
    if gradescope:
        message = _("Upload {archive} to Gradescope. It holds the solutions: keep it to yourself.")
        click.echo(message.format(archive=for_teacher))
    return 0
