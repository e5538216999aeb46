"""Telling the student what was set aside."""

from collections.abc import Iterator

from bareme.engine import wording
from bareme.engine.feedback import locate
from bareme.engine.program import Program
from bareme.i18n import _
from bareme.report import Note
from bareme.sandbox.session import Session
from bareme.sandbox.stop import Explanation

_MAX_NOTES = 10


def syntax_notes(exercise: str, program: Program) -> Iterator[Note]:
    for module in program.modules.values():
        lines = module.text.split("\n")
        for broken in module.broken[:_MAX_NOTES]:
            source = lines[broken.line - 1] if broken.line <= len(lines) else ""
            if broken.name == "*":
                message = _("Syntax error: {cause}. The file cannot be run.")
            elif broken.name:
                message = _("Syntax error: {cause}. {name} is set aside, and the rest is graded.")
            else:
                message = _(
                    "Syntax error: {cause}. This statement is set aside, and the rest is graded."
                )
            text = message.format(cause=wording.syntax(broken, source), name=broken.name)
            yield Note("syntax_error", text, exercise, locate(program, (module.name, broken.line)))


def top_level_notes(exercise: str, program: Program, session: Session) -> Iterator[Note]:
    has_broken = any(module.broken for module in program.modules.values())
    for rank, (place, trouble) in enumerate(sorted(session.troubles.items())[:_MAX_NOTES]):
        if not isinstance(trouble, Explanation):
            cause = wording.stopped(trouble)
            cause = cause.partition(". ")[0] + "." if trouble.cause in ("input", "exit") else cause
        elif trouble.kind == "SystemExit":  # the advice that follows is for functions
            cause = wording.raised(trouble).partition(". ")[0] + "."
        elif trouble.kind == "NameError" and (rank or has_broken):
            continue  # most likely follows from what was set aside before
        elif trouble.kind == "AssertionError":
            cause = _("Your own assertion fails.")
        else:
            cause = wording.raised(trouble)
        message = _("This statement, outside any function, is set aside, and the rest is graded.")
        if location := locate(program, place):
            yield Note("set_aside", f"{cause}\n{message}", exercise, location)
