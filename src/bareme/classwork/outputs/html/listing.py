"""A student's files as numbered lines, with those that the feedback points at marked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from markupsafe import Markup, escape

from bareme.classwork.outputs.html.anchors import line_anchor, names_a_definition
from bareme.classwork.outputs.html.templating import prose
from bareme.model.report import ExerciseReport, Location, Report
from bareme.model.submission import SourceFile, Work
from bareme.support.i18n import _

_MOST_CHARACTERS = 60_000
_MOST_LINES = 2000
_LONGEST_LATE_LINE = 500

Painter = Callable[[str, str], list[str]]
"""From a file's name and text to the HTML of each of its lines."""

_Line = tuple[str, int | None, int]
"""A file, a notebook's cell and a line."""


@dataclass
class _Remark:
    """What is said of a line: links lead to `anchor`, and a `blamed` line is highlighted, and
    the teacher's `comments` stand under it."""

    anchor: str
    blamed: bool = False
    comments: list[str] = field(default_factory=list)


def plain(_name: str, text: str) -> list[str]:
    return str(escape(text)).split("\n")


class Listing:
    """Shows the files of one exercise, with what a report says of their lines."""

    def __init__(self, report: Report, exercise: ExerciseReport, paint: Painter = plain) -> None:
        self._exercise, self._paint = exercise.id, paint
        self._remarks: dict[_Line, _Remark] = {}
        for question in exercise.questions:
            for check in question.checks:
                if check.feedback and (location := check.feedback.location):
                    self._remark(location).blamed |= not names_a_definition(location)
            for comment in question.line_comments:
                if not comment.detached:
                    self._remark(comment.location).comments.append(comment.text)
        for note in report.notes:
            if note.location and note.exercise == exercise.id:
                self._remark(note.location).blamed = True

    def work(self, work: Work) -> Markup:
        sources = {(source.origin, source.text): source for source in work.files.values()}
        parts = [str(self.file(source)) for source in sources.values()]
        parts += [_paragraph("warning", cause) for cause in work.doubts.values()]
        return Markup("".join(parts) or _paragraph("quiet", _("No file handed in.")))

    def file(self, source: SourceFile) -> Markup:
        """One file as HTML. A long one is cut, but for the lines of which something is said."""
        text = source.text.rstrip()
        lines = text.split("\n")
        start = "\n".join(text[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES])
        painted = self._paint(source.origin, start)
        parts = [f'<figure class="file"><figcaption>{escape(source.origin)}</figcaption>']
        for cell, first, end in _blocks(source, len(lines)):
            rows = []
            for index in range(first, end):
                number = index - first + 1
                remark = self._remarks.get((source.origin, cell, number))
                if index < len(painted):
                    rows.append(_row(number, painted[index], remark))
                elif remark:
                    rows.append(_row(number, escape(lines[index][:_LONGEST_LATE_LINE]), remark))
            if rows and cell is not None:
                parts.append(_paragraph("quiet", _("Cell {cell}").format(cell=cell)))
            if rows:
                where = "" if cell is None else f' data-cell="{cell}"'
                parts.append(f'<div class="lines"{where}>' + "\n".join(rows) + "</div>")
        if len(start) < len(text):
            parts.append(_paragraph("warning", _("The rest of this file is not shown.")))
        return Markup("".join(parts) + "</figure>")

    def _remark(self, location: Location) -> _Remark:
        line = (location.file, location.cell, location.line)
        if line not in self._remarks:
            self._remarks[line] = _Remark(line_anchor(self._exercise, location))
        return self._remarks[line]


def _blocks(source: SourceFile, length: int) -> Iterator[tuple[int | None, int, int]]:
    """Each cell of a notebook, or the whole of another file, with its range of line indexes."""
    cells: list[tuple[int, int | None]] = [*source.cells] or [(1, None)]
    ends = [first - 1 for first, _cell in cells[1:]] + [length]
    for (first, cell), end in zip(cells, ends, strict=True):
        yield cell, first - 1, min(end, length)


def _row(number: int, html: str, remark: _Remark | None) -> str:
    if remark is None:
        return f'<div data-line="{number}">{html}</div>'
    content = f"<mark>{html}</mark>" if remark.blamed else html
    pins = (f'<p class="pin" data-pin="{escape(c)}">{prose(c)}</p>' for c in remark.comments)
    return f'<div data-line="{number}" id="{remark.anchor}">{content}</div>' + "".join(pins)


def _paragraph(kind: str, text: str) -> str:
    return f'<p class="{kind}">{prose(text)}</p>'
