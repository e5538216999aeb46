"""Opening an output folder of the first release, which kept its memory in four files."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import msgspec

from bareme.classwork.results.database import Damaged, StoreDatabase
from bareme.classwork.results.folder import OutputFolder
from bareme.classwork.results.ledger import IS_ANSWER, Ledger
from bareme.classwork.results.marks import AnswerId, Mark
from bareme.classwork.results.marks_csv import FILE
from bareme.classwork.results.recording import Recorder
from bareme.classwork.results.run import ClassRun
from bareme.model.report import Report
from bareme.model.submission import Submission

_RUN, _SHOWN, _MARKED, _ROSTER = "run.jsonl", "shown.jsonl", "marked.msgpack", "roster.csv"
_EDITED_AFTER_SECONDS = 60


class _ReleasedRun(ClassRun):
    has_roster: bool


def holds_a_run(folder: OutputFolder) -> bool:
    return (folder.state / _RUN).is_file()


def convert(folder: OutputFolder, database: StoreDatabase, *, regrading: bool) -> None:
    """Move the folder's memory into the database. The caller holds the folder's lock.

    A damaged run is an error, unless it is about to be replaced: the work that each mark was given
    for is then all that matters.
    """
    path = folder.state / _RUN
    if not path.is_file():
        return
    try:
        _copy_run(path, database, regrading)
    except (ValueError, KeyError, FileNotFoundError, msgspec.DecodeError):
        if not regrading:
            raise Damaged(path) from None
    with database.writing() as db:
        _copy_marks(folder, Ledger(db, FILE))
    folder.adopt_released_files(unchanged_since=path.stat().st_mtime + _EDITED_AFTER_SECONDS)
    for name in (_RUN, _SHOWN, _MARKED):
        (folder.state / name).unlink(missing_ok=True)


def _copy_run(path: Path, database: StoreDatabase, regrading: bool) -> None:
    """Store the run of run.jsonl: a line for the run, then a report and a submission a line."""
    with path.open("rb") as file:
        run = msgspec.json.decode(file.readline(), type=_ReleasedRun)
        run.class_list = _ROSTER if run.has_roster else ""
        class_list = path.with_name(_ROSTER).read_bytes() if run.has_roster else b""
        with database.connected() as db:
            recorder, count = Recorder(db, run, class_list, course=()), 0
            with suppress(msgspec.DecodeError):
                for line in file:
                    recorder.add(*msgspec.json.decode(line, type=tuple[Report, Submission]))
                    count += 1
            if count != len(run.students) and not regrading:
                raise Damaged(path)
            recorder.commit(None)


def _copy_marks(folder: OutputFolder, ledger: Ledger) -> None:
    """Store each row of marks.csv as it was last met, with the work that it was about.

    Rows that were typed later are found by comparing the file with these.
    """
    for id, work in _shown(folder.state / _SHOWN):
        ledger.db.execute(
            "INSERT OR IGNORE INTO answers (student, exercise, question, worth, work) "
            "VALUES (?, ?, ?, '0', ?)",
            (*id, work),
        )
    met = folder.recall(Path(_MARKED).stem, dict[AnswerId, tuple[str, str]]) or {}
    for id, (entry, work) in met.items():
        score, _space, comment = entry.partition(" ")
        mark = Mark(None if score == "None" else float(Fraction(score)), comment)
        ledger.put(id, ledger.sign(id, mark, work))
        ledger.db.execute(f"UPDATE marks SET filed = cells WHERE {IS_ANSWER}", id)


def _shown(path: Path) -> Iterator[tuple[AnswerId, str]]:
    """The fingerprint of every answer, even those that the last run left out."""
    with suppress(OSError, ValueError, msgspec.DecodeError), path.open("rb") as file:
        for line in file:
            student, exercise, prints = msgspec.json.decode(
                line, type=tuple[str, str, dict[str, str]]
            )
            for question, work in prints.items():
                yield AnswerId(student, exercise, question), work
