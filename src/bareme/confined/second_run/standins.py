"""Objects that stand for those of the other process, and pass on whatever is done to them."""

import types
from collections.abc import Callable
from typing import Any

from bareme.protocol.special_methods import SPECIAL
from bareme.protocol.values import IMMUTABLE, data_base, known_name

_REMOTE_ON_CLASSES = frozenset({"__doc__", "__annotations__", "__slots__", "__init__"})
_REMOTE_DUNDERS = _REMOTE_ON_CLASSES | {"__name__", "__qualname__", "__dict__", "__wrapped__"}
_LOCAL_ON_ERRORS = {"args", "with_traceback", "add_note"}
_of_class = type.__getattribute__
_of_object = object.__getattribute__


def is_remote(name: str, dunders: frozenset[str] = _REMOTE_DUNDERS) -> bool:
    """Is this attribute asked of the other process? Most special names are Python's own."""
    return name[:2] != "__" or name[-2:] != "__" or name in dunders


def is_stand_in(value: Any) -> bool:
    kind = type(value)
    return isinstance(kind, ClassStandIn) or issubclass(kind, (ClassStandIn, FunctionStandIn))


def is_known_method(value: Any, name: str) -> bool:
    """Did the outline of the object's class list this name as a method?"""
    return isinstance(type(value), ClassStandIn) and name in _of_class(type(value), "__methods__")


def _link(cls: type) -> Any:
    return _of_class(cls, "__link__")


class FunctionStandIn:
    __slots__ = ("__weakref__", "_link", "_module", "_name")

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return _of_object(self, "_link").request("call", self, arguments, tuple(keywords.items()))

    def __getattribute__(self, name: str) -> Any:
        if name == "__name__":
            return _of_object(self, "_name")
        if is_remote(name):
            return _of_object(self, "_link").get_attribute(self, name)
        return _of_object(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        _of_object(self, "_link").request("setattr", self, name, value)

    def __deepcopy__(self, memo: Any) -> "FunctionStandIn":
        return self


class _PythonFunctionStandIn(FunctionStandIn):
    __slots__ = ()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return types.FunctionType


def function(link: Any, name: str, module: str, binds: bool) -> FunctionStandIn:
    stand_in = _PythonFunctionStandIn() if binds else FunctionStandIn()
    for slot, value in (("_link", link), ("_name", name), ("_module", module)):
        object.__setattr__(stand_in, slot, value)
    return stand_in


def origin_of(stand_in: FunctionStandIn) -> str:
    """The module in which the function was written."""
    return str(_of_object(stand_in, "_module"))


class ClassStandIn(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        """A class statement that extends a stand-in makes the class on the other side."""
        link = _link(next(base for base in bases if isinstance(base, ClassStandIn)))
        # What else the compiler puts in a class differs from one Python to the next.
        kept = ("__module__", "__qualname__", *SPECIAL)
        members = tuple(
            (key, value) for key, value in body.items() if is_remote(key) or key in kept
        )
        made = link.request("subclass", name, bases, members)
        if "__classcell__" in body:
            body["__classcell__"].cell_contents = made
        return made

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        return _link(cls).request("call", cls, arguments, tuple(keywords.items()))

    def __getattribute__(cls, name: str) -> Any:
        if is_remote(name, _REMOTE_ON_CLASSES) and id(cls) in _link(cls).numbers:
            return _link(cls).get_attribute(cls, name)
        return _of_class(cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        _link(cls).request("setattr", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        _link(cls).request("delattr", cls, name)


def _get_attribute(self: Any, name: str) -> Any:
    cls = type(self)
    if name == "__class__":
        is_generator = (cls.__module__, cls.__name__) == ("builtins", "generator")
        return types.GeneratorType if is_generator else cls
    if not is_remote(name) or (name in _LOCAL_ON_ERRORS and issubclass(cls, BaseException)):
        return _of_object(self, name)
    return _link(cls).get_attribute(self, name)


def _set_attribute(self: Any, name: str, value: Any) -> None:
    cls = type(self)
    if name[:2] == "__" and issubclass(cls, BaseException):
        BaseException.__setattr__(self, name, value)
    else:
        _link(cls).request("setattr", self, name, value)


def _copy(self: Any, memo: Any = None) -> Any:
    return _link(type(self)).request("copy", self, memo is not None)


_OBJECT_PROTOCOL = {
    "__getattribute__": _get_attribute,
    "__setattr__": _set_attribute,
    "__delattr__": lambda self, name: _link(type(self)).request("delattr", self, name),
    "__dir__": lambda self: _link(type(self)).request("dir", self),
    "__copy__": _copy,
    "__deepcopy__": _copy,
}


def _forwarder(link: Any, name: str) -> Callable[..., Any]:
    def forward(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if link.decoding and name == "__hash__":
            return link.hashes.get(id(self), id(self))
        if link.decoding and name == "__eq__":
            return self is arguments[0]
        return link.operate(self, name, arguments, tuple(keywords.items()))

    return forward


def make_class(link: Any, bases: tuple[type, ...], outline: dict[str, Any]) -> type:
    if any(issubclass(base, type) for base in bases):
        raise ValueError("a metaclass cannot cross")
    body: dict[str, Any] = dict(_OBJECT_PROTOCOL)
    body |= {name: _forwarder(link, name) for name in outline["special"] if name in SPECIAL}
    body |= {name: None for name in outline["disabled"] if name in SPECIAL}
    body |= {
        "__link__": link,
        "__module__": str(outline["module"]),
        "__methods__": frozenset(outline["methods"]),
    }
    if "__eq__" in body and "__hash__" not in body:
        body["__hash__"] = bases[0].__hash__
    return type.__new__(ClassStandIn, str(outline["name"]), bases, body)


def make_object(cls: Any, data: list[Any]) -> Any:
    if issubclass(cls, BaseException):
        return _make_error(cls, data)
    if not isinstance(cls, ClassStandIn) and cls is not object:
        raise ValueError("not a stand-in class")
    base = data_base(cls) or object
    if base in IMMUTABLE and type(data[0]) is not base:
        raise ValueError("wrong data")
    return base.__new__(cls, *data)


def _make_error(cls: Any, arguments: list[Any]) -> BaseException:
    known: Any = next(c for c in cls.__mro__ if not isinstance(c, ClassStandIn) and known_name(c))
    if cls is known:
        try:
            return known(*arguments)  # type: ignore[no-any-return]
        except (TypeError, ValueError):
            pass
    error: BaseException = known.__new__(cls, *arguments)
    BaseException.__setattr__(error, "args", tuple(arguments))
    return error
