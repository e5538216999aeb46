"""The candidates for one student's file, smallest and likeliest first.

Every limit here is a count, so that a search gives the same result on every run.
"""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from itertools import islice

from bareme.classwork.review.near_misses.aids import PreparedAids
from bareme.classwork.review.near_misses.borrowed import borrowings
from bareme.classwork.review.near_misses.candidates import (
    MOST_EDITS,
    Candidate,
    starting_candidates,
)
from bareme.classwork.review.near_misses.edits import EditableFile, EditScope, TextEdit, scopes
from bareme.classwork.review.near_misses.expression_slips import expression_slips
from bareme.classwork.review.near_misses.observer import ENDLESS
from bareme.classwork.review.near_misses.screen import CallScreen, ExampleCall, has_failed
from bareme.classwork.review.near_misses.statement_slips import statement_slips
from bareme.source_text.syntax import syntax_error

_FIRST_EDITS = 600  # single edits that run every call
_FURTHER_EDITS = 2000  # more single edits, each given up at its first wrong outcome
_SECOND_EDITS = 300  # after each first edit that is worth a second
_PROMISING = 12  # first edits that are worth a second because they change some outcome
_IDLE = 3  # and likely ones that change none
_LIKELY = 1.5  # the cost of the commonest slips
_GAIN = 4  # what mending every example is worth, against an edit's cost
_LAST_RESORTS = 6  # candidates that go to the checks although the screen refuses them
_MOST_WRITTEN = 30_000  # edits of one function, before they are sorted
_MOST_STARTS = 12  # the file as it is, and with syntax errors mended
_FIRST_EXAMPLES, _MOST_EXAMPLES = 16, 24


class Search:
    """Proposes candidates for one question in one file, and learns from those that fail.

    `lent` is code to put after the file, in place of earlier answers that are wrong, or None if
    some is lacking. `others` are the functions of other questions, which are left alone.
    """

    def __init__(
        self, aids: PreparedAids, screen: CallScreen, lent: str | None, others: set[str]
    ) -> None:
        self._aids, self._screen, self._lent, self._others = aids, screen, lent, others
        self._examples: list[ExampleCall] = []
        self._effects_count = False
        template = aids.exercise.template_work.files.get(aids.file)
        self._given = {line.strip() for line in template.text.split("\n")} if template else set()

    def can_learn_from(self, failing: Candidate) -> bool:
        """Does the screen have calls, and yet let this failing candidate through?"""
        return bool(self._examples) and self._is_right(failing, self._examples)

    def learn(self, calls: Sequence[str], failing: Candidate) -> None:
        """Adds calls that a candidate fails to the screen. If it gives the right values for them
        all the same, the checks look at what a call prints or changes, and so will the screen."""
        laxest = [examples[0] for examples in self._examples_of(calls)]
        self._effects_count |= bool(laxest) and self._is_right(failing, laxest)
        self._add(calls, _MOST_EXAMPLES)

    def candidates(self, text: str, calls: Sequence[str]) -> Iterator[Candidate]:
        """Yields the candidates of one edit, then those of two. The screen starts with the `calls`
        that the student failed."""
        starts = list(islice(starting_candidates(self._aids.file, text), _MOST_STARTS))
        if not starts:
            return
        self.learn(calls[: _FIRST_EXAMPLES // 2], starts[0])
        self._add(self._aids.calls, _FIRST_EXAMPLES)
        one_repair = [start for start in starts if len(start.changes) == 1]
        two_repairs = [start for start in starts if len(start.changes) == MOST_EDITS]
        yield from self._screened(one_repair)
        halfway = list(one_repair)
        if not starts[0].changes:
            halfway += yield from self._single_edits(starts[0])
        yield from self._screened(two_repairs)
        for candidate in halfway[: _PROMISING + _IDLE]:
            yield from self._screened(self._last_edits(candidate, _SECOND_EDITS))
        # The screen may ask for more than the checks do, so a few that it refuses are tried too.
        sound = (each for each in halfway if not any(map(has_failed, self._outcomes(each))))
        yield from (*(one_repair + two_repairs)[:2], *islice(sound, _LAST_RESORTS))

    def _single_edits(self, candidate: Candidate) -> Generator[Candidate, None, list[Candidate]]:
        """Yields the candidates of one edit, and returns those that deserve a second edit."""
        tried, expected = self._first_edits(candidate), self._expected()
        mending = (edit for edit, outcomes in tried if outcomes == expected)
        yield from self._screened(map(candidate.after, mending))
        if len(tried) == _FIRST_EDITS:
            done = {edit for edit, _outcomes in tried}
            yield from self._screened(self._last_edits(candidate, _FURTHER_EDITS, done))
        if self._expected() != expected:  # candidates that failed have taught new calls
            tried = self._first_edits(candidate)
        return [candidate.after(edit) for edit in self._promising(candidate, tried)]

    def _screened(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """Filters candidates lazily, because each that fails the checks may add to the examples."""
        return (candidate for candidate in candidates if self._is_right(candidate, self._examples))

    def _examples_of(self, calls: Sequence[str]) -> list[list[ExampleCall]]:
        if self._lent is None:
            return []  # every call would fail on the earlier answer
        known = {example.call for example in self._examples}
        self._screen.close()  # asking the reference may need the sandbox
        return self._aids.examples([call for call in calls if call not in known])

    def _add(self, calls: Sequence[str], most: int) -> None:
        for examples in self._examples_of(calls)[: most - len(self._examples)]:
            self._examples.append(examples[-1 if self._effects_count else 0])

    def _expected(self) -> list[str]:
        return [example.expected for example in self._examples]

    def _text(self, candidate: Candidate) -> EditableFile:
        return EditableFile(candidate.runnable + (self._lent or ""))

    def _outcomes(self, candidate: Candidate) -> list[str]:
        results = self._screen.observe(self._text(candidate), self._examples)
        return [result.outcome for result in results]

    def _is_right(self, candidate: Candidate, examples: Sequence[ExampleCall]) -> bool:
        if syntax_error(candidate.runnable):
            return False
        observations = self._screen.observe(self._text(candidate), examples)
        return [seen.outcome for seen in observations] == [example.expected for example in examples]

    def _failures(self, text: EditableFile) -> dict[ExampleCall, set[int]]:
        """The examples that a text gets wrong, with the lines that each runs."""
        observations = zip(self._examples, self._screen.observe(text, self._examples), strict=True)
        return {e: set(seen.lines) for e, seen in observations if seen.outcome != e.expected}

    def _first_edits(self, candidate: Candidate) -> list[tuple[TextEdit, list[str]]]:
        """Gives the outcomes of the likeliest edits of the lines that failing calls run."""
        text = self._text(candidate)
        suspects = set[int]().union(*self._failures(text).values())
        edits = self._edits(candidate, text, suspects)[:_FIRST_EDITS]
        return list(self._screen.try_edits(text, edits, self._examples, stops_early=False))

    def _promising(
        self, candidate: Candidate, tried: list[tuple[TextEdit, list[str]]]
    ) -> list[TextEdit]:
        """Chooses the edits that deserve a second one: the likeliest for each new behaviour. Those
        that mend something and break nothing come first."""
        before, expected = self._outcomes(candidate), self._expected()

        def promise(outcomes: tuple[str, ...]) -> tuple[bool, float]:
            after = [*outcomes, *[ENDLESS] * (len(before) - len(outcomes))]
            gains = [
                _merit(new, right) - _merit(old, right)
                for old, new, right in zip(before, after, expected, strict=True)
            ]
            is_progress = min(gains) >= 0 and max(gains) > 0
            return not is_progress, likeliest[outcomes].cost - _GAIN * sum(gains) / len(gains)

        likeliest: dict[tuple[str, ...], TextEdit] = {}
        for edit, outcomes in tried:
            if outcomes and outcomes not in (before, expected):
                likeliest.setdefault(tuple(outcomes), edit)
        ranked = [likeliest[outcomes] for outcomes in sorted(likeliest, key=promise)]
        # One slip can hide another, so that mending it alone changes nothing.
        idle = [edit for edit, outcomes in tried if outcomes == before and edit.cost <= _LIKELY]
        return ranked[:_PROMISING] + idle[:_IDLE]

    def _last_edits(
        self, candidate: Candidate, most: int, done: Collection[TextEdit] = ()
    ) -> Iterator[Candidate]:
        """Finds the edits that mend every failure at once. Such an edit must be on a line that
        every failing call runs."""
        text = self._text(candidate)
        failures = self._failures(text)
        suspects = set.intersection(*failures.values()) if failures else set()
        if not suspects and any(failures.values()):
            return
        examples = sorted(self._examples, key=lambda example: example not in failures)
        edits = [edit for edit in self._edits(candidate, text, suspects) if edit not in done][:most]
        for edit, outcomes in self._screen.try_edits(text, edits, examples, stops_early=True):
            if outcomes == [example.expected for example in examples]:
                yield candidate.after(edit)

    def _edits(
        self, candidate: Candidate, text: EditableFile, suspects: set[int]
    ) -> list[TextEdit]:
        """Lists the edits that can affect the `suspects` lines, likeliest first. With no suspect
        line, any edit will do."""
        edits: list[TextEdit] = []
        for scope in scopes(text.tree):
            lines = {getattr(node, "lineno", 0) for node in scope.nodes}
            if self._may_edit(candidate, text, scope) and (not suspects or lines & suspects):
                found = islice(self._edits_of(text, scope), _MOST_WRITTEN)
                edits += (e for e in found if not suspects or _may_matter(e, text, suspects))
        unique: dict[tuple[int, int, str], TextEdit] = {}
        for edit in sorted(edits, key=lambda edit: edit.cost):
            old = text.text[edit.start : edit.end]
            if edit.new != old and old != "..." and edit.end <= len(candidate.runnable):
                unique.setdefault((edit.start, edit.end, edit.new), edit)
        return list(unique.values())

    def _may_edit(self, candidate: Candidate, text: EditableFile, scope: EditScope) -> bool:
        is_own = text.start(scope.body[0]) < len(candidate.runnable)
        is_set_aside = "__set_aside__" in text.of(scope.body[0])
        is_idle = not scope.name and bool(self._examples)  # only functions are called
        return is_own and not is_set_aside and not is_idle and scope.name not in self._others

    def _edits_of(self, text: EditableFile, scope: EditScope) -> Iterator[TextEdit]:
        own_size = scope.size(text, self._given)
        if own_size:
            yield from expression_slips(text, scope, self._aids.names)
            yield from statement_slips(text, scope)
            yield from borrowings(text, scope, self._aids.snippets.get(scope.name, []), own_size)


def _merit(outcome: str, expected: str) -> float:
    """Rates an outcome: a wrong value is closer to the right one than an error is."""
    if outcome == expected:
        return 1
    return 0 if has_failed(outcome) else 0.3


def _may_matter(edit: TextEdit, text: EditableFile, suspects: set[int]) -> bool:
    """Can the edit change what the failing calls do? One inside a line only can if they run that
    line. One that moves lines always may."""
    is_inside = "\n" not in edit.new + text.text[edit.start : edit.end]
    if edit.kind == "indentation" or not is_inside:
        return True
    number = text.text.count("\n", 0, edit.start) + 1
    return number in suspects or text.lines[number - 1].lstrip().startswith("def ")
