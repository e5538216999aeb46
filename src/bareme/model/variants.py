"""Variants: the ways in which an answer may be right, yet not as the correction has it."""

from collections.abc import Sequence
from typing import NamedTuple

from bareme.model.definition import Definition, Ruling
from bareme.protocol.variants import LENIENCIES, NOTHING, PROMPT, sides_of, told_of_wording
from bareme.support.i18n import _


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
        return _named().get(name) or Sentences(name, name)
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


def _of_drawings() -> dict[str, Sentences]:
    return {
        "moved": Sentences(
            _("The drawing is in another place"), _("Your drawing is not in the expected place.")
        ),
        "turned": Sentences(
            _("The drawing is turned"), _("Your drawing does not point the expected way.")
        ),
        "mirrored": Sentences(
            _("The drawing is mirrored"), _("Your drawing is a mirror image of the expected one.")
        ),
        "scaled": Sentences(
            _("The drawing is of another size"), _("Your drawing is not of the expected size.")
        ),
        "approximate": Sentences(
            _("The drawing is only nearly the same"),
            _("Your drawing is close to the expected one, but not the same."),
        ),
        "colours": Sentences(_("Other colours"), _("The colours are not the expected ones.")),
        "fill": Sentences(
            _("Other parts are filled"), _("The filled parts are not the expected ones.")
        ),
        "pen width": Sentences(
            _("Another pen width"), _("The lines are not of the expected width.")
        ),
        "text": Sentences(
            _("Other text in the drawing"),
            _("The text in your drawing, or its place, is not as expected."),
        ),
        "chart kind": Sentences(
            _("The same data in another kind of chart"),
            _("The data is right, but this is not the expected kind of chart."),
        ),
        "too large": Sentences(
            _("The drawing has too many points to be compared"),
            _("Your drawing has too many points to be compared."),
        ),
    }


def _named() -> dict[str, Sentences]:
    return _of_drawings() | {
        "spacing": Sentences(_("Other spacing"), _("The spaces are not the expected ones.")),
        "case": Sentences(
            _("Other capitals"), _("Capitals and small letters are not as expected.")
        ),
        "accents": Sentences(_("Other accents"), _("The accents are not the expected ones.")),
        "numbers": Sentences(
            _("Numbers spelt otherwise"), _("A number is right, but is not written as expected.")
        ),
        "rounding": Sentences(
            _("Numbers rounded otherwise"), _("A number is not rounded as expected.")
        ),
        "punctuation": Sentences(
            _("Other punctuation"), _("The punctuation is not the expected one.")
        ),
        "line breaks": Sentences(
            _("Other line breaks"), _("The lines do not end where they are expected to.")
        ),
        "line order": Sentences(
            _("The same lines in another order"), _("The lines are not in the expected order.")
        ),
        "question order": Sentences(
            _("The same questions in another order"),
            _("Your program does not ask its questions in the expected order."),
        ),
        "end of input": Sentences(
            _("Reads on to the end of the input"),
            _("Your program goes on reading after the last answer."),
        ),
        "fewer questions": Sentences(
            _("Fewer questions, and the same result"),
            _("Your program asks fewer questions than expected."),
        ),
    }
