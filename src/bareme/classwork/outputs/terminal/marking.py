"""What `bareme mark` shows: an answer beside its rubric and the reference, and the history."""

from collections.abc import Sequence

from rich.console import Console
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from bareme.classwork.outputs.terminal.report import plain
from bareme.classwork.results.ledger import Change, MarkChange
from bareme.classwork.results.marks import Answer, Mark, ReusableComment, show_mark
from bareme.model.display import show_number
from bareme.model.exercise import Exercise
from bareme.model.notes import NoteKind
from bareme.model.report import Question, Report
from bareme.model.submission import Submission, Work
from bareme.source_text.sections import sections
from bareme.support.i18n import _, localised, ngettext
from bareme.support.text import abridged, printable

_MOST_CHARACTERS = 20_000
_SIDE_BY_SIDE = 100  # columns
_SAID_OF_THE_MARK = (NoteKind.CHANGED_SINCE_MARKED.code, NoteKind.OVERTAKEN.code)


def show_answer(
    console: Console,
    position: str,
    answer: Answer,
    exercise: Exercise | None,
    report: Report,
    submission: Submission,
) -> None:
    """Prints an answer with all that is needed to mark it. A bonus or a penalty has no
    `exercise`."""
    student = answer.student
    who = student.name if student.name == student.id else f"{student.name} ({student.id})"
    console.print()
    if exercise is None:
        console.rule(plain(f"{position}  {answer.id.label}  {who}"), align="left")
        flags = []
    else:
        question = next(q for e, q in report.questions() if (e.id, q.id) == answer.id[1:])
        console.rule(plain(f"{position}  {answer.id.label}  {question.title}"), align="left")
        work = submission.work.get(exercise.id, Work())
        text = question.answer or _answer_in(work, exercise, question.id)
        text = text or _candidates(submission, exercise, question.id)
        _show_panels(console, who, exercise, question, text)
        flags = _doubts(report, exercise, question, work)
    for flag in dict.fromkeys([*flags, *_warnings(answer)]):
        console.print(plain("! " + flag.replace("\n", " "), "yellow"))
    if answer.mark != Mark():
        so_far = Mark(answer.score, answer.comment) if answer.mark.reusable else answer.mark
        console.print(plain(_("Your entry so far: {entry}").format(entry=show_mark(so_far))))
    elif answer.automatic_score is not None:
        automatic = show_number(answer.automatic_score)
        console.print(_("Automatic score: {score}").format(score=automatic))


def _show_panels(
    console: Console, who: str, exercise: Exercise, question: Question, text: str
) -> None:
    answer = _panel(who, text or _("No text to show: open the submission itself."), "cyan")
    guides = Table.grid(expand=True)
    if rubric := localised(exercise.questions[question.id].rubric).strip():
        guides.add_row(_panel(_("Rubric"), rubric, "green"))
    reference = _answer_in(exercise.reference_work, exercise, question.id)
    absent = _("Not found. Give --course DIR to see it.")
    guides.add_row(_panel(_("Reference answer"), reference or absent, "green"))
    if console.width >= _SIDE_BY_SIDE:
        both = Table.grid(expand=True)
        both.add_column(ratio=1)
        both.add_column(ratio=1)
        both.add_row(answer, guides)
        console.print(both)
    else:
        console.print(guides, answer)


def _panel(title: str, text: str, colour: str) -> Panel:
    body = printable(abridged(text, _MOST_CHARACTERS))
    return Panel(Text(body), title=Text(printable(title)), title_align="left", border_style=colour)


def _answer_in(work: Work, exercise: Exercise, question: str) -> str:
    spec = exercise.questions[question]
    names = [name for name in exercise.files_of(spec) if name in work.files]
    text = "\n\n".join(work.files[name].text.strip() for name in names)
    if not spec.answer:
        return text
    return sections(text, exercise.labels_in(spec.answer.file)).get(spec.answer.label, text)


def _candidates(submission: Submission, exercise: Exercise, question: str) -> str:
    """Each of the files that could be the answer, under its name."""
    choices = submission.choices_for(exercise.id, exercise.files_of(exercise.questions[question]))
    files = (source for choice in choices for source in choice.files)
    return "\n\n".join(f"── {source.origin} ──\n{source.text.strip()}" for source in files)


def _doubts(report: Report, exercise: Exercise, question: Question, work: Work) -> list[str]:
    names = exercise.files_of(exercise.questions[question.id])
    doubts = [work.doubts[name] for name in names if name in work.doubts]
    if not question.answer:
        notes = (n for n in report.notes if n.attention and n.exercise in (None, exercise.id))
        doubts += [note.message for note in notes if note.code not in _SAID_OF_THE_MARK]
    return doubts


def _warnings(answer: Answer) -> list[str]:
    warnings = []
    if answer.changed:
        text = _("This work changed after you marked it. Type a score again, even the same one.")
        if answer.automatic_score is not None:
            automatic = _("Its automatic score is now {score}.")
            text += " " + automatic.format(score=show_number(answer.automatic_score))
        warnings.append(text)
    if answer.overtaken:
        text = _("The tests now give {score}. Type a score again, even the same one, or type a.")
        warnings.append(text.format(score=show_number(answer.automatic_score or 0)))
    if rival := answer.signed.rival:
        text = _("{marker} gave “{mark}”, which does not count. Type the score that should.")
        warnings.append(text.format(marker=rival.by, mark=show_mark(rival.mark)))
    return warnings


def show_team(console: Console, members: Sequence[Answer]) -> None:
    message = ngettext(
        "The score also goes to a teammate: {names}.",
        "The score also goes to the teammates: {names}.",
        len(members),
    )
    console.print(plain(message.format(names=", ".join(m.student.name for m in members))))


def show_history(console: Console, changes: Sequence[Change]) -> None:
    """Prints a line for each change, the oldest first."""
    for change in reversed(changes):
        if isinstance(change, MarkChange):
            subject = f"{change.answer.student}, {change.answer.label}"
            before, after = show_mark(change.before.mark), show_mark(change.after.mark)
            if change.after.rival and change.after.mark == change.before.mark:
                after += " " + _("(not counted: {mark})").format(
                    mark=show_mark(change.after.rival.mark)
                )
        else:
            subject = _("reusable comment")
            before, after = _show_comment(change.before), _show_comment(change.after)
        when = change.when[:19].replace("T", " ")
        line = f"#{change.action}  {when}  {change.by}  {subject}  {before} -> {after}"
        console.print(plain(line), soft_wrap=True)
    if not changes:
        console.print(_("No mark has been given yet."))


def _show_comment(comment: ReusableComment | None) -> str:
    return show_mark(Mark(comment.points, comment.text)) if comment else "-"
