"""What an exercise needs that WebAssembly lacks. Students' code then runs natively, or not at all.

Reading the exercise tells most of it before anything runs. Running the reference tells the rest.
"""

import ast
from collections.abc import Collection, Container, Iterable, Iterator, Mapping

from msgspec.structs import replace

from bareme.grading.engine import libraries
from bareme.grading.sandbox import choice, lacks
from bareme.grading.sandbox.wasm import component
from bareme.model.exercise import Exercise
from bareme.model.paths import module_name
from bareme.model.recording import RECORDING
from bareme.source_text.imports import library_names_in
from bareme.source_text.syntax import parse_or_empty
from bareme.support import packages
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _

_ABSENT_MODULES = "bz2 ctypes curses fcntl lzma mmap resource ssl termios".split()
_LACK_BEHIND = {
    **{name: name for name in (*_ABSENT_MODULES, "signal.alarm")},
    "threading.Thread": lacks.THREADS,
    "threading.Timer": lacks.THREADS,
    "asyncio.to_thread": lacks.THREADS,
    "concurrent.futures.ThreadPoolExecutor": lacks.THREADS,
    "concurrent.futures.ProcessPoolExecutor": lacks.THREADS,
}


class _EveryExercise(Container[str]):
    def __contains__(self, id: object) -> bool:
        return True


EVERY_EXERCISE = _EveryExercise()
"""What `--trust` trusts."""


class NeedsTrust(UserError):
    """Some exercises can only run outside the sandbox. `needs` says why, by the id of each."""

    def __init__(self, needs: Mapping[str, Collection[str]]) -> None:
        super().__init__(needs)
        self.needs = needs

    @property
    def sentences(self) -> list[str]:
        message = _("{exercise} cannot run in the sandbox, since it needs: {needs}.")
        risk = _(
            "Outside the sandbox, a determined student, or whoever wrote the exercise, could read "
            "or change your files and the marks. Their code only runs there if you agree to it."
        )
        reasons = (message.format(exercise=id, needs=", ".join(n)) for id, n in self.needs.items())
        return [*reasons, risk]

    def __str__(self) -> str:
        return "\n".join(self.sentences) + in_terminal("--trust")


def refuse_untrusted(exercises: Iterable[Exercise], trusted: Container[str]) -> None:
    needs = {e.id: native_needs(e) for e in exercises if e.id not in trusted}
    if wanting := {id: each for id, each in needs.items() if each}:
        raise NeedsTrust(wanting)


def native_if_a_kit(exercise: Exercise) -> Exercise:
    """Students who check their own work need no sandbox, and are asked nothing."""
    if RECORDING in exercise.grader and (choice.asked() != "wasm" or native_needs(exercise)):
        return replace(exercise, is_native=True)
    return exercise


def native_needs(exercise: Exercise) -> list[str]:
    """Why the exercise cannot run in the sandbox, in the teacher's words. Where the kernel confines
    a native process, there is no such reason."""
    if choice.relies_on_kernel() or exercise.is_native:
        return []
    if choice.asked() == "native":
        return [f"{choice.SWITCH}=native"]
    if not component.is_in_this_package():
        return [_("the whole of Bareme, of which a kit only has a part")]
    if missing := component.missing_projects():
        message = _("the sandbox itself, which is not installed ({command})")
        return [message.format(command=libraries.install_command(missing))]
    return list(_needs_of_its_files(exercise))


def _needs_of_its_files(exercise: Exercise) -> Iterator[str]:
    environment = libraries.tests_environment(exercise)
    for name in environment.libraries:
        alone = environment._replace(libraries=(name,))
        if any(map(packages.has_compiled_code, alone.packages_beyond_tools())):
            yield _("the compiled library {name}").format(name=name)
    if environment.may_start_programs:
        yield _("other programs (subprocess)")
    for path in environment.outside_files:
        yield _("{path}, outside the course").format(path=path)
    code = libraries.teachers_code(exercise)
    trees = (parse_or_empty(text) for _file, text in code)
    own = {module_name(file) for file, _text in code}  # such as a resource.py
    yield from described(lacks_named_in(trees) - own)


def lacks_named_in(trees: Iterable[ast.Module]) -> set[str]:
    named = set[str]().union(*map(library_names_in, trees))
    return {_LACK_BEHIND[name] for name in named & _LACK_BEHIND.keys()}


def described(lacked: Iterable[str]) -> list[str]:
    abilities = {
        lacks.THREADS: _("threads"),
        lacks.DEPTH: _("very deep recursion"),
        lacks.SIZES: _("sizes above two billion"),
        lacks.SYSTEM_CALL: _("a call to the system, such as `capfd` makes"),
        lacks.SQLITE: _("a part of SQLite (localtime, full-text search)"),
        lacks.SYNTAX: _("syntax that Python 3.14 does not have"),
    }
    return sorted({abilities.get(name) or name.lstrip("_") for name in lacked})
