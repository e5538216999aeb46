"""A quick first look at candidates, in a confined process: do they answer a few calls as the
reference does? It only decides which ones are worth trying on the real checks."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import msgspec

from bareme.classwork.review.near_misses import observer
from bareme.classwork.review.near_misses.edits import EditableFile, TextEdit
from bareme.classwork.review.near_misses.observer import ENDLESS, RAISED, UNDEFINED, Chunk
from bareme.grading.engine.libraries import code_environment
from bareme.grading.engine.program import Program
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Conversation, Raised
from bareme.grading.sandbox.session import Session
from bareme.model.exercise import Exercise
from bareme.model.submission import SourceFile, Work
from bareme.protocol.stop import Stop
from bareme.source_text.syntax import Function, Import, first_line, last_line

_MODULE = "bareme_observer"
_BATCH = 40
_MOST_STOPS = 4
_REFERENCE_LINES = 20_000
_SPARE_LINES, _SLOWDOWN = 300, 8  # a candidate may run 300 + 8 times the reference's lines
_KEPT = (Function, ast.ClassDef, Import, ast.Assign, ast.AnnAssign, ast.Try)


class ExampleCall(NamedTuple):
    call: str
    with_effects: bool  # whether what it prints and does to its arguments counts too
    most_lines: int
    expected: str  # the reference's outcome


class CallOutcome(NamedTuple):
    outcome: str
    lines: list[int]


def has_failed(outcome: str) -> bool:
    """Did the call end in some other way than with a value?"""
    return outcome.startswith((ENDLESS, RAISED, UNDEFINED))


class CallScreen:
    """Runs versions of one person's file on calls. After its process has been stopped a few times,
    it gives up, and every call counts as endless."""

    def __init__(self, exercise: Exercise, work: Work) -> None:
        helper = {f"{_MODULE}.py": SourceFile(inspect.getsource(observer), "")}
        program = Program(exercise, Work(work.files | helper, data=work.data))
        self._limits = exercise.definition.limits
        self._payload = program.payload
        self._session = Session(code_environment(exercise), self._limits)
        self._conversation: Conversation | None = None
        self._stops = 0

    def close(self) -> None:
        """Frees the sandbox for the engine. The next request starts a new process."""
        if self._conversation:
            self._session.discard()
        self._conversation = None

    def _call(self, function: str, item: Any, count: int, *arguments: object) -> list[Any] | None:
        """Calls a function of `observer`, which should answer `count` values of the type `item`.
        Gives None for anything else, since student code runs beside it."""
        if self._stops >= _MOST_STOPS:
            return None
        budget = Budget.of(self._limits)
        try:
            self._conversation = self._conversation or self._session.begin(self._payload, budget)
            self._conversation.restart_clock(budget)
            answer = self._conversation.request("call", _MODULE, function, arguments)
            items = msgspec.convert(answer, list[item])
        except (Stop, Raised):
            self._stops += 1
            self.close()
            return None
        except msgspec.ValidationError:
            return None
        return items if len(items) == count else None

    def observe(
        self, text: EditableFile, examples: Sequence[ExampleCall], seed: int = 0
    ) -> list[CallOutcome]:
        """Runs each call on the text. There is one result for each, whatever happens."""
        if not examples:
            return []
        plain = tuple(map(tuple, examples))
        answer = self._call("observe", CallOutcome, len(examples), _chunks(text), plain, seed)
        return answer or [CallOutcome(ENDLESS, []) for _example in examples]

    def try_edits(
        self,
        text: EditableFile,
        edits: Sequence[TextEdit],
        examples: Sequence[ExampleCall],
        stops_early: bool,
    ) -> Iterator[tuple[TextEdit, list[str]]]:
        """Gives each edit with the outcomes of the calls once it is made. With `stops_early`, they
        end at the first wrong one."""
        chunks, plain = _chunks(text), tuple(map(tuple, examples))

        def outcomes(batch: Sequence[TextEdit]) -> list[list[str]]:
            if not examples:
                return [[] for _edit in batch]
            changes = tuple(_change(text, chunks, edit) for edit in batch)
            if answer := self._call(
                "try_edits", list[str], len(batch), chunks, changes, plain, stops_early
            ):
                return answer
            if len(batch) == 1:
                return [[ENDLESS]]
            return [outcomes([edit])[0] for edit in batch]  # find the one that stops the process

        for start in range(0, len(edits), _BATCH):
            batch = edits[start : start + _BATCH]
            yield from zip(batch, outcomes(batch), strict=True)


def examples_of(
    exercise: Exercise, file: str, calls: Sequence[str]
) -> dict[str, list[ExampleCall]]:
    """Asks the reference what each call should give: first without its effects, then with them. A
    call whose outcome depends on chance is left out."""
    reference = exercise.reference_work
    if file not in reference.files or not calls:
        return {}
    text = EditableFile(reference.files[file].text)
    blanks = [
        ExampleCall(c, effects, _REFERENCE_LINES, "") for c in calls for effects in (False, True)
    ]
    with closing(CallScreen(exercise, reference)) as screen:
        runs = [screen.observe(text, blanks, seed) for seed in (0, 1, 2)]
    found: dict[str, list[ExampleCall]] = {}
    for blank, first, *others in zip(blanks, *runs, strict=True):
        if first.outcome not in (ENDLESS, UNDEFINED) and all(first == run for run in others):
            most_lines = _SPARE_LINES + _SLOWDOWN * len(first.lines)
            example = blank._replace(most_lines=most_lines, expected=first.outcome)
            found.setdefault(blank.call, []).append(example)
    return found


def _chunks(text: EditableFile) -> tuple[Chunk, ...]:
    """Cuts a file into its top-level statements, without those that only try it out."""
    kept = (n for n in text.tree.body if isinstance(n, _KEPT) and text.starts_its_line(n))
    spans = ((first_line(node), last_line(node)) for node in kept)
    return tuple((first, "\n".join(text.lines[first - 1 : last])) for first, last in spans)


def _change(text: EditableFile, chunks: Sequence[Chunk], edit: TextEdit) -> tuple[int, str]:
    """Turns an edit of the file into the index of a chunk and its new text."""
    for index, (line, code) in enumerate(chunks):
        start = text.line_start(line)
        if start <= edit.start and edit.end <= start + len(code):
            return index, code[: edit.start - start] + edit.new + code[edit.end - start :]
    return 0, "?"  # outside of what is run, it can mend nothing here
