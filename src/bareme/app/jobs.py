"""Long work, in a process of its own: grading forks workers, and sets the language."""

import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress

from bareme.classwork.assignment.stored import Progress
from bareme.grading.batch.child import Child, Pipe, leave_with_parent
from bareme.grading.batch.worker import WorkerDied
from bareme.grading.engine.needs import NeedsTrust
from bareme.support import i18n
from bareme.support.errors import UserError
from bareme.support.i18n import _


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
        self._child = Child(_run, work, i18n.language(), daemon=False)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def stop(self) -> None:
        """Ends the job at once, which is always safe: the store keeps the last whole run."""
        if self.running:
            self._was_stopped = True
            self._child.process.kill()
        self.wait()

    def wait(self) -> None:
        self._listener.join()

    def _listen(self) -> None:
        ended = False
        with suppress(EOFError, OSError), self._child.pipe:
            while not ended:
                match self._child.receive():
                    case "progress", done, total:
                        self.done, self.total = done, total
                    case "end", result, error, refusal:
                        self.result, self.error, self.refusal = result, error, refusal
                        ended = True
        self._child.process.join()
        if not ended and self._was_stopped:
            self.error = _("Stopped before the end.")
        elif not ended:
            message = _("The work stopped unexpectedly (exit code {code}). Try again.")
            self.error = message.format(code=self._child.process.exitcode)
        try:
            self._conclude(self)
        except (UserError, OSError) as trouble:
            self.error = self.error or str(trouble)
        except Exception as trouble:
            traceback.print_exc()
            self.error = unexpected(trouble)
        finally:
            self.running = False


def _run(pipe: Pipe, work: Callable[[Progress], object], language: str) -> None:
    i18n.set_language(language)
    leave_with_parent()
    try:
        result = work(lambda done, total: pipe.send(("progress", done, total)))
        pipe.send(("end", result, "", None))
    except (UserError, OSError, WorkerDied) as error:
        pipe.send(("end", None, str(error), error if isinstance(error, NeedsTrust) else None))
    except KeyboardInterrupt:
        pass  # Ctrl+C reaches the app and its jobs alike
    except Exception as error:
        traceback.print_exc()
        pipe.send(("end", None, unexpected(error), None))


def give_way() -> None:
    """Lowers the priority of a job that the teacher does not wait for."""
    if sys.platform != "win32":
        os.nice(5)


def unexpected(error: Exception) -> str:
    message = _("Bareme itself failed ({error}). The terminal has the details.")
    return message.format(error=f"{type(error).__name__}: {error}")
