"""Which statements of a grader's modules the public tests need."""

import ast
import re
import unittest
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from itertools import chain
from pathlib import PurePosixPath

from bareme.model.exercise import Files
from bareme.source_text.public_tests.statements import GraderStatement, statements_of
from bareme.source_text.reachability import bound_by, by_name, reach
from bareme.source_text.syntax import Import, is_main_block, parse

# Names that pytest and unittest look for by themselves.
_HOOKS = ("pytest", "setup", "teardown", "setUp", "tearDown", "__")


@dataclass(frozen=True)
class _Module:
    """The need for a module to be loaded. It is `whole` if its attributes may be read, as after
    `import helpers`."""

    file: str
    whole: bool = False


@dataclass(frozen=True)
class _Global:
    file: str
    name: str


@dataclass(frozen=True)
class _Word:
    """An attribute, a parameter or a string, which may name a member, a fixture or a file."""

    name: str


_Need = GraderStatement | _Module | _Global | _Word


def read_modules(files: Files) -> tuple[dict[str, str], dict[str, list[GraderStatement]]]:
    """The text and the statements of each module."""
    sources, modules = {}, {}
    for file in filter(lambda name: name.endswith(".py"), files):
        try:
            sources[file] = decode_source(files[file])
            modules[file] = statements_of(file, parse(sources[file]))
        except (SyntaxError, ValueError):
            continue  # no test that runs can import it
    return sources, modules


class Needs:
    """What some tests need of a grader, found by following names. A test is `[file, class…,
    function]`.

    `files` are the modules needed, `kept` their statements, and `names` the globals used in each.
    """

    def __init__(
        self, modules: dict[str, list[GraderStatement]], tests: Iterable[list[str]]
    ) -> None:
        self._modules = modules
        self._whole: set[str] = set()
        self._members: set[GraderStatement] = set()
        self._inherited: set[str] = set()
        self._starred: dict[str, set[str]] = {file: set() for file in modules}
        self._class_of: dict[GraderStatement, GraderStatement] = {}
        self._providers: dict[str, list[GraderStatement]] = {}
        self.files: set[str] = set()
        self.kept: set[GraderStatement] = set()
        self.words: set[str] = set()
        self.names: dict[str, set[str]] = {file: set() for file in modules}
        for statement in reach(chain(*modules.values()), lambda parent: parent.members):
            self._class_of.update(dict.fromkeys(statement.members, statement))
            for name in (*statement.provides, *_fixture_names(statement)):
                self._providers.setdefault(name, []).append(statement)
        starts = [self._start_from(file, path) for file, *path in tests if file in modules]
        reach(chain(*starts), self._record)

    def find(self, file: str, path: list[str]) -> list[GraderStatement]:
        """The statements that define a test, outermost first, as far as the source shows them."""
        found, scope = [], self._modules[file]
        for name in path:
            named = [statement for statement in scope if name in statement.provides]
            if not named:
                break
            found.append(named[-1])
            scope = named[-1].members
        return found

    def files_when_uncut(self) -> list[str]:
        """The modules needed if each is given whole, with every import that it has."""

        def imported(file: str) -> Iterator[str]:
            yield from self._loaded_with(file)
            for node in chain(*(ast.walk(statement.node) for statement in self._modules[file])):
                if isinstance(node, Import):
                    yield from chain(*(self._sources(file, node, alias) for alias in node.names))

        return sorted(reach(self.files, imported))

    def _start_from(self, file: str, path: list[str]) -> list[_Need]:
        found = self.find(file, path)
        self._members.update(found[1:])
        if len(found) < len(path):
            self._inherited.add(path[-1])
        return [_Module(file), *(_Global(file, name) for name in path[:1])]

    def _record(self, need: _Need) -> Iterator[_Need]:
        """Note one need, and give those that follow from it."""
        match need:
            case _Module(file, whole):
                self.files.add(file)
                if whole:
                    self._whole.add(file)
                yield from map(_Module, self._loaded_with(file))
                concerned = self._modules[file]
            case _Global(file, name):
                self.names[file].add(name)
                yield from (_Global(source, name) for source in self._starred[file])
                concerned = self._providers.get(name, [])
            case _Word(name):
                self.words.add(name)
                concerned = self._providers.get(name, [])
            case GraderStatement():
                self.kept.add(need)
                yield from (_Global(need.file, name) for name in need.variables)
                yield from map(_Word, need.words)
                yield from self._imported_by(need)
                concerned = need.members
        for statement in concerned:
            if statement not in self.kept:
                if statement.file in self.files and self._is_needed(statement):
                    yield statement
            elif isinstance(statement.node, Import):  # another of its names may be wanted now
                yield from self._imported_by(statement)

    def _loaded_with(self, file: str) -> set[str]:
        folders = PurePosixPath(file).parents
        implicit = ("conftest.py", "__init__.py")
        return {(f / name).as_posix() for f in folders for name in implicit} & self._modules.keys()

    def _is_needed(self, statement: GraderStatement) -> bool:
        node = statement.node
        if statement in self._class_of:
            return self._class_of[statement] in self.kept and self._is_needed_member(statement)
        if isinstance(node, Import):
            return True  # name by name: see `wants`
        if isinstance(node, ast.If) and is_main_block(node):
            # Its body may call hidden tests, so it only stays for what its `else` defines.
            return not self.names[statement.file].isdisjoint(by_name(node.orelse))
        if not statement.provides:  # a docstring, or a setting such as random.seed(0)
            return not isinstance(node, ast.Assert)
        if statement.provides & self.names[statement.file] or _is_implicit(statement):
            return True
        if "fixture" in statement.decorators:
            return not self.words.isdisjoint([*statement.provides, *_fixture_names(statement)])
        return statement.file in self._whole and bool(statement.provides & self.words)

    def wants(self, file: str, node: Import, alias: ast.alias) -> bool:
        """Whether an import at the top of a module stays. One from outside the grader's folder
        may act by itself, and gives nothing away."""
        name = bound_by(alias)
        sources = self._sources(file, node, alias)
        if not sources or name in self.names[file] or name == "*":
            return True
        definitions = [s for source in sources for s in self._modules[source]]
        fixtures = [s for s in definitions if "fixture" in s.decorators and name in s.provides]
        if name in self.words and (fixtures or file in self._whole):
            return True
        return any(map(_is_implicit, fixtures))

    def _imported_by(self, statement: GraderStatement) -> Iterator[_Need]:
        file, top = statement.file, statement.node
        if statement.members:  # each of those is asked on its own
            return
        for node in ast.walk(top):
            if isinstance(node, Import):
                for alias in node.names:
                    if node is not top or self.wants(file, node, alias):
                        yield from self._follow(file, node, alias)

    def _is_needed_member(self, member: GraderStatement) -> bool:
        if member in self._members or member.provides & self._inherited:
            return True
        overrides = any(hasattr(unittest.TestCase(), name) for name in member.provides)
        used = member.provides & self.words or member.provides & self.names[member.file]
        return not member.provides or bool(used) or overrides or _is_implicit(member)

    def _follow(self, file: str, node: Import, alias: ast.alias) -> Iterator[_Need]:
        for source in self._sources(file, node, alias):
            is_module = isinstance(node, ast.Import) or PurePosixPath(source).stem == alias.name
            yield _Module(source, whole=is_module or alias.name == "*")
            if alias.name == "*":
                self._starred[file].add(source)
                yield from (_Global(source, name) for name in self.names[file])
            if isinstance(node, ast.ImportFrom):
                yield _Global(source, alias.name)

    def _sources(self, file: str, node: Import, alias: ast.alias) -> list[str]:
        """The grader's own modules that an import reads."""
        dotted = [alias.name]
        if isinstance(node, ast.ImportFrom):
            dotted = [node.module or "", f"{node.module or ''}.{alias.name}"]
        candidates = [
            (folder / f"{name.strip('.').replace('.', '/')}{ending}").as_posix()
            for folder in PurePosixPath(file).parents
            for name in filter(None, dotted)
            for ending in (".py", "/__init__.py")
        ]
        return [candidate for candidate in candidates if candidate in self._modules]


def _is_implicit(statement: GraderStatement) -> bool:
    """Whether pytest or unittest uses the statement although no test names it."""
    hook = any(name.startswith(_HOOKS) for name in statement.provides)
    return hook or "autouse=True" in statement.decorators


def _fixture_names(statement: GraderStatement) -> list[str]:
    """The `x` of `@pytest.fixture(name="x")`."""
    return re.findall(r"name='(\w+)'", statement.decorators)
