"""Telling the students apart in a folder or zip, without being told its layout."""

import re
from contextlib import ExitStack
from functools import cached_property
from itertools import islice

from bareme.classwork.intake import limits, platforms
from bareme.classwork.intake.archives import ZipFolder, is_saved_template, open_archive
from bareme.classwork.intake.capytale import capytale
from bareme.classwork.intake.classrooms import classroom50, github_classroom
from bareme.classwork.intake.hand_ins import Download, HandIn
from bareme.classwork.intake.names import holds_code, is_clutter, key, listed, shown, split_format
from bareme.classwork.intake.nodes import Node
from bareme.classwork.intake.roles import SAMPLE, Roles, is_container
from bareme.classwork.intake.slots import Expectations
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Student
from bareme.support.errors import UserError
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable

_MOST_WRAPPERS = 5
_MOST_VERSIONS = 4
_CLASS_NAME = re.compile(r"submissions|rendus|copies|export|class|classe|eleves|students")


class ClassLayout:
    """The students of a source, with notes that name its layout and whatever was left out."""

    def __init__(self, root: Node, expected: Expectations, stack: ExitStack) -> None:
        self.expected, self.roles, self.stack = expected, Roles(expected), stack
        self.hand_ins: list[HandIn] = []
        self.notes: list[Note] = []
        self.strays: list[Node] = []
        self.clutter: list[str] = []
        layout = self._recognise(root, 0)
        self.notes.insert(0, NoteKind.LAYOUT.note(_("Layout: {layout}.").format(layout=layout)))
        self._note_what_is_left()

    def _recognise(self, folder: Node, depth: int) -> str:
        nodes, clutter = _listing(folder)
        self.clutter += clutter
        if _is_from_the_site(folder):
            return self._as_one_submission(folder)
        if download := _download(nodes):
            self.hand_ins += download.hand_ins
            self.strays += download.attachments
            self.notes += download.notes
            self._by_name(download.rest, cautious=True)
            return download.platform
        if clones := classroom50(folder.name, nodes):
            self._by_name(clones.nodes, cautious=True)
            clones.name_students(self.hand_ins)
            return "Classroom 50"
        possible = list(islice((n for n in nodes if self.roles.may_be_student(n, True)), 2))
        if len(possible) == 1 and depth < _MOST_WRAPPERS and (inner := self._unwrap(possible[0])):
            self.strays += [node for node in nodes if node is not possible[0]]
            message = _("The class was found in {folder}.").format(folder=shown(inner.name))
            self.notes.append(NoteKind.WRAPPER.note(message))
            return self._recognise(inner, depth + 1)
        if self._is_one_submission(nodes):
            return self._as_one_submission(folder)
        folders = sum(node.kind == "folder" for node in nodes)
        loose = sum(holds_code(node.name) for node in nodes)
        self._by_name(nodes, cautious=folders > 0 and folders >= loose)
        if clones := github_classroom(folder.name, [h.student.id for h in self.hand_ins]):
            clones.name_students(self.hand_ins)
            return "GitHub Classroom"
        return _("a folder, a zip or a file for each student")

    def _as_one_submission(self, folder: Node) -> str:
        stem, format = split_format(folder.name)
        name = stem if format == "archive" else folder.name
        self.hand_ins.append(HandIn(Student(name, name), (folder,)))
        return _("a single submission")

    def _unwrap(self, node: Node, depth: int = 0) -> Node | None:
        """The node as a folder, if it holds a class rather than the work of the only student."""
        if not is_container(node) or depth > _MOST_WRAPPERS:
            return None
        folder = node
        try:
            if node.kind == "file":
                folder = open_archive(node, self.stack, whole_class=True)
            nodes = _listing(folder)[0]
        except Unreadable:
            return None
        if _is_from_the_site(folder):
            return None
        if github_classroom(node.name, [inner.name for inner in nodes]):
            return folder
        if _download(nodes) or classroom50(node.name, nodes):
            return folder
        roles = self.roles
        possible = [node for node in nodes if roles.may_be_student(node, cautious=False)]
        people = [node for node in possible if not roles.is_part(node)]
        has_own_file = any(map(roles.answered, self._with_expected_names(nodes)))
        if people and not has_own_file and _CLASS_NAME.fullmatch(key(split_format(node.name)[0])):
            return folder
        if self._has_a_folder_an_exercise(nodes) and len(nodes) > 1:
            return None
        if len(possible) == 1 and not has_own_file:
            return folder if self._unwrap(possible[0], depth + 1) else None
        # One student answers each exercise once, give or take a draft; a class does so many times.
        if roles.repeats(people) > 1 + has_own_file or roles.repeats(possible) > _MOST_VERSIONS:
            return folder
        return None

    def _is_one_submission(self, nodes: list[Node]) -> bool:
        """Whether the source has the course's own names at its top, as reference/ does."""
        if self._has_a_folder_an_exercise(nodes):
            return True
        own = {*self._with_expected_names(nodes), *self._with_exercise_ids(nodes)}
        if not own:
            return False
        others = [n for n in nodes if n not in own and self.roles.may_be_student(n, False)]
        if not any(map(self.roles.answered, own)):
            return not others
        return len(others) < SAMPLE and not any(map(self.roles.answered, others))

    def _has_a_folder_an_exercise(self, nodes: list[Node]) -> bool:
        """Whether these are one student's exercises, of which the course may have only some."""
        own = [node for node in self._with_exercise_ids(nodes) if node.kind == "folder"]
        others = [node for node in nodes if node not in own]
        if len(others) >= SAMPLE or not any(map(self.roles.answered, own)):
            return False
        return all(n.kind == "folder" and not self.roles.shows_an_answer(n) for n in others)

    def _with_exercise_ids(self, nodes: list[Node]) -> list[Node]:
        ids = {exercise.id for exercise in self.expected.exercises}
        return [node for node in nodes if node.name in ids]

    def _with_expected_names(self, nodes: list[Node]) -> list[Node]:
        return [n for n in nodes if not is_container(n) and self.expected.named_by(n.name)]

    def _by_name(self, nodes: list[Node], cautious: bool) -> None:
        """Take each name for a student. With `cautious`, a loose file must show an answer first."""
        groups: dict[str, list[Node]] = {}
        rest = []
        for node in nodes:
            if not self.roles.may_be_student(node, cautious):
                rest.append(node)
            elif node.kind == "folder" and node.name in groups:  # the same letters, stored two ways
                self.hand_ins.append(HandIn(Student(node.name, node.name), (node,)))
            else:
                stem = node.name if node.kind == "folder" else _stem(node.name)
                groups.setdefault(stem, []).append(node)
        for node in rest:  # alice.txt goes with alice.py
            groups.get(split_format(node.name)[0], self.strays).append(node)
        for id, members in self._joined(groups).items():
            name = self._without_affix(id, members)
            self.hand_ins.append(HandIn(Student(id, name or id), tuple(members)))

    def _without_affix(self, name: str, members: list[Node]) -> str:
        is_loose = all(node.kind == "file" for node in members)
        return self._affix.sub("", name, 1) if is_loose else name

    @cached_property
    def _affix(self) -> re.Pattern[str]:
        """An expected file's name, before or after a student's: `udice - Ann Lee`."""
        stems = "|".join(re.escape(slot.stem) for slot in self.expected.slots)
        return re.compile(rf"[-_ .]+(?:{stems})$|^(?:{stems})[-_ .]+(?=\D)", re.IGNORECASE)

    def _joined(self, groups: dict[str, list[Node]]) -> dict[str, list[Node]]:
        """Join the loose files of one student, such as alice_partie.py and alice_udice.py."""
        joined: dict[str, list[Node]] = {}
        for name, members in groups.items():
            joined.setdefault(self._without_affix(name, members), []).extend(members)
        return joined if len(joined) < len(groups) else groups

    def _note_what_is_left(self) -> None:
        suspects = [node for node in self.strays if self.roles.may_be_work(node)]
        if suspects:
            message = _(
                "Not taken for a student, though it may be someone's work: {files}. If it is, put "
                "it in a folder with the student's name."
            )
            names = listed((node.name for node in suspects), 100)
            self.notes.append(NoteKind.STRAY_WORK.note(message.format(files=names)))
        if names := listed({n.name for n in self.strays} - {n.name for n in suspects}, 100):
            message = _("Not taken for a student: {files}.").format(files=names)
            self.notes.append(NoteKind.ATTACHMENTS.note(message))
        if self.clutter:
            message = _("Ignored: {files}.").format(files=listed(self.clutter))
            self.notes.append(NoteKind.CLUTTER.note(message))


def _download(nodes: list[Node]) -> Download | None:
    return platforms.moodle(nodes) or platforms.canvas(nodes) or capytale(nodes)


def _stem(name: str) -> str:
    return re.sub(r"(?i)\.sql$", "", split_format(name)[0])


def _listing(folder: Node) -> tuple[list[Node], list[str]]:
    """What a class's folder holds, then the names of the clutter that is worth a note."""
    nodes = list(islice(folder.children(), limits.CLASS_ITEMS + 1))
    if len(nodes) > limits.CLASS_ITEMS:
        message = _(
            "{folder} holds more than {count} files and folders side by side, which is the limit "
            "for one class. Split it, and grade each part with its own --out."
        )
        raise UserError(message.format(folder=shown(folder.name), count=limits.CLASS_ITEMS))
    nodes.sort(key=lambda node: (node.name, node.respelt))
    clutter = [node.name for node in nodes if is_clutter(node.name)]
    worth_a_note = [name for name in clutter if not name.startswith(".git")]
    return [node for node in nodes if not is_clutter(node.name)], worth_a_note


def _is_from_the_site(folder: Node) -> bool:
    """Whether this is a zip that one student saved on the students' site, a folder an exercise."""
    return isinstance(folder, ZipFolder) and any(map(is_saved_template, folder.members))
