"""Emptying the folder that a student's process may write in."""

import os
import stat


def wipe(root: str) -> None:
    """Empties a folder. It flattens rather than recurses, since the student chose the depth."""
    while names := os.listdir(root):
        for name in names:
            path = os.path.join(root, name)
            if _unlock(path):
                for inner in os.listdir(path):
                    _unlock(os.path.join(path, inner))
                    os.rename(os.path.join(path, inner), os.path.join(root, os.urandom(8).hex()))
                os.rmdir(path)
            else:
                os.unlink(path)


def _unlock(path: str) -> bool:
    """Make a file or a folder removable, and say whether it is a real folder."""
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", False):
        return False
    os.chmod(path, 0o700)
    return stat.S_ISDIR(status.st_mode)


def remove(path: str) -> None:
    """Removes a file, a link or a folder."""
    if _unlock(path):
        wipe(path)
        os.rmdir(path)
    else:
        os.unlink(path)
