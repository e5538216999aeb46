"""Long work, in a process of its own: grading forks workers, and sets the language."""

import multiprocessing
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import connection
from typing import Any

from bareme.grading.batch.worker import WorkerDied
from bareme.grading.engine.needs import NeedsTrust
from bareme.support import i18n
from bareme.support.errors import UserError
from bareme.support.i18n import _

Progress = Callable[[int, int], None]
"""Told how many are done, and out of how many."""


class Job:
    """Runs `work(progress)`, which must be picklable. Once `running` is false, the job has either
    its `result` or an `error` in the command line's words, and `conclude` has been called.
    One that stopped for want of the teacher's agreement has that `refusal` too."""

    def __init__(
        self,
        work: Callable[[Progress], object],
        conclude: Callable[["Job"], None] = lambda _job: None,
    ) -> None:
        self._conclude = conclude
        self.running, self._was_stopped = True, False
        self.done = self.total = 0
        self.result: object = None
        self.error = ""
        self.refusal: NeedsTrust | None = None
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe(duplex=False)
        self._process = spawn.Process(target=_run, args=(work, i18n.language(), theirs))
        self._process.start()
        theirs.close()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def stop(self) -> None:
        """The store keeps the last whole run, whenever a process is stopped."""
        if self.running:
            self._was_stopped = True
            self._process.kill()
        self.wait()

    def wait(self) -> None:
        self._listener.join()

    def _listen(self) -> None:
        ended = False
        with suppress(EOFError, OSError), self._pipe:
            # On Windows, the pipe stays open if the process is killed before it has taken its end.
            while not ended and self._pipe in connection.wait([self._pipe, self._process.sentinel]):
                match self._pipe.recv():
                    case "progress", done, total:
                        self.done, self.total = done, total
                    case "refusal", refusal:
                        self.refusal = refusal
                    case "end", result, error:
                        self.result, self.error, ended = result, error, True
        self._process.join()
        if not ended and self._was_stopped:
            self.error = _("Stopped before the end.")
        elif not ended:
            message = _("The work stopped unexpectedly (exit code {code}). Try again.")
            self.error = message.format(code=self._process.exitcode)
        try:
            self._conclude(self)
        except (UserError, OSError) as trouble:
            self.error = self.error or str(trouble)
        except Exception as trouble:
            traceback.print_exc()
            self.error = unexpected(trouble)
        finally:
            self.running = False


def _run(work: Callable[[Progress], object], language: str, pipe: Any) -> None:
    i18n.set_language(language)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    try:
        pipe.send(("end", work(lambda done, total: pipe.send(("progress", done, total))), ""))
    except (UserError, OSError) as error:
        if isinstance(error, NeedsTrust):
            pipe.send(("refusal", error))
        pipe.send(("end", None, str(error)))
    except WorkerDied:
        pipe.send(("end", None, _("The grader's process ended in the middle of the tests.")))
    except KeyboardInterrupt:
        pass  # Ctrl+C reaches the app and its jobs alike
    except Exception as error:
        traceback.print_exc()
        pipe.send(("end", None, unexpected(error)))


def give_way() -> None:
    """For a job that the teacher does not wait for: they are working meanwhile."""
    if sys.platform != "win32":
        os.nice(5)


def unexpected(error: Exception) -> str:
    message = _("Bareme itself failed ({error}). The terminal has the details.")
    return message.format(error=f"{type(error).__name__}: {error}")


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
