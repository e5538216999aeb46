"""`bareme mark`: the teacher marks the answers that wait, question by question."""

import re
from contextlib import suppress
from functools import partial

from rich.console import Console

from bareme.classwork.outputs.class_files import kept_files
from bareme.classwork.outputs.publisher import publish
from bareme.classwork.outputs.terminal.class_table import waiting_for_folder
from bareme.classwork.outputs.terminal.marking import show_history
from bareme.classwork.outputs.terminal.report import out_of, plain
from bareme.classwork.results.conflicted_copies import conflicted_copies
from bareme.classwork.results.marks import (
    BONUS,
    PENALTY,
    AnswerId,
    Mark,
    MarkEdit,
)
from bareme.classwork.results.names import ClassNames
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.spreadsheets.marks import read_score
from bareme.classwork.results.store import Store, default_marker
from bareme.cli.mark_answers import AnswerSession, read_line
from bareme.cli.mark_drafts import DraftSession
from bareme.cli.options import MarkOptions
from bareme.support.atomic import WriteError
from bareme.support.errors import UserError
from bareme.support.i18n import _, ngettext


def run(options: MarkOptions) -> int:
    console = Console(markup=False, highlight=False, emoji=False)
    store, marker = Store(options.out), options.by or default_marker()
    with suppress(WriteError):  # open in Excel: each save will say so
        store.sync()
    name = options.student
    students = [] if name is None else ClassNames(store.run().students).find(name)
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
                drafts = DraftSession(queue, options.course, console, partial(read_line, console))
                drafts.go_through(also_decided=options.drafts)
            if not options.drafts:
                AnswerSession(store, queue, options.course, marker, console).go_through()
        console.print()
    _conclude(store, students, console)
    return 0


def _adjustments(options: MarkOptions, students: list[str]) -> list[MarkEdit]:
    """The bonus and the penalty to save. Zero removes one, and needs no reason."""
    given = {BONUS: options.bonus, PENALTY: options.penalty}
    marks = {k: read_score(text, options.reason) for k, text in given.items() if text is not None}
    lacks_a_reason = not options.reason and any(mark.score for mark in marks.values())
    if not students or not marks or lacks_a_reason:
        raise UserError(_("Give --student, --bonus or --penalty, and --reason together."))
    return [
        MarkEdit(AnswerId(student, "", kind), mark if mark.score else Mark())
        for student in students
        for kind, mark in marks.items()
    ]


def _queue(store: Store, options: MarkOptions, students: list[str]) -> Queue:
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
