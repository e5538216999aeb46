"""The calls that are kept for a function that draws. They are few, since each draws a figure."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from bareme.confined.drawing.colours import in_hexadecimal
from bareme.exercises.deriving import expecting
from bareme.exercises.deriving.arguments.palette import COLOURS
from bareme.exercises.deriving.arguments.samples import Samples
from bareme.exercises.deriving.calls import Arguments, Built, Verbatim, nested_in, parts_of
from bareme.exercises.deriving.selection import DerivedCase, size_of, varied
from bareme.exercises.deriving.subjects import Subject
from bareme.protocol.observation import TOO_LONG
from bareme.source_text.examples.drawings import NEW_TURTLE
from bareme.source_text.syntax import mentions

_MOST_TRIED, _MOST_ENDLESS, _KEPT = 30, 6, 9
_MOST_POINTS = 3000


def draws(subject: Subject, samples: Samples) -> bool:
    """Does the subject draw, on arguments that the reference's own process can be given?"""
    examples = samples.of(subject)
    given = [[*parts_of(each[0]), *each[1:]] if subject.has_receiver else each for each in examples]
    objects = (value for value in nested_in(given) if isinstance(value, Built | Verbatim))
    if any(value != Verbatim(NEW_TURTLE) for value in objects):
        return False
    return any(samples.observe(subject, arguments).drawing for arguments in examples[:5])


def depends_on_chance(subject: Subject, samples: Samples) -> bool:
    """Does the figure change with the seed? Random colours are not compared, so do not count."""
    script = samples.script(subject, samples.of(subject)[0], ())
    seeded = (
        script._replace(set_up=(f"__import__('random').seed({n})", *script.set_up))
        for n in range(4)
    )
    return len({samples.probe.observe(each).drawing for each in seeded}) > 1


def cases(subject: Subject, samples: Samples, drawn: Iterable[Arguments]) -> list[DerivedCase]:
    """Chooses among the calls that were `drawn` to be like the examples."""
    known = {samples.script(subject, arguments, ()) for arguments in samples.given(subject)}
    fair = list(_coloured(each for each in drawn if _is_fair(subject, each, samples.of(subject))))
    scripts = dict.fromkeys(samples.script(subject, arguments, ()) for arguments in fair)
    fewest_points = 1 if known else 2  # a guess that plots one point is a bad one
    found, endless = [], 0
    for script in itertools.islice((s for s in scripts if s not in known), _MOST_TRIED):
        seen = samples.probe.observe(script)
        endless += seen.error == TOO_LONG
        if endless > _MOST_ENDLESS:
            break
        is_usable = seen.drawing and fewest_points <= seen.points <= _MOST_POINTS
        if is_usable and (text := "\n".join(expecting.lines_for_drawing(script, seen))):
            found.append(DerivedCase("usual", text, seen.drawing, frozenset(seen.steps)))
    together = _one_change_at_a_time(subject, samples, fair) if found else []
    samples.probe.start_afresh()
    found.sort(key=size_of)
    kept = varied(found, _KEPT)
    return [case for case in found if case in kept] + together


def _one_change_at_a_time(
    subject: Subject, samples: Samples, calls: Sequence[Arguments]
) -> list[DerivedCase]:
    """Makes one case that changes each argument in turn, to catch an answer that ignores one."""
    first = min(samples.of(subject), key=lambda each: samples.observe(subject, each).points)
    changed, lines = [first], []
    for rank, value in enumerate(first):
        others = (each[rank] for each in calls if len(each) == len(first) and each[rank] != value)
        changed += [
            (*first[:rank], other, *first[rank + 1 :]) for other in itertools.islice(others, 1)
        ]
    if len(changed) < 3:
        return []
    for arguments in changed:
        seen = samples.probe.observe(script := samples.script(subject, arguments, ()))
        if seen.drawing and seen.points <= _MOST_POINTS:
            lines += expecting.lines_for_drawing(script, seen)
    return [DerivedCase("usual", "\n".join(lines), "each argument")] if lines[1:] else []


def _is_fair(subject: Subject, arguments: Arguments, examples: Sequence[Arguments]) -> bool:
    """Are the numbers large enough? No statement means a polygon with two sides, or a house of
    three pixels. It does mean a recursion's first depths."""
    is_recursive = any(subject.name in mentions(node) for node in subject.node.body)
    for value, *shown in zip(arguments, *examples, strict=False):
        if all(type(number) in (int, float) for number in (value, *shown)) and min(shown) >= 3:
            least = 0 if is_recursive and min(shown) < 12 else max(3, min(shown) / 3)
            if value < least:
                return False
    return True


def _coloured(calls: Iterable[Arguments]) -> Iterator[Arguments]:
    """Puts real colours where the calls have one, since a varied text is seldom a colour."""
    colours, calls = itertools.cycle(COLOURS), list(calls)
    texts = [(n, value) for each in calls for n, value in enumerate(each) if isinstance(value, str)]
    ranks = {rank for rank, text in texts if in_hexadecimal(text)}
    for arguments in calls:
        yield tuple(next(colours) if n in ranks else value for n, value in enumerate(arguments))
