"""`bareme mark`: the teacher marks the answers that wait, question by question."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from rich.console import Console

from bareme.classwork.outputs.class_files import kept_files
from bareme.classwork.outputs.publisher import publish
from bareme.classwork.outputs.terminal.class_table import waiting_for_folder
from bareme.classwork.outputs.terminal.marking import show_answer, show_history, show_team
from bareme.classwork.outputs.terminal.report import out_of, plain
from bareme.classwork.results.conflicted import conflicted_copies
from bareme.classwork.results.marks import (
    BONUS,
    PENALTY,
    Answer,
    AnswerId,
    BadEntry,
    Conflict,
    Edit,
    Mark,
    check_mark,
    show_mark,
)
from bareme.classwork.results.names import ClassNames
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.spreadsheets.marks import read_score
from bareme.classwork.results.store import Saved, Store, default_marker
from bareme.commands.mark_drafts import DraftSession
from bareme.model.display import show_number
from bareme.model.scoring import rounded
from bareme.support.atomic import WriteError
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _, ngettext

_SKIP, _BACK, _UNDO, _AUTOMATIC, _QUIT = "s", "b", "u", "a", "q"


@dataclass
class Options:
    out: Path
    course: Path | None = None
    exercise_ids: tuple[str, ...] = ()
    question_ids: tuple[str, ...] = ()
    student: str | None = None
    share: str | None = None
    by: str | None = None
    bonus: str | None = None
    penalty: str | None = None
    reason: str = ""
    drafts: bool = False
    history: bool = False
    undo: int | None = None


def run(options: Options) -> int:
    console = Console(markup=False, highlight=False, emoji=False)
    store, marker = Store(options.out), options.by or default_marker()
    with suppress(WriteError):  # open in Excel: each save will say so
        store.sync()
    students = _students(store, options.student)
    if options.history:
        show_history(console, store.history(students[0] if students else None))
        return 0
    if options.undo is not None:
        store.undo(options.undo, marker)
    elif options.bonus is not None or options.penalty is not None or options.reason:
        store.save(_adjustments(options, students), marker, alone=True)
    else:
        queue = _queue(store, options, students)
        with suppress(EOFError, KeyboardInterrupt):
            if not (students or options.share):  # a decision is for the whole class
                drafts = DraftSession(queue, options.course, console, partial(_read, console))
                drafts.go_through(also_decided=options.drafts)
            if not options.drafts:
                _Session(store, queue, options.course, marker, console).go_through()
        console.print()
    _conclude(store, students, console)
    return 0


def _students(store: Store, name: str | None) -> list[str]:
    return [] if name is None else ClassNames(store.run().students).find(name)


def _adjustments(options: Options, students: list[str]) -> list[Edit]:
    """Zero removes one."""
    given = {BONUS: options.bonus, PENALTY: options.penalty}
    marks = {k: read_score(text, options.reason) for k, text in given.items() if text is not None}
    if not (students and marks and (options.reason or not any(m.score for m in marks.values()))):
        raise UserError(_("Give --student, --bonus or --penalty, and --reason together."))
    return [
        Edit(AnswerId(student, "", kind), mark if mark.score else Mark())
        for student in students
        for kind, mark in marks.items()
    ]


def _queue(store: Store, options: Options, students: list[str]) -> Queue:
    graded = {exercise.id: exercise for exercise in store.run().exercises}
    if unknown := [id for id in options.exercise_ids if id not in graded]:
        message = _("The exercise {id} was not graded in the last run, which had: {known}.")
        raise UserError(message.format(id=unknown[0], known=", ".join(graded)))
    known = [id for name in options.exercise_ids or graded for id in graded[name].questions]
    if unknown := [id for id in options.question_ids if id not in known]:
        message = _("There is no question {id}. The last run had: {known}.")
        raise UserError(message.format(id=unknown[0], known=", ".join(known)))
    share = None if options.share is None else _share(options.share)
    return Queue(store, options.exercise_ids, options.question_ids, students, share, not students)


def _share(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UserError(_("Write the share as 2/3, for the second of three markers."))
    return int(match[1]), int(match[2])


def _conclude(store: Store, students: list[str], console: Console) -> None:
    """Updates the outputs, and shows where the chosen `students` now stand."""

    def say(text: str) -> None:
        console.print(plain(text), soft_wrap=True)

    out = store.folder.root
    summary = publish(store, waiting=lambda: say(waiting_for_folder(out)))
    for line in (*kept_files(store.folder), *conflicted_copies(store.folder, store.run())):
        say(f"! {line}")
    for row in summary.students:
        if row.id in students:
            points, scaled = out_of(row.score, row.max_score), out_of(row.mark, summary.scale)
            say(f"{row.name}  {points}  {scaled}")
    left = sum(row.pending for row in summary.students)
    waiting = ngettext(
        "{count} answer waits for your mark.", "{count} answers wait for your mark.", left
    )
    say(waiting.format(count=left) if left else _("No answer waits for a mark."))
    say(_("The results in {folder} are up to date.").format(folder=out))


class _Session:
    """Piped lines were written for the answers that waited at the start, in that order. So only a
    person is spared an answer that a colleague has marked since, or is asked the same one again."""

    def __init__(
        self, store: Store, queue: Queue, course: Path | None, marker: str, console: Console
    ) -> None:
        self._store, self._queue, self._marker, self._console = store, queue, marker, console
        self._exercises = {exercise.id: exercise for exercise in store.exercises(course)}
        self._is_piped = not sys.stdin.isatty()
        self._one_member = len(queue.students) == 1
        self._answers = queue.answers(each_team_once=not self._one_member)
        self._saves: list[tuple[int, int]] = []
        """The action and the position of each."""
        self._own: set[int] = set()

    def go_through(self) -> None:
        if self._answers:
            self._console.print(_help())
        index = 0
        while 0 <= index < len(self._answers):
            index = self._step(index)

    def _step(self, index: int) -> int:
        """Shows one answer, does what is typed, and gives the position of the next."""
        at_start = self._answers[index]
        answer, report, submission = self._store.whole_answer(at_start.id)
        if index not in self._own and answer.signed != at_start.signed:
            if self._is_piped:
                answer = replace(answer, version=at_start.version)
            elif self._queue.waiting and not answer.waits:
                return index + 1
        self._own.add(index)
        position = f"{index + 1}/{len(self._answers)}"
        exercise = self._exercises.get(answer.id.exercise)
        show_answer(self._console, position, answer, exercise, report, submission)
        if not self._one_member and (members := self._store.teammates(answer.id, in_step=True)):
            show_team(self._console, members)
        entry = self._ask(answer)
        if isinstance(entry, Mark):
            return self._save(index, answer, entry)
        if entry == _UNDO:
            return self._undo(index)
        if entry == _BACK:
            return max((earlier for earlier in self._own if earlier < index), default=index)
        return -1 if entry == _QUIT else index + 1

    def _ask(self, answer: Answer) -> Mark | str:
        """A mark, or the letter of a command."""
        prompt = _("Score out of {maximum} > ").format(maximum=show_number(rounded(answer.worth)))
        while True:
            line = _read(self._console, prompt)
            if line.lower() in (_SKIP, _BACK, _UNDO, _QUIT):
                return line.lower()
            if line.lower() == _AUTOMATIC:
                return Mark(line_comments=answer.mark.line_comments)
            if not line:
                self._console.print(_help())
                continue
            try:
                return _typed_mark(line, answer)
            except BadEntry as problem:
                self._warn(_("Not saved: {problem}").format(problem=problem), "red")

    def _save(self, index: int, answer: Answer, mark: Mark) -> int:
        edit = Edit(answer.id, mark, answer.version)
        try:
            saved = self._store.save([edit], self._marker, alone=self._one_member)
        except Conflict as conflict:
            self._warn(f"{conflict}\n" + _("Yours is kept beside it, and does not count."), "red")
            self._store.dispute(answer.id, mark, self._marker)
            return index + 1 if self._is_piped else index
        except UserError as error:
            lost = _("Not saved, for {student}: {entry}")
            entry = lost.format(student=answer.student.id, entry=show_mark(mark))
            raise UserError(f"{error}\n{entry}") from None
        if saved.action:
            self._saves.append((saved.action, index))
        self._tell(saved)
        if self._store.answer(answer.id).changed:
            self._warn(_("New work has just arrived. Your score is flagged as given for the old."))
            return index + 1 if self._is_piped else index
        return index + 1

    def _undo(self, index: int) -> int:
        if not self._saves:
            self._warn(_("There is nothing to undo."))
            return index
        action, position = self._saves.pop()
        try:
            self._tell(self._store.undo(action, self._marker))
        except Conflict as conflict:
            self._warn(str(conflict), "red")
        return position

    def _tell(self, saved: Saved) -> None:
        if saved.warning:
            self._warn(_("Saved, but not in marks.csv yet.") + f" {saved.warning}")

    def _warn(self, text: str, colour: str = "yellow") -> None:
        self._console.print(plain(text, colour), soft_wrap=True)


def _read(console: Console, prompt: str) -> str:
    if sys.stdin.isatty():
        return input(prompt).encode(errors="replace").decode().strip()
    console.print(prompt)
    if not (data := sys.stdin.buffer.readline()):
        raise EOFError
    return decode(data).strip()


def _typed_mark(line: str, answer: Answer) -> Mark:
    """The typed score is final, so reusable comments become plain text, without their points."""
    # "1 / 2" and "0, 5" are slips to refuse, not a score followed by a comment.
    typed, *words = [line] if re.match(r"\d+(\s+[/.,]\s*|[/.,]\s+)\d", line) else line.split()
    mark = read_score(typed.rstrip(",;:"), " ".join(words) or answer.comment)
    check_mark(mark, answer.id, answer.worth)
    return replace(mark, line_comments=answer.mark.line_comments)


def _help() -> str:
    return _(
        "Type the score, then a comment if you wish: 0.5 Well argued\n"
        "Or type s to skip, b to go back, u to undo, a to remove your mark, q to quit. "
        "Each score is saved at once."
    )
