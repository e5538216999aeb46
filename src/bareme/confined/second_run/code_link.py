"""The student's end of the link: it does to their code what the tests ask."""

import builtins
import importlib
import itertools
import os
import random
import sys
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from bareme.check_runtime.chance import Chance
from bareme.check_runtime.patching import replaced
from bareme.check_runtime.streams import Descriptors, Keyboard, Printout
from bareme.confined import scripts
from bareme.confined.channel import Channel
from bareme.confined.drawing import sheet
from bareme.confined.modules import Modules
from bareme.confined.on_disk import FilesOnDisk
from bareme.confined.second_run.link import LinkEnd
from bareme.confined.second_run.operations import OPERATIONS


class CodeLink(LinkEnd):
    def __init__(self, modules: Modules, channel: Channel, printout: Printout) -> None:
        super().__init__(first_number=2, exchange=lambda text: channel.ask("return", text))
        self._modules, self._printout = modules, printout
        self._files, self._chance = FilesOnDisk(modules), Chance()
        self._originals: dict[tuple[str, str], Any] = {}
        self._operations: dict[str, Callable[..., Any]] = OPERATIONS | {
            "import": self._import,
            "get": lambda module, name: getattr(sys.modules[module], name),
            "set": lambda module, name, value: setattr(sys.modules[module], name, value),
            "del": lambda module, name: delattr(sys.modules[module], name),
            "names": lambda module: tuple(vars(sys.modules[module])),
            "script": self._run_script,
            "main": lambda file: scripts.run_as_main(modules, file),
            "sheet": lambda action, *given: sheet.ACTIONS[action](*given),
            "take": lambda iterator, count: tuple(itertools.islice(iterator, count)),
        }
        sys.meta_path.insert(0, self._files)
        sys.path.insert(0, modules.folder)
        sys.stdin = keyboard = Keyboard(lambda how, size: str(self.request("input", how, size)))
        self._descriptors = Descriptors(keyboard, printout.stdout)
        _keep_diagnostics_out_of_the_output()

    def serve_from(self, text: str) -> NoReturn:
        """Answers the tests, from their first request on. The worker ends this process."""
        with self._descriptors.connected():
            operation, arguments = self.unpack(text)
            while True:
                operation, arguments = self.answer(operation, arguments)

    def _run_script(self, *script: Any) -> tuple[Any, ...]:
        with replaced(self._descriptors, "streams", {}):  # it gets real ones
            return tuple(scripts.run(self._modules, self._printout.limit, *script))

    def perform(self, operation: str, arguments: list[Any]) -> Any:
        try:
            return self._operations[operation](*arguments)
        except BaseException as error:
            self._modules.stop_if_fatal(error)
            raise

    def give_up(self) -> NoReturn:
        self._modules.stop("huge")

    def news(self) -> list[Any]:
        return self._printout.take()

    def take_news(self, news: list[Any]) -> None:
        """Follow what the tests did to the surroundings that they would share with the code."""
        for item in news:
            match item:
                case ("check",):
                    self._chance.start_check()
                    self._modules.start_check()
                    self._printout.bytes_left = self._printout.limit
                case "seed", seed, version:
                    random.seed(seed, version)
                case "depth", limit:
                    sys.setrecursionlimit(limit)
                case "patch", module, name, *replacement:
                    owner = {"builtins": builtins, "random": random}[module]
                    original = self._originals.setdefault((module, name), getattr(owner, name))
                    setattr(owner, name, replacement[0] if replacement else original)

    def _import(self, name: str, how: str, folders: tuple[str, ...], scripts: Any) -> None:
        """Imports a module as the tests did, with the `folders` that they have in `sys.path`."""
        paths = (os.path.normpath(os.path.join(self._modules.folder, f)) for f in folders)
        sys.path += [path for path in paths if path not in sys.path]
        self._files.scripts = scripts
        if how == "reload":
            importlib.reload(sys.modules[name])
            return
        if how == "again":
            sys.modules.pop(name, None)
        importlib.import_module(name)


def _keep_diagnostics_out_of_the_output() -> None:
    """Drops warnings and log records, which pytest would not count as printed either."""
    import logging

    logging.root.addHandler(logging.NullHandler())
    warnings.showwarning = lambda *_, **__: None
