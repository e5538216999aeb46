"""Keeping the titles and the points that students read in step with the settings."""

import re
from functools import partial

from bareme.course.loading import ExerciseFiles
from bareme.exercises.editing.texts import everywhere, in_statements, in_templates
from bareme.exercises.importers.questions import STATED_POINTS, stated_points
from bareme.model.display import show_number
from bareme.model.exercise import Exercise
from bareme.source_text.rewriting import lines_of_definition
from bareme.support.i18n import language, ngettext


def with_heading(files: ExerciseFiles, old: str, new: str) -> ExerciseFiles:
    """Retitles the headings that are the old title, or that end with it after a label."""
    heading = re.compile(rf"(?m)^(#+ +(?:[^\n:]*: )?){re.escape(old)}[ \t]*$")
    return everywhere(files, partial(heading.sub, lambda found: found[1] + new)) if old else files


def with_points(
    files: ExerciseFiles, exercise: Exercise, defines: list[str], old: float, new: float
) -> ExerciseFiles:
    """Restates `(2 points)` in the comment, docstring or section of what a question `defines`."""

    def restated(text: str) -> str:
        is_singular = new == 1 or (new < 2 and language() == "fr")
        words = ngettext("({points} point)", "({points} points)", 1 if is_singular else 2)
        stated = words.format(points=show_number(new))
        return STATED_POINTS.sub(lambda m: stated if stated_points(m[0]) == old else m[0], text)

    def in_code(name: str, text: str) -> str:
        if not (place := lines_of_definition(text, name)):
            return text
        lines, start = text.split("\n"), place.start
        while start and (lines[start - 1].lstrip().startswith("#") or not lines[start - 1].strip()):
            start -= 1
        lines[start : place.stop] = map(restated, lines[start : place.stop])
        return "\n".join(lines)

    if old == new:
        return files
    for _file, name in map(exercise.split_defined, defines):
        word = re.escape(name.rpartition(".")[2])
        section = re.compile(rf"(?m)^#+ .*\b{word}\b.*\n(?:(?!#+ ).*\n)*")
        files = in_statements(files, partial(section.sub, lambda found: restated(found[0])))
        files = in_templates(files, partial(in_code, name))
    return files
