"""A Python file, a notebook or a Markdown page, as code and prose."""

import ast
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bareme.exercises.importers import markers, written_answers
from bareme.source_text.examples.doctests import PROMPT
from bareme.source_text.notebooks import (
    Cell,
    as_script,
    has_syntax_error,
    is_meant_to_fail,
    read_cells,
)
from bareme.source_text.stubs import functions_in, is_stub
from bareme.source_text.syntax import parse_or_empty, syntax_error
from bareme.support.decoding import decode

SUFFIXES = (".py", ".ipynb", ".md")

_FENCE = re.compile(
    r"(?ms)^[ \t]*(?P<fence>`{3,}|~{3,})[ {.]*(?P<language>\w*)[^\n]*\n"
    r"(?P<body>.*?)^[ \t]*(?P=fence)[ \t]*$"
)
_PYTHON = ("python", "python3", "py", "pycon", "ipython", "")
_DEFINITION = re.compile(r"(?m)^(?:def|class) +(\w+)")
_SOLUTION = r"(?:correction|corrig[ée]|solutions?|r[ée]ponses?|answers?)"
_SOLUTION_PARTS = re.compile(
    rf"(?im)^(#{{2,}}) *{_SOLUTION}[ :]*\n(?:(?!(?!\1#)#+ ).*\n?)*"  # down to the next heading
    rf'|^([ \t]*)(?:\?\?\?\+?|!!!|===) [^\n]*"{_SOLUTION}\b.*\n(?:\2[ \t]+.*\n?|[ \t]*\n)*'
    rf"|<details>\s*<summary>[^<]*{_SOLUTION}(?s:.*?)</details>"
)


@dataclass
class Document:
    """`sessions` are the `>>>` examples of the prose. Only a notebook has `cells`. A page that
    holds the solution may also hold a `skeleton` of it. `unreadable` are the first lines of the
    examples that were left out.

    Of the cells, `mistakes` are not in the code. `first_lines` gives where the others start in it,
    and `answers` the teacher's words that were taken out. Both are by the number of the cell.
    """

    code: str
    prose: str = ""
    sessions: list[str] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    skeleton: str = ""
    unreadable: list[str] = field(default_factory=list)
    first_lines: dict[int, int] = field(default_factory=dict)
    mistakes: list[Cell] = field(default_factory=list)
    answers: dict[int, str] = field(default_factory=dict)

    def lines_of(self, cell: Cell) -> range:
        first = self.first_lines.get(cell.number)
        return range(first, first + cell.source.count("\n") + 1) if first else range(0)


def read_document(
    path: Path, *, is_for_students: bool = False, starter: Sequence[Cell] = ()
) -> Document:
    """Unless it `is_for_students`, its prose is without what gives the solution. The cells of
    its `starter` tell where students answer in words."""
    text = decode(path.read_bytes())
    if path.suffix.lower() == ".md":
        return _statement(text) if is_for_students else _solved_page(text)
    if path.suffix.lower() != ".ipynb":
        return Document(text)
    cells = read_cells(text)
    answers: dict[int, str] = {}
    if is_for_students:
        cells = list(map(_without_written_solutions, cells))
    else:
        cells, answers = written_answers.split(cells, starter)
    mistakes = [] if is_for_students else list(filter(_shows_a_mistake, cells))
    prose = "\n\n".join(cell.source for cell in cells if cell.kind == "markdown")
    script = as_script(cell for cell in cells if cell not in mistakes)
    unreadable = [c.source.strip().partition("\n")[0] for c in mistakes if "assert" in c.source]
    return Document(
        script.text,
        prose,
        _sessions(prose),
        cells,
        unreadable=unreadable,
        first_lines={number: line for line, number in script.cells},
        mistakes=mistakes,
        answers=answers,
    )


def has_a_solution(page: Path) -> bool:
    """Most Markdown files in a folder are statements or notes."""
    text = decode(page.read_bytes())
    solutions = (
        block for part in _SOLUTION_PARTS.finditer(text) for block in _code_blocks(part[0])
    )
    if any("input(" in block and not _has_blanks(block) for block in solutions):
        return True
    blocks = _code_blocks(text)
    return any(_DEFINITION.search(block) and not _has_blanks(block) for block in blocks)


def _shows_a_mistake(cell: Cell) -> bool:
    """A course shows mistakes, and other languages. A broken definition is another matter, unless
    the cell says that it fails on purpose."""
    if cell.kind != "code" or "SOLUTION" in cell.source:
        return False
    is_defining = bool(re.search(r"(?m)^\s*(def|class) ", cell.source))
    if not has_syntax_error(cell):
        return is_meant_to_fail(cell) and not is_defining
    was_seen_to_fail = any("ename" in output for output in cell.outputs)
    return not is_defining or is_meant_to_fail(cell) or was_seen_to_fail


def _without_written_solutions(cell: Cell) -> Cell:
    if cell.kind == "code":
        return cell
    return cell._replace(source=markers.without_solutions(cell.source, "…"))


def _statement(text: str) -> Document:
    return Document("\n\n".join(_code_blocks(text)), text, _sessions(text))


def _solved_page(text: str) -> Document:
    blocks = _code_blocks(text)
    solved = {n for block in blocks if not _has_blanks(block) for n in _DEFINITION.findall(block)}
    skeletons = [
        b for b in blocks if _has_blanks(b) and solved.intersection(_DEFINITION.findall(b))
    ]

    def for_students(fence: re.Match[str]) -> str:
        code = _code_of(fence)
        return fence[0] if not code or code in skeletons else ""

    prose = _SOLUTION_PARTS.sub("", _FENCE.sub(for_students, text))
    return Document(
        "\n\n".join(block for block in blocks if block not in skeletons),
        re.sub(r"\n{3,}", "\n\n", markers.without_solutions(prose, "…")).strip(),
        _sessions(text),
        skeleton="\n\n".join(skeletons),
    )


def _code_blocks(text: str) -> list[str]:
    return list(filter(None, map(_code_of, _FENCE.finditer(text))))


def _code_of(fence: re.Match[str]) -> str:
    """Nothing for a session, for a program's output, and for another language."""
    code = re.split(r"(?m)^>>>", textwrap.dedent(fence["body"]))[0]
    if fence["language"].lower() not in _PYTHON or not code.strip():
        return ""
    if _DEFINITION.search(code):
        return code
    is_plain = not fence["language"] and not re.search(r"(?m)^assert |^\w+ = ", code)
    return "" if is_plain or syntax_error(code) else code


def _sessions(text: str) -> list[str]:
    bodies = (textwrap.dedent(fence["body"]) for fence in _FENCE.finditer(text))
    starts = ((body, re.search(r"(?m)^>>>", body)) for body in bodies)
    return [body[start.start() :] for body, start in starts if start and PROMPT.search(body)]


def _has_blanks(code: str) -> bool:
    if syntax_error(code):
        return bool(re.search(r"\.\.\.|___|…", code)) or code.rstrip().endswith(":")
    tree = parse_or_empty(code)
    if any(getattr(node, "value", None) is Ellipsis for node in ast.walk(tree)):
        return True
    # A constructor that only stores its arguments looks like a stub, and so does `return x`.
    lasts = (f.body[-1] for f in functions_in(tree.body) if is_stub(f.body))
    return any(isinstance(last, ast.Pass | ast.Raise | ast.Expr) for last in lasts)
