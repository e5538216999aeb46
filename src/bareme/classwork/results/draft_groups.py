"""The answers that wait on drafts, as one question to the teacher for each draft.

An answer is counted under the first draft that it fails. Usual calls come before edge cases, so
that the teacher is asked what is least open to doubt. It also counts under each of its variants.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from bareme.classwork.results.marks import AnswerId
from bareme.classwork.results.queue import Queue
from bareme.model import drafts
from bareme.model.drafts import DraftId
from bareme.model.exercise import Exercise
from bareme.model.report import Check, Feedback, Question, Undecided
from bareme.model.variants import clearest, sentences
from bareme.support.i18n import _, ngettext

_NOTES_VARIANTS = re.compile(r"\bsame_(dialogue|drawing)\b")


@dataclass
class DraftDifference:
    """The answers whose smallest failing call is the same. A rule has no call."""

    call: str
    expected: str
    example: Check
    answers: list[AnswerId] = field(default_factory=list)

    @property
    def students(self) -> int:
        return len({answer.student for answer in self.answers})


@dataclass
class DraftGroup:
    """The answers that wait on one draft, by their difference, from the commonest.

    Accepting the draft also accepts those that go `with_it`.
    """

    draft: DraftId
    title: str
    is_rule: bool
    differences: list[DraftDifference] = field(default_factory=list)
    with_it: list[DraftId] = field(default_factory=list)
    is_a_program: bool = False

    def sentence(self, difference: DraftDifference) -> str:
        count, title = difference.students, self.title
        if self.draft.section == "variants":
            message = ngettext(
                "{count} student may be right in {question}, with this difference: {title}.",
                "{count} students may be right in {question}, with this difference: {title}.",
                count,
            )
        elif self.is_a_program:
            message = ngettext(
                "{count} student lacks your main program, which may only try out your functions.",
                "{count} students lack your main program, which may only try out your functions.",
                count,
            )
        elif self.draft.section == "questions":
            message = ngettext(
                "{count} student did not write `{question}`, which may only be a helper of yours.",
                "{count} students did not write `{question}`, which may only be a helper of yours.",
                count,
            )
        elif self.is_rule:
            message = ngettext(
                "{count} student does not keep this rule of the statement: {title}.",
                "{count} students do not keep this rule of the statement: {title}.",
                count,
            )
        elif not difference.call:
            message = ngettext(
                "{count} student differs from your correction in {question}: {title}.",
                "{count} students differ from your correction in {question}: {title}.",
                count,
            )
        elif difference.expected:
            message = ngettext(
                "{count} student differs from your correction on `{call}`, which gives `{value}`.",
                "{count} students differ from your correction on `{call}`, which gives `{value}`.",
                count,
            )
        else:
            message = ngettext(
                "{count} student differs from your correction on `{call}`.",
                "{count} students differ from your correction on `{call}`.",
                count,
            )
        question, call = difference.answers[0].question, difference.call.replace("\n", "; ")
        return message.format(
            count=count, question=question, title=title, call=call, value=difference.expected
        )

    @property
    def consequence(self) -> str:
        """What follows from saying that the draft is fair."""
        if self.draft.section == "variants":
            return _("If you accept it, it costs nothing. If you refuse it, it is a wrong answer.")
        if self.draft.section == "questions":
            return _("If it is fair, they get no point for it.")
        if self.is_rule:
            return _("If it is fair, they get no point for this question.")
        message = _("If it is fair, this counts for the whole class: {title}.")
        if self.with_it:
            message += " " + _("So do the examples in the statement.")
        return message.format(title=self.title)


def groups_in(queue: Queue, exercises: Mapping[str, Exercise]) -> list[DraftGroup]:
    """Group the answers that wait, by the drafts of these exercises as the course now has them."""
    guesses = {id: drafts.guesses_in(id, each.definition) for id, each in exercises.items()}
    waiting = [d for own in guesses.values() for d, t in own.items() if t.decision == "waiting"]
    groups: dict[DraftId, DraftGroup] = {}
    if waiting or any(map(_may_have_variants, exercises.values())):
        for answer, question in _answers(queue):
            if exercise := exercises.get(answer.exercise):
                _add_to_its_variants(groups, answer, question)
                _add_to_its_draft(groups, answer, question, exercise, waiting)
    for group in groups.values():
        group.differences.sort(key=lambda each: (-each.students, len(each.call), each.call))
    variants = [group for group in groups.values() if group.draft.section == "variants"]
    variants.sort(key=lambda group: (group.draft[:3], -group.differences[0].students))
    return [groups[draft] for draft in waiting if draft in groups] + variants


def _may_have_variants(exercise: Exercise) -> bool:
    return any(map(_NOTES_VARIANTS.search, exercise.grader_sources.values()))


def _add_to_its_draft(
    groups: dict[DraftId, DraftGroup],
    answer: AnswerId,
    question: Question,
    exercise: Exercise,
    waiting: list[DraftId],
) -> None:
    own = [draft for draft in waiting if draft.exercise == answer.exercise]
    failed = [c for c in question.checks if c.draft and drafts.fails_outright(c)]
    draft = next((d for d in own if any(drafts.is_part_of(c, d) for c in failed)), None)
    if draft is None:
        return
    check = min((check for check in failed if drafts.is_part_of(check, draft)), key=_size)
    definition = exercise.definition
    is_rule = draft.section == "checks" and definition.checks[draft.name].is_rule
    group = groups.setdefault(draft, DraftGroup(draft, drafts.title_of(draft, definition), is_rule))
    if draft.section == "questions":
        group.is_a_program = bool(definition.questions[draft.name].program)
    elif not is_rule:
        group.with_it = [other for other in _examples(question, own) if other != draft]
    _add(group, answer, check, exercise)


def _add_to_its_variants(
    groups: dict[DraftId, DraftGroup], answer: AnswerId, question: Question
) -> None:
    """Count an answer under its variants. Those of drafts wait while it fails a draft outright."""
    checks = [check for check in question.checks if drafts.holds_back(check)]
    if any(map(drafts.fails_outright, checks)):
        checks = [check for check in checks if check.weight]
    noted = [(variant, check) for check in checks for variant in _variants_of(check)]
    for rank in clearest([variant.names for variant, _check in noted]):
        variant, check = noted[rank]
        draft = DraftId(answer.exercise, "variants", question.id, variant.names[0])
        if draft not in groups:
            shown = replace(check.feedback or Feedback(""), comparison=variant.comparison)
            title = sentences(draft.variant, variant.expected, variant.actual).title
            example = DraftDifference(variant.call, "", replace(check, feedback=shown))
            groups[draft] = DraftGroup(draft, title, False, [example])
        groups[draft].differences[0].answers.append(answer)


def _variants_of(check: Check) -> list[Undecided]:
    return check.feedback.variants if check.feedback else []


def _answers(queue: Queue) -> Iterator[tuple[AnswerId, Question]]:
    ids = set(queue.ids())
    students = [student.id for student in queue.store.run().students]
    waiting = {id.student for id in ids}
    for student, report in queue.store.reports([id for id in students if id in waiting]):
        for exercise, question in report.questions():
            answer = AnswerId(student, exercise.id, question.id)
            if answer in ids and question.status == "pending":
                yield answer, question


def _examples(question: Question, waiting: list[DraftId]) -> list[DraftId]:
    """The drafts that are the statement's examples, in a question where nothing counts yet.

    Without them, one edge case would be worth the whole question.
    """
    if any(check.weight for check in question.checks):
        return []
    shown = [check for check in question.checks if not check.hidden and ".py::" in check.id]
    return [draft for draft in waiting if any(drafts.is_part_of(c, draft) for c in shown)]


def _size(check: Check) -> float:
    return len(check.feedback.call) if check.feedback and check.feedback.call else float("inf")


def _add(group: DraftGroup, answer: AnswerId, check: Check, exercise: Exercise) -> None:
    feedback = check.feedback or Feedback("")
    for difference in group.differences:
        is_about_it = feedback.call or difference.answers[0].question == answer.question
        if difference.call == feedback.call and is_about_it:
            difference.answers.append(answer)
            difference.expected = difference.expected or feedback.expected
            return
    tests = exercise.grader_sources.get(check.id.partition("::")[0], "")
    expected = feedback.expected or _expected_in(tests, feedback.call)
    group.differences.append(DraftDifference(feedback.call, expected, check, [answer]))


def _expected_in(tests: str, call: str) -> str:
    """Find the expected value in the tests. Feedback has none if the code raised or never ended."""
    wrapped = r"(?:about|any_order)\((.*?)(?:, within=[^)]*)?\)"
    found = re.search(rf"(?m)assert {re.escape(call)} (?:==|is) (?:{wrapped}|(.*))$", tests)
    return (found[1] or found[2]) if found and call else ""
