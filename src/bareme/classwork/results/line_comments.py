"""Keeping a comment on its line when the student hands in other work."""

from difflib import SequenceMatcher

from msgspec.structs import replace

from bareme.classwork.results.marks import SignedMark
from bareme.model.report import LineComment, Location
from bareme.model.submission import SourceFile, Work

_MOST_COMPARED = 3000  # lines; the comparison is quadratic


def with_pins_moved(signed: SignedMark, before: Work | None, now: Work) -> SignedMark:
    """Move a mark's pinned comments from the work `before`, if it is known, to the new one."""
    pins = tuple(_moved(pin, before, now) for pin in signed.mark.line_comments)
    return replace(signed, mark=replace(signed.mark, line_comments=pins))


def is_in_place(pin: LineComment, work: Work) -> bool:
    place = pin.location
    files = (source for source in work.files.values() if source.origin == place.file)
    return any(file.locate(file.line_in_text(place.line, place.cell)) == place for file in files)


def _moved(pin: LineComment, before: Work | None, now: Work) -> LineComment:
    """Move one comment. It is detached if its line is gone, or cannot be told from another."""
    location = _by_context(pin.location, before, now) if before and not pin.detached else None
    location = location or _by_text(pin.location, now)
    return LineComment(location or pin.location, pin.text, detached=location is None)


def _by_context(location: Location, before: Work, now: Work) -> Location | None:
    for name, old in before.files.items():
        if old.origin == location.file and name in now.files:
            line = old.line_in_text(location.line, location.cell)
            return _same_line(line - 1, old, now.files[name])
    return None


def _same_line(index: int, old: SourceFile, new: SourceFile) -> Location | None:
    if old.text == new.text:
        return new.locate(index + 1)
    texts = (_lines(old)[:_MOST_COMPARED], _lines(new)[:_MOST_COMPARED])
    for in_old, in_new, length in SequenceMatcher(None, *texts, False).get_matching_blocks():
        if in_old <= index < in_old + length:
            return new.locate(in_new + index - in_old + 1)
    return None


def _by_text(location: Location, work: Work) -> Location | None:
    files = {source.origin: source for source in work.files.values()}
    found = [
        (source, number)
        for source in files.values()
        for number, line in enumerate(_lines(source), 1)
        if line and line == location.source
    ]
    return found[0][0].locate(found[0][1]) if len(found) == 1 else None


def _lines(source: SourceFile) -> list[str]:
    return [line.strip() for line in source.text.split("\n")]
