"""Giving a check its pictures, and the sentence that says how they differ."""

from collections.abc import Collection, Sequence

import msgspec

from bareme.grading.engine.feedback.judge import Outcome
from bareme.grading.engine.feedback.picturing import pictures_of
from bareme.model.report import Check
from bareme.protocol.drawing import DrawingDifference, Pictured
from bareme.support.i18n import _

_MOST_FAILURES, _MOST_BYTES = 3, 20_000


def illustrate(outcome: Outcome, seen: Collection[str]) -> None:
    """Give the outcome the pictures that a closer look told of. What it told may be anything."""
    ending = outcome.ending
    try:
        pictured = Pictured.chosen(seen, ending.variants[0].names[0] if ending.variants else "")
    except Exception:
        return
    is_at_fault = bool(pictured.difference.fault)
    if is_at_fault and not outcome.has_failed:  # the look did not go as the first run did
        return
    outcome.pictures = pictures_of(pictured.drawn, pictured.expected)
    if is_at_fault and outcome.feedback and ending.failure and ending.failure.kind == "assertion":
        outcome.feedback.message = _sentence(pictured.difference)
        outcome.signature = outcome.feedback.call, outcome.feedback.message


def _sentence(difference: DrawingDifference) -> str:
    sentences = {
        "blank": _("Your code draws nothing."),
        "missing": _("Your drawing lacks a line of the expected one, near {place}."),
        "extra": _("Your drawing has a line that the expected one does not, near {place}."),
        "unchanged": _("Your drawing stays the same when it should change with the values given."),
        "text": _("Your drawing lacks the expected text."),
        "place": _("The turtle does not end at {place}, as it should."),
        "data": _("The values that you plot are not the expected ones."),
        "bars": _("The bars of your chart are not the expected ones."),
    }
    place = difference.place or 0j
    x, y = (f"{round(part, 1) + 0.0:g}" for part in (place.real, place.imag))
    general = _("Your drawing is not the expected one.")
    return sentences.get(difference.fault, general).format(place=f"({x}, {y})")


def keep_few_pictures(checks: Sequence[Check]) -> None:
    """Drop most of the pictures of one question's checks, to keep the report small.

    It keeps those of its first example, which the class's page shows, of its first failure that
    students see, and of each variant. A few more failures keep theirs while there is room.
    """
    pictured = sorted((check for check in checks if check.pictures), key=lambda check: check.hidden)
    seen: set[object] = set()
    size = failures = 0
    for check in pictured:
        variants = check.feedback.variants if check.feedback else []
        shows = {"first", *(variant.names[0] for variant in variants)}
        if check.failed:
            shows.add("failure")
            failures += 1
        size += len(msgspec.msgpack.encode(check.pictures))
        has_room = failures <= _MOST_FAILURES and size < _MOST_BYTES
        if shows <= seen and not (check.failed and has_room):
            check.pictures = None
        seen |= shows
