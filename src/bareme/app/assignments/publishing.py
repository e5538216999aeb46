"""Keeping an output folder's files in step with the marks that are given in the app."""

import threading
from collections.abc import Callable
from functools import partial

from bareme.app.assignments import tasks
from bareme.app.jobs import Job
from bareme.classwork.outputs.publisher import publish
from bareme.classwork.results.store import Store

_QUIET_SECONDS = 5  # after the last change, before the folder's pages and gradebook follow


class Publishing:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._job: Job | None = None
        self._timer: threading.Timer | None = None

    @property
    def is_behind(self) -> bool:
        with self._store.reading():  # takes in what was typed in marks.csv
            pass
        return self._store.published.is_behind()

    @property
    def was_asked(self) -> bool:
        return self._timer is not None

    def soon(self) -> None:
        """Writes the files after a pause. The mark itself is safe as soon as it is saved."""
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_QUIET_SECONDS, self._start)
        self._timer.daemon = True
        self._timer.start()

    def now(self, busy: Callable[[], None]) -> None:
        """Writes the files at once. `busy` is called if another process has the folder."""
        while timer := self._timer:
            self._timer = None
            timer.cancel()
            timer.join()
        if self._job:
            self._job.wait()
        publish(self._store, busy)

    def _start(self) -> None:
        if self._job and self._job.running:
            self.soon()
        else:
            self._job = Job(partial(tasks.publish, self._store.folder.root))
