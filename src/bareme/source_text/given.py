"""The data and code that a template gives, and putting them back in a student's file."""

import ast
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from bareme.model.recording import GivenName
from bareme.source_text.dependencies import names_set
from bareme.source_text.examples.drawings import turtle_names
from bareme.source_text.examples.nodes import bound_in, read_by
from bareme.source_text.imports import with_single_imports
from bareme.source_text.reachability import bound_names, global_names, reach
from bareme.source_text.stubs import fingerprint, functions_in, is_same_code, is_stub
from bareme.source_text.syntax import Function, Import, is_main_block, parse, preamble


class _TopLevel:
    """A file's statements, without those that only try the code out.

    `bound` holds all of its names, and `code` those of its functions, classes and imports. `makers`
    gives the statements that set or change each name.
    """

    def __init__(self, tree: ast.Module) -> None:
        self.statements = [s for s in with_single_imports(tree.body) if not _is_trial(s)]
        self.bound = bound_in(self.statements)
        self.code = bound_in(filter(_is_code, self.statements))
        self.makers: dict[str, list[ast.stmt]] = {}
        for statement in self.statements:
            for name in self._made_by(statement):
                self.makers.setdefault(name, []).append(statement)

    def _made_by(self, statement: ast.stmt) -> set[str]:
        """The names that a statement sets, or may change as `shuffle(deck)` does."""
        if _is_code(statement):
            return set(bound_names(statement))
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            return set(names_set(statement)) & self.bound
        return {*names_set(statement), *(global_names(statement) - self.code)} & self.bound

    def fingerprint(self, name: str) -> object:
        return fingerprint(self.makers.get(name, []))

    def needs(self, names: Collection[str]) -> set[str]:
        """These names, and those that their statements use, directly or not."""

        def used_by(name: str) -> set[str]:
            return {used for s in self.makers.get(name, ()) for used in self._taken_by(s)}

        return set(reach(names, used_by)) & self.bound

    def _taken_by(self, statement: ast.stmt) -> set[str]:
        """The names that a statement needs. The `f` and the `line` of a block that reads a file are
        left out, since students use those names too."""
        names = global_names(statement)
        if not isinstance(statement, ast.With | ast.For):
            return names
        plainly_bound = (s for s in self.statements if not isinstance(s, ast.With | ast.For))
        return names - set(bound_names(statement)).difference(*map(bound_names, plainly_bound))


def _is_code(statement: ast.stmt) -> bool:
    return isinstance(statement, Function | ast.ClassDef | Import)


def _is_trial(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.Expr(ast.Constant() | ast.Name() | ast.Call(ast.Name("print"))):
            return True
    return is_main_block(statement)


def find_given(
    file: str,
    template: ast.Module,
    reference: ast.Module,
    *,
    listed: Collection[str] | None,
    tested: Collection[str],
    asked: Collection[str],
) -> list[GivenName]:
    """What is given in one file, in the order that it must run.

    That is the `listed` names and what they need. With no list, it is what the template and the
    reference have alike and no question has `asked` for: the student may then keep their own
    version, unless the name is `tested`.
    """
    blank, solved = _TopLevel(template), _TopLevel(reference if reference.body else template)
    alike = {n for n in solved.bound if solved.fingerprint(n) == blank.fingerprint(n)} - {*asked}
    shared = set(map(fingerprint, blank.statements))
    work = [s for s in solved.statements if not _is_code(s) and fingerprint(s) not in shared]
    worked_on = solved.needs(read_by(work))
    if listed is None:
        filled = _filled_by_calls(solved, work)
        names = {name for name in alike - filled if solved.needs([name]) <= alike}
        names -= {name for name in names if _reads_input(solved, name)}
        imposed = solved.needs(names & {*tested}) - _may_hold_a_fix(blank, alike)
    else:
        imposed = names = {*listed, *(solved.needs(listed) & alike)}
    found = []
    for name in sorted(names - turtle_names(template)):  # students draw with what they like
        makers = solved.makers.get(name) or blank.makers.get(name, [])
        in_both = [node for node in makers if fingerprint(node) in shared]
        if any(name in bound_names(node) for node in in_both):
            makers = in_both  # the rest is the solution, which only uses it
        is_import = all(isinstance(node, Import) for node in makers)
        if makers and name != "*":
            entry = GivenName(
                file,
                name,
                "\n".join(map(ast.unparse, makers)),
                is_imposed=name in imposed and not is_import,
                is_tested=(name in tested and not is_import) or name in (listed or ()),
                is_worked_on=name in worked_on - solved.code,
            )
            found.append((0 if is_import else makers[-1].lineno, entry))
    return [entry for _line, entry in sorted(found, key=lambda pair: pair[0])]


def _filled_by_calls(solved: _TopLevel, work: list[ast.stmt]) -> set[str]:
    """The data that the solution may change from inside a function: `fill_the_table()`."""
    calls = (node for node in work if not isinstance(node, ast.Assign | ast.AnnAssign))
    return solved.needs(read_by(calls)) - solved.code


def _reads_input(solved: _TopLevel, name: str) -> bool:
    makers = (node for needed in solved.needs([name]) for node in solved.makers.get(needed, ()))
    return any("input" in global_names(node) for node in makers if not _is_code(node))


def _may_hold_a_fix(blank: _TopLevel, alike: set[str]) -> set[str]:
    """The names that code to repair uses. Its bug may be mended in such a constant or helper."""
    unfinished = (node for name in blank.code - alike for node in blank.makers[name])
    real = (function for function in functions_in(unfinished) if not is_stub(function.body))
    return blank.needs(read_by(real))


class Restored(NamedTuple):
    """A given name that was put back. `line` is where the student changed it, or None if they
    deleted it."""

    name: str
    line: int | None


Insertion = tuple[int, str]
"""How many of the student's top-level statements come first, and the teacher's code to run."""


def restore(tree: ast.Module, given: Sequence[GivenName]) -> tuple[list[Insertion], list[Restored]]:
    """What to add to the student's file, in order, and what to tell them."""
    if not given:
        return [], []
    own = [node for node in tree.body if not is_main_block(node)]
    bound = bound_in(own)
    replacing: dict[ast.stmt, list[GivenName]] = {}
    at_the_end, restored = [], []
    for entry in (entry for entry in given if entry.is_imposed and entry.name in bound):
        teachers = parse(entry.source).body
        setters = [node for node in own if entry.name in _set_by(node)]
        first = next(node for node in setters if entry.name in bound_names(node))
        unknown = [node for node in setters if not any(_keeps(node, kept) for kept in teachers)]
        is_altered = not all(any(_keeps(node, kept) for node in own) for kept in teachers)
        if is_altered:
            replacing.setdefault(first, []).append(entry)
        if not entry.is_worked_on and _may_change_later(
            own, first, entry.name, teachers, is_altered
        ):
            at_the_end.append(entry)
        if is_altered or (unknown and not entry.is_worked_on):
            restored.append(Restored(entry.name, (unknown or [first])[0].lineno))
    missing = _missing(tree, given, bound)
    restored += [Restored(entry.name, None) for entry in missing]
    if not (missing or replacing or at_the_end):
        return [], []
    at_the_end += [e for e in missing if e.is_imposed and is_data(e) and not e.is_worked_on]
    start = len(list(preamble(tree.body)))
    insertions = [(start, entry.source) for entry in missing]
    for position, node in enumerate(tree.body, 1):
        insertions += [(position, entry.source) for entry in replacing.get(node, [])]
    insertions += [(len(tree.body), entry.source) for entry in given if entry in at_the_end]
    return insertions, restored


def _set_by(statement: ast.stmt) -> set[str]:
    return set(bound_names(statement) if _is_code(statement) else names_set(statement))


def _keeps(own: ast.stmt, teachers: ast.stmt) -> bool:
    """Whether the student's statement is still the teacher's. A class may have gained methods."""
    if getattr(own, "name", None) != getattr(teachers, "name", None):
        return False
    if isinstance(own, ast.ClassDef) and isinstance(teachers, ast.ClassDef):
        members = bound_in(teachers.body)
        kept = [n for n in own.body if not isinstance(n, Function) or n.name in members]
        mine = [own.bases, own.decorator_list, kept]
        theirs = [teachers.bases, teachers.decorator_list, teachers.body]
        return is_same_code(mine, theirs)
    return is_same_code(own, teachers)


def _may_change_later(
    own: list[ast.stmt], first: ast.stmt, name: str, teachers: list[ast.stmt], is_altered: bool
) -> bool:
    """Whether one of the student's statements after `first` may change a given name.

    Data may also change when it is passed to a function, such as a sort that is tried out.
    """
    may_be_passed = not _is_code(teachers[0])
    for node in own[own.index(first) + 1 :]:
        is_passed = may_be_passed and not _is_code(node) and name in global_names(node)
        is_theirs = is_altered or not any(_keeps(node, kept) for kept in teachers)
        if is_theirs and (is_passed or name in _set_by(node)):
            return True
    return False


def _missing(tree: ast.Module, given: Sequence[GivenName], bound: set[str]) -> list[GivenName]:
    """The given names that the file lacks, and that the tests or some code use.

    An import that only the answer needs is part of the answer, unless `given` lists it.
    """
    absent = {entry.name: entry for entry in given if entry.name not in bound}
    if not absent:
        return []

    def used_by(entry: GivenName) -> Iterator[GivenName]:
        return (absent[name] for name in sorted(global_names(parse(entry.source)) & absent.keys()))

    named = global_names(tree)

    def is_wanted(entry: GivenName) -> bool:
        if _is_import(entry):
            return entry.is_tested and entry.name in named
        return entry.is_tested or entry.name in named

    wanted = list(filter(is_wanted, absent.values()))
    kept = [entry for entry in given if entry.is_imposed and entry.name in bound]
    needed = reach([*wanted, *kept], used_by)
    return [entry for entry in absent.values() if entry in needed]


def _is_import(entry: GivenName) -> bool:
    return isinstance(parse(entry.source).body[0], Import)


def is_data(entry: GivenName) -> bool:
    return not _is_code(parse(entry.source).body[0])
