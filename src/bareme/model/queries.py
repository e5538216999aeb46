"""What an SQL query gives, and what a question expects. Kits store these in recorded.json."""

from msgspec import Struct

Row = tuple[int | float | str | None, ...]


class Column(Struct, frozen=True):
    """`type` is SQLite's affinity. `references` is the table that a foreign key points to."""

    name: str
    type: str
    is_key: bool
    is_required: bool
    references: str


class Change(Struct):
    """What became of one table. `columns` is None if they are as before, empty if it is gone.
    `names` are those of the columns of the `added` rows."""

    names: list[str] = []
    columns: list[Column] | None = None
    added: list[Row] = []
    removed: list[Row] = []


class Result(Struct, omit_defaults=True):
    """`rows` are the last that a statement gave, in `width` columns. `changes` are by table.
    `failed` is the rank of the statement that met the `error`."""

    width: int = 0
    rows: list[Row] = []
    changes: dict[str, Change] = {}
    reads: bool = False
    writes: bool = False
    error: str = ""
    failed: int = 0
    is_late: bool = False
    seconds: float = 0.0


class Tie(Struct):
    """The next `count` rows of a result may be any of `rows`, in any order."""

    count: int
    rows: list[Row]


class Expected(Struct):
    """The reference's result on one database. With no `ties`, the order of its rows is free."""

    result: Result
    ties: list[Tie] = []


class Query(Struct, omit_defaults=True):
    """One question. `expected` is by database, without the hidden ones in a kit. `after` are the
    numbers of the earlier queries without which it has no result. `length` is in statements.

    `uncounted` names the databases that give no points and are not in `expected`. `drafts` has
    those of them that can make an answer wait."""

    expected: dict[str, Expected]
    after: list[str]
    length: int
    uncounted: list[str] = []
    drafts: dict[str, Expected] = {}
