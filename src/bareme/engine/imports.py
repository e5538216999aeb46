"""How `import partie` in a test reaches the student's file.

Tests are collected once for a whole class, before any student is known. A name imported then is a
`Late` placeholder, swapped for the student's value before each check. If a suite does more with
one than keep it in a global, it is `eager`, and is collected again for each student.
"""

import sys
import types
import weakref
from collections.abc import Iterable, Mapping
from importlib.machinery import ModuleSpec
from typing import Any

from bareme.engine import context
from bareme.runtime.operations import SPECIAL
from bareme.runtime.standins import REMOTE_DUNDERS
from bareme.sandbox.stop import Stop

Name = tuple[str, str]
"""A module of the student's, and a name in it."""


_PROBES = ("_", "pytest", "is_hypothesis")
"""pytest and Hypothesis look for their own marks on everything in a test module."""


class Late:
    def __init__(self, importer: "Importer", name: Name) -> None:
        self._importer, self._name = importer, name

    def _use(self, *arguments: Any, **keywords: Any) -> "Late":
        self._importer.eager = True
        return self

    def __getattr__(self, name: str) -> "Late":
        if name.startswith(_PROBES):
            raise AttributeError(name)
        return self._use()

    def __iter__(self) -> Any:
        return iter([self._use()])

    def __bool__(self) -> bool:
        return bool(self._use() is self)

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        self._use()
        return (type("Base", (Exception,), {"__init__": lambda *_, **__: None}),)


class Absent:
    """Stands for a name that the student did not define. Any use of it ends the check."""

    def __init__(self, name: Name) -> None:
        self._name = name

    def _use(self, *arguments: Any, **keywords: Any) -> Any:
        raise context.running().conversation.halt(Stop("absent", ".".join(self._name)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith(_PROBES):
            raise AttributeError(name)
        return self._use()


for _special in SPECIAL - {"__repr__", "__hash__", "__copy__"}:
    setattr(Absent, _special, Absent._use)
    if _special not in ("__iter__", "__bool__", "__str__", "__format__", "__eq__", "__ne__"):
        setattr(Late, _special, Late._use)


def _is_local(name: str) -> bool:
    return name[:2] == "__" and name[-2:] == "__" and name not in REMOTE_DUNDERS


class StudentModule(types.ModuleType):
    __importer__: "Importer"

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self.__importer__.public_names(self.__name__)
        if _is_local(name) or name in ("__wrapped__", "_pytestfixturefunction"):
            raise AttributeError(name)
        if context.current is None:
            return self.__importer__.late((self.__name__, name))
        try:
            value = context.current.conversation.request("get", self.__name__, name)
        except AttributeError:
            importer = self.__importer__
            if importer.collecting and name in importer.expected[self.__name__]:
                return Absent((self.__name__, name))  # the other tests of the file can still run
            raise
        context.current.names[id(value)] = self.__name__, name
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if _is_local(name):
            super().__setattr__(name, value)
        elif context.current is None:
            self.__importer__.eager = True
        else:
            context.current.conversation.request("set", self.__name__, name, value)

    def __delattr__(self, name: str) -> None:
        context.running().conversation.request("del", self.__name__, name)

    def __dir__(self) -> Iterable[str]:
        return self.__importer__.public_names(self.__name__)


class Importer:
    """`expected` gives, for each module of the student's, the names that the reference defines."""

    def __init__(self, expected: Mapping[str, list[str]]) -> None:
        self.expected = expected
        self.eager = self.collecting = False
        self._late: dict[Name, Late] = {}
        self._slots: dict[str, list[tuple[str, Name]]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.expected else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> StudentModule:
        module = StudentModule(spec.name)
        module.__importer__ = self
        return module

    def exec_module(self, module: types.ModuleType) -> None:
        """An import or a reload inside a test runs the student's file at that moment."""
        if context.current:
            context.current.conversation.request("import", module.__name__)

    def late(self, name: Name) -> Late:
        return self._late.setdefault(name, Late(self, name))

    def public_names(self, module: str) -> list[str]:
        if context.current:
            names = context.current.conversation.request("names", module)
            return [name for name in names if not name.startswith("_")]
        self.eager = self.eager or not self.expected[module]
        return self.expected[module]

    def take_placeholders(self, modules: Mapping[str, types.ModuleType]) -> None:
        """Note the globals that hold a placeholder. One that lives on elsewhere makes us eager."""
        for module_name, module in modules.items():
            names = vars(module)
            slots = [(key, value._name) for key, value in names.items() if type(value) is Late]
            self._slots[module_name] = slots
            names.update(dict.fromkeys(key for key, _ in slots))
        alive = [weakref.ref(late) for late in self._late.values()]
        self._late.clear()
        if any(reference() is not None for reference in alive):
            import gc

            gc.collect()
            self.eager = self.eager or any(reference() is not None for reference in alive)

    def bind(self, modules: Iterable[str]) -> None:
        """Put the student's values in the globals of those modules of the tests."""
        slots = [(m, key, name) for m in modules for key, name in self._slots.get(m, ())]
        if not slots:
            return
        conversation = context.running().conversation
        found = conversation.request("bind", tuple(name for _, _, name in slots))
        if type(found) is not tuple or list(map(type, found)) != [tuple] * len(slots):
            raise conversation.halt(Stop("crash"))
        for (module, key, name), value in zip(slots, found, strict=True):
            vars(sys.modules[module])[key] = bound = value[0] if value else Absent(name)
            context.running().names[id(bound)] = name

    def slots(self, module: str) -> set[str]:
        return {key for key, _ in self._slots.get(module, ())}
