"""Which question each part of a student's work answers."""

import ast
from collections.abc import Collection, Iterator, Mapping

from bareme.model.exercise import Exercise
from bareme.model.review import SharedQuestion, Span
from bareme.source_text.reachability import names_in, reach
from bareme.source_text.sections import sections
from bareme.source_text.sql.numbering import sections_of
from bareme.source_text.syntax import Function
from bareme.support.i18n import localised

Place = tuple[str, int]
"""A function's file and first line."""


class QuestionFinder:
    """Tells which question a function or a passage answers. Where no question says what it
    `defines`, each function that the teacher named stands for a question of that name."""

    def __init__(self, exercise: Exercise, given_names: Collection[str]) -> None:
        self._exercise, self._given_names = exercise, given_names
        self._asked = {
            exercise.split_defined(dotted): id
            for id, question in exercise.questions.items()
            for dotted in question.defines
        }
        self.answered_in_code = {
            id for id, spec in exercise.questions.items() if not (spec.answer or spec.query)
        }

    def of_functions(self, trees: Mapping[str, ast.Module]) -> dict[Place, str]:
        """Gives each function's question. A helper goes to the first question that uses it, and an
        unused one is left out."""
        functions: dict[Place, Function] = {}
        by_name: dict[str, list[Place]] = {}
        found: dict[Place, str] = {}
        for file, tree in trees.items():
            for dotted, function in _functions(tree.body):
                place = file, function.lineno
                functions[place] = function
                if question := self._asking_for(file, dotted):
                    found[place] = question
                else:
                    by_name.setdefault(function.name, []).append(place)
        if not by_name:
            return found

        def helpers(place: Place) -> Iterator[Place]:
            for name in names_in(functions[place]):
                yield from by_name.pop(name, ())

        for answer, question in sorted(found.items(), key=lambda item: self._order(item[1])):
            found |= dict.fromkeys(reach([answer], helpers), question)
        return found

    def of_passage(self, text: str, span: Span) -> Iterator[str]:
        """The questions under whose headings these lines of a written answer or a query stand."""
        lines = {line.strip() for line in text.split("\n")[span.first - 1 : span.last]} - {""}
        for question, answer in self._answers(span.file, text):
            if any(line.strip() in lines for line in answer.split("\n")):
                yield question

    def named(self, questions: Collection[str]) -> list[SharedQuestion]:
        """Gives the questions their titles, in the exercise's order."""
        declared, named = self._exercise.definition.questions, []
        for id in sorted(questions, key=self._order):
            if id in declared:
                named.append(SharedQuestion(id, localised(declared[id].title) or id))
            elif id.rpartition(".")[2] in self._given_names:
                named.append(SharedQuestion("", f"`{id}`"))
        return named

    def _asking_for(self, file: str, dotted: str) -> str:
        if not self._asked:
            return dotted if dotted.rpartition(".")[2] in self._given_names else ""
        whole_class = dotted.partition(".")[0]
        return self._asked.get((file, dotted)) or self._asked.get((file, whole_class), "")

    def _order(self, question: str) -> tuple[int, str]:
        ids = list(self._exercise.questions)
        return ids.index(question) if question in ids else len(ids), question

    def _answers(self, file: str, text: str) -> Iterator[tuple[str, str]]:
        if file == self._exercise.queries_file:
            ids = {spec.query: id for id, spec in self._exercise.questions.items() if spec.query}
            answers = {section.label: section.text for section in sections_of(text, ids)}
        else:
            ids = self._exercise.labels_in(file)
            answers = sections(text, ids)
        return ((ids[label], answer) for label, answer in answers.items() if label in ids)


def _functions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, Function]]:
    for statement in body:
        if isinstance(statement, ast.ClassDef):
            yield from _functions(statement.body, f"{prefix}{statement.name}.")
        elif isinstance(statement, Function):
            yield prefix + statement.name, statement
