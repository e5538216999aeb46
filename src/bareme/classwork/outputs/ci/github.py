"""GitHub Actions: a job summary, and annotations on the student's lines."""

import os
import secrets
import sys
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

from bareme.classwork.outputs.ci import plain
from bareme.classwork.outputs.ci.changes import repository_of
from bareme.classwork.outputs.ci.escaping import for_command, for_command_property, for_summary
from bareme.classwork.outputs.feedback import explanation_of
from bareme.model.report import Location, Report
from bareme.support.i18n import _
from bareme.support.text import printable

SUMMARY_BYTES = 1_000_000  # GitHub drops a summary of more than 1 MiB
ANNOTATIONS = 10  # and shows no more than this many of each level


class GitHub:
    """Gathers reports for the job's summary and annotations. From creation to `finish`, the runner
    is told to obey no command that it reads in the log."""

    def __init__(self) -> None:
        self._rows: list[str] = []
        self._details: list[str] = []
        self._annotations: dict[str, list[list[str]]] = {"error": [], "warning": []}
        self._token = secrets.token_hex(16)
        _command(f"::stop-commands::{self._token}")

    def add(self, report: Report, root: Path) -> None:
        self._rows.append(_row(report))
        self._details.append(_details(report))
        found = list(dict.fromkeys(_annotations(report, root)))
        for level, by_student in self._annotations.items():
            by_student.append([line for kind, line in found if kind == level][:ANNOTATIONS])

    def finish(self) -> None:
        _command(f"::{self._token}::")
        for by_student in self._annotations.values():
            in_turn = filter(None, chain.from_iterable(zip_longest(*by_student)))
            for line in islice(in_turn, ANNOTATIONS):
                _command(line)
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(path, "a", encoding="utf-8", newline="\n") as summary:
                summary.write(self._summary())

    def _summary(self) -> str:
        if not self._rows:
            return _("No submission to grade.") + "\n"
        titles = (_("Student"), _("Points"), _("Exercises"))
        header = "".join(f"<th>{title}</th>" for title in titles)
        rows = _within(sorted(self._rows), SUMMARY_BYTES // 2)
        table = f"<table><tr>{header}</tr>\n{''.join(rows)}</table>\n\n"
        details = _within(sorted(self._details), SUMMARY_BYTES - len(table.encode()))
        cut = len(rows) + len(details) < 2 * len(self._rows)
        ending = _("This summary was cut short. The JSON reports hold the rest.") if cut else ""
        return f"{table}{''.join(details)}{ending}\n"


def _within(pieces: list[str], room: int) -> list[str]:
    kept = []
    for piece in pieces:
        if (size := len(piece.encode())) <= room:
            kept.append(piece)
            room -= size
    return kept


def _name(report: Report) -> str:
    return f"<code>{for_summary(plain.one_line(report.student.name))}</code>"


def _row(report: Report) -> str:
    total = plain.points(report)
    if not report.complete:
        total = _("{points} so far").format(points=total)
    exercises = "<br>".join(for_summary(f"{e.id} {plain.points(e)}") for e in report.exercises)
    return f"<tr><td>{_name(report)}</td><td>{total}</td><td>{exercises}</td></tr>\n"


def _details(report: Report) -> str:
    lines = [plain.note_text(note) for note in report.notes]
    for exercise, shown in plain.questions(report):
        lines.append(f"{plain.question_name(exercise, shown.question)}  {plain.outcome(shown)}")
        if text := plain.details(shown):
            lines.append("  " + text.replace("\n", "\n  "))
    body = for_summary("\n".join(lines))
    heading = f"{_name(report)} {plain.points(report)}"
    return f"<details><summary>{heading}</summary><pre>{body}</pre></details>\n\n"


def _annotations(report: Report, root: Path) -> Iterator[tuple[str, str]]:
    """Each annotation with its level: errors cost points, warnings do not."""

    def annotation(level: str, title: str, text: str, where: Location | None) -> tuple[str, str]:
        properties = {**_position(where, root), "title": plain.one_line(title)}
        listed = ",".join(f"{key}={for_command_property(v)}" for key, v in properties.items())
        return level, f"::{level} {listed}::{for_command(text)}"

    student = report.student.name
    for note in report.notes:
        if note.location or note.attention:
            yield annotation("warning", student, plain.note_text(note), note.location)
    for exercise, question in report.questions():
        for check in question.checks:
            if check.failed and check.feedback and not check.feedback.same_as:
                level = "error" if check.weight and not check.draft else "warning"
                title = f"{student} – {exercise.id}.{question.id} – {check.title}"
                text = plain.explained(explanation_of(check.feedback))
                yield annotation(level, title, text, check.feedback.location)


def _position(location: Location | None, root: Path) -> dict[str, str]:
    """The file from the top of its repository. A file inside an archive has no such name."""
    if location is None:
        return {}
    root = root.resolve()
    path = root if root.is_file() and root.name == location.file else root / location.file
    top = repository_of(root) or Path.cwd().resolve()
    if not (os.path.isfile(path) and path.is_relative_to(top)):
        return {}
    line = location.line if location.cell is None else 1  # a cell's lines are not the file's
    return {"file": printable(path.relative_to(top).as_posix()), "line": str(line)}


def _command(line: str) -> None:
    sys.stderr.flush()
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding), flush=True)
