"""The candidates for one student's file, smallest and likeliest first.

Every limit here is a count, so that a search gives the same result on every run.
"""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from itertools import islice

from bareme.classwork.review.near_misses.aids import Guide
from bareme.classwork.review.near_misses.borrowed import borrowings
from bareme.classwork.review.near_misses.drafts import MOST_EDITS, Draft, first_drafts
from bareme.classwork.review.near_misses.edits import Edit, Scope, Text, scopes
from bareme.classwork.review.near_misses.expression_slips import expression_slips
from bareme.classwork.review.near_misses.observer import ENDLESS
from bareme.classwork.review.near_misses.screen import Example, Screen, has_failed
from bareme.classwork.review.near_misses.statement_slips import statement_slips
from bareme.source_text.syntax import syntax_error

_FIRST_EDITS = 600
_FURTHER_EDITS = 2000  # single ones still, but given up at their first wrong answer
_SECOND_EDITS = 300
_PROMISING, _IDLE = 12, 3  # first edits that a second is tried after
_LIKELY = 1.5  # the cost of the commonest slips
_GAIN = 4  # what mending every example is worth, against an edit's cost
_LAST_RESORTS = 6
_MOST_WRITTEN = 30_000  # edits of one function, before they are sorted
_MOST_DRAFTS = 12
_FIRST_EXAMPLES, _MOST_EXAMPLES = 16, 24


class Search:
    """`borrowed` is code to put after the file, in place of earlier answers that are wrong, or
    None if some is lacking. `others` are the functions that answer other questions, which are
    left alone."""

    def __init__(
        self, guide: Guide, screen: Screen, borrowed: str | None, others: set[str]
    ) -> None:
        self._guide, self._screen, self._borrowed, self._others = guide, screen, borrowed, others
        self._examples: list[Example] = []
        self._effects_count = False
        template = guide.exercise.template_work.files.get(guide.file)
        self._given = {line.strip() for line in template.text.split("\n")} if template else set()

    def can_learn_from(self, failing: Draft) -> bool:
        """Does the screen work here, and yet let this draft through?"""
        return bool(self._examples) and self._is_right(failing, self._examples)

    def learn(self, calls: Sequence[str], failing: Draft) -> None:
        """Screen on these calls too, which the draft fails. If it gives the right values all the
        same, then the checks look at what a call prints or changes."""
        laxest = [examples[0] for examples in self._examples_of(calls)]
        self._effects_count |= bool(laxest) and self._is_right(failing, laxest)
        self._add(calls, _MOST_EXAMPLES)

    def candidates(self, text: str, calls: Sequence[str]) -> Iterator[Draft]:
        """All those of one edit, then those of two. `calls` are those that the student failed."""
        drafts = list(islice(first_drafts(self._guide.file, text), _MOST_DRAFTS))
        if not drafts:
            return
        self.learn(calls[: _FIRST_EXAMPLES // 2], drafts[0])
        self._add(self._guide.calls, _FIRST_EXAMPLES)
        repaired = sorted((d for d in drafts if d.changes), key=lambda draft: len(draft.changes))
        halfway = [draft for draft in repaired if len(draft.changes) == 1]
        yield from self._screened(halfway)
        if not drafts[0].changes:
            halfway += yield from self._single_edits(drafts[0])
        yield from self._screened(d for d in repaired if len(d.changes) == MOST_EDITS)
        for draft in halfway[: _PROMISING + _IDLE]:
            yield from self._screened(self._last_edits(draft, _SECOND_EDITS))
        # The screen may ask for more than the checks do.
        sound = (draft for draft in halfway if not any(map(has_failed, self._outcomes(draft))))
        yield from (*repaired[:2], *islice(sound, _LAST_RESORTS))

    def _single_edits(self, draft: Draft) -> Generator[Draft, None, list[Draft]]:
        """Yields the candidates of one edit, and returns the drafts that deserve a second."""
        tried, expected = self._first_edits(draft), self._expected()
        yield from self._screened(draft.after(e) for e, outcomes in tried if outcomes == expected)
        if len(tried) == _FIRST_EDITS:
            done = {edit for edit, _outcomes in tried}
            yield from self._screened(self._last_edits(draft, _FURTHER_EDITS, done))
        if self._expected() != expected:  # candidates that failed have taught new calls
            tried = self._first_edits(draft)
        return [draft.after(edit) for edit in self._promising(draft, tried)]

    def _screened(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        """One at a time, as each that fails the checks may add to the examples."""
        return (draft for draft in drafts if self._is_right(draft, self._examples))

    def _examples_of(self, calls: Sequence[str]) -> list[list[Example]]:
        if self._borrowed is None:
            return []  # every call would fail on the earlier answer
        known = {example.call for example in self._examples}
        self._screen.close()  # the guide may need the sandbox
        return self._guide.examples([call for call in calls if call not in known])

    def _add(self, calls: Sequence[str], most: int) -> None:
        for examples in self._examples_of(calls)[: most - len(self._examples)]:
            self._examples.append(examples[-1 if self._effects_count else 0])

    def _expected(self) -> list[str]:
        return [example.expected for example in self._examples]

    def _text(self, draft: Draft) -> Text:
        return Text(draft.runnable + (self._borrowed or ""))

    def _outcomes(self, draft: Draft) -> list[str]:
        return [seen.outcome for seen in self._screen.observe(self._text(draft), self._examples)]

    def _is_right(self, draft: Draft, examples: Sequence[Example]) -> bool:
        if syntax_error(draft.runnable):
            return False
        observations = self._screen.observe(self._text(draft), examples)
        return [seen.outcome for seen in observations] == [example.expected for example in examples]

    def _failures(self, text: Text) -> dict[Example, set[int]]:
        """The examples that a text gets wrong, with the lines that each runs."""
        observations = zip(self._examples, self._screen.observe(text, self._examples), strict=True)
        return {e: set(seen.lines) for e, seen in observations if seen.outcome != e.expected}

    def _first_edits(self, draft: Draft) -> list[tuple[Edit, list[str]]]:
        text = self._text(draft)
        suspects = set[int]().union(*self._failures(text).values())
        edits = self._edits(draft, text, suspects)[:_FIRST_EDITS]
        return list(self._screen.sift(text, edits, self._examples, is_hasty=False))

    def _promising(self, draft: Draft, tried: list[tuple[Edit, list[str]]]) -> list[Edit]:
        """One edit for each new behaviour. Those that mend something and break nothing come
        first, then those that get further than the draft."""
        before, expected = self._outcomes(draft), self._expected()

        def promise(outcomes: tuple[str, ...]) -> tuple[bool, float]:
            after = [*outcomes, *[ENDLESS] * (len(before) - len(outcomes))]
            gains = [
                _merit(new, right) - _merit(old, right)
                for old, new, right in zip(before, after, expected, strict=True)
            ]
            is_progress = min(gains) >= 0 and max(gains) > 0
            return not is_progress, likeliest[outcomes].cost - _GAIN * sum(gains) / len(gains)

        likeliest: dict[tuple[str, ...], Edit] = {}
        for edit, outcomes in tried:
            if outcomes and outcomes not in (before, expected):
                likeliest.setdefault(tuple(outcomes), edit)
        ranked = [likeliest[outcomes] for outcomes in sorted(likeliest, key=promise)]
        # One slip can hide another, so that mending it alone changes nothing.
        idle = [edit for edit, outcomes in tried if outcomes == before and edit.cost <= _LIKELY]
        return ranked[:_PROMISING] + idle[:_IDLE]

    def _last_edits(self, draft: Draft, most: int, done: Collection[Edit] = ()) -> Iterator[Draft]:
        """To mend every failure at once, an edit must be on the path of every one."""
        text = self._text(draft)
        failures = self._failures(text)
        suspects = set.intersection(*failures.values()) if failures else set()
        if not suspects and any(failures.values()):
            return
        examples = sorted(self._examples, key=lambda example: example not in failures)
        edits = [edit for edit in self._edits(draft, text, suspects) if edit not in done][:most]
        for edit, outcomes in self._screen.sift(text, edits, examples, is_hasty=True):
            if outcomes == [example.expected for example in examples]:
                yield draft.after(edit)

    def _edits(self, draft: Draft, text: Text, suspects: set[int]) -> list[Edit]:
        """Likeliest first. With no suspect line, any will do."""
        edits: list[Edit] = []
        for scope in scopes(text.tree):
            lines = {getattr(node, "lineno", 0) for node in scope.nodes}
            if self._may_edit(draft, text, scope) and (not suspects or lines & suspects):
                found = islice(self._edits_of(text, scope), _MOST_WRITTEN)
                edits += (e for e in found if not suspects or _may_matter(e, text, suspects))
        unique: dict[tuple[int, int, str], Edit] = {}
        for edit in sorted(edits, key=lambda edit: edit.cost):
            old = text.text[edit.start : edit.end]
            if edit.new != old and old != "..." and edit.end <= len(draft.runnable):
                unique.setdefault((edit.start, edit.end, edit.new), edit)
        return list(unique.values())

    def _may_edit(self, draft: Draft, text: Text, scope: Scope) -> bool:
        is_own = text.start(scope.body[0]) < len(draft.runnable)
        is_set_aside = "__set_aside__" in text.of(scope.body[0])
        is_idle = not scope.name and bool(self._examples)  # only functions are called
        return is_own and not is_set_aside and not is_idle and scope.name not in self._others

    def _edits_of(self, text: Text, scope: Scope) -> Iterator[Edit]:
        own_size = scope.size(text, self._given)
        if own_size:
            yield from expression_slips(text, scope, self._guide.names)
            yield from statement_slips(text, scope)
            yield from borrowings(text, scope, self._guide.snippets.get(scope.name, []), own_size)


def _merit(outcome: str, expected: str) -> float:
    """A wrong value is closer to the right one than an error is."""
    return 1 if outcome == expected else 0 if has_failed(outcome) else 0.3


def _may_matter(edit: Edit, text: Text, suspects: set[int]) -> bool:
    """A change inside a line does nothing unless the line is run. One that moves lines may."""
    is_inside = "\n" not in edit.new + text.text[edit.start : edit.end]
    if edit.kind == "indentation" or not is_inside:
        return True
    number = text.text.count("\n", 0, edit.start) + 1
    return number in suspects or text.lines[number - 1].lstrip().startswith("def ")
