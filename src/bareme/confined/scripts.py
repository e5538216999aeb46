"""Running one of the student's files as a program.

`run` stands for a new process: its standard streams are real files, and it has an exit code.
`run_as_main` leaves the streams as they are, so that a dialogue sees when each answer is read.
"""

import builtins
import contextlib
import io
import os
import re
import sys
import time
import types
from collections.abc import Iterator
from typing import Any

from bareme.check_runtime.patching import replaced
from bareme.check_runtime.streams import flush
from bareme.confined.compiling import whole_code
from bareme.confined.modules import Modules, SetAside
from bareme.protocol.messages import ScriptRun
from bareme.protocol.stop import Stop

_STREAMS = ("stdin", "stdout", "stderr")
_MAX_ERROR_BYTES = 100_000
_PAUSE = re.compile(r"(?i)\b(press|hit|appu\w+|presse[rz]?|entr[ée]e|touche|continuer?|quitter)\b")


class _LimitedOutput(io.FileIO):
    def __init__(self, descriptor: int, limit: int, modules: Modules) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._limit, self._modules = limit, modules

    def write(self, data: Any) -> int:
        if self.tell() > self._limit:
            raise Stop("output", line=self._modules.line_of())
        return super().write(data)


class _NotedInput:
    """Stands for `input`, to note where the prompts are."""

    def __init__(self) -> None:
        self.prompts: list[tuple[int, int]] = []
        self._has_paused = False

    def __call__(self, prompt: object = "", /) -> str:
        line = sys.stdin.readline()
        if not line and not self._has_paused and _ignores_result(sys._getframe().f_back):
            self._has_paused = True  # "press Enter to close the window" is no part of the answer
            return ""
        sys.stdout.flush()
        start = os.lseek(1, 0, os.SEEK_CUR)
        print(prompt, end="", flush=True)
        self.prompts.append((start, os.lseek(1, 0, os.SEEK_CUR)))
        if not line:
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")


def _ignores_result(caller: types.FrameType | None) -> bool:
    """Does the caller throw away what its current call returns, as a pause does?"""
    import dis

    if caller is None:
        return False
    steps = (step for step in dis.get_instructions(caller.f_code) if step.offset > caller.f_lasti)
    return next(steps).opname == "POP_TOP"


@contextlib.contextmanager
def _descriptors(paths: list[str]) -> Iterator[None]:
    """Points descriptors 0, 1 and 2 at these files, for a while."""
    saved = [os.dup(number) for number in range(len(paths))]
    for number, path in enumerate(paths):
        with open(path, "wb" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    try:
        yield
    finally:
        for number, descriptor in enumerate(saved):
            os.dup2(descriptor, number)
            os.close(descriptor)


@contextlib.contextmanager
def _descriptors_without_dup(paths: list[str]) -> Iterator[None]:
    """The same for WebAssembly, which has no `dup`, and where they led nowhere before."""
    for number, path in enumerate(paths):
        _open_as(number, path)
    try:
        yield
    finally:
        for number in range(len(paths)):
            _open_as(number, os.devnull)


def _open_as(number: int, path: str) -> None:
    """Opens a file under that descriptor, by opening it until it is given the number."""
    with contextlib.suppress(OSError):  # the script may have closed it
        os.close(number)
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC if number else os.O_RDONLY
    others = []
    while (descriptor := os.open(path, flags)) != number:
        others.append(descriptor)
    for descriptor in others:
        os.close(descriptor)


@contextlib.contextmanager
def _standard_streams(modules: Modules, typed: str, limit: int) -> Iterator[list[str]]:
    """Makes the standard streams real files, and gives their paths."""
    folder = os.environ.get("TMPDIR", modules.folder)
    paths = [os.path.join(folder, f".{name}") for name in _STREAMS]
    with open(paths[0], "wb") as file:
        file.write(typed.encode(errors="replace"))
    saved = sys.stdin, sys.stdout, sys.stderr
    descriptors = _descriptors_without_dup if sys.platform == "wasi" else _descriptors
    with descriptors(paths):
        # We hold all three: a program may wrap their buffers again, which freeing them would close.
        sys.stdin = keyboard = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
        buffers = (io.BufferedWriter(_LimitedOutput(n, limit, modules)) for n in (1, 2))
        outputs = [io.TextIOWrapper(buffer, "utf-8", "replace", "\n") for buffer in buffers]
        sys.stdout, sys.stderr = outputs
        try:
            yield paths
        finally:
            for stream in (sys.stdout, sys.stderr, *outputs, keyboard):
                with contextlib.suppress(Exception, Stop):
                    stream.close()
            sys.stdin, sys.stdout, sys.stderr = saved


@contextlib.contextmanager
def _as_main(modules: Modules, file: str, arguments: tuple[str, ...]) -> Iterator[types.ModuleType]:
    """Gives a new `__main__`. The student's other files are imported afresh, as in a new
    process."""
    module = types.ModuleType("__main__")
    module.__file__ = os.path.join(modules.folder, file)
    search_path = sys.path[:]
    put_aside = {"__main__": sys.modules["__main__"]} | _unload(modules)
    sys.modules["__main__"] = module
    sys.path.insert(0, os.path.dirname(module.__file__))
    try:
        with replaced(sys, "argv", [file, *arguments]), replaced(modules, "runs_whole", True):
            yield module
    finally:
        _unload(modules)
        sys.modules.update(put_aside)
        sys.path[:] = search_path


def _unload(modules: Modules) -> dict[str, types.ModuleType]:
    paths = {os.path.join(modules.folder, *name.split("/")) for name in modules.by_path}
    names = [
        name
        for name, module in list(sys.modules.items())
        if type(module) is types.ModuleType and vars(module).get("__file__") in paths
    ]
    return {name: sys.modules.pop(name) for name in names if name != "__main__"}


def _execute(code: types.CodeType, module: types.ModuleType) -> tuple[int, BaseException | None]:
    """Runs a program as Python would. Gives its exit code, and the error behind it."""
    import threading

    before = set(threading.enumerate())
    try:
        exec(code, vars(module))
    except (Stop, SetAside, MemoryError):
        raise
    except SystemExit as exit:
        if exit.code is None or isinstance(exit.code, int):
            return exit.code or 0, exit
        print(exit.code, file=sys.stderr)
        return 1, exit
    except BaseException as error:
        import traceback

        trace = error.__traceback__
        traceback.print_exception(type(error), error, trace and trace.tb_next)
        return 1, error
    finally:
        for thread in set(threading.enumerate()) - before:
            if not thread.daemon:
                thread.join()
    return 0, None


def _code_of(modules: Modules, file: str) -> types.CodeType:
    if file in modules.by_path:
        return whole_code(modules.by_path[file])
    with open(os.path.join(modules.folder, file), "rb") as source:  # a support file
        return compile(source.read(), source.name, "exec", dont_inherit=True)


def run_as_main(modules: Modules, file: str, code: types.CodeType | None = None) -> bool:
    """Runs a file on the current streams, without its sleeps, and says whether it ended on a pause.

    A pause that says "press Enter" reads nothing, and is not counted. `code` runs in place of the
    file's.
    """
    real_input, has_paused = builtins.input, False

    def ask(prompt: object = "", /) -> str:
        nonlocal has_paused
        caller = sys._getframe().f_back
        if _PAUSE.search(str(prompt)) and _ignores_result(caller):
            return ""
        try:
            return real_input(str(prompt))
        except EOFError:
            if has_paused or not _ignores_result(caller):
                raise
            has_paused = True
            return ""

    with (
        _as_main(modules, file, ()) as main,
        replaced(builtins, "input", ask),
        replaced(time, "sleep", lambda _seconds: None),
        # The program may put streams of its own in their place.
        replaced(sys, "stdin", sys.stdin),
        replaced(sys, "stdout", sys.stdout),
    ):
        try:
            exec(code or _code_of(modules, file), vars(main))
        except SystemExit as exit:
            if isinstance(exit.code, str):  # a terminal shows it among the rest
                print(exit.code)
        finally:
            flush(sys.stdout)
    return has_paused


def run(
    modules: Modules, limit: int, file: str, typed: str, arguments: tuple[str, ...], raises: bool
) -> ScriptRun:
    """Runs a file on what is `typed`. With `raises`, a program that fails raises its error."""
    code = _code_of(modules, file)
    keyboard = _NotedInput()
    with (
        _standard_streams(modules, typed, limit) as paths,
        _as_main(modules, file, arguments) as main,
        replaced(builtins, "input", keyboard),
    ):
        exit_code, error = _execute(code, main)
    with open(paths[1], "rb") as output, open(paths[2], "rb") as errors:
        printed, complaints = output.read(limit + 1), errors.read(_MAX_ERROR_BYTES)
    if len(printed) > limit:
        raise Stop("output")
    if error and exit_code and raises:
        raise error
    prompts = tuple(
        (len(_text(printed[:a])), len(_text(printed[:b]))) for a, b in keyboard.prompts[:1000]
    )
    return ScriptRun(_text(printed), _text(complaints), exit_code, prompts)


def _text(data: bytes) -> str:
    return data.decode(errors="replace").replace("\r\n", "\n")
