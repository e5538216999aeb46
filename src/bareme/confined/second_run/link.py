"""Calls between the tests' process and the student's, in both directions.

The two ends speak in turn, and the worker passes each text on without reading it. An object stays
where it was made, and the other end gets a stand-in. A list, dictionary or set exists at both ends
as the real thing: every message carries its changes, until either end no longer holds it.
"""

import _thread
import importlib
import sys
import types
from collections import defaultdict, deque
from collections.abc import Callable
from operator import is_
from typing import Any, NoReturn

from bareme.confined.second_run import operations, standins
from bareme.confined.second_run.operations import Keywords
from bareme.protocol.arrays import ArrayCodec
from bareme.protocol.values import (
    MAPPINGS,
    MAX_SIZE,
    MUTABLE,
    contents,
    data_base,
    dumps,
    fill,
    known_name,
    loads,
)

_FUNCTIONS = (types.FunctionType, types.MethodType, types.BuiltinFunctionType)
_INTERNALS = (types.TracebackType, types.FrameType)
_SHARED_LIBRARIES = ("numpy", "pandas")


def _references(container: Any) -> int:
    return sys.getrefcount(container)


_HELD_BY_US_ALONE = _references([]) + 1  # a variable, and `LinkEnd.objects`


class LinkEnd(ArrayCodec):
    """One end of the link. `exchange` sends a text, and gives the other end's next one."""

    def __init__(self, first_number: int, exchange: Callable[[str], str]) -> None:
        super().__init__()
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}  # by the id of the object
        self.exported: set[int] = set()
        self.hashes: dict[int, int] = {}
        self.decoding = False
        self._exchange = exchange
        self._seen: dict[int, list[Any]] = {}  # what the other end has in each shared container
        self._next_number = first_number  # odd at one end, even at the other
        self._in_keys = False
        self._lock = _thread.RLock()

    def perform(self, operation: str, arguments: list[Any]) -> Any:
        """Do what the other end asks."""
        raise NotImplementedError

    def news(self) -> list[Any]:
        """What goes along with the next message."""
        raise NotImplementedError

    def take_news(self, news: list[Any]) -> None:
        raise NotImplementedError

    def give_up(self) -> NoReturn:
        """Called when a message could not be written or read."""
        raise NotImplementedError

    def request(self, operation: str, *arguments: Any) -> Any:
        with self._lock:
            kind, values = self._say(operation, arguments)
            while kind not in ("return", "raise"):
                kind, values = self.answer(kind, values)
        if kind == "raise":
            raise values[0]
        return values[0]

    def answer(self, operation: str, arguments: list[Any]) -> tuple[str, list[Any]]:
        """Performs a request and replies to it. Gives what the other end says next."""
        try:
            result = self.perform(operation, arguments)
        except BaseException as error:
            return self._say("raise", (error,))
        return self._say("return", (result,))

    def get_attribute(self, target: Any, name: str) -> Any:
        """Reads an attribute of a stand-in. Calling a method takes one request rather than two."""
        if not standins.is_known_method(target, name):
            return self.request("getattr", target, name)

        def method(*arguments: Any, **keywords: Any) -> Any:
            return self.request("method", target, name, arguments, tuple(keywords.items()))

        method.__name__ = name
        return method

    def operate(
        self, target: Any, name: str, arguments: tuple[Any, ...], keywords: Keywords
    ) -> Any:
        """Apply an operator to a stand-in."""
        return self.request("special", target, name, arguments, keywords)

    def has_exported(self, value: Any) -> bool:
        return self.numbers.get(id(value)) in self.exported

    def _say(self, kind: str, values: tuple[Any, ...]) -> tuple[str, list[Any]]:
        news, self.size = self.news(), 0
        try:
            changes, forgotten = self._changes()
            text = dumps([kind, changes, self.encode_all(news), self.encode_all(values), forgotten])
        except Exception:
            self.give_up()
        return self.unpack(self._exchange(text))

    def unpack(self, text: str) -> tuple[str, list[Any]]:
        self.decoding = True
        try:
            kind, changes, news, values, forgotten = loads(text)
            for number, items in changes:
                self._refill(number, items)
            news, values = self.decode_all(news), self.decode_all(values)
            for number in forgotten:
                self._forget(number)
            self.decoding = False
            self.take_news(news)
        except Exception:
            self.decoding = False
            self.give_up()
        return kind, values

    def _changes(self) -> tuple[list[Any], list[int]]:
        """The shared containers that changed, with their items, and those that nothing holds."""
        changes, forgotten = [], []
        for number in list(self._seen):
            container, seen = self.objects[number], self._seen[number]
            base = list if type(container) is list else data_base(type(container))
            now = container if type(container) is list else contents(container, base)
            if len(now) != len(seen) or not all(map(is_, now, seen)):
                changes.append([number, self._watch(number, base)])
            del now, seen
            if sys.getrefcount(container) <= _HELD_BY_US_ALONE and number not in self.exported:
                forgotten.append(number)
                self._forget(number)
        return changes, forgotten

    def _forget(self, number: int) -> None:
        del self._seen[number], self.numbers[id(self.objects.pop(number))]

    def _refill(self, number: int, trees: list[Any]) -> None:
        container = self.objects[number]
        base = data_base(type(container))
        if base not in MUTABLE or number in self.exported:
            raise ValueError("not a shared container")
        fill(container, base, self.decode_all(trees))
        if number in self._seen:
            self._seen[number] = contents(container, base)

    def _number(self, value: Any) -> int:
        number = self._next_number
        self._next_number += 2
        self.objects[number], self.numbers[id(value)] = value, number
        return number

    def _adopt(self, number: int, value: Any) -> Any:
        if number in self.objects or number % 2 == self._next_number % 2:
            raise ValueError("number in use")
        self.objects[number], self.numbers[id(value)] = value, number
        return value

    def encode_contents(self, items: list[Any], base: Any) -> list[Any]:
        keys = len(items) if base in (set, frozenset) else 0
        if base in MAPPINGS:
            keys = len(items) // 2
        before, self._in_keys = self._in_keys, True
        try:
            trees = super().encode_contents(items[:keys], base)
        finally:
            self._in_keys = before
        return trees + self.encode_all(items[keys:])

    def encode(self, value: Any) -> Any:
        if not self._in_keys:
            if number := self.numbers.get(id(value)):
                return ["ref", number]
            if type(value) is list:  # the common case, in one go
                number = self._number(value)
                seen = self._seen[number] = value[: MAX_SIZE + 1]
                return ["list", number, self.encode_all(seen)]
        return super().encode(value)

    def encode_mutable(self, value: Any, kind: type) -> Any:
        number = self._number(value)
        settings = []
        if kind is deque:
            settings = self.encode_all([value.maxlen])
        elif kind is defaultdict:
            settings = self.encode_all([value.default_factory])
        return ["shared", number, kind.__name__, settings, self._watch(number, kind)]

    def _watch(self, number: int, base: Any) -> list[Any]:
        seen = self._seen[number] = contents(self.objects[number], base)
        return self.encode_contents(seen, base)

    def is_shared_module(self, name: str) -> bool:
        """Does each end use its own copy of this module?"""
        return name in sys.stdlib_module_names or name in _SHARED_LIBRARIES

    def encode_object(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType) and self.is_shared_module(value.__name__):
            return ["module", value.__name__]
        known = id(value) in self.numbers
        tree = ["ref", self.numbers[id(value)]] if known else self._export(value)
        if self._in_keys and self.has_exported(value):
            return ["key", tree, hash(value)]  # the other end cannot ask while it decodes
        return tree

    def _export(self, value: Any) -> Any:
        kind = type(value)
        if kind in _INTERNALS:
            return None
        number = self._number(value)
        self.exported.add(number)
        before, self._in_keys = self._in_keys, False
        try:
            return self._describe(number, value, kind)
        finally:
            self._in_keys = before

    def _describe(self, number: int, value: Any, kind: type) -> Any:
        if kind in _FUNCTIONS:
            binds = kind is types.FunctionType
            return ["function", number, str(value.__name__), str(value.__module__), binds]
        if issubclass(kind, type):
            bases = self.encode_all(value.__bases__)
            return ["class", number, bases, operations.outline(value)]
        cls, base = self.encode(kind), data_base(kind)
        data: list[Any] = []
        if issubclass(kind, BaseException):
            data = self.encode_all(value.__reduce__()[1] if known_name(kind) else value.args)
        elif base in MUTABLE:
            data = self._watch(number, base)
        elif base:
            data = self.encode_all([operations.underlying(value, base)])
        return ["object", number, cls, data]

    def decode(self, tree: list[Any]) -> Any:
        match tree[0]:
            case "ref":
                return self.objects[tree[1]]
            case "module" if self.is_shared_module(tree[1]):
                return importlib.import_module(tree[1])
            case "list":
                row = self._adopt(tree[1], [])
                row += self.decode_all(tree[2])
                self._seen[tree[1]] = row[:]
                return row
            case "shared":
                _, number, name, settings, items = tree
                container = self.empty(name)
                if settings:
                    prefix = [()] if name == "deque" else []
                    container = type(container)(*prefix, *self.decode_all(settings))
                self._adopt(number, container)
                fill(container, type(container), self.decode_all(items))
                self._seen[number] = contents(container, type(container))
                return container
            case "function":
                _, number, name, module, binds = tree
                return self._adopt(number, standins.function(self, str(name), str(module), binds))
            case "class":
                bases = tuple(self.decode_all(tree[2]))
                return self._adopt(tree[1], standins.make_class(self, bases, tree[3]))
            case "object":
                return self._decode_object(tree[1], self.decode(tree[2]), tree[3])
            case "key":
                value = self.decode(tree[1])
                self.hashes[id(value)] = int(tree[2])
                return value
        return super().decode(tree)

    def _decode_object(self, number: int, cls: type, data: list[Any]) -> Any:
        if data_base(cls) not in MUTABLE:
            return self._adopt(number, standins.make_object(cls, self.decode_all(data)))
        value = self._adopt(number, standins.make_object(cls, []))
        self._refill(number, data)
        return value
