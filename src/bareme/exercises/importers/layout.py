"""Which files of a project folder are its tests, its solution and its template."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from bareme.course.names import FOLDERS
from bareme.exercises.importers.neighbours import imported_names
from bareme.exercises.importers.sketch import CORRECTION_WORDS, STARTER_WORDS
from bareme.model.paths import module_name
from bareme.source_text.examples.graders import TEST_FILE
from bareme.source_text.examples.nodes import strings_in
from bareme.source_text.reachability import reach
from bareme.source_text.syntax import parse_or_empty
from bareme.support import packages
from bareme.support.decoding import decode

TEST_FOLDERS = ("test", "tests")
_SOLUTION = rf"(?:{CORRECTION_WORDS}|corrigé|reference)"
_STARTER = rf"(?:{STARTER_WORDS})"
_TOOLING = re.compile(
    r"(?i)(setup|noxfile|run_tests)\.py|.*\.(lock|pyc|sh|zip|tex|toml|cfg|ini)|requirements.*\.txt"
    r"|makefile|dockerfile|pipfile|licen[cs]e.*|run_autograder|readme.*"
)
_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "submissions", "reports"}


class ProjectLayout:
    """A project's files by their role, each named by the path that it has when the tests run.

    `modules` are the solution's files that the tests import or start, directly or not. `tools` are
    the modules that only serve the tests. With a test file for `path`, the others are ignored.
    """

    def __init__(self, path: Path) -> None:
        self.is_whole = path.is_dir()
        self.folder = folder = path if self.is_whole else path.parent
        files = {file.relative_to(folder).as_posix(): file for file in files_in(folder)}
        self.others = {n: file for n, file in files.items() if not _belongs_to_the_tests(n)}
        self.tests = {
            name: file
            for name, file in files.items()
            if name not in self.others and (self.is_whole or name in (path.name, "conftest.py"))
        }
        starts = [name for name in self.tests if name.endswith(".py")]
        self.test_code = "\n".join(text_of(self.tests[name]) for name in starts)
        self.solution = self.others | (self._under(_SOLUTION) or self._under_other_names())
        reached = reach(starts, self._used_by)[len(starts) :]
        answers = [name for name in reached if self._is_an_answer(name, reached)]
        self.modules = reach(answers, self._used_by)
        self.tools = [name for name in reached if name not in self.modules]
        self._starters = self._under(_STARTER)

    def is_given(self, name: str) -> bool:
        """Whether the module lies outside the place that holds the solution."""
        return not self._is_an_answer(name, self.modules)

    def placed(self, name: str) -> str:
        """The file's name in the exercise. It loses `src/` unless the tests name that folder, since
        tests that import `x` for `src/x.py` counted on a setting that is not imported."""
        names_src = re.search(r"\bsrc(\.\w|/\w+\.py| import)", self.test_code)
        return name if names_src else name.removeprefix("src/")

    def starter(self, name: str) -> Path | None:
        """The version that students start from, if the folder has one."""
        candidates = [self._starters.get(name), self.others.get(name)]
        stem = re.escape(PurePosixPath(name).stem)
        named = rf"(?i)({stem}[_-]{_STARTER}|{_STARTER}[_-]{stem})\.py"
        alone = rf"(?i){_STARTER}\.py" if len(self.modules) == 1 else named
        for other, file in self.others.items():
            if re.fullmatch(named, other) or re.fullmatch(alone, other):
                candidates.append(file)
        return next((file for file in candidates if file and file != self.solution[name]), None)

    def data(self) -> Iterator[tuple[str, Path]]:
        for name, file in self.solution.items():
            is_a_copy = re.match(rf"(?i)({_SOLUTION}|{_STARTER})/", name)
            if not (name.endswith(".py") or is_a_copy or _TOOLING.fullmatch(file.name)):
                yield name, file

    def _under(self, folder: str) -> dict[str, Path]:
        """The files of the subfolder that has such a name."""
        found = ((re.fullmatch(rf"(?i){folder}/(.+)", name), f) for name, f in self.others.items())
        return {match[1]: file for match, file in found if match}

    def _under_other_names(self) -> dict[str, Path]:
        """The solution's files that are named for their role, such as `sort_solution.py` or
        `solution.py` where the tests use `sort`."""
        wanted = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", self.test_code))
        wanted = {
            name for name in wanted if f"{name}.py" in self.others or not packages.location(name)
        }
        wanted |= set(re.findall(r"(\w+)\.py\b", self.test_code))
        wanted -= {PurePosixPath(name).stem for name in self.tests}
        renamed: dict[str, Path] = {}
        for name, file in self.others.items():
            found = re.fullmatch(rf"(?i)(?:(\w+)[_-])?{_SOLUTION}(?:[_-](\w+))?\.py", name)
            if found and file.stem not in wanted:
                own_stem = found[1] or found[2]
                stems = wanted & {own_stem} if own_stem else wanted
                if len(stems) == 1:
                    renamed[f"{min(stems)}.py"] = file
        return renamed

    def _is_an_answer(self, name: str, modules: list[str]) -> bool:
        """Whether the module is a part of the solution. One that has a place of its own is wholly
        there. Otherwise it is all but the modules that use a testing library."""
        moved = [other for other in modules if self.solution[other] != self.others.get(other)]
        if place := moved or [other for other in modules if other.startswith("src/")]:
            return name in place
        imported = imported_names(parse_or_empty(text_of(self.solution[name])))
        uses_tests = not {"pytest", "unittest"}.isdisjoint(imported)
        return not (uses_tests and re.search("test|helper|util|check", name))

    def _used_by(self, file: str) -> Iterator[str]:
        tree = parse_or_empty(text_of(self.tests.get(file) or self.solution[file]))
        imported = set(imported_names(tree))
        words = set(re.findall(r"[\w.]+", " ".join(strings_in(tree))))
        package = PurePosixPath(file).parent.as_posix().replace("/", ".")
        for name, path in self.solution.items():
            if not name.endswith(".py") or _TOOLING.fullmatch(path.name):
                continue
            module = module_name(name)
            spellings = {module, module.removeprefix("src."), module.removeprefix(f"{package}.")}
            is_started = name.removeprefix("src/") in words or ("." in module and module in words)
            if spellings & imported or is_started:
                yield name


def text_of(path: Path) -> str:
    return decode(path.read_bytes())


def is_test_file(name: str) -> bool:
    """Whether pytest would collect it, or unittest, which also finds `test.py` and `tests.py`."""
    return bool(TEST_FILE.fullmatch(name) or re.fullmatch(r"tests?\.py|test[A-Z0-9]\w*\.py", name))


def is_worth_opening(folder: Path) -> bool:
    is_clutter = folder.name.startswith(".") or folder.name in _CLUTTER
    return not (is_clutter or folder.is_symlink() or (folder / "pyvenv.cfg").exists())


def files_in(folder: Path) -> Iterator[Path]:
    """The folder's files at any depth, without what is hidden, linked, installed or generated."""
    for parent, folders, names in os.walk(folder):
        skipped = FOLDERS if "graders" in folders else ()  # a course may start in the project
        kept = (name for name in folders if is_worth_opening(Path(parent, name)))
        folders[:] = sorted(name for name in kept if name not in skipped)
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _belongs_to_the_tests(name: str) -> bool:
    top, _slash, rest = name.partition("/")
    return top in TEST_FOLDERS if rest else is_test_file(name) or name == "conftest.py"
