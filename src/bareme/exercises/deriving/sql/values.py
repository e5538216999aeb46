"""New values that look like those of a column, for a column in which none may be repeated."""

import math
import re
from collections.abc import Sequence
from datetime import date
from random import Random

from bareme.exercises.deriving.sql.regularities import DATE
from bareme.exercises.deriving.sql.tables import Value

_DIGITS = re.compile(r"\d+")


def resembling(model: Value, others: Sequence[Value], chance: Random) -> Value:
    """Draws a value between the model and one of the others. It may not be a new one."""
    other = chance.choice(others)
    if isinstance(model, int) and isinstance(other, int):
        return chance.randint(min(model, other), max(model, other))
    if isinstance(model, int | float) and isinstance(other, int | float):
        if not math.isfinite(model - other):
            return model
        decimals = max(len(repr(value).partition(".")[2].rstrip("0")) for value in (model, other))
        return round(chance.uniform(model, other), decimals)
    if isinstance(model, str) and isinstance(other, str):
        return _text(model, other, chance)
    return model


def _text(model: str, other: str, chance: Random) -> str:
    if DATE.match(model) and DATE.match(other):
        try:
            first, last = sorted(date.fromisoformat(day[:10]).toordinal() for day in (model, other))
        except ValueError:
            return model
        return date.fromordinal(chance.randint(first, last)).isoformat() + model[10:]
    if _DIGITS.search(model) and _DIGITS.sub("0", model) == _DIGITS.sub("0", other):
        return _code(model, other, chance)
    start, end = chance.sample([model, other], 2)
    if " " in start and " " in end:
        return start.rpartition(" ")[0] + " " + end.rpartition(" ")[2]
    return start[: (len(start) + 1) // 2] + end[len(end) // 2 :]


def _code(model: str, other: str, chance: Random) -> str:
    """Draws a text whose numbers each lie between those of two others, so that 25/12/2020 remains a
    date. A lone number may go further: after A1, A2 and A3 there must be room for another."""
    bounds = _DIGITS.findall(other)
    room = 3 if len(bounds) == 1 else 0

    def between(found: re.Match[str]) -> str:
        low, high = sorted((int(found[0][:100]), int(bounds.pop(0)[:100])))
        return str(chance.randint(low, high + room)).zfill(len(found[0]))

    return _DIGITS.sub(between, model)
