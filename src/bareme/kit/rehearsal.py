"""Running a kit's checks on the reference, as a student with a right answer would."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bareme.engine.grader import Grader
from bareme.engine.marking import mark
from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.i18n import _

_listeners: list[set[Path]] = []


def rehearse(public: Exercise) -> set[str]:
    """The grader's files that the public checks read. Raises if one of those checks fails."""
    with _files_read() as read:
        grader = Grader(replace(public, reference={}))
        try:
            graded = mark(grader, public.reference_work)
        finally:
            grader.close()
    for check in (check for question in graded.report.questions for check in question.checks):
        if check.id in grader.bench.keys and check.failed:
            message = _(
                "{id}: {test} does not work in a kit. If it uses a file or a function whose name "
                "it computes, spell that name out; otherwise hide it. {cause}"
            )
            cause = check.feedback.message if check.feedback else ""
            raise UserError(message.format(id=public.id, test=check.id, cause=cause))
    return {name for name in public.grader if grader.bench.suite.folder / name in read}


@contextmanager
def _files_read() -> Iterator[set[Path]]:
    _listen()
    _listeners.append(set())
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


@cache
def _listen() -> None:
    """Once only, since an audit hook cannot be removed."""
    sys.addaudithook(_note_reading)


def _note_reading(event: str, arguments: tuple[Any, ...]) -> None:
    if _listeners and event == "open":
        path, _mode, flags = arguments
        if not isinstance(path, int) and not flags & os.O_WRONLY:
            _listeners[-1].add(Path(os.path.abspath(os.fsdecode(path))))
