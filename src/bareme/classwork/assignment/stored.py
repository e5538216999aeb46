"""Taking up a class that is already in the store."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bareme.classwork.intake import Intake, find_submissions
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.store import Store
from bareme.model.exercise import Exercise
from bareme.support.errors import UserError
from bareme.support.i18n import _, speaking

Progress = Callable[[int, int], None]
"""Told how many are done, and out of how many."""


@contextmanager
def taking(store: Store) -> Iterator[tuple[ClassRun, ExitStack]]:
    """The last run, with the folder's lock, and in the language of its feedback."""
    store.run()  # converts a folder of the first release, which needs the lock
    with store.locked(), ExitStack() as stack:
        last = store.run()
        stack.enter_context(speaking(last.language))
        yield last, stack


def open_download(
    store: Store, course: Sequence[Exercise], ids: Sequence[str], late: Mapping[str, Path]
) -> Intake:
    if (source := store.source()) is None:
        raise download_is_gone()
    return find_submissions(source, course, [store.folder.root], store.class_list(), late, ids)


def download_is_gone() -> UserError:
    message = _("The download that was graded is no longer where it was.")
    return UserError(message + " " + _("Drop the whole class again."))
