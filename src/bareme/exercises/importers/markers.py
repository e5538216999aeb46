"""The comments with which nbgrader, otter and teachers mark what students must not see."""

import ast
import re

from bareme.exercises.importers import templates
from bareme.exercises.importers.sketch import Unusable
from bareme.support.i18n import _

_BEGIN, _END = r"(?:BEGIN|D[EÉ]BUT)", r"(?:END|FIN)"
_OPENS = re.compile(rf"(\s*)(?:#+|<!--|>)[\s=-]*{_BEGIN} SOLUTION( NO PROMPT)?\b", re.IGNORECASE)
_CLOSES = re.compile(rf"(?:\s*(?:<!--|>)|.*#)[\s=-]*{_END} SOLUTION\b", re.IGNORECASE)
# As in otter, words may follow. What is assigned to stays in the template.
_ONE_LINE = re.compile(
    r"(\s*)(\w(?:[\w.]|, *|\[[^\]]*\]+)* *(?::[^=]+)?=(?!=) *)?.*# *SOLUTION( NO PROMPT)?"
)
_PROMPT = re.compile(rf"""\s*("{{3}}|'{{3}})?;? *#+ *({_BEGIN}|{_END}) PROMPT\b""")
# A course may have words of its own for these, in a settings file that we were not given.
_SECRET = r"(?:HIDDEN|SECRETS?|PRIVATE|CACH[EÉ]E?S?)"
_TESTS = rf"(?:{_SECRET}(?:[ _]TESTS?)?|TESTS?[ _]{_SECRET})"
_HIDING = rf"^[ \t]*#[^\w\n]*(?:{{side}}[ _](?:DES |OF )?{_TESTS}|{_TESTS}[ _]{{side}})\b"
_STARTS, _STOPS = (_HIDING.format(side=s) for s in (f"(?:{_BEGIN}|START)", f"(?:{_END}|STOP)"))
_HIDDEN = re.compile(rf"(?ims){_STARTS}.*?(?:{_STOPS}[^\n]*\n?|\Z)")


def solution_lines(text: str) -> set[int]:
    """The numbers of the lines that are marked as the solution, markers included."""
    marked, opened = set(), 0
    for number, line in enumerate(text.split("\n"), 1):
        opened = opened or (number if _OPENS.match(line) else 0)
        if opened or _is_marked_line(line):
            marked.add(number)
        if _CLOSES.match(line):
            opened = 0
    if opened:
        line = text.split("\n")[opened - 1].strip()
        raise Unusable(_("“{marker}” has no END SOLUTION after it").format(marker=line))
    return marked


def has_a_region(text: str) -> bool:
    return any(map(_OPENS.match, text.split("\n")))


def hidden_lines(text: str) -> set[int]:
    """The numbers of the lines from BEGIN HIDDEN TESTS to END HIDDEN TESTS."""
    spans = (found.span() for found in _HIDDEN.finditer(text))
    return {
        number
        for start, end in spans
        for number in range(text.count("\n", 0, start) + 1, text.count("\n", 0, end - 1) + 2)
    }


def without_hidden_tests(text: str) -> str:
    return _HIDDEN.sub("", text)


def without_solutions(text: str, blank: str) -> str:
    """The text with `blank` in place of each marked solution, and otter's prompts opened."""
    marked, lines = solution_lines(text), []
    for number, line in enumerate(text.split("\n"), 1):
        if number not in marked:
            if not _PROMPT.match(line):
                lines.append(line)
        elif opens := _OPENS.match(line):
            margin, has_no_prompt = opens.groups()
            if not has_no_prompt:
                lines += (margin + part for part in blank.split("\n"))
        elif _is_marked_line(line) and (found := _ONE_LINE.match(line)):
            margin, target, has_no_prompt = found.groups("")
            if not has_no_prompt:
                lines.append(f"{margin}{target}...")
    return "\n".join(lines)


def as_template(code: str) -> str:
    """Marked code as students get it: with no hidden test, and a blank for each solution."""
    return without_solutions(without_hidden_tests(code), templates.blank())


def is_prompt(node: ast.stmt, text: str) -> bool:
    """Whether it is the string in which otter keeps a part of the template."""
    return bool(_PROMPT.match(text.split("\n")[node.lineno - 1]))


def _is_marked_line(line: str) -> bool:
    """Whether it is code with `# SOLUTION` after it."""
    return "SOLUTION" in line and not line.lstrip().startswith("#") and bool(_ONE_LINE.match(line))
