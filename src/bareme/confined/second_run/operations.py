"""What one process does to its own objects when the other asks."""

import copy
import types
from collections.abc import Callable
from typing import Any

from bareme.protocol.special_methods import SPECIAL
from bareme.protocol.values import IMMUTABLE, MUTABLE, data_base

_CHANGES_A_CONTAINER = {"__setitem__", "__delitem__", "__iadd__", "__imul__", "__ior__", "__isub__"}
_METHODS = (types.FunctionType, types.MethodDescriptorType)
_OF_OBJECT = ("__repr__", "__str__")  # its others change no outline

Keywords = tuple[tuple[str, Any], ...]


def outline(cls: type) -> dict[str, Any]:
    """What the other side needs to build a stand-in for a class."""
    owners: dict[str, type] = dict.fromkeys(_OF_OBJECT, object)
    members = {name: vars(object)[name] for name in owners}
    for ancestor in reversed(cls.__mro__[:-1]):
        owners |= dict.fromkeys(vars(ancestor), ancestor)
        members |= vars(ancestor)
    base = data_base(cls)

    def is_forwarded(name: str) -> bool:
        owner = owners[name]
        if owner is object:
            return not base
        if owner in MUTABLE or owner in IMMUTABLE:
            return name in _CHANGES_A_CONTAINER or (name == "__getitem__" and base in MUTABLE)
        return owner.__module__ != "builtins" or not issubclass(owner, BaseException)

    special = [name for name in members if name in SPECIAL and is_forwarded(name)]
    return {
        "name": cls.__name__,
        "module": str(cls.__module__),
        "special": [name for name in special if members[name] is not None],
        "disabled": [name for name in special if members[name] is None],
        "methods": [name for name, member in members.items() if type(member) in _METHODS],
    }


def underlying(value: Any, base: Any) -> Any:
    """The plain value inside an instance of a subclass of an immutable type."""
    if base in (tuple, frozenset):
        return base(base.__iter__(value))
    return base.__getnewargs__(value)[0] if base is not complex else complex.__complex__(value)


def _call(function: Any, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
    return function(*arguments, **dict(keywords))


def _method(target: Any, name: str, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
    return getattr(target, name)(*arguments, **dict(keywords))


def _special(target: Any, name: str, arguments: tuple[Any, ...], keywords: Keywords) -> Any:
    """Applies an operator, which Python looks up on the class and never on the object."""
    found = next(vars(owner)[name] for owner in type(target).__mro__ if name in vars(owner))
    bind = getattr(type(found), "__get__", None)
    method = bind(found, target, type(target)) if bind else found
    return method(*arguments, **dict(keywords))


def _subclass(name: str, bases: tuple[type, ...], members: Keywords) -> type:
    return types.new_class(name, bases, exec_body=lambda body: body.update(members))


def _copy(value: Any, is_deep: bool) -> Any:
    return copy.deepcopy(value) if is_deep else copy.copy(value)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": _call,
    "method": _method,
    "special": _special,
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "subclass": _subclass,
    "copy": _copy,
    "dir": dir,
}
