"""The data and code that a template gives, and putting them back in a student's file."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from bareme.model.recording import GivenName
from bareme.source_text.dependencies import names_changed, names_set
from bareme.source_text.examples.drawings import turtle_names
from bareme.source_text.examples.nodes import bound_in, read_by
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step, is_constant
from bareme.source_text.imports import with_single_imports
from bareme.source_text.reachability import bound_names, global_names, reach, reach_by_name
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
        self.code = bound_in(node for node in self.statements if _is_code(node))
        self._taken_by = cache(self._names_taken_by)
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

    def keep_linked_data_whole(self, given: list[ast.stmt], work: list[ast.stmt]) -> None:
        """Gives each piece of data all the `given` statements that build it.

        After `a = Node(1); b = Node(2); a.next = b`, neither name can be put back without the
        other, so both have the three statements. That is not done for several names if the
        solution's `work` may change one, since putting back another would undo it.
        """
        code = Solution({"": ast.Module(self.statements, [])})
        classes = {node.name for node in self.statements if isinstance(node, ast.ClassDef)}
        constants = bound_in(node for node in self.statements if is_constant(node))

        def data_in(node: ast.stmt) -> set[str]:
            names = self._taken_by(node) | code.globals_changed(node)
            return (names & self.bound) - self.code - constants

        def changed_by(statements: list[ast.stmt]) -> set[str]:
            return set().union(*map(data_in, filter(code.may_change, statements)))

        changed, changed_by_work = changed_by(given), changed_by(work)
        made = bound_in(node for node in given if classes & global_names(node))
        links = {}
        for node in given:
            if code.may_change(node) or changed & bound_in([node]):
                links[node] = data_in(node)
            elif classes & global_names(node):  # `a = Node(1, b)` holds `b` itself
                links[node] = data_in(node) & made
        left = set().union(*links.values())
        while left:
            group = set(reach([left.pop()], partial(_linked_to, links.values())))
            left -= group
            if len(group) == 1 or group.isdisjoint(changed_by_work):
                found = {node for node, names in links.items() if names & group}
                found.update(*(self.makers.get(name, ()) for name in group))
                for name in group:
                    self.makers[name] = [node for node in self.statements if node in found]

    def fingerprint(self, name: str) -> object:
        return fingerprint(self.makers.get(name, []))

    def needs(self, names: Collection[str]) -> set[str]:
        """These names, and those that their statements use, directly or not."""
        starts = (node for name in names for node in self.makers.get(name, ()))
        statements = reach_by_name(starts, self.makers, self._taken_by)
        return set(names).union(*map(self._taken_by, statements)) & self.bound

    def _names_taken_by(self, statement: ast.stmt) -> set[str]:
        """The names that a statement needs. The `f` and the `line` of a block that reads a file are
        left out, since students use those names too."""
        names = global_names(statement)
        if not isinstance(statement, ast.With | ast.For):
            return names
        plainly_bound = (s for s in self.statements if not isinstance(s, ast.With | ast.For))
        return names - set(bound_names(statement)).difference(*map(bound_names, plainly_bound))


def _linked_to(links: Iterable[set[str]], name: str) -> Iterator[str]:
    return (other for names in links if name in names for other in names)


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
    script = [node for node in solved.statements if not _is_code(node)]
    work = [node for node in script if fingerprint(node) not in shared]
    unsure = {name for name in solved.bound if not solved.needs([name]) <= alike}
    given = [node for node in script if node not in work and unsure.isdisjoint(global_names(node))]
    solved.keep_linked_data_whole(given, work)
    # A statement of the template, such as `tree.left = answer()`, may call the solution too.
    filled_in = {name for node in script if node not in given for name in names_changed(node)}
    worked_on = solved.needs(read_by(work) | filled_in)
    if listed is None:
        names = alike - unsure - _filled_by_calls(solved, work)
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
    makers = {node for needed in solved.needs([name]) for node in solved.makers.get(needed, ())}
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
    replacing: dict[ast.stmt, list[str]] = {}
    at_the_end, restored = [], []
    compared = cache(partial(_Kept, own))  # linked names have the same source
    for entry in (entry for entry in given if entry.is_imposed and entry.name in bound):
        kept = compared(entry.source)
        setters = [node for node in own if entry.name in _set_by(node)]
        first = next(node for node in setters if entry.name in bound_names(node))
        later = own[own.index(first) + 1 :]
        unknown = [node for node in setters if node not in kept.copies]
        if kept.is_altered:
            replacing.setdefault(first, []).append(kept.source_before(later))
        theirs = (node for node in later if kept.is_altered or node not in kept.copies)
        if not entry.is_worked_on and _may_change(theirs, entry.name, kept.is_data):
            at_the_end.append(entry)
        if kept.is_altered or (unknown and not entry.is_worked_on):
            restored.append(Restored(entry.name, (unknown or [first])[0].lineno))
    missing = _missing(tree, given, bound)
    restored += [Restored(entry.name, None) for entry in missing]
    if not (missing or replacing or at_the_end):
        return [], []
    at_the_end += [e for e in missing if e.is_imposed and is_data(e) and not e.is_worked_on]
    start = len(list(preamble(tree.body)))
    insertions = [(start, entry.source) for entry in missing]
    for position, node in enumerate(tree.body, 1):
        insertions += [(position, source) for source in replacing.get(node, [])]
    insertions += [(len(tree.body), entry.source) for entry in given if entry in at_the_end]
    return list(dict.fromkeys(insertions)), restored


class _Kept:
    """What a student's statements keep of the teacher's source. `copies` gives the teacher's
    statements that each of the student's still is."""

    def __init__(self, own: list[ast.stmt], source: str) -> None:
        self._teachers = parse(source).body
        found = ((node, [t for t in self._teachers if _keeps(node, t)]) for node in own)
        self.copies = {node: teachers for node, teachers in found if teachers}
        self.is_altered = set().union(*self.copies.values()) != set(self._teachers)
        self.is_data = not _is_code(self._teachers[0])

    def source_before(self, later: list[ast.stmt]) -> str:
        """The source, less its last statements if the student's `later` ones go on to run them."""
        to_come = {teacher for node in later for teacher in self.copies.get(node, ())}
        statements = list(self._teachers)
        while len(statements) > 1 and statements[-1] in to_come:
            statements.pop()
        return "\n".join(map(ast.unparse, statements))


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


def _may_change(statements: Iterable[ast.stmt], name: str, is_data: bool) -> bool:
    """Whether one of the student's statements may change a given name.

    Data may also change when it is passed to a function, such as a sort that is tried out.
    """
    return any(
        name in _set_by(node) or (is_data and not _is_code(node) and name in global_names(node))
        for node in statements
    )


def _missing(tree: ast.Module, given: Sequence[GivenName], bound: set[str]) -> list[GivenName]:
    """The given names that the file lacks, and that the tests or some code use.

    An import that only the answer needs is part of the answer, unless `given` lists it.
    """
    absent = {entry.name: entry for entry in given if entry.name not in bound}
    if not absent:
        return []

    def used_by(entry: GivenName) -> Iterator[GivenName]:
        step = Step(entry.source)
        used = global_names(step.tree) - (step.binds - step.reads)
        return (absent[name] for name in sorted(used & absent.keys()))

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
