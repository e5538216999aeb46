"""The files about the whole class, put together from each student's published part."""

from collections.abc import Callable, Collection
from contextlib import ExitStack

from bareme.classwork.outputs.gradebook.grades import Gradebook
from bareme.classwork.outputs.gradebook.platforms import platform_files
from bareme.classwork.outputs.html.class_page import STUDENTS_A_PAGE, ClassPage
from bareme.classwork.outputs.student_files import as_json
from bareme.classwork.results import folder as names
from bareme.classwork.results.conflicted_copies import conflicted_copies
from bareme.classwork.results.folder import OutputFolder
from bareme.classwork.results.gradebook_rows import Register, call_register
from bareme.classwork.results.marks import show_mark
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.roster import read_roster
from bareme.classwork.results.store import Store
from bareme.classwork.results.summary import Summary, Tally
from bareme.model.report import Note
from bareme.support.atomic import WriteError
from bareme.support.i18n import _
from bareme.support.text import printable


def write_class_files(
    store: Store, run: ClassRun, changed: Collection[str], problems: list[str]
) -> Summary:
    """Write the class's files, once the pages of the students who `changed` are written.

    A file that cannot be written holds no other back: its message is added to `problems`.
    """
    folder, tally = store.folder, Tally(run.scale)
    class_list = store.class_list()
    roster = read_roster(class_list) if class_list else None
    with ExitStack() as stack:
        page = ClassPage(folder, run, stack)
        _gather(store, run, changed, tally, page)
        register = call_register(tally.results, roster, run.everyone)
        for_platforms = platform_files(store, run, roster, register.lines, changed)
        ours = [names.INDEX, names.SUMMARY, names.GRADES_CSV, names.GRADES_XLSX]
        with folder.replacing([*ours, *for_platforms.files], problems) as writable:
            general = [
                *(_line("", note) for note in run.attention),
                *conflicted_copies(folder, run),
            ]
            general += [*kept_files(folder), *register.attention, *for_platforms.warnings]
            general += _rivals(store)
            personal = [_line(result.row.id, note) for result, note in page.flagged]
            summary = summarise(tally, register, [*general, *personal])
            gradebook = Gradebook(summary, register.lines)
            contents: dict[str, Callable[[], bytes]] = {
                names.SUMMARY: lambda: as_json(summary),
                names.GRADES_CSV: gradebook.csv,
                names.GRADES_XLSX: gradebook.xlsx,
                **for_platforms.files,
            }
            for name in writable:
                try:
                    if name == names.INDEX:
                        page.write(summary, register.lines, general)
                    else:
                        folder.write(folder.root / name, contents[name]())
                except WriteError as error:
                    problems.append(str(error))
    return summary


def _gather(
    store: Store, run: ClassRun, changed: Collection[str], tally: Tally, page: ClassPage
) -> None:
    """Add each student to the tally and the page, without reading unchanged volumes."""
    published, ids = store.published, [student.id for student in run.students]
    for number, start in enumerate(range(0, len(ids), STUDENTS_A_PAGE), 1):
        volume = ids[start : start + STUDENTS_A_PAGE]
        stands = len(ids) > STUDENTS_A_PAGE and store.folder.volume(number).is_file()
        if stands and not any(id in changed for id in volume):
            pieces = [b""] * len(volume)
        else:
            pieces = list(published.read("page", volume))
        for report, piece in zip(published.outlines(volume), pieces, strict=True):
            page.add(report, tally.add(report), piece)


def summarise(tally: Tally, register: Register, attention: list[str]) -> Summary:
    mean, median = tally.averages()
    return Summary(
        scale=float(tally.scale),
        mean=mean,
        median=median,
        students=[line.result.row for line in register.lines if line.result],
        questions=tally.questions(),
        absent=register.absent,
        unmatched=register.unmatched,
        attention=[printable(text).replace("\n", " ") for text in attention],
    )


def kept_files(folder: OutputFolder) -> list[str]:
    """What was just moved under earlier/, a line each."""
    message = _("{file} was yours, or had been edited. It is kept as {copy}.")
    return [message.format(file=path.name, copy=folder.inside(path)) for path in folder.kept]


def _rivals(store: Store) -> list[str]:
    message = _(
        "{student}, {question}: two marks disagree. “{mark}” ({marker}) counts, and “{rival}” "
        "({rival_marker}) does not. Choose in `bareme mark`."
    )
    with store.reading() as ledger:
        return [
            message.format(
                student=id.student,
                question=id.label,
                mark=show_mark(ledger.cells(id, signed.mark)),
                marker=signed.by,
                rival=show_mark(ledger.cells(id, signed.rival.mark)),
                rival_marker=signed.rival.by,
            )
            for id, signed in ledger.marks("disputed").items()
            if signed.rival and ledger.answer(id)
        ]


def _line(student: str, note: Note) -> str:
    about = ", ".join(filter(None, [student, note.exercise]))
    return (
        _("{subject}: {text}").format(subject=about, text=note.message) if about else note.message
    )
