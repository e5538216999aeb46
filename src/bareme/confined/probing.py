"""In the reference's process: trying the calls from which checks are derived."""

import ast
import contextlib
import io
import itertools
import random
import time
from collections.abc import Iterator
from typing import Any

from bareme.check_runtime.tolerance import about, any_order
from bareme.confined.drawing.sheet import ACTIONS, blank_sheet
from bareme.confined.modules import Modules
from bareme.confined.stepping import MOST_STEPS, SCRIPT, Stepper, TooLong, in_short
from bareme.protocol.literals import literal
from bareme.protocol.observation import RESULT, TOO_LONG, CallObservation, View, Ways
from bareme.protocol.values import NotPlain

_MOST_VIEWS, _MOST_DEPTH, _MOST_DRAINED, _MOST_ITEMS = 24, 5, 4, 200


class _Run:
    """Runs derived code with the names of a module, and keeps what it prints."""

    def __init__(self, modules: Modules, names: dict[str, Any], patience: int) -> None:
        self.stepper = Stepper(modules.by_path, MOST_STEPS * patience)
        self._screen = io.StringIO()
        helpers = {"about": about, "any_order": any_order, "printed": lambda _: self.printed()}
        self.names = {"Turtle": ACTIONS["new_turtle"]} | names | helpers | {"capsys": None}

    def execute(self, script: str) -> None:
        self.evaluate(script, "exec")

    def evaluate(self, source: str, mode: str = "eval") -> Any:
        with contextlib.redirect_stdout(self._screen), self.stepper.following():
            return eval(compile(source, SCRIPT, mode), self.names)

    def printed(self) -> str:
        """What was printed since the last time, as a derived test's `printed` gives it."""
        text = self._screen.getvalue()
        self._screen.seek(0)
        self._screen.truncate()
        return "\n".join(line.rstrip() for line in text.rstrip().split("\n"))


def _no_sleep(_seconds: float) -> None:
    raise TooLong


def _names_of(modules: Modules, module: str) -> dict[str, Any]:
    time.sleep = _no_sleep  # type: ignore[assignment]
    return vars(modules.load(module))


def observe(
    modules: Modules, module: str, set_up: str, call: str, watched: Any, ways: Any, patience: int
) -> tuple[Any, ...]:
    """Tries one call, and gives a `CallObservation`. `patience` multiplies the limit on steps."""
    run = _Run(modules, _names_of(modules, module), patience)
    random.seed(0)
    chance = random.getstate()
    try:
        run.execute(set_up)
        run.printed()
        run.stepper.pairs.clear()
        before = {name: _state(run.names[name]) for name in watched}
        with blank_sheet() as sheet:
            run.names[RESULT] = run.evaluate(call)
        printed, steps = run.printed(), tuple(sorted(run.stepper.pairs))
        changed = tuple(name for name in watched if _state(run.names[name]) != before[name])
        result = _views(run, RESULT, Ways(*ways))
        after = {name: _views(run, name, Ways(*ways)) for name in watched}
    except TooLong:
        return (TOO_LONG,)
    except (Exception, SystemExit) as error:
        return (in_short(error),)
    uses_chance = random.getstate() != chance
    figure: list[object] = [point for mark in sheet.drawing.marks for point in mark.points]
    figure += sheet.drawing.digests * 2  # each is worth a line's two points
    drawn = str(hash(tuple(figure))) if figure else "", len(figure)
    return tuple(CallObservation("", result, printed, after, changed, steps, uses_chance, *drawn))


def failing(
    modules: Modules, module: str, version: str, scripts: Any, seed: int, most: int, patience: int
) -> list[int]:
    """The ranks of the first scripts that fail. `version` is another text for the module."""
    names = _names_of(modules, module)
    if version:
        definitions = (ast.FunctionDef, ast.ClassDef)
        body = [node for node in ast.parse(version).body if isinstance(node, definitions)]
        names = dict(names)
        exec(compile(ast.Module([*body], []), SCRIPT, "exec"), names)
    random.seed(seed)

    def fails(script: str) -> bool:
        try:
            _Run(modules, names, patience).execute(script)
        except (Exception, SystemExit, TooLong):
            return True
        return False

    return list(itertools.islice((n for n, script in enumerate(scripts) if fails(script)), most))


def _state(value: Any) -> bytes:
    """A snapshot of the value, which differs once anything that it holds has changed."""
    import pickle

    with contextlib.suppress(NotPlain, RecursionError):
        return literal(value).encode(errors="replace")
    try:
        return pickle.dumps(value)
    except Exception:
        return b""


def _views(run: _Run, expression: str, ways: Ways) -> tuple[View, ...]:
    views = _views_of(run, expression, run.evaluate(expression), ways, _MOST_DEPTH)
    return tuple(itertools.islice(views, _MOST_VIEWS))


def _views_of(run: _Run, expression: str, value: Any, ways: Ways, depth: int) -> Iterator[View]:
    """The expressions through which a test can look at a value, each with its result."""
    if hasattr(value, "tolist"):  # numpy's arrays and numbers
        expression += ".tolist()" if getattr(value, "ndim", 1) else ""
        value = value.tolist()
    elif isinstance(value, Iterator | range | type({}.keys()) | type({}.values())):
        run.names["_items"] = itertools.islice(value, _MOST_ITEMS + 1)
        expression, value = f"list({expression})", run.evaluate("[*_items]")
        if len(value) > _MOST_ITEMS:
            return
    try:
        yield expression, literal(value)
        return
    except (NotPlain, RecursionError):
        if not depth:
            return
    if isinstance(value, list | tuple):
        yield f"len({expression})", str(len(value))
        for rank, item in enumerate(value):
            yield from _views_of(run, f"{expression}[{rank}]", item, ways, depth - 1)
    elif hasattr(value, "__dict__") and not callable(value):
        yield from _views_of_object(run, expression, value, ways, depth - 1)


def _views_of_object(
    run: _Run, expression: str, value: Any, ways: Ways, depth: int
) -> Iterator[View]:
    """Looks at an object through its attributes, and its methods if some attributes are private.

    Failing that, it is compared with an equal object, or by its text.
    """
    visible = [name for name in vars(value) if name in ways.attributes]
    views = [
        view
        for name in visible
        for view in _views_of(run, f"{expression}.{name}", getattr(value, name), ways, depth)
    ]
    if len(visible) < len(vars(value)):
        views += _read(run, expression, value, ways)
    defined = {name for ancestor in type(value).__mro__[:-1] for name in vars(ancestor)}
    if not views and "__eq__" in defined:
        with contextlib.suppress(Exception):  # it may not be made from its attributes
            twin = f"{type(value).__name__}({', '.join(map(literal, vars(value).values()))})"
            views += [(expression, twin)] if run.evaluate(f"{expression} == {twin}") else []
    if not views and defined & {"__str__", "__repr__"}:
        views.append((f"str({expression})", repr(run.evaluate(f"str({expression})"))))
    yield from views


def _read(run: _Run, expression: str, value: Any, ways: Ways) -> Iterator[View]:
    for pattern in (*ways.readers, *ways.drains * _MOST_DRAINED):
        before, reading = _state(value), pattern.format(expression)
        with contextlib.suppress(Exception):  # a method of another class, or nothing left to take
            text = literal(run.evaluate(reading))
            has_changed = _state(value) != before
            if has_changed or (text != "None" and pattern in ways.readers):
                yield reading, text
