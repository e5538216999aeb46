"""Grading a student's own tests: they must accept the right versions and reject the wrong ones."""

from collections import Counter
from fractions import Fraction
from itertools import starmap
from typing import Any, NamedTuple

from msgspec.structs import replace

from bareme.grading.engine.feedback import wording
from bareme.grading.engine.program import Program
from bareme.grading.engine.student_tests.finding import TestCode
from bareme.grading.engine.student_tests.versions import FunctionVersions
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Raised
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.session import Session
from bareme.model.definition import WrongVersion
from bareme.model.paths import module_name
from bareme.model.report import Check, Feedback, Verdict
from bareme.model.scoring import exact
from bareme.protocol.messages import SourceLine
from bareme.protocol.showing import show
from bareme.protocol.stop import Stop
from bareme.protocol.values import freeze, thaw
from bareme.support.i18n import _, localised, ngettext
from bareme.support.text import printable

_MOST_KEPT_WITH_A_WRONG_TEST = Fraction(4, 5)
_MAX_CALLS, _MAX_RESULTS = 2000, 100_000
_FRAMEWORK_FACTOR = 8
_UNSPECIFIED = freeze((False, None, ()))
"""What every version answers where the statement is silent, so that asking catches nothing."""


class _Result(NamedTuple):
    """One run of an assertion, or the end of a test. `calls` were made since the one before."""

    kind: str
    line: SourceLine
    passed: bool
    calls: frozenset[str]


_Run = dict[tuple[SourceLine, SourceLine, bool, int], _Result]
"""By test, line, whether it is an assertion, and rank."""


class Assessment(NamedTuple):
    share: Fraction
    checks: list[Check]
    attempted: bool
    unrecorded: bool


class ProposedTestsJudge:
    def __init__(
        self, id: str, versions: FunctionVersions, program: Program, environment: Environment
    ) -> None:
        self.id, self.versions, self.program = id, versions, program
        limits = program.exercise.definition.limits
        self.home, self.name = program.exercise.split_defined(versions.spec.function)
        files = dict.fromkeys([self.home, *versions.spec.files])
        modules = [program.modules[file] for file in files if file in program.modules]
        self.code = TestCode(modules, self.name)
        if {"pytest", "hypothesis"} & set(self.code.libraries):
            limits = replace(limits, cpu_seconds=_FRAMEWORK_FACTOR * limits.cpu_seconds)
        self.budget = Budget.of(limits)
        self.session = Session(environment.importing(self.code.libraries), limits)
        self.asked: dict[str, dict[str, str] | None] = {}
        self.unrecorded = False

    def assess(self) -> Assessment:
        try:
            first = self._run(self.versions.right[0])
            self._troubles = dict(self.session.troubles)
            if not any(self.asked.values()):
                return self._assessment(first, [first], {})
            wrong = {v: self._run(v) for v in self.versions.wrong if self._differs(v)}
            # The first one runs again last: tests that read a clock or throw dice disagree with it.
            others = [v for v in self.versions.right[1:] if self._differs(v)]
            right = [first, *map(self._run, [*others, self.versions.right[0]])]
            return self._assessment(first, right, wrong)
        finally:
            self.session.discard()

    def _differs(self, version: str) -> bool:
        """Does it answer some call otherwise than the first right one? If not, it needs no run."""
        first = self.versions.right[0]
        return any(found[version] != found[first] for found in self.asked.values() if found)

    def _answer(self, version: str, question: Any) -> str:
        if question not in self.asked:
            call = self.versions.normalise(question) if len(self.asked) < _MAX_CALLS else ""
            if not call:
                return _UNSPECIFIED
            try:
                self.asked[question] = self.versions.answers(call)
            except Stop as stop:
                if stop.cause != "unrecorded":
                    raise
                self.asked[question], self.unrecorded = None, True
        found = self.asked[question]
        return found[version] if found else _UNSPECIFIED

    def _run(self, version: str) -> _Run:
        is_first, skipped = not self.asked, set(self.session.skipped)
        while (run := self._attempt(version)) is None:
            pass
        if not is_first:  # a test that this version made loop may still catch the next
            self.session.skipped = skipped
        return run

    def _attempt(self, version: str) -> _Run | None:
        """Run the tests against one version. The result is None if a test had to be set aside, and
        the others must run again without it."""
        conversation = self.session.begin(self.program.payload, self.budget)
        run: _Run = {}
        ranks: Counter[Any] = Counter()

        def note(*results: Any) -> None:
            test = next(reversed(conversation.running.items()), ("", 0))
            for kind, file, number, passed, calls in results[: _MAX_RESULTS - len(run)]:
                line = str(file), int(number)
                key = test, line if kind == "assert" else test, kind == "assert"
                ranks[key] += 1
                if test[0] in self.versions.spec.files:
                    run[*key, ranks[key]] = _Result(str(kind), line, bool(passed), frozenset(calls))

        conversation.listeners["results"] = note
        conversation.handlers["tested"] = lambda question: self._answer(version, question)
        try:
            code = self.code.files, self.code.libraries
            conversation.request("tests", f"{module_name(self.home)}.{self.name}", *code)
        except Stop as stop:
            if stop.cause == "fault":
                raise
            return None if self.session.must_restart(conversation) else run
        except Raised:
            pass  # the student's code broke our runner: what it reported until then stands
        return run

    def _assessment(self, first: _Run, right: list[_Run], wrong: dict[str, _Run]) -> Assessment:
        failing = {key: result for run in right for key, result in run.items() if not result.passed}
        judged = {key for key, result in first.items() if self._is_judged(key, result, wrong)}
        mistakes = {key: r for key, r in failing.items() if key in judged and r.kind != "error"}
        sound = {key: first[key] for key in judged - failing.keys()}
        discredited = self._discredited(mistakes, sound)
        contradicted = {result.calls for result in mistakes.values() if result.calls}
        failing_lines = {result.line for result in failing.values()}

        def catches(key: Any, result: _Result) -> bool:
            if result.passed or result.kind not in ("assert", "raise") or key in failing:
                return False
            if result.line in discredited or result.calls in contradicted:
                return False
            return key in first or result.line not in failing_lines

        erratic = right[-1] != first
        caught = {version for version, run in wrong.items() if any(starmap(catches, run.items()))}
        if erratic:
            caught = set()
        weights = {version: exact(spec.weight) for version, spec in self.versions.wrong.items()}
        share = sum((weights[v] for v in caught), Fraction(0)) / (sum(weights.values()) or 1)
        good = len({call for result in sound.values() for call in result.calls})
        bad = len({(result.line, result.calls) for result in mistakes.values()})
        kept = min(_MOST_KEPT_WITH_A_WRONG_TEST, Fraction(good, good + bad)) if bad else Fraction(1)
        checks = [self._soundness(list(mistakes.values()), kept, erratic, bool(caught))]
        checks += self._unrunnable(first)
        for number, (version, spec) in enumerate(self.versions.wrong.items(), 1):
            checks.append(self._version(number, spec, version in caught))
        if not caught:  # one cause, told once
            for check in checks[1:]:
                if check.feedback and check.verdict == "wrong_answer":
                    check.feedback = Feedback(check.feedback.message, same_as=checks[0].id)
        return Assessment(share * kept, checks, bool(self.asked), self.unrecorded)

    def _is_judged(self, key: Any, result: _Result, wrong: dict[str, _Run]) -> bool:
        """Is it about the function, on arguments that the statement covers?"""
        if result.calls:
            return all(self.asked.get(call) for call in result.calls)
        return any(key in run and run[key].passed != result.passed for run in wrong.values())

    def _discredited(
        self, mistakes: dict[Any, _Result], sound: dict[Any, _Result]
    ) -> set[SourceLine]:
        """Lines of a loop that are wrong as often as right, and properties that are ever wrong."""
        wrong = Counter(result.line for result in mistakes.values())
        right = Counter(result.line for result in sound.values())
        return {p for p, count in wrong.items() if count >= right[p] or p in self.code.properties}

    def _soundness(
        self, mistakes: list[_Result], kept: Fraction, erratic: bool, useful: bool
    ) -> Check:
        title = _("Your tests accept a right {function}").format(function=self.name)
        feedback = None
        if erratic:
            feedback = Feedback(
                _("Your tests give different verdicts from one run to the next, so none counts.")
            )
        elif mistakes:
            feedback = self._explain(mistakes, kept if useful else Fraction(0))
        elif not useful:
            message = _(
                "None of your tests checks a result of {function}. "
                "Write for example: assert {function}(…) == …"
            )
            feedback = Feedback(message.format(function=self.name))
        verdict: Verdict = "wrong_answer" if feedback else "pass"
        return Check(f"{self.id}::right", title, verdict, feedback=feedback)

    def _explain(self, mistakes: list[_Result], kept: Fraction) -> Feedback:
        lines = list(dict.fromkeys(result.line[1] for result in mistakes))
        message = ngettext(
            "A right function fails your test on line {lines}, so that test is wrong.",
            "A right function fails your tests on lines {lines}, so those tests are wrong.",
            len(lines),
        ).format(lines=", ".join(map(str, lines[:10])))
        if kept:
            cost = _("You keep {percent}% of what the other tests earn.")
            message += " " + cost.format(percent=int(kept * 100))
        feedback = Feedback(message, location=self.program.locate(mistakes[0].line))
        if len(mistakes[0].calls) == 1:
            call = self.versions.normalise(*mistakes[0].calls)
            feedback.call = printable(f"{self.name}({', '.join(map(show, thaw(call)))})")
        return feedback

    def _unrunnable(self, first: _Run) -> list[Check]:
        """Advice about the first test that could not run at all."""
        problems = [
            (line, wording.stopped(t)) for line, t in self._troubles.items() if isinstance(t, Stop)
        ]
        misspelt = _(
            "This line raises an error before it checks anything. Check its names and arguments."
        )
        problems += [(result.line, misspelt) for result in first.values() if result.kind == "error"]
        for line, message in problems:
            if line[0] != self.home:
                feedback = Feedback(message, location=self.program.locate(line))
                title = _("Every test runs")
                return [Check(f"{self.id}::runs", title, "exception", 0.0, feedback=feedback)]
        return []

    def _version(self, number: int, spec: WrongVersion, is_caught: bool) -> Check:
        numbered = _("Your tests catch wrong version {number}").format(number=number)
        title = localised(spec.title) or numbered
        check = Check(f"{self.id}::wrong[{number}]", title, "pass", spec.weight)
        if not is_caught:
            hint = localised(spec.hint) or _("Try other kinds of input, and the smallest ones.")
            check.verdict = "wrong_answer"
            message = _("A function with this bug passes all your tests.")
            check.feedback = Feedback(message, hint=hint)
        return check
