"""Drafts: the checks, rules and questions that Bareme guessed, and on which the teacher decides."""

from typing import Literal, NamedTuple

from bareme.model.definition import Decision, Definition, Guessable, QuestionSpec, Ruling
from bareme.model.paths import matches
from bareme.model.report import Check, Feedback
from bareme.model.variants import sentences
from bareme.support.i18n import _, localised

_UNWRITTEN = "::written"


class DraftId(NamedTuple):
    """The table `[section.name]` of an exercise's exercise.toml, and for a variant its key."""

    exercise: str
    section: Literal["questions", "checks", "variants"]
    name: str
    variant: str = ""


RULINGS: dict[Decision, Ruling] = {"fair": "accepted", "not_asked": "refused", "waiting": "asked"}
"""What a decision comes to, for a variant."""


def decisions_in(exercise: str, definition: Definition) -> dict[DraftId, Decision]:
    """The teacher's decisions on an exercise's guesses, and on the variants that it names."""
    guesses = guesses_in(exercise, definition).items()
    decisions = {ruling: decision for decision, ruling in RULINGS.items()}
    return {draft: table.decision for draft, table in guesses if table.decision} | {
        DraftId(exercise, "variants", question, name): decisions[ruling]
        for question, own in definition.variants.items()
        for name, ruling in own.items()
    }


def guesses_in(exercise: str, definition: Definition) -> dict[DraftId, Guessable]:
    """All the guesses, decided or not, in the order in which the teacher is asked."""
    tables: dict[DraftId, Guessable] = {}
    tables |= {DraftId(exercise, "questions", n): t for n, t in definition.questions.items()}
    tables |= {DraftId(exercise, "checks", n): t for n, t in definition.checks.items()}
    provided = {id for id, question in definition.questions.items() if question.provided}
    return {
        id: table
        for id, table in tables.items()
        if table.decision and getattr(table, "question", id.name) not in provided
    }


def waiting_in(exercise: str, definition: Definition) -> list[DraftId]:
    """The guesses that the teacher has not decided."""
    guesses = guesses_in(exercise, definition).items()
    return [draft for draft, table in guesses if table.decision == "waiting"]


def title_of(draft: DraftId, definition: Definition) -> str:
    if draft.section == "variants":
        return sentences(draft.variant).title
    if draft.section == "checks":
        return localised(definition.checks[draft.name].title) or draft.name
    return unwritten(draft.name, definition.questions[draft.name]).title


def question_of(draft: DraftId, definition: Definition) -> str:
    return definition.checks[draft.name].question if draft.section == "checks" else draft.name


def is_part_of(check: Check, draft: DraftId) -> bool:
    if draft.section == "questions":
        return check.id == draft.name + _UNWRITTEN
    return matches(draft.name, check.id.partition("[")[0])


def holds_back(check: Check) -> bool:
    """Is it a draft that keeps the answer waiting?"""
    return check.draft and check.failed


def fails_outright(check: Check) -> bool:
    """Did it fail for more than the want of a ruling on its variants?"""
    return check.failed and not (check.feedback and check.feedback.variants)


def unwritten(question: str, spec: QuestionSpec) -> Check:
    """What an answer fails when the question itself is a draft."""
    title = _("The function is written")
    message = _("You did not write this function. The teacher will say whether it was asked for.")
    if spec.program:
        title = _("The main program is written")
        message = _("The teacher will say whether this main program was asked for.")
    feedback = Feedback(message)
    return Check(question + _UNWRITTEN, title, "wrong_answer", 0.0, feedback=feedback, draft=True)
