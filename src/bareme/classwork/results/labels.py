"""How an assignment is listed in the app."""

from typing import NamedTuple

from bareme.classwork.results.database import recall, remember
from bareme.classwork.results.store import Store


class Label(NamedTuple):
    """An assignment's name and place in the list.

    A deleted assignment keeps all its files, and comes back if it is graded again. An earlier state
    is the copy that a regrade left.
    """

    name: str | None
    is_deleted: bool
    is_earlier_state: bool


def label_of(store: Store) -> Label:
    with store.reading() as ledger:
        flags = (bool(recall(ledger.db, name, bool)) for name in ("deleted", "is_earlier_state"))
        return Label(recall(ledger.db, "name", str), *flags)


def rename(store: Store, name: str) -> None:
    with store.database.writing() as db:
        remember(db, "name", name)


def set_deleted(store: Store, is_deleted: bool) -> None:
    with store.database.writing() as db:
        remember(db, "deleted", is_deleted)
