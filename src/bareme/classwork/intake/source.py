"""Opening what the user points at: a class, or one submission."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bareme.classwork.intake.archives import open_archive
from bareme.classwork.intake.hand_ins import HandIn, recognise_teams, settle_ids
from bareme.classwork.intake.names import split_format
from bareme.classwork.intake.nodes import DiskNode, Node
from bareme.classwork.intake.papers import Papers
from bareme.classwork.intake.reader import read_hand_in
from bareme.classwork.intake.slots import Expectations
from bareme.model.exercise import Exercise
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Student
from bareme.model.submission import Submission
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable


@dataclass(eq=False, slots=True)
class UnreadSubmission:
    """A student of the class, whose files are not read until they are asked for."""

    _hand_in: HandIn
    _papers: Papers
    _source: Path

    @property
    def student(self) -> Student:
        return self._hand_in.student

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self._hand_in.nodes

    @property
    def folder(self) -> str:
        """The name of what holds this work on disk, directly under the source.

        It is empty when the source is a zip, or is itself the submission.
        """
        return next(iter(self.names_on_disk()), "")

    def names_on_disk(self) -> list[str]:
        """Like `folder`, for a student who may have several loose files."""
        paths = (Path(node.path) for node in self._hand_in.nodes if isinstance(node, DiskNode))
        inside = (path for path in paths if path.is_relative_to(self._source))
        return [name for path in inside for name in path.relative_to(self._source).parts[:1]]

    @property
    def added_work(self) -> str:
        """The folder of this student's work, if the teacher added it."""
        if not any(note.code == NoteKind.ADDED.code for note in self._hand_in.notes):
            return ""
        return next(node.path for node in self.nodes if isinstance(node, DiskNode))

    def read(self, picks: Mapping[str, int] | None = None) -> Submission:
        """Read the files. Bad content becomes doubts and notes, never an exception.

        Call this while the Intake is open, and in the process that opened it. `picks` are the
        teacher's, by `Choice.key`.
        """
        return read_hand_in(self._hand_in, self._papers, picks or {})


@dataclass(eq=False)
class Intake:
    """The students in the order of their ids, and notes on the class as a whole."""

    entries: list[UnreadSubmission]
    notes: list[Note]
    _open_files: ExitStack

    @property
    def platform(self) -> str:
        """Where the submissions were downloaded from, if that shows."""
        return next(filter(None, (entry._hand_in.platform for entry in self.entries)), "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._open_files.close()


def find_submissions(
    source: Path,
    exercises: Sequence[Exercise],
    ignore: Sequence[Path] = (),
    roster: Path | None = None,
    late: Mapping[str, Path] | None = None,
    selected: Collection[str] = (),
) -> Intake:
    """Find the students of a folder or an archive, for a course of these `exercises`.

    `ignore` holds folders that are not students. `roster` is the class list, which gives students
    their names and splits teams into their members. `late` gives folders of work to add, by
    student. `selected` are the ids of the exercises that are being graded, if not all: this settles
    which paper of an exam a file answers.
    """
    # `check` starts faster without these.
    from bareme.classwork.intake.class_list import apply_class_list
    from bareme.classwork.intake.latecomers import with_latecomers
    from bareme.classwork.intake.layouts import ClassLayout
    from bareme.classwork.results.spreadsheets.roster import read_roster

    hidden = [*ignore, roster] if roster else ignore
    root: Node = _node(source, frozenset(str(path.resolve()) for path in hidden))
    expected = Expectations(exercises)
    with ExitStack() as stack:
        try:
            if root.kind == "file":
                root = _open_class(root, source, stack)
            layout = ClassLayout(root, expected, stack)
        except Unreadable as cause:
            message = _("{file} was not read: {cause}.")
            raise UserError(message.format(file=source, cause=cause)) from None
        if not layout.hand_ins:
            message = _("No submission in {source}. It needs a folder, a zip or a file a student.")
            details = [note.message for note in layout.notes[1:]]
            raise UserError(" ".join([message.format(source=source), *details]))
        hand_ins, notes = settle_ids(with_latecomers(layout.hand_ins, late or {})), layout.notes
        if roster:
            hand_ins, remarks = apply_class_list(hand_ins, read_roster(roster))
            notes = notes + remarks
        else:
            recognise_teams(hand_ins)
        resolved, papers = source.resolve(), Papers(expected, selected)
        entries = [UnreadSubmission(hand_in, papers, resolved) for hand_in in hand_ins]
        return Intake(entries, notes + papers.notes(), stack.pop_all())


def read_submission(
    path: Path, exercises: Sequence[Exercise], selected: Collection[str] = ()
) -> Submission:
    """One submission: a folder, a zip or a single file."""
    node = _node(path, frozenset())
    name = node.name if node.kind == "folder" else split_format(node.name)[0]
    [hand_in] = settle_ids([HandIn(Student(name, name), (node,))])
    return read_hand_in(hand_in, Papers(Expectations(exercises), selected), {})


def _node(path: Path, hidden: frozenset[str]) -> Node:
    """The node of a path that the user chose, which is the one link that is followed."""
    try:
        if path.is_dir() or path.is_file():
            return DiskNode(str(path.resolve()), "folder" if path.is_dir() else "file", hidden)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    raise UserError(_("There is no folder or file {path}.").format(path=path))


def _open_class(node: Node, source: Path, stack: ExitStack) -> Node:
    if split_format(node.name)[1] in ("archive", None):
        return open_archive(node, stack, whole_class=True)
    message = _(
        "{source} is not a folder, a zip or a tar file. Extract another kind of archive first; "
        "put one student's file in a folder."
    )
    raise UserError(message.format(source=source) + in_terminal("bareme check"))
