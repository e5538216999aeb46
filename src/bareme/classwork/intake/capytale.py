"""Capytale's export, where only rapport.txt tells students from the teacher's attachments."""

import difflib
import re

from bareme.classwork.intake import limits
from bareme.classwork.intake.hand_ins import Download, HandIn
from bareme.classwork.intake.names import key, split_format
from bareme.classwork.intake.nodes import Node
from bareme.model.notes import NoteKind
from bareme.model.report import Student
from bareme.support.decoding import decode
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable

_REPORT = re.compile(r"rapport(\(\d+\))?\.txt", re.IGNORECASE)
_LINE = re.compile(r"\d+/(\d{1,9})\b[ :]*(.*)")
_STUDENT = re.compile(r"(.+?) ?(?:\(.*?\))? : ")
_NAMESAKE = re.compile(r" ?\((\d{1,4})\)$")
_MOST_GUESSES = 50


def capytale(nodes: list[Node]) -> Download | None:
    report = next(filter(_report_rows, nodes), None)
    rows = _report_rows(report) if report else []
    lines = [row[2] for row in rows]
    students = [(match[1], line) for line in lines if (match := _STUDENT.match(line[:300]))]
    if not students:
        return None
    files = _by_student([node for node in nodes if node is not report])
    surname_first = sum(key(name) in files for name, _line in students) * 2 > len(students)
    hand_ins: list[HandIn] = []
    # A copy whose export failed took no file name, so its namesakes choose first.
    for name, line in sorted(students, key=lambda student: _has_failed(student[1])):
        slug = next((k for k in _keys(name, surname_first) if files.get(k)), None)
        hand_ins.append(_hand_in(name, files[slug].pop(0)) if slug else _without_file(name, line))
        if slug and _has_failed(line):
            hand_ins[-1].doubt = _(
                "Capytale reports an error in exporting this copy. Export again."
            )
    if not any(hand_in.nodes for hand_in in hand_ins):
        return None
    _match_other_spellings(hand_ins, files)
    taken = {node for hand_in in hand_ins for node in hand_in.nodes}
    notes = []
    if failed := sum(_has_failed(line) and not _STUDENT.match(line[:300]) for line in lines):
        message = _("Copies that Capytale failed to export, unnamed: {count}. Export again.")
        notes.append(NoteKind.EXPORT_FAILED.note(message.format(count=failed)))
    rest = [node for node in nodes if node not in taken and node is not report]
    if len(rows) >= int(rows[0][1]):  # the report lists everyone that its lines count
        return Download("Capytale", hand_ins, [], rest, notes)
    return Download("Capytale", hand_ins, rest, [], notes)


def _report_rows(node: Node) -> list[re.Match[str]]:
    if node.kind != "file" or not _REPORT.fullmatch(node.name):
        return []
    try:
        text = decode(node.read(limits.TEXT_BYTES)).replace("\u00a0", " ")
    except Unreadable:
        return []
    return [match for line in text.split("\n") if (match := _LINE.match(line.strip()))]


def _has_failed(line: str) -> bool:
    return line.casefold().endswith("(erreur)")


def _stem(node: Node) -> str:
    stem, format = split_format(node.name)
    if node.kind == "folder":
        return node.name
    return stem if format else node.name.rpartition(".")[0] or node.name


def _by_student(nodes: list[Node]) -> dict[str, list[list[Node]]]:
    """For each name, the files of each namesake in the order of the export."""
    by_stem: dict[str, list[Node]] = {}
    for node in nodes:
        by_stem.setdefault(_stem(node), []).append(node)
    files: dict[str, list[list[Node]]] = {}
    for stem in sorted(by_stem, key=_namesake_number):
        files.setdefault(key(_NAMESAKE.sub("", stem)), []).append(by_stem[stem])
    return files


def _namesake_number(stem: str) -> int:
    numbered = _NAMESAKE.search(stem)
    return int(numbered[1]) if numbered else 0


def _keys(name: str, surname_first: bool) -> list[str]:
    """The keys that a student's file may have. Files put the surname first, and reports vary."""
    parts = name.split()
    turned = [key("".join(parts[cut:] + parts[:cut])) for cut in range(1, len(parts))]
    return [key(name), *turned] if surname_first else [*turned, key(name)]


def _hand_in(name: str, nodes: list[Node]) -> HandIn:
    return HandIn(Student(_stem(nodes[0]), name), tuple(nodes))


def _without_file(name: str, line: str) -> HandIn:
    student = Student("_".join(map(key, name.split())), name)
    message = _("rapport.txt lists this student, but the export has no file under that name.")
    if _has_failed(line) or re.search(r" : (rendu|corrigé)", line):
        return HandIn(student, (), doubt=message)
    return HandIn(student, (), (NoteKind.NO_FILE.note(message),))


def _match_other_spellings(hand_ins: list[HandIn], files: dict[str, list[list[Node]]]) -> None:
    """Give a file to those left without one, since Capytale may drop or respell a letter."""
    waiting = [index for index, hand_in in enumerate(hand_ins) if not hand_in.nodes]
    for index in waiting[:_MOST_GUESSES]:
        name = hand_ins[index].student.name
        free = [slug for slug, left in files.items() if left][:_MOST_GUESSES]
        near = {m for k in _keys(name, True) for m in difflib.get_close_matches(k, free, 2, 0.85)}
        if len(near) == 1 and not name.isascii():
            hand_ins[index] = _hand_in(name, files[near.pop()].pop(0))
            message = _("The file's name is only close to the name in rapport.txt.")
            hand_ins[index].notes = (NoteKind.CLOSE_NAME.note(message),)
