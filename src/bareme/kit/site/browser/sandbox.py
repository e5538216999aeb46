"""The engine's sandbox, where there is no second process.

Sessions, conversations, limits and the student's host are the engine's own. Only the transport
differs: a request runs to its end inside `send`, and the conversation takes each message as it is
written. Each request gets a new host, and a snapshot undoes what it did.
"""

import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import NoReturn

from bareme.confined import host, libraries
from bareme.confined.channel import Channel
from bareme.confined.checks import runner
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Conversation
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.launcher import Sandbox
from bareme.grading.sandbox.process import Process, Usage
from bareme.kit.site.browser import unsupported
from bareme.kit.site.browser.interrupter import Interrupter
from bareme.kit.site.browser.snapshot import Snapshot
from bareme.kit.site.browser.supervisor import Supervisor
from bareme.protocol.messages import Message, Setup, SourceLine
from bareme.protocol.stop import Cause, Stop
from bareme.protocol.values import dumps

_REPLIES = ('["return"', '["raise"')


class BrowserSandbox(Sandbox):
    def __init__(self, supervisor: Supervisor, environment: Environment) -> None:
        super().__init__(environment, configures_pytest=False)
        self._supervisor, self._is_ready = supervisor, False

    def get_ready(self) -> None:
        if not self._is_ready:
            host.warm_up()
            unsupported.load()
            libraries.load([], list(self.environment.preload))
            libraries.set_up_tools(self.workspace.scratch)
            self._is_ready = True

    def start(self, files: Mapping[str, bytes]) -> Process:
        if not self.workspace.is_intact():
            self.close()
        self.get_ready()
        self.workspace.fill(files)
        return _BrowserProcess(self, self._supervisor)

    def converse(
        self, process: Process, budget: Budget, is_overfull: Callable[[], bool]
    ) -> Conversation:
        assert isinstance(process, _BrowserProcess)
        process.conversation = super().converse(process, budget, is_overfull)
        return process.conversation


class _BrowserProcess(Process):
    """Stands in for a confined process. `inbox` holds the engine's messages, and `_outbox` the
    host's."""

    conversation: Conversation

    def __init__(self, sandbox: BrowserSandbox, supervisor: Supervisor) -> None:
        super().__init__(may_start_programs=False)
        self._sandbox, self.supervisor = sandbox, supervisor
        self._interrupter = Interrupter(supervisor.worker, self._look)
        self.inbox: deque[Message] = deque()
        self._outbox: deque[bytes] = deque()
        self._stop: Stop | None = None
        self._is_running = False

    def send(self, message: Message) -> None:
        if message[0] == "setup":
            self._setup = message
            self._outbox.append(dumps(["return", [False]]).encode())
            return
        self.inbox.append(message)
        if not self._is_running:  # otherwise it is the answer that the host is waiting for
            self._run_request()

    def receive(self) -> bytes:
        if self._outbox:
            return self._outbox.popleft()
        raise self._stop or Stop("crash")

    def usage(self) -> Usage:
        return Usage(self.supervisor.seconds_used(), memory=self.supervisor.memory_used())

    def end(self) -> None:
        pass

    def deliver(self, message: str) -> None:
        """Have the conversation take a message of the host's now."""
        if self._stop:
            self._interrupter.end()
        with self._interrupter.paused():
            self._outbox.append(message.encode())
            if message.startswith(_REPLIES):
                return
            try:
                kind, values = self.conversation.receive()
                self.conversation.serve(kind, values)
                self.supervisor.follow(kind, values, self.conversation.running)
            except Stop as stop:
                self._halt(stop)

    def _halt(self, stop: Stop) -> NoReturn:
        self._stop = self._stop or stop
        self._interrupter.end()

    def _look(self) -> None:
        try:
            self.conversation.clock.spend(self.supervisor.tick())
        except Stop as stop:
            self._halt(stop)

    def _run_request(self) -> None:
        workspace = self._sandbox.workspace
        snapshot, self._is_running = Snapshot(), True
        try:
            os.chdir(workspace.folder)
            os.environ.update(self._sandbox.environment.variables(workspace))
            tempfile.tempdir, sys.dont_write_bytecode = None, True
            unsupported.on_use(self.supervisor.absent, lambda: self._halt(Stop("unrecorded")))
            os._exit = lambda status: self._halt(Stop("exit"))
            self._interrupter.run(self._serve)
        finally:
            snapshot.restore()
            self._is_running = False
            self.supervisor.rest()

    def _serve(self) -> None:
        student = _BrowserHost(os.getcwd(), self)
        student.set_up(*self._setup[1])
        self.supervisor.start(context=repr(Setup(*self._setup[1]).lent))
        while self.inbox:
            student.serve(*self.inbox.popleft())


class _BrowserChannel(Channel):
    def __init__(self, process: _BrowserProcess) -> None:
        super().__init__()
        self._process = process

    def write(self, text: str) -> None:
        self._process.deliver(text)

    def read(self) -> Message:
        return self._process.inbox.popleft()

    def stop(self, cause: Cause, line: SourceLine | None = None) -> NoReturn:
        self.tell("stop", cause, line)
        raise AssertionError("that notice ends the request")


class _BrowserHost(host.Host):
    def __init__(self, folder: str, process: _BrowserProcess) -> None:
        self.process = process
        super().__init__(folder, _BrowserChannel(process), self._run_in_this_interpreter)

    def _run_in_this_interpreter(self, *arguments: object) -> None:
        time.sleep = self.process.supervisor.sleep  # type: ignore[assignment]
        runner.run(*arguments)  # type: ignore[arg-type]

    def sleep(self, seconds: float) -> None:
        with self.process.supervisor.sleeping():
            super().sleep(seconds)
