"""Examples as the text of an ordinary pytest file."""

import ast
import copy
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bareme.source_text.examples.nodes import InModule, contains, read_by
from bareme.source_text.examples.selection import Example, SlicedScript
from bareme.source_text.examples.solution import BUILTINS, Solution
from bareme.source_text.examples.steps import Step
from bareme.source_text.reachability import bound_by, global_names
from bareme.source_text.syntax import Function, declared_global

_STUDENT = "student_code"
_LONG_DATA = 200
_WIDTH = 100


@dataclass
class Writer:
    """Writes the test files of one script.

    With `shares_globals`, the script ran in the solution's own namespace, as in a notebook.
    Assigning to one of its globals must then reach the student's module.
    """

    script: SlicedScript
    solution: Solution
    shares_globals: bool = False

    def test_file(self, examples: Sequence[Example]) -> str:
        common = self._common_steps(examples)
        tests = [self._test(example, common) for example in examples if not example.check.test_name]
        kept = _kept_tests(example for example in examples if example.check.test_name)
        body = [*(step.text for step in common), *tests, *kept]
        imports = "\n".join(self._imports(Step("\n".join(body))))
        return "\n\n\n".join(filter(None, [imports, *body])) + "\n"

    def _common_steps(self, examples: Iterable[Example]) -> list[Step]:
        """What stands at the top of the file: helpers, long data that nothing changes, and all
        that a test which is kept whole needs."""
        common: dict[Step, None] = {}
        for example in examples:
            local: set[str] = set()
            for step in example.set_up:
                if example.check.test_name or (not step.reads & local and self._is_fixed(step)):
                    common[step] = None
                else:
                    local |= step.binds
        return list(common)

    def _is_fixed(self, step: Step) -> bool:
        if not step.binds or step.binds & (self.script.changed | self._shared_globals):
            return False
        if any(name.lower().startswith("test") for name in step.binds):
            return False  # at the top of the file, pytest would take it for a test
        if step.is_definition:
            return not contains(step.tree, ast.Global)
        statement = step.tree.body[0]
        is_data = isinstance(statement, ast.Assign) and not self.solution.named(statement.value)
        return is_data and len(step.text) > _LONG_DATA

    @cached_property
    def _shared_globals(self) -> set[str]:
        """The globals that the solution's functions use."""
        if not self.shares_globals:
            return set()
        return read_by(self.solution.definitions.values()) - BUILTINS

    def _test(self, example: Example, common: Sequence[Step]) -> str:
        texts = [step.text for step in example.steps if step not in common]
        if example.is_asked_twice:
            texts += ["# Once more, since that must not change the object.", example.check.text]
        whole = Step("\n".join(texts))
        rebound = whole.binds & whole.reads
        remote = whole.binds & self._shared_globals
        if self.shares_globals:
            remote |= rebound & self.solution.home.keys()
        at_the_top = set().union(*(step.binds for step in (*self.script.imports, *common)))
        global_ = ((rebound & at_the_top) | declared_global(whole.tree)) - remote
        lines = [_docstring(example.title)] if example.title else []
        if global_:
            lines.append(f"global {', '.join(sorted(global_))}")
        lines.append(
            ast.unparse(InModule(_STUDENT, remote).visit(whole.tree)) if remote else whole.text
        )
        fixtures = "capsys" if "capsys" in whole.reads else ""
        return f"def {example.name}({fixtures}):\n" + textwrap.indent("\n".join(lines), "    ")

    def _imports(self, body: Step) -> Iterator[str]:
        """The script's imports that the body uses, then those that give the solution's names."""
        wanted = global_names(body.tree)
        missing = wanted - body.binds
        own = missing & self.solution.home.keys() if self.shares_globals else set()
        known = own.union(BUILTINS, [_STUDENT], *(step.binds for step in self.script.imports))
        texts = []
        for step in self.script.imports:
            texts += _needed_import(step, wanted - own, has_unknown=bool(missing - known))
            missing -= step.binds - own
        yield from dict.fromkeys(texts)
        for module in self.solution.modules:
            names = sorted(name for name in missing if self.solution.home.get(name) == module)
            if texts and names:
                yield ""
            if _STUDENT in missing and self.shares_globals:
                missing.remove(_STUDENT)
                yield f"import {module} as {_STUDENT}"
            if names:
                yield _import_from(module, names)


def _needed_import(step: Step, wanted: set[str], has_unknown: bool) -> list[str]:
    node = copy.copy(step.tree.body[0])
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return [step.text]
    node.names = [a for a in node.names if bound_by(a) in wanted or (a.name == "*" and has_unknown)]
    return [ast.unparse(node)] if node.names else []


def _import_from(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"from {module} import (", *(f"    {name}," for name in names), ")"])


def _docstring(title: str) -> str:
    is_plain = title.isprintable() and "\\" not in title and '"""' not in title
    return f'"""{title}"""' if is_plain and not title.endswith('"') else repr(title)


def _kept_tests(examples: Iterable[Example]) -> Iterator[str]:
    """The tests that the teacher wrote as such. Those of one class are together again."""
    classes: dict[str, ast.ClassDef] = {}
    for example in examples:
        node = copy.deepcopy(example.check.tree.body[0])
        if isinstance(node, Function):
            yield example.check.text.replace(f"def {node.name}", f"def {example.name}", 1)
        elif isinstance(node, ast.ClassDef) and isinstance(method := node.body[-1], Function):
            method.name = example.name
            if classes.setdefault(node.name, node) is not node:
                classes[node.name].body.append(method)
    yield from map(ast.unparse, classes.values())
