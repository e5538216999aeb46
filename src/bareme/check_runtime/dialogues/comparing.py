"""Setting the lines that a program printed against those of a dialogue.

Each difference is a variant, which the teacher may accept, or it is a `Mismatch`.
"""

import difflib
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bareme.check_runtime.dialogues import prompts, tokens
from bareme.check_runtime.dialogues.menus import turns_lacking_a_menu
from bareme.check_runtime.dialogues.terminal import Turn
from bareme.check_runtime.dialogues.wording import ExpectedLine, Names, shape_of, unmarked
from bareme.protocol.variants import LENIENCIES, NOTHING, PROMPT, sides_of, skeleton, wording_name

_MOST_SKIPPED = 12
_MOST_LINES_JOINED = 200


class Deviation(NamedTuple):
    """A variant between two lines, either of which may be absent. `turn` is the student's."""

    names: Names
    expected: str
    actual: str
    turn: int

    @property
    def is_a_prompt(self) -> bool:
        return self.names[0].startswith(PROMPT)


class Mismatch(Exception):
    """No ruling on a variant could make the answer right."""

    def __init__(self, expected: str, actual: str, turn: int) -> None:
        self.expected, self.actual, self.turn = expected, actual, turn


class _Wanted(NamedTuple):
    line: ExpectedLine
    turn: int


class _Printed(NamedTuple):
    """A student's line. It `is_prompt` on the line of a question, and `may_be_prompt` before."""

    text: str
    turn: int
    may_be_prompt: bool
    is_prompt: bool = False


class Alignment:
    """Pairs each expected line with one of the student's, and accounts for their other lines."""

    def __init__(self, expected: Sequence[Turn], actual: Sequence[Turn]) -> None:
        self._typed = tokens.words_in(" ".join(turn.typed or "" for turn in expected))
        self._wanted = [
            _Wanted(ExpectedLine(line, self._typed), rank)
            for rank, turn in enumerate(expected)
            for line in turn.printed
            if tokens.as_seen(line)
        ]
        self._printed = list(_printed_lines(expected, actual))
        self._questions = list(zip(expected[:-1], actual[:-1], strict=False))
        self._last_expected, self._last = len(expected) - 1, len(actual) - 1  # turns
        # With no question and no value, as in a poem, no line is a mere label.
        self._is_a_text = len(expected) == 1 and not any(each.line.values for each in self._wanted)
        self._has_other_blanks = _blank_lines(expected[-1]) != _blank_lines(actual[-1])

    def skeletons(self) -> list[str]:
        """The skeletons of the expected lines."""
        return sorted({skeleton(wanted.line.shape) for wanted in self._wanted})

    def deviations(self) -> list[Deviation]:
        """Compares turn by turn, or else as a whole, since a result may come sooner or later."""
        if self._last_expected and not self._last:  # it reads nothing at all
            raise Mismatch("", "", 0)
        tries, mismatches = [], []
        for compare in (self._turn_by_turn, self._as_a_whole):
            try:
                tries.append(list(compare()))
            except Mismatch as mismatch:
                mismatches.append(mismatch)
                continue
            if not _doubts(tries[-1]):
                break
        if not tries:
            raise mismatches[0]
        found = [*min(tries, key=_doubts), *self._in_prompts()]
        found += (Deviation(("menu",), "", "", n) for n in turns_lacking_a_menu(self._questions))
        if self._has_other_blanks:
            found.append(Deviation(("spacing",), "", "", self._last))
        if self._last < self._last_expected:
            found.append(Deviation(("fewer questions",), "", "", self._last))
        return found

    def _in_prompts(self) -> Iterator[Deviation]:
        for rank, (model, turn) in enumerate(self._questions):
            if model.prompt != unmarked(model.prompt):
                prompt = ExpectedLine(" ".join(model.prompt.split()), self._typed)
                said = prompts.said_in_place_of(model, turn)
                for names in prompts.variants_of(prompt, said, self._typed):
                    yield Deviation(names, prompt.text, said, rank)

    def _turn_by_turn(self) -> Iterator[Deviation]:
        for turn in range(self._last_expected + 1):
            wanted = [line for line in self._wanted if line.turn == turn]
            yield from self._between(wanted, [p for p in self._printed if p.turn == turn])

    def _as_a_whole(self) -> Iterator[Deviation]:
        return self._between(self._wanted, self._printed)

    def _between(self, wanted: list[_Wanted], printed: list[_Printed]) -> Iterator[Deviation]:
        """Pairs the lines that are the same, then compares those in the gaps between them."""
        ranks = {key: n for n, w in enumerate(wanted) for key in tokens.keys_of(w.line.text)}

        def rank_of(text: str) -> int:
            return max((ranks.get(key, -1) for key in tokens.keys_of(text)), default=-1)

        ours = [rank_of(each.line.text) for each in wanted]
        theirs = [-1 if each.is_prompt else rank_of(each.text) for each in printed]
        if _is_in_another_order(wanted, ours, theirs):
            yield Deviation(("line order",), "", "", printed[-1].turn)
            wanted = [wanted[ours.index(rank)] for rank in theirs if rank >= 0]
            ours = [rank for rank in theirs if rank >= 0]
        matcher = difflib.SequenceMatcher(None, ours, theirs, autojunk=False)
        for _kind, start, end, first, last in matcher.get_opcodes():
            yield from self._in_gap(wanted[start:end], printed[first:last])

    def _in_gap(self, wanted: list[_Wanted], printed: list[_Printed]) -> list[Deviation]:
        try:
            return list(self._line_by_line(wanted, printed))
        except Mismatch:
            lines = [each for each in printed if not each.is_prompt]
            if wanted and lines and (joined := self._joined(wanted, lines)):
                return joined
            raise

    def _line_by_line(self, wanted: list[_Wanted], printed: list[_Printed]) -> Iterator[Deviation]:
        """Gives each expected line its best match, in order.

        With too few lines, some may have been joined, so none is said to be left out.
        """
        has_lines, left = any(not each.is_prompt for each in printed), list(printed)
        for done, each in enumerate(wanted):
            spare = min(max(len(left) - (len(wanted) - done), 0), _MOST_SKIPPED)
            if found := _best_match(each, left[: spare + 1]):
                rank, variants = found
                yield from self._extra(left[:rank])
                text, turn = left[rank].text, left[rank].turn
                yield from (Deviation(names, each.line.text, text, turn) for names in variants)
                del left[: rank + 1]
            elif each.line.values or has_lines or self._is_a_text:
                others = [line.text for line in left if not line.is_prompt]
                likeliest = max(others[: spare + 1], key=each.line.words_shared_with, default="")
                raise Mismatch(each.line.text, likeliest, min(each.turn, self._last))
            else:
                names = (wording_name(each.line.shape, NOTHING),)
                yield Deviation(names, each.line.text, "", min(each.turn, self._last))
        yield from self._extra(left)

    def _extra(self, printed: list[_Printed]) -> Iterator[Deviation]:
        for line in (each for each in printed if not each.is_prompt):
            shape = shape_of(line.text, self._typed)
            if any(self._is_one_more(each.line, line.text, shape) for each in self._wanted):
                raise Mismatch("", line.text, line.turn)
            name = wording_name(PROMPT if line.may_be_prompt else NOTHING, shape)
            yield Deviation((name,), "", line.text, line.turn)

    @staticmethod
    def _is_one_more(expected: ExpectedLine, text: str, shape: str) -> bool:
        """Is the text one more line like this expected one, which gives values?"""
        is_alike = skeleton(expected.shape) == shape or expected.text == text
        return bool(expected.values) and is_alike

    def _joined(self, wanted: list[_Wanted], printed: list[_Printed]) -> list[Deviation]:
        """Compares all the lines as one, in case the same values are on more lines or on fewer."""
        if len(wanted) == len(printed) == 1 or len(printed) > _MOST_LINES_JOINED:
            return []
        line = ExpectedLine(" ".join(each.line.with_marks for each in wanted), self._typed)
        text = " ".join(each.text for each in printed)
        variants = line.differences_from(text)
        if variants is None or (not line.values and printed[-1].turn < wanted[0].turn):
            return []
        if not _has_a_wording(variants):
            variants = [("line breaks",), *variants]
        shown = (" ⏎ ".join(w.line.text for w in wanted), " ⏎ ".join(p.text for p in printed))
        return [Deviation(names, *shown, printed[0].turn) for names in variants]


def _printed_lines(expected: Sequence[Turn], actual: Sequence[Turn]) -> Iterator[_Printed]:
    """The lines of the student's that may be results.

    A prompt is among them when it is new or has changed, as `input("Too high! Again: ")`.
    """
    first_asked: dict[str, int] = {}
    for rank, (turn, model) in enumerate(itertools.zip_longest(actual, expected[: len(actual)])):
        lines = filter(None, map(tokens.as_seen, turn.printed))
        yield from (_Printed(line, rank, rank < len(actual) - 1) for line in lines)
        first = first_asked.setdefault(shape_of(model.prompt if model else "", ()), rank)
        prompt = tokens.as_seen(" ".join(turn.prompt.split()))
        if prompt and (first == rank or turn.prompt != actual[first].prompt):
            yield _Printed(prompt, rank, True, is_prompt=True)


def _best_match(wanted: _Wanted, printed: list[_Printed]) -> tuple[int, list[Names]] | None:
    """The rank of the likeliest line, and its variants.

    A line with no value cannot answer what had not been typed yet.
    """
    line, found = wanted.line, []
    for rank, each in enumerate(printed):
        is_in_time = each.turn >= wanted.turn or line.values
        variants = line.differences_from(each.text)
        if variants is not None and (is_in_time or not _has_a_wording(variants)):
            found.append((each.is_prompt, -line.words_shared_with(each.text), rank, variants))
    return min(found)[2:] if found else None


def _has_a_wording(variants: list[Names]) -> bool:
    return any(any(sides_of(names[0])) for names in variants)


def _is_in_another_order(wanted: list[_Wanted], ours: list[int], theirs: list[int]) -> bool:
    """Are they the same lines in another order? If they only differ by values, order is a
    result."""
    kept = [rank for rank in theirs if rank >= 0]
    are_unlike = len({skeleton(each.line.shape) for each in wanted}) == len(wanted)
    return are_unlike and kept != ours and sorted(kept) == sorted(ours)


def _blank_lines(turn: Turn) -> list[bool]:
    """Which lines are blank, between the first and the last that are not."""
    text = "\n".join(map(tokens.as_seen, turn.printed)).strip("\n")
    return [not line for line in text.split("\n")] if "\n\n" in text else []


def _doubts(deviations: list[Deviation]) -> int:
    """How many of the deviations the teacher would be asked about."""
    return sum(not (d.is_a_prompt or d.names[0] in LENIENCIES) for d in deviations)
