"""Telling a mistake from the syntax of a Python that is newer than ours.

Ruff's parser reads every version's syntax and says which version brought it, so we keep no list.
"""

import json
import re
import subprocess
import sys
from importlib.util import find_spec
from typing import NamedTuple

_ADDED_IN = re.compile(r"syntax was added in Python (3\.\d+)")
_SECONDS = 60


class Newer(NamedTuple):
    """A line whose syntax needs a later `version` of Python, such as "3.12"."""

    line: int
    version: str


def newer_syntax(text: str) -> list[Newer]:
    """The lines whose only fault is to need a newer Python."""
    errors = _syntax_errors(text)
    mistakes = {line for line, message in errors if not _ADDED_IN.search(message)}
    versions = ((line, _ADDED_IN.search(message)) for line, message in errors)
    return [Newer(line, added[1]) for line, added in versions if added and line not in mistakes]


def _syntax_errors(text: str) -> list[tuple[int, str]]:
    if not find_spec("ruff"):
        return []  # a kit has none: it runs on the student's own Python
    from ruff import find_ruff_bin

    options = ["--isolated", "--no-cache", "--select=E9", "--output-format=json"]
    options.append("--target-version=py{}{}".format(*sys.version_info))
    answer = subprocess.run(
        [find_ruff_bin(), "check", *options, "-"],
        input=text.encode(errors="replace"),
        capture_output=True,
        timeout=_SECONDS,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    # It says nothing when our Python is newer than all that it knows.
    errors = json.loads(answer.stdout or "[]")
    return [(error["location"]["row"], error["message"]) for error in errors]
