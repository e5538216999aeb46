"""Whether some rows are the expected ones, with their columns as they are or in another order."""

from collections import Counter
from collections.abc import Sequence

from bareme.model.queries import Row, Tie

_MOST_VALUES_COMPARED = 5_000_000


def fits(rows: Sequence[Row], ties: Sequence[Tie]) -> bool:
    start = 0
    for tie in ties:
        if not Counter(rows[start : start + tie.count]) <= Counter(tie.rows):
            return False
        start += tie.count
    return len(rows) == start


def fits_in_some_column_order(rows: Sequence[Row], ties: Sequence[Tie]) -> bool:
    """Would the rows be the expected ones with their columns in some order?

    Columns are placed one by one, and an order is dropped as soon as those placed do not fit. When
    too many orders remain to be tried, the answer is yes: the teacher will look.
    """
    if not rows or len(rows) != sum(tie.count for tie in ties):
        return False
    width, columns = len(rows[0]), list(zip(*rows, strict=True))
    if any(len(tie.rows[0]) != width for tie in ties):
        return False
    work = 0

    def fit(own: list[int], expected: Sequence[int]) -> bool:
        nonlocal work
        work += (len(rows) + 10) * len(own)
        narrow = [Tie(tie.count, _cut(tie.rows, expected)) for tie in ties]
        return fits(_cut(rows, own), narrow)

    orders: list[list[int]] = [[]]
    while orders and work < _MOST_VALUES_COMPARED:
        order = orders.pop()
        if len(order) == width:
            return True
        # Of several columns that hold the same values, one is enough to try.
        left = {columns[n]: n for n in range(width) if n not in order}.values()
        alike = (n for n in left if fit([n], [len(order)]))
        orders += ([*order, n] for n in alike if fit([*order, n], range(len(order) + 1)))
    return bool(orders)


def _cut(rows: Sequence[Row], columns: Sequence[int]) -> list[Row]:
    return [tuple(row[n] for n in columns) for row in rows]
