"""The pictures that a teacher pasted in a notebook, as files beside its statement."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, unquote

from bareme.model.exercise import Exercise, Files
from bareme.support.decoding import decode

_SCHEME = "attachment:"


def with_pasted_pictures(markdown: str, exercise: Exercise) -> tuple[str, Files]:
    """The text with a file's name in place of each `attachment:` address, which only works in the
    notebook, and those files."""
    pasted: dict[str, list[tuple[str, bytes]]] = {}
    for notebook in exercise.notebooks.values():
        for name, suffix, data in _pictures_in(notebook.template):
            file = f"pasted-{hashlib.sha256(data).hexdigest()[:8]}.{suffix}"
            pasted.setdefault(name, []).append((file, data))
    if not pasted:
        return markdown, {}
    files: Files = {}
    names = {
        spelling: name
        for name in pasted
        for spelling in (name, quote(name), name.replace(" ", "%20"))
    }

    def file_for(address: re.Match[str]) -> str:
        pictures = pasted[names[address[1]]]  # each cell has its own "image.png": they go in order
        file, data = pictures.pop(0) if len(pictures) > 1 else pictures[0]
        files[file] = data
        return file

    spellings = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(f"{_SCHEME}({spellings})", file_for, markdown), files


def _pictures_in(notebook: bytes) -> Iterator[tuple[str, str, bytes]]:
    """Each time that a cell shows a picture: its name, a suffix for its file, and its content."""
    for cell in json.loads(decode(notebook) or "{}", strict=False).get("cells", []):
        text = unquote("".join(cell.get("source") or ""))
        for name, versions in (cell.get("attachments") or {}).items():
            if picture := _decoded(versions):
                for _time in range(text.count(_SCHEME + name)):
                    yield name, *picture


def _decoded(versions: dict[str, str | list[str]]) -> tuple[str, bytes] | None:
    """A notebook holds a picture by its media type: in base 64, or as text for some SVG."""
    for media_type, lines in versions.items():
        if kind := re.match(r"image/([a-z]+)", media_type):
            data = "".join(lines)
            with suppress(ValueError):  # a damaged picture stops no handout
                return kind[1], data.encode() if "<" in data else base64.b64decode(data)
    return None
