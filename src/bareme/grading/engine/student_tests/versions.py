"""The right and wrong versions of a function that a student's tests are run against."""

import itertools
from collections.abc import Sequence
from typing import Any

from bareme.grading.engine.program import Module, Program, teachers_module
from bareme.grading.engine.reference.oracle import NoAnswer, Oracle
from bareme.grading.sandbox.clock import Budget
from bareme.model.definition import ProposedTests, WrongVersion
from bareme.model.exercise import Exercise
from bareme.model.recording import VersionTable
from bareme.protocol.stop import Stop
from bareme.protocol.values import freeze, thaw
from bareme.source_text.mutants import mutants
from bareme.source_text.syntax import Function
from bareme.support import shortcuts
from bareme.support.i18n import _

_MAX_MUTANTS = 30
_MEMORY = 50_000
_SPECIFIED = "is_specified"
_NO_ANSWER = freeze((None, (ValueError, "no answer for these arguments"), ()))


def extra_modules(exercise: Exercise, id: str, reference: Program) -> list[Module]:
    """What the teacher's process needs for this question besides the reference."""
    spec = exercise.questions[id].proposed_tests
    assert spec
    modules = []
    if spec.versions:
        modules.append(teachers_module(f"_versions_{id}.py", exercise.grader[spec.versions]))
    function = reference.find(spec.function)
    if spec.derive and function:
        home = reference.modules[exercise.split_defined(spec.function)[0]]
        texts = itertools.islice(mutants(home.text, [function]), _MAX_MUTANTS)
        modules += [Module(f"_mutant_{id}_{n}.py", text, True) for n, text in enumerate(texts, 1)]
    return modules


class FunctionVersions:
    """The versions of one question's function, and what each has answered so far."""

    def __init__(
        self,
        exercise: Exercise,
        id: str,
        oracle: Oracle,
        extras: Sequence[Module],
        table: VersionTable | None,
    ) -> None:
        spec = exercise.questions[id].proposed_tests
        assert spec
        self.spec: ProposedTests = spec
        self.right = spec.right or ["reference"]
        self.wrong = dict(spec.wrong)
        self._oracle, self._table, self._loads = oracle, table, False
        self._budget = Budget.of(exercise.definition.limits)
        self.known: dict[str, dict[str, str] | None] = {}
        self._settled = dict(self.known)
        name = exercise.split_defined(spec.function)[1]
        self._home = f"_versions_{id}"
        self._paths = {version: f"{self._home}.{version}" for version in (*spec.right, *spec.wrong)}
        if not spec.right:
            self._paths["reference"] = spec.function
        written, derived = (extras[:1], extras[1:]) if spec.versions else ((), extras)
        self._defines = {getattr(n, "name", "") for module in written for n in module.tree.body}
        self._has_inputs = any("INPUTS" in module.text for module in written)
        for number, module in enumerate(derived, 1):
            self._paths[f"mutant_{number}"] = f"{module.name[:-3]}.{name}"
            self.wrong[f"mutant_{number}"] = WrongVersion()
        if table:
            self._rows = {call: row for row, call in enumerate(table.inputs)}
            derived_names = [v for v in table.answers if v not in (*self.right, *self.wrong)]
            self.wrong |= {version: WrongVersion() for version in derived_names}
        template = Program(exercise, exercise.template_work).find(spec.function)
        parameters = template.args.args if isinstance(template, Function) else []
        self._parameters = [parameter.arg for parameter in parameters]

    def keep_only(self, wrong: Sequence[str]) -> None:
        self.wrong = {version: self.wrong[version] for version in wrong}
        self._paths = {version: self._paths[version] for version in (*self.right, *wrong)}

    def settle(self) -> None:
        """Keep the answers so far for good."""
        self._settled = dict(self.known)

    def forget(self) -> None:
        self.known = dict(self._settled)

    def normalise(self, question: str) -> str:
        """The student's call as positional arguments, or nothing if it makes no sense."""
        try:
            arguments, keywords = thaw(question)
            left = self._parameters[len(arguments) :]
            named = [keywords.pop(name) for name in left if name in keywords]
            return "" if keywords else freeze((*arguments, *named))
        except Exception:
            return ""

    def answers(self, call: str) -> dict[str, str] | None:
        """Each version's answer to a call, or None where the statement asks for none.

        Raises Stop("unrecorded") in a kit that does not know this call.
        """
        if call not in self.known or not shortcuts.allowed("remember_the_reference"):
            if len(self.known) > _MEMORY:
                self.known.clear()
            if self._table:
                self.known[call] = self._recorded(self._table, call)
            else:
                self._learn([call])
        return self.known[call]

    def _recorded(self, table: VersionTable, call: str) -> dict[str, str] | None:
        if call not in self._rows:
            raise Stop("unrecorded")
        row = self._rows[call]
        found = {version: table.values[column[row]] for version, column in table.answers.items()}
        return found if found[self.right[0]] != "" else None

    def _learn(self, calls: Sequence[str]) -> None:
        specified = [True] * len(calls)
        if _SPECIFIED in self._defines:
            verdicts = self._outcomes([f"{self._home}.{_SPECIFIED}"], calls)
            specified = [bool(thaw(verdict[0])[0]) for verdict in verdicts]
        self.known |= dict.fromkeys(calls)
        wanted = list(itertools.compress(calls, specified))
        rows = self._outcomes(list(self._paths.values()), wanted)
        for call, row in zip(wanted, rows, strict=True):
            found = dict(zip(self._paths, row, strict=True))
            if _NO_ANSWER not in [found[version] for version in self.right]:
                self.known[call] = found

    def _outcomes(self, paths: Sequence[str], calls: Sequence[str]) -> list[Any]:
        if not calls:
            return []
        try:
            rows = self._oracle.request("outcomes", tuple(paths), tuple(calls), budget=self._budget)
            return list(rows)
        except NoAnswer:  # find out which one it was
            if len(calls) > 1:
                return [row for call in calls for row in self._outcomes(paths, [call])]
            if len(paths) > 1:
                return [[self._outcomes([path], calls)[0][0] for path in paths]]
            return [[_NO_ANSWER]]

    def problem(self) -> str:
        """What keeps this question from being graded, if anything."""
        named = () if self._table else (*self.spec.right, *self.spec.wrong)
        if undefined := [version for version in named if version not in self._defines]:
            message = _("{name} is not defined in {file}.")
            return message.format(name=undefined[0], file=self.spec.versions)
        if not any(version.weight for version in self.wrong.values()):
            return _(
                "There is no wrong version: the reference's own tests catch none of its mutants."
            )
        if not self._table and not self._loads:
            try:
                for path in self._paths.values():
                    self._oracle.describe(path)
            except (NoAnswer, Stop) as error:
                message = _("The versions of the function cannot be loaded: {error}")
                return message.format(error=error)
            self._loads = True
        return ""

    def record(self) -> VersionTable:
        """The answers to INPUTS and to every call met so far."""
        inputs = self._oracle.describe(f"{self._home}.INPUTS")[1] if self._has_inputs else []
        calls = [freeze(tuple(arguments)) for arguments in inputs]
        for start in range(0, len(calls), 200):
            self._learn(calls[start : start + 200])
        values: dict[str, int] = {}
        answers = {
            version: [
                values.setdefault(found[version] if found else "", len(values))
                for found in self.known.values()
            ]
            for version in self._paths
        }
        return VersionTable(list(self.known), list(values), answers)
