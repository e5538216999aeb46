"""`same_dialogue`: one run of a program, from the typed answers to a verdict."""

import json
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from bareme.check_runtime import current
from bareme.check_runtime.dialogues.comparing import Alignment, Mismatch
from bareme.check_runtime.dialogues.order import in_the_programs_order
from bareme.check_runtime.dialogues.side_by_side import side_by_side
from bareme.check_runtime.dialogues.terminal import Terminal, Turn, Typed
from bareme.protocol.stop import Stop
from bareme.protocol.variants import told_of_wording
from bareme.support.i18n import _, ngettext
from bareme.support.text import abridged

DialogueStep = str | tuple[str, Typed]
Program = str | Callable[[], Any]

_LONGEST_QUOTED = 150


def same_dialogue(program: Program, *steps: DialogueStep, seed: int | None = None) -> Any:
    """Assert that a script, given by its file name, or a function has this dialogue. Returns what
    the function returns.

        same_dialogue("age.py", ("Year of birth? ", "2010"), "You are {{17}}.")

    A step is a prompt with what is typed at it, or a line that must be printed. The values of a
    line are between double braces, or else they are its numbers. A prompt only counts if it has
    values in braces. With a `seed`, the dialogue depends on chance, and an answer that differs is
    left to the teacher.
    """
    run = _Run(current.running(), _turns_of(steps), program)
    if seed is None:
        return run.checked_in_any_order()
    random.seed(seed)
    reason = _("The dialogue depends on chance, and this answer may draw in another way.")
    return run.checked_or_left_to_the_teacher(AssertionError, reason)


def _turns_of(steps: Sequence[DialogueStep]) -> list[Turn]:
    turns: list[Turn] = []
    printed: list[str] = []
    for step in steps:
        match step:
            case str():
                printed += step.split("\n")
            case (str(prompt), str() | None as typed):
                turns.append(Turn(tuple(printed), prompt, typed))
                printed = []
            case _:
                fault = f"same_dialogue: {step!r} is neither a line nor (prompt, typed text)"
                raise current.running().halt(Stop("fault", fault))
    return [*turns, Turn(tuple(printed))]


class _Run:
    """One run of a program, on the answers of the `expected` dialogue."""

    def __init__(
        self, running: current.RunningCheck, expected: list[Turn], program: Program
    ) -> None:
        self._running, self._expected, self._program = running, expected, program
        self._answers = [turn.typed for turn in expected[:-1]]
        self._terminal = Terminal(self._answers, lambda: running.end_process("extra_input"))
        self._has_paused = False

    def checked_in_any_order(self) -> Any:
        """Checks the program with the answers in the correction's order, then in its own."""
        try:
            result = self._checked()
        except Exception:
            if not (reordered := self._reordered()):
                raise
        else:
            # To be right only with the answers to other questions is most likely to be wrong.
            # But the prompts are the only evidence.
            if reordered := self._reordered():
                reason = _("This program seems to ask in another order, and to mix up the answers.")
                reordered.checked_or_left_to_the_teacher(Exception, reason)
            return result
        result = reordered._checked()  # not in the handler, or its error would have a context
        self._running.note_variant("question order")
        return result

    def checked_or_left_to_the_teacher(self, failure: type[Exception], reason: str) -> Any:
        try:
            return self._checked()
        except failure:
            raise self._running.halt(Stop("ask_teacher", reason)) from None

    def _reordered(self) -> "_Run | None":
        """A new run with the answers in the program's order, if this one shows it to differ."""
        turns = in_the_programs_order(self._expected, self._terminal.turns(), self._dialogue_with)
        return _Run(self._running, turns, self._program) if turns else None

    def _dialogue_with(self, expected: list[Turn]) -> list[Turn]:
        """Runs the program again only to see what it asks, however it ends."""
        run = _Run(self._running, expected, self._program)
        with suppress(Exception):
            run._result()
        return run._terminal.turns()

    def _checked(self) -> Any:
        try:
            with self._running.typing([line for line in self._answers if line is not None]):
                result = self._result()
        except Exception:
            self._refuse_an_extra_question()
            self._show(self._terminal.turns())
            raise
        self._refuse_an_extra_question()
        self._compare()
        if self._terminal.reads_on:  # at a keyboard, it would still be waiting
            self._running.note_variant("end of input")
        return result

    def _result(self) -> Any:
        with self._terminal.connected(self._running.is_beside_the_code):
            if not isinstance(self._program, str):
                return self._running.calling(self._program)()
            self._has_paused = self._running.run_as_main(self._program)
        return None

    def _refuse_an_extra_question(self) -> None:
        if self._terminal.unanswered <= self._has_paused:
            return
        *turns, _after = self._terminal.turns()
        self._show(turns, len(turns) - 1, turns[-1].prompt.rstrip())
        if self._answers:
            message = _("Your program asks once too often: all the answers have been typed.")
        else:
            message = _("Your program asks a question, but it is not meant to ask anything.")
        raise AssertionError(message) from None

    def _compare(self) -> None:
        actual = self._terminal.turns(without_the_last_question=self._has_paused)
        alignment = Alignment(self._expected, actual)
        self._running.observe("dialogues", lambda: json.dumps(alignment.skeletons()))
        try:
            deviations = alignment.deviations()
        except Mismatch as mismatch:
            self._show(actual, mismatch.turn, mismatch.expected, mismatch.actual)
            lines = _quoted(mismatch.expected), _quoted(mismatch.actual)
            raise AssertionError(self._unread(actual) or told_of_wording(*lines)) from None
        for names, expected, printed, turn in deviations:
            if names not in self._running.variants:
                self._show(actual, turn, expected, printed)
                lines = _quoted(expected), _quoted(printed)
                self._running.note_variant(*names, expected=lines[0], actual=lines[1])
        self._show(actual)

    def _unread(self, actual: list[Turn]) -> str:
        """What to tell a program that ends with answers left to type."""
        count, expected = len(actual) - 1, len(self._answers)
        if count == expected:
            return ""
        if not count:
            return _("Your program asks nothing: it should read what is typed, with input().")
        message = ngettext(
            "Your program ends after {count} question, and {expected} answers are to be typed.",
            "Your program ends after {count} questions, and {expected} answers are to be typed.",
            count,
        )
        return message.format(count=count, expected=expected)

    def _show(self, actual: list[Turn], turn: int = 0, *lines: str) -> None:
        self._running.show_comparison(lambda: side_by_side(self._expected, actual, turn, *lines))


def _quoted(line: str) -> str:
    return abridged(line, _LONGEST_QUOTED)
