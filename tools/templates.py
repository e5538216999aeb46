"""Write student_template/ from the marked files of reference/.

    # BEGIN SOLUTION … # END SOLUTION                  becomes `...`
    # BEGIN EXTRA … # END EXTRA                        is left out
    code  # TEMPLATE: other code                       becomes the other code
    <!-- BEGIN SOLUTION --> … <!-- END SOLUTION -->    is left out

Everything else is copied.
"""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

_RULES = {
    ".py": [
        (r"^( *)# BEGIN SOLUTION\n(?s:.*?)^ *# END SOLUTION\n", r"\1...\n"),
        (r"^\n* *# BEGIN EXTRA\n(?s:.*?)^ *# END EXTRA\n", ""),
        (r"^( *)\S.*  # TEMPLATE: (.*)$", r"\1\2"),
    ],
    ".md": [(r"^<!-- BEGIN SOLUTION -->\n(?s:.*?)^<!-- END SOLUTION -->\n", "")],
}
_MARKER = re.compile(r"(BEGIN|END) (SOLUTION|EXTRA)|# TEMPLATE")


def template_of(path: Path) -> bytes:
    if path.suffix not in _RULES:
        return path.read_bytes()
    text = path.read_text(encoding="utf-8")
    for pattern, replacement in _RULES[path.suffix]:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    if stray := _MARKER.search(text):
        raise ValueError(f"{path}: “{stray[0]}” is misplaced or has no partner")
    return (text.rstrip("\n") + "\n").encode()


def templates() -> dict[Path, bytes]:
    """The content of each template, for the references that carry markers."""
    found: dict[Path, bytes] = {}
    for exercise in sorted(path for path in (ROOT / "reference").iterdir() if path.is_dir()):
        files = [path for path in sorted(exercise.glob("[!.]*")) if path.is_file()]
        if any(_MARKER.search(path.read_bytes().decode(errors="replace")) for path in files):
            folder = ROOT / "student_template" / exercise.name
            found |= {folder / path.name: template_of(path) for path in files}
    return found


if __name__ == "__main__":
    for target, content in templates().items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
