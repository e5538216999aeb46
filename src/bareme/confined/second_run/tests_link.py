"""The tests' end of the link. Everything that it receives is untrusted."""

import builtins
import random
import sys
import types
from collections import Counter, deque
from collections.abc import Collection, Iterator
from typing import Any, NoReturn

from bareme.check_runtime import current
from bareme.check_runtime.chance import Chance
from bareme.confined.channel import Channel
from bareme.confined.second_run import access
from bareme.confined.second_run.link import LinkEnd
from bareme.confined.second_run.operations import Keywords
from bareme.confined.second_run.trust import Trust
from bareme.protocol.special_methods import BINARY
from bareme.protocol.stop import Stop
from bareme.protocol.values import data_base

_MAY_BE_A_VERDICT = (type(None), bool, int, float)
_READ_AHEAD = 200
"""Once an iterator has given this many items one by one, it gives them this many at a time."""


def refuse(reason: str) -> NoReturn:
    """End the check: it cannot be confirmed."""
    raise current.running().halt(Stop("cannot_cross", reason))


class TestsLink(LinkEnd):
    """Sends the tests' requests, and decides what the student's code may ask in return.

    `own_modules` are those of the tests. Once the link `is_broken`, the two ends no longer agree.

    `helpers` names, by their id, the functions of support files and of libraries. They also run
    beside the student's code, which can replace them: `assert same(f(1), 2)` confirms nothing.
    """

    def __init__(self, channel: Channel, chance: Chance, own_modules: Collection[str]) -> None:
        super().__init__(first_number=1, exchange=lambda text: channel.ask("cross", text))
        self._chance, self._own_modules = chance, own_modules
        self.trust = Trust(None, ())
        self.is_broken = False
        self.requests = 0
        self.helpers: dict[int, str] = {}
        self._starts_a_check = False
        self._depth = sys.getrecursionlimit()
        self._unpatched = [(module, dict(vars(module))) for module in (builtins, random)]
        self._patches: dict[tuple[str, str], Any] = {}
        self._taken: Counter[int] = Counter()
        self._ahead: dict[int, deque[Any]] = {}

    def start_check(self, trust: Trust) -> None:
        self.trust, self._starts_a_check = trust, True

    def request(self, operation: str, *arguments: Any) -> Any:
        if self.is_broken:
            self.give_up()
        self.requests += 1
        result = super().request(operation, *arguments)
        if operation == "call" and id(arguments[0]) in self.helpers:
            function, given, keywords = arguments
            if type(result) in _MAY_BE_A_VERDICT and len(given) + len(keywords) > 1:
                refuse(f"{self.helpers[id(function)]}()")
        return result

    def give_up(self) -> NoReturn:
        self.is_broken = True
        refuse("a value is too large, or of a kind that does not cross")

    def perform(self, operation: str, arguments: list[Any]) -> Any:
        if operation == "input":
            how, size = arguments
            read = sys.stdin.readline if how == "readline" else sys.stdin.read
            return read() if size == -1 else read(size)
        return access.perform(operation, arguments, self.has_exported, self._own_modules)

    def news(self) -> list[Any]:
        """What the tests did to the surroundings that they would share with the code."""
        news: list[Any] = [("check",)] if self._starts_a_check else []
        self._starts_a_check = False
        if self._depth != sys.getrecursionlimit():
            self._depth = sys.getrecursionlimit()
            news.append(("depth", self._depth))
        if self._chance.seeds:
            news.append(("seed", *self._chance.seeds[-1]))
            self._chance.seeds.clear()
        return [*news, *self._new_patches()]

    def _new_patches(self) -> Iterator[tuple[Any, ...]]:
        patches = {
            (module.__name__, name): value
            for module, original in self._unpatched
            if vars(module) != original
            for name, value in vars(module).items()
            if original.get(name, value) is not value and not name.startswith("_")
        }
        before, self._patches = self._patches, patches
        yield from (("patch", *key) for key in before.keys() - patches.keys())
        yield from (("patch", *key, v) for key, v in patches.items() if before.get(key) is not v)

    def take_news(self, news: list[Any]) -> None:
        for stream, text in news:
            {"stdout": sys.stdout, "stderr": sys.stderr}[stream].write(text)

    def get_attribute(self, target: Any, name: str) -> Any:
        """Reads an attribute. A method that the reference's objects did not need takes no argument.

        Otherwise it could be told the expected value.
        """
        if self.trust.allows(target, name):
            return super().get_attribute(target, name)
        base = data_base(type(target))
        if base and isinstance(getattr(base, name, None), types.MethodDescriptorType):
            return types.MethodType(getattr(base, name), target)
        value = super().get_attribute(target, name)

        def without_arguments(*arguments: Any, **keywords: Any) -> Any:
            return refuse(f"{name}()") if arguments or keywords else value()

        return without_arguments if callable(value) else value

    def operate(
        self, target: Any, name: str, arguments: tuple[Any, ...], keywords: Keywords
    ) -> Any:
        operate = super().operate
        if name in BINARY:
            other, *rest = arguments
            return self.trust.apply(
                target, name, other, lambda o: operate(target, name, (o, *rest), ())
            )
        if name == "__next__" and type(target).__module__ in ("builtins", "itertools"):
            return self._next(target)
        return operate(target, name, arguments, keywords)

    def _next(self, iterator: Any) -> Any:
        self._taken[id(iterator)] += 1
        if self._taken[id(iterator)] <= _READ_AHEAD:
            return super().operate(iterator, "__next__", (), ())
        ahead = self._ahead.setdefault(id(iterator), deque())
        if not ahead:
            ahead += self.request("take", iterator, _READ_AHEAD)
        if not ahead:
            raise StopIteration
        return ahead.popleft()

    def encode_object(self, value: Any) -> Any:
        if isinstance(value, types.CodeType):
            return None
        if isinstance(value, types.ModuleType) and not self.is_shared_module(value.__name__):
            return None
        return super().encode_object(value)
