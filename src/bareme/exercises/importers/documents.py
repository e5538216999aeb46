"""A Python file, a notebook or a Markdown page, as code and prose."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bareme.exercises.importers import markers, written_answers
from bareme.source_text.examples.doctests import PROMPT
from bareme.source_text.notebooks import (
    Cell,
    as_script,
    has_syntax_error,
    is_meant_to_fail,
    read_cells,
)
from bareme.source_text.stubs import functions_in, is_placeholder, is_stub
from bareme.source_text.syntax import parse_or_empty, syntax_error
from bareme.support.decoding import decode

SUFFIXES = (".py", ".ipynb", ".md")

_FENCE = re.compile(
    r"(?ms)^[ \t]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)[ {.]*(?P<language>\w*)[^\n]*\n"
    r"(?P<body>.*?)^[ \t]*(?P=fence)[`~]*[ \t]*$"
)
_PYTHON = ("python", "python3", "py", "pycon", "ipython", "")
_DEFINITION = re.compile(r"(?m)^(?:async +)?(?:def|class) +(\w+)")
_BLANK = re.compile(r"\.\.\.|___|…")
_SOLUTION = r"(?:correction|corrig[ée]|solutions?|r[ée]ponses?|answers?)"
_SOLUTION_PARTS = re.compile(
    rf"(?im)^(#{{2,}}) *{_SOLUTION}[ :]*\n(?:(?!(?!\1#)#+ ).*\n?)*"  # down to the next heading
    rf'|^([ \t]*)(?:\?\?\?\+?|!!!|===) [^\n]*"{_SOLUTION}\b.*\n(?:\2[ \t]+.*\n?|[ \t]*\n)*'
    rf"|<details>\s*<summary>[^<]*{_SOLUTION}(?s:.*?)</details>"
)


@dataclass
class TeacherDocument:
    """A teacher's file, as its code and its prose.

    `sessions` are the `>>>` examples of the prose, and `unreadable` the first lines of the examples
    that were left out. A page that holds the solution may also hold a `skeleton` of it.

    Only a notebook has `cells`. Those that show `mistakes` are not in the code. By the number of
    the cell, `first_lines` gives where the others start in it, and `answers` gives the teacher's
    words that were taken out.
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
) -> TeacherDocument:
    """Read a correction, and take out of its prose what gives the solution.

    A file that `is_for_students` keeps its prose. The cells of the `starter` tell where students
    answer in words.
    """
    text = decode(path.read_bytes())
    if path.suffix.lower() == ".md":
        if is_for_students:
            return TeacherDocument("\n\n".join(_code_blocks(text)), text, _sessions(text))
        return _solved_page(text)
    if path.suffix.lower() != ".ipynb":
        return TeacherDocument(text)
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
    return TeacherDocument(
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
    """Whether a Markdown page is a correction, rather than a statement or notes."""
    text = decode(page.read_bytes())
    for start, end in _solution_parts(text):
        for block in _code_blocks(text[start:end]):
            is_an_answer = "input(" in block or _DEFINITION.search(block)
            if is_an_answer and not _blanks_in(block).sure:
                return True
    blocks = _code_blocks(text)
    return any(_DEFINITION.search(block) and not any(_blanks_in(block)) for block in blocks)


def _solution_parts(text: str) -> list[tuple[int, int]]:
    """Where each part that the page calls a solution starts and ends."""
    # A comment in fenced code would pass for the heading that ends the part.
    uncommented = _FENCE.sub(lambda fence: fence[0].replace("#", " "), text)
    return [part.span() for part in _SOLUTION_PARTS.finditer(uncommented)]


def _shows_a_mistake(cell: Cell) -> bool:
    """Whether a cell is there to show a mistake or another language, as courses do.

    A broken definition is taken for a fault, unless the cell says that it fails on purpose.
    """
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


def _solved_page(text: str) -> TeacherDocument:
    blocks = _code_blocks(text)
    skeletons = _skeletons_among(blocks)

    def for_students(fence: re.Match[str]) -> str:
        code = _code_of(fence)
        return fence[0] if not code or code in skeletons else ""

    prose = _FENCE.sub(for_students, text)
    for start, end in reversed(_solution_parts(prose)):
        prose = prose[:start] + prose[end:]
    return TeacherDocument(
        "\n\n".join(block for block in blocks if block not in skeletons),
        re.sub(r"\n{3,}", "\n\n", markers.without_solutions(prose, "…")).strip(),
        _sessions(text),
        skeleton="\n\n".join(skeletons),
    )


def _skeletons_among(blocks: list[str]) -> list[str]:
    """The blocks that have blanks where another block defines the same name with fewer."""
    blanks = {block: _blanks_in(block) for block in blocks}
    names = {block: set(_DEFINITION.findall(block)) for block in blocks}

    def is_completed_by(block: str, other: str) -> bool:
        if blanks[other] >= blanks[block] or names[block].isdisjoint(names[other]):
            return False
        # A solution may keep a blank of its own, such as an abstract method.
        return not any(blanks[other]) or names[block] <= names[other]

    return [block for block in blocks if any(is_completed_by(block, other) for other in blocks)]


def _code_blocks(text: str) -> list[str]:
    return list(filter(None, map(_code_of, _FENCE.finditer(text))))


def _code_of(fence: re.Match[str]) -> str:
    """The Python in a fence. Nothing for a session, a program's output or another language."""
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


class _Blanks(NamedTuple):
    """How much of some code is left to write.

    A function that only prints or raises is `doubtful`: it may say "to do", or be the answer.
    """

    sure: int
    doubtful: int


def _blanks_in(code: str) -> _Blanks:
    if syntax_error(code):
        return _Blanks(len(_BLANK.findall(code)) + code.rstrip().endswith(":"), 0)
    tree = parse_or_empty(code)
    # A constructor that only stores its arguments is a stub too, and so is `return x`.
    ends = [function.body[-1] for function in functions_in(tree.body) if is_stub(function.body)]
    sure = {*filter(is_placeholder, ends), *_blank_values(tree)}
    doubtful = {end for end in ends if isinstance(end, ast.Raise | ast.Expr)} - sure
    return _Blanks(len(sure), len(doubtful))


def _blank_values(tree: ast.Module) -> Iterator[ast.AST]:
    """Each `...` or `___` that stands for code, unlike the dots of `x: tuple[int, ...]`."""
    nodes = list(ast.walk(tree))
    hints = (getattr(node, field, None) for node in nodes for field in ("annotation", "returns"))
    in_hints = {part for hint in hints if hint for part in ast.walk(hint)}
    for node in nodes:
        match node:
            case ast.Constant(value) if value is Ellipsis and node not in in_hints:
                yield node
            case ast.Name(name) if re.fullmatch("_{3,}", name):
                yield node
