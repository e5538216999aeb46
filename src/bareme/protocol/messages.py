"""Every message between a worker and a confined process.

A message is a kind and a list of values, all plain data. The worker's are marshalled. Those of the
confined process are only ever JSON, and are never trusted. Code travels as source, since the other
end may be another Python.
"""

from typing import Any, Literal, NamedTuple

Message = tuple[str, Any]

SourceLine = tuple[str, int]
"""A file of the submission, and a line of its text."""

Key = tuple[str, int]
"""A test's node id without parameters, and its rank among the tests that share that."""

Inputs = dict[str, list[str] | None]
"""By property. None is for one whose inputs cannot be kept."""

Reply = Literal[
    "return",  # the value
    "raise",  # an `Explanation`
]

Request = Literal[  # from the worker
    "setup",  # a `Setup`. Gives whether the system limits memory
    "checks",  # run tests under pytest: a `Plan`
    "cross",  # in the second run: a message from the tests' process. Gives the next one for it
    "call",  # module, function, arguments
    "describe",  # of the reference: a dotted path
    "evaluate",  # of the reference: a dotted path, a call
    "outcomes",  # of the reference: dotted paths, calls
    "is_as_given",  # of the reference: module, name, the code that first makes it
    "observe",  # of the reference: a call to derive a check from. Gives an `Observation`
    "failing",  # of the reference, or of a mutant: derived scripts. Gives the ranks that fail
    "listen",  # of the reference, or of a mutant: answers to type. Gives a `Heard`
    "tests",  # run the student's own tests: the function, where the tests are, the libraries
]

Question = Literal[  # from the confined process
    "lent",  # dotted path, call
    "unlendable",  # dotted path, the type that could not cross
    "tested",  # a call of the function that the student's own tests are about
    "reference",  # from a test: dotted path, call
    "cross",  # in the second run: a message for the student's process. Gives its next one
]

Notice = Literal[  # from the confined process, with no reply
    "hello",  # process id, protections
    "stop",  # cause, line. The process then ends
    "at",  # file, line: a top-level statement starts
    "loaded",  # file
    "failed",  # file, line, `Explanation`: a top-level statement raised
    "results",  # of the student's own tests
    # The others come from a process that runs checks.
    "collecting",  # test file
    "collected",  # test file, each `FoundTest`, an `Ending`
    "started",  # key
    "busy",  # the call under way, the student's function, the bytes printed
    "observed",  # a `Topic`, then texts
    "ended",  # key, an `Ending`
    "drawn",  # property, its inputs
]

Topic = Literal[
    "replaced",  # the parts of the test machinery that changed
    "read",  # the workspace's files that the tests opened
    "read_by_code",  # and those that the program opened
    "values",  # what a test gave to the program and got from it
    "trusted",  # the operators and attributes that a test used on the program's objects
    "dialogues",  # for each one, the skeletons of its expected lines, as JSON
    "compared",  # two drawings are about to be, which takes time that is not the student's
    "pictures",  # the parts of each `Pictured`
    "ran",  # `file:line`, among the plan's `watched`
    "recursed",  # `file:line` of a function that was called while it was running
]

Mode = Literal[
    "first_run",  # the tests as they were written, beside the student's code
    "second_run",  # the tests as they were written, with the student's code in another process
    "closer_look",  # the tests rewritten to record calls and values, beside the student's code
]

Lent = tuple[tuple[str, str, str, Any, bool], ...]
"""For each lent function: its dotted path, its file, its name there, the attributes that it reads,
and whether the student's own version runs too."""


class SourceModule(NamedTuple):
    """One file of a program.

    `text` is as it was handed in, and `salvaged` is without the parts that do not compile, the
    first of which is at `broken_line`. Each of `insertions` is the teacher's code, with the number
    of top-level statements that come before it. A file that runs as a notebook has the first
    line of each cell in `cell_starts`, and the exercise's `seed` and `seed_variable`.
    """

    file: str
    text: str
    may_salvage: bool
    salvaged: str
    broken_line: int = 0
    insertions: tuple[tuple[int, str], ...] = ()
    cell_starts: tuple[int, ...] = ()
    seed: int | None = None
    seed_variable: str = ""


class Setup(NamedTuple):
    modules: tuple[tuple[Any, ...], ...]  # each a `SourceModule`
    skipped: tuple[SourceLine, ...]  # top-level statements that must not run
    lent: Lent
    memory_bytes: int
    file_bytes: int
    output_bytes: int
    sleep_seconds: float


class ScriptRun(NamedTuple):
    """What a script printed. `prompts` has the start and the end of each prompt in `stdout`."""

    stdout: str
    stderr: str
    exit_code: int
    prompts: tuple[tuple[int, int], ...]


class FoundTest(NamedTuple):
    """A test that pytest collected.

    `case` is the end of its node id, in brackets. `weight` and `hidden` come from decorators.
    """

    test: str
    rank: int
    case: str
    summary: str
    weight: float | None
    hidden: bool


class Plan(NamedTuple):
    """What a process that holds the tests is to do."""

    mode: Mode
    test_files: tuple[str, ...]
    keys: tuple[Key, ...]  # the tests to run; with none, they are only collected
    grader_modules: tuple[str, ...]  # the files of the tests and of their helpers
    expected: dict[str, tuple[str, ...]]  # the names that each of the student's files should have
    scripts: tuple[str, ...]  # the files that a test imports in order to run them
    inputs: Inputs
    answers: dict[str, str]  # the student's written ones
    options: tuple[str, ...]  # for pytest, when the course configures it
    language: str
    scripts_raise: bool
    is_rehearsal: bool  # the program is the teacher's, or there is none
    known: dict[str, str] | None = None  # answers of the reference, by `borrowing.key_of`
    guards: bool = False  # changes to the test machinery are looked for
    draws: bool = False  # the inputs of a property that has none are drawn, and sent back
    watched: tuple[SourceLine, ...] = ()  # the lines of which we want to know whether they run
    luck: int = 0  # to find the checks that depend on chance
    notebooks: tuple[str, ...] = ()  # modules to run first, since the tests only read their files
    # For a closer look.
    shrinks: tuple[Key, ...] = ()  # the properties whose failure is to be made smaller
    unreadable: tuple[str, ...] = ()  # the files that the student's code may not open
    # For the second run.
    elsewhere: tuple[str, ...] = ()  # the modules that are in the student's process
    trusted: tuple[tuple[Key, tuple[str, ...]], ...] = ()  # what the reference's objects decided
    named: tuple[str, ...] = ()  # where no reference tells that: the words of the tests
