"""The heart of `bareme mark`: each answer is shown, and the teacher types its score."""

import re
import sys
from pathlib import Path

from msgspec.structs import replace
from rich.console import Console

from bareme.classwork.outputs.terminal.marking import show_answer, show_team
from bareme.classwork.outputs.terminal.report import plain
from bareme.classwork.results.marks import (
    Answer,
    BadEntry,
    Conflict,
    Mark,
    MarkEdit,
    check_mark,
    show_mark,
)
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.spreadsheets.marks import read_score
from bareme.classwork.results.store import Saved, Store
from bareme.model.display import show_number
from bareme.model.scoring import rounded
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _

_SKIP, _BACK, _UNDO, _AUTOMATIC, _QUIT = "s", "b", "u", "a", "q"


class AnswerSession:
    """Goes through the answers of a queue, and saves each score at once.

    Piped lines were written for the answers that waited at the start, in that order. So only a
    person is spared an answer that a colleague has marked since, or is asked the same one again.
    """

    def __init__(
        self, store: Store, queue: Queue, course: Path | None, marker: str, console: Console
    ) -> None:
        self._store, self._queue, self._marker, self._console = store, queue, marker, console
        self._exercises = {exercise.id: exercise for exercise in store.exercises(course)}
        self._is_piped = not sys.stdin.isatty()
        self._one_member = len(queue.students) == 1
        self._answers = queue.answers(each_team_once=not self._one_member)
        self._saves: list[tuple[int, int]] = []
        """For undoing: the number of each saved action, and the position of its answer."""
        self._shown: set[int] = set()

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
        if index not in self._shown and answer.signed != at_start.signed:
            if self._is_piped:
                answer = replace(answer, version=at_start.version)
            elif self._queue.waiting and not answer.waits:
                return index + 1
        self._shown.add(index)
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
            return max((earlier for earlier in self._shown if earlier < index), default=index)
        return -1 if entry == _QUIT else index + 1

    def _ask(self, answer: Answer) -> Mark | str:
        """A mark, or the letter of a command."""
        prompt = _("Score out of {maximum} > ").format(maximum=show_number(rounded(answer.worth)))
        while True:
            line = read_line(self._console, prompt)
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
        edit = MarkEdit(answer.id, mark, answer.version)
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


def read_line(console: Console, prompt: str) -> str:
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
