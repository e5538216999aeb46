"""What jobs do. Each runs in a process of its own."""

from pathlib import Path

from bareme.app.jobs import give_way
from bareme.classwork.assignment import amending, regrading
from bareme.classwork.assignment.amending import Amendment
from bareme.classwork.assignment.grading import Request, grade_class
from bareme.classwork.assignment.regrading import Regrade
from bareme.classwork.assignment.stored import Progress
from bareme.classwork.outputs import publisher
from bareme.classwork.results.store import Store
from bareme.support.errors import UserError
from bareme.support.i18n import _, set_language


def grade(request: Request, language: str, trusted: list[str], progress: Progress) -> None:
    set_language(language)
    grade_class(request, trusted, lambda step: progress(step.done, step.total))


def amend(out: Path, amendment: Amendment, trusted: list[str], progress: Progress) -> None:
    amending.amend(Store(out), amendment, trusted, progress)


def regrade(out: Path, asked: Regrade, trusted: list[str], progress: Progress) -> int:
    """How many marks moved."""
    return len(regrading.regrade(Store(out), asked, trusted, progress).moves)


def rehearse(
    out: Path, asked: Regrade, trusted: list[str], progress: Progress
) -> dict[str, object]:
    """What a regrade would change, as the page shows it."""
    changes = regrading.rehearse(Store(out), asked, trusted, progress)
    return {
        "moves": [(move.name, *move.marks, move.questions) for move in changes.moves],
        "notes": [note.message for note in changes.notes_on_marks()],
    }


def publish(out: Path, _progress: Progress) -> None:
    """Writes the outputs, unless another process has the folder: that one will, at its end."""
    publisher.publish(Store(out), refuse_to_wait)


def refuse_to_wait() -> None:
    raise UserError(_("This folder is being graded. Try again when that has finished."))


def review(out: Path, course: Path | None, progress: Progress) -> None:
    from bareme.classwork.review.run import review_class

    give_way()
    review_class(out, progress, course=course)
