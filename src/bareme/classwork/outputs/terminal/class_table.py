"""What `bareme grade` shows in the terminal: its progress, then the class."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from bareme.classwork.outputs.terminal.report import out_of, plain
from bareme.classwork.results.summary import Summary
from bareme.model.display import ran_unconfined, show_number, status_names
from bareme.model.report import EVERY_FILE, Report
from bareme.support.i18n import _, ngettext

_MAX_ROWS, _MAX_LINES = 100, 20


def waiting_for_folder(out: Path) -> str:
    return _("Waiting: another Bareme is grading or writing in {folder}.").format(folder=out)


class ClassView:
    """Follows a run, then shows its results. The progress bar lasts as long as the `with` block."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._errors = Console(stderr=True, highlight=False)
        self._ran_unconfined = False
        self._faults: dict[str, None] = {}
        self._together: dict[str, None] = {}
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        quiet = not self._errors.is_terminal
        self._bar = Progress(
            *columns, console=self._errors, transient=True, disable=quiet, redirect_stdout=False
        )
        self._task = self._bar.add_task(_("Grading"), total=None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def waiting(self) -> None:
        self._errors.print(plain(waiting_for_folder(self._out)), soft_wrap=True)

    def advance(self, report: Report, done: int, total: int) -> None:
        self._bar.update(self._task, completed=done, total=total)
        if done == 1:  # no sooner: its thread would keep workers from being forked
            self._bar.start()
        self._notice(report)

    def _notice(self, report: Report) -> None:
        for exercise in report.exercises:
            if EVERY_FILE in exercise.together:
                self._ran_unconfined = True
            elif exercise.together:
                self._together[exercise.id] = None
        for exercise, question in report.questions():
            faults = (c.feedback for c in question.checks if c.verdict == "grader_fault")
            fault = next(faults, None) if question.status == "ungraded" else None
            if fault and len(self._faults) < _MAX_LINES:
                self._faults[f"{exercise.id}/{question.id}: {fault.message}"] = None

    def show(self, summary: Summary, differences: Sequence[str] = ()) -> None:
        """Prints the class, then what needs attention. `differences` are what the teacher will be
        asked about drafts."""
        console = Console(highlight=False)
        console.width = console.width if console.is_terminal else 200
        console.print(self._table(summary))

        def say(text: str, style: str = "") -> None:
            console.print(plain(text, style), soft_wrap=True)

        if hidden := len(summary.students[_MAX_ROWS:]):
            say(_("… and {count} more in grades.csv").format(count=hidden))
        if summary.mean is not None:
            say(_("Mean: {mark}").format(mark=out_of(summary.mean, summary.scale)))
        for line in summary.attention[:_MAX_LINES]:
            say(f"! {line}", "yellow")
        if more := len(summary.attention[_MAX_LINES:]):
            say("! " + _("… and {count} more in index.html").format(count=more), "yellow")
        for fault in self._faults:
            say(_("Grader fault in {fault}").format(fault=fault), "magenta")
        if self._ran_unconfined:
            say(ran_unconfined(), "yellow")
        elif self._together:
            message = _(
                "Not tamper-proof: a second run could not confirm some checks of {exercises}. "
                "index.html says which, and why."
            )
            say(message.format(exercises=", ".join(self._together)))
        for line in differences[:_MAX_LINES]:
            say(f"? {line}", "cyan")
        if pending := sum(row.pending for row in summary.students):
            message = ngettext(
                "{count} answer waits for your mark: run `bareme mark`.",
                "{count} answers wait for your mark: run `bareme mark`.",
                pending,
            )
            say(message.format(count=pending))
        say(_("Open {page}; the gradebook is beside it.").format(page=self._out / "index.html"))

    def _table(self, summary: Summary) -> Table:
        table = Table(box=SIMPLE_HEAD, pad_edge=False)
        table.add_column(_("Student"), overflow="fold")
        graded = list(dict.fromkeys(question.exercise for question in summary.questions))
        ids = graded if 1 < len(graded) <= 6 else []
        for title in (*ids, _("Total"), f"/{show_number(summary.scale)}"):
            table.add_column(plain(title), justify="right")
        table.add_column()
        names = status_names()
        for row in summary.students[:_MAX_ROWS]:
            state = names["pending"] if row.pending else ""
            if row.ungraded:
                state = names["ungraded"]
            cells = [row.name.replace("\n", " "), *(show_number(row.exercises[id]) for id in ids)]
            cells += [
                out_of(row.score, row.max_score),
                "?" if row.mark is None else show_number(row.mark),
                state,
            ]
            table.add_row(*map(plain, cells))
        return table
