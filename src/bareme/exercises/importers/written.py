"""A notebook's questions that are answered in words, each under the heading that finds it."""

import re
from collections.abc import Iterable, Sequence

from bareme.exercises.importers.language import for_students
from bareme.exercises.importers.sketch import Sketch, free_id, id_from
from bareme.model.definition import AnswerSpec, QuestionSpec
from bareme.source_text.notebooks import Cell
from bareme.source_text.sections import sections
from bareme.support.i18n import _

_HEADING = re.compile(r"(?m)^ {0,3}(?:#+[ *_]*|\*\*)(\w[^:*(\[\n]*?)[ .]*(?:[:*(\[].*)?$")
_NUMBERED = re.compile(r"(?i)^(?:question|partie|part|q)[ .]*(?=\d|\b\w)")


def invitation() -> str:
    with for_students():
        return _("*Write your answer here.*")


def rubric_from(solution: str) -> str:
    return solution.strip() or _("Read the student's notebook.")


def prose_in(cells: Iterable[Cell]) -> str:
    return "\n\n".join(cell.source for cell in cells if cell.kind == "markdown") + "\n"


class Headings:
    """Follows a notebook from the top down, and names its questions after their headings."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch
        self._heading = ""
        self._last_written: QuestionSpec | None = None

    def see(self, prompt: str) -> bool:
        """Follows a text, and tells whether it has a heading."""
        headings = _HEADING.findall(prompt)
        self._heading = headings[-1] if headings else self._heading
        return bool(headings)

    def id_for(self, wanted: str) -> str:
        id = re.sub(r"\W+", "_", wanted or id_from(self._heading)).strip("_") or "question"
        return free_id(id, self._sketch.definition.questions)

    def add_written(
        self, id: str, points: float | None, rubric: str, above: Sequence[Cell]
    ) -> list[Cell]:
        """Adds a written question, and gives the heading to put above its answer if none would find
        it. An answer with no heading of its own joins the one above, since it is read with it."""
        label = self._label(prose_in(above))
        if not label and (same := self._last_written):
            same.points = (same.points or 0) + (1 if points is None else points)
            same.rubric = f"{same.rubric}\n\n{rubric_from(rubric)}"
            return []
        id, (file,) = self.id_for(id), self._sketch.definition.files
        answer = AnswerSpec(file, label or id)
        question = QuestionSpec(points=points, rubric=rubric_from(rubric), answer=answer)
        self._sketch.add_question(id, question)
        self._last_written, self._heading = question, ""
        return [] if label else [Cell(0, "markdown", f"### {id}", {}, [])]

    def _label(self, prose: str) -> str:
        """The label that finds the answer, such as `C` under the heading `Part C`. Empty if an
        earlier heading could be taken for it."""
        label = _NUMBERED.sub("", self._heading)
        before = prose.rpartition(self._heading)[0] if label else ""
        is_found = label and sections(prose, [label], lists=False)
        return label if is_found and not sections(before, [label], lists=False) else ""
