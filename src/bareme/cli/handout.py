"""`bareme handout`: write the students' kit, or their site."""

from collections.abc import Sequence
from pathlib import Path

from bareme.cli.options import HandoutOptions
from bareme.cli.printing import say
from bareme.course.loading import find_course, load_exercises
from bareme.kit import destination
from bareme.kit.archive import zipped
from bareme.kit.contents import kit_files, public_files, under
from bareme.kit.gradescope import autograder
from bareme.model.exercise import Exercise, Files
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _


def run(options: HandoutOptions) -> int:
    exercises = load_exercises(find_course(options.course), options.exercise_ids)
    if options.pyodide and not options.web:
        raise UserError(_("--pyodide is only for a site. Add --web."))
    folder = options.target.resolve()
    if folder.suffix.lower() == ".zip":
        folder = folder.with_suffix("")
    for_teacher = folder.parent / f"teacher-only-gradescope-{folder.name}.zip"
    archives = {for_teacher: zipped(autograder(exercises))} if options.gradescope else {}
    write = _write_site if options.web else _write_kit
    write(folder, archives, options, exercises)
    if options.gradescope:
        message = _("Upload {archive} to Gradescope. It holds the solutions: keep it to yourself.")
        say(message.format(archive=for_teacher))
    return 0


def _write_kit(
    folder: Path,
    archives: dict[Path, bytes],
    options: HandoutOptions,
    exercises: Sequence[Exercise],
) -> None:
    for_students = folder.parent / f"{folder.name}.zip"
    public = public_files(exercises)
    kit = destination.with_manifest(kit_files(public, options.ci))
    _write(folder, kit, {for_students: zipped(under(folder.name, kit))} | archives)
    _warn(public.warnings)
    message = _("Give your students the folder {folder}, or {archive}.")
    say(message.format(folder=folder, archive=for_students))


def _write_site(
    folder: Path,
    archives: dict[Path, bytes],
    options: HandoutOptions,
    exercises: Sequence[Exercise],
) -> None:
    from bareme.kit.site.downloads import Downloads
    from bareme.kit.site.site import Site

    def announce(names: str) -> None:
        say(_("Downloading {names}…").format(names=names), err=True)

    site = Site(exercises, options.ci, Downloads(options.pyodide, announce))
    _write(folder, destination.with_manifest(site.files), archives)
    _warn(site.warnings)
    message = _(
        "The site is in {folder} ({size} MB). Put the whole folder on a web space, and give your "
        "students its address.\nTo try it first, run this, then open http://localhost:8000/"
    )
    megabytes = round(sum(map(len, site.files.values())) / 1e6)
    say(message.format(folder=folder, size=megabytes))
    say(f'  python -m http.server --bind 127.0.0.1 --directory "{folder}"')


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        say(_("Warning: {cause}").format(cause=warning), err=True)


def _write(folder: Path, files: Files, archives: dict[Path, bytes]) -> None:
    try:
        destination.refuse_to_overwrite(folder, files, list(archives))
        destination.write(folder, files)
        for path, data in archives.items():
            atomic.write(path, data)
    except OSError as error:
        raise atomic.write_error(folder, error) from None
