"""Programs that ask the correction's questions in another order, as their prompts show."""

from collections.abc import Callable, Sequence

from bareme.check_runtime.dialogues import tokens
from bareme.check_runtime.dialogues.prompts import said_in_place_of
from bareme.check_runtime.dialogues.terminal import Turn


def in_the_programs_order(
    expected: list[Turn], actual: list[Turn], dialogue_with: Callable[[list[Turn]], list[Turn]]
) -> list[Turn] | None:
    """Rearranges the expected questions until each prompt of the program meets its own answer.

    A program may crash on an answer that was meant for another question, before it has shown all
    its prompts. So `dialogue_with` runs it again after each swap. Gives None if no prompt is
    misplaced, or if no order fits.
    """
    swap = _misplaced(expected, actual)
    for _attempt in expected:
        if swap is None:
            return None
        expected = _swapped(expected, *swap)
        swap = _misplaced(expected, dialogue_with(expected))
        if swap is None:
            return expected
    return None


def _misplaced(expected: Sequence[Turn], actual: Sequence[Turn]) -> tuple[int, int] | None:
    """The rank of the first prompt that is another question's, and the rank of that question.

    Such a prompt has words that tell the other question from its own, and none the other way round.
    """
    asked = [tokens.words_in(turn.prompt) for turn in expected[:-1]]
    for rank, (model, turn) in enumerate(zip(expected[:-1], actual[:-1], strict=False)):
        said = tokens.words_in(said_in_place_of(model, turn))
        others = [n for n, words in enumerate(asked) if said & words > said & asked[rank]]
        if others:
            return rank, max(others, key=lambda n: (len(said & asked[n]), n > rank))
    return None


def _swapped(turns: list[Turn], one: int, other: int) -> list[Turn]:
    """Swaps two questions with their answers. The results that come before each stay in place."""
    swapped = list(turns)
    swapped[one] = turns[other]._replace(printed=turns[one].printed)
    swapped[other] = turns[one]._replace(printed=turns[other].printed)
    return swapped
