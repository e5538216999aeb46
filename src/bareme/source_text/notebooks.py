"""Jupyter notebooks: their cells, and the plain Python that the code cells amount to."""

import __future__

import hashlib
import json
import re
import textwrap
from collections.abc import Iterable
from itertools import dropwhile
from typing import Any, NamedTuple

from bareme.source_text.python_text import as_prose, masked
from bareme.source_text.syntax import syntax_error
from bareme.support.text import margin_of

_EXAMPLE = "bareme_example"
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUNS_PYTHON = {"time", "timeit", "capture", "prun", "writefile", "file", "ipytest", "python3"}
_MAGIC = re.compile(
    r"[%!?]|[\w.]+\?{1,2} *(#|$)|\w[\w, ]*= *[%!]"
    r"|(pip|conda) install |(cd|ls|cat) +[\w.~]|(ls|pwd)$|run +(-i +)?[\w./-]+\.py *$"
)
_TIMED = re.compile(r"(\s*(?:\w[\w, ]*= *)?)%(?:time|prun) +(?=[^-\s])")
_RUN = re.compile(r"%run +(?:-i +)?(?:\./)?([^\W\d]\w*)(?:\.py)? *$")
_WRITEFILE = re.compile(r"""\s*%%(?:write)?file +(-a +|--append +)?["']?([^"'\n]+)["']? *(\n|$)""")
_FUTURE = re.compile(r"from __future__ import +([\w, ]+)")
_DISPLAY = re.compile(r"(?<![\w.])display\b(\()?")
_OWN_DISPLAY = re.compile(r"\b(def|class) +display\b|\bimport +\*")
_METHOD = re.compile(r"\s+(@|def \w+\(self\b)")


class DamagedNotebook(ValueError):
    """The text is not a notebook's JSON."""


class Cell(NamedTuple):
    """One cell of a notebook, whose `kind` is "code", "markdown" or "raw".

    `number` counts all the cells from 1. `metadata` and `outputs` are as the notebook stores them.
    """

    number: int
    kind: str
    source: str
    metadata: dict[str, Any]
    outputs: list[dict[str, Any]]


class NotebookScript(NamedTuple):
    """Code cells as one file. `cells` holds (first line in `text`, cell number) for each, and
    `set_aside` counts the lines that only Jupyter understands."""

    text: str
    cells: list[tuple[int, int]]
    set_aside: int


def read_cells(text: str) -> list[Cell]:
    """The cells of a notebook in version 3 or 4 of the format. It only raises DamagedNotebook.

    A cell of examples that `handout` added is nobody's work, and is left out unless it was edited.
    """
    try:
        notebook = json.loads(text, strict=False)
        sheets = notebook.get("worksheets") or [notebook]  # the first is how version 3 has it
        stored = [cell for sheet in sheets for cell in sheet["cells"]]
        cells = [_cell(number, cell) for number, cell in enumerate(stored, 1)]
        return [cell for cell in cells if not _is_example(cell)]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise DamagedNotebook from None


def _cell(number: int, stored: dict[str, Any]) -> Cell:
    source = "".join(stored.get("source") or stored.get("input") or "")
    source = re.sub(r"\r\n?", "\n", source).encode(errors="replace").decode()
    metadata, outputs = stored.get("metadata"), stored.get("outputs")
    return Cell(
        number,
        str(stored.get("cell_type")),
        source,
        metadata if isinstance(metadata, dict) else {},
        [o for o in outputs if isinstance(o, dict)] if isinstance(outputs, list) else [],
    )


def example_metadata(source: str) -> dict[str, Any]:
    """What marks a cell as an example, for as long as it keeps this text."""
    return {_EXAMPLE: hashlib.sha256(source.strip().encode()).hexdigest()[:16]}


def _is_example(cell: Cell) -> bool:
    return _EXAMPLE in cell.metadata and (
        cell.metadata[_EXAMPLE] == example_metadata(cell.source)[_EXAMPLE]
    )


def prose_of(cells: Iterable[Cell]) -> str:
    """The words of a notebook, with those that students write in code cells instead of code."""
    texts = []
    for cell in cells:
        if cell.kind != "code":
            texts.append(cell.source)
        elif words := as_prose(cell.source):
            texts.append(words)
    return "\n\n".join(texts)


def as_script(cells: Iterable[Cell]) -> NotebookScript:
    """The code cells from top to bottom, as a file that runs without Jupyter."""
    lines: list[str] = []
    starts, set_aside = [], 0
    for cell in cells:
        if cell.kind == "code" and cell.source.strip():
            plain, count = plain_python(cell.source)
            starts.append((len(lines) + 1, cell.number))
            lines += [*plain, ""]
            set_aside += count
    preamble = _jupyter_builtins("\n".join(lines))
    # Jupyter accepts a `__future__` import in any cell, and a file only at its top.
    code = [line for line in (*preamble, *lines) if line.strip()[:1] not in ("", "#")]
    if any(map(_FUTURE.match, dropwhile(_FUTURE.match, code))):
        preamble = _take_future_imports(lines) + preamble
    starts = [(line + len(preamble), number) for line, number in starts]
    return NotebookScript("\n".join(preamble + lines), starts, set_aside)


def has_syntax_error(cell: Cell) -> bool:
    return cell.kind == "code" and bool(syntax_error(as_script([cell]).text))


def is_meant_to_fail(cell: Cell) -> bool:
    """Whether the cell has the tag with which Jupyter's tools go on past an error."""
    tags = cell.metadata.get("tags")
    return isinstance(tags, list) and "raises-exception" in tags


def written_files(cells: Iterable[Cell]) -> tuple[dict[str, NotebookScript], list[Cell]]:
    """The files that `%%writefile` cells leave, by path; then the other cells."""
    files: dict[str, NotebookScript] = {}
    others = []
    for cell in cells:
        magic = _WRITEFILE.match(cell.source) if cell.kind == "code" else None
        if magic is None:
            others.append(cell)
            continue
        appends, path = magic[1], magic[2].strip().removeprefix("./")
        before = files[path] if appends and path in files else NotebookScript("", [], 0)
        first_line = before.text.count("\n") + 1
        # In Python, blank lines stand for the magic, so that line numbers stay the cell's.
        blank = "\n" * magic[0].count("\n") if path.endswith(".py") else ""
        body = blank + cell.source[magic.end() :].removesuffix("\n") + "\n"
        files[path] = NotebookScript(
            before.text + body, [*before.cells, (first_line, cell.number)], 0
        )
    return files, others


def plain_python(source: str) -> tuple[list[str], int]:
    """One cell's lines, each in its place, and how many of them were set aside."""
    cell_magic = _CELL_MAGIC.match(source)
    if cell_magic and cell_magic[1] not in _RUNS_PYTHON:
        lines = source.split("\n")
        return [f"# {line}" for line in lines], len(lines)
    if not _METHOD.match(source):  # Jupyter forgives a cell that is indented as a whole
        source = textwrap.dedent(source)
    lines, code = source.split("\n"), masked(source)
    start = depth = count = 0
    continued = in_magic = False
    for index, line in enumerate(lines):
        bare = code[start : start + len(line)].strip()
        start += len(line) + 1
        if not continued:
            in_magic = depth <= 0 and bool(_MAGIC.match(bare))
            if in_magic and (python := _python_in_magic(line)):
                lines[index], in_magic = python, False
        if in_magic:
            indent = "" if continued else margin_of(line)
            lines[index] = f"{indent}pass  # {line.strip()}" if indent else f"# {line}"
            count += 1
        else:
            depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
        continued = bare.endswith("\\")
    return lines, count


def _python_in_magic(line: str) -> str:
    """What a line magic leaves defined: `%time x = 1` sets x. Empty for the other magics."""
    if timed := _TIMED.match(line):
        return timed[1] + line[timed.end() :]
    if run := _RUN.match(line):
        return f"from {run[1]} import *"
    return ""


def _take_future_imports(lines: list[str]) -> list[str]:
    """Turns the `__future__` imports into comments, and returns them."""
    moved = []
    for index, line in enumerate(lines):
        future = _FUTURE.match(line)
        features = set(future[1].replace(",", " ").split()) if future else set()
        if features and features <= set(__future__.all_feature_names):
            moved.append(line)
            lines[index] = f"# {line}"
    return moved


def _jupyter_builtins(text: str) -> list[str]:
    """The lines that give a script the `display` that Jupyter has without an import."""
    code = masked(text) if "display" in text else ""
    calls = _DISPLAY.findall(code)
    if calls and all(calls) and not _OWN_DISPLAY.search(code):
        return ["display = print"]
    return []
