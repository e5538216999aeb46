"""Cells as the file of a notebook that has never been run."""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from bareme.source_text.notebooks import Cell
from bareme.support.decoding import decode

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def as_notebook(cells: Iterable[Cell], original: bytes) -> bytes:
    """The file of a notebook that has these cells.

    A cell that has a number comes from the `original` notebook. It keeps only its text and the
    pictures that this shows, because other tools keep tests and solutions in metadata.
    """
    stored = json.loads(decode(original) or "{}", strict=False).get("cells", [])

    def encoded(cell: Cell) -> dict[str, Any]:
        entry: dict[str, Any] = {
            "cell_type": cell.kind if cell.kind in ("code", "raw") else "markdown",
            "metadata": {} if cell.number else cell.metadata,
            "source": cell.source.splitlines(keepends=True),
        }
        if cell.kind == "code":
            entry |= {"execution_count": None, "outputs": []}
        elif cell.number and stored:
            pasted = stored[cell.number - 1].get("attachments") or {}
            if shown := {name: pasted[name] for name in pasted if name in unquote(cell.source)}:
                entry["attachments"] = shown
        return entry

    content = {
        "cells": list(map(encoded, cells)),
        "metadata": _METADATA,
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    return _as_file(content)


def with_cells(notebook: bytes, cells: Iterable[Cell]) -> bytes:
    """A notebook that `as_notebook` wrote, with more cells at its end."""
    content = json.loads(notebook)
    content["cells"] += json.loads(as_notebook(cells, b""))["cells"]
    return _as_file(content)


def _as_file(content: dict[str, Any]) -> bytes:
    return json.dumps(content, indent=1, ensure_ascii=False).encode() + b"\n"
