"""Searching a handout for secrets before it is written."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import starmap
from typing import NamedTuple

from msgspec.structs import replace

from bareme.model.exercise import Exercise, Files
from bareme.model.recording import PlannedCheck
from bareme.source_text.leaks.hidden_checks import HiddenCheck, hidden_checks, is_data_file
from bareme.source_text.leaks.links import without_links
from bareme.source_text.leaks.marked import markers_in
from bareme.source_text.leaks.passages import ShownPassage, passages_of
from bareme.source_text.leaks.phrases import simplified
from bareme.source_text.leaks.solution import SecretAnswer, answers_of, functions_and_files
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _

_LONGEST_TEXT = 1_000_000
_MOST_TOLD = 8


class Leak(NamedTuple):
    """A secret at a `place` in a `file` of the handout. `consent` is the entry of `may_show` that
    would allow it."""

    file: str
    place: str
    secret: SecretAnswer | HiddenCheck
    consent: str


class Leaking(UserError):
    """A handout would give secrets away.

    `told` has a sentence for each leak. `consents` gives, for each exercise, the whole `may_show`
    that would allow them.
    """

    def __init__(self, told: list[str], consents: dict[str, list[str]]) -> None:
        super().__init__("\n".join([*told, *starmap(_how_to_allow, consents.items())]))
        self.told, self.consents = told, consents


class Secrets:
    """What one exercise keeps from students. With no `checks`, that is only its reference."""

    def __init__(self, exercise: Exercise, checks: Sequence[PlannedCheck] = ()) -> None:
        self.exercise = exercise
        self._answers = list(answers_of(exercise))
        self._checks = hidden_checks(exercise, checks)

    def leaks_in(self, path: str, passages: Sequence[ShownPassage]) -> Iterator[Leak]:
        folder, _slash, name = path.removeprefix("graders/").partition("/")
        is_own = folder == self.exercise.id
        name = self.exercise.file_behind(name) if is_own else path
        entries = (entry.rpartition(":") for entry in self.exercise.definition.may_show)
        allowed = {secret.strip() for file, _colon, secret in entries if file.strip() == name}
        meant = {line for a in self._answers if a.name in allowed for line in a.lines}

        def found(
            secret: SecretAnswer | HiddenCheck, find: Callable[[ShownPassage], int]
        ) -> list[Leak]:
            places = (passage.place(line) for passage in passages if (line := find(passage)))
            place = "" if secret.name in allowed else next(places, "")
            return [Leak(path, place, secret, f"{name}: {secret.name}")] if place else []

        for answer in self._answers:
            answer = answer.without(meant)
            if leaks := found(answer, answer.shown_in if is_own else answer.copied_in):
                yield from leaks
                meant.update(answer.lines)  # its file need not be named as well
                allowed.add(answer.name)
        if is_own:
            for check in self._checks:
                yield from found(check, partial(check.shown_in, is_data=is_data_file(path)))

    def hinted_in(self, passages: Sequence[ShownPassage], is_own: bool) -> str:
        """The description of a secret that a link's passages hold, or nothing."""
        if not is_own:
            found = (a for a in self._answers if any(map(a.copied_in, passages)))
            return next((answer.description for answer in found), "")
        secrets: list[SecretAnswer | HiddenCheck] = [*self._answers, *self._checks]
        return next((s.description for s in secrets if any(map(s.hinted_in, passages))), "")


def refuse_leaks(course: Sequence[Secrets], files: Files) -> None:
    """Raise if the files, by their path in a kit, hold a secret of one of the exercises."""
    told: list[str] = []
    consents: dict[str, list[str]] = {}  # by exercise
    for path, data in files.items():
        passages = passages_of(path, data)
        for secrets in course:
            exercise = secrets.exercise
            for leak in secrets.leaks_in(path, passages):
                told.append(_described(leak))
                if len(told) <= _MOST_TOLD:
                    given = consents.setdefault(exercise.id, [*exercise.definition.may_show])
                    given.append(leak.consent)
            if path.startswith(f"{exercise.id}/"):
                told += _markers(exercise, path, passages)
    if told:
        raise Leaking(told[:_MOST_TOLD], consents)


def _how_to_allow(id: str, consents: list[str]) -> str:
    message = _(
        "If students are meant to see this, write {line} at the top of graders/{id}/exercise.toml."
    )
    entries = json.dumps(list(dict.fromkeys(consents)), ensure_ascii=False)
    return message.format(line=f"`may_show = {entries}`", id=id)


def _described(leak: Leak) -> str:
    if isinstance(leak.secret, HiddenCheck):
        advice = _("Take that example out, or give the check other values.")
    elif leak.file.startswith("graders/") and leak.file.endswith(".py"):
        advice = _("Take the solution out of it, or hide the checks that need it.")
    else:
        advice = _("Take the solution out of it.")
    message = _("{file} would give away {secret}: see {place}. {advice}")
    return message.format(
        file=leak.file, secret=leak.secret.description, place=leak.place, advice=advice
    )


def _markers(exercise: Exercise, path: str, passages: Sequence[ShownPassage]) -> Iterator[str]:
    scripts = [name for name in exercise.definition.files if name.endswith(".py")]
    reference = "\n".join(decode(exercise.reference.get(name, b"")) for name in scripts)
    answers = set(re.findall(r"(?m)^(?:def|class) +(\w+)", reference))
    message = _(
        "{file}, {place}: “{marker}” marks what students must not see. Take that code out, and "
        "hide any check that repeats it. If they are meant to have it, delete the comment."
    )
    for passage in passages:
        if passage.is_code and "#" in passage.text:
            for line, comment in markers_in(passage.text, simplified(reference), answers):
                yield message.format(file=path, place=passage.place(line), marker=comment)


class LinkRemover:
    """Takes the links that carry a secret out of one exercise's files. `told` has a sentence for
    each file that lost one."""

    def __init__(self, id: str, course: Sequence[Secrets]) -> None:
        self._id, self._course = id, course
        self._carried = cache(self._secret_in)
        self.told: list[str] = []

    def cleared(self, name: str, data: bytes, *, quietly: bool = False) -> bytes:
        """The file without the links that carry a secret of the course."""

        def is_secret(address: str) -> bool:
            secret = self._carried(address)
            message = _("A link is taken out of {file}: its address holds {secret}.")
            sentence = message.format(file=f"{self._id}/{name}", secret=secret)
            if secret and not quietly and sentence not in self.told:
                self.told.append(sentence)
            return bool(secret)

        return without_links(name, data, is_secret)

    def with_cleared_statements(self, grader: Files) -> Files:
        names = [name for name in grader if name.lower().startswith("statement")]
        return grader | {name: self.cleared(name, grader[name]) for name in names}

    def _secret_in(self, address: str) -> str:
        passages = passages_of("", address.encode(errors="replace"))
        found = (s.hinted_in(passages, is_own=s.exercise.id == self._id) for s in self._course)
        return next(filter(None, found), "")


def without_telling_links(
    exercise: Exercise, course: Sequence[Secrets]
) -> tuple[Exercise, list[str]]:
    """The exercise without the links that carry a secret, and a sentence for each loss."""
    remover, notebooks = LinkRemover(exercise.id, course), exercise.notebooks.items()
    stand_ins = {name for script, n in notebooks if n.template for name in (script, n.prose)}
    exercise = replace(
        exercise,
        grader=remover.with_cleared_statements(exercise.grader),
        template={
            name: remover.cleared(name, data, quietly=name in stand_ins)
            for name, data in exercise.template.items()
        },
        notebooks={
            script: replace(notebook, template=remover.cleared(notebook.name, notebook.template))
            for script, notebook in notebooks
        },
    )
    return exercise, remover.told


def holding_the_solution(exercise: Exercise, grader: Files) -> Iterator[str]:
    """The names of those files of the grader that hold a plain copy of the solution.

    Grading keeps these from students' code, so a mere hint must not count.
    """
    answers = list(functions_and_files(exercise)) if grader else []
    for name, data in grader.items():
        if answers and len(data) < _LONGEST_TEXT:
            passage = ShownPassage(decode(data))
            if any(a.copied_in(passage) or a.defined_by_name_in(passage) for a in answers):
                yield name
