"""Moodle and Canvas, which put who the student is in the names of files."""

import copy
import re

from bareme.classwork.intake.hand_ins import Download, HandIn
from bareme.classwork.intake.names import holds_code, is_clutter, shown, split_format
from bareme.classwork.intake.nodes import Node
from bareme.model.notes import NoteKind
from bareme.model.report import Student
from bareme.support.i18n import _

_MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_([a-z0-9]+)(?:_(.*))?", re.DOTALL)
_CANVAS = re.compile(
    r"(?:(?P<name>.+?)_)??(?P<late>LATE_|late_)?(?P<user>\d+|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<upload>\d{1,30})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_RESUBMISSION = re.compile(r"-\d+(?=\.\w+$)")


def moodle(nodes: list[Node]) -> Download | None:
    hand_ins: dict[str, HandIn] = {}
    rest = []
    for node in nodes:
        if not (match := _MOODLE.fullmatch(node.name)):
            rest.append(node)
            continue
        name, number, plugin, file = match.groups()
        student = Student(f"{name}_{number}" if number else name, name.replace("_", " "), number)
        hand_in = hand_ins.setdefault(student.id, HandIn(student, (), platform="Moodle"))
        node.is_typed = plugin == "onlinetext"
        if node.kind == "folder" or not file:
            hand_in.nodes += (node,)
        elif not is_clutter(file):
            hand_in.nodes += (_renamed(node, file),)
    return Download("Moodle", list(hand_ins.values()), rest) if hand_ins else None


def canvas(nodes: list[Node]) -> Download | None:
    users: dict[str, list[tuple[re.Match[str], Node]]] = {}
    rest = []
    for node in nodes:
        if node.kind != "folder" and (match := _CANVAS.fullmatch(node.name)):
            id = "_".join(filter(None, (match["name"], match["user"])))
            users.setdefault(id, []).append((match, node))
        else:
            rest.append(node)
    if not _is_canvas([match for files in users.values() for match, _node in files], rest):
        return None
    return Download("Canvas", [_canvas_hand_in(id, files) for id, files in users.items()], rest)


def _is_canvas(matches: list[re.Match[str]], rest: list[Node]) -> bool:
    """Tell Canvas's names from others with two numbers, such as tp_2026_01_ann.py."""
    one_name = len({match["name"] for match in matches}) == 1
    if one_name and len({match["upload"] for match in matches}) < len(matches):
        return False
    work = sum(split_format(match[0])[1] != "picture" for match in matches)
    return work > 0 and work >= sum(n.kind == "folder" or holds_code(n.name) for n in rest)


def _canvas_hand_in(id: str, files: list[tuple[re.Match[str], Node]]) -> HandIn:
    first, late = files[0][0], any(match["late"] for match, _node in files)
    student = Student(id, first["name"] or id, first["user"], late=late)
    hand_in = HandIn(student, (), platform="Canvas")
    if late:
        hand_in.notes += (NoteKind.LATE.note(_("Canvas marks this submission as late.")),)
    latest: dict[str, Node] = {}
    for match, node in sorted(files, key=lambda file: int(file[0]["upload"] or 0)):
        name = match["file"] or match["typed"]
        original = _RESUBMISSION.sub("", name)
        if original in latest:
            message = _("{file} was uploaded after {earlier}, and replaces it.")
            message = message.format(file=shown(name), earlier=shown(latest[original].name))
            hand_in.notes += (NoteKind.RESUBMITTED.note(message),)
        if not is_clutter(name):
            # With no ex.py before them, ex-1.py and ex-2.py may be two exercises.
            latest[original if original in latest else name] = _renamed(node, name)
    hand_in.nodes = tuple(latest.values())
    return hand_in


def _renamed(node: Node, name: str) -> Node:
    renamed = copy.copy(node)
    renamed.name = name
    return renamed
