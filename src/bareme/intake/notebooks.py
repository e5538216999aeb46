"""A Jupyter notebook as one Python file and one Markdown file."""

import json
import re
import textwrap
from typing import Any, NamedTuple

from bareme.i18n import _
from bareme.intake.nodes import Unreadable
from bareme.intake.python_text import masked

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUNS_PYTHON = {"time", "timeit", "capture", "prun", "writefile", "file", "ipytest", "python3"}
_MAGIC = re.compile(
    r"[%!?]|[\w.]+\?{1,2} *(#|$)|\w[\w, ]*= *[%!]"
    r"|(pip|conda) install |(cd|ls|cat) +[\w.~]|(ls|pwd)$"
)
_METHOD = re.compile(r"\s+(@|def \w+\(self\b)")


class Notebook(NamedTuple):
    """`cells` is as in SourceFile. `magics` counts the lines that were set aside."""

    code: str
    cells: list[tuple[int, int]]
    prose: str
    magics: int


def read_notebook(text: str) -> Notebook:
    """Cells are numbered from 1, from the top, whatever their type."""
    code: list[str] = []
    cells, prose, magics = [], [], 0
    for number, (kind, source) in enumerate(_cells(text), 1):
        if kind != "code":
            prose.append(source)
        elif source.strip():
            lines, count = _plain_python(source)
            cells.append((len(code) + 1, number))
            code += [*lines, ""]
            magics += count
    return Notebook("\n".join(code), cells, "\n\n".join(prose), magics)


def _cells(text: str) -> list[tuple[Any, str]]:
    try:
        notebook = json.loads(text, strict=False)
        sheets = notebook.get("worksheets") or [notebook]  # the first is how version 3 has it
        return [(cell.get("cell_type"), _source(cell)) for s in sheets for cell in s["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Unreadable(_("it is a damaged notebook")) from None


def _source(cell: dict[str, Any]) -> str:
    source = "".join(cell.get("source") or cell.get("input") or "")
    return re.sub(r"\r\n?", "\n", source).encode(errors="replace").decode()


def _plain_python(source: str) -> tuple[list[str], int]:
    """The cell's lines, each in its place, and how many of them were not Python."""
    cell_magic = _CELL_MAGIC.match(source)
    if cell_magic and cell_magic[1] not in _RUNS_PYTHON:
        lines = source.split("\n")
        return [f"# {line}" for line in lines], len(lines)
    if not _METHOD.match(source):  # Jupyter forgives a cell that is indented as a whole
        source = textwrap.dedent(source)
    lines, code = source.split("\n"), masked(source)
    start = depth = count = 0
    continued = False
    for index, line in enumerate(lines):
        bare = code[start : start + len(line)].strip()
        start += len(line) + 1
        if depth <= 0 and not continued and _MAGIC.match(bare):
            indent = line[: len(line) - len(line.lstrip())]
            lines[index] = f"{indent}pass  # {line.strip()}" if indent else f"# {line}"
            count += 1
        else:
            depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
            continued = bare.endswith("\\")
    return lines, count
