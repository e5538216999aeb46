"""Short digests of the work that answers each question, to notice when it changes.

They are stored with the marks: computing them another way would flag every mark as outdated. After
a `+` comes the digest of what was handed in but not graded, which older marks do not have.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping

from msgspec import UNSET

from bareme.model.exercise import Exercise
from bareme.model.report import Report
from bareme.model.submission import Submission, Work

Fingerprints = dict[tuple[str, str], str]
"""By exercise and question."""


def fingerprints(
    report: Report, submission: Submission, exercises: Mapping[str, Exercise]
) -> Fingerprints:
    prints = {}
    for result in report.exercises:
        exercise, work = exercises[result.id], submission.work.get(result.id, Work())
        own_modules = sorted(work.files.keys() - exercise.definition.files)
        of_files: dict[tuple[str, ...], str] = {}
        for question in result.questions:
            names = (*exercise.files_of(exercise.questions[question.id]), *own_modules)
            if names not in of_files:
                of_files[names] = _digest(_content(work, name) for name in names)
            written = question.answer and _digest([question.answer])
            text = written or of_files[names]
            prints[result.id, question.id] = text + _ungraded(submission, result.id, names)
    return prints


def is_same_work(one: str, other: str) -> bool:
    """Whether two fingerprints agree, in the parts that both have."""
    return all(a == b for a, b in zip(one.split("+"), other.split("+"), strict=False))


def _ungraded(submission: Submission, exercise: str, names: Collection[str]) -> str:
    """The digest of what was not graded. A PDF or a photo may be the answer to any question."""
    if submission.unread is UNSET:
        return ""
    open_choices = (c for c in submission.choices_for(exercise, names) if c.chosen is None)
    undecided = (source.text for choice in open_choices for source in choice.files)
    return "+" + _digest([submission.unread, *undecided])


def _content(work: Work, name: str) -> str:
    if name in work.files:
        return work.files[name].text
    if work.data and name in work.data:
        return hashlib.sha256(work.data[name]).hexdigest()
    return "?" if name in work.doubts else ""


def _digest(texts: Iterable[str]) -> str:
    data = "\0".join(text.strip() for text in texts).encode(errors="replace")
    return hashlib.blake2b(data, digest_size=8).hexdigest()
