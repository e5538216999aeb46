"""Drafts: the checks, rules and questions that Bareme guessed, and on which the teacher decides."""

from typing import Literal, NamedTuple

from bareme.model.definition import CheckSpec, Definition, Guessable
from bareme.model.paths import matches
from bareme.model.report import Check, Feedback
from bareme.support.i18n import _, localised

_UNWRITTEN = "::written"


class DraftId(NamedTuple):
    """The table `[section.name]` of an exercise's exercise.toml."""

    exercise: str
    section: Literal["questions", "checks"]
    name: str


def guesses_in(exercise: str, definition: Definition) -> dict[DraftId, Guessable]:
    """Decided or not, in the order in which the teacher is asked."""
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
    """Those that the teacher has not decided."""
    guesses = guesses_in(exercise, definition).items()
    return [draft for draft, table in guesses if table.decision == "waiting"]


def title_of(draft: DraftId, table: Guessable) -> str:
    if isinstance(table, CheckSpec):
        return localised(table.title) or draft.name
    return unwritten(draft.name).title


def is_part_of(check: Check, draft: DraftId) -> bool:
    if draft.section == "questions":
        return check.id == draft.name + _UNWRITTEN
    return matches(draft.name, check.id.partition("[")[0])


def holds_back(check: Check) -> bool:
    """It is a draft that keeps the answer waiting."""
    return check.draft and check.failed


def unwritten(question: str) -> Check:
    """What an answer fails when the question itself is a draft."""
    message = _("You did not write this function. The teacher will say whether it was asked for.")
    title, feedback = _("The function is written"), Feedback(message)
    return Check(question + _UNWRITTEN, title, "wrong_answer", 0.0, feedback=feedback, draft=True)
