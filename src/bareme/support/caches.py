"""Where Bareme keeps what is slow to make, and may be lost."""

import os
from pathlib import Path


def cache_folder() -> Path:
    caches = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME")
    return Path(caches or os.path.expanduser("~/.cache"), "bareme")
