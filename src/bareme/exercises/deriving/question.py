"""All that is derived for one question. It runs in a worker."""

import ast
from collections.abc import Sequence
from functools import lru_cache

from bareme.exercises.deriving import remarks, statement, writing
from bareme.exercises.deriving.arguments.samples import Samples
from bareme.exercises.deriving.calls import Call, calls_in
from bareme.exercises.deriving.cases import CallChooser, Underivable
from bareme.exercises.deriving.derived import Derived, offered_among
from bareme.exercises.deriving.dialogues.checks import derived_from
from bareme.exercises.deriving.dialogues.question import dialogues_of
from bareme.exercises.deriving.expecting import as_session
from bareme.exercises.deriving.selection import DerivedCase
from bareme.exercises.deriving.subjects import (
    Subject,
    definitions_of,
    statement_of,
    subjects_of,
    tests_about,
    words_about,
)
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.transcripts import transcripts
from bareme.model.definition import CheckSpec
from bareme.model.paths import is_derived
from bareme.source_text.constructs.meanings import TooIntricate
from bareme.source_text.constructs.uses import AnswerCode
from bareme.support.i18n import N_

_CASES_OF_A_LONE_FUNCTION, _CASES_AMONG_OTHERS = 30, 10


class Deriver:
    """Derives the checks and rules of one exercise's questions, from the teacher's own tests."""

    def __init__(self, prepared: PreparedExercise) -> None:
        self._prepared, self._exercise = prepared, prepared.exercise
        own = [check for check in prepared.checks if not is_derived(check.file)]
        texts = transcripts(prepared)
        self._calls: dict[str, list[Call]] = {}
        for check in own:
            self._calls.setdefault(check.question, []).extend(calls_in(texts.get(check.id, "")))
        every = [call for calls in self._calls.values() for call in calls]
        modules = prepared.reference.modules
        self._samples = lru_cache(lambda file: Samples(prepared, modules[file], every))

    def subjects(self, question: str) -> list[Subject]:
        called = {call.name for call in self._calls.get(question, ())}
        return subjects_of(self._prepared, question, called)

    def checks(self, question: str) -> Derived:
        subjects = self.subjects(question)
        counted = [check for check in self._prepared.checks_of(question) if not check.fault]
        visible = sum(check.weight for check in counted if not check.hidden)
        if dialogues := dialogues_of(self._prepared, question, subjects):
            home = writing.import_name(self._exercise, dialogues.module.name)
            return derived_from(dialogues, question, visible, home)
        tests = tests_about(self._exercise, question, dict.fromkeys(c.file for c in counted))
        count = _CASES_OF_A_LONE_FUNCTION if len(subjects) == 1 else _CASES_AMONG_OTHERS
        cases: dict[str, list[DerivedCase]] = {}
        steady: dict[str, list[DerivedCase]] = {}  # what holds despite chance is no example
        told: list[str] = []
        for subject in subjects:
            try:
                found, by_chance = self._choose(subject, question, tests, count)
            except Underivable as error:
                code = "\n".join(map(ast.unparse, subject.code))
                told.append(remarks.why_not(subject.name, str(error), code))
                continue
            if found:
                cases[subject.name] = found
            if found and not by_chance:
                steady[subject.name] = found
            told += remarks.about_cases(subject, found, by_chance)
        if not any(case.kind == "usual" for found in cases.values() for case in found):
            if subjects and not told:
                told.append(remarks.nothing_to_compare(question))
            return Derived(remarks=told)
        offered = {} if counted else offered_among(steady)
        examples = [case for some in offered.values() for case in some]
        derived = writing.as_drafts(question, cases, examples, self._homes(subjects), visible)
        derived.remarks = told
        derived.examples = {
            name: [as_session(case.text) for case in some] for name, some in offered.items()
        }
        return derived

    def _choose(
        self, subject: Subject, question: str, tests: str, count: int
    ) -> tuple[list[DerivedCase], bool]:
        """Gives a subject's cases, and whether it depends on chance. If they can, they do without
        the methods of later questions, since those are never lent."""
        exercise = self._exercise
        later = exercise.questions.keys() - {question, *exercise.prerequisites(question)}
        paths = (path for id in later for path in exercise.questions[id].defines)
        names = (exercise.split_defined(path)[1] for path in paths)
        avoided = {name.partition(".")[2] for name in names if "." in name}
        samples, words = self._samples(subject.module.name), words_about(self._prepared, subject)
        chooser = CallChooser(subject, samples, words, tests, avoided)
        found = chooser.choose(count)
        if avoided and len({case.outcome for case in found}) < 2:
            chooser = CallChooser(subject, samples, words, tests)
            found = chooser.choose(count)
        return found, chooser.depends_on_chance

    def rules(self, question: str) -> dict[str, CheckSpec]:
        """Drafts the statement's rules that the question lacks, and that the reference keeps."""
        spec, subjects = self._exercise.questions[question], self.subjects(question)
        trees = {name: module.tree for name, module in self._prepared.reference.modules.items()}
        words = "\n\n".join(words_about(self._prepared, subject) for subject in subjects)
        if spec.program and len(self._exercise.questions) == 1:
            words = statement_of(self._exercise)
        tables = {}
        for rule in statement.rules_in(words):
            try:
                code = AnswerCode(trees, spec.defines)
                forbid = [n for n in rule.forbid if not code.first_use(n) and n not in spec.forbid]
                require = [n for n in rule.require if code.first_use(n) and n not in spec.require]
            except TooIntricate:
                continue
            for name in forbid:
                title = writing.in_both_languages(N_("Does not use `{name}`"), name=name)
                table = CheckSpec(title, question=question, forbid=[name], draft=True)
                tables[f"{question}_without_{name}"] = table
            for name in require:
                title = writing.in_both_languages(N_("Uses `{name}`"), name=name)
                table = CheckSpec(title, question=question, require=[name], draft=True)
                tables[f"{question}_with_{name}"] = table
        return tables

    def _homes(self, subjects: Sequence[Subject]) -> dict[str, str]:
        """Gives the module from which each of the reference's functions and classes is imported."""
        homes: dict[str, str] = {}
        for module in dict.fromkeys(subject.module for subject in subjects):
            home = writing.import_name(self._exercise, module.name)
            homes |= dict.fromkeys(definitions_of(module), home)
        return homes
