"""Setting aside the parts of a file that do not compile. Nothing is corrected, no line moves."""

import re
from bisect import bisect_left
from collections import Counter, deque
from itertools import accumulate
from typing import NamedTuple

from bareme.source_text.broken import Broken, explained, too_long, whole_file
from bareme.source_text.lexing import statement_ends
from bareme.source_text.syntax import syntax_error
from bareme.support.i18n import _

_DEFINITION = re.compile(r"\s*(?:async\s+)?(def|class)\b\s*(\w+)", re.IGNORECASE)
_METHOD = re.compile(r"\s*def\s*\w+\s*\(\s*self\b")
_CLAUSE = re.compile(r"\s*(?:(?:else|elif|except|finally)\b|[)\]}])")
_ONLY_IN_FUNCTIONS = re.compile(r"(?:return|yield|nonlocal|break|continue)\b|.*\bself\b")
_UNFINISHED = ("never closed", "unterminated triple", "unexpected EOF")
_LINE_NUMBER = re.compile(r"(?<=\bline )\d+")

# The search counts the characters that it reads, so its limit is the same on every machine.
_MAX_WORK = 8_000_000
_WORK_OF_A_COMPILATION = 100


class _OutOfWork(Exception):
    pass


class _Part(NamedTuple):
    """A statement, as the indexes of its first line and of the line after it."""

    start: int
    end: int
    error: Broken | None


class _Header(NamedTuple):
    """What opens a definition: the index of its `line`, "def" or "class", and its name."""

    line: int
    keyword: str
    name: str


def salvage(text: str, file: str) -> tuple[str, list[Broken]]:
    """A text that compiles, and the parts that were set aside. Calling one raises SetAside."""
    if refusal := too_long(text):
        return "", [refusal]
    work = _Salvage(text, file)
    try:
        work.top_level()
    except _OutOfWork:
        limit = _("The search for the file's syntax errors stopped after {count} characters.")
        return "", [Broken(1, "too long", "*", limit=limit.format(count=_MAX_WORK))]
    repaired = "\n".join(work.lines)
    if remaining := whole_file(repaired):
        return "", [*work.broken[:5], remaining]
    return repaired, work.broken


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _begins(line: str, previous: str) -> bool:
    """Whether a top-level statement may begin on this line of code, given the one before."""
    if len(_indent(line)) == 1 and _DEFINITION.match(line):  # a stray space before `def`
        return not _METHOD.match(line) and _indent(previous) != _indent(line)
    return not _indent(line) and not _CLAUSE.match(line)


def _begins_member(line: str, previous: str, indent: str) -> bool:
    """The same in a class, whose members have this indentation. A method may have lost it."""
    if _METHOD.match(line):
        return True
    if _indent(line) != indent or _CLAUSE.match(line):
        return False
    if _DEFINITION.match(line) or line.lstrip().startswith(("@", "def")):
        return True
    belongs_to_a_method = _ONLY_IN_FUNCTIONS.match(line.strip()) or previous.rstrip().endswith(":")
    return not belongs_to_a_method


class _Salvage:
    """One file's `lines`, of which `top_level` replaces those that do not compile."""

    def __init__(self, text: str, file: str) -> None:
        self.text, self.file = text, file
        self.lines = text.split("\n")
        self.offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.broken: list[Broken] = []
        self.work = 0

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > _MAX_WORK:
            raise _OutOfWork

    def top_level(self) -> None:
        starts = self._starts(0, len(self.lines), "")
        parts = deque(self._parts(starts, len(self.lines), context=""))
        while parts:
            start, first_end, error = parts.popleft()
            end, header = first_end, self._header(start, first_end)
            # A line that lost its indentation cuts a definition in two: join them again.
            while header and parts and self._continues(header.keyword, parts[0], error):
                part = parts.popleft()
                end, error = part.end, error or part.error
            if not error:
                continue
            class_name = header.name if header and header.keyword == "class" else ""
            if class_name and self._set_aside_members(start, end, class_name):
                continue
            if end > first_end:
                error = self._error(start, end, "") or error
            self._set_aside(start, end, error, "", "")

    def _continues(self, kind: str, part: _Part, error: Broken | None) -> bool:
        """Whether a part belongs to the definition above it, which has this `error` so far."""
        start, end, own_error = part
        has_methods = any(_METHOD.match(line) for line in self.lines[start:end])
        if kind == "class" and own_error and has_methods and self.lines[start][:5] != "class":
            return True
        if self._header(start, end):
            return False
        if error and "expected an indented block" in error.error:
            return kind == "def" or bool(own_error)
        return bool(own_error and _ONLY_IN_FUNCTIONS.match(self.lines[start]))

    def _set_aside_members(self, start: int, end: int, name: str) -> bool:
        """Set aside the broken members alone. False if the class's own line is at fault."""
        code = (n for n in range(start + 1, end) if _is_code(self.lines[n]))
        first = next((n for n in code if _indent(self.lines[n])), end)
        if first == end or syntax_error("\n".join([*self.lines[start:first], " pass"])):
            return False
        body = self.lines[first:end]
        indents = Counter(
            _indent(line) for line in body if _DEFINITION.match(line) and _indent(line)
        )
        indents[_indent(body[0])] += 1
        indent = max(
            indents, key=lambda candidate: (indents[candidate], candidate == _indent(body[0]))
        )
        context = f"class _:\n{indent}pass\n"
        lines_before, broken_before = self.lines[start:end], len(self.broken)
        starts = self._starts(first, end, indent)
        for begin, stop, error in self._parts(starts, end, context):
            if error:
                self._set_aside(begin, stop, error, indent, f"{name}.")
        if self._error(start, end, ""):
            self.lines[start:end] = lines_before
            del self.broken[broken_before:]
            return False
        return True

    def _starts(self, start: int, end: int, indent: str) -> list[int]:
        """The lines at which a statement of this indentation may begin."""
        starts, previous = [start], ""
        for number in range(start, end):
            line = self.lines[number]
            if not _is_code(line):
                continue
            begins = _begins_member(line, previous, indent) if indent else _begins(line, previous)
            if begins and number > start and not previous.lstrip().startswith("@"):
                starts.append(number)
            previous = line
        return starts

    def _parts(self, starts: list[int], end: int, context: str) -> list[_Part]:
        """Cut into statements. A string or a bracket may run over what looks like a start."""
        parts = []
        bounds, index = [*starts, end], 0
        while index < len(starts):
            last = index + 1
            error = trial = self._error(bounds[index], bounds[last], context)
            further = last
            while trial and any(sign in trial.error for sign in _UNFINISHED):
                after = self._line_after(bounds[index], bounds[further])
                further = bisect_left(bounds, after, lo=further + 1)
                if further >= len(bounds):
                    break
                trial = self._error(bounds[index], bounds[further], context)
                if not trial:
                    last, error = further, trial
            parts.append(_Part(bounds[index], bounds[last], error))
            index = last
        return parts

    def _line_after(self, start: int, cut: int) -> int:
        """The line that follows the statement which is still unfinished at line `cut`."""
        ends = statement_ends(self.text, self.offsets[start])
        end = next((end for end in ends if end >= self.offsets[cut] - 1), len(self.text))
        self._spend(end - self.offsets[start])
        return bisect_left(self.offsets, end + 1)

    def _error(self, start: int, end: int, context: str) -> Broken | None:
        """Compile these lines on their own, below `context`, which may open a class."""
        text = context + "\n".join(self.lines[start:end]) + "\n"
        self._spend(len(text) + _WORK_OF_A_COMPILATION)
        error = syntax_error(text)
        if error is None:
            return None
        self._spend(len(text) + _WORK_OF_A_COMPILATION)
        broken, shift = explained(error, ""), start - context.count("\n")
        last = max((n for n in range(start, end) if _is_code(self.lines[n])), default=start) + 1
        return broken._replace(
            line=min(max(broken.line + shift, start + 1), last),
            error=_LINE_NUMBER.sub(lambda number: str(int(number[0]) + shift), broken.error),
        )

    def _header(self, start: int, end: int) -> _Header | None:
        for number in range(start, end):
            line = self.lines[number]
            if _is_code(line) and not line.lstrip().startswith("@"):
                match = _DEFINITION.match(line) or re.match(r"\s*(def)(__\w+)", line)
                return _Header(number, match[1].lower(), match[2]) if match else None
        return None

    def _set_aside(self, start: int, end: int, error: Broken, indent: str, prefix: str) -> None:
        header = self._header(start, end)
        self.lines[start:end] = [""] * (end - start)
        name = header.name if header and not syntax_error(f"def {header.name}(): pass") else ""
        call = f"__set_aside__({self.file!r}, {error.line})"
        if header and name:
            self.lines[header.line] = f"{indent}def {name}(*_, **__): {call}"
        elif indent:
            self.lines[start] = f"{indent}pass"
        self.broken.append(error._replace(name=prefix + name if name else ""))
