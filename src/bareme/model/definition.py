"""The keys of exercise.toml. A stored format: add keys, never change their meaning."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from bareme.support.i18n import Text

Positive = Annotated[float, Meta(gt=0, le=1e6)]
NonNegative = Annotated[float, Meta(ge=0, le=1e6)]


class TomlTable(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Limits(TomlTable):
    """What one check may use. It gets the larger of `cpu_seconds` and `slowdown` times what the
    reference needs."""

    cpu_seconds: Positive = 1.0
    slowdown: NonNegative = 25.0
    wait_seconds: Positive = 3.0
    memory_mb: Annotated[int, Meta(ge=64)] = 512
    output_kb: Annotated[int, Meta(gt=0, le=8000)] = 2000
    disk_mb: Annotated[int, Meta(gt=0)] = 200


Decision = Literal["waiting", "fair", "not_asked"]

Ruling = Literal["asked", "accepted", "refused"]
"""What the teacher says of a variant. While it is `asked`, the answers that have it wait."""


class Guessable(TomlTable, kw_only=True):
    """A table that Bareme may have guessed.

    A guess has a `draft` key, which is true until the teacher has decided. It then counts, unless
    they said that it was `not_asked`.
    """

    draft: bool | None = None
    not_asked: bool = False

    @property
    def decision(self) -> Decision | None:
        """What the teacher decided, or None if this is no guess."""
        if self.not_asked:
            return "not_asked"
        if self.draft is None:
            return None
        return "waiting" if self.draft else "fair"

    def decide(self, decision: Decision) -> None:
        self.draft, self.not_asked = decision == "waiting", decision == "not_asked"


class CheckSpec(Guessable):
    """Settings of the tests that a pattern matches. The title defaults to the docstring, and the
    question to the one that claims the test. With `forbid` or `require`, the table is not about
    tests: it is one more rule of that question."""

    title: Text = ""
    hint: Text = ""
    question: str = ""
    weight: NonNegative | None = None
    hidden: bool | None = None
    forbid: list[str] = []
    require: list[str] = []

    @property
    def is_rule(self) -> bool:
        return bool(self.forbid or self.require)


class WrongVersion(TomlTable):
    """A function with one bug. With a weight of 0, missing it is only advice."""

    title: Text = ""
    hint: Text = ""
    weight: NonNegative = 1.0


class ProposedTests(TomlTable):
    """The student's tests of `function` (`module.name`), found in `files`, are what is graded.

    `versions` is a Python file beside exercise.toml that never reaches students. It defines the
    functions named by `right` (default: the reference) and `wrong`. It may define
    `is_specified(*arguments)`, and `INPUTS`, the argument tuples that a kit records answers for.
    `derive` adds the mutants of the reference that the reference's own tests catch.
    """

    function: str
    files: list[str]
    versions: str = ""
    right: list[str] = []
    wrong: dict[str, WrongVersion] = {}
    derive: bool = False


class AnswerSpec(TomlTable):
    """The section of a Markdown file whose heading starts with `label`."""

    file: str
    label: str


class QuestionSpec(Guessable):
    """One question, the unit that has points.

    `tests` are patterns on a test's file, class or function name; the default is
    `test_<id>.py`, else `test_<id>` and `test_<id>_*`. `defines` names the code that answers the
    question (`module.function` or `module.Class.method`), and `builds_on` the earlier questions
    whose code it needs. With `until`, its tests see only the code above the last line that holds
    one of those texts. A question with a rubric and no test is the teacher's to mark.
    `query` is the number of the SQL query that answers it, and `program` the file that does when
    it is run. A draft is a function that may only be a helper of the teacher's. One that is
    `provided` is no question for now: students get the reference's code."""

    title: Text = ""
    points: NonNegative | None = None
    tests: list[str] = []
    defines: list[str] = []
    builds_on: list[str] = []
    until: list[str] = []
    repair: bool | None = None
    forbid: list[str] = []
    require: list[str] = []
    answer: AnswerSpec | None = None
    query: str = ""
    program: str = ""
    rubric: Text = ""
    proposed_tests: ProposedTests | None = None
    provided: bool = False


class Definition(TomlTable):
    """The whole of exercise.toml.

    With `fresh_copy`, each check has a process of its own, and sees nothing of the others.
    Without `outside_files`, tests cannot read what they name by an absolute path. `left_out` tells
    what an import could not keep, so that marks may differ from those of the source's own tool.
    Before each cell of a notebook, `seed` goes to `seed_variable`, or else to `random` and numpy.
    `may_show` lists what a handout may give away, each as `file: name`. `variants` are by question.
    """

    title: Text
    files: Annotated[list[str], Meta(min_length=1)]
    salvage: bool = True
    given: list[str] | None = None
    database: list[str] = []
    libraries: list[str] | None = None
    isolation: Literal["apart", "together"] | None = None
    fresh_copy: bool = False
    limits: Limits = field(default_factory=Limits)
    questions: dict[str, QuestionSpec] = {}
    checks: dict[str, CheckSpec] = {}
    outside_files: bool = True
    left_out: list[str] = []
    seed: Annotated[int, Meta(ge=0, lt=2**32)] | None = None
    seed_variable: str = ""
    may_show: list[str] = []
    variants: dict[str, dict[str, Ruling]] = {}
