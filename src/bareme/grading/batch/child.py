"""A child process that talks to its parent through a pipe, and does not outlive it."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from multiprocessing import connection
from typing import Any

Pipe = Any
"""Its class depends on the system."""


class Child:
    """Runs `target(pipe, *arguments)`. A `daemon` is ended when this process exits, and any other
    is waited for."""

    def __init__(
        self, target: Callable[..., None], *arguments: Any, daemon: bool, may_fork: bool = False
    ) -> None:
        can_fork = may_fork and sys.platform == "linux" and hasattr(os, "fork")
        starter: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
        multiprocessing.current_process().daemon = False  # or a Dask worker could have no child
        self.pipe, theirs = starter.Pipe()
        self.process = starter.Process(target=target, args=(theirs, *arguments), daemon=daemon)
        self.process.start()
        theirs.close()

    def receive(self) -> Any:
        """Waits for its next message. Raises EOFError or OSError if it has ended."""
        # On Windows, the pipe stays open if the process is killed before it has taken its end.
        if self.pipe not in connection.wait([self.pipe, self.process.sentinel]):
            raise EOFError
        return self.pipe.recv()


def leave_with_parent(clean_up: Callable[[], None] = lambda: None) -> None:
    """Called in the child, so that it ends even if its parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            clean_up()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
