"""Setting aside the parts of a file that do not compile. Nothing is corrected, no line moves."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import accumulate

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


def salvage(text: str, file: str) -> tuple[str, list[Broken]]:
    """Text that compiles, where calling a part that did not raises SetAside."""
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


class _Salvage:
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
        parts = self._parts(starts, len(self.lines), header="")
        index = 0
        while index < len(parts):
            start, end, error = parts[index]
            first_end = end
            found = self._definition(start, end)
            index += 1
            # A line that lost its indentation cuts a definition in two: join them again.
            while found and index < len(parts) and self._continues(found[1], parts[index], error):
                end, error = parts[index][1], error or parts[index][2]
                index += 1
            if error and not (found and found[1] == "class" and self._class(start, end, found[2])):
                joined = self._error(start, end, "") if end > first_end else None
                self._set_aside(start, end, joined or error, "", "")

    def _continues(
        self, kind: str, part: tuple[int, int, Broken | None], error: Broken | None
    ) -> bool:
        start, end, own_error = part
        has_methods = any(_METHOD.match(line) for line in self.lines[start:end])
        if kind == "class" and own_error and has_methods and self.lines[start][:5] != "class":
            return True
        if self._definition(start, end):
            return False
        if error and "expected an indented block" in error.error:
            return kind == "def" or bool(own_error)
        return bool(own_error and _ONLY_IN_FUNCTIONS.match(self.lines[start]))

    def _class(self, start: int, end: int, name: str) -> bool:
        """Set aside the broken members alone. False if the class's own line is at fault."""
        first = next(
            (
                n
                for n in range(start + 1, end)
                if _indent(self.lines[n]) and _is_code(self.lines[n])
            ),
            end,
        )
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
        header = f"class _:\n{indent}pass\n"
        lines_before, broken_before = self.lines[start:end], len(self.broken)
        starts = self._starts(first, end, indent)
        for begin, stop, error in self._parts(starts, end, header):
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
            aligned = _indent(line) == indent and not _CLAUSE.match(line)
            if indent:
                misplaced = _METHOD.match(line)
                in_body = (
                    aligned
                    and not _DEFINITION.match(line)
                    and not line.lstrip().startswith(("@", "def"))
                )
                stray = in_body and (
                    _ONLY_IN_FUNCTIONS.match(line.strip()) or previous.rstrip().endswith(":")
                )
                aligned = bool((aligned and not stray) or misplaced)
            elif _indent(line) and _DEFINITION.match(line) and len(_indent(line)) == 1:
                aligned = not _METHOD.match(line) and _indent(previous) != _indent(line)
            if aligned and number > start and not previous.lstrip().startswith("@"):
                starts.append(number)
            previous = line
        return starts

    def _parts(
        self, starts: list[int], end: int, header: str
    ) -> list[tuple[int, int, Broken | None]]:
        """Cut into statements. A string or a bracket may run over what looks like a start."""
        parts: list[tuple[int, int, Broken | None]] = []
        bounds, index = [*starts, end], 0
        while index < len(starts):
            last = index + 1
            error = trial = self._error(bounds[index], bounds[last], header)
            further = last
            while trial and any(sign in trial.error for sign in _UNFINISHED):
                after = self._line_after(bounds[index], bounds[further])
                further = bisect_left(bounds, after, lo=further + 1)
                if further >= len(bounds):
                    break
                trial = self._error(bounds[index], bounds[further], header)
                if not trial:
                    last, error = further, trial
            parts.append((bounds[index], bounds[last], error))
            index = last
        return parts

    def _line_after(self, start: int, cut: int) -> int:
        """The line that follows the statement which is still unfinished at line `cut`."""
        ends = statement_ends(self.text, self.offsets[start])
        end = next((end for end in ends if end >= self.offsets[cut] - 1), len(self.text))
        self._spend(end - self.offsets[start])
        return bisect_left(self.offsets, end + 1)

    def _error(self, start: int, end: int, header: str) -> Broken | None:
        text = header + "\n".join(self.lines[start:end]) + "\n"
        self._spend(len(text) + _WORK_OF_A_COMPILATION)
        error = syntax_error(text)
        if error is None:
            return None
        self._spend(len(text) + _WORK_OF_A_COMPILATION)
        broken, shift = explained(error, ""), start - header.count("\n")
        last = max((n for n in range(start, end) if _is_code(self.lines[n])), default=start) + 1
        return broken._replace(
            line=min(max(broken.line + shift, start + 1), last),
            error=_LINE_NUMBER.sub(lambda number: str(int(number[0]) + shift), broken.error),
        )

    def _definition(self, start: int, end: int) -> tuple[int, str, str] | None:
        for number in range(start, end):
            line = self.lines[number]
            if _is_code(line) and not line.lstrip().startswith("@"):
                match = _DEFINITION.match(line) or re.match(r"\s*(def)(__\w+)", line)
                return (number, match[1].lower(), match[2]) if match else None
        return None

    def _set_aside(self, start: int, end: int, error: Broken, indent: str, prefix: str) -> None:
        found = self._definition(start, end)
        self.lines[start:end] = [""] * (end - start)
        name = found[2] if found and not syntax_error(f"def {found[2]}(): pass") else ""
        call = f"__set_aside__({self.file!r}, {error.line})"
        if found and name:
            self.lines[found[0]] = f"{indent}def {name}(*_, **__): {call}"
        elif indent:
            self.lines[start] = f"{indent}pass"
        self.broken.append(error._replace(name=prefix + name if name else ""))
