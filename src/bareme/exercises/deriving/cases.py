"""The calls that are kept for one function, each with what the reference answers."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, get_args

from bareme.exercises.deriving import drawings, expecting, statement
from bareme.exercises.deriving.arguments.samples import Samples, changeable
from bareme.exercises.deriving.arguments.varying import Variations
from bareme.exercises.deriving.calls import Arguments, Built, nested_in
from bareme.exercises.deriving.expecting import Comparison, asked_errors, expecting_error
from bareme.exercises.deriving.probe import CallScript
from bareme.exercises.deriving.selection import (
    DerivedCase,
    Kind,
    forms_of,
    selected,
    size_of,
    varied,
)
from bareme.exercises.deriving.set_order import with_sets_turned
from bareme.exercises.deriving.subjects import Subject
from bareme.protocol.observation import TOO_LONG, CallObservation

SAME_ANSWER, UNSTEADY = "same answer", "unsteady"

# Only a typed answer does not show its type, and errors are found among the other kinds.
_DRAWN_KINDS = [kind for kind in get_args(Kind) if kind not in ("decimals", "errors")]
_DRAWS = {"usual": 240, "branches": 80}
_DRAWS_OF_AN_EDGE = 60
_KEPT_ERRORS = 4
_MOST_ENDLESS = 25  # calls of one kind that take too long, before the kind is given up
_LONGEST_CASE = 1500  # characters
_SEEDS_FOR_CHANCE, _CALLS_BY_CHANCE = 12, 3
_DRAWS_TO_SEE_ALL, _DRAWS_IN_A_TEST = 60, 300
_WHAT_CHANCE_KEEPS = (
    "len({call})",
    "sorted({call})",
    "{{{call} for _ in range({draws})}}",
    "{{item for _ in range({draws}) for item in {call}}}",
)


class _Run(NamedTuple):
    kind: Kind
    arguments: Arguments
    seen: CallObservation


class Underivable(Exception):
    """No check can be derived. The text is the reference's error, or one of our own causes."""


class CallChooser:
    """Draws many calls of one function or method, runs them on the reference, and keeps a few.

    It goes by the statement's `words` about the subject and by the teacher's `tests` for it. No
    object is put through the methods that are `avoided`.
    """

    def __init__(
        self,
        subject: Subject,
        samples: Samples,
        words: str,
        tests: str,
        avoided: Collection[str] = (),
    ) -> None:
        self._subject, self._samples, self._probe = subject, samples, samples.probe
        self._words, self._tests = words, tests
        self._observe = partial(samples.observe, subject)
        self._examples = samples.of(subject)
        if not self._examples:
            raise Underivable(samples.errors.get(subject.name, ""))
        given = map(self._text, samples.given(subject))
        self._tried = dict.fromkeys(given, CallObservation())  # what each call did, by its text
        self._is_guessed = not self._tried
        self._barred = [kind for kind in _DRAWN_KINDS if self._is_barred(kind)]
        self._avoided = avoided
        self.depends_on_chance = False

    def choose(self, count: int) -> list[DerivedCase]:
        """Gives about `count` usual cases, and a few of each edge."""
        subject, samples = self._subject, self._samples
        if drawings.draws(subject, samples):
            self.depends_on_chance = drawings.depends_on_chance(subject, samples)
            calls = () if self.depends_on_chance else self._drawn("usual", self._barred)
            return drawings.cases(subject, samples, calls)
        kinds = (kind for kind in _DRAWN_KINDS if kind not in self._barred)
        runs = [run for kind in kinds for run in self._runs(kind)]
        candidates = self._cases(runs)
        uses_chance = any(run.seen.uses_chance for run in runs)
        uses_chance |= self._observe(self._examples[0]).uses_chance
        steady = self._steady(candidates, _SEEDS_FOR_CHANCE if uses_chance else 2)
        if uses_chance and (len(steady) < len(candidates) or not candidates):
            self.depends_on_chance = True
            usual = (run.arguments for run in runs if run.kind == "usual")
            return self._despite_chance([*usual] or self._examples)
        if len(steady) < len(candidates) / 2:
            raise Underivable(UNSTEADY)
        is_constant = len(steady) > 1 and len({case.outcome for case in steady}) == 1
        if is_constant and self._is_guessed and not self._subject.owner:
            raise Underivable(SAME_ANSWER)  # so these are hardly the arguments that it is for
        return selected(steady, count, self._subject, self._probe) + self._errors()

    def _errors(self) -> list[DerivedCase]:
        """Makes cases of a few calls that the reference refuses on purpose. These are the very
        calls that the statement rules out, so no kind is barred."""
        names = asked_errors(self._subject.code, self._words)
        if not names:
            return []
        calls = (call for kind in _DRAWN_KINDS for call in self._drawn(kind, barred=()))
        cases = []
        for arguments, seen in self._observed({self._text(call): call for call in calls}.values()):
            if (name := seen.error.partition(":")[0]) in names:
                script = self._samples.script(self._subject, arguments, ())
                if not self._probe.observe(script._replace(call="None")).error:
                    text = expecting_error(script, name)
                    cases.append(DerivedCase("errors", text, name, forms=forms_of(arguments)))
        short = (case for case in cases if len(case.text) <= _LONGEST_CASE)
        return varied(sorted(short, key=size_of), _KEPT_ERRORS)

    def _cases(self, runs: list[_Run]) -> list[DerivedCase]:
        examples = [_Run("usual", each, self._observe(each)) for each in self._examples]
        comparison, watched = self._comparison([*runs, *examples])
        cases = [self._case(run, comparison, watched) for run in runs]
        if not comparison.any_order and self._follows_a_sets_order(cases):
            cases = [self._case(run, replace(comparison, any_order=True), watched) for run in runs]
        return [case for case in cases if 0 < len(case.text) <= _LONGEST_CASE]

    def _text(self, arguments: Arguments) -> str:
        return self._samples.script(self._subject, arguments, ()).text

    def _is_barred(self, kind: Kind) -> bool:
        names = " ".join(p.arg for p in self._subject.parameters).replace("_", " ")
        is_ruled_out = statement.rules_out(f"{self._words}\n{names}", kind)
        return is_ruled_out or (kind == "unordered" and self._counts_on_order())

    def _counts_on_order(self) -> bool:
        """Does the answer change when the sequences of several examples are reversed?"""

        def turned(value: object) -> object:
            return value[::-1] if isinstance(value, list | tuple) and len(value) > 2 else value

        pairs = [(each, tuple(map(turned, each))) for each in self._examples]
        results = [[self._observe(a).result for a in pair] for pair in pairs if pair[0] != pair[1]]
        return len(results) > 1 and any(before != after for before, after in results)

    def _runs(self, kind: Kind) -> Iterator[_Run]:
        """Yields the new calls of one kind that the reference answers."""
        new = (c for c in self._drawn(kind, self._barred) if self._text(c) not in self._tried)
        for arguments, seen in self._observed(new):
            if seen.error.startswith("NameError"):  # the calls that it answers are the odd ones
                raise Underivable(seen.error)
            if not seen.error:
                yield _Run(kind, arguments, seen)

    def _observed(self, calls: Iterable[Arguments]) -> Iterator[tuple[Arguments, CallObservation]]:
        """Gives what each call does, until too many are endless. No call is run twice."""
        endless = 0
        for arguments in calls:
            objects = (value for value in nested_in(arguments) if isinstance(value, Built))
            if any(action.name in self._avoided for built in objects for action in built.history):
                continue
            if (text := self._text(arguments)) not in self._tried:
                self._tried[text] = self._observe(arguments)
            endless += self._tried[text].error == TOO_LONG
            if endless > _MOST_ENDLESS:
                return
            yield arguments, self._tried[text]

    def _drawn(self, kind: Kind, barred: Collection[Kind]) -> Iterator[Arguments]:
        subject, by_length = self._subject, dict[int, list[Arguments]]()
        for arguments in self._examples:
            by_length.setdefault(len(arguments), []).append(arguments)
        if kind == "usual":
            yield from self._examples  # when they were guessed
        for length, rows in by_length.items():
            # An optional argument that never changes is where a recursion starts.
            optional = range(subject.required, min(length, len(subject.parameters)))
            fixed = [n for n in optional if all(row[n] == rows[0][n] for row in rows)]
            variations = Variations(rows, subject.constants_for, self._samples.actions, fixed)
            tries = _DRAWS.get(kind, _DRAWS_OF_AN_EDGE) // len(by_length)
            yield from variations.draw(kind, barred, tries)

    def _comparison(self, runs: list[_Run]) -> tuple[Comparison, set[int]]:
        """Decides what the checks compare, and the ranks of the arguments to look at afterwards.

        A function that has a result may do as it likes with its arguments and with the screen,
        unless the teacher's examples look at those.
        """
        name, tests = self._subject.node.name, self._tests
        gives = not all(run.seen.gives_none for run in runs)
        prints = any(run.seen.printed for run in runs)
        changed: set[int] = set()
        for _kind, arguments, observation in runs:
            variables = zip(changeable(arguments), observation.after, strict=False)
            changed |= {rank for rank, variable in variables if variable in observation.changed}
        if expecting.looks_at_arguments(tests, name):
            watched = {rank for arguments in self._examples for rank in changeable(arguments)}
        else:
            own_object = {0} if self._subject.has_receiver else set()
            watched = changed & own_object if gives else changed
        reads_the_screen = bool(re.search(r"capsys|stdout", tests))
        comparison = Comparison(
            result=gives,
            printed=prints and (reads_the_screen or not (gives or watched)),
            any_order=expecting.allows_any_order(self._words, tests, name),
            within=expecting.margin_in(tests),
        )
        return comparison, watched

    def _case(self, run: _Run, comparison: Comparison, watched: set[int]) -> DerivedCase:
        """Writes the assertions for a call. The case's text is empty if they cannot be written."""
        kind, arguments, seen = run
        ranks = sorted(watched & set(changeable(arguments)))
        script = self._samples.script(self._subject, arguments, ranks)
        if script.watched:  # its variables are not those that were observed
            seen = self._probe.observe(script)
        lines = [] if seen.error else expecting.lines_for(script, seen, comparison)
        if kind == "usual" and seen.gives_none and comparison.result and _is_bare(arguments):
            kind = "empty"  # such as taking from an empty stack, which statements seldom cover
        outcome = repr([line.rpartition(" == ")[2] for line in lines if line.startswith("assert")])
        text = "\n".join(lines)
        return DerivedCase(kind, text, outcome, frozenset(seen.steps), forms_of(arguments))

    def _follows_a_sets_order(self, cases: list[DerivedCase]) -> bool:
        texts, source = [case.text for case in cases], self._subject.module.repaired
        caught = self._probe.first_to_catch(with_sets_turned(source), texts)
        return caught is not None and not self._probe.failing(texts[: caught + 1], seed=0)

    def _steady(self, cases: list[DerivedCase], seeds: int) -> list[DerivedCase]:
        """Keeps the cases that the reference passes with each seed, whatever ran before."""
        texts = [case.text for case in cases]
        failed = set().union(*(self._probe.failing(texts, seed) for seed in range(1, seeds + 1)))
        return [case for rank, case in enumerate(cases) if rank not in failed]

    def _despite_chance(self, calls: list[Arguments]) -> list[DerivedCase]:
        """Makes cases of what every draw has in common, for a function that uses chance."""
        if self._observe(calls[0]).drawing:
            return []
        scripts = sorted((self._samples.script(self._subject, each, ()) for each in calls), key=str)
        cases = []
        for script in [script for script in scripts if not script.set_up][:_CALLS_BY_CHANCE]:
            for pattern in _WHAT_CHANCE_KEEPS:
                view = CallScript((), pattern.format(call=script.call, draws=_DRAWS_TO_SEE_ALL))
                seen = self._probe.observe(view)
                if lines := expecting.lines_for(view, seen, Comparison()):
                    cases.append(DerivedCase("usual", lines[0], repr(seen.result)))
        # With more draws, a right answer never misses a value that the reference always met.
        more = f"range({_DRAWS_TO_SEE_ALL})", f"range({_DRAWS_IN_A_TEST})"
        steady = self._steady(cases, _SEEDS_FOR_CHANCE)
        return [case._replace(text=case.text.replace(*more)) for case in steady]


def _is_bare(arguments: Arguments) -> bool:
    return len(arguments) == 1 and isinstance(arguments[0], Built)
