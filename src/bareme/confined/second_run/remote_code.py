"""The student's code as the tests of the second run reach it: in another process.

The working folder has the student's files, so that Python finds them wherever the tests look.
Importing one runs nothing here, and gives a module that passes every use on.
"""

import os
import sys
import types
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from bareme.check_runtime.absent import PROBES, Absent, Leniency
from bareme.check_runtime.chance import Chance
from bareme.confined.channel import Channel
from bareme.confined.on_disk import relative_to
from bareme.confined.second_run.guard import keep_students_code_out
from bareme.confined.second_run.standins import FunctionStandIn, is_remote, is_stand_in, origin_of
from bareme.confined.second_run.tests_link import TestsLink
from bareme.confined.second_run.trust import EVERYTHING, Trust
from bareme.protocol.messages import Key, Plan, ScriptRun


class RemoteCode:
    """The `StudentCode` of the second run. It is also the finder and loader of its modules."""

    def __init__(self, folder: str, channel: Channel, plan: Plan, chance: Chance) -> None:
        self._folder, self._plan = folder, plan
        self.link = TestsLink(channel, chance, set(map(_last_name, plan.grader_modules)))
        self._leniency = Leniency(plan.expected, has_no_student=False)
        self._trusted = dict(plan.trusted)
        self._named = frozenset(plan.named)
        self._imported: set[str] = set()
        self._names: dict[int, str] = {}  # of the values that the tests took from a module

    def start_collecting(self) -> None:
        sys.meta_path[:] = [self, *sys.meta_path, self._leniency]
        keep_students_code_out(self._folder, self._plan.grader_modules)
        anywhere = {use for uses in self._trusted.values() for use in uses}
        self._trust(anywhere if self._trusted else None)

    def finish_collecting(self) -> None:
        self._leniency.end()

    def start_check(self, key: Key) -> None:
        self._trust(self._trusted.get(key))

    def _trust(self, uses: Any) -> None:
        self.link.start_check(Trust([EVERYTHING] if self._plan.is_rehearsal else uses, self._named))

    def declares(self, value: Any) -> bool:
        return is_stand_in(value)

    def has_raised(self, error: BaseException) -> bool:
        return False  # the first run has told whose fault a failure is

    def imported_name(self, function: Any) -> str:
        return self._names.get(id(function)) or str(function.__name__)

    def on_sheet(self, action: str, *arguments: Any) -> Any:
        return self.link.request("sheet", action, *arguments)

    def is_used_by(self, action: Callable[[], None]) -> bool:
        before = self.link.requests
        action()
        return self.link.requests > before

    def run_script(self, file: str, input: str, arguments: tuple[str, ...]) -> ScriptRun:
        run = self.link.request("script", file, input, arguments, self._plan.scripts_raise)
        if list(map(type, run)) != [str, str, int, tuple]:
            self.link.give_up()
        return ScriptRun(*run)

    def run_as_main(self, file: str) -> bool:
        return self.link.request("main", file) is True

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec is None or relative_to(self._folder, spec.origin) not in self._plan.elsewhere:
            return None
        spec.loader, spec.loader_state = self, target is not None  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        module = _RemoteModule(spec.name)
        vars(module)["__code__"] = self
        return module

    def exec_module(self, module: types.ModuleType) -> None:
        name, is_reloaded = module.__name__, module.__spec__ and module.__spec__.loader_state
        how = "again" if name in self._imported else "first"
        if is_reloaded:
            how = "reload"
        self._imported.add(name)
        folders = filter(None, (relative_to(self._folder, os.path.abspath(p)) for p in sys.path))
        scripts = () if self._leniency.is_on else self._plan.scripts
        self.link.request("import", name, how, tuple(folders), scripts)

    def read(self, module: types.ModuleType, name: str) -> Any:
        file = relative_to(self._folder, vars(module).get("__file__"))
        expected = self._plan.expected.get(file)
        if name == "__all__" and expected is not None:
            # Only these: any other could replace a function that the tests compare with.
            return [name for name in expected if not name.startswith("_")]
        try:
            value = self.link.request("get", module.__name__, name)
        except AttributeError:
            if self._leniency.is_on and name in (expected or ()):
                return Absent(file, name)
            raise
        self._names[id(value)] = name
        if not issubclass(type(value), FunctionStandIn):
            return value
        if self._plan.is_rehearsal:
            is_helper = expected is None or not self._is_students(origin_of(value))
        else:  # the reference has shown which checks compare through one, if there is a reference
            is_helper = expected is None and not self._trusted
        if is_helper:
            self.link.helpers[id(value)] = name
        return value

    def _is_students(self, module: str) -> bool:
        others = set(self._plan.elsewhere) - self._plan.expected.keys()
        is_library = module.partition(".")[0] in (*sys.stdlib_module_names, "numpy", "pandas")
        return not is_library and module.rpartition(".")[2] not in map(_last_name, others)


def _last_name(file: str) -> str:
    return file.removesuffix(".py").rpartition("/")[2]


class _RemoteModule(types.ModuleType):
    """Passes each use of a name on to the student's process, but for special names and
    submodules."""

    __code__: RemoteCode

    def __getattr__(self, name: str) -> Any:
        if name != "__all__" and (not is_remote(name) or name.startswith(PROBES[1:])):
            raise AttributeError(name)
        return self.__code__.read(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if not is_remote(name) or type(value) is _RemoteModule:
            super().__setattr__(name, value)
        else:
            self.__code__.link.request("set", self.__name__, name, value)

    def __delattr__(self, name: str) -> None:
        self.__code__.link.request("del", self.__name__, name)

    def __dir__(self) -> list[str]:
        return list(self.__code__.link.request("names", self.__name__))
