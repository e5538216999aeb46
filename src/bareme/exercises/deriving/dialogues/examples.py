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
    dialogues: list[Dialogue]
    failed: list[str]  # quotes of those in which the reference prints something else


def examples_in(statement: str, asker: Asker, function: str, bare_call: str | None) -> Examples:
    """Finds the dialogues in a statement. A dialogue follows a line that calls the `function`, or
    else is taken for one of `bare_call`: empty for a script, and None if arguments are needed."""
    lines, found = _lines_of(statement), Examples([], [])
    calling = re.compile(rf"(?:>>> *)?(?:\w+ *= *|print\()?({re.escape(function)}\(.*?\))\)?")
    start = 0
    while start < len(lines) and len(found.dialogues) < _MOST_EXAMPLES:
        called = calling.fullmatch(lines[start]) if function else None
        call, first = (called[1], start + 1) if called else (bare_call, start)
        end = start + 1
        if call is not None:
            reading = _Reading(asker, Start(call), lines[first:])
            if reading.dialogue.heard.uses_chance:
                break  # the statement's draws were not ours
            if reading.is_right:
                end = first + reading.length
                found.dialogues.append(reading.dialogue)
            elif reading.is_an_example:
                end = first + reading.length
                found.failed.append(" ⏎ ".join(lines[start : end + 1])[:150])
        start = end
    distinct = {(dialogue.start, dialogue.answers): dialogue for dialogue in found.dialogues}
    return found._replace(dialogues=list(distinct.values()))


def _lines_of(statement: str) -> list[str]:
    """Gives a statement's lines without markup, nor labels such as “Input” and “Output”."""
    plain = (_STRESSED.sub(r"\2", _MARKUP.sub("", line)) for line in statement.split("\n"))
    lines = (tokens.as_seen(html.unescape(line)).strip() for line in plain)
    kept = (line for line in lines if line and not _FENCE.match(line))
    return [line for line in kept if not _LABEL.fullmatch(unaccented(line))][:_MOST_LINES]


class _Reading:
    """An attempt to read the first of some lines as a dialogue. It has used `length` of them."""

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
        """Does it show a prompt of the reference's, with an answer after it?"""
        return self._has_the_prompt and self.length > 0

    @property
    def is_right(self) -> bool:
        is_believable = self._has_the_prompt or self._has_a_result
        return self.dialogue.is_whole and not self._differs and is_believable and self.length > 0

    def _pass(self, printed: Sequence[str], is_result: bool) -> None:
        """Moves past the lines that match what was printed. Before the first question, an example
        may leave those out."""
        for line in filter(None, map(tokens.as_seen, printed)):
            shown = self._lines[self.length] if self.length < len(self._lines) else ""
            if not tokens.keys_of(line).isdisjoint(tokens.keys_of(shown)):
                self.length += 1
                self._has_a_result |= is_result
            elif is_result or self.dialogue.answers:
                self._differs = True

    def _pass_the_value(self) -> None:
        """Moves past what the function returns, if the example shows it as a console would."""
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
