"""A confined process's end of the talk with its worker."""

import _thread
import io
import marshal
import os
from typing import Any, NoReturn

from bareme.protocol.messages import Message, Notice, Question, Reply, SourceLine
from bareme.protocol.stop import Cause
from bareme.protocol.values import Codec, TooLarge, dumps

# Taken now, since a test may patch them. Only the worker, which is trusted, sends marshalled data.
_exit, _write, _getpid, _loads = os._exit, os.write, os.getpid, marshal.loads


class Channel:
    """Sends messages to the worker and reads its replies. Subclasses supply the transport."""

    def __init__(self) -> None:
        self._lock = _thread.RLock()

    def write(self, text: str) -> None:
        raise NotImplementedError

    def read(self) -> Message:
        raise NotImplementedError

    def tell(self, kind: Notice | Question | Reply, *values: Any) -> None:
        try:
            text = dumps([kind, Codec().encode_all(values)])
        except (TooLarge, RecursionError, MemoryError):
            self.stop("huge")
        with self._lock:
            self.write(text)

    def ask(self, kind: Question | Reply, *values: Any) -> Any:
        """Sends a message, and gives the one value of the worker's reply."""
        with self._lock:
            self.tell(kind, *values)
            return self.read()[1][0]

    def stop(self, cause: Cause, line: SourceLine | None = None) -> NoReturn:
        """Ends the process at once, out of reach of the student's `except`."""
        self.tell("stop", cause, line)
        _exit(0)


class Pipes(Channel):
    def __init__(self, reading: int, writing: int) -> None:
        super().__init__()
        self._incoming, self._writing = io.BufferedReader(io.FileIO(reading)), writing
        self._pid = _getpid()

    def write(self, text: str) -> None:
        if _getpid() != self._pid:  # a copy that the student's code forked has come back
            _exit(0)
        data = len(text).to_bytes(4, "big") + text.encode()
        while data:
            data = data[_write(self._writing, data) :]

    def read(self) -> Message:
        size = int.from_bytes(self._incoming.read(4), "big")
        if not size:
            _exit(0)
        message: Message = _loads(self._incoming.read(size))
        return message
