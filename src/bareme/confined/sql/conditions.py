"""How a query is to be run. The worker imports this too, and may have no SQLite."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple


class DatabaseChange(NamedTuple):
    """A change to the data of some `tables`.

    `reverse` stores the rows the other way round. `halve` keeps one half of the rows, and `number`
    says which. `rename` changes the texts in `values`. `shift` adds `number` to the numbers and
    moves the dates, but for those in `values`.

    The last two treat a value alike in every table, so that joins hold with no key declared.
    """

    kind: Literal["halve", "rename", "reverse", "shift"]
    tables: list[str]
    values: Sequence[str] = ()
    number: int = 0


class QueryConditions(NamedTuple):
    """With `is_backwards`, tables are read from their end. `samples` has the values on which to try
    each table's CHECKs."""

    is_backwards: bool = False
    enforces_keys: bool = False
    samples: Mapping[str, list[Any]] = {}
    variant: DatabaseChange | tuple[()] = ()


AS_USUAL = QueryConditions()
