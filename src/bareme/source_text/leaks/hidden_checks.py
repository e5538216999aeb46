"""What hidden checks keep from students, and how a passage gives it away.

A hidden check often repeats an example of the statement, and that must not stop a handout. So a
case counts only if no public test has it, and only if it is too particular to be an example, or
leaves nothing secret in its check. Where no public test gives examples, the statement has to:
several of them are then taken as meant, so long as other cases stay secret.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bareme.model.exercise import Exercise
from bareme.model.paths import is_derived, module_name
from bareme.model.recording import PlannedCheck
from bareme.source_text.examples.nodes import bound_in
from bareme.source_text.leaks.cases import WrittenCase, cases_of, weight_of
from bareme.source_text.leaks.passages import ShownPassage
from bareme.source_text.leaks.phrases import Phrase, line_of, lines_of_code, simplified
from bareme.source_text.leaks.quotations import quoted
from bareme.source_text.leaks.shapes import body_without_docstring
from bareme.source_text.syntax import Function, Import, definition_in, parse_or_empty
from bareme.support.decoding import decode
from bareme.support.i18n import _

_REACH = 80  # characters from a call to its result
_WEIGHT_OF_A_CHECK = 12
_MOST_DATA = 1_000_000
_EDGES: tuple[object, ...] = (0, 1, -1, None, "", [], (), {})
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_IN_FRENCH = {True: "vrai", False: "faux"}


def _is_rare(value: object) -> bool:
    """Whether a value has a number that two people would not both pick, or a made-up word."""
    numbers = [n for n in _NUMBER.findall(str(value)) if not _YEAR.fullmatch(n)]
    digits = [number.replace(".", "").strip("0") for number in numbers]
    is_a_code = re.search(r"(?=\w*\d)(?=\w*[A-Za-z])\w{8}", str(value))
    return bool(is_a_code) or any(len(d) >= 4 and d not in "123456789" for d in digits)


def _phrase_of(value: object) -> Phrase:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return Phrase.of_code(str(value) if value != "" else "''")


class _Fact:
    """One case of a hidden check, with all the ways in which a text may spell it.

    Its result `_speaks_alone`, without the call, if it is rare and is found nowhere public.
    """

    def __init__(self, case: WrittenCase, public: str) -> None:
        self.call, self._statement = Phrase.of_code(case.subject), Phrase.of_code(case.statement)
        self._inputs = Phrase.of_words(" ".join(map(str, case.inputs)))
        self._results = [_phrase_of(value) for value in case.expected]
        self._results += [_phrase_of(_IN_FRENCH[v]) for v in case.expected if isinstance(v, bool)]
        values = [*case.inputs, *case.expected]
        self.weight, self.is_rare = sum(map(weight_of, values)), any(map(_is_rare, values))
        is_variable = bool(case.subject) and "(" not in case.subject
        is_particular = is_variable or any(value not in _EDGES for value in case.inputs)
        self.is_telling = self.is_rare or (is_particular and bool(case.subject))
        has_rare_result = any(map(_is_rare, case.expected))
        self._speaks_alone = has_rare_result and not any(r.is_in(public) for r in self._results)

    def line_in(self, passage: ShownPassage, is_data: bool) -> int:
        """The line that shows this case, or 0. In data, it needs the function's name."""
        text = passage.simplified
        places = [*self._statement.places(text), *self._with_result(self.call, text)]
        if self.is_rare and not is_data:
            places += self._with_result(self._inputs, text)
        if self._speaks_alone and not is_data:
            places += _whole_values(self._results[0], text, 0, len(text))
        return line_of(places[0]) if places else 0

    def _with_result(self, call: Phrase, text: str) -> Iterator[re.Match[str]]:
        for found in call.places(text):
            # The result of the next call is not this one's.
            again = text.find(call.tokens[0], found.end(), found.end() + _REACH)
            end = again if again > 0 and call.tokens[1:2] == ("(",) else found.end() + _REACH
            start = max(text.rfind("\n", 0, found.start()), found.start() - _REACH)
            for result in self._results:
                before = _whole_values(result, text, start, found.start())
                if any(_whole_values(result, text, found.end(), end)) or any(before):
                    yield found


def _whole_values(value: Phrase, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The places of a value that start between two positions, and are not in a longer number."""
    if not value or value.tokens[0] not in text[start : end + len(value.tokens[0])]:
        return
    for found in value.pattern.finditer(text, start, end + 20 * len(value) + 200):
        goes_on = re.match(r"\.0*[1-9]", text[found.end() : found.end() + 20])
        if found.start() < end and not goes_on and text[found.start() - 1] != ".":
            yield found


@dataclass
class HiddenCheck:
    """What one hidden check keeps secret.

    `facts` are its cases, and `of_question` those of all the hidden checks of its question. `lines`
    are those of a test that is more than a list of cases.
    """

    name: str
    description: str
    facts: list[_Fact]
    lines: list[Phrase]
    of_question: list[_Fact] = field(default_factory=list)
    has_public_checks: bool = True

    def shown_in(self, passage: ShownPassage, is_data: bool) -> int:
        """The line that gives it away, or 0."""
        shown = {fact: n for fact in self.facts if (n := fact.line_in(passage, is_data))}
        is_whole = len(shown) == len(self.facts)
        among_all = [f for f in self.of_question if shown and f.line_in(passage, is_data)]
        if shown and len(among_all) == len(self.of_question):
            return min(shown.values())
        if shown and not self.has_public_checks:
            is_alone = len(among_all) == 1
            return min(shown.values()) if is_alone and among_all[0].is_rare else 0
        is_long = is_whole and sum(fact.weight for fact in shown) >= _WEIGHT_OF_A_CHECK
        if is_long or any(fact.is_rare for fact in shown):
            return min(shown.values())
        copy = quoted(self.lines, passage)
        return copy.number if copy and copy.is_a_copy else 0

    def hinted_in(self, passage: ShownPassage) -> bool:
        """Whether the passage shows enough for a link that carries it to be taken out."""
        has_a_case = any(fact.line_in(passage, False) for fact in self.facts)
        return has_a_case or bool(self.shown_in(passage, False))


def hidden_checks(exercise: Exercise, checks: Sequence[PlannedCheck]) -> list[HiddenCheck]:
    """The hidden checks that the teacher wrote. Bareme chose the calls of the derived ones, so a
    text only has one of those by chance."""
    secret = {c.test: c for c in checks if c.hidden and not is_derived(c.file)}
    if not secret:
        return []
    tests = _Tests(exercise, checks)
    with_examples = {c.question for c in checks if not (c.hidden or is_derived(c.file))}
    found = []
    by_question: dict[str, list[_Fact]] = {}
    for check in secret.values():
        if hidden := tests.hidden(check):
            hidden.of_question = by_question.setdefault(check.question, [])
            hidden.of_question += hidden.facts
            hidden.has_public_checks = check.question in with_examples
            found.append(hidden)
    return found


class _Tests:
    def __init__(self, exercise: Exercise, checks: Sequence[PlannedCheck]) -> None:
        self._exercise = exercise
        self._trees = {name: parse_or_empty(text) for name, text in exercise.grader_sources.items()}
        public = dict.fromkeys(check.test for check in checks if not check.hidden)
        self._public = [(test, node) for test in public if (node := self._function(test))]
        folders = (exercise.template, exercise.reference)
        files = [name for name in exercise.definition.files if name.endswith(".py")]
        blank, solved = ([parse_or_empty(decode(f.get(n, b""))) for n in files] for f in folders)
        parts = (node for module in solved for node in ast.walk(module))
        self._definitions = [node for node in parts if isinstance(node, Function | ast.ClassDef)]
        own = (n for module in (*blank, *solved) for n in module.body if not isinstance(n, Import))
        self._students = {"student_code", *map(module_name, files), *bound_in(own)}

    def hidden(self, check: PlannedCheck) -> HiddenCheck | None:
        if not (node := self._function(check.test)):
            return None
        facts = [_Fact(case, self._all_public) for case in self._cases(check.test, node)]
        facts = [f for f in facts if f.is_telling and not f.line_in(self._examples, is_data=True)]
        lines = [p for p in map(Phrase.of_code, _lines(node)) if not p.is_in(self._all_public)]
        lines = [line for line in lines if not line.is_in(self._public_cells)]
        steps = [line for line in lines if line.tokens[0] != "assert"]
        description = _("the hidden check {test} of {id}").format(
            test=check.test, id=self._exercise.id
        )
        return HiddenCheck(node.name, description, facts, lines if len(steps) > 1 else [])

    def _function(self, test: str) -> Function | None:
        file, *path = test.split("::")
        node = definition_in(self._trees[file], ".".join(path)) if file in self._trees else None
        return node if isinstance(node, Function) else None

    def _cases(self, test: str, node: Function) -> list[WrittenCase]:
        return cases_of(node, self._trees[test.partition("::")[0]], self._students)

    @cached_property
    def _examples(self) -> ShownPassage:
        """The cases of the public tests, and those that the reference's docstrings show."""
        texts = [line for _test, node in self._public for line in _lines(node)]
        for test, node in self._public:
            texts += (
                f"{c.subject} {' '.join(map(str, c.expected))}" for c in self._cases(test, node)
            )
        docstrings = filter(None, map(ast.get_docstring, self._definitions))
        return ShownPassage("\n".join([*texts, *docstrings]))

    @cached_property
    def _public_cells(self) -> str:
        """The code of the reference's notebooks. It has the public test cells, which a hidden check
        may repeat."""
        scripts = (self._exercise.reference.get(name, b"") for name in self._exercise.notebooks)
        return simplified("\n".join(ast.unparse(parse_or_empty(decode(s))) for s in scripts))

    @cached_property
    def _all_public(self) -> str:
        """All the text whose values are no secret: the examples, the data, and the reference's
        definitions, whose constants a statement has to give."""
        support = self._exercise.support.items()
        data = (decode(data[:_MOST_DATA]) for name, data in support if is_data_file(name))
        code = map(ast.unparse, self._definitions)
        return simplified("\n".join([self._examples.text, *code, *data]))


def is_data_file(name: str) -> bool:
    documents = (".py", ".ipynb", ".md", ".html", ".docx", ".odt", ".pdf", ".toml", ".zip")
    lower = name.lower()
    return not (lower.endswith(documents) or re.search("statement|readme|recorded", lower))


def _lines(test: Function) -> list[str]:
    code = "\n".join(map(ast.unparse, body_without_docstring(test)))
    return [line for _number, line in lines_of_code(code)]
