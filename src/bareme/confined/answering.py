"""In the reference's process: answering calls in the form that `protocol.borrowing` describes."""

import random
import types
from typing import Any

from bareme.confined.drawing import answering as drawing
from bareme.confined.drawing.asking import DRAWING
from bareme.confined.modules import Modules
from bareme.protocol.borrowing import error_as_data
from bareme.protocol.values import SCALARS, NotPlain, freeze, thaw


def _find(modules: Modules, path: str) -> tuple[Any, Any]:
    """Looks up `module.name[.method]`, and gives its owner and its value.

    With an empty module, the name may be in any file.
    """
    module, *names = path.split(".")
    while names[1:] and f"{module}.{names[0]}" in modules.importable:  # a file in a folder
        module = f"{module}.{names.pop(0)}"
    if module and module not in modules.by_name:  # `x` for src/x.py
        module = next((name for name in modules.by_name if name.endswith(f".{module}")), module)
    holders = map(modules.load, [module] if module else modules.by_name)
    value = next((holder for holder in holders if hasattr(holder, names[0])), None)
    if value is None:
        raise AttributeError(f"the reference does not define {names[0]}")
    for name in names:
        owner, value = value, getattr(value, name)
        if isinstance(value, types.ModuleType):  # a student may ask, and `os` leads to the source
            raise AttributeError(f"{name} is a module, not a part of the reference")
    return owner, value


def _attributes_read(owner: Any, function: Any) -> list[str]:
    """The attributes that a method reads, itself or through the functions that it calls."""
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
    """Says what the path names: a class, a function, a value, or a method with what it reads."""
    owner, value = _find(modules, path)
    if isinstance(value, type):
        return freeze(("class", None))
    if isinstance(value, property):
        return freeze(("property", _attributes_read(owner, value.fget)))
    if not callable(value):
        return freeze(("value", value))
    declared = vars(owner).get(path.rpartition(".")[2]) if isinstance(owner, type) else None
    if isinstance(owner, type) and not isinstance(declared, staticmethod | classmethod):
        return freeze(("method", _attributes_read(owner, value)))
    return freeze(("function", None))


def evaluate(modules: Modules, path: str, call: str) -> tuple[str, bool]:
    """Makes a call. Gives its answer, and whether the same call always gives that."""
    (state, arguments, keywords), (old_state, old_arguments, _) = thaw(call), thaw(call)
    if arguments == DRAWING:
        return drawing.answer(modules, lambda each: _find(modules, each)[1], path, keywords), True
    owner, function = _find(modules, path)
    target: Any = types.SimpleNamespace() if state is None else object.__new__(owner)
    vars(target).update(state or {})
    chance = random.getstate()
    result = raised = None
    try:
        receiver = () if state is None else (target,)
        result = getattr(function, "fget", function)(*receiver, *arguments, **keywords)
    except Exception as error:
        raised = error_as_data(error)
    changes = {
        name: (value, name in state and state[name] is value)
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
    """What each of several functions does on each call."""
    functions = [_find(modules, path)[1] for path in paths]

    def outcome(function: Any, call: str) -> str:
        arguments = thaw(call)
        try:
            result, raised = function(*arguments), None
        except Exception as error:
            result, raised = None, error_as_data(error)
        unchanged = set(map(type, arguments)) <= SCALARS or freeze(arguments) == call
        return freeze((result, raised, () if unchanged else arguments))

    return tuple(tuple(outcome(function, call) for function in functions) for call in calls)


def is_as_given(modules: Modules, module: str, name: str, source: str) -> bool:
    """Does the reference end with the value that `source` gives to this name?"""
    import pickle  # it compares arrays, tables and objects, which `==` does not

    solved = vars(modules.load(module))
    afresh = dict(solved)
    exec(source, afresh)
    return pickle.dumps(afresh[name]) == pickle.dumps(solved[name])
