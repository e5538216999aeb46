"""The answers in words that a plain notebook holds, or leaves a place for."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bareme.exercises.importers import markers
from bareme.exercises.importers.questions import stated_points
from bareme.exercises.importers.sketch import Sketch
from bareme.exercises.importers.written import Headings, invitation, prose_in
from bareme.source_text.notebooks import Cell
from bareme.source_text.sections import sections
from bareme.support.i18n import _

_DECORATION = r"(?:[ \t>#*_]|</?\w+[^>\n]*>)*"
_ANNOUNCEMENT = re.compile(
    rf"(?im)^{_DECORATION}(?:(?P<answer>r[ée]ponses?|answers?)|solutions?|correction|corrig[ée])"
    rf"(?: +\d+\w?)?{_DECORATION}(?:[:.\u00a0]+{_DECORATION}|(?<=[*_>])|$)"
)
_PLACE = re.compile(
    r"(?im)^\W*(?:(?:[ée]cri\w+|r[ée]dige\w*|write|type|tape\w*) +)?"
    r"(?:(?:votre|ta|your) +(?:r[ée]ponse|answer)(?: +(?:ici|here))?|r[ée]pond\w+ +ici)"
    r"(?:, replacing this text)?[\W_]*$"
)
_EDGE = Cell(0, "raw", "", {}, [])
_HOLDS_CODE = re.compile(r"(?m)^\W*(def|class) +\w|^```\w*py")


def split(cells: Sequence[Cell], starter: Sequence[Cell]) -> tuple[list[Cell], dict[int, str]]:
    """The cells as students get them, and the teacher's answers by the number of their cell."""
    prompts = {above.source.strip() for above, cell in pairwise(starter) if _is_a_place(cell)}
    blanked, answers = [], {}
    for above, cell, below in zip([_EDGE, *cells], cells, [*cells[1:], _EDGE], strict=False):
        if cell.kind != "code":
            is_in_a_place = above is not _EDGE and above.source.strip() in prompts
            prompt, answer = _split(cell.source, above, below, is_in_a_place)
            if answer is not None:
                answers[cell.number] = answer.strip()
            cell = cell._replace(source=prompt)
        if cell.source.strip() or cell.kind == "code":
            blanked.append(cell)
    return blanked, answers


def _is_a_place(cell: Cell) -> bool:
    words = _ANNOUNCEMENT.sub("", _PLACE.sub("", cell.source))
    return cell.kind == "markdown" and not re.search(r"[^\W_]", words) and "---" not in words


def _split(text: str, above: Cell, below: Cell, is_in_a_place: bool) -> tuple[str, str | None]:
    """What students get of the text, and the answer if it holds one or asks for one."""
    if markers.has_a_region(text):
        marked = markers.solution_lines(text)
        lines = (line for number, line in enumerate(text.split("\n"), 1) if number in marked)
        answer = "\n".join(line for line in lines if "SOLUTION" not in line.upper().split())
        if _HOLDS_CODE.search(answer):
            return markers.without_solutions(text, "…"), None
        return markers.without_solutions(text, invitation()), answer
    announcements = (f for f in _ANNOUNCEMENT.finditer(text) if not _is_a_title(f, above))
    if found := next(announcements, None):
        prompt, answer = text[: found.start()], text[found.end() :]
        asking = prompt if prompt.strip() or above.kind == "code" else above.source
        if below.kind == "code":  # "Solution", or "Answer:" alone, may only introduce that code
            is_asked = bool(found["answer"] and answer.strip())
        else:
            is_asked = bool(found["answer"] or ("?" in asking and answer.strip()))
        if (is_asked or is_in_a_place) and not _HOLDS_CODE.search(answer):
            return prompt + invitation(), _PLACE.sub("", answer)
        return prompt.rstrip(), None
    place = _PLACE.search(text)
    if place and not (below.kind == "code" and place[0].strip("*_ ").endswith(":")):
        return text, ""
    return (invitation(), text) if is_in_a_place else (text, None)


def _is_a_title(announcement: re.Match[str], above: Cell) -> bool:
    """Whether the word only titles the notebook or a part of it, as "# Correction" at the very top
    or "## Correction: exercise 2" do."""
    if announcement["answer"]:
        return False
    rest_of_line = announcement.string[announcement.end() :].partition("\n")[0]
    is_a_heading = announcement[0].lstrip().startswith("#") and bool(rest_of_line.strip())
    return is_a_heading or (above is _EDGE and announcement.start() == 0)


def with_questions(
    sketch: Sketch, cells: Sequence[Cell], answers: dict[int, str]
) -> Iterator[Cell]:
    """Gives the sketch a question for each answer. Yields the cells, and the headings that these
    questions need."""
    headings, prompt = Headings(sketch), ""
    for rank, cell in enumerate(cells):
        if cell.kind == "markdown":
            prompt = cell.source if headings.see(cell.source) else f"{prompt}\n{cell.source}"
        if cell.number not in answers:
            yield cell
            continue
        before, points = set(sketch.definition.questions), stated_points(prompt)
        yield from headings.add_written("", points, answers[cell.number], cells[: rank + 1])
        added = [id for id in sketch.definition.questions if id not in before]
        message = _("{question} is answered in words: you will mark it by hand.")
        sketch.guesses += (message.format(question=id) for id in added)
        prompt = ""
        yield cell


def add_under(
    starter: Sequence[Cell], sketch: Sketch, cells: Sequence[Cell], answers: dict[int, str]
) -> None:
    """Adds the written questions for students who had a `starter`, to which no heading can be
    added. Where none of its own finds the answer, the teacher reads the whole notebook."""
    if not starter:
        return
    list(with_questions(sketch, cells, answers))
    prose = prose_in(starter)
    for question in sketch.definition.questions.values():
        if question.answer and not sections(prose, [question.answer.label], lists=False):
            question.answer = None
