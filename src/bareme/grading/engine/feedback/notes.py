"""Notes about what was set aside, and about checks."""

from collections.abc import Iterator

from bareme.grading.engine.feedback import wording
from bareme.grading.engine.program import Program
from bareme.grading.sandbox.session import Troubles
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Question
from bareme.protocol.stop import Explanation
from bareme.support.i18n import _

_MAX_NOTES = 10


def about_question(kind: NoteKind, reason: str, question: Question, exercise: str) -> Note:
    message = _("{question}: {reason}").format(question=question.title, reason=reason)
    return kind.note(message, exercise)


def syntax_notes(program: Program) -> Iterator[Note]:
    for module in program.modules.values():
        lines = module.text.split("\n")
        for broken in module.broken[:_MAX_NOTES]:
            if broken.limit:
                continue  # no mistake of the student's: `engine.blame` tells it
            source = lines[broken.line - 1] if broken.line <= len(lines) else ""
            if broken.name == "*":
                message = _("Syntax error: {cause}. The file cannot be run.")
            elif broken.name:
                message = _("Syntax error: {cause}. {name} is set aside, and the rest is graded.")
            else:
                message = _(
                    "Syntax error: {cause}. This statement is set aside, and the rest is graded."
                )
            cause = wording.syntax(broken, source, module.newer_syntax)
            text = message.format(cause=cause, name=broken.name)
            location = program.locate((module.name, broken.line))
            yield NoteKind.SYNTAX_ERROR.note(text, program.exercise.id, location)


def top_level_notes(program: Program, troubles: Troubles) -> Iterator[Note]:
    has_broken = any(module.broken for module in program.modules.values())
    for rank, (line, trouble) in enumerate(sorted(troubles.items())[:_MAX_NOTES]):
        kind = trouble.kind if isinstance(trouble, Explanation) else trouble.cause
        if kind in ("input", "NoInput"):  # the usual advice is for functions
            cause = _("Your code calls input(), but nobody is there to type.")
        elif kind == "SystemExit":
            cause = _("Your code calls exit(), which ends the whole program.")
        elif kind == "exit":
            cause = _("Your code ended the whole process, as os._exit() does.")
        elif not isinstance(trouble, Explanation):
            cause = wording.stopped(trouble)
        elif trouble.kind == "NameError" and (rank or has_broken):
            continue  # most likely follows from what was set aside before
        elif trouble.kind == "AssertionError":
            cause = _("Your own assertion fails.")
        else:
            cause = wording.raised(trouble)
        message = _("This statement, outside any function, is set aside, and the rest is graded.")
        if location := program.locate(line):
            yield NoteKind.SET_ASIDE.note(f"{cause}\n{message}", program.exercise.id, location)
