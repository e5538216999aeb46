"""A student's files as numbered lines, with those that the feedback points at marked."""

from collections.abc import Collection

from markupsafe import Markup, escape

from bareme.i18n import _
from bareme.report import ExerciseReport, Report
from bareme.submission import SourceFile, Work

_MOST_CHARACTERS = 60_000
_MOST_LINES = 2000


def listing(report: Report, exercise: ExerciseReport, work: Work) -> Markup:
    feedback = (check.feedback for question in exercise.questions for check in question.checks)
    places = [f.location for f in feedback if f] + [note.location for note in report.notes]
    blamed = {(place.file, place.cell, place.line) for place in places if place}
    parts, shown = [], set()
    for source in work.files.values():
        if (source.origin, source.text) not in shown:
            shown.add((source.origin, source.text))
            parts.append(_file(source, blamed))
    parts += [_paragraph("warning", cause) for cause in work.doubts.values()]
    return Markup("".join(parts) or _paragraph("quiet", _("No file handed in.")))


def _file(source: SourceFile, blamed: Collection[tuple[str, int | None, int]]) -> str:
    text = source.text.rstrip()
    lines = str(escape(text[:_MOST_CHARACTERS])).split("\n")
    cut = len(text) > _MOST_CHARACTERS or len(lines) > _MOST_LINES
    del lines[_MOST_LINES:]
    parts = [f'<figure class="file"><figcaption>{escape(source.origin)}</figcaption>']
    cells: list[tuple[int, int | None]] = [*source.cells] or [(1, None)]
    ends = [first - 1 for first, _cell in cells[1:]] + [len(lines)]
    for (first, cell), end in zip(cells, ends, strict=True):
        block = lines[first - 1 : end]
        for file, blamed_cell, line in blamed:
            if (file, blamed_cell) == (source.origin, cell) and 0 < line <= len(block):
                block[line - 1] = f"<mark>{block[line - 1]}</mark>"
        if cell is not None and block:
            parts.append(_paragraph("quiet", _("Cell {cell}").format(cell=cell)))
        if block:
            parts.append("<pre><span>" + "</span>\n<span>".join(block) + "</span></pre>")
    if cut:
        parts.append(_paragraph("warning", _("The rest of this file is not shown.")))
    return "".join(parts) + "</figure>"


def _paragraph(kind: str, text: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>'
