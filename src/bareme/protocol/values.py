"""Plain data as tagged JSON. A scalar is itself; anything else is a list that starts with a tag.

Decoding only ever builds the types listed here: nothing is unpickled, imported by the sender's
choice or evaluated.
"""

import builtins
import importlib
import json
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection
from json.encoder import c_make_encoder, encode_basestring_ascii  # type: ignore[attr-defined]
from typing import Any

MAX_SIZE = 2_000_000
"""The items and characters that one message may hold."""

SCALARS = frozenset({type(None), bool, int, float, str})
MAPPINGS = (OrderedDict, Counter, defaultdict, dict)
MUTABLE: tuple[type, ...] = (list, set, bytearray, deque, *MAPPINGS)
IMMUTABLE: tuple[type, ...] = (tuple, frozenset, int, float, str, bytes, complex)
_DATA = frozenset({*MUTABLE, *IMMUTABLE})
_NUMBERS = SCALARS - {str}
_SHORT = 32  # items; below it, a plain loop is faster than looking at the types first
_CLASSES = {c.__name__: c for c in (*MUTABLE, *IMMUTABLE, *SCALARS, object, type)}
_SINGLETONS = {"Ellipsis": Ellipsis, "NotImplemented": NotImplemented}
_VIEWS: dict[type, str] = {
    type({}.keys()): "keys",
    type({}.items()): "items",
    type({}.values()): "values",
}

_Parts = Callable[[Any], tuple[Any, ...]]
_CLOCK = ("hour", "minute", "second", "microsecond", "tzinfo")


def _fields(*names: str) -> _Parts:
    return lambda value: tuple(getattr(value, name) for name in names)


_RECORDS: dict[str, _Parts] = {
    "complex": _fields("real", "imag"),
    "builtins.range": _fields("start", "stop", "step"),
    "builtins.slice": _fields("start", "stop", "step"),
    "datetime.date": _fields("year", "month", "day"),
    "datetime.datetime": _fields("year", "month", "day", *_CLOCK),
    "datetime.time": _fields(*_CLOCK),
    "datetime.timedelta": _fields("days", "seconds", "microseconds"),
    "datetime.timezone": lambda zone: (zone.utcoffset(None),),
    "decimal.Decimal": lambda number: (str(number),),
    "fractions.Fraction": _fields("numerator", "denominator"),
    "pathlib.PosixPath": lambda path: (str(path),),
    "pathlib.WindowsPath": lambda path: (str(path),),
}
"""Immutable types that cross as the arguments of their constructor."""

_ERROR_MODULES = frozenset(
    """
    builtins copy _csv dataclasses decimal io json.decoder _queue queue re statistics
""".split()
)

# JSONEncoder makes one of these for each value, which takes longer than encoding a small one.
_to_json = c_make_encoder(None, None, encode_basestring_ascii, None, ":", ",", False, False, True)
_from_json = json.JSONDecoder().raw_decode
_ancestors = vars(type)["__mro__"].__get__  # `cls.__mro__` would go through a stand-in's metaclass


class TooLarge(Exception):
    pass


class NotPlain(Exception):
    """A value that cannot be copied. The argument names its type."""


def dumps(tree: Any) -> str:
    digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(4300)  # the reader's limit, whatever the student set
    try:
        return "".join(_to_json(tree, 0))
    except ValueError:
        return "".join(_to_json(_with_long_integers_in_hex(tree), 0))
    finally:
        sys.set_int_max_str_digits(digits)


def loads(text: str) -> Any:
    return _from_json(text)[0]


def _with_long_integers_in_hex(tree: Any) -> Any:
    if type(tree) is list:
        return [_with_long_integers_in_hex(branch) for branch in tree]
    if type(tree) is int and tree.bit_length() > 8 * MAX_SIZE:
        raise TooLarge
    return ["int", hex(tree)] if type(tree) is int and tree.bit_length() > 10_000 else tree


def _full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__name__}".replace("pathlib._local", "pathlib")


def class_name(cls: type) -> str:
    """The name of a class, read without going through its metaclass."""
    return str(type.__getattribute__(cls, "__name__"))


def known_name(cls: type) -> str | None:
    """The name of a class that both processes have."""
    if _CLASSES.get(cls.__name__) is cls:
        return cls.__name__
    name = _full_name(cls)
    if name in _RECORDS or (cls.__module__ in _ERROR_MODULES and issubclass(cls, BaseException)):
        return name if getattr(sys.modules.get(cls.__module__), cls.__name__, None) is cls else None
    return None


def known_class(name: str) -> Any:
    if name in _CLASSES:
        return _CLASSES[name]
    module, _, short = name.rpartition(".")
    if name not in _RECORDS and module not in _ERROR_MODULES:
        raise ValueError(name)
    # An exception that only a later Python has is still an exception.
    cls = getattr(importlib.import_module(module), short, builtins.Exception)
    if name not in _RECORDS and not (isinstance(cls, type) and issubclass(cls, BaseException)):
        raise ValueError(name)
    return cls


def data_base(cls: type) -> Any:
    """The built-in data type that a class extends, if any."""
    for base in _ancestors(cls):
        if base in _DATA:
            return base
    return None


def contents(container: Any, base: Any) -> list[Any]:
    """A container's items; for a mapping, its keys and then its values."""
    if base.__len__(container) > MAX_SIZE:
        raise TooLarge
    if base in MAPPINGS:
        return [*base.keys(container), *base.values(container)]
    return list(base.__iter__(container))


def fill(container: Any, base: Any, items: list[Any]) -> None:
    base.clear(container)
    if base in MAPPINGS:
        half = len(items) // 2
        for key, value in zip(items[:half], items[half:], strict=True):
            base.__setitem__(container, key, value)
    elif base is set:
        set.update(container, items)
    else:
        base.extend(container, items)


class Codec:
    """Copies plain data."""

    def __init__(self) -> None:
        self.size = 0

    def encode_all(self, values: Collection[Any]) -> list[Any]:
        self.size += len(values)
        if self.size > MAX_SIZE:
            raise TooLarge
        if len(values) > _SHORT and _NUMBERS.issuperset(map(type, values)):
            return list(values)
        trees, characters = [], 0
        for value in values:
            kind = type(value)
            if kind is str:
                characters += len(value)
            elif kind is tuple:
                value = ["tuple", self.encode_all(value) if value else []]
            elif kind not in SCALARS:
                value = self.encode(value)
            trees.append(value)
        self.size += characters
        if self.size > MAX_SIZE:
            raise TooLarge
        return trees

    def decode_all(self, trees: list[Any]) -> list[Any]:
        """Decodes a list of trees in place, and gives it back."""
        if list in map(type, trees):
            for index, tree in enumerate(trees):
                if type(tree) is not list:
                    continue
                if tree[0] == "tuple":
                    trees[index] = tuple(self.decode_all(tree[1]))
                else:
                    trees[index] = self.decode(tree)
        return trees

    def encode_contents(self, items: list[Any], base: Any) -> list[Any]:
        if base in (set, frozenset) and set(map(type, items)) == {str}:
            items = sorted(items)  # their order depends on the process
        return self.encode_all(items)

    def encode(self, value: Any) -> Any:
        """The tree for anything but a scalar or a tuple."""
        kind = type(value)
        if kind in MUTABLE:
            return self.encode_mutable(value, kind)
        if kind is frozenset:
            return ["frozenset", self.encode_contents(list(value), kind)]
        if kind is bytes:
            return ["bytes", *self.encode_all([value.decode("latin-1")])]
        if kind in _VIEWS:
            return [_VIEWS[kind], self.encode_all(list(value))]
        if value is Ellipsis or value is NotImplemented:
            return ["singleton", repr(value)]
        if isinstance(value, type) and (name := known_name(value)):
            return ["known", name]
        if (name := known_name(kind)) in _RECORDS:
            record = ["record", name, self.encode_all(_RECORDS[name](value))]
            return ["folded", record] if getattr(value, "fold", 0) else record
        return self.encode_object(value)

    def encode_mutable(self, value: Any, kind: type) -> Any:
        return ["copy", kind.__name__, self.encode_contents(contents(value, kind), kind)]

    def encode_object(self, value: Any) -> Any:
        raise NotPlain(type(value).__name__)

    def decode(self, tree: list[Any]) -> Any:
        match tree[0]:
            case "copy" if tree[1] == "list":
                return self.decode_all(tree[2])
            case "copy":
                container = self.empty(tree[1])
                fill(container, type(container), self.decode_all(tree[2]))
                return container
            case "frozenset":
                return frozenset(self.decode_all(tree[1]))
            case "bytes":
                return tree[1].encode("latin-1")
            case "int":
                return int(tree[1], 16)
            case "keys":
                return dict.fromkeys(self.decode_all(tree[1])).keys()
            case "items":
                return dict(self.decode_all(tree[1])).items()
            case "values":
                return dict(enumerate(self.decode_all(tree[1]))).values()
            case "singleton":
                return _SINGLETONS[tree[1]]
            case "known":
                return known_class(tree[1])
            case "folded" if tree[1][0] == "record":  # the hour that repeats when clocks go back
                return self.decode(tree[1]).replace(fold=1)
            case "record" if tree[1] in _RECORDS:
                return known_class(tree[1])(*self.decode_all(tree[2]))
        raise ValueError("unknown tag")

    @staticmethod
    def empty(name: str) -> Any:
        if _CLASSES[name] not in MUTABLE:
            raise ValueError(name)
        return _CLASSES[name]()


def freeze(value: Any, max_size: int = MAX_SIZE, codec_class: type[Codec] = Codec) -> str:
    """Plain data as text. Raises NotPlain for anything else, and for a value that is too large."""
    codec = codec_class()
    codec.size = MAX_SIZE - max_size
    try:
        return dumps(codec.encode_all([value]))
    except (RecursionError, TooLarge):
        raise NotPlain(type(value).__name__) from None


def thaw(text: str, codec_class: type[Codec] = Codec) -> Any:
    return codec_class().decode_all(loads(text))[0]
