"""The dialogues that a statement shows. Running the reference tells what in them was typed."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from bareme.check_runtime.dialogues import tokens
from bareme.check_runtime.dialogues.terminal import Typed
from bareme.exercises.deriving.dialogues.program import Asker, Dialogue, Start
from bareme.support.text import unaccented

_MOST_LINES, _MOST_EXAMPLES, _MOST_ANSWERS = 600, 8, 40
_MARKUP = re.compile(r"</?(?:kbd|b|strong|em|i|u|code|pre|samp|br|sample-output) ?/?>|[⏎↵]")
_STRESSED = re.compile(r"(?<![*\w])(\*\*|__|`)(?=[^*\s])([^*`]+)\1(?![*\w])")
_LABEL = re.compile(
    r"[#*_\s]*(sample |example |exemple d.)?(input|entrees?|saisies?|output|sorties?|affichage)"
    r"( attendue?)?[\s\d*_:]*"
)
_FENCE = re.compile(r"\s*(```|~~~)")
_AFTER_A_PROMPT = re.compile(r"(?:.*(?:[?:=]|>) +)?(.*)")


class Examples(NamedTuple):
    """`failed` quotes those in which the reference prints something else."""

    dialogues: list[Dialogue]
    failed: list[str]


def examples_in(statement: str, asker: Asker, function: str, bare_call: str | None) -> Examples:
    """A `function`'s follow a line that calls it. Others are those of `bare_call`, if there is one:
    it is empty for a script."""
    lines, found = _lines_of(statement), Examples([], [])
    calling = re.compile(rf"(?:>>> *)?(?:\w+ *= *|print\()?({re.escape(function)}\(.*?\))\)?")
    start = 0
    while start < len(lines) and len(found.dialogues) < _MOST_EXAMPLES:
        called = calling.fullmatch(lines[start]) if function else None
        call, first = (called[1], start + 1) if called else (bare_call, start)
        reading = None if call is None else _Reading(asker, Start(call), lines[first:])
        if reading and reading.dialogue.heard.uses_chance:
            break  # the statement's draws were not ours
        if reading and reading.is_right:
            found.dialogues.append(reading.dialogue)
        elif reading and reading.is_an_example:
            found.failed.append(" ⏎ ".join(lines[start : first + reading.length + 1])[:150])
        is_read = reading and (reading.is_right or reading.is_an_example)
        start = first + reading.length if reading and is_read else start + 1
    distinct = {(dialogue.start, dialogue.answers): dialogue for dialogue in found.dialogues}
    return found._replace(dialogues=list(distinct.values()))


def _lines_of(statement: str) -> list[str]:
    """Without markup, and without the labels that part an input from its output."""
    plain = (_STRESSED.sub(r"\2", _MARKUP.sub("", line)) for line in statement.split("\n"))
    lines = (tokens.as_seen(html.unescape(line)).strip() for line in plain)
    kept = (line for line in lines if line and not _FENCE.match(line))
    return [line for line in kept if not _LABEL.fullmatch(unaccented(line))][:_MOST_LINES]


class _Reading:
    """Takes the first of the `lines` for a dialogue. `length` is how many belong to it."""

    def __init__(self, asker: Asker, start: Start, lines: Sequence[str]) -> None:
        self._lines, self.length = lines, 0
        self._has_the_prompt, self._has_a_result, self._differs = False, False, False
        answers: list[Typed] = []
        self.dialogue = asker.run(start, answers)
        while self.dialogue.heard.wants_more and len(answers) < _MOST_ANSWERS:
            turn = self.dialogue.turns[len(answers)]
            *above, prompt = turn.prompt.split("\n")
            self._pass([*turn.printed, *above], is_result=False)
            if self._differs or self.length >= len(lines):
                break
            answers.append(self._typed_after(prompt))
            self.dialogue = asker.run(start, answers)
        if self.dialogue.is_whole:
            self._pass(self.dialogue.turns[-1].printed, is_result=True)
            self._pass_the_value()

    @property
    def is_an_example(self) -> bool:
        """It has a prompt of the reference's, with an answer after it."""
        return self._has_the_prompt and self.length > 0

    @property
    def is_right(self) -> bool:
        is_believable = self._has_the_prompt or self._has_a_result
        return self.dialogue.is_whole and not self._differs and is_believable and self.length > 0

    def _pass(self, printed: Sequence[str], is_result: bool) -> None:
        """Before the first question, an example may leave out what is printed."""
        for line in filter(None, map(tokens.as_seen, printed)):
            shown = self._lines[self.length] if self.length < len(self._lines) else ""
            if not tokens.keys_of(line).isdisjoint(tokens.keys_of(shown)):
                self.length += 1
                self._has_a_result |= is_result
            elif is_result or self.dialogue.answers:
                self._differs = True

    def _pass_the_value(self) -> None:
        """As the console shows what a function returns."""
        value = self.dialogue.heard.result
        if self.dialogue.heard.has_a_result and not self._differs:
            shown = "".join(self._lines[self.length : self.length + 1])
            if any(tokens.keys_of(shown) & tokens.keys_of(v) for v in (value, value.strip("'"))):
                self.length, self._has_a_result = self.length + 1, True
            elif shown and tokens.is_number(shown) and tokens.is_number(value):
                self._differs = True

    def _typed_after(self, prompt: str) -> str:
        line, prompt = self._lines[self.length], tokens.as_seen(prompt)
        self.length += 1
        spelling = r"\s*".join(map(re.escape, prompt.replace(" ", "")))
        if prompt and (found := re.match(spelling, line, re.IGNORECASE)):
            typed = line[found.end() :].strip()
            self._has_the_prompt |= bool(typed) and tokens.has_words(prompt)
            return typed
        found = _AFTER_A_PROMPT.fullmatch(line)
        return found[1] if found else line
