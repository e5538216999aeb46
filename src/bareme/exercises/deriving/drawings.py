"""The calls that are kept for a function that draws. They are few, since each draws a figure."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from bareme.confined.drawing.colours import in_hexadecimal
from bareme.exercises.deriving import expecting
from bareme.exercises.deriving.calls import Built, Code, parts_of, within
from bareme.exercises.deriving.palette import COLOURS
from bareme.exercises.deriving.samples import Samples
from bareme.exercises.deriving.selection import Case, varied
from bareme.exercises.deriving.subjects import Subject
from bareme.exercises.deriving.varying import Arguments
from bareme.protocol.observation import TOO_LONG
from bareme.source_text.examples.drawings import NEW_TURTLE
from bareme.source_text.syntax import mentions

_MOST_TRIED, _MOST_ENDLESS, _KEPT = 30, 6, 9
_MOST_POINTS = 3000


def draws(subject: Subject, samples: Samples) -> bool:
    """And can the reference be given its arguments, in its own process?"""
    examples = samples.of(subject)
    given = [[*parts_of(each[0]), *each[1:]] if subject.has_receiver else each for each in examples]
    objects = (value for value in within(given) if isinstance(value, Built | Code))
    if any(value != Code(NEW_TURTLE) for value in objects):
        return False
    return any(samples.observe(subject, arguments).drawing for arguments in examples[:5])


def depends_on_chance(subject: Subject, samples: Samples) -> bool:
    """For its figure. Colours may be drawn by lot: they are then not compared."""
    script = samples.script(subject, samples.of(subject)[0], ())
    seeded = (
        script._replace(set_up=(f"__import__('random').seed({n})", *script.set_up))
        for n in range(4)
    )
    return len({samples.probe.observe(each).drawing for each in seeded}) > 1


def cases(subject: Subject, samples: Samples, drawn: Iterable[Arguments]) -> list[Case]:
    """`drawn` are other calls like the examples."""
    known = {samples.script(subject, arguments, ()) for arguments in samples.given(subject)}
    fair = list(_coloured(each for each in drawn if _is_fair(subject, each, samples.of(subject))))
    scripts = dict.fromkeys(samples.script(subject, arguments, ()) for arguments in fair)
    found, endless, least = [], 0, 1 if known else 2  # a guess that plots one point is a bad one
    for script in itertools.islice((s for s in scripts if s not in known), _MOST_TRIED):
        seen = samples.probe.observe(script)
        endless += seen.error == TOO_LONG
        if endless > _MOST_ENDLESS:
            break
        if (
            seen.drawing
            and least <= seen.points <= _MOST_POINTS
            and (text := "\n".join(expecting.lines_for_drawing(script, seen)))
        ):
            found.append(Case("usual", text, seen.drawing, frozenset(seen.steps)))
    together = _one_change_at_a_time(subject, samples, fair) if found else []
    samples.probe.start_afresh()
    found.sort(key=lambda case: (len(case.text), case.text))
    kept = varied(found, _KEPT)
    return [case for case in found if case in kept] + together


def _one_change_at_a_time(
    subject: Subject, samples: Samples, calls: Sequence[Arguments]
) -> list[Case]:
    """A case that shows an argument which is ignored: the drawing then stays the same."""
    first = min(samples.of(subject), key=lambda each: samples.observe(subject, each).points)
    changed, lines = [first], []
    for rank, value in enumerate(first):
        others = (each[rank] for each in calls if len(each) == len(first) and each[rank] != value)
        changed += [
            (*first[:rank], other, *first[rank + 1 :]) for other in itertools.islice(others, 1)
        ]
    for arguments in changed if changed[2:] else ():
        seen = samples.probe.observe(script := samples.script(subject, arguments, ()))
        if seen.drawing and seen.points <= _MOST_POINTS:
            lines += expecting.lines_for_drawing(script, seen)
    return [Case("usual", "\n".join(lines), "each argument")] if lines[1:] else []


def _is_fair(subject: Subject, arguments: Arguments, examples: Sequence[Arguments]) -> bool:
    """No statement means a polygon with two sides, or a house of three pixels. It does mean a
    recursion's first depths."""
    is_recursive = any(subject.name in mentions(node) for node in subject.node.body)
    for value, *shown in zip(arguments, *examples, strict=False):
        if all(type(number) in (int, float) for number in (value, *shown)) and min(shown) >= 3:
            least = 0 if is_recursive and min(shown) < 12 else max(3, min(shown) / 3)
            if value < least:
                return False
    return True


def _coloured(calls: Iterable[Arguments]) -> Iterator[Arguments]:
    """Another text is seldom another colour."""
    colours, calls = itertools.cycle(COLOURS), list(calls)
    texts = [(n, value) for each in calls for n, value in enumerate(each) if isinstance(value, str)]
    ranks = {rank for rank, text in texts if in_hexadecimal(text)}
    for arguments in calls:
        yield tuple(next(colours) if n in ranks else value for n, value in enumerate(arguments))
