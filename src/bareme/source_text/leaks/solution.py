"""The parts of a reference that students are to write, and how a passage gives one away."""

import ast
import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from bareme.model.exercise import Exercise, is_text
from bareme.source_text.dependencies import names_set
from bareme.source_text.leaks.passages import ShownPassage
from bareme.source_text.leaks.phrases import (
    Phrase,
    line_of,
    lines_of_code,
    simplified,
    stands_alone,
)
from bareme.source_text.leaks.quotations import LONG, Quoted, is_commonplace, quoted
from bareme.source_text.leaks.shapes import (
    Shape,
    body_without_docstring,
    definitions_written_in,
    functions_at_any_depth,
    functions_written_in,
    shape_of,
)
from bareme.source_text.python_text import taken_from
from bareme.source_text.sections import sections
from bareme.source_text.sql.numbering import queries_in, sections_of
from bareme.source_text.sql.statements import FLAGS, LITERAL_OR_COMMENT
from bareme.source_text.syntax import Function, is_main_block, last_line, mentions, parse_or_empty
from bareme.support.decoding import decode
from bareme.support.i18n import _

# The sizes from which a function under other names is a copy, in its exercise and in another.
_NODES_NEARBY, _NODES_ANYWHERE = 10, 15
_BLANK_OF_AN_OUTLINE = re.compile(r"(?i)\.{3}|…|_{3}|\?{2}|[àa] compl[ée]ter|to ?do\b")
_COMPUTING = (ast.Call, ast.BinOp, ast.comprehension, ast.Subscript, ast.IfExp, ast.Lambda)


@dataclass
class SecretAnswer:
    """A part of the reference that students are to write.

    `name` is what `may_show` calls it, and `description` what the teacher is told. `lines` are
    those that the template does not give. If `only_whole`, a part of them tells nothing. A function
    has a `shape`, which the template may give on purpose under the names of its `twins`.
    """

    name: str
    description: str
    lines: list[Phrase]
    only_whole: bool = False
    shape: Shape = ()
    twins: set[str] = field(default_factory=set)

    def without(self, lines: Set[Phrase]) -> "SecretAnswer":
        if lines.isdisjoint(self.lines):
            return self
        return replace(self, lines=[line for line in self.lines if line not in lines])

    def copied_in(self, passage: ShownPassage) -> int:
        """The line of a copy that cannot be chance, even in another exercise. Else 0."""
        found = quoted(self.lines, passage)
        if found and found.is_a_copy and (found.is_complete or not self.only_whole):
            return found.number
        return self._defined_in(passage, _NODES_ANYWHERE)

    def defined_by_name_in(self, passage: ShownPassage) -> int:
        """The line of the same function, however short."""
        functions = _functions(passage.text) if self.shape else ()
        return next((n for n, *same in functions if same == [self.name, self.shape]), 0)

    def shown_in(self, passage: ShownPassage) -> int:
        """The line at which a passage of its own exercise gives it away, or 0.

        Less is enough than for `copied_in`. But a statement may outline the function with blanks,
        or show a similar one as a model.
        """
        found = quoted(self.lines, passage)
        if found and not (found.is_complete and found.is_long):
            found = replace(found, lines=self._not_taught_in(passage, found.lines))
        if found and found.tells_much and (found.is_complete or not self.only_whole):
            return found.number
        return (
            self.defined_by_name_in(passage)
            or self._defined_in(passage, _NODES_NEARBY)
            or self._formula_in(passage)
        )

    def _not_taught_in(self, passage: ShownPassage, lines: list[Phrase]) -> list[Phrase]:
        is_a_copy = Quoted(lines, self.lines, 0).is_a_copy
        lessons = [
            code
            for _line, code in definitions_written_in(passage.text)
            if _BLANK_OF_AN_OUTLINE.search(code)
            or not (is_a_copy or re.match(rf"def {re.escape(self.name)}\b", code))
        ]
        taught = "".join(map(_code_of, lessons))
        return [line for line in lines if not line.is_in(taught)]

    def hinted_in(self, passage: ShownPassage) -> bool:
        """Whether the passage shows enough for a link that carries it to be taken out."""
        found = None if self.only_whole else quoted(self.lines, passage)
        return bool((found and found.tells_something) or self.shown_in(passage))

    def _defined_in(self, passage: ShownPassage, least: int) -> int:
        functions = _functions(passage.text) if len(self.shape) >= least else ()
        copies = (
            n for n, name, shape in functions if shape == self.shape and name not in self.twins
        )
        return next(copies, 0)

    def _formula_in(self, passage: ShownPassage) -> int:
        places = self._formula.places(passage.simplified)
        return next(map(line_of, filter(stands_alone, places)), 0)

    @cached_property
    def _formula(self) -> Phrase:
        """The value of a one-line answer, unless it is mere arithmetic, which statements give."""
        match [line.tokens for line in self.lines if not is_commonplace(line)]:
            case [("return", *value) | (_, "=", *value)] if len(value) >= LONG:
                if re.search(r"\w \(| for ", " ".join(value)):
                    return Phrase(tuple(value))
        return Phrase(())


@lru_cache(maxsize=8)
def _functions(text: str) -> list[tuple[int, str, Shape]]:
    return [(line, node.name, shape_of(node)) for line, node in functions_written_in(text)]


def functions_and_files(exercise: Exercise) -> Iterator[SecretAnswer]:
    for file, data in exercise.reference.items():
        handed_in = file in exercise.definition.files
        if file.endswith(".py") and (handed_in or file not in exercise.support):
            module = _Module(exercise, file)
            yield from module.functions()
            yield module.whole()
        elif handed_in and is_text(data):
            given = _text_of(exercise.template.get(file))
            yield SecretAnswer(file, _path(exercise, file), _sentences(_text_of(data), given))


def answers_of(exercise: Exercise) -> Iterator[SecretAnswer]:
    """All the secret parts of an exercise's reference, the most precise first."""
    yield from _queries(exercise)
    yield from _written_answers(exercise)
    for file in exercise.definition.files:
        if file.endswith(".py"):
            yield from _Module(exercise, file).top_level()
    for answer in functions_and_files(exercise):
        # The parts of such a file are there already, and it holds more than answers.
        is_in_parts = answer.name.endswith(".py") or answer.name == exercise.queries_file
        answer.only_whole = is_in_parts or answer.name in exercise.written
        yield answer


def _text_of(data: bytes | None) -> str:
    return decode(data or b"")


def _path(exercise: Exercise, file: str) -> str:
    return f"reference/{exercise.id}/{exercise.file_behind(file)}"


class _Module:
    """One Python file of the reference."""

    def __init__(self, exercise: Exercise, file: str) -> None:
        self._exercise, self._file, self._path = exercise, file, _path(exercise, file)
        self._text = _text_of(exercise.reference.get(file))
        self._template = _text_of(exercise.template.get(file))
        self._given = _code_of(self._template)
        self._lines = {n: Phrase.of_code(line) for n, line in lines_of_code(self._text)}
        listed = exercise.definition.given or ()
        self._provided = {exercise.split_defined(path)[1] for path in listed}

    def functions(self) -> Iterator[SecretAnswer]:
        given = {
            (node.name, shape_of(node))
            for _n, node in functions_written_in(self._uncommented_template())
        }
        functions = {node: shape_of(node) for node in functions_at_any_depth(self._text)}
        for node, shape in functions.items():
            if (node.name, shape) in given or node.name in self._provided or not shape:
                continue
            twins = {f.name for f in functions if (f.name, shape) in given}
            lines = self._to_write(body_without_docstring(node))
            if node.name == "__init__" and all(map(is_commonplace, lines)):
                continue  # any class that stores its arguments has the same
            yield SecretAnswer(
                node.name, f"{self._path} ({node.name})", lines, shape=shape, twins=twins
            )

    def _uncommented_template(self) -> str:
        """The template without the functions that are only in its comments or its strings."""
        live = {number for number, _line in lines_of_code(self._template)}
        lines = enumerate(self._template.split("\n"), 1)
        return "\n".join(line for number, line in lines if number in live or "def " not in line)

    def whole(self) -> SecretAnswer:
        """The file as one answer, without its trials, which the statement or the public tests may
        well repeat. Its data only count if there is nothing else to write."""
        data = (node for node in self._body if isinstance(node, ast.Assign) and not _computes(node))
        lines = self._to_write(n for n in self._body if not self._is_a_trial(n))
        return SecretAnswer(self._file, self._path, lines or self._to_write(data))

    def top_level(self) -> Iterator[SecretAnswer]:
        """The answers outside functions: what makes each variable that is asked for, then each
        paragraph that computes something, as a notebook's cell does."""
        tests = "\n".join(self._exercise.grader_sources.values())
        script = [n for n in self._body if not isinstance(n, Function | ast.ClassDef)]
        blank = set(re.findall(r"(?m)^(\w+) *= *(?:\.\.\.|None|…)", self._template))
        tested = taken_from(self._file.removesuffix(".py").rpartition("/")[2], tests)
        for name in sorted((blank | tested) - self._provided):
            makers = [node for node in script if name in names_set(node)]
            if name in blank or any(map(_computes, makers)):
                yield SecretAnswer(name, f"{self._path} ({name})", self._to_write(makers))
        set_up = _code_of(tests)
        for paragraph in _paragraphs([n for n in script if not self._is_a_trial(n)]):
            lines = [line for line in self._to_write(paragraph) if not line.is_in(set_up)]
            if any(map(_computes, paragraph)):
                yield SecretAnswer(self._file, self._path, lines)

    @cached_property
    def _body(self) -> list[ast.stmt]:
        return body_without_docstring(parse_or_empty(self._text))

    def _is_a_trial(self, node: ast.stmt) -> bool:
        if isinstance(node, Function | ast.ClassDef):
            return node.name.startswith("test") or node.name in self._provided
        defined = {n.name for n in self._body if isinstance(n, Function | ast.ClassDef)}
        is_data = isinstance(node, ast.Assign) and not _computes(node)
        tries = not defined.isdisjoint(mentions(node))
        return is_data or tries or isinstance(node, ast.Assert) or is_main_block(node)

    def _to_write(self, nodes: Iterable[ast.stmt]) -> list[Phrase]:
        """The lines of these statements that the template does not hold, even within a longer line:
        the fix for a bug may be to take something out."""
        numbers = (n for node in nodes for n in range(node.lineno, last_line(node) + 1))
        lines = dict.fromkeys(filter(None, map(self._lines.get, numbers)))
        return [line for line in lines if not line.is_in(self._given)]


def _code_of(text: str) -> str:
    return simplified("\n".join(line for _number, line in lines_of_code(text)))


def _computes(node: ast.stmt) -> bool:
    return any(isinstance(part, _COMPUTING) for part in ast.walk(node))


def _paragraphs(statements: list[ast.stmt]) -> list[list[ast.stmt]]:
    """The statements in groups that no blank line divides."""
    paragraphs: list[list[ast.stmt]] = []
    for node in statements:
        if paragraphs and node.lineno <= last_line(paragraphs[-1][-1]) + 1:
            paragraphs[-1].append(node)
        else:
            paragraphs.append([node])
    return paragraphs


def _queries(exercise: Exercise) -> Iterator[SecretAnswer]:
    file = exercise.queries_file
    queries = queries_in(sections_of(_text_of(exercise.reference.get(file))))
    given = queries_in(sections_of(_text_of(exercise.template.get(file))))
    for label, statements in queries.items():
        lines = [_query(statement.text) for statement in statements]
        to_mend = " ".join(token for s in given.get(label, ()) for token in _query(s.text).tokens)
        # A template that has the very same query is caught, and one that has a longer one is not.
        lines = [q for q in lines if f"{' '.join(q.tokens)} " not in to_mend]
        if label:
            yield SecretAnswer(label, f"{_path(exercise, file)} ({label})", lines)


def _query(text: str) -> Phrase:
    bare = re.sub(LITERAL_OR_COMMENT, lambda found: found["literal"] or " ", text, flags=FLAGS)
    return Phrase.of_code(bare)


def _written_answers(exercise: Exercise) -> Iterator[SecretAnswer]:
    """The model answers and rubrics. An imported rubric is a whole cell, so it may also hold what
    the template gives."""
    template = "\n".join(_text_of(exercise.template.get(f)) for f in exercise.definition.files)
    for id, spec in exercise.questions.items():
        texts = [spec.rubric] if isinstance(spec.rubric, str) else list(spec.rubric.values())
        if spec.answer:
            page = _text_of(exercise.reference.get(spec.answer.file))
            texts.append(
                sections(page, exercise.labels_in(spec.answer.file)).get(spec.answer.label, "")
            )
        description = _("the answer to question {question} of {id}").format(
            question=id, id=exercise.id
        )
        for text in filter(None, texts):
            yield SecretAnswer(id, description, _sentences(text, template))
        for rubric in texts[:1]:
            yield SecretAnswer(id, description, _sentences(rubric, ""), only_whole=True)


def _sentences(text: str, given: str) -> list[Phrase]:
    """The sentences of a text that are neither questions nor in the `given` text."""
    given = simplified(given)
    pieces = re.split(r"(?<=[.!?])\s+|\n", text)
    sentences = (
        Phrase.of_words(piece) for piece in pieces if not piece.rstrip("*_ ").endswith("?")
    )
    return [sentence for sentence in sentences if sentence and not sentence.is_in(given)]
