"""The traits of a piece of work: all the small things that another might have in common with it.

A trait is a number that is the same on every run, so that a class's traits can be counted.
"""

import ast
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from bareme.classwork.review.punctuation import error_line, repairs, split_comment
from bareme.classwork.review.similar.outline import UNORDERED, OutlineStep, Term, outline
from bareme.classwork.review.similar.questions import Place
from bareme.model.exercise import Exercise
from bareme.model.report import ExerciseReport
from bareme.source_text.syntax import parse, parse_or_empty
from bareme.support.decoding import decode
from bareme.support.text import margin_of, unaccented

Kind = Literal["code", "names", "comment", "answer", "mistake"]

MOST_CHARACTERS = 200_000
_MOST_REPAIRS = 12
_PHRASE = 4  # words


class Trait(NamedTuple):
    key: int
    kind: Kind
    unit: str  # the function or the text that it belongs to
    file: str = ""  # a mistake has no file and no lines
    first: int = 0
    last: int = 0
    source: Sequence[int] = ()  # for code, the lines in which it was written
    question: str = ""  # if it is known


def traits_of(
    texts: Mapping[str, str],
    given: Collection[str],
    find_questions: Callable[[dict[str, ast.Module]], dict[Place, str]] = lambda _trees: {},
) -> list[Trait]:
    """Finds the traits of files, given by name. `given` are the names that the teacher chose."""
    texts = {file: text[:MOST_CHARACTERS] for file, text in texts.items()}
    trees = {file: mended_tree(text) for file, text in texts.items() if file.endswith(".py")}
    questions = find_questions(trees)
    traits: list[Trait] = []
    for file, text in texts.items():
        if file in trees:
            traits += _code(file, trees[file], given, questions)
            traits += phrases("comment", file, _comments(text, trees[file]))
        else:
            traits += phrases("answer", file, dict(enumerate(text.split("\n"), 1)))
    return traits


def given_names(exercise: Exercise) -> set[str]:
    """Collects the names that the tests or the template use, each also as an attribute: `.name`."""
    files = [*exercise.template.items(), *exercise.grader.items()]
    texts = (decode(data) for name, data in files if name.endswith(".py"))
    names = set()
    for node in (node for text in texts for node in ast.walk(parse_or_empty(text))):
        match node:
            case (
                ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.alias(name)
                | ast.Attribute(_, name)
            ):
                names |= {name, "." + name}
    return names


def mended_tree(text: str) -> ast.Module:
    """Parses a text. A line that does not compile is mended, or else left out."""
    for _attempt in range(_MOST_REPAIRS):
        try:
            return parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            text = next((mended for _slip, mended in repairs(text)), None) or _without_error(text)
    return ast.Module([], [])


def _without_error(text: str) -> str:
    lines, at = text.split("\n"), error_line(text) or 0
    indent = margin_of(lines[at])
    following = next((line for line in lines[at + 1 :] if line.strip()), "")
    opens_block = len(margin_of(following)) > len(indent)
    header = "if _:" if indent else "def _():"
    stand_in = indent + (header if opens_block else "pass")
    lines[at] = "" if lines[at] == stand_in else stand_in
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def _number(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))  # Python's own hash changes from run to run


def _code(
    file: str, tree: ast.Module, given: Collection[str], questions: dict[Place, str]
) -> list[Trait]:
    traits: list[Trait] = []
    try:
        for function in outline(tree, given):
            traits += _Function(file, function, questions.get((file, function.first), "")).traits
    except RecursionError:
        pass  # nested too deep to be written by hand: the functions before it still count
    return traits


class _Function:
    """The traits of one function. A variable is known by its role, which is how it first gets a
    value, and not by its name."""

    def __init__(self, file: str, function: OutlineStep, question: str) -> None:
        self.traits: list[Trait] = []
        self._file, self._unit, self._question = file, f"{file}:{function.first}", question
        self._roles: dict[str, int] = {}
        self._assign_roles(function)
        self._step(function, 0)

    def _assign_roles(self, step: OutlineStep) -> None:
        head = step.head
        if head.label in ("Assign", "For", "FunctionDef"):
            if head.label == "FunctionDef":
                origin, targets = 0, head.parts[1]
            else:
                origin, targets = self._shape(head, None), head.parts[0]
            for position, name in enumerate(_variables(targets)):
                self._roles.setdefault(name, hash((origin, position)))
        for block in step.blocks:
            for inner in block:
                self._assign_roles(inner)

    def _note(
        self, step: OutlineStep, key: int, kind: Kind = "code", source: Sequence[int] = ()
    ) -> None:
        place = self._file, step.first, step.last, source or (step.last,)
        self.traits.append(Trait(key, kind, self._unit, *place, self._question))

    def _step(self, step: OutlineStep, parent: int) -> tuple[int, int]:
        """Notes a statement's traits: its head under its parent, its variables' names, each two
        neighbours in its blocks, and its whole. Gives the hashes of its head and of its whole."""
        head = self._shape(step.head, step)
        self._note(step, hash((parent, head)))
        if names := _variables(step.head):
            self._note(step, hash((head, *sorted(map(_number, names)))), "names")
        blocks = []
        for block in step.blocks:
            shapes = [self._step(inner, head) for inner in block]
            for inner, (one, other) in zip(block[1:], pairwise(shapes), strict=True):
                self._note(inner, hash((1, *sorted((one[0], other[0])))))
            blocks.append(hash(tuple(sorted(whole for _head, whole in shapes))))
        whole = hash((head, *blocks))
        if blocks:
            self._note(step, whole, source=range(step.last, _end(step) + 1))
        return head, whole

    def _shape(self, term: Term, step: OutlineStep | None, line: int = 0) -> int:
        """Hashes an expression. Given a step, it notes each compound part as one of its traits."""
        if not term.parts:
            return self._roles.get(term.name, 0) if term.name else _number(term.label)
        line = term.line or line
        parts = [self._shape(part, step, line) for part in term.parts]
        shape = hash((_number(term.label), *(sorted(parts) if term.label in UNORDERED else parts)))
        if step:
            self._note(step, shape, source=(line or step.last,))
        return shape


def _end(step: OutlineStep) -> int:
    return max([step.last, *(_end(block[-1]) for block in step.blocks if block)])


def _variables(term: Term) -> list[str]:
    return [term.name] if term.name else [name for part in term.parts for name in _variables(part)]


def _comments(text: str, tree: ast.Module) -> dict[int, str]:
    """Comments and docstrings, by line."""
    lines = text.split("\n")
    found = {n: split_comment(line)[1] for n, line in enumerate(lines, 1) if "#" in line}
    holders = [tree]
    while holders:
        for node in holders.pop().body:
            match node:
                case ast.Expr(ast.Constant(str())):
                    span = range(node.lineno, min(node.end_lineno or 0, len(lines)) + 1)
                    found |= {number: lines[number - 1] for number in span}
                case ast.FunctionDef() | ast.ClassDef():
                    holders.append(ast.Module(node.body, []))
    return dict(sorted(found.items()))


def phrases(kind: Kind, file: str, lines: dict[int, str]) -> Iterator[Trait]:
    """Makes a trait of each run of words. A run may go on to the next line, as a text can be
    wrapped anew."""
    words: list[tuple[int, int]] = []
    for number, line in lines.items():
        if kind == "answer" and line.startswith("#"):
            continue  # a heading
        if words and words[-1][1] < number - 1:
            words = []
        for word in re.findall(r"[^\W\d_]+", unaccented(line)):
            words = [*words[1 - _PHRASE :], (_number(word), number)]
            if len(words) == _PHRASE:
                key = hash(tuple(word for word, _line in words))
                yield Trait(key, kind, f"{file}:{kind}", file, words[0][1], number)


def mistakes(result: ExerciseReport) -> Iterator[Trait]:
    """Makes a trait of each answer's wrong values. Errors and time-outs look too much alike."""
    for question in result.questions:
        wrong = [
            (check.id, check.feedback.actual)
            for check in question.checks
            if check.verdict == "wrong_answer" and check.feedback and check.feedback.actual
        ]
        if wrong:
            yield Trait(
                hash((2, _number(ascii(wrong)))), "mistake", question.id, question=question.id
            )
