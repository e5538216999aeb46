"""Joining the files of three versions, but for exercise.toml, which stays as ours."""

from bareme.course.loading import ExerciseFiles
from bareme.exercises.editing.updating.merging import merged_text
from bareme.exercises.editing.updating.versions import ThreeVersions
from bareme.exercises.importers.origin import brief
from bareme.model.exercise import Files, is_text
from bareme.source_text.notebooks import DamagedNotebook, read_cells
from bareme.source_text.syntax import syntax_error
from bareme.support.decoding import decode
from bareme.support.i18n import _

_CODE = (".py", ".ipynb", ".sql")


def joined_files(versions: ThreeVersions) -> ExerciseFiles:
    base, ours, theirs = versions.base, versions.ours, versions.theirs
    grader = {name: data for name, data in theirs.grader.items() if name != theirs.definition_name}
    grader |= {name: ours.grader[name] for name in (ours.definition_name, *versions.own_derived)}
    return ExerciseFiles(
        ours.id,
        _folder(base.grader, ours.grader, grader, versions.warnings),
        _reference(versions),
        _folder(base.template, ours.template, theirs.template, versions.warnings),
    )


def _reference(versions: ThreeVersions) -> Files:
    """Takes the new reference, with a warning for each file that was changed by hand."""
    base, ours, theirs = versions.base.reference, versions.ours.reference, versions.theirs.reference
    message = _("You had changed {file} by hand. The new version replaces it.")
    for name in sorted(base.keys() & ours.keys() & theirs.keys()):
        if brief(ours[name]) != base[name] and ours[name] != theirs[name]:
            versions.warnings.append(message.format(file=f"reference/{versions.ours.id}/{name}"))
    kept = {
        name: data for name, data in ours.items() if not (name in base or name.endswith(".ipynb"))
    }
    return kept | theirs


def _folder(base: Files, ours: Files, theirs: Files, warnings: list[str]) -> Files:
    joined = {}
    for name in sorted({*ours, *theirs}):
        old, own, new = base.get(name), ours.get(name), theirs.get(name)
        if new is None:  # pictures and data need not be given again
            data = None if old is not None and name.endswith(_CODE) else own
        elif brief(new) == old:
            data = own
        elif own is None or own == new or brief(own) == old:
            data = new
        else:
            data = _changed_by_both(name, old, own, new, warnings)
        if data is not None:
            joined[name] = data
    return joined


def _changed_by_both(
    name: str, old: bytes | None, own: bytes, new: bytes, warnings: list[str]
) -> bytes:
    """Merges a file. In a clash, the teacher's words win in prose, and the new version wins in
    code, which must fit the new reference."""
    is_prose = name.endswith(".md")
    data, has_clashed = own if is_prose else new, True
    if old is not None and all(map(is_text, (old, own, new))):
        base, ours, theirs = (decode(version) for version in (old, own, new))
        text, clashes = merged_text(base, ours, theirs, prefer_ours=is_prose)
        if _is_readable(name, text) or not _is_readable(name, theirs):
            data, has_clashed = text.encode(), clashes
    if has_clashed and is_prose:
        message = _("Where both you and the new version changed {file}, your text stays.")
        warnings.append(message.format(file=name))
    elif has_clashed:
        message = _("Where both you and the new version changed {file}, the new text is taken.")
        warnings.append(message.format(file=name))
    return data


def _is_readable(name: str, text: str) -> bool:
    if name.endswith(".ipynb"):
        try:
            read_cells(text)
        except DamagedNotebook:
            return False
    return not (name.endswith(".py") and syntax_error(text))
