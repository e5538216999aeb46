"""The downloads of GitHub Classroom and Classroom 50, which have a repository for each student."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from bareme.classwork.intake import limits
from bareme.classwork.intake.hand_ins import HandIn
from bareme.classwork.intake.names import split_format
from bareme.classwork.intake.nodes import Node
from bareme.classwork.results.spreadsheets.cells import from_text
from bareme.support.decoding import decode
from bareme.support.unreadable import Unreadable

TEAM = re.compile(r"group-\d+")
"""What a team's repository has in Classroom 50, in place of a login."""

_FOLDER = re.compile(r"(.+)_submissions_.+")

Scores = dict[str, dict[str, str]]
"""The row of each student's latest submission, by their login in lower case."""


class Clones(NamedTuple):
    """A download's repositories, whose names are the `prefix`, then a login."""

    prefix: str
    nodes: list[Node]
    scores: Scores

    def name_students(self, hand_ins: list[HandIn]) -> None:
        """Give the students their names and lateness. Their ids stay the folders' names."""
        for student in (hand_in.student for hand_in in hand_ins):
            if student.id.startswith(self.prefix) and student.id != self.prefix:
                login = student.id.removeprefix(self.prefix)
                row = self.scores.get(login, {})
                parts = (from_text(row.get(part, "")) for part in ("first_name", "last_name"))
                student.name = " ".join(parts).strip() or login
                student.late = row.get("late", "").lower() == "true"


def github_classroom(folder: str, names: list[str]) -> Clones | None:
    """Recognise `<assignment>-submissions`, with an `<assignment>-<login>` for each student."""
    stem = split_format(folder)[0]
    prefix = stem.removesuffix("submissions") if stem.endswith("-submissions") else ""
    return Clones(prefix, [], {}) if _starts_most(prefix, names) else None


def classroom50(folder: str, nodes: list[Node]) -> Clones | None:
    """Recognise what `gh teacher download` makes, by its name or by the logins in scores.csv."""
    summary = next((n for n in nodes if n.kind == "file" and n.name == "scores.csv"), None)
    scores = _read_scores(summary) if summary else {}
    repositories = [node.name for node in nodes if node.kind == "folder"]
    named = _FOLDER.fullmatch(folder)
    for prefix in (f"{named[1]}-" if named else "", _before_logins(repositories, scores)):
        if _starts_most(prefix, repositories):
            return Clones(prefix, [node for node in nodes if node is not summary], scores)
    return None


def _starts_most(prefix: str, names: list[str]) -> bool:
    return bool(prefix) and sum(name.startswith(prefix) for name in names) * 2 > len(names)


def _read_scores(node: Node) -> Scores:
    try:
        text = decode(node.read(limits.TEXT_BYTES))
        rows = list(csv.DictReader(io.StringIO(text), restval=""))
    except (Unreadable, csv.Error):
        return {}
    # A student has a row for each submission, the latest first.
    return {row["username"].lower(): row for row in reversed(rows) if row.get("username")}


def _before_logins(repositories: list[str], scores: Scores) -> str:
    """The commonest start of the names that end with a login. Both may have dashes."""
    if not scores:
        return ""
    starts = Counter(
        name[:cut]
        for name in repositories
        for cut in (0, *(dash.end() for dash in re.finditer("-", name)))
        if name[cut:] in scores or TEAM.fullmatch(name[cut:])
    )
    return max(starts, key=starts.__getitem__, default="")
