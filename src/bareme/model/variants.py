"""Variants: the ways in which an answer may be right, yet not as the correction has it."""

from collections.abc import Sequence
from typing import NamedTuple

from bareme.model.definition import Definition, Ruling
from bareme.protocol.variants import LENIENCIES, NOTHING, PROMPT, sides_of, told_of_wording
from bareme.support.i18n import N_, _

_NAMED = {
    # Drawings
    "moved": (
        N_("The drawing is in another place"),
        N_("Your drawing is not in the expected place."),
    ),
    "turned": (N_("The drawing is turned"), N_("Your drawing does not point the expected way.")),
    "mirrored": (
        N_("The drawing is mirrored"),
        N_("Your drawing is a mirror image of the expected one."),
    ),
    "scaled": (
        N_("The drawing is of another size"),
        N_("Your drawing is not of the expected size."),
    ),
    "approximate": (
        N_("The drawing is only nearly the same"),
        N_("Your drawing is close to the expected one, but not the same."),
    ),
    "colours": (N_("Other colours"), N_("The colours are not the expected ones.")),
    "fill": (N_("Other parts are filled"), N_("The filled parts are not the expected ones.")),
    "pen width": (N_("Another pen width"), N_("The lines are not of the expected width.")),
    "text": (
        N_("Other text in the drawing"),
        N_("The text in your drawing, or its place, is not as expected."),
    ),
    "chart kind": (
        N_("The same data in another kind of chart"),
        N_("The data is right, but this is not the expected kind of chart."),
    ),
    "too large": (
        N_("The drawing has too many points to be compared"),
        N_("Your drawing has too many points to be compared."),
    ),
    # Dialogues
    "spacing": (N_("Other spacing"), N_("The spaces are not the expected ones.")),
    "case": (N_("Other capitals"), N_("Capitals and small letters are not as expected.")),
    "accents": (N_("Other accents"), N_("The accents are not the expected ones.")),
    "numbers": (
        N_("Numbers spelt otherwise"),
        N_("A number is right, but is not written as expected."),
    ),
    "rounding": (N_("Numbers rounded otherwise"), N_("A number is not rounded as expected.")),
    "punctuation": (N_("Other punctuation"), N_("The punctuation is not the expected one.")),
    "line breaks": (
        N_("Other line breaks"),
        N_("The lines do not end where they are expected to."),
    ),
    "line order": (
        N_("The same lines in another order"),
        N_("The lines are not in the expected order."),
    ),
    "question order": (
        N_("The same questions in another order"),
        N_("Your program does not ask its questions in the expected order."),
    ),
    "menu": (
        N_("The menu, or one of its choices, is not shown"),
        N_("Your program does not show all the choices of the menu."),
    ),
    "end of input": (
        N_("Reads on to the end of the input"),
        N_("Your program goes on reading after the last answer."),
    ),
    "fewer questions": (
        N_("Fewer questions, and the same result"),
        N_("Your program asks fewer questions than expected."),
    ),
}
"""The title and the sentence of each variant that is no wording."""


class Sentences(NamedTuple):
    """The words for a variant: `title` is for the teacher, and `told` for the student."""

    title: str
    told: str


def ruling_on(definition: Definition, question: str, name: str) -> Ruling:
    usual: Ruling = "accepted" if name in LENIENCIES else "asked"
    return definition.variants.get(question, {}).get(name, usual)


def clearest(readings: Sequence[Sequence[str]]) -> list[int]:
    """The ranks of the variants to ask about, given the names of each. One that can be read as
    another is most likely the same wording, met with values that happen to be equal."""
    kept: list[int] = []
    for rank, names in sorted(enumerate(readings), key=lambda each: len(each[1])):
        if not any(readings[other][0] in names for other in kept):
            kept.append(rank)
    return kept


def sentences(name: str, expected: str = "", actual: str = "") -> Sentences:
    """The words for a variant. A wording's name has its values masked, so `expected` and `actual`
    may give the real lines of one answer."""
    wanted, printed = sides_of(name)
    if not wanted:
        return Sentences(*map(_, _NAMED[name])) if name in _NAMED else Sentences(name, name)
    expected = "" if wanted in (NOTHING, PROMPT) else expected or wanted
    actual = "" if printed == NOTHING else actual or printed
    if not actual:
        title = _("“{expected}” is not printed")
    elif not expected:
        title = _("“{actual}” is printed too")
    else:
        title = _("“{actual}” in place of “{expected}”")
    title = title.format(expected=expected, actual=actual)
    return Sentences(title, told_of_wording(expected, actual))
