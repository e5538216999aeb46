"""Telling the students apart in a folder or zip, without being told its layout."""

import re
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import islice

from bareme.i18n import _
from bareme.intake import platforms
from bareme.intake.archives import open_zip
from bareme.intake.capytale import capytale
from bareme.intake.inventory import take_inventory
from bareme.intake.matching import match_documents
from bareme.intake.names import is_clutter, is_handout, key, listed, shown, split_format, words
from bareme.intake.nodes import Node, Unreadable
from bareme.intake.slots import Expectations, Slot
from bareme.intake.students import Claim
from bareme.report import Note, Student

_MOST_WRAPPERS = 5
_SAMPLE = 20
_CLASS_NAME = re.compile(r"submissions|rendus|copies|export|class|classe|eleves|students")
_PART_WORD = re.compile(
    r"v|version|old|new|ancien(ne)?|nouve(au|lle)|finale?|copie|copy|backup|sauvegarde|essai|draft"
    r"|brouillon|src|code|main|tests?|tp|td|dm|ex|exo|exercice|exercise|question|devoir|projec?t"
)
_TEACHERS_WORD = re.compile(
    r"corriges?|correction|solutions?|reference|template|modele|bareme|cours|notes|liste?|annexe"
    r"|conftest|init|check|noxfile|setup|rapport"
)


class Layout:
    """`claims` are the students; `notes` name the layout and whatever was left out."""

    def __init__(self, root: Node, expected: Expectations, stack: ExitStack) -> None:
        self.expected, self.stack = expected, stack
        self.claims: list[Claim] = []
        self.notes: list[Note] = []
        self.strays: list[Node] = []
        self.clutter: list[str] = []
        layout = self._recognise(root, 0)
        self.notes.insert(0, Note("layout", _("Layout: {layout}.").format(layout=layout)))
        self._note_what_is_left()

    def _recognise(self, folder: Node, depth: int) -> str:
        nodes, clutter = _listing(folder)
        self.clutter += clutter
        for name, split in (("Moodle", platforms.moodle), ("Canvas", platforms.canvas)):
            if download := split(nodes):
                self.claims += download.claims
                self._by_name(download.rest, cautious=True)
                return name
        if export := capytale(nodes):
            self.claims += export.claims
            self.strays += export.attachments
            self.notes += export.notes
            return "Capytale"
        possible = [node for node in nodes if self._may_be_student(node, cautious=True)]
        if len(possible) == 1 and depth < _MOST_WRAPPERS and (inner := self._unwrap(possible[0])):
            self.strays += [node for node in nodes if node is not possible[0]]
            message = _("The class was found in {folder}.").format(folder=shown(inner.name))
            self.notes.append(Note("wrapper", message))
            return self._recognise(inner, depth + 1)
        if self._is_one_submission(nodes):
            name = folder.name.removesuffix(".zip")
            self.claims.append(Claim(Student(name, name), (folder,)))
            return _("a single submission")
        folders = sum(node.kind == "folder" for node in nodes)
        self._by_name(nodes, cautious=folders * 2 >= len(possible) > 0)
        return _("a folder, a zip or a file for each student")

    def _unwrap(self, node: Node, depth: int = 0) -> Node | None:
        """The node as a folder, if it holds a class rather than the work of the only student."""
        if not _is_container(node) or depth > _MOST_WRAPPERS:
            return None
        try:
            folder = node if node.kind == "folder" else open_zip(node, self.stack, whole_class=True)
            nodes = _listing(folder)[0]
        except Unreadable:
            return None
        if platforms.moodle(nodes) or platforms.canvas(nodes) or capytale(nodes):
            return folder
        possible = [node for node in nodes if self._may_be_student(node, cautious=False)]
        people = [node for node in possible if not self._is_part(node)]
        has_own_file = any(n.kind == "file" and self._answered(n) for n in self._expected(nodes))
        if people and not has_own_file and _CLASS_NAME.fullmatch(key(split_format(node.name)[0])):
            return folder
        if len(possible) == 1 and not has_own_file:
            return folder if self._unwrap(possible[0], depth + 1) else None
        # One student answers each exercise once, give or take a draft; a class does so many times.
        is_class = self._repeats(people) > 1 + has_own_file or self._repeats(possible) > 4
        return folder if is_class else None

    def _is_one_submission(self, nodes: list[Node]) -> bool:
        """The source has the course's own names at its top, as reference/ does."""
        ids = {exercise.id for exercise in self.expected.exercises}
        own = [node for node in self._expected(nodes) if node.kind == "file"]
        folders = [node for node in nodes if _is_container(node)]
        if not own and not any(node.name in ids for node in folders):
            return False
        others = [n for n in nodes if n not in own and n.name not in ids and n.name != "graders"]
        return not any(self._answered(node) for node in others[:_SAMPLE])

    def _by_name(self, nodes: list[Node], cautious: bool) -> None:
        """Each name is a student. `cautious`: students do not come as loose files here, so such a
        file must prove to be work."""
        groups: dict[str, list[Node]] = {}
        for node in nodes:
            if not self._may_be_student(node, cautious):
                self.strays.append(node)
            elif node.kind == "folder" and node.name in groups:  # the same letters, stored two ways
                self.claims.append(Claim(Student(node.name, node.name), (node,)))
            else:
                stem = node.name if node.kind == "folder" else split_format(node.name)[0]
                groups.setdefault(stem, []).append(node)
        for node in [n for n in self.strays if split_format(n.name)[0] in groups and n in nodes]:
            groups[split_format(node.name)[0]].append(node)  # alice.md, beside alice.py
            self.strays.remove(node)
        for name, members in self._joined(groups).items():
            self.claims.append(Claim(Student(name, name), tuple(members)))

    def _joined(self, groups: dict[str, list[Node]]) -> dict[str, list[Node]]:
        """alice_partie.py and alice_udice.py are one student."""
        stems = "|".join(re.escape(slot.stem) for slot in self.expected.slots)
        affix = re.compile(rf"[-_ .]+(?:{stems})$|^(?:{stems})[-_ .]+(?=\D)", re.IGNORECASE)
        joined: dict[str, list[Node]] = {}
        for name, members in groups.items():
            is_loose = all(node.kind == "file" for node in members)
            joined.setdefault(affix.sub("", name, 1) if is_loose else name, []).extend(members)
        return joined if len(joined) < len(groups) else groups

    def _may_be_student(self, node: Node, cautious: bool) -> bool:
        if node.kind == "folder":
            return not _is_tooling(node)
        stem, format = split_format(node.name)
        if node.kind == "link":
            return "/" not in node.name and not is_handout(stem)
        if node.name.casefold() in self.expected.support or self._is_teachers_name(stem):
            return False
        if format in ("zip", "archive"):
            return True
        if self.expected.named_by(node.name) or format is None:
            return False
        if cautious or format in ("markdown", "text"):
            return bool(self._answered(node))
        return True

    def _is_teachers_name(self, stem: str) -> bool:
        rest = [w for w in words(stem) if w.isalpha() and w not in self.expected.vocabulary]
        rest = [word for word in rest if not _PART_WORD.fullmatch(word)]
        return is_handout(stem) or (bool(rest) and all(map(_TEACHERS_WORD.fullmatch, rest)))

    def _is_part(self, node: Node) -> bool:
        """Named like a part or a version of someone's work, not like a person."""
        stem = split_format(node.name)[0]
        letters = [word for word in words(stem) if word.isalpha()]
        known = all(w in self.expected.vocabulary or _PART_WORD.fullmatch(w) for w in letters)
        return len(stem) == 1 or (known and bool(letters))

    def _expected(self, nodes: list[Node]) -> list[Node]:
        return [node for node in nodes if self.expected.named_by(node.name)]

    def _answered(self, node: Node) -> list[Slot]:
        matches = match_documents(take_inventory([node], self.expected), self.expected)
        return [
            slot
            for slot, match in matches.items()
            if match.candidates or (match.untouched and _is_container(node))
        ]

    def _repeats(self, nodes: list[Node]) -> int:
        counts = Counter(slot for node in nodes[:_SAMPLE] for slot in self._answered(node))
        return max(counts.values(), default=0)

    def _note_what_is_left(self) -> None:
        suspects = [node for node in self.strays if self._may_be_work(node)]
        if suspects:
            message = _(
                "Not taken for a student, though it may be someone's work: {files}. If it is, put "
                "it in a folder with the student's name."
            )
            names = listed((node.name for node in suspects), 100)
            self.notes.append(Note("stray-work", message.format(files=names), attention=True))
        if names := listed({n.name for n in self.strays} - {n.name for n in suspects}, 100):
            message = _("Not taken for a student: {files}.").format(files=names)
            self.notes.append(Note("attachments", message))
        if self.clutter:
            message = _("Ignored: {files}.").format(files=listed(self.clutter))
            self.notes.append(Note("clutter", message))

    def _may_be_work(self, node: Node) -> bool:
        stem, format = split_format(node.name)
        if self._is_teachers_name(stem) or node.name.casefold() in self.expected.support:
            return False
        return format == "document" or node.kind == "link" or bool(self._answered(node))


def _listing(folder: Node) -> tuple[list[Node], list[str]]:
    nodes = sorted(folder.children(), key=lambda node: (node.name, node.respelt))
    clutter = [node.name for node in nodes if is_clutter(node.name)]
    worth_a_note = [name for name in clutter if not name.startswith(".git")]
    return [node for node in nodes if not is_clutter(node.name)], worth_a_note


def _is_container(node: Node) -> bool:
    return node.kind == "folder" or (node.kind == "file" and split_format(node.name)[1] == "zip")


def _is_tooling(folder: Node) -> bool:
    """A virtual environment, or the output of an earlier run."""
    mark = {"venv": "pyvenv.cfg", "env": "pyvenv.cfg", "reports": "summary.json"}.get(folder.name)
    with suppress(Unreadable):
        return bool(mark) and any(child.name == mark for child in islice(folder.children(), 100))
    return False
