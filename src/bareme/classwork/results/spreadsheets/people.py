"""One person of a class list, and the ways in which a name can be spelt."""

import re
from dataclasses import dataclass

from bareme.classwork.results.spreadsheets.cells import key, words

_NAMESAKE = re.compile(r"\(\d+\)$")


@dataclass(frozen=True, slots=True)
class Entry:
    """One person. `aliases` are the other things that their folder may be named after."""

    row: int
    name: str
    number: str = ""
    participant: str = ""
    """Moodle's number for them in this assignment."""
    aliases: tuple[str, ...] = ()
    canvas_id: str = ""
    github_login: str = ""
    group: str = ""
    folder: str = ""
    """What the teacher says that their work is called. Rows with the same folder are a team."""
    late: bool = False
    late_by: str = ""


def name_forms(name: str, parts: bool = False) -> set[str]:
    """The name without spaces, starting at each of its words: family name first or last. With
    `parts`, also each word alone."""
    found = words(_NAMESAKE.sub("", name))
    if any(map(str.isdigit, found)):  # in a code such as 1-12, order and gaps matter
        return {" ".join(map(key, found)), "".join(found) if not found[0].isdigit() else ""} - {""}
    forms = {"".join(found[start:] + found[:start]) for start in range(len(found))}
    return forms | set(found) if parts else forms
