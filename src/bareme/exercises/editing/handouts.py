"""What can be downloaded for an exercise, each as one file."""

import re
from functools import partial
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.editing.texts import in_statements
from bareme.exercises.importers.shared import shared_zip
from bareme.kit.archive import zipped
from bareme.kit.contents import Public, kit_files, public_files, statement_files, under
from bareme.kit.destination import with_manifest
from bareme.kit.site.downloads import Downloads
from bareme.kit.site.site import Site
from bareme.model.exercise import Exercise, Files
from bareme.source_text.notebook_writing import with_cells
from bareme.source_text.notebooks import Cell
from bareme.support.decoding import decode
from bareme.support.i18n import _

Kind = Literal["file", "notebook", "statement", "kit", "site", "share"]


class Handout(NamedTuple):
    name: str
    content: bytes
    warnings: tuple[str, ...] = ()


def kinds_for(exercise: Exercise) -> list[Kind]:
    kinds: list[Kind] = ["file"]
    if not exercise.notebooks and len(_scripts(exercise)) == 1:
        kinds.append("notebook")
    if statement_files(exercise):
        kinds.append("statement")
    return [*kinds, "kit", "site", "share"]


def handout(files: ExerciseFiles, kind: Kind) -> Handout:
    exercise, id = load(files), files.id
    if kind == "share":
        return Handout(f"{id}-" + _("for-teachers") + ".zip", shared_zip([files]))
    if kind == "notebook":
        return _as_a_notebook(files)
    if kind == "site":
        site = Site([exercise], (), Downloads(None, lambda _names: None))
        return Handout(f"{id}-site.zip", zipped(with_manifest(site.files)), tuple(site.warnings))
    public = public_files([exercise])
    if kind == "kit":
        kit = with_manifest(kit_files(public, ()))
        return Handout(f"{id}-kit.zip", zipped(under(f"{id}-kit", kit)), tuple(public.warnings))
    if kind == "statement":
        name = f"{id}-" + _("statement")
        made = _as_one_file(name, statement_files(public.exercises[0]), public)
        return made._replace(name=name + PurePosixPath(made.name).suffix)
    return _as_one_file(id, _to_complete(public), public)


def _to_complete(public: Public) -> Files:
    """Gives the files that students complete, with their data and without the statement."""
    (exercise,) = public.exercises
    folder, statements = f"{exercise.id}/", statement_files(exercise).keys() - exercise.template
    files = public.files.items()
    own = {name.removeprefix(folder): data for name, data in files if name.startswith(folder)}
    return {name: data for name, data in own.items() if name not in statements}


def _scripts(exercise: Exercise) -> list[str]:
    return [name for name in exercise.definition.files if name.endswith(".py")]


def _as_a_notebook(files: ExerciseFiles) -> Handout:
    """Makes one notebook of the script and the written answers, as a Capytale activity is one
    file."""
    exercise, definition = load(files), definition_of(files)
    (script,) = _scripts(exercise)
    pages = list(exercise.written) if len(exercise.written) == 1 else []
    notebook = script.removesuffix(".py") + ".ipynb"
    definition.files = [notebook if name == script else name for name in definition.files]
    named = re.compile("|".join(f"`{re.escape(name)}`" for name in (script, *pages)))
    files = in_statements(files, partial(named.sub, lambda _name: f"`{notebook}`"))
    public = public_files([load(with_definition(files, definition))])
    made = _to_complete(public)
    for page in pages:
        parts = re.split(r"(?m)^(?=## )", decode(made.pop(page)))
        cells = [Cell(0, "markdown", part.strip(), {}, []) for part in parts if part.strip()]
        made[notebook] = with_cells(made[notebook], cells)
    return _as_one_file(f"{exercise.id}-notebook", made, public)


def _as_one_file(name: str, files: Files, public: Public) -> Handout:
    if len(files) > 1:
        return Handout(f"{name}.zip", zipped(files), tuple(public.warnings))
    ((path, content),) = files.items()
    return Handout(PurePosixPath(path).name, content, tuple(public.warnings))
