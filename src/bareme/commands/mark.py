"""`bareme mark`: the teacher marks the pending answers, question by question."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from bareme.answers import sections
from bareme.atomic import WriteError
from bareme.course import find_course, load_exercises
from bareme.display import show_number
from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.i18n import _, localised, ngettext
from bareme.outputs.folder import Folder, Run
from bareme.outputs.publisher import publish_again
from bareme.outputs.teacher_marks import TeacherMarks
from bareme.report import Question, Report, Student
from bareme.submission import Work
from bareme.tables.marks import BadEntry, Mark, Place, read_score, within
from bareme.text import decode, printable

_MOST_CHARACTERS = 20_000
_SIDE_BY_SIDE = 100  # columns


@dataclass
class _Task:
    """An answer that waits for a mark. `flags` is what the teacher should know about it."""

    student: Student
    exercise: Exercise
    question: Question
    text: str
    flags: list[str]

    @property
    def place(self) -> Place:
        return self.student.id, self.exercise.id, self.question.id


def run(out: Path, course: Path | None, exercise_ids: Sequence[str]) -> int:
    console = Console(markup=False, highlight=False, emoji=False)
    folder = Folder(out)
    graded = folder.last_run()
    marking = TeacherMarks(
        folder, [*graded.exercises, *graded.left_out], [*graded.students, *graded.other_students]
    )
    tasks = _tasks(folder, marking, _exercises(graded, course, exercise_ids))
    with suppress(EOFError, KeyboardInterrupt):
        _go_through(tasks, marking, console)
    console.print()
    summary = publish_again(folder)
    left = sum(row.pending for row in summary.students)
    waiting = ngettext(
        "{count} answer waits for your mark.", "{count} answers wait for your mark.", left
    )
    console.print(waiting.format(count=left) if left else _("No answer waits for a mark."))
    console.print(_("The results in {folder} are up to date.").format(folder=out), soft_wrap=True)
    return 0


def _exercises(graded: Run, course: Path | None, wanted: Sequence[str]) -> dict[str, Exercise]:
    """The course has the reference answers; without it, the last run still has the rubrics."""
    exercises = {exercise.id: exercise for exercise in graded.exercises}
    if unknown := [id for id in wanted if id not in exercises]:
        message = _("The exercise {id} was not graded in the last run, which had: {known}.")
        raise UserError(message.format(id=unknown[0], known=", ".join(exercises)))
    try:
        for exercise in load_exercises(find_course(course)):
            known = exercises.get(exercise.id)
            if known and known.questions.keys() <= exercise.questions.keys():
                exercises[exercise.id] = exercise
    except UserError:
        if course:
            raise
    return {id: exercise for id, exercise in exercises.items() if not wanted or id in wanted}


def _tasks(folder: Folder, marking: TeacherMarks, exercises: dict[str, Exercise]) -> list[_Task]:
    by_question: dict[tuple[str, str], list[_Task]] = {}
    for report, submission in folder.last_results():
        for result, question in report.questions():
            tasks = by_question.setdefault((result.id, question.id), [])
            place = (report.student.id, result.id, question.id)
            mark = marking.marks.get(place)
            unmarked = question.status == "pending" and (mark is None or mark.score is None)
            if result.id in exercises and (unmarked or marking.changed(place)):
                work = submission.work.get(result.id, Work())
                tasks.append(_task(report, exercises[result.id], question, work))
                if not unmarked:
                    tasks[-1].flags.append(_changed(question))
    return [task for tasks in by_question.values() for task in tasks]


def _task(report: Report, exercise: Exercise, question: Question, work: Work) -> _Task:
    names = exercise.files_of(exercise.questions[question.id])
    flags = [work.doubts[name] for name in names if name in work.doubts]
    if not question.answer:
        notes = (n for n in report.notes if n.attention and n.exercise in (None, exercise.id))
        flags += [note.message for note in notes]
    text = question.answer or _answer_in(work, exercise, question.id)
    return _Task(report.student, exercise, question, text, list(dict.fromkeys(flags)))


def _changed(question: Question) -> str:
    text = _("This work changed after you marked it. Type a score again, even the same one.")
    if question.score is not None:
        automatic = _("Its automatic score is now {score}.")
        text += " " + automatic.format(score=show_number(question.score))
    return text


def _answer_in(work: Work, exercise: Exercise, question: str) -> str:
    spec = exercise.questions[question]
    names = [name for name in exercise.files_of(spec) if name in work.files]
    text = "\n\n".join(work.files[name].text.strip() for name in names)
    if not spec.answer:
        return text
    return sections(text, exercise.labels_in(spec.answer.file)).get(spec.answer.label, text)


def _go_through(tasks: list[_Task], marking: TeacherMarks, console: Console) -> None:
    if tasks:
        console.print(_help())
    index = 0
    while index < len(tasks):
        task = tasks[index]
        _show(task, f"{index + 1}/{len(tasks)}", marking.marks.get(task.place), console)
        entry = _ask(task, console)
        if isinstance(entry, Mark):
            earlier = marking.marks.get(task.place)
            comment = entry.comment or (earlier.comment if earlier else "")
            _save(marking, task, Mark(entry.score, comment), console)
        if entry == "q":
            return
        index = max(0, index - 1) if entry == "b" else index + 1


def _help() -> str:
    return _(
        "Type the score, then a comment if you wish: 0.5 Well argued\n"
        "Or type s to skip, b to go back, q to quit. Each score is saved at once."
    )


def _show(task: _Task, position: str, mark: Mark | None, console: Console) -> None:
    def panel(title: str, text: str, colour: str) -> Panel:
        body = printable(text[:_MOST_CHARACTERS]) + "…" * (len(text) > _MOST_CHARACTERS)
        heading = Text(printable(title))
        return Panel(Text(body), title=heading, title_align="left", border_style=colour)

    exercise, question, student = task.exercise, task.question, task.student
    who = student.name if student.name == student.id else f"{student.name} ({student.id})"
    answer = panel(who, task.text or _("No text to show: open the submission itself."), "cyan")
    rubric = localised(exercise.questions[question.id].rubric).strip()
    reference = _answer_in(exercise.reference_work, exercise, question.id)
    guides = Table.grid(expand=True)
    if rubric:
        guides.add_row(panel(_("Rubric"), rubric, "green"))
    absent = _("Not found. Give --course DIR to see it.")
    guides.add_row(panel(_("Reference answer"), reference or absent, "green"))
    console.print()
    console.rule(Text(f"{position}  {exercise.id}.{question.id}  {question.title}"), align="left")
    if console.width >= _SIDE_BY_SIDE:
        both = Table.grid(expand=True)
        both.add_column(ratio=1)
        both.add_column(ratio=1)
        both.add_row(answer, guides)
        console.print(both)
    else:
        console.print(guides, answer)
    for flag in task.flags:
        console.print(Text("! " + printable(flag).replace("\n", " "), "yellow"))
    if mark:
        console.print(_("Your entry so far: {entry}").format(entry=_as_typed(mark)))


def _ask(task: _Task, console: Console) -> Mark | str:
    """A mark, or the letter of a command."""
    maximum = show_number(task.question.max_score)
    while True:
        line = _read(_("Score out of {maximum} > ").format(maximum=maximum), console)
        if line.lower() in ("s", "b", "q"):
            return line.lower()
        if not line:
            console.print(_help())
            continue
        # "1 / 2" and "0, 5" are slips to refuse, not a score followed by a comment.
        typed, *comment = [line] if re.match(r"\d+(\s+[/.,]\s*|[/.,]\s+)\d", line) else line.split()
        try:
            score = read_score(typed.rstrip(",;:"))
            within(score, task.question.worth)
            return Mark(score, " ".join(comment))
        except BadEntry as problem:
            message = _("Not saved: {problem}").format(problem=problem)
            console.print(Text(printable(message), "red"))


def _read(prompt: str, console: Console) -> str:
    if sys.stdin.isatty():
        line = input(prompt)
        return line.encode(errors="replace").decode().strip()
    console.print(prompt)
    if not (data := sys.stdin.buffer.readline()):
        raise EOFError
    return decode(data)[0].strip()


def _save(marking: TeacherMarks, task: _Task, mark: Mark, console: Console) -> None:
    while True:
        try:
            return marking.enter(task.place, mark)
        except WriteError as error:
            lost = _("Not saved yet, for {student}: {entry}")
            entry = lost.format(student=printable(task.student.id), entry=_as_typed(mark))
            if not sys.stdin.isatty():
                raise UserError(f"{error}\n{entry}") from None
            console.print(Text(f"{error}\n{entry}", "red"))
            _read(_("Press Enter to try again > "), console)


def _as_typed(mark: Mark) -> str:
    score = "" if mark.score is None else show_number(float(mark.score))
    return printable(f"{score} {mark.comment}".strip()).replace("\n", " ")
