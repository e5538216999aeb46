"""Watching what happens while checks run: the files that are opened, and the lines that run."""

import os
import re
import sys
import types
from collections.abc import Collection
from typing import Any

from bareme.confined.channel import Channel
from bareme.confined.modules import Modules
from bareme.confined.on_disk import relative_to
from bareme.protocol.messages import Plan, SourceLine, Topic

_COMMAND_AT = {"subprocess.Popen": 1, "os.system": 0}


class OpenedFiles:
    """Notes the files of the working folder that the tests open, and those that the program does.

    The program is refused the plan's `unreadable` ones.
    """

    def __init__(self, modules: Modules, plan: Plan) -> None:
        self._modules, self._unreadable = modules, plan.unreadable
        self._grader_modules = plan.grader_modules
        self._opened: dict[Topic, set[str]] = {}
        sys.addaudithook(self._note)

    def take(self) -> dict[Topic, set[str]]:
        opened, self._opened = self._opened, {}
        return opened

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
            paths, is_by_code = [arguments[0]], self._is_the_program_opening()
        elif event in _COMMAND_AT:  # a program may read any file that its command line names
            command = arguments[_COMMAND_AT[event]]
            words = list(map(str, command if isinstance(command, list | tuple) else [command]))
            paths, is_by_code = [*words, *re.findall(r"[\w./\\-]+", " ".join(words))], True
        else:
            return
        files = {relative_to(self._modules.folder, os.path.abspath(path)) for path in paths}
        if is_by_code and any(file in self._unreadable for file in files):
            raise PermissionError(13, "Permission denied")
        self._opened.setdefault("read_by_code" if is_by_code else "read", set()).update(files)

    def _is_the_program_opening(self) -> bool:
        """Is the program itself opening the file, rather than a test's callback or our timer?"""
        frame: types.FrameType | None = sys._getframe(2)
        while frame and not self._modules.file_of(frame.f_code):
            file = relative_to(self._modules.folder, frame.f_code.co_filename)
            if file in self._grader_modules or frame.f_code.co_name == "_on_busy":
                return False
            frame = frame.f_back
        return frame is not None


class LinesRun:
    """Tells the worker when one of the `watched` lines first runs, and when a function of the
    program is first called while it is already running."""

    def __init__(self, modules: Modules, channel: Channel, watched: Collection[SourceLine]) -> None:
        self._modules, self._channel, self._unseen = modules, channel, set(watched)
        self._recursive: set[types.CodeType] = set()

    def start(self) -> None:
        sys.settrace(self._on_call)

    def _on_call(self, frame: types.FrameType, _event: str, _argument: Any) -> Any:
        code = frame.f_code
        file = self._modules.file_of(code)
        if not file:
            return None
        caller = frame.f_back
        while caller and caller.f_code is not code:
            caller = caller.f_back
        if caller and code not in self._recursive:
            self._recursive.add(code)
            self._channel.tell("observed", "recursed", f"{file}:{code.co_firstlineno}")
        return self._on_line

    def _on_line(self, frame: types.FrameType, event: str, _argument: Any) -> Any:
        line = self._modules.file_of(frame.f_code), frame.f_lineno
        if event == "line" and line in self._unseen:
            self._unseen.remove(line)
            self._channel.tell("observed", "ran", "{}:{}".format(*line))
        return self._on_line
