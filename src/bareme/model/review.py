"""review.json: near misses and similar work, for the teacher only. A public format.

It holds all that a page needs to show them, the students' texts included. Students are named by
their ids. Every text may be a student's: show it as text.
"""

import hashlib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from bareme.model.report import Report

FILE = "review.json"


class DiffLine(Struct):
    """One line of a diff, with its number in the student's own text unless it was added."""

    kind: Literal["kept", "removed", "added"]
    text: str
    number: int | None = None


class Hunk(Struct):
    """Changed lines with a few around them. `file` is the path inside the submission. In a
    notebook, line numbers count from the top of `cell`."""

    file: str
    lines: list[DiffLine]
    cell: int | None = None


class NearMiss(Struct):
    """With one or two small edits, the student's answer passes every check of the question.

    `files` holds the whole of each mended file, under its name in exercise.toml. `edits` says in
    words what each edit does.
    """

    student: str
    exercise: str
    question: str
    files: dict[str, str]
    edits: list[str]
    hunks: list[Hunk]

    @property
    def diff(self) -> str:
        """The hunks as plain text, fit for a terminal or a comment."""
        signs = {"kept": " ", "removed": "-", "added": "+"}
        hunks = (
            "\n".join(f"{signs[line.kind]} {line.text}".rstrip() for line in hunk.lines)
            for hunk in self.hunks
        )
        return "\n  ...\n".join(hunks)


class FixGroup(Struct):
    """The students who need the same fix, whatever names they gave their variables. Each near
    miss is in exactly one group, if only alone. `id` stays the same from one review to the next."""

    id: str
    exercise: str
    question: str
    title: str
    students: list[str]


class Span(Struct, frozen=True, order=True):
    """Lines of a text in `Review.sources`, counted from 1, both ends included."""

    file: str
    first: int
    last: int


class SharedPart(Struct):
    """A passage that two students share. `spans` are in the order of the pair's `students`."""

    spans: tuple[Span, Span]


class Evidence(Struct):
    """One reason to look at a pair. `message` is a whole sentence; `quote` is the students' own
    comment or words, if the reason has any."""

    kind: Literal["identical", "code", "names", "comment", "answer", "mistake"]
    message: str
    quote: str = ""


class SharedQuestion(Struct):
    """A question that two students answered alike. Where the exercise is not divided into
    questions, it is a function: `id` is then empty."""

    id: str
    title: str


class Pair(Struct):
    """Two students' work on one exercise. `score`, from 0 to 1, grows with what they share that
    the rest of the class does not. `notable` marks a pair that is worth the teacher's time."""

    students: tuple[str, str]
    exercise: str
    score: float
    notable: bool
    evidence: list[Evidence] = []
    parts: list[SharedPart] = []
    questions: list[SharedQuestion] = []


class Cluster(Struct):
    """Students joined by notable pairs, directly or not. Two are enough."""

    exercise: str
    students: list[str]


class Review(Struct, kw_only=True):
    """The review of one class.

    `similar` and `clusters` come closest first, and `fix_groups` largest first in a question.

    `sources[student][exercise][file]` is a text of a student who is in `similar`. `graded` is the
    `fingerprint` of the reports that were reviewed: after another `grade`, compare it. `notes` tell
    what could not be reviewed.
    """

    schema_version: Literal[1] = 1
    similar: list[Pair] = []
    clusters: list[Cluster] = []
    near_misses: list[NearMiss] = []
    fix_groups: list[FixGroup] = []
    sources: dict[str, dict[str, dict[str, str]]] = {}
    graded: str = ""
    notes: list[str] = []

    def near_misses_of(self, group: FixGroup) -> list[NearMiss]:
        members = {(student, group.exercise, group.question) for student in group.students}
        return [m for m in self.near_misses if (m.student, m.exercise, m.question) in members]

    def pairs_of(self, cluster: Cluster) -> list[Pair]:
        members = set(cluster.students)
        return [
            pair
            for pair in self.similar
            if pair.notable and pair.exercise == cluster.exercise and pair.students[0] in members
        ]


def fingerprint(reports: Iterable[Report]) -> str:
    """A hash of the class, their work and the graders. The teacher's marks do not change it."""
    facts = sorted(
        (
            report.student.id,
            sorted(report.provenance.submission_hashes.items()),
            sorted(report.provenance.grader_hashes.items()),
        )
        for report in reports
    )
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
