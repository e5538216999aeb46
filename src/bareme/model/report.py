"""The report: what every output is a view of. Its JSON form is a public format."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal

from msgspec import Struct, field

Status = Literal["passed", "partial", "failed", "missing", "pending", "ungraded"]
Verdict = Literal[
    "pass",
    "wrong_answer",
    "exception",
    "time",
    "memory",
    "output",
    "crash",
    "grader_fault",
    "skipped",
]


class Student(Struct):
    """Whose work it is.

    `id` is unique in a class and names the student's files. `platform_id` is Moodle's or
    Canvas's number for one person.

    `group` names the team whose work this is. `group_id` is the id of that work, which all the
    members share; it is also the `id` of a team that no class list splits into members.
    `platform_group_id` is Moodle's number for the team. `late_by` is the delay in the platform's
    own words, when it gives one."""

    id: str
    name: str
    platform_id: str | None = None
    group: str | None = None
    group_id: str | None = None
    platform_group_id: str | None = None
    late: bool = False
    late_by: str = ""


class Location(Struct, omit_defaults=True):
    """A line of a file, by its path inside the submission. In a notebook, `line` counts from the
    top of `cell`."""

    file: str
    line: int
    cell: int | None = None
    source: str = ""


class Note(Struct, omit_defaults=True):
    """Something guessed, repaired or set aside. `attention` asks the teacher to look. A note
    `for_teacher` is never in what students get."""

    code: str
    message: str
    exercise: str | None = None
    location: Location | None = None
    attention: bool = False
    for_teacher: bool = False


class Undecided(Struct, omit_defaults=True):
    """A way in which the answer is right, but not as the correction has it. The teacher's ruling
    on the first of its `names` settles it. Never in what students get."""

    names: list[str]
    expected: str = ""
    actual: str = ""
    call: str = ""
    comparison: str = ""


class Feedback(Struct, omit_defaults=True):
    """Why a check failed. `call` is Python that reproduces it, `comparison` is for a fixed-width
    font, and `same_as` is the id of an earlier check of the exercise with the same cause."""

    message: str
    call: str = ""
    expected: str = ""
    actual: str = ""
    comparison: str = ""
    location: Location | None = None
    hint: str = ""
    same_as: str = ""
    variants: list[Undecided] = []


class Shape(Struct, omit_defaults=True):
    """A `path` in SVG's notation, or a `text` whose base line is centred `at` that point. `size` is
    the width of the stroke, or the height of the text."""

    path: str = ""
    stroke: str = ""
    fill: str = ""
    size: float = 0.0
    text: str = ""
    at: tuple[int, int] = (0, 0)


class Picture(Struct, omit_defaults=True):
    """800 wide and 600 high, from the top left. One that `is_cut` had too much to show it all."""

    shapes: list[Shape]
    background: str = "#ffffff"
    is_cut: bool = False


class Pictures(Struct, omit_defaults=True):
    """What the student's code drew. `expected` is only there if it is not the very same."""

    drawn: Picture
    expected: Picture | None = None


class Check(Struct):
    """One test. `weight` is its share of the question; advice weighs nothing. A pass is
    `tamper_proof` when a second run confirmed it, with the student's code in a process that never
    held a test. `partial_credit` is the share of its weight that a failed test chose to give.
    An answer that fails a `draft` waits for the teacher: the check was guessed by Bareme, and
    weighs nothing, or the answer only fails it by its wording or the like."""

    id: str
    title: str
    verdict: Verdict
    weight: float = 1.0
    hidden: bool = False
    feedback: Feedback | None = None
    tamper_proof: bool = True
    partial_credit: float = 0.0
    draft: bool = False
    pictures: Pictures | None = None

    @property
    def failed(self) -> bool:
        return self.verdict not in ("pass", "skipped")

    @property
    def is_advice(self) -> bool:
        return not (self.weight or self.draft)


class LineComment(Struct, omit_defaults=True):
    """The teacher's comment on one line of the work. It is `detached` when newer work no longer has
    that line: `location` is then where it was."""

    location: Location
    text: str
    detached: bool = False


class Adjustment(Struct, frozen=True):
    """A bonus on the whole work, or a penalty if `points` is negative."""

    points: float
    exact_points: str
    reason: str


class Question(Struct, kw_only=True):
    """One question's points and checks.

    `exact_score` and `exact_max_score` are the unrounded fractions. `automatic` is false when the
    mark is the teacher's to give. `lent` names the parts of the reference that stood in for the
    student's earlier mistakes. `answer` is a written answer. `marked_by_teacher`, `comment` and
    `line_comments` come from the teacher's mark.
    """

    id: str
    title: str
    status: Status
    score: float | None
    max_score: float
    exact_score: str | None
    exact_max_score: str
    automatic: bool = True
    checks: list[Check] = []
    lent: list[str] = []
    answer: str = ""
    marked_by_teacher: bool = False
    comment: str = ""
    line_comments: list[LineComment] = []

    @property
    def pictured(self) -> Check | None:
        """The check whose pictures stand for the answer, beside those of the class."""
        return min((c for c in self.checks if c.pictures), key=lambda c: c.hidden, default=None)

    @property
    def earned(self) -> Fraction:
        return Fraction(self.exact_score or 0)

    @property
    def worth(self) -> Fraction:
        return Fraction(self.exact_max_score)


EVERY_FILE = "*"


class ExerciseReport(Struct, kw_only=True):
    """One student's marks for one exercise.

    `complete` is false while a question has no score: the total is then a lower bound.
    `together` gives, for each test file whose checks are not tamper-proof, what decided it. When
    students' code ran outside the sandbox, its one key is `*`."""

    id: str
    title: str
    score: float
    max_score: float
    complete: bool
    questions: list[Question]
    together: dict[str, str] = {}


class Provenance(Struct):
    """The only part of a report that may differ between runs. Hashes are by exercise."""

    versions: dict[str, str] = {}
    submission_hashes: dict[str, str] = {}
    grader_hashes: dict[str, str] = {}
    isolation: list[str] = []
    seconds: float = 0.0
    cached: list[str] = []


class Report(Struct, kw_only=True):
    """One student's marks. Scores are rounded once, half up, to two decimals. `score` includes
    the `adjustments`, and stays between zero and `max_score`."""

    schema_version: Literal[1] = 1
    student: Student
    score: float
    max_score: float
    complete: bool
    exercises: list[ExerciseReport]
    adjustments: list[Adjustment] = []
    notes: list[Note] = []
    provenance: Provenance = field(default_factory=Provenance)

    def questions(self) -> Iterator[tuple[ExerciseReport, Question]]:
        for exercise in self.exercises:
            for question in exercise.questions:
                yield exercise, question
