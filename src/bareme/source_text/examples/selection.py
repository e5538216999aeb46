"""The set-up that each example needs, so that it runs alone as it did in its script."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from bareme.source_text.examples.nodes import root_of
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step, is_constant
from bareme.source_text.syntax import called_name, nodes_of

_RANDOM = "<random>"
_KNOWN_LIBRARIES = {"<math>", "<collections>", "<typing>", "<dataclasses>", "<__future__>"}
_SHARED_STATE = {
    **dict.fromkeys(("open", "os", "pathlib", "shutil", "sqlite3"), "<files>"),
    **dict.fromkeys(("input", "builtins", "sys"), "<keyboard>"),
}


@dataclass(eq=False)
class Example:
    """A check, and the earlier steps that it needs. `name` is that of its test function.

    One that `is_asked_twice` queries an object that the script goes on to use. The later examples
    leave that query out of their set-up, so only its own can show that it changes nothing.
    """

    check: Step
    set_up: list[Step]
    name: str = ""
    title: str = ""
    is_asked_twice: bool = False

    @property
    def steps(self) -> list[Step]:
        return [*self.set_up, self.check]


@dataclass
class SlicedScript:
    """A script as examples that each run alone. `changed` names the variables whose object a step
    may change, or that are bound twice."""

    imports: list[Step]
    examples: list[Example]
    changed: set[str]


@dataclass
class _Variable:
    """The past of one variable.

    Its `steps` gave it its value. `watchers` passed it to code that should leave it as it is, and
    `queries` called such a method of it. Variables that may hold parts of one object have the same
    `family`.
    """

    steps: set[Step]
    is_mutable: bool = True
    is_iterator: bool = False
    is_from_solution: bool = False
    watchers: set[Step] = field(default_factory=set)
    queries: set[Step] = field(default_factory=set)
    family: list["_Variable"] = field(default_factory=list)


def select(steps: Sequence[Step], solution: Solution) -> SlicedScript:
    """Gives each check of the script the set-up that it needs.

    An earlier check is part of that only if it changes something that matters, so that a student's
    mistake in one example does not spread to the next.
    """
    history = _History([step for step in steps if step.is_import], solution)
    order = {step: rank for rank, step in enumerate(steps)}
    examples: list[Example] = []
    for step in steps:
        if step.is_import:
            continue
        history.enter(step.owner)
        needed = history.needed_by(step)
        if step.is_check:
            wanted = needed | history.change_to_a_sibling(step, needed)
            set_up = [earlier.as_set_up for earlier in sorted(wanted, key=order.__getitem__)]
            examples.append(Example(step, [part for part in set_up if part.text != "pass"]))
        if not (step.test_name or step.is_trial):
            history.record(step, needed | {step})
    for example in examples:
        example.is_asked_twice = example.check in history.harmless_queries
    return SlicedScript(history.imports, examples, history.changed)


class _History:
    """What each variable owes to the steps so far."""

    def __init__(self, imports: list[Step], solution: Solution) -> None:
        self.imports, self._solution = imports, solution
        self.changed: set[str] = set()
        self.harmless_queries: set[Step] = set()  # the script counts on these to change nothing
        self._variables: dict[str, _Variable] = {}
        self._previous: Step | None = None
        self._last_change: set[Step] = set()
        self._owner, self._hiding = "", set[str]()
        self._data = solution.home.keys() - solution.definitions.keys()
        trees = [*solution.modules.values(), *(step.tree for step in imports)]
        self._outside = _outside_state(trees, solution.modules)

    def enter(self, owner: str) -> None:
        """Moves on to the steps of another docstring. The variables of the last one no longer hide
        the definitions of their names."""
        if owner != self._owner:
            for name in self._hiding:
                self._variables.pop(name, None)
            self._owner, self._hiding = owner, set()

    def needed_by(self, step: Step) -> set[Step]:
        variables = self._read_by(step).values()
        needed = set().union(*(variable.steps for variable in variables))
        if step.is_check and not self._solution.is_called_by(step.tree):
            # As in `assert numbers == [3, 1, 2]`: did the calls so far leave it alone?
            needed = needed.union(*(variable.watchers for variable in variables))
        return needed

    def change_to_a_sibling(self, check: Step, needed: set[Step]) -> set[Step]:
        """The steps that have just changed another object from the same maker.

        In `a = Stack(); b = Stack(); a.push(1); assert b.size() == 0`, the solution does not need
        the push, but the example is there for the students whose stacks share one list.
        """
        steps = self._last_change
        would_tell = not check.hidden and any(step.hidden for step in steps)
        if not steps or would_tell or check.is_trial or check.test_name:
            return set()
        return steps if self._named_in(steps) <= self._named_in({check, *needed}) else set()

    def _named_in(self, steps: Iterable[Step]) -> set[str]:
        return {name for step in steps for name in self._solution.named(step.tree)}

    def record(self, step: Step, state: set[Step]) -> None:
        """Notes what the step does to the variables. `state` is the step with all that it needs."""
        previous, self._previous, self._last_change = self._previous, step, set()
        if step.is_definition:
            self._bind(step, _Variable(state, is_mutable=False))
            return
        for name in step.reads & self._data:
            self._variables.setdefault(name, _Variable(set()))
        acted_on = self._acted_on(step)
        for name in acted_on:
            self._variables.setdefault(name, _Variable(set())).is_mutable = True
        within_reach = step.reads | acted_on | {_RANDOM}
        read = self._read_by(step).items()
        mutable = {name: v for name, v in read if v.is_mutable and name in within_reach}
        family = _join(mutable.values())
        self.harmless_queries.update(*(variable.queries for variable in mutable.values()))
        if acted_on or self._changes(step, mutable):
            self.changed |= mutable.keys()
            if not step.is_check and any(each.is_from_solution for each in mutable.values()):
                self._last_change = state
            for variable in family:
                variable.steps |= state
        elif self._solution.is_called_by(step.tree):
            if mutable and previous and previous.text == step.text:
                self.harmless_queries.add(previous)
            is_a_query = self._is_a_query(step, state)
            for variable in mutable.values():
                variable.watchers |= state
                if is_a_query:
                    variable.queries.add(step)
        if step.binds:
            is_mutable = not all(map(is_constant, step.tree.body))
            is_iterator = self._solution.may_give_an_iterator(step.tree)
            is_from_solution = bool(self._solution.named(step.tree))
            bound = _Variable(set(state), is_mutable, is_iterator, is_from_solution)
            _join([bound, *family] if bound.is_mutable else [bound])
            self._bind(step, bound)

    def _is_a_query(self, step: Step, state: set[Step]) -> bool:
        """Whether the step calls a method that would surely give the same answer again. What a
        library does, such as `queue.Queue.get`, cannot be read in the solution."""
        names = set().union(*(self._solution.globals_read(each.tree) for each in state))
        is_known = self._libraries(names) <= _KNOWN_LIBRARIES
        return is_known and not step.binds and self._solution.has_a_method_in(step.tree)

    def _libraries(self, names: set[str]) -> set[str]:
        return {self._outside[name] for name in names & self._outside.keys()}

    def _bind(self, step: Step, variable: _Variable) -> None:
        if step.owner:
            self._hiding |= step.binds & self._solution.definitions.keys()
        self.changed |= step.binds & self._variables.keys()
        self._variables |= dict.fromkeys(step.binds, variable)

    def _read_by(self, step: Step) -> dict[str, _Variable]:
        names = step.reads | self._solution.globals_read(step.tree)
        if step.test_name:  # its parameters are fixtures
            names |= {node.arg for node in nodes_of(ast.arg, step.tree)}
        names |= self._libraries(names)
        return {name: self._variables[name] for name in names & self._variables.keys()}

    def _acted_on(self, step: Step) -> set[str]:
        """What the step sets outside the script's variables: a seed, a file, a class's value."""
        solution = self._solution
        if step.is_check:
            return solution.globals_changed(step.tree)
        roots, classes = set(), set()
        for node in ast.walk(step.tree):
            match node:
                case ast.Expr(ast.Call() as call) if called_name(call) != "print":
                    roots |= {root_of(call), *(solution.globals_read(call) & self._outside.keys())}
                case ast.Attribute(ast.Name(name), ctx=ast.Store()) if name in solution.definitions:
                    classes.add(name)
                case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                    roots.add(root_of(node))
                case ast.Call(ast.Name("open")):
                    roots.add("open")
        modules = roots.intersection(solution.modules)
        return modules | classes | self._libraries(roots) | solution.globals_changed(step.tree)

    def _changes(self, step: Step, mutable: dict[str, _Variable]) -> bool:
        if any(variable.is_iterator for variable in mutable.values()):
            return True
        if _RANDOM in mutable:  # each draw moves a seeded generator on
            return True
        for node in ast.walk(step.tree):
            match node:
                case ast.Call(ast.Name(name)) if name in mutable:
                    return True  # a closure, or an object that can be called
                case ast.Expr(ast.Call() as call) if not step.is_check:
                    if called_name(call) != "print":
                        return True  # why else would its result be dropped?
                case ast.AugAssign(ast.Name(name)) if name in mutable:
                    return True
        return self._solution.may_change(step.tree)


def _outside_state(trees: Iterable[ast.Module], own: Iterable[str]) -> dict[str, str]:
    """For each imported name, a variable that stands for the state of its library."""
    libraries = {"open": "open", "input": "input"}
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                library = getattr(node, "module", None) or alias.name
                libraries[alias.asname or alias.name.partition(".")[0]] = library
    return {
        name: _SHARED_STATE.get(top, f"<{top}>")
        for name, library in libraries.items()
        if library not in own and (top := library.partition(".")[0])
    }


def _join(variables: Iterable[_Variable]) -> list[_Variable]:
    members = {id(v): v for variable in variables for v in (variable, *variable.family)}
    family = list(members.values())
    for variable in family:
        variable.family = family
    return family
