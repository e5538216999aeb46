"""The libraries that an exercise needs, and the environments that its processes get."""

import ast
import os
import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath, PureWindowsPath

from bareme.grading.sandbox.environment import Environment
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import is_derived, is_typed
from bareme.source_text.imports import Aliases, imported_modules
from bareme.source_text.salvage import salvage
from bareme.source_text.syntax import parse_or_empty
from bareme.support import packages
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _

_ALWAYS_THERE = {"bareme", "pytest", "_pytest", "hypothesis", "__main__", ""}
_PLUGINS = {"pytest_asyncio": r"\bmark\.asyncio\b|\basyncio_mode\b", "pytest_mock": r"\bmocker\b"}
"""pytest plugins, which tests use without importing them."""
_STARTS_PROGRAMS = re.compile(
    r"subprocess|\bpexpect\b|\bmultiprocessing\b|\bos\.(system|popen|spawn|fork)"
    r"|\bfrom os import .*\b(system|popen)"
)
_USUAL_IN_TESTS = ("doctest", "statistics", "unittest.mock")
"""These are slow to import. Loading the same ones for all lets most exercises share one parent."""


@lru_cache(maxsize=256)
def _imports(content: bytes) -> list[str]:
    """The modules that a file imports or reaches through others: `np.testing` imports one too."""
    text = decode(content)
    tree = parse_or_empty(text)
    if not tree.body:
        tree = parse_or_empty(salvage(text, "file")[0])
    imported = [module for module, _line in imported_modules(tree)]
    if not any(map(packages.location, _third_party(imported))):
        return imported
    aliases = Aliases(tree)
    reached = (aliases.resolve(node) for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return [*imported, *(dotted for dotted in reached if dotted.count(".") == 1)]


def _imported_by(exercise: Exercise, *folders: Files) -> set[str]:
    """The dotted names that these folders import, without those of the exercise's own files."""
    paths = (*exercise.grader, *exercise.reference, *exercise.template, *exercise.definition.files)
    own = {part for path in paths if path.endswith(".py") for part in path[:-3].split("/")}
    return {
        module
        for folder in folders
        for name, content in folder.items()
        if name.endswith(".py")
        for module in _imports(content)
        if module.partition(".")[0] not in own
    }


def _third_party(modules: Iterable[str]) -> set[str]:
    tops = {module.partition(".")[0] for module in modules}
    return tops - sys.stdlib_module_names - _ALWAYS_THERE


def _plugins_used(exercise: Exercise) -> set[str]:
    tests = "\n".join(exercise.grader_sources.values())
    return {plugin for plugin, sign in _PLUGINS.items() if re.search(sign, tests)}


def _used(exercise: Exercise) -> set[str]:
    imported = _imported_by(exercise, exercise.grader, exercise.reference, exercise.template)
    return _third_party(imported) | _plugins_used(exercise)


def libraries_of(exercise: Exercise) -> list[str]:
    """The exercise's libraries, by the name that `import` takes.

    They are those declared, else the installed ones that the reference, the template and the tests
    import. Raises if a declared one is not installed.
    """
    if exercise.definition.libraries is None:
        return sorted(filter(packages.location, _used(exercise)))
    declared = {packages.module_name(name): name for name in exercise.definition.libraries}
    if missing := [name for module, name in declared.items() if not packages.location(module)]:
        raise UserError(install_advice(exercise, missing))
    return sorted(_third_party(declared))


def missing_from_reference(exercise: Exercise) -> list[str]:
    needed = _third_party(_imported_by(exercise, exercise.reference, exercise.support))
    return sorted(name for name in needed if not packages.location(name))


def missing_libraries(exercise: Exercise) -> list[str]:
    return sorted(name for name in _used(exercise) if not packages.location(name))


def install_command(projects: Iterable[str]) -> str:
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install {' '.join(dict.fromkeys(projects))}"


def install_advice(exercise: Exercise, missing: list[str]) -> str:
    message = _(
        "{exercise} needs {names}, which is not installed. If it is a file of yours, add it. If it "
        "is a library, install it with: {command}"
    )
    command = install_command(map(packages.project_name, missing))
    return message.format(exercise=exercise.id, names=", ".join(missing), command=command)


def with_install_advice(exercise: Exercise, message: str) -> str:
    missing = missing_libraries(exercise)
    return f"{message}\n{install_advice(exercise, missing)}" if missing else message


def library_versions(exercise: Exercise) -> list[tuple[str, int]]:
    """Stamps that change when a library is installed again, so the cache does not outlive it."""
    translator = ["sqlglot"] if exercise.queries_file else []
    places = map(packages.location, [*libraries_of(exercise), *translator])
    return [(place, os.stat(place).st_mtime_ns) for place in places if os.path.exists(place)]


def code_environment(exercise: Exercise) -> Environment:
    """The environment of the reference, and of a student's process that holds no test."""
    return _environment(exercise, _imported_by(exercise, exercise.reference, exercise.template))


def tests_environment(exercise: Exercise) -> Environment:
    """The environment of a process that holds tests. It has their libraries, declared or not."""
    imported = _imported_by(exercise, exercise.grader, exercise.reference, exercise.template)
    of_tests = _third_party(_imported_by(exercise, exercise.grader)) | _plugins_used(exercise)
    environment = _environment(exercise, imported, filter(packages.location, of_tests))
    tools = {"pytest", *_USUAL_IN_TESTS}
    if any(module.partition(".")[0] == "hypothesis" for module in imported):
        tools |= {"hypothesis", *(m for m in imported if m.startswith("hypothesis.extra"))}
    starts_programs = any(_STARTS_PROGRAMS.search(text) for _file, text in teachers_code(exercise))
    environment = environment.importing({*tools, *pytest_plugins(environment)})
    return environment._replace(
        runs_checks=True, may_start_programs=starts_programs, outside_files=outside_files(exercise)
    )


def teachers_code(exercise: Exercise) -> list[tuple[str, str]]:
    """The name and text of each Python file of the grader, the reference and the support files."""
    files = (*exercise.grader.items(), *exercise.reference.items(), *exercise.support.items())
    return [(name, decode(content)) for name, content in files if name.endswith(".py")]


def outside_files(exercise: Exercise) -> tuple[str, ...]:
    """What the tests name by an absolute path, such as a data set on the teacher's disk."""
    if exercise.definition.isolation == "together" or not exercise.definition.outside_files:
        return ()
    return tuple(p for p in absolute_paths(exercise) if os.path.isabs(p) and os.path.exists(p))


def absolute_paths(exercise: Exercise) -> list[str]:
    """The absolute paths that the tests name, as any system would write them.

    The files that Bareme wrote are left out, since they quote whatever the reference answered.
    """
    sources = exercise.grader_sources.items()
    trees = (parse_or_empty(text) for n, text in sources if not (is_derived(n) or is_typed(n)))
    constants = (
        node.value for t in trees for node in ast.walk(t) if isinstance(node, ast.Constant)
    )
    return sorted({text for text in constants if type(text) is str and _is_outside(text)})


def _is_outside(text: str) -> bool:
    """Is it a path outside the course? Tests name `/tmp`, programs and devices for other reasons,
    so those do not count."""
    paths = PurePosixPath(text), PureWindowsPath(text)
    is_deep = len(text) < 260 and any(path.root and len(path.parts) > 2 for path in paths)
    return is_deep and not text.startswith(("/dev", "/usr", "/bin"))


def pytest_plugins(environment: Environment) -> list[str]:
    named = (name for name in environment.libraries if name.startswith("pytest_"))
    return [plugin for name in named for plugin in packages.pytest_plugins(name)]


def _environment(exercise: Exercise, imported: set[str], more: Iterable[str] = ()) -> Environment:
    own = libraries_of(exercise)
    libraries = sorted({*own, *more})
    preload = {m for m in imported if m.partition(".")[0] in (*libraries, "turtle")}
    if exercise.definition.libraries:
        preload.update(own)
    # They are loaded before the process is confined, and a `__main__` is a program.
    preload = {module for module in preload if "__main__" not in module}
    return Environment(
        libraries=tuple(libraries), preload=tuple(sorted(preload)), is_native=exercise.is_native
    )
