"""Running the reference's queries once, to know what each question expects."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial

from bareme.engine.feedback import wording
from bareme.engine.sql.running import MOST_ROWS, Databases
from bareme.model.definition import Decision
from bareme.model.exercise import Exercise
from bareme.model.queries import Expected, Query, Result, Row, Tie
from bareme.protocol.stop import Stop
from bareme.sandbox.clock import REFERENCE_PATIENCE
from bareme.source.sql.numbering import queries_in, sections_of
from bareme.source.sql.ordering import ordering_of
from bareme.support.i18n import _

_Run = Callable[[list[str]], Result]


def reference_queries(exercise: Exercise) -> dict[str, list[str]]:
    """The statements under each number. A kit has none."""
    file = exercise.reference_work.files.get(exercise.queries_file)
    queries = queries_in(sections_of(file.text)) if file else {}
    return {label: [s.text for s in statements] for label, statements in queries.items()}


def expected_queries(exercise: Exercise) -> dict[str, Query]:
    """By number. A query that has no result on a fresh database is tried after the earlier ones
    that change it, as an INSERT into the table that the last question created."""
    if not exercise.definition.database:
        return {}
    reference = reference_queries(exercise)
    queries: dict[str, Query] = {}
    with closing(Databases(exercise, "teacher")) as databases:

        def expected(label: str, after: list[str], database: str) -> Expected:
            before = [text for earlier in after for text in reference[earlier]]
            return _expected(partial(_run, exercise, databases, database, before), reference[label])

        def query(label: str, after: list[str]) -> Query:
            own = [name for name, decision in _decisions(exercise, label).items() if not decision]
            results = {name: expected(label, after, name) for name in own}
            return Query(results, after, len(reference[label]))

        changing: list[str] = []
        for label in filter(None, reference):
            alone = queries[label] = query(label, [])
            if changing and _usefulness(alone) < 2:
                queries[label] = max(alone, query(label, list(changing)), key=_usefulness)
            if any(expected.result.changes for expected in queries[label].expected.values()):
                changing.append(label)
        # Guessed databases come last, so that they have no say in what a query runs after.
        for label, found in queries.items():
            _add_guesses(found, _decisions(exercise, label), partial(expected, label, found.after))
    return queries


def check_id(question: str, database: str) -> str:
    return f"{question}::{database}"


def _decisions(exercise: Exercise, label: str) -> dict[str, Decision | None]:
    """By database. The first is the students' own, and so never a guess."""
    public, *hidden = exercise.definition.database
    id = next((id for id, spec in exercise.questions.items() if spec.query == label), "")
    decisions = {name: exercise.settings_of(check_id(id, name)).decision for name in hidden}
    return {public: None, **decisions}


def _add_guesses(
    query: Query, decisions: dict[str, Decision | None], expected_on: Callable[[str], Expected]
) -> None:
    for name, decision in decisions.items():
        if decision == "fair":
            query.expected[name] = expected_on(name)
        elif decision:
            query.uncounted.append(name)
        if decision == "waiting" and not (expected := expected_on(name)).result.error:
            query.drafts[name] = expected


def fault_of(query: Query) -> str:
    errors = (expected.result.error for expected in query.expected.values())
    error = next(filter(None, errors), "")
    return error and _("The reference's query fails: {error}").format(error=error)


def tells_nothing(query: Query) -> bool:
    """It gives no row and changes no table, as many a wrong query would."""
    return not any(e.result.rows or e.result.changes for e in query.expected.values())


def public_query(exercise: Exercise, query: Query) -> Query:
    """For a kit, which only has the first database."""
    public = exercise.definition.database[0]
    return Query({public: query.expected[public]}, query.after, query.length, query.uncounted)


def _usefulness(query: Query) -> int:
    return 0 if fault_of(query) else 1 if tells_nothing(query) else 2


def _run(
    exercise: Exercise, databases: Databases, name: str, before: list[str], statements: list[str]
) -> Result:
    seconds = REFERENCE_PATIENCE * exercise.definition.limits.cpu_seconds
    try:
        result = databases.run(name, before, statements, seconds)
    except Stop as stop:
        return Result(error=wording.for_the_teacher(stop))
    if max(map(len, (result.rows, *(c.added for c in result.changes.values())))) > MOST_ROWS:
        return Result(error=_("it gives more than {count} rows").format(count=MOST_ROWS))
    return result


def _expected(run: _Run, statements: list[str]) -> Expected:
    result = run(statements)
    ordering = ordering_of(statements[-1])
    if not result.rows or not (ordering.is_ordered or ordering.is_limited):
        return Expected(result)
    ties = _ties(run, statements[:-1], ordering.unlimited, ordering.is_ordered, result.width)
    if ties:
        return Expected(result, _within(ties, ordering.offset, len(result.rows)))
    return Expected(result, [Tie(1, [row]) for row in result.rows] if ordering.is_ordered else [])


def _ties(run: _Run, first: list[str], query: str, is_ordered: bool, width: int) -> list[list[Row]]:
    """The runs of rows that the query's ORDER BY does not tell apart.

    It may sort on what it does not show. So ties are broken one way, then the other: a run ends
    wherever both results have given the same rows so far.
    """
    if not query:
        return []
    if not is_ordered:
        return list(filter(None, [run([*first, query]).rows]))

    def rows(direction: str) -> list[Row]:
        more = "".join(f", {n} COLLATE BINARY {direction}" for n in range(1, width + 1))
        return run([*first, query + more]).rows

    ties: list[list[Row]] = []
    unmatched: Counter[Row] = Counter()
    for up, down in zip(rows("ASC"), rows("DESC"), strict=False):
        if not unmatched:
            ties.append([])
        ties[-1].append(up)
        for row, step in ((up, 1), (down, -1)):
            unmatched[row] += step
            if not unmatched[row]:
                del unmatched[row]
    return ties


def _within(ties: list[list[Row]], offset: int, count: int) -> list[Tie]:
    """A LIMIT that cuts through a tie may keep any of its rows."""
    kept, start = [], 0
    for rows in ties:
        shown = min(start + len(rows), offset + count) - max(start, offset)
        if shown > 0:
            kept.append(Tie(shown, rows))
        start += len(rows)
    return kept
