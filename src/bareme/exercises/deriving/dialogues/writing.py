"""A dialogue as a call of `same_dialogue`: which of its lines are prompts, and what are values.

Both are told from all the dialogues that were tried. A prompt always comes before its question,
and a value is what changes from one dialogue to the next.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bareme.check_runtime.dialogues import tokens
from bareme.check_runtime.dialogues.checking import DialogueStep
from bareme.check_runtime.dialogues.menus import menu_in
from bareme.check_runtime.dialogues.prompts import PromptResults
from bareme.check_runtime.dialogues.wording import marked, shape_of, unmarked
from bareme.exercises.deriving.dialogues.program import Dialogue
from bareme.exercises.deriving.expecting import Comparison, lines_for
from bareme.exercises.deriving.probe import CallScript
from bareme.protocol.listening import Site
from bareme.protocol.observation import RESULT, CallObservation
from bareme.support.text import unaccented

_LONGEST_LINE = 92

Slot = tuple[str, int, int]
"""The fixed words of a line, the number of its other tokens, and the rank of one of those."""


class DialogueWriter:
    """Writes any dialogue as a check, having learnt from all that were tried and from the
    `literals` that the source spells out."""

    def __init__(
        self, file: str, dialogues: Sequence[Dialogue], literals: Sequence[object]
    ) -> None:
        self._file, self._dialogues = file, dialogues
        self._source = [unaccented(tokens.as_seen(str(value))) for value in literals]
        self._own = {token for text in self._source for token in tokens.tokens_in(text)}
        self._own |= {"true", "false", "none"}  # a student may say these in other words
        self._prompt_lines = dict(self._counts_of_prompt_lines())
        self._in_prompts = PromptResults([(each.turns, each.heard.sites) for each in dialogues])
        self._slots: defaultdict[Slot, list[tuple[str, bool]]] = defaultdict(list)
        for dialogue in dialogues:
            for line in self._results(dialogue):
                for slot, found in self._loose_tokens(line, dialogue):
                    self._slots[slot].append((found[0], _is_typed(found[0], dialogue)))
        printed = (set(self._results(dialogue)) for dialogue in dialogues)
        self._always = set.intersection(*printed) if dialogues[1:] else None

    def check_of(self, dialogue: Dialogue) -> str:
        """Writes the statements of a test. Beside a drawing, printed lines that never change are
        not checked."""
        if not any(each.heard.drawing for each in self._dialogues):
            return self._on_the_dialogue(dialogue)
        typed = "".join(f"{answer}\n" for answer in dialogue.answers if answer is not None)
        with_input = f", input={typed!r}" if typed else ""
        checks = [f"same_drawing({self._file!r}{with_input})"]
        lines = (step for step in self._steps(dialogue) if isinstance(step, str))
        always = set(self._results(dialogue)) if self._always is None else self._always
        if any(line and (line != unmarked(line) or line not in always) for line in lines):
            checks.append(self._on_the_dialogue(dialogue))
        return "\n".join(checks)

    def _on_the_dialogue(self, dialogue: Dialogue) -> str:
        name, _parenthesis, arguments = dialogue.start.call.partition("(")
        program = name if arguments == ")" else f"lambda: {dialogue.start.call}"
        parts = [program if name else repr(self._file), *map(repr, self._steps(dialogue))]
        if dialogue.heard.uses_chance:
            parts.append(f"seed={dialogue.start.seed}")
        call = f"same_dialogue({', '.join(parts)})"
        if len(call) > _LONGEST_LINE:
            call = "same_dialogue(\n" + textwrap.indent(",\n".join(parts), "    ") + ",\n)"
        if not dialogue.heard.has_a_result:
            return call
        seen = CallObservation(result=((RESULT, dialogue.heard.result),))
        return lines_for(CallScript((), call), seen, Comparison())[0]

    def says_something(self, dialogue: Dialogue) -> bool:
        heard = dialogue.heard
        return bool(self._results(dialogue) or heard.drawing or heard.has_a_result)

    def announcements(self) -> list[str]:
        """The printed lines that are taken for prompts, although they ask and offer nothing."""
        lines: list[str] = []
        choices: set[str] = set()
        for dialogue in self._dialogues:
            for rank, turn in enumerate(dialogue.turns):
                above = self._parted(dialogue, rank)[1]
                if above and tokens.has_words(turn.prompt):
                    lines += (line.strip() for line in above if tokens.has_words(line))
                    choices.update(map(str.strip, menu_in("\n".join(above), turn.typed or "")))
        return [line for line in dict.fromkeys(lines) if not (tokens.asks(line) or line in choices)]

    def at_stake(self) -> set[str]:
        """The leniencies that would let through an answer which does not do the work."""
        found = set()
        for dialogue in self._dialogues:
            typed = "\n".join(filter(None, dialogue.answers))
            for line in self._results(dialogue):
                values = [token[0] for _slot, token in self._loose_tokens(line, dialogue)]
                found |= _at_stake_in(line, typed, values)
        return found

    def _steps(self, dialogue: Dialogue) -> Iterator[DialogueStep]:
        for rank, turn in enumerate(dialogue.turns):
            results, prompt = self._parted(dialogue, rank)
            yield from (self._with_values_marked(line, dialogue) for line in results)
            if rank < len(dialogue.heard.sites):
                last = self._in_prompts.marked_prompt(dialogue.turns, dialogue.heard.sites, rank)
                yield "\n".join([*prompt, last]), turn.typed

    def _results(self, dialogue: Dialogue) -> list[str]:
        ranks = range(len(dialogue.turns))
        return [line for rank in ranks for line in self._parted(dialogue, rank)[0] if line]

    def _parted(self, dialogue: Dialogue, rank: int) -> tuple[list[str], list[str]]:
        """The lines of a turn that count, and those that belong to its prompt."""
        lines, sites = list(map(tokens.as_seen, dialogue.turns[rank].printed)), dialogue.heard.sites
        asking = (sites[rank], sites.index(sites[rank]) == rank) if rank < len(sites) else None
        count = len(lines) - self._prompt_lines.get(asking, 0)
        return lines[:count], lines[count:]

    # Prompts

    def _counts_of_prompt_lines(self) -> Iterator[tuple[tuple[Site, bool] | None, int]]:
        """Counts the printed lines that belong to the prompt at each site. The first time that it
        asks has its own count, since instructions come before a loop."""
        askings: dict[Site, list[tuple[Dialogue, int]]] = {}
        for dialogue in self._dialogues:
            for rank, site in enumerate(dialogue.heard.sites):
                askings.setdefault(site, []).append((dialogue, rank))
        for site, every in askings.items():
            firsts = [(d, rank) for d, rank in every if d.heard.sites.index(site) == rank]
            count = self._count_prompt_lines(site, every)
            if len(firsts) < len(every) and count == 1 and _is_a_refrain(*firsts[0]):
                continue
            yield (site, False), count
            yield (site, True), max(count, self._count_prompt_lines(site, firsts))

    def _count_prompt_lines(self, site: Site, askings: list[tuple[Dialogue, int]]) -> int:
        """Counts the lines that are a prompt just before every one of these askings."""
        count = 0
        while all(len(d.turns[rank].printed) > count for d, rank in askings):
            if not self._is_a_prompt(site, askings, count + 1):
                break
            count += 1
        return count

    def _is_a_prompt(self, site: Site, askings: list[tuple[Dialogue, int]], back: int) -> bool:
        """Is the line that far `back` part of the prompt? One that only follows some answers, such
        as “Wrong”, is only if it asks something."""
        lines = [(d, rank, tokens.as_seen(d.turns[rank].printed[-back])) for d, rank in askings]
        if len({shape_of(line, _typed_tokens(d)) for d, _rank, line in lines}) > 1:
            return False
        dialogue, rank, line = lines[0]
        if not line or tokens.asks(line):
            return True
        if not all(self._is_fixed(line, rank) for _dialogue, rank, line in lines):
            return False
        if all(site in each.heard.sites for each in self._dialogues):
            return True
        first = dialogue.turns[0]
        has_prompts = tokens.has_words("".join([*first.printed, first.prompt]))
        return back == 1 and has_prompts and not tokens.has_words(dialogue.turns[rank].prompt)

    def _is_fixed(self, line: str, turn: int) -> bool:
        """Has the line only what the source spells out, and the number of the question?"""
        counts = set(map(str, range(turn + 2))) if tokens.has_words(line) else set()
        words = (token for token in tokens.tokens_in(line) if token[-1].isalnum())
        return all(word in self._own or word in counts for word in words)

    # Values

    def _loose_tokens(self, line: str, dialogue: Dialogue) -> list[tuple[Slot, re.Match[str]]]:
        """Finds a line's numbers, and its other tokens that the source does not spell out."""
        every = list(tokens.TOKEN.finditer(line))
        typed = "".join(map(str, dialogue.answers))
        is_one_letter = len(line.strip()) == 1 and line.strip() in typed
        loose = [
            found
            for found in every
            if found["number"] or is_one_letter or unaccented(found[0]) not in self._own
        ]
        fixed = " ".join(dict.fromkeys(found[0] for found in every if found not in loose))
        return [((fixed, len(loose), rank), found) for rank, found in enumerate(loose)]

    def _with_values_marked(self, line: str, dialogue: Dialogue) -> str:
        """Marks a line's values: what is worked out, or else what it repeats of the answers."""
        loose = self._loose_tokens(line, dialogue)
        if not any(map(str.isalnum, line)):  # a drawing in characters
            is_spelt_out = any(line.strip() in text for text in self._source)
            is_decoration = is_spelt_out if self._always is None else line in self._always
            values = [] if is_decoration else list(tokens.TOKEN.finditer(line))
        else:
            changing = [(slot, found) for slot, found in loose if self._changes(slot, found[0])]
            worked_out = [f for slot, f in changing if not all(t for _text, t in self._slots[slot])]
            values = worked_out or [found for _slot, found in changing]
            values = [found for found in values if not tokens.is_punctuation(found[0])]
        for found in reversed(values):
            line = line[: found.start()] + marked(found[0]) + line[found.end() :]
        return line

    def _changes(self, slot: Slot, token: str) -> bool:
        if len({text for text, _is_typed in self._slots[slot]}) > 1:
            return True
        return unaccented(token) not in self._own and (token[-1].isalnum() or self._always is None)


def _is_a_refrain(dialogue: Dialogue, rank: int) -> bool:
    """Is it a line that a loop prints before a question that has a prompt of its own? Such a line
    may well be what the exercise asks for."""
    turn = dialogue.turns[rank]
    line = turn.printed[-1]
    return tokens.has_words(turn.prompt) and tokens.has_words(line) and not tokens.asks(line)


def _typed_tokens(dialogue: Dialogue) -> set[str]:
    return {token for typed in dialogue.answers for token in tokens.tokens_in(typed or "")}


def _is_typed(token: str, dialogue: Dialogue) -> bool:
    return tokens.plain(unaccented(token)) in map(tokens.plain, _typed_tokens(dialogue))


def _at_stake_in(line: str, typed: str, values: Sequence[str]) -> set[str]:
    found = set()
    if any(value not in typed and value.casefold() in typed.casefold() for value in values):
        found.add("case")
    if any(re.fullmatch(r"0\d+", value) and value not in typed for value in values):
        found.add("numbers")
    is_a_drawing = not any(map(str.isalnum, line)) and " " in line
    is_padded = bool(values and re.search(r"^ {2}|\S {3,}\S", line))
    squeezed = "".join(values)
    changed = (a for a in typed.split("\n") if len(a) > 2 and tokens.has_words(a) and a not in line)
    if is_a_drawing or is_padded or any(a.replace(" ", "") in squeezed for a in changed):
        found.add("spacing")
    return found
