"""Would a wrong answer be noticed? For each question, in plain words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bareme.exercises.verify.mutation import Mutant
from bareme.grading.engine.head_start import repair
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.sql.expecting import check_id
from bareme.grading.engine.transcripts import transcripts
from bareme.model.paths import derived_file, is_derived
from bareme.model.recording import PlannedCheck
from bareme.source_text.top_level import reads_the_keyboard
from bareme.support.i18n import _, ngettext

_LONGEST_TABLE = 50
"""Nobody writes out more calls than these from one check."""

_FEWEST_TO_JUDGE, _ENOUGH_NOTICED = 5, 0.5
"""Some mutants change nothing, so no exercise catches them all."""


class Lookup(NamedTuple):
    """What becomes of an answer that only knows the visible examples."""

    share: float  # what it earns of the checks that count
    is_failed: bool  # whether it fails a draft
    has_drafts: bool
    has_derived: bool
    is_a_query: bool = False
    has_one_run: bool = False  # a program that asks nothing has nothing to hide


def lookups(prepared: PreparedExercise) -> dict[str, Lookup]:
    """Works out how a lookup fares in each question. It passes a check if every call that the check
    makes is in a visible example."""
    calls = {id: set(text.splitlines()) for id, text in transcripts(prepared).items()}

    def is_an_example(check: PlannedCheck) -> bool:
        is_short = len(calls.get(check.id, ())) <= _LONGEST_TABLE
        return is_short and not check.hidden and check.test not in prepared.inputs

    known = set().union(*(calls.get(c.id, ()) for c in prepared.runnable if is_an_example(c)))

    def is_passed(check: PlannedCheck) -> bool:
        sources = prepared.exercise.grader_sources
        if is_derived(check.file) and _expects_one_value(sources[check.file]):
            return True
        return is_an_example(check) or (bool(calls.get(check.id)) and calls[check.id] <= known)

    found = {}
    for id, spec in prepared.exercise.questions.items():
        counted = [check for check in prepared.checks_of(id) if check.calibrated]
        drafts = [check for check in prepared.drafts_of(id) if check.calibrated]
        program = prepared.reference.modules.get(spec.program)
        if spec.query:
            found[id] = _spelt_out(prepared, id)
        elif counted and program and not reads_the_keyboard(program.tree):
            found[id] = Lookup(0, False, bool(drafts), False, has_one_run=True)
        elif (counted or drafts) and not (spec.answer or spec.not_asked):
            stake = repair.at_stake(counted)
            share = repair.at_stake(filter(is_passed, counted)) / stake if stake else 1
            has_derived = derived_file(id) in prepared.exercise.grader
            is_failed = not all(map(is_passed, drafts))
            found[id] = Lookup(float(share), is_failed, bool(drafts), has_derived)
    return found


def _expects_one_value(tests: str) -> bool:
    """Do all the assertions expect one value? A lookup may give that constant for unknown calls."""
    return len(set(re.findall(r"(?m)^ +assert .*(?: == | is )(.*)", tests))) == 1


def _spelt_out(prepared: PreparedExercise, question: str) -> Lookup:
    """Works out how a query that spells out its result fares. It is only caught by a hidden
    database on which the result differs."""
    exercise = prepared.exercise
    public, *hidden = exercise.definition.database
    expected = prepared.queries[exercise.questions[question].query].expected
    shown = expected[public].result
    decisions = {
        exercise.settings_of(check_id(question, name)).decision
        for name in hidden
        if name in expected
        if sorted(map(repr, expected[name].result.rows)) != sorted(map(repr, shown.rows))
    }
    is_caught = not decisions.isdisjoint((None, "fair")) or not shown.rows
    waits = "waiting" in decisions
    return Lookup(float(not is_caught), waits, waits, bool(hidden), is_a_query=True)


class Strength:
    def __init__(self, question: str, lookup: Lookup, mutants: Sequence[Mutant]) -> None:
        self.question, self._lookup = question, lookup
        self._fates = Counter(mutant.fate for mutant in mutants if mutant.question == question)

    @property
    def is_weak(self) -> bool:
        return self._lets_a_lookup_pass or self._misses_mistakes

    @property
    def _lets_a_lookup_pass(self) -> bool:
        return self._lookup.share == 1 and not self._lookup.is_failed

    @property
    def _misses_mistakes(self) -> bool:
        count = self._fates.total()
        return count >= _FEWEST_TO_JUDGE and 1 - self._fates["missed"] / count < _ENOUGH_NOTICED

    def sentences(self) -> Iterator[str]:
        if count := self._fates.total():
            message = ngettext(
                "The checks catch {caught} of {count} small mistake.",
                "The checks catch {caught} of {count} small mistakes.",
                count,
            )
            yield message.format(caught=self._fates["caught"], count=count)
        if noticed := self._fates["noticed"]:
            yield _("The drafts notice {count} more.").format(count=noticed)
        if self._lookup.has_one_run:
            yield _("It asks nothing, so only its result is checked, and not how it gets there.")
        elif self._lets_a_lookup_pass and self._lookup.is_a_query:
            yield _("A query that is only right on this database could earn full marks.")
        elif self._lets_a_lookup_pass:
            yield _("A lookup of the visible examples would earn full marks.")
        elif self._lookup.share == 1:
            yield _("A lookup of the visible examples would wait for you.")
        else:
            message = _("A lookup of the visible examples would earn {percent}% of the points.")
            yield message.format(percent=round(100 * self._lookup.share))

    def advice(self, was_strengthened: bool) -> Iterator[str]:
        """Says which command to run next, for the terminal."""
        if self.is_weak and (was_strengthened or self._lookup.has_derived):
            yield _("Add a hidden test of your own; `bareme verify` shows the mistakes that pass.")
        elif self.is_weak:
            yield _("Run `bareme strengthen`, or add a hidden test.")
        elif self._lookup.has_drafts:
            yield _("Grade the class: you will be asked about the drafts that students fail.")
