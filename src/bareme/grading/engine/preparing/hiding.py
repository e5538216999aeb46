"""Choosing the files that a student's code runs beside, and those that public checks may hold."""

import dataclasses
import re
from collections.abc import Collection
from pathlib import PurePosixPath

from bareme.grading.engine.folder import WorkingFolder
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing.calibration import rehearsed_checks
from bareme.grading.engine.preparing.shared_data import without_hidden_data
from bareme.grading.engine.runs.runner import rehearser
from bareme.grading.engine.runs.sequence import Record
from bareme.model.exercise import Files
from bareme.source_text.leaks.look import holding_the_solution
from bareme.source_text.public_tests.cutting import public_modules, reached_modules
from bareme.source_text.public_tests.redacting import without_reasons
from bareme.support.errors import UserError
from bareme.support.i18n import _


def with_folders(prepared: PreparedExercise, rehearsal: Record) -> PreparedExercise:
    read = _files_read(rehearsal)
    whole = _whole_folder(prepared, read)
    by_code = rehearsal.seen("read_by_code") & whole.grader.keys()
    by_code -= set(prepared.exercise.test_files)
    prepared = dataclasses.replace(prepared, whole_folder=whole, read_by_code=sorted(by_code))
    try:
        public = _public_folder(prepared, whole.grader, read)
    except UserError as error:  # a public test needs a hidden one
        return dataclasses.replace(prepared, public_folder=None, hiding_flaws=[str(error)])
    if not any(check.hidden for check in prepared.checks):
        return dataclasses.replace(prepared, public_folder=public)
    grader, flaws = without_hidden_data(prepared, public)
    if flaws:
        public = _public_folder(prepared, grader, read)
    prepared = dataclasses.replace(prepared, public_folder=public)
    return dataclasses.replace(prepared, hiding_flaws=flaws + _failures_in(prepared, public))


def _files_read(record: Record) -> set[str]:
    return record.seen("read") | record.seen("read_by_code")


def _whole_folder(prepared: PreparedExercise, read: Collection[str]) -> WorkingFolder:
    """The grader's files, without a module or a correction that the tests neither use nor name."""
    exercise, grader = prepared.exercise, prepared.whole_folder.grader
    modules, words = reached_modules(grader, exercise.test_files)
    unused = {
        name: content
        for name, content in grader.items()
        if not (name in modules or name in read or PurePosixPath(name).name in words)
    }
    dropped = {name for name in unused if name.endswith(".py")}
    if not prepared.reference.files:  # nothing shows what a right answer would import
        dropped = {name for name in dropped if not _is_imported_by_the_template(prepared, name)}
    dropped |= set(holding_the_solution(exercise, unused))
    kept = {name: content for name, content in grader.items() if name not in dropped}
    return WorkingFolder(exercise, kept)


def _is_imported_by_the_template(prepared: PreparedExercise, file: str) -> bool:
    pattern = re.compile(rf"\b(import|from)\b.*\b{re.escape(PurePosixPath(file).stem)}\b")
    return any(pattern.search(module.text) for module in prepared.template.modules.values())


def _public_folder(prepared: PreparedExercise, grader: Files, read: set[str]) -> WorkingFolder:
    """The public tests, and the files that they read. A file that they only name is there too,
    unless a hidden test reads it."""
    exercise, has_hidden = prepared.exercise, any(check.hidden for check in prepared.checks)
    modules, words = public_modules(without_reasons(grader), prepared.checks)
    others = {n: c for n, c in grader.items() if n not in modules and n not in exercise.test_files}
    read_in_public = read & others.keys()
    if has_hidden and read_in_public:
        runner = rehearser(prepared)
        checks = [check for check in rehearsed_checks(runner) if not check.hidden]
        record = runner.first_run(checks, folder=WorkingFolder(exercise, others | modules))
        read_in_public = _files_read(record)

    def is_public(name: str) -> bool:
        if name in prepared.whole_folder.settings:
            return True
        if name in read:
            return name in read_in_public
        if has_hidden or prepared.reference.files:
            return PurePosixPath(name).name in words
        # No run showed what is read, so naming its folder or its stem is enough.
        folders_and_stem = re.split(r"/|\.\w+$", name)[:-1]
        return not words.isdisjoint([PurePosixPath(name).name, *folders_and_stem])

    files = {name: content for name, content in others.items() if is_public(name)} | modules
    solutions = set(holding_the_solution(exercise, files)) - set(prepared.read_by_code)
    return WorkingFolder(exercise, files, unreadable=sorted(solutions))


def _failures_in(prepared: PreparedExercise, public: WorkingFolder) -> list[str]:
    checks = [check for check in prepared.runnable if check.calibrated and not check.hidden]
    endings = rehearser(prepared).first_run(checks, folder=public).endings
    message = _(
        "{test} does not work without the hidden checks, so students are not told why they fail "
        "it. If it uses a file or a function whose name it computes, spell that name out; "
        "otherwise hide it."
    )
    failed = [check for check in checks if not endings[check.id].has_passed]
    return [message.format(test=check.id) for check in failed if check.test not in prepared.timed]
