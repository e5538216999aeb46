"""Searching for the changes that make the reference's results differ.

The public database is changed a few rows at a time. A change is kept if it makes one more result
differ, and if a right query that is written otherwise would still agree.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from random import Random

from msgspec.structs import replace

from bareme.exercises.deriving.sql.landmarks import Landmarks
from bareme.exercises.deriving.sql.moves import Mover
from bareme.exercises.deriving.sql.queries import Gain, ReferenceQuery
from bareme.exercises.deriving.sql.regularities import Regularities
from bareme.exercises.deriving.sql.tables import (
    EditableDatabase,
    RowEdit,
    apply,
    script_of,
    undoing,
)
from bareme.exercises.deriving.sql.trials import DatabaseTrials, QueryOutcome, QueryRun, Unsuitable
from bareme.grading.engine.feedback import wording
from bareme.grading.engine.sql.expecting import Reference, expected_queries
from bareme.model.exercise import Exercise
from bareme.protocol.stop import Stop
from bareme.protocol.values import NotPlain
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable

_CANDIDATES = 3
_MOST_STEPS = 150_000_000
_MOVES = 150
_MOVES_TO_DO_BETTER = 60
_SMALL_MOVES = 90
_EDITS_OF_A_SMALL_MOVE, _EDITS_OF_A_LARGE_MOVE = 20, 1000
_STEPS_PER_EDIT = 4000


def hidden_database(exercise: Exercise) -> tuple[str, list[str]]:
    """Gives the script of a hidden database, or an empty one, and remarks for the teacher. The same
    exercise always gives the same script."""
    try:
        return _derive(exercise)
    except Unsuitable as error:
        cause = str(error)
    except Stop as stop:
        too_long = _("its script or one of the reference's queries takes too long")
        causes = {"cpu": too_long, "wait": too_long, "fault": stop.detail}
        cause = causes.get(stop.cause) or wording.for_the_teacher(stop)
    message = _("No hidden database was derived from {file}: {cause}.")
    cause = printable(cause).rstrip(".")
    return "", [message.format(file=exercise.definition.database[0], cause=cause)]


def _derive(exercise: Exercise) -> tuple[str, list[str]]:
    runs = list(_runs_of(exercise))  # first, since a sandbox serves one process at a time
    with closing(DatabaseTrials(exercise)) as trials:
        database = trials.read()
        queries = [ReferenceQuery(run, trials.observe(run)) for run in runs]
        search = _Search(database, queries, trials)
        has_changed = search.run()
    script, seen = "", {query: query.public for query in search.queries}
    if has_changed:
        heading = _("Derived by Bareme from {file}. Students never get this database.")
        name = " ".join(exercise.definition.database[0].split())
        script = f"-- {heading.format(file=name)}\n\n{script_of(database)}"
        seen = _observed_on(script, exercise, search.queries)
    same = [
        query for query, found in seen.items() if query.can_be_spelt_out and not query.gain(found)
    ]
    remarks = list(_remarks(queries, same, search.is_cut_short))
    remarks += _about_lost_rows(search.best_gains)
    if not (script or remarks):
        remarks.append(_("No hidden database is needed: no query has a result to spell out."))
    return script, remarks


def _runs_of(exercise: Exercise) -> Iterator[QueryRun]:
    """Each question's query, after those that it needs when it is graded."""
    asked = {spec.query for spec in exercise.questions.values()}
    with closing(Reference(exercise)) as reference:
        for label, query in expected_queries(exercise).items():
            if label in asked:
                yield QueryRun(
                    label, reference.statements_of(query.after), reference.queries[label]
                )


class _Search:
    """Makes a few candidate databases, and leaves the best in the database's tables."""

    def __init__(
        self, database: EditableDatabase, queries: list[ReferenceQuery], trials: DatabaseTrials
    ) -> None:
        self._trials = trials
        self._regularities = Regularities(database)
        self._landmarks = Landmarks(self._regularities, queries)
        self.queries = [query for query in queries if query.is_usable]
        self._targets = [query for query in queries if query.can_be_spelt_out]
        self._gains: dict[ReferenceQuery, Gain] = {}
        self._kept: list[list[RowEdit]] = []
        self.best_gains: dict[ReferenceQuery, Gain] = {}
        self.is_cut_short = False

    def run(self) -> bool:
        """Searches, and says whether any change helped."""
        for query in self.queries:
            query.find_equivalents(self._trials)
        last_step = self._trials.steps + _MOST_STEPS
        best: list[list[RowEdit]] = []
        best_score = (0, 0)
        for seed in range(_CANDIDATES):
            self._make_candidate(Random(seed), last_step)
            score = sum(map(bool, self._gains.values())), sum(self._gains.values())
            if score > best_score:
                best, best_score, self.best_gains = self._kept, score, self._gains
            is_over = score[0] == len(self._targets) or self._trials.steps >= last_step
            for edits in map(undoing, reversed(self._kept)):
                apply(edits)
                self._trials.keep(edits)
            if is_over:
                break
        for edits in best:
            apply(edits)
        return bool(best)

    def _make_candidate(self, chance: Random, last_step: int) -> None:
        self._gains, self._kept = dict.fromkeys(self.queries, Gain.NONE), []
        for is_bold in (False, True):
            goal = Gain.LOST_ROW if is_bold else Gain.FULL
            targets = [target for target in self._targets if self._gains[target] < goal]
            for rank, target in enumerate(targets):
                # One slow query must leave some work for the others, and for the bold moves.
                shares = len(targets) - rank + (0 if is_bold else 1)
                share = (last_step - self._trials.steps) // shares
                self._improve(target, goal, is_bold, chance, self._trials.steps + share)

    def _improve(
        self, target: ReferenceQuery, goal: Gain, is_bold: bool, chance: Random, last_step: int
    ) -> None:
        if self._gains[target] >= goal:
            return
        mover = Mover(self._regularities, self._landmarks, target, chance)
        for count in range(_MOVES):
            gain = self._gains[target]
            if gain >= goal or (gain >= Gain.NEW_ROW and count >= _MOVES_TO_DO_BETTER):
                return
            if self._trials.steps >= last_step:
                self.is_cut_short |= not gain
                return
            size = _EDITS_OF_A_SMALL_MOVE if count < _SMALL_MOVES else _EDITS_OF_A_LARGE_MOVE
            edits = mover.move(is_bold, size)
            self._trials.steps += _STEPS_PER_EDIT * (1 + mover.edits_made)
            if not edits:
                continue
            if gains := self._gains_from(edits, target):
                self._trials.keep(edits)
                self._kept.append(edits)
                self._gains |= gains
            else:
                apply(undoing(edits))

    def _gains_from(
        self, edits: list[RowEdit], target: ReferenceQuery
    ) -> dict[ReferenceQuery, Gain]:
        """Gives each query's gain after the edits. It is empty unless the target gains, and no
        other query loses or becomes unfair."""
        changed = {edit.table.name.lower() for edit in edits}
        others = [
            query
            for query in self.queries
            if query is not target
            and (
                query.run.before
                or query.writes
                or any(table.lower() in changed for _verb, table, _column in query.public.uses)
            )
        ]
        gains = {}
        for query in (target, *others):
            try:
                seen = self._trials.observe(query.run, edits)
            except NotPlain:  # the rows are too large to be sent together
                return {}
            gains[query] = query.gain(seen)
            least = self._gains[query] + (1 if query is target else 0)
            if gains[query] < least or not query.is_fair(seen, self._trials, edits):
                return {}
        return gains


def _observed_on(
    script: str, exercise: Exercise, queries: Sequence[ReferenceQuery]
) -> dict[ReferenceQuery, QueryOutcome]:
    """Runs the queries on the script as grading will load it, rather than on the search's copy."""
    definition = replace(exercise.definition, database=["derived.sql"])
    alone = Exercise(exercise.id, definition, {"derived.sql": script.encode()}, {}, {})
    with closing(DatabaseTrials(alone)) as trials:
        seen = {query: trials.observe(query.run) for query in queries}
        for query, found in seen.items():
            if not query.is_fair(found, trials):
                message = _("query {label} depends on the order in which the rows are stored")
                raise Unsuitable(message.format(label=query.run.label))
    return seen


def _about_lost_rows(gains: dict[ReferenceQuery, Gain]) -> Iterator[str]:
    """Warns of the queries that only lose rows. A list of categories is left out: it could only
    gain one that makes no sense."""
    message = _(
        "Query {label} gives fewer rows on the hidden database, and no new one. An answer that "
        "lists its rows after WHERE may not be caught."
    )
    for query, gain in gains.items():
        if gain == Gain.LOST_ROW and {"distinct", "group"}.isdisjoint(query.words):
            yield message.format(label=query.run.label)


def _remarks(
    queries: list[ReferenceQuery], same: list[ReferenceQuery], is_cut_short: bool
) -> Iterator[str]:
    def labels(found: list[ReferenceQuery]) -> str:
        return ", ".join(query.run.label for query in found)

    if same:
        yield ngettext(
            "No change that is fair to right answers was found for query {labels}: an answer "
            "that spells out its result is not caught.",
            "No change that is fair to right answers was found for queries {labels}: an answer "
            "that spells out their result is not caught.",
            len(same),
        ).format(labels=labels(same))
    if same and is_cut_short:
        yield _("The search was cut short, because the database is large or the queries are slow.")
    for query in (query for query in queries if not query.is_usable):
        if query.public.is_slow:
            message = _("Query {label} is too slow to be tried on a hidden database.")
        elif query.public.error:
            message = _("Query {label} fails, so it was not tried on a hidden database.")
        else:
            message = _("Query {label} uses chance, so it was not tried on a hidden database.")
        yield message.format(label=query.run.label)
