"""Opening what the user points at: a class, or one submission."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.intake.archives import open_zip
from bareme.intake.names import split_format
from bareme.intake.nodes import DiskNode, Node, Unreadable
from bareme.intake.reader import read_claim
from bareme.intake.slots import Expectations
from bareme.intake.students import Claim, settle_ids
from bareme.report import Note, Student
from bareme.submission import Submission


class Entry:
    """A student of the class, whose files are not read until they are asked for."""

    __slots__ = ("_claim", "_expected", "_source")

    def __init__(self, claim: Claim, expected: Expectations, source: Path) -> None:
        self._claim, self._expected, self._source = claim, expected, source

    @property
    def student(self) -> Student:
        return self._claim.student

    @property
    def folder(self) -> str:
        """The name on disk of what holds this work, directly under the source. Empty when the
        source is a zip, or is itself the submission."""
        return next(iter(self.names_on_disk()), "")

    def names_on_disk(self) -> list[str]:
        """Like `folder`, for a student who may have several loose files."""
        paths = (Path(node.path) for node in self._claim.nodes if isinstance(node, DiskNode))
        return [name for path in paths for name in path.relative_to(self._source).parts[:1]]

    def read(self) -> Submission:
        """Bad content becomes doubts and notes, never an exception. Call this while the Intake
        is open, and in the process that opened it."""
        return read_claim(self._claim, self._expected)


class Intake:
    """The students in the order of their ids, and notes on the class as a whole."""

    def __init__(self, entries: list[Entry], notes: list[Note], open_files: ExitStack) -> None:
        self.entries, self.notes, self._open_files = entries, notes, open_files

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._open_files.close()


def find_submissions(
    source: Path, exercises: Sequence[Exercise], ignore: Sequence[Path] = ()
) -> Intake:
    """`exercises` is the whole course. `ignore` holds folders that are not students."""
    from bareme.intake.layouts import Layout  # `check` starts faster without it

    root: Node = _node(source, frozenset(str(path.resolve()) for path in ignore))
    expected = Expectations(exercises)
    with ExitStack() as stack:
        try:
            if root.kind == "file":
                root = _open_class(root, source, stack)
            layout = Layout(root, expected, stack)
        except Unreadable as cause:
            message = _("{file} was not read: {cause}.")
            raise UserError(message.format(file=source, cause=cause)) from None
        if not layout.claims:
            message = _("No submission in {source}. It needs a folder, a zip or a file a student.")
            details = [note.message for note in layout.notes[1:]]
            raise UserError(" ".join([message.format(source=source), *details]))
        resolved = source.resolve()
        entries = [Entry(claim, expected, resolved) for claim in settle_ids(layout.claims)]
        return Intake(entries, layout.notes, stack.pop_all())


def read_submission(path: Path, exercises: Sequence[Exercise]) -> Submission:
    """One submission: a folder, a zip or a single file."""
    node = _node(path, frozenset())
    name = node.name if node.kind == "folder" else split_format(node.name)[0]
    [claim] = settle_ids([Claim(Student(name, name), (node,))])
    return read_claim(claim, Expectations(exercises))


def _node(path: Path, hidden: frozenset[str]) -> Node:
    """The user chose this path, so it is the one link that is followed."""
    try:
        if path.is_dir() or path.is_file():
            return DiskNode(str(path.resolve()), "folder" if path.is_dir() else "file", hidden)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    raise UserError(_("There is no folder or file {path}.").format(path=path))


def _open_class(node: Node, source: Path, stack: ExitStack) -> Node:
    if split_format(node.name)[1] in ("zip", None):
        return open_zip(node, stack, whole_class=True)
    message = _(
        "{source} is neither a folder nor a zip. Extract another kind of archive first; for one "
        "student's file, use `bareme check`."
    )
    raise UserError(message.format(source=source))
