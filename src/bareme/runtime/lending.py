"""Using the reference's code without holding it: calls go out as plain data and answers come back.

A call is (state, arguments, keywords), where `state` holds the attributes that a method reads. An
answer says what was returned or raised, and what changed. Both are text, so they can be recorded.
"""

import marshal
import random
import types
from collections.abc import Callable
from typing import Any

from bareme.runtime.modules import Modules, SetAside
from bareme.runtime.values import (
    MUTABLE,
    SCALARS,
    NotPlain,
    contents,
    fill,
    freeze,
    known_name,
    thaw,
)

Ask = Callable[[str, str], str]
"""From the dotted path of a function and a call, to the answer."""


def _find(modules: Modules, path: str) -> tuple[Any, Any]:
    """The owner and the value of `module.name[.method]`; an empty module means any."""
    module, *names = path.split(".")
    holders = (modules.load(name) for name in ([module] if module else modules.files))
    value = next((holder for holder in holders if hasattr(holder, names[0])), None)
    if value is None:
        raise AttributeError(f"the reference does not define {names[0]}")
    for name in names:
        owner, value = value, getattr(value, name)
    return owner, value


def _attributes_read(owner: Any, function: Any) -> list[str]:
    import dis

    read: set[str] = set()
    seen, todo = set(), [getattr(function, "__code__", None)]
    while todo:
        code = todo.pop()
        if not isinstance(code, types.CodeType) or code in seen:
            continue
        seen.add(code)
        steps = dis.get_instructions(code)
        read |= {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
        for name in code.co_names:
            called = getattr(owner, name, function.__globals__.get(name))
            todo.append(getattr(getattr(called, "fget", called), "__code__", None))
        todo += code.co_consts
    return sorted(name for name in read if not callable(getattr(owner, name, None)))


def describe(modules: Modules, path: str) -> str:
    """In the reference's process: a class, a function, a method and what it reads, or a value."""
    owner, value = _find(modules, path)
    if isinstance(value, type):
        return freeze(("class", None))
    if isinstance(value, property):
        return freeze(("property", _attributes_read(owner, value.fget)))
    if not callable(value):
        return freeze(("value", value))
    if isinstance(owner, type):
        is_method = not isinstance(vars(owner).get(path.split(".")[-1]), staticmethod | classmethod)
        if is_method:
            return freeze(("method", _attributes_read(owner, value)))
    return freeze(("function", None))


def _as_data(error: Exception) -> tuple[type, str]:
    return next(filter(known_name, type(error).__mro__)), str(error)


def evaluate(modules: Modules, path: str, call: str) -> tuple[str, bool]:
    """In the reference's process: the answer, and whether the same call always gives it."""
    owner, function = _find(modules, path)
    (state, arguments, keywords), (old_state, old_arguments, _) = thaw(call), thaw(call)
    target: Any = types.SimpleNamespace() if state is None else object.__new__(owner)
    vars(target).update(state or {})
    chance = random.getstate()
    result = raised = None
    try:
        receiver = () if state is None else (target,)
        result = getattr(function, "fget", function)(*receiver, *arguments, **keywords)
    except Exception as error:
        raised = _as_data(error)
    changes = {
        name: (value, state.get(name) is value)
        for name, value in vars(target).items()
        if name not in old_state or freeze(old_state[name]) != freeze(value)
    }
    changed_arguments = arguments if freeze(arguments) != freeze(old_arguments) else ()
    try:
        answer = freeze((result, raised, changes, changed_arguments))
    except NotPlain as error:
        raise TypeError(f"{path} makes a {error}, which is not plain data") from None
    return answer, chance == random.getstate()


def outcomes(modules: Modules, paths: Any, calls: Any) -> tuple[tuple[str, ...], ...]:
    """In the teacher's process: what each of several functions does on each call."""
    functions = [_find(modules, path)[1] for path in paths]

    def outcome(function: Any, call: str) -> str:
        arguments = thaw(call)
        try:
            result, raised = function(*arguments), None
        except Exception as error:
            result, raised = None, _as_data(error)
        unchanged = set(map(type, arguments)) <= SCALARS or freeze(arguments) == call
        return freeze((result, raised, () if unchanged else arguments))

    return tuple(tuple(outcome(function, call) for function in functions) for call in calls)


def call(ask: Ask, path: str, target: Any, reads: Any, arguments: Any, keywords: Any) -> Any:
    """Ask for a call's answer, and apply it here. `reads` is None for a plain function."""
    state = None
    if reads is not None:
        own = getattr(target, "__dict__", {})
        state = {name: own[name] for name in reads if name in own}
    result, raised, changes, changed = thaw(ask(path, freeze((state, arguments, keywords))))
    for name, (value, in_place) in changes.items():
        if not (in_place and _overwrite(getattr(target, name), value)):
            setattr(target, name, value)
    write_back(arguments, changed)
    if raised:
        raise raised[0](raised[1])
    return result


def write_back(arguments: Any, changed: Any) -> None:
    """Do to the arguments what the call did to their copies."""
    for argument, value in zip(arguments, changed, strict=False):
        _overwrite(argument, value)


def _overwrite(container: Any, value: Any) -> bool:
    kind = type(container)
    if kind in MUTABLE:
        fill(container, kind, contents(value, kind))
    return kind in MUTABLE


def install(module: types.ModuleType, lent: Any, link: Any) -> None:
    """In the student's process: replace their code by calls to the reference's."""
    for path, reads, own_code in lent:
        home, *classes, name = path.split(".")
        owner = getattr(module, classes[0], None) if classes else module
        if home == module.__name__ and isinstance(owner, type | types.ModuleType):
            own = _define(marshal.loads(own_code), module, name) if own_code else None
            stand_in: Any = _lent(link, path, reads, own)
            setattr(owner, name, staticmethod(stand_in) if classes and reads is None else stand_in)


def _define(code: types.CodeType, module: types.ModuleType, name: str) -> Any:
    names: dict[str, Any] = {}
    exec(code, vars(module), names)
    return names[name]


def _lent(link: Any, path: str, reads: Any, own: Any) -> Callable[..., Any]:
    def ask(path: str, call: str) -> str:
        return str(link.request("lent", path, call))

    def lent(*arguments: Any, **keywords: Any) -> Any:
        target, rest = (None, arguments) if reads is None else (arguments[0], arguments[1:])
        try:
            if own:  # the student's own lines may set up attributes that the reference has not
                call(ask, path, target, reads, rest, keywords)
                try:  # noqa: SIM105
                    own(*arguments, **keywords)
                except (Exception, SetAside):
                    pass
            return call(ask, path, target, reads, rest, keywords)
        except NotPlain as error:
            return link.request("unlendable", path, str(error))

    lent.__name__ = path.rpartition(".")[2]
    return lent
