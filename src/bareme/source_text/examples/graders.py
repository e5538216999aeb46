"""A grader's files of bare asserts or of doctests, as the pytest files that they stand for."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from bareme.model.exercise import Files
from bareme.model.paths import module_name
from bareme.source_text.examples.doctests import PROMPT, Doctests, docstrings, preamble
from bareme.source_text.examples.naming import subject_of, title_of
from bareme.source_text.examples.nodes import read_by
from bareme.source_text.examples.selection import select
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step, script_of, text_of
from bareme.source_text.examples.writing import Writer
from bareme.source_text.syntax import parse, parse_or_empty
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _

TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_DOCTEST_FILE = re.compile(r"test.*\.txt")
_HAS_TESTS = re.compile(r"^\s*(async\s+)?def\s+test|^class\s+(Test|.*TestCase)", re.MULTILINE)


class Converted(NamedTuple):
    """A grader's files once converted. `renamed` has the new name of each `.txt` file, and the
    files that are `replaying` repeat earlier steps in their tests."""

    files: Files
    renamed: dict[str, str]
    replaying: list[str]


def with_pytest_files(
    grader: Files, reference: Files, is_hidden: Callable[[str], bool]
) -> Converted:
    """The grader's files with those converted.

    A hidden test is not titled by its call, since students see titles. `is_hidden` gets
    `file::test`, with the file's name as the teacher knows it.
    """
    scripts = dict(_scripts(grader))
    if not scripts:
        return Converted(grader, {}, [])
    modules = {
        module_name(name): parse_or_empty(decode(data))
        for name, data in reference.items()
        if name.endswith(".py")
    }
    files = dict(grader)
    renamed: dict[str, str] = {}
    replaying = []
    for name, text in scripts.items():
        source, replays = _converted(name, text, modules, is_hidden)
        if source:
            del files[name]
            if not name.endswith(".py"):
                renamed[name] = _rename(name, files)
            files[renamed.get(name, name)] = source.encode()
            if replays:
                replaying.append(renamed.get(name, name))
    return Converted(dict(sorted(files.items())), renamed, replaying)


def _scripts(grader: Files) -> Iterator[tuple[str, str]]:
    """The files that may have examples and have no test. One that a test names is its data."""
    code = [data for name, data in grader.items() if name.endswith(".py")]
    for name, data in grader.items():
        base = PurePosixPath(name).name
        if TEST_FILE.fullmatch(base):
            if not _HAS_TESTS.search(text := decode(data)):
                yield name, text
        elif _DOCTEST_FILE.fullmatch(base) and b">>>" in data:
            is_data = any(base.encode() in source for source in code)
            if not is_data and PROMPT.search(text := decode(data)):
                yield name, text


def _rename(name: str, taken: Files) -> str:
    path = PurePosixPath(name)
    stem = "test_" + (re.sub(r"\W", "_", path.stem).removeprefix("test").strip("_") or "txt")
    while (new := path.with_name(f"{stem}.py").as_posix()) in taken:
        stem += "_txt"
    return new


def _converted(
    name: str, text: str, modules: Mapping[str, ast.Module], is_hidden: Callable[[str], bool]
) -> tuple[str, bool]:
    """The text, or nothing if the file has no example; and whether its tests repeat steps."""
    if name.endswith(".py"):
        try:
            tree = parse(text)
        except (SyntaxError, ValueError):
            return "", False  # pytest will say where
        sessions = [docstring for _owner, docstring in docstrings(tree)]
    else:
        tree, sessions = ast.Module([], []), [text]
    paths = [node for node in tree.body if _sets_the_path(node)]
    reader = Doctests(Solution(modules, tree.body), exact=True)
    doctests = [step for session in sessions for step in reader.steps(session)]
    body = [node for node in tree.body if node not in paths]
    steps = [*preamble(), *script_of(text, body, doctests=doctests)]
    if reader.unreadable:
        message = _("{file}: the example “{example}” is not Python.")
        raise UserError(message.format(file=name, example=reader.unreadable[0]))
    solution = Solution(modules, [node for step in steps for node in step.tree.body])
    script = select(steps, solution)
    if not script.examples:
        return "", False
    counts: Counter[str] = Counter()
    for example in script.examples:
        subject = subject_of(example, solution, list(solution.definitions)) or "example"
        counts[subject] += 1
        example.name = f"test_{subject}_{counts[subject]}"
        if not is_hidden(f"{name}::{example.name}"):
            example.title = title_of(example, solution)
    tests = Writer(script, solution).test_file(script.examples)
    replays = any(not step.is_definition for example in script.examples for step in example.set_up)
    return _path_setting(paths, script.imports, text) + tests, replays


def _sets_the_path(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and "sys.path" in ast.unparse(node)


def _path_setting(statements: list[ast.stmt], imports: list[Step], text: str) -> str:
    """The lines such as `sys.path.insert(…)`, which must run before the imports that they are
    for."""
    names = read_by(statements)
    lines = [step.text for step in imports if step.binds & names]
    return "".join(f"{line}\n" for line in (*lines, *(text_of(node, text) for node in statements)))
