"""What the working folder of each process holds."""

import ast
import os
import re
import sys
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from posixpath import basename

from bareme.grading.engine.inputs import INPUTS
from bareme.grading.engine.program import Program
from bareme.grading.sandbox.session import Payload
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import folders_of, module_name
from bareme.model.recording import RECORDING
from bareme.source_text.imports import imported_modules
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode

_TOOLS = {"bareme", "hypothesis", "pytest", "_pytest", "pluggy", *sys.stdlib_module_names}
_SETTINGS = {
    "pytest.ini": b"",
    ".pytest.ini": b"",
    "pytest.toml": b"",
    "pyproject.toml": b"[tool.pytest",
    "tox.ini": b"[pytest]",
    "setup.cfg": b"[tool:pytest]",
}
"""The files that configure pytest, and what they must hold to do so."""


class WorkingFolder:
    """The teacher's files that a process works among.

    `files` has some or all of the grader's, with the support files over them. The student's code
    may not open those that are `unreadable`.
    """

    def __init__(self, exercise: Exercise, grader: Files, unreadable: Sequence[str] = ()) -> None:
        self._exercise, self.grader, self.unreadable = exercise, grader, tuple(unreadable)
        tests = {name: grader[name] for name in exercise.test_files if name in grader}
        self.files = grader | exercise.support | tests

    @classmethod
    def whole(cls, exercise: Exercise) -> "WorkingFolder":
        """The grader without a function's versions, or a file that would hide the student's."""
        specs = [question.proposed_tests for question in exercise.questions.values()]
        barred = {INPUTS, RECORDING, *(spec.versions for spec in specs if spec)}
        barred |= set(exercise.definition.files) - set(exercise.test_files)
        kept = {
            name: content
            for name, content in exercise.grader.items()
            if name not in barred
            and not (name.endswith(".py") and _is_solution(exercise, name, content))
        }
        return cls(exercise, kept)

    @cached_property
    def modules(self) -> tuple[str, ...]:
        """The tests and their helpers."""
        own = (name for name, content in self.grader.items() if self.files[name] is content)
        return tuple(name for name in own if name.endswith(".py"))

    @cached_property
    def words(self) -> frozenset[str]:
        texts = (decode(self.files[name]) for name in self.modules)
        return frozenset(re.findall(r"\w+", "\n".join(texts)))

    def notebooks_left_to_run(self, test_files: Collection[str]) -> tuple[str, ...]:
        """The modules that these tests never name. In Jupyter, they would have run all the same."""
        if not (self._exercise.notebooks and test_files):
            return ()
        helpers = set(self.modules) - set(self._exercise.test_files)
        named = set().union(*(_modules_named(self.files[name]) for name in (*test_files, *helpers)))
        modules = map(module_name, self._exercise.notebooks)
        return tuple(module for module in modules if module.rpartition(".")[2] not in named)

    def names_file(self, path: str) -> bool:
        """Do the tests name this file, outside the course? A folder may hold much more."""
        name = os.path.basename(path).encode()
        return os.path.isfile(path) and any(name in self.files[module] for module in self.modules)

    def with_program(self, program: Program, libraries: Collection[str]) -> Payload:
        """What a process gets that holds both the tests and the student's code."""
        own = self._students_files(program, libraries)
        return Payload(tuple(m for m in program.sources if m.file in own), self.files | own)

    def on_each_side(
        self, program: Program, libraries: Collection[str], read_by_code: Collection[str]
    ) -> tuple[Payload, Payload]:
        """What the tests' process gets in the second run, and what the student's does.

        Of the student's files, the first only has those that the exercise asks for. The second has
        the grader's files that are `read_by_code`.
        """
        own, exercise = self._students_files(program, libraries), self._exercise
        support = {
            name: content
            for name, content in exercise.support.items()
            if not (_steers_pytest(name) or name in exercise.test_files)
        }
        of_tests = self.files | {n: c for n, c in own.items() if n in exercise.definition.files}
        read = {name: self.files[name] for name in read_by_code if name in self.files}
        sources = tuple(module for module in program.sources if module.file in own)
        return Payload((), of_tests), Payload(sources, read | support | own)

    def _students_files(self, program: Program, libraries: Collection[str]) -> Files:
        """The student's files that may join the teacher's.

        One only replaces a teacher's at a path that the exercise asks for, and their other modules
        never hide one that the tests import.
        """
        files = self.files
        expected = set(self._exercise.definition.files) - set(self._exercise.test_files)
        taken = folders_of(files)
        modules = {*_TOOLS, *libraries, *(name[:-3] for name in files if name.endswith(".py"))}

        def is_harmless(name: str) -> bool:
            hides_a_module = name.endswith(".py") and name[:-3].partition("/")[0] in modules
            return not (name in files or name in taken or hides_a_module or _steers_pytest(name))

        return {
            n: content for n, content in program.files.items() if n in expected or is_harmless(n)
        }

    @cached_property
    def settings(self) -> list[str]:
        """The files that configure pytest."""
        files = self.files
        return [name for name, sign in _SETTINGS.items() if name in files and sign in files[name]]

    def pytest_options(self, plugins: Sequence[str]) -> tuple[str, ...]:
        """Options that apply the course's own settings of pytest, if it has any. Its `addopts` are
        left out, since they are for a terminal."""
        if not (self.settings or plugins or any(n.endswith("conftest.py") for n in self.files)):
            return ()
        chosen = ("-c", self.settings[0]) if self.settings else ()
        return (*chosen, "-o", "addopts=", "-o", "testpaths=", *(f"-p{p}" for p in plugins))


def _is_solution(exercise: Exercise, name: str, content: bytes) -> bool:
    """Is it a copy of a file of the reference, in a place where it would hide the student's?"""
    if name in exercise.test_files or name.endswith("__init__.py"):
        return False
    namesakes = (file for file in exercise.definition.files if basename(file) == basename(name))
    return any(exercise.reference.get(file) == content for file in namesakes)


def _steers_pytest(name: str) -> bool:
    return name in _SETTINGS or basename(name) in ("conftest.py", "sitecustomize.py")


@lru_cache(maxsize=256)
def _modules_named(test: bytes) -> set[str]:
    """The names in a test's imports, and in its strings, as for `run_script` and `importlib`."""
    tree = parse_or_empty(decode(test))
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    strings = {basename(text.removesuffix(".py")) for text in constants if type(text) is str}
    return strings.union(*(dotted.split(".") for dotted, _line in imported_modules(tree)))
