"""Lost points whose cause may lie with Bareme or the machine. The teacher is told of each."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator

from bareme.grading.engine.feedback import wording
from bareme.grading.engine.program import Program
from bareme.grading.sandbox.environment import Environment
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.protocol.stop import Explanation
from bareme.source_text.imports import imported_modules
from bareme.source_text.syntax import statements_in
from bareme.support.i18n import _
from bareme.support.text import printable

_ABSOLUTE_PATH = re.compile(r"[/\\~]|[A-Za-z]:")
_NO_SUCH_NAME = re.compile(
    r"(?:module|type object) '(?P<owner>[\w.]+)' has no attribute '(?P<name>\w+)'"
    r"|cannot import name '(?P<imported>\w+)' from '(?P<module>[\w.]+)'"
)
_LACKING = re.compile(
    "can't start new thread|unsupported locale setting|No time zone found|getpwuid"
    "|unable to open database file|getaddrinfo failed|name resolution|Name or service not known"
    "|Non-recoverable error"
)
"""What Python says, with no error number of the system's, when the machine lacks something."""
_NO_SCREEN = "tkinter"
_NETWORK = ("socket", "urllib.request", "http.client")


def limits_met(program: Program) -> dict[str, str]:
    """The files that are over one of our limits, each with the sentence that names it."""
    broken = ((name, part) for name, module in program.modules.items() for part in module.broken)
    return {name: part.limit for name, part in broken if part.limit}


def limit_notes(program: Program) -> Iterator[Note]:
    for file, limit in limits_met(program).items():
        message = _("{file} was not run, and is left to the teacher. {limit}")
        yield NoteKind.TOO_LARGE.note(message.format(file=file, limit=limit), program.exercise.id)


def unfair_notes(
    program: Program,
    environment: Environment,
    public: Iterable[Explanation],
    secret: Iterable[Explanation],
) -> Iterator[Note]:
    """One note for each kind of error that may have cost points unfairly.

    The `secret` errors were met beside hidden checks, so their details could carry a hidden input.
    """
    exercise, told = program.exercise.id, set()
    for module in program.modules.values():
        for line, version in module.newer_syntax[:1]:
            message = _(
                "This is valid in Python {version}, but the checks ran on Python {ours}. "
                "The points that it lost are for the teacher to judge."
            )
            ours = ".".join(map(str, sys.version_info[:2]))
            text = message.format(version=version, ours=ours)
            yield NoteKind.NEWER_PYTHON.note(text, exercise, program.locate((module.name, line)))
    caught = _errors_maybe_caught(program, environment)
    for errors, is_secret in ((public, False), (secret, True), (caught, False)):
        for error in errors:
            found = _cause(program, error)
            if not found or found[0] in told:
                continue
            kind, cause = found
            told.add(kind)
            if is_secret:
                cause = _("A hidden check met something that is not available while grading.")
            text = cause + " " + _("The points that it lost are for the teacher to judge.")
            yield kind.note(text, exercise, None if is_secret else program.locate(error.line))


def _errors_maybe_caught(program: Program, environment: Environment) -> Iterator[Explanation]:
    """The errors that the imports would lead to, where a `try` of the student's may hide them."""
    paths = (*program.files, *program.exercise.support)
    own = {part for path in paths for part in path.removesuffix(".py").split("/")}
    for module in program.modules.values():
        if not any(isinstance(node, ast.Try) for node in statements_in(module.tree)):
            continue
        for imported, number in imported_modules(module.tree):
            top, line = imported.partition(".")[0], (module.name, number)
            if imported.startswith(_NETWORK):
                yield Explanation("PermissionError", "", line, "", (), "EPERM")
            elif top and top not in (*own, *sys.stdlib_module_names) and not environment.has(top):
                yield Explanation("ModuleNotFoundError", "", line, top, (), "")


def _cause(program: Program, error: Explanation) -> tuple[NoteKind, str] | None:
    name = printable(error.name)
    if error.kind == "ModuleNotFoundError" and error.name == _NO_SCREEN:
        return NoteKind.NO_SCREEN, _(
            "This code opens a window, and there is no screen while grading."
        )
    if error.kind == "ModuleNotFoundError" and not _is_expected(program, error.name):
        message = _("This code imports {name}, which is not among the exercise's libraries.")
        return NoteKind.NO_LIBRARY, message.format(name=name)
    if error.errno in ("EPERM", "EACCES") or _LACKING.search(error.text):
        return NoteKind.REFUSED, _(
            "This code uses a file, a program or the network in a way that is refused while "
            "grading."
        )
    if error.errno == "ENOENT" and _ABSOLUTE_PATH.match(error.name):
        message = _("This code opens {name}, which may only exist on the student's computer.")
        return NoteKind.OWN_PATH, message.format(name=name)
    if _may_be_newer(program, error):
        return NoteKind.NEWER_PYTHON, _(
            "This code may need a newer Python than the one that ran the checks."
        )
    return None


def _may_be_newer(program: Program, error: Explanation) -> bool:
    """Does the error name something that the standard library lacks, and that is no misspelling?"""
    found = _NO_SUCH_NAME.match(error.text)
    if not found:
        return False
    owner, name = found["owner"] or found["module"], found["name"] or found["imported"]
    is_pythons = owner.partition(".")[0] in sys.stdlib_module_names or hasattr(builtins, owner)
    is_students = f"{owner}.py" in program.modules
    return is_pythons and not is_students and not wording.closest(name, error.known)


def _is_expected(program: Program, module: str) -> bool:
    """Is the module one of the files to hand in? Its absence is then the student's doing."""
    path = "/" + module.replace(".", "/")
    return any(f"/{file}".endswith(f"{path}.py") for file in program.exercise.definition.files)
