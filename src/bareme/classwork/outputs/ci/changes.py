"""Which submissions changed since a git revision."""

import os
import subprocess
import unicodedata
from pathlib import Path, PurePosixPath

from bareme.support.errors import UserError
from bareme.support.i18n import _


def repository_of(path: Path) -> Path | None:
    """The nearest folder with a `.git`, a name that no push can create. Git's own search would
    also accept a bare repository committed among the submissions, and obey its configuration."""
    path = path.resolve()
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def changed_folders(source: Path, revision: str) -> set[str] | None:
    """The entries of `source` that differ from `revision`, committed or not, and still exist.

    None when the repository has no such revision, as after a first push or a force push.
    """
    repository = repository_of(source) if source.is_dir() else None
    if repository is None:
        message = _("--changed-since needs a folder in a git repository, and {source} is not one.")
        raise UserError(message.format(source=source))
    tree = _git(repository, "rev-parse", "--verify", "-q", "--end-of-options", revision + "^{tree}")
    if not tree:
        return None
    inside = source.resolve().relative_to(repository)
    scope = ("--", inside.as_posix())
    # Without rename detection, a file moved from one student to another changes both.
    options = ("--name-only", "--no-renames", "--ignore-submodules=dirty", "-z")
    paths = _git(repository, "diff", *options, tree.strip(), *scope)
    paths += _git(repository, "ls-files", "--others", "--exclude-standard", "-z", *scope)
    below = (PurePosixPath(path).parts[len(inside.parts) :] for path in paths.split("\0"))
    changed = {_composed(parts[0]) for parts in below if parts}
    return {name for name in os.listdir(source) if _composed(name) in changed}


def _composed(name: str) -> str:
    """On macOS, git and the disk may spell one accent in two ways."""
    return unicodedata.normalize("NFC", name)


def _git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, capture_output=True, check=False)
    except FileNotFoundError:
        raise UserError(_("--changed-since needs git, which is not installed.")) from None
    if done.returncode not in (0, 1):  # 1 is rev-parse's answer to an unknown name
        message = _("git cannot read {folder}: {error}")
        error = done.stderr.decode(errors="replace").strip()
        raise UserError(message.format(folder=repository, error=error))
    return os.fsdecode(done.stdout)
