"""The results, the marks and their history, as seen inside one transaction."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bareme.classwork.results.database import Connection, decode, encode, recall
from bareme.classwork.results.fingerprints import Fingerprints, is_same_work
from bareme.classwork.results.marked_report import with_marks
from bareme.classwork.results.marks import (
    Answer,
    AnswerId,
    Mark,
    ReusableComment,
    ShownAnswer,
    SignedMark,
    comment_points,
    given_comment,
    given_points,
    is_overtaken,
    version_of,
    with_start,
)
from bareme.model.report import Report, Student
from bareme.model.scoring import rounded
from bareme.model.submission import Submission
from bareme.support.errors import UserError
from bareme.support.i18n import _
from bareme.support.text import printable

IS_ANSWER = "student = ? AND exercise = ? AND question = ?"


class MarkChange(Struct, tag=True):
    """One line of the history. The changes of one `action` are undone together."""

    action: int
    by: str
    when: str
    answer: AnswerId
    before: SignedMark
    after: SignedMark


class CommentChange(Struct, tag=True):
    """A reusable comment that was added (no `before`), reworded, or removed (no `after`)."""

    action: int
    by: str
    when: str
    comment: int
    before: ReusableComment | None
    after: ReusableComment | None


Change = MarkChange | CommentChange


class Ledger:
    """Reads and changes marks. All the changes of one ledger are one action, signed `by`."""

    def __init__(self, db: Connection, by: str = "") -> None:
        self.db, self.by = db, printable(by)
        self.when = datetime.now().astimezone().isoformat(timespec="seconds")
        # Read now, not as cached properties: in Python 3.11 those share one lock among threads, so
        # a reader could wait for a thread that waits for a writer that waits for that reader.
        [self.action] = db.execute("SELECT ifnull(max(action), 0) + 1 FROM history").fetchone()
        self.run_number = recall(db, "run_number", int) or 0
        self.assignment = recall(db, "assignment", str) or ""
        """Changes when another assignment takes the folder."""
        rows = db.execute("SELECT id, comment FROM comments WHERE comment IS NOT NULL")
        self.comments = {id: decode(comment, ReusableComment) for id, comment in rows}

    def report(self, student: str) -> Report:
        """A student's report, with the teacher's marks."""
        marks = self.marks("student = ?", (student,))
        report = self.automatic_report(student)
        return with_marks(report, marks, self.comments, self.fingerprints(student))

    def automatic_report(self, student: str) -> Report:
        return decode(self._stored(student, "report"), Report)

    def submission(self, student: str) -> Submission:
        return decode(self._stored(student, "submission"), Submission)

    def fingerprints(self, student: str) -> Fingerprints:
        query = "SELECT exercise, question, work FROM answers WHERE student = ?"
        return {(row[0], row[1]): row[2] for row in self.db.execute(query, (student,))}

    def _stored(self, student: str, column: str) -> bytes:
        query = f"SELECT {column} FROM results WHERE run = ? AND student = ?"
        if row := self.db.execute(query, (self.run_number, student)).fetchone():
            return bytes(row[0])
        raise UserError(_("The last run has no student {student}.").format(student=student))

    def answers(self, condition: str, values: Sequence[Any] = ()) -> list[Answer]:
        """The answers of the last run that meet an SQL condition, question by question."""
        rows = self.db.execute(
            "SELECT student, exercise, question, status, score, worth, answers.work, revision, "
            "signed, (SELECT who FROM results WHERE run = ? AND results.student = answers.student) "
            "FROM answers LEFT JOIN marks USING (student, exercise, question) "
            f"WHERE +rank IS NOT NULL AND {condition} ORDER BY +position, +rank",
            (self.run_number, *values),
        )
        return [self._answer(AnswerId(*row[:3]), *row[3:]) for row in rows]

    def answer(self, id: AnswerId) -> Answer | None:
        return next(iter(self.answers(IS_ANSWER, id)), None)

    def _answer(self, id: AnswerId, *columns: Any) -> Answer:
        status, score, maximum, work, revision, stored, who = columns
        signed = decode(stored, SignedMark) if stored else SignedMark()
        automatic, worth = None if score is None else Fraction(score), Fraction(maximum)
        given = given_points(signed.mark, self.comments, automatic, worth)
        earned = automatic if given is None else given
        return Answer(
            id=id,
            student=decode(who, Student),
            status=status,
            automatic_score=None if automatic is None else rounded(automatic),
            worth=worth,
            signed=signed,
            score=None if earned is None else rounded(earned),
            comment=given_comment(signed.mark, self.comments),
            work=work,
            version=version_of(self.assignment, revision or 0, str(worth), work),
            overtaken=is_overtaken(signed, self.comments, ShownAnswer(work, automatic, worth)),
        )

    def marks(self, condition: str = "1", values: Sequence[Any] = ()) -> dict[AnswerId, SignedMark]:
        query = f"SELECT student, exercise, question, signed FROM marks WHERE {condition}"
        rows = self.db.execute(query, values)
        return {AnswerId(*row[:3]): decode(row[3], SignedMark) for row in rows}

    def signed(self, id: AnswerId) -> SignedMark:
        return self.marks(IS_ANSWER, id).get(id, SignedMark())

    def shown(self, id: AnswerId) -> ShownAnswer | None:
        """The answer as it was last shown, or None until a run has graded it."""
        query = f"SELECT work, score, worth FROM answers WHERE {IS_ANSWER}"
        if (row := self.db.execute(query, id).fetchone()) is None:
            return None
        return ShownAnswer(row[0], None if row[1] is None else Fraction(row[1]), Fraction(row[2]))

    def worth(self, exercise: str, question: str) -> Fraction:
        query = "SELECT DISTINCT worth FROM answers WHERE rank NOT NULL AND exercise = ? "
        rows = self.db.execute(query + "AND question = ?", (exercise, question))
        return max((Fraction(worth) for (worth,) in rows), default=Fraction(0))

    def sign(
        self, id: AnswerId, mark: Mark, work: str = "", rival: SignedMark | None = None
    ) -> SignedMark:
        """Sign a mark as given on the answer that was last shown, unless it was on other `work`."""
        if (shown := self.shown(id)) is None:
            return SignedMark(mark, self.by, self.when, work, rival)
        mark = with_start(mark, self.comments, shown.automatic)
        signed = SignedMark(mark, self.by, self.when, work or shown.work, rival)
        if not shown.worth:  # for now: the score is still out of what it was
            before = self.signed(id)
            return replace(signed, out_of=before.out_of, automatic=before.automatic)
        return signed.given_on(shown)

    def put(self, id: AnswerId, signed: SignedMark) -> None:
        change = MarkChange(self.action, self.by, self.when, id, self.signed(id), signed)
        revision = self._log(id, change)
        self.db.execute(
            "INSERT INTO marks (student, exercise, question, revision) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (student, exercise, question) DO UPDATE SET revision = excluded.revision",
            (*id, revision),
        )
        self.restate(id, signed)

    def restate(self, id: AnswerId, signed: SignedMark) -> None:
        """Store a mark with all that derives from it. This alone is not a change in the history."""
        cells, shown = self.cells(id, signed.mark), self.shown(id)
        if shown and is_same_work(signed.work, shown.work):
            signed = replace(signed, work=shown.work)  # the queue compares them as they are
        work = signed.work if signed.mark != Mark() else ""
        overtaken = shown is not None and is_overtaken(signed, self.comments, shown)
        for_queue = cells.score is not None, work, signed.rival is not None, overtaken
        self.db.execute(
            "UPDATE marks SET signed = ?, cells = ?, scored = ?, work = ?, disputed = ?, "
            f"overtaken = ? WHERE {IS_ANSWER}",
            (encode(signed), pack_cells(cells), *for_queue, *id),
        )
        self.db.execute("REPLACE INTO outdated (student) VALUES (?)", (id.student,))

    def cells(self, id: AnswerId, mark: Mark) -> Mark:
        """A mark as marks.csv holds it: a score and a comment."""
        comment = given_comment(mark, self.comments)
        shown = self.shown(id) if comment_points(mark, self.comments) else None
        if not shown:
            return Mark(mark.score, comment, percent=mark.percent)
        points = given_points(mark, self.comments, shown.automatic, shown.worth)
        return Mark(None if points is None else rounded(points), comment)

    def put_comment(self, id: int, comment: ReusableComment | None) -> None:
        """Add, change or remove a comment. Marks keep a removed one's id, to allow undoing."""
        before = self.comments.pop(id, None)
        about = comment or before
        assert about
        change = CommentChange(self.action, self.by, self.when, id, before, comment)
        self._log(AnswerId("", about.exercise, about.question), change)
        self.db.execute("REPLACE INTO comments VALUES (?, ?)", (id, comment and encode(comment)))
        if comment:
            self.comments[id] = comment
        marks = self.marks("exercise = ? AND question = ?", (about.exercise, about.question))
        gains_or_loses_points = bool(before and before.points) != bool(comment and comment.points)
        for answer, signed in marks.items():
            if id not in signed.mark.reusable:
                continue
            if gains_or_loses_points and (shown := self.shown(answer)):
                signed = replace(
                    signed, mark=with_start(signed.mark, self.comments, shown.automatic)
                )
            self.restate(answer, signed)

    @property
    def has_changed(self) -> bool:
        return next(self.history("action = ?", (self.action,)), None) is not None

    def history(self, condition: str = "1", values: Sequence[Any] = ()) -> Iterator[Change]:
        """The changes that meet an SQL condition, the latest first."""
        query = f"SELECT change FROM history WHERE {condition} ORDER BY id DESC"
        for (change,) in self.db.execute(query, values):
            yield decode(change, Change)  # type: ignore[arg-type]

    def _log(self, about: AnswerId, change: Change) -> int | None:
        query = "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?)"
        return self.db.execute(query, (self.action, *about, encode(change))).lastrowid


def pack_cells(cells: Mark) -> bytes | None:
    return None if cells == Mark() else encode(cells)


def unpack_cells(data: bytes | None) -> Mark:
    return decode(data, Mark) if data else Mark()
