"""Written answers: the sections of a Markdown file, found by the exam's labels."""

import re
from collections.abc import Collection

_PREFIX = r"(?:question|partie|part|r[ée]ponse|answer|q)?[\s.]*(?:n[°o]\s*)?"
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


def sections(text: str, labels: Collection[str]) -> dict[str, str]:
    """The text under each label's heading, without comments. Absent labels are left out."""
    by_key = {label.casefold(): label for label in labels}
    choices = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    heading = re.compile(rf" {{0,3}}(#+)[\s*_]*{_PREFIX}({choices})(?![\w'’])", re.IGNORECASE)
    found: dict[str, list[str]] = {}
    current: list[str] = []
    depth, fenced = 0, False
    lines = _COMMENT.sub("", text).split("\n")
    fences_close = sum(line.lstrip().startswith("```") for line in lines) % 2 == 0
    for line in lines:
        fenced ^= fences_close and line.lstrip().startswith("```")
        match = None if fenced else heading.match(line[:200])
        label = by_key[match[2].casefold()] if match else ""
        if match and not (label in found and len(match[1]) > depth):
            current, depth = found.setdefault(label, []), len(match[1])
        else:
            current.append(line)
    return {label: "\n".join(body).strip() for label, body in found.items()}
