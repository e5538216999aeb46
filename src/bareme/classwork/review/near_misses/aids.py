"""What the rest of the class brings to a search: right answers, and calls that wrong ones fail."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice

from msgspec import Struct

from bareme.classwork.review.near_misses.borrowed import Snippet, snippets
from bareme.classwork.review.near_misses.edits import EditableFile, scopes
from bareme.classwork.review.near_misses.screen import (
    CallScreen,
    ExampleCall,
    examples_of,
    has_failed,
)
from bareme.model.exercise import Exercise
from bareme.model.report import Question
from bareme.model.submission import SourceFile, Work
from bareme.source_text.syntax import Function, parse_or_empty, syntax_error

LONGEST_FILE = 50_000  # characters
_MOST_RIGHT, _MOST_CALLS = 40, 20
_WITNESSES = 3  # right answers that must agree with the reference on a call


class Aids(Struct):
    """The class's help for one question."""

    right: list[dict[str, str]] = []  # the files of classmates who passed it
    calls: list[str] = []  # those that students fail, commonest first, then those of the tests


class AidsGatherer:
    def __init__(self, exercise: Exercise, question: str) -> None:
        self._files = exercise.files_of(exercise.questions[question])
        self._written = list(islice(_written_calls(exercise, question), _MOST_CALLS))
        self._right: list[dict[str, str]] = []
        self._calls: Counter[str] = Counter()

    def add(self, work: Work, question: Question) -> None:
        self._calls.update(calls_of(question))
        if question.status == "passed" and not question.lent and len(self._right) < _MOST_RIGHT:
            texts = {name: work.files[name].text for name in self._files if name in work.files}
            if all(len(text) < LONGEST_FILE and not syntax_error(text) for text in texts.values()):
                self._right.append(texts)

    def aids(self) -> Aids:
        failed = [call for call, _count in self._calls.most_common(_MOST_CALLS)]
        return Aids(self._right, list(dict.fromkeys([*failed, *self._written])))


def _written_calls(exercise: Exercise, question: str) -> Iterator[str]:
    """Finds the calls of the question's functions that the tests spell out, in code or in a string.
    They serve when the failures of a class are few, or come with no call."""
    functions = {path.partition(".")[2] for path in exercise.questions[question].defines}
    if len(exercise.questions) == 1:
        trees = (parse_or_empty(file.text) for file in exercise.reference_work.files.values())
        functions |= {scope.name for tree in trees for scope in scopes(tree)}
    tests = map(parse_or_empty, exercise.grader_sources.values())
    for node in (node for tree in tests for node in ast.walk(tree)):
        match node:
            case ast.Call(ast.Name(name)) if name in functions:
                yield ast.unparse(node)
            case ast.Constant(str(text)) if "(" in text and text.partition("(")[0] in functions:
                yield text


def calls_of(question: Question) -> list[str]:
    feedbacks = (check.feedback for check in question.checks if check.failed and check.feedback)
    return list(dict.fromkeys(feedback.call for feedback in feedbacks if feedback.call))


class PreparedAids:
    """A question's aids for one file, in the form that a search uses. A worker keeps them for the
    whole class."""

    def __init__(self, exercise: Exercise, file: str, aids: Aids) -> None:
        self.exercise, self.file, self.calls = exercise, file, aids.calls
        self.right = [texts[file] for texts in aids.right if file in texts]
        reference = exercise.reference_work.files.get(file)
        self._models = [reference.text, *self.right] if reference else self.right
        self._examples: dict[str, list[ExampleCall]] = {}

    @cached_property
    def snippets(self) -> dict[str, list[Snippet]]:
        return snippets(self._models)

    @cached_property
    def names(self) -> set[str]:
        """The functions and attributes of the reference, or else of a right answer."""
        nodes = [node for text in self._models[:1] for node in ast.walk(parse_or_empty(text))]
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        return attributes | {n.name for n in nodes if isinstance(n, Function | ast.ClassDef)}

    def examples(self, calls: Sequence[str]) -> list[list[ExampleCall]]:
        """Gives each call's examples: first without its effects, then with them. A call on which
        right answers disagree is left out."""
        if new := [call for call in calls if call not in self._examples]:
            found = examples_of(self.exercise, self.file, new)
            disputed = self._disputed([example for both in found.values() for example in both])
            for call in new:
                self._examples[call] = [e for e in found.get(call, ()) if e not in disputed]
        return [self._examples[call] for call in calls if self._examples[call]]

    def _disputed(self, examples: list[ExampleCall]) -> set[ExampleCall]:
        """Finds where a right classmate differs from the reference: a test may accept both."""
        if not examples:
            return set()
        disputed = set()
        for text in self.right[:_WITNESSES]:
            work = Work({self.file: SourceFile(text, self.file)})
            with closing(CallScreen(self.exercise, work)) as screen:
                observations = screen.observe(EditableFile(text), examples)
            for example, (outcome, _lines) in zip(examples, observations, strict=True):
                if outcome != example.expected and not has_failed(outcome):
                    disputed.add(example)
        return disputed
