"""Marking without knowing whose work it is."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from markupsafe import Markup, escape

from bareme.app.assignments.signatures import PeoplesNames, Span, labelled, mentions, signatures
from bareme.app.keys import key_of
from bareme.classwork.intake.names import words
from bareme.model.report import Student
from bareme.model.submission import Submission
from bareme.support.i18n import _

HIDDEN = "•••"
_TAG = re.compile(r"(<[^>]*>)")
_INLINE = re.compile(r"</?(?:span|code|em|strong|mark|a)\b")
_ATTRIBUTE = re.compile(r'( id="line-| href="#line-| data-file="| data-pin=")([^"]*)')
_PIN = re.compile(r'<p class="pin".*?</p>', re.DOTALL)
_NOT_NAMES = frozenset("assignsubmission file onlinetext group groupe team equipe binome".split())
_NOBODY = PeoplesNames(())

_Finder = Callable[[str], Iterable[Span]]
"""What to hide in a line."""


def pseudonym(student: Student) -> str:
    return _("Submission {code}").format(code=key_of(student.id)[:4].upper())


class NoMask:
    """Leaves every name in place. Its methods are the kinds of text that a `Mask` knows."""

    def __call__(self, page: str) -> Markup:
        """The HTML of the student's work."""
        return Markup(page)

    def feedback(self, page: str) -> Markup:
        """HTML that quotes the work, and what it printed."""
        return Markup(page)

    def summary(self, page: str) -> Markup:
        """HTML that mixes answers, feedback and the teacher's comments."""
        return Markup(page)

    def notes(self, page: str) -> Markup:
        """HTML about the work, its files and its folders."""
        return Markup(page)

    def text(self, text: str) -> str:
        """A comment or a message."""
        return text

    def unmasked(self, edited: str, original: str) -> str:
        """Gives back its names to a comment that was edited as `text` showed it."""
        return edited


class Mask(NoMask):
    """Takes out the names of a student, of their team and of their files, and the whole names of
    their classmates."""

    def __init__(
        self,
        submission: Submission,
        teammates: Sequence[Student] = (),
        classmates: PeoplesNames = _NOBODY,
    ) -> None:
        student, self._classmates = submission.student, classmates
        people = [student, *teammates]
        common = _NOT_NAMES.union(*map(words, submission.work))
        ids = [*(person.id for person in people), student.group or "", student.group_id or ""]
        in_ids = (" ".join(word for word in words(id) if word not in common) for id in ids)
        self._authors = PeoplesNames([*(person.name for person in people), *in_ids])

        files = {s.origin: name for w in submission.work.values() for name, s in w.files.items()}
        self._expected = {origin: name for origin, name in files.items() if origin != name}
        self._origins = _any_of(self._expected)
        folders = {str(PurePosixPath(origin).parent) for origin in self._expected} - {"."}
        in_notes = {*self._expected, *folders, *ids, *(p.platform_id or "" for p in people)}
        self._in_notes = _any_of(name for name in in_notes - {*submission.work} if len(name) > 2)
        stems = (PurePosixPath(name).stem for name in files.values())
        modules = (stem for stem in stems if any(mentions(stem, self._authors)))
        self._phrases = _any_of(p for p in (*modules, student.group or "") if len(words(p)) > 1)

    def __call__(self, page: str) -> Markup:
        page = _PIN.sub(lambda pin: self.summary(pin[0]), page)
        return self._html(self._as_expected(page), self._in_work)

    def feedback(self, page: str) -> Markup:
        return self._html(self._as_expected(page), self._in_feedback)

    def summary(self, page: str) -> Markup:
        return self._html(self._as_expected(page), self._in_comment)

    def notes(self, page: str) -> Markup:
        return self._html(page, self._in_note)

    def text(self, text: str) -> str:
        return _hide([text], _spans(text, self._in_comment))[0]

    def unmasked(self, edited: str, original: str) -> str:
        if HIDDEN in original or HIDDEN not in edited:
            return edited
        # One character for each name, so that it is matched whole, by the words around it.
        shown, typed = (text.replace(HIDDEN, "\0") for text in (self.text(original), edited))
        names = (original[start:end] for start, end in _spans(original, self._in_comment))
        meant = [next(names, "") if character == "\0" else character for character in shown]
        pieces = list(typed)
        for old, new, size in SequenceMatcher(None, shown, typed).get_matching_blocks():
            pieces[new : new + size] = meant[old : old + size]
        return "".join(pieces).replace("\0", HIDDEN)

    def _in_feedback(self, line: str) -> Iterator[Span]:
        yield from signatures(line, self._authors, self._classmates)
        yield from (match.span() for match in self._phrases.finditer(line))

    def _in_work(self, line: str) -> Iterator[Span]:
        yield from self._in_feedback(line)
        yield from labelled(line)

    def _in_comment(self, line: str) -> Iterator[Span]:
        yield from self._in_work(line)
        yield from (span for span in mentions(line, self._authors) if line[span[0]].isupper())

    def _in_note(self, line: str) -> Iterator[Span]:
        yield from self._in_work(line)
        yield from mentions(line, self._authors)
        yield from (match.span() for match in self._in_notes.finditer(line))

    def _as_expected(self, page: str) -> str:
        """Each file under the name that the exercise gives it."""

        def rename(text: str) -> str:
            return self._origins.sub(lambda match: self._expected[match[0]], html.unescape(text))

        pieces = _TAG.split(page)
        pieces[::2] = (escape(rename(text)) for text in pieces[::2])
        return "".join(pieces)

    def _html(self, page: str, find: _Finder) -> Markup:
        """Hides names in the text as it reads, since colours and emphasis cut a line into
        pieces."""
        pieces = _TAG.split(page)
        tags, read = pieces[1::2], list(map(html.unescape, pieces))
        read[1::2] = ("" if _INLINE.match(tag) else "\n" for tag in tags)
        pieces[::2] = map(escape, _hide(read, _spans("".join(read), find))[::2])
        pieces[1::2] = (_ATTRIBUTE.sub(self._attribute, tag) for tag in tags)
        return Markup("".join(pieces))

    def _attribute(self, match: re.Match[str]) -> str:
        start, value = match[1], html.unescape(match[2])
        if "data-pin" in start:
            return start + str(escape(self.text(value)))
        is_harmless = "data-file" in start and not any(mentions(value, self._authors))
        return match[0] if is_harmless else start + key_of(value)


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)")


def _spans(text: str, find: _Finder) -> list[Span]:
    """What to hide in a text: in order, and joined where it overlaps."""
    spans: list[Span] = []
    for line in re.finditer(".+", text):
        for start, end in sorted(find(line[0])):
            start, end = start + line.start(), end + line.start()
            if spans and start <= spans[-1][1]:
                start, before = spans.pop()
                end = max(end, before)
            spans.append((start, end))
    return spans


def _hide(pieces: Sequence[str], spans: Iterable[Span]) -> list[str]:
    """Blanks out the `spans`, which count from the start of the first piece and may run over
    several."""
    characters = list("".join(pieces))
    for start, end in spans:
        characters[start:end] = [HIDDEN, *[""] * (end - start - 1)]
    hidden, start = [], 0
    for piece in pieces:
        hidden.append("".join(characters[start : start + len(piece)]))
        start += len(piece)
    return hidden
