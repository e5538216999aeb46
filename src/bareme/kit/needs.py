"""Which statements of a grader's modules the public tests need."""

import ast
import re
import unittest
from collections.abc import Iterable
from pathlib import PurePosixPath

from bareme.kit.statements import Import, Statement, bound_by

# Names that pytest and unittest look for by themselves.
_HOOKS = ("pytest", "setup", "teardown", "setUp", "tearDown", "__")


class Needs:
    """Follows names from the tests, each given as (file, class..., function), to a fixed point.

    `files` are the modules needed, `kept` their statements, and `names` the globals used in each.
    """

    def __init__(self, modules: dict[str, list[Statement]], tests: Iterable[list[str]]) -> None:
        self._modules = modules
        self._tests = [test for test in tests if test[0] in modules]
        self._whole: set[str] = set()  # imported as `import helpers`
        self._members: set[Statement] = set()
        self._inherited: set[str] = set()
        self.files: set[str] = set()
        self.kept: set[Statement] = set()
        self.words: set[str] = set()
        self.names: dict[str, set[str]] = {file: set() for file in modules}
        for file, *path in self._tests:
            self._start_from(file, path)
        size = -1
        while size < (size := self._size()):
            for file in sorted(self.files):
                for statement in modules[file]:
                    if self._is_needed(statement):
                        self._keep(statement)

    def find(self, file: str, path: list[str]) -> list[Statement]:
        """The statements that define a test, outermost first, as far as the source shows them."""
        found, scope = [], self._modules[file]
        for name in path:
            named = [statement for statement in scope if name in statement.provides]
            if not named:
                break
            found.append(named[-1])
            scope = named[-1].members
        return found

    def _size(self) -> int:
        return len(self.kept) + sum(map(len, [self.files, self._whole, *self.names.values()]))

    def _start_from(self, file: str, path: list[str]) -> None:
        self._load(file)
        self.names[file].update(path[:1])
        found = self.find(file, path)
        self._members.update(found[1:])
        if len(found) < len(path):
            self._inherited.add(path[-1])

    def _load(self, file: str) -> None:
        self.files.add(file)
        for folder in PurePosixPath(file).parents:
            implicit = {(folder / name).as_posix() for name in ("conftest.py", "__init__.py")}
            self.files |= implicit & self._modules.keys()

    def _is_needed(self, statement: Statement) -> bool:
        node = statement.node
        if isinstance(node, Import):
            return True  # name by name: see `wants`
        if isinstance(node, ast.If) and "__name__" in statement.variables:
            return False
        if not statement.provides:  # a docstring, or a setting such as random.seed(0)
            return not isinstance(node, ast.Assert)
        if statement.provides & self.names[statement.file] or _is_implicit(statement):
            return True
        if "fixture" in statement.decorators:
            renamed = re.findall(r"name='(\w+)'", statement.decorators)
            return not self.words.isdisjoint([*statement.provides, *renamed])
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

    def _keep(self, statement: Statement) -> None:
        file, top = statement.file, statement.node
        self.kept.add(statement)
        self.names[file] |= statement.variables
        self.words |= statement.words
        for member in statement.members:
            if self._is_needed_member(member):
                self._keep(member)
        for node in [] if statement.members else ast.walk(top):
            if isinstance(node, Import):
                for alias in node.names:
                    if node is not top or self.wants(file, node, alias):
                        self._follow(file, node, alias)

    def _is_needed_member(self, member: Statement) -> bool:
        if member in self._members or member.provides & self._inherited:
            return True
        overrides = any(hasattr(unittest.TestCase(), name) for name in member.provides)
        used = member.provides & (self.words | self.names[member.file])
        return not member.provides or bool(used) or overrides or _is_implicit(member)

    def _follow(self, file: str, node: Import, alias: ast.alias) -> None:
        for source in self._sources(file, node, alias):
            self._load(source)
            if alias.name == "*":
                self.names[source] |= self.names[file]
                self._whole.add(source)
            elif isinstance(node, ast.Import) or PurePosixPath(source).stem == alias.name:
                self._whole.add(source)
            if isinstance(node, ast.ImportFrom):
                self.names[source].add(alias.name)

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


def _is_implicit(statement: Statement) -> bool:
    hook = any(name.startswith(_HOOKS) for name in statement.provides)
    return hook or "autouse=True" in statement.decorators
