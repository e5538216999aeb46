"""A quick first look at candidates, in a confined process: do they answer a few calls as the
reference does? It only decides which ones are worth trying on the real checks."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bareme.classwork.review.near_misses import observer
from bareme.classwork.review.near_misses.edits import Edit, Text, last_line
from bareme.classwork.review.near_misses.observer import ENDLESS, RAISED, UNDEFINED, Chunk
from bareme.grading.engine.libraries import code_environment
from bareme.grading.engine.program import Program
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Conversation, Raised
from bareme.grading.sandbox.session import Session
from bareme.model.exercise import Exercise
from bareme.model.submission import SourceFile, Work
from bareme.protocol.stop import Stop
from bareme.source_text.syntax import Function

_MODULE = "bareme_observer"
_BATCH = 40
_MOST_STOPS = 4
_REFERENCE_LINES = 20_000
_SPARE_LINES, _SLOWDOWN = 300, 8
_KEPT = (Function, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.Try)


class Example(NamedTuple):
    """`expected` is what the reference gave. The effects are what a call prints and does to its
    arguments."""

    call: str
    with_effects: bool
    most_lines: int
    expected: str


class Observation(NamedTuple):
    outcome: str
    lines: list[int]


def has_failed(outcome: str) -> bool:
    """Did the call end in some other way than with a value?"""
    return outcome.startswith((ENDLESS, RAISED, UNDEFINED))


class Screen:
    """One person's files, in one process at a time. After a few stops, it no longer answers."""

    def __init__(self, exercise: Exercise, work: Work) -> None:
        helper = {f"{_MODULE}.py": SourceFile(inspect.getsource(observer), "")}
        program = Program(exercise, Work(work.files | helper, data=work.data))
        self._limits = exercise.definition.limits
        self._payload = program.payload
        self._session = Session(code_environment(exercise), self._limits)
        self._conversation: Conversation | None = None
        self._stops = 0

    def __enter__(self) -> "Screen":
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees the sandbox for the engine. The next question starts a new process."""
        if self._conversation:
            self._session.discard()
        self._conversation = None

    def _call(self, function: str, *arguments: object) -> Any:
        if self._stops >= _MOST_STOPS:
            return None
        budget = Budget.of(self._limits)
        try:
            self._conversation = self._conversation or self._session.begin(self._payload, budget)
            self._conversation.restart_clock(budget)
            return self._conversation.request("call", _MODULE, function, arguments)
        except (Stop, Raised):
            self._stops += 1
            self.close()
            return None

    def observe(self, text: Text, examples: Sequence[Example], seed: int = 0) -> list[Observation]:
        """One for each example, whatever happens."""
        if not examples:
            return []
        answer = self._call("observe", _chunks(text), tuple(map(tuple, examples)), seed)
        if not _is_list(answer, len(examples)) or not all(map(_is_observation, answer)):
            return [Observation(ENDLESS, []) for _example in examples]
        return [Observation(*observation) for observation in answer]

    def sift(
        self, text: Text, edits: Sequence[Edit], examples: Sequence[Example], is_hasty: bool
    ) -> Iterator[tuple[Edit, list[str]]]:
        """Each edit, with what the calls give after it. See `observer.sift`."""
        chunks, plain = _chunks(text), tuple(map(tuple, examples))

        def outcomes(batch: Sequence[Edit]) -> list[list[str]]:
            if not examples:
                return [[] for _edit in batch]
            changes = tuple(_change(text, chunks, edit) for edit in batch)
            answer = self._call("sift", chunks, changes, plain, is_hasty)
            if _is_list(answer, len(batch)) and all(map(_is_words, answer)):
                return list(answer)
            if len(batch) == 1:
                return [[ENDLESS]]
            return [outcomes([edit])[0] for edit in batch]  # find the one that stops the process

        for start in range(0, len(edits), _BATCH):
            batch = edits[start : start + _BATCH]
            yield from zip(batch, outcomes(batch), strict=True)


def examples_of(exercise: Exercise, file: str, calls: Sequence[str]) -> dict[str, list[Example]]:
    """For each call that the reference answers the same way twice: an example without its
    effects, then one with them."""
    reference = exercise.reference_work
    if file not in reference.files or not calls:
        return {}
    text = Text(reference.files[file].text)
    blanks = [Example(c, effects, _REFERENCE_LINES, "") for c in calls for effects in (False, True)]
    with Screen(exercise, reference) as screen:
        runs = [screen.observe(text, blanks, seed) for seed in (0, 1, 2)]
    found: dict[str, list[Example]] = {}
    for blank, first, *others in zip(blanks, *runs, strict=True):
        if first.outcome not in (ENDLESS, UNDEFINED) and all(first == run for run in others):
            most_lines = _SPARE_LINES + _SLOWDOWN * len(first.lines)
            example = blank._replace(most_lines=most_lines, expected=first.outcome)
            found.setdefault(blank.call, []).append(example)
    return found


def _chunks(text: Text) -> tuple[Chunk, ...]:
    """The file without what only tries it out."""
    chunks = []
    for node in text.tree.body:
        if isinstance(node, _KEPT) and text.starts_its_line(node):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            chunks.append((first, "\n".join(text.lines[first - 1 : last_line(node)])))
    return tuple(chunks)


def _change(text: Text, chunks: Sequence[Chunk], edit: Edit) -> tuple[int, str]:
    for index, (line, code) in enumerate(chunks):
        start = text.line_start(line)
        if start <= edit.start and edit.end <= start + len(code):
            return index, code[: edit.start - start] + edit.new + code[edit.end - start :]
    return 0, "?"  # outside of what is run, it can mend nothing here


def _is_list(answer: object, length: int) -> bool:
    return type(answer) is list and len(answer) == length


def _is_words(answer: object) -> bool:
    return type(answer) is list and all(type(word) is str for word in answer)


def _is_observation(answer: object) -> bool:
    match answer:
        case (str(), list(lines)):
            return all(type(line) is int for line in lines)
    return False
