"""The student's code in the process of the tests, as under plain pytest."""

import contextlib
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from bareme.check_runtime.absent import Leniency, Placeholder
from bareme.confined import scripts
from bareme.confined.drawing import sheet
from bareme.confined.modules import Modules
from bareme.confined.on_disk import FilesOnDisk
from bareme.protocol.messages import Key, Plan, ScriptRun


class LocalCode:
    """The `StudentCode` of the first run and of a closer look."""

    def __init__(self, modules: Modules, plan: Plan, output_limit: int) -> None:
        self._modules, self._plan, self._output_limit = modules, plan, output_limit
        self._leniency = Leniency(plan.expected, plan.is_rehearsal and not modules.by_path)
        self._files = FilesOnDisk(modules)
        self._files.after_load = self._leniency.cover
        self.loaded = self._files.loaded
        self._script_error: BaseException | None = None

    def start_collecting(self) -> None:
        sys.meta_path[:] = [self._files, *sys.meta_path, self._leniency]

    def finish_collecting(self) -> None:
        self._leniency.end()
        self._files.scripts = self._plan.scripts

    def start_check(self, key: Key) -> None:
        self._modules.start_check()

    def declares(self, value: Any) -> bool:
        is_code = issubclass(type(value), type | types.FunctionType)
        return is_code and value.__module__ in self._files.loaded

    def defines(self, value: Any) -> bool:
        """Is it a function or a class of the student's, or an instance of such a class?"""
        kind, loaded = type(value), self._files.loaded
        if kind is types.FunctionType or kind.__name__ == "_lru_cache_wrapper":
            return value.__module__ in loaded
        ancestors = value.__mro__ if issubclass(kind, type) else kind.__mro__
        return any(ancestor.__module__ in loaded for ancestor in ancestors)

    def has_raised(self, error: BaseException) -> bool:
        if error is self._script_error or self._modules.line_of(error):
            return True
        if isinstance(error, AttributeError) and error.name:
            if isinstance(error.obj, types.ModuleType):
                return error.obj.__name__ in self._files.loaded
            return self.defines(error.obj)
        if isinstance(error, ImportError):
            return error.name in self._files.loaded
        may_be_theirs = self._leniency.has_star_import and not self._plan.is_rehearsal
        return type(error) is NameError and may_be_theirs

    def imported_name(self, function: Any) -> str:
        own_name = str(getattr(function, "__name__", ""))
        expected = [name for names in self._plan.expected.values() for name in names]
        for name in sorted(expected, key=lambda name: name != own_name):
            if any(vars(module).get(name) is function for module in self._files.loaded.values()):
                return name
        return own_name

    def on_sheet(self, action: str, *arguments: Any) -> Any:
        return sheet.ACTIONS[action](*arguments)

    def is_used_by(self, action: Callable[[], None]) -> bool:
        entered: set[types.CodeType] = set()
        tracer = sys.gettrace()
        sys.settrace(lambda frame, _event, _argument: entered.add(frame.f_code))
        try:
            action()
        finally:
            sys.settrace(tracer)
        return Placeholder._use.__code__ in entered or any(map(self._modules.file_of, entered))

    def run_script(self, file: str, input: str, arguments: tuple[str, ...]) -> ScriptRun:
        limit, raises = self._output_limit, self._plan.scripts_raise
        with self._noting_the_scripts_error():
            return scripts.run(self._modules, limit, file, input, arguments, raises)

    def run_as_main(self, file: str) -> bool:
        with self._noting_the_scripts_error():
            return scripts.run_as_main(self._modules, file)

    @contextlib.contextmanager
    def _noting_the_scripts_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._script_error = error
            raise
