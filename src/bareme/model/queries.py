"""What an SQL query gives, and what a question expects. Kits store these in recorded.json."""

from msgspec import Struct

Value = int | float | str | None
Row = tuple[Value, ...]


class TableColumn(Struct, frozen=True):
    """A column of a table. `type` is SQLite's affinity, and `references` the table that a foreign
    key points to."""

    name: str
    type: str
    is_key: bool
    is_required: bool
    references: str


class Constraints(Struct):
    """The constraints of a table that its columns do not show.

    `clauses` are its UNIQUE, FOREIGN KEY and DEFAULT, each in one spelling. Its CHECKs are known by
    what they do: `refusals` is a digest of the rows, made of `samples`, that they refuse.
    `refinements` are its AUTOINCREMENT and the lengths of its types, of which an answer may have
    more than the reference.
    """

    clauses: list[str]
    checked_columns: list[str]
    samples: list[Value]
    refusals: str
    lacks_a_parent: bool
    refinements: list[str] = []


class Change(Struct):
    """What became of one table. `columns` is None if they and the `constraints` are as before, and
    empty if it is gone. `names` are those of the columns of the `added` rows."""

    names: list[str] = []
    columns: list[TableColumn] | None = None
    constraints: Constraints | None = None
    is_view: bool = False
    added: list[Row] = []
    removed: list[Row] = []


class QueryResult(Struct, omit_defaults=True):
    """What a query gave and did.

    `rows` are the last that a statement gave, in `width` columns. `changes` are by table.
    `tables` are those that were read. `failed` is the rank of the statement that met the `error`.
    """

    width: int = 0
    rows: list[Row] = []
    changes: dict[str, Change] = {}
    reads: bool = False
    tables: list[str] = []
    writes: bool = False
    error: str = ""
    failed: int = 0
    is_late: bool = False
    seconds: float = 0.0


class Tie(Struct):
    """The next `count` rows of a result may be any of `rows`, in any order."""

    count: int
    rows: list[Row]


class ExpectedResult(Struct, omit_defaults=True):
    """The reference's result on one database. With no `ties`, the order of its rows is free.

    Each of `with_all_tied` is its rows and those that are tied with them. `backwards` is its
    result when SQLite meets the rows in the opposite order, if that is another. `enforced` is its
    result when foreign keys are enforced, if it writes."""

    result: QueryResult
    ties: list[Tie] = []
    with_all_tied: list[list[Row]] = []
    backwards: QueryResult | None = None
    enforced: QueryResult | None = None


class Query(Struct, omit_defaults=True):
    """One question. `expected` is by database, without the hidden ones in a kit. `after` are the
    numbers of the earlier queries without which it has no result. `length` is in statements.

    `uncounted` names the databases that give no points and are not in `expected`. `drafts` has
    those of them that can make an answer wait."""

    expected: dict[str, ExpectedResult]
    after: list[str]
    length: int
    uncounted: list[str] = []
    drafts: dict[str, ExpectedResult] = {}
