"""The unit of work, the same on this machine and on a cluster: bytes in, bytes out."""

import contextlib
import hashlib
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

import bareme
from bareme import i18n
from bareme.batch.worker import WorkerDied, workers
from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.graded import Graded, ungraded
from bareme.i18n import _
from bareme.submission import Work

if TYPE_CHECKING:
    from bareme.engine.grader import Grader

_MAX_WARM = 20
_warm: dict[tuple[bytes, str], "Grader"] = {}


@cache
def harness_digest() -> str:
    """Changes whenever the code or the messages of the engine do."""
    package, digest = Path(bareme.__file__).parent, hashlib.sha256()
    for pattern in (
        "*.py",
        "runtime/*.py",
        "sandbox/*.py",
        "engine/*.py",
        "batch/*.py",
        "locale/*.mo",
    ):
        for path in sorted(package.glob(pattern), key=lambda path: path.name):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{bareme.__version__}+{digest.hexdigest()[:12]}"


def grade_jobs(
    harness: str, language: str, exercises: list[bytes], jobs: list[tuple[int, bytes]]
) -> list[bytes]:
    """Each job is the index of an exercise and a student's work. Gives a `Graded` for each."""
    i18n.set_language(language)
    if harness != harness_digest():
        raise other_version(harness_digest())
    with contextlib.suppress(WorkerDied):
        return workers.call(_grade_here, exercises, jobs)
    return [_grade_alone(exercises, job) for job in jobs]


def other_version(theirs: str) -> UserError:
    message = _(
        "A worker has Bareme {theirs}, and this machine has another version. "
        "Install the same everywhere."
    )
    return UserError(message.format(theirs=theirs))


def _grade_alone(exercises: list[bytes], job: tuple[int, bytes]) -> bytes:
    try:
        return workers.call(_grade_here, exercises, [job])[0]
    except WorkerDied:
        return gave_way(
            exercises[job[0]], _("The grader's process ended in the middle of the tests.")
        )


def gave_way(exercise: bytes, message: str) -> bytes:
    return msgspec.msgpack.encode(
        ungraded(msgspec.msgpack.decode(exercise, type=Exercise), message)
    )


def _grade_here(exercises: list[bytes], jobs: list[tuple[int, bytes]]) -> list[bytes]:
    from bareme.engine.marking import mark
    from bareme.engine.plan import describe_error

    results = []
    for index, work in jobs:
        try:
            grader = warm_grader(exercises[index])
            started = time.perf_counter()
            graded: Graded = mark(grader, msgspec.msgpack.decode(work, type=Work))
            graded.seconds = time.perf_counter() - started
            results.append(msgspec.msgpack.encode(graded))
        except UserError:
            raise
        except BaseException as error:
            message = _("The grader failed: {error}").format(error=describe_error(error))
            results.append(gave_way(exercises[index], message))
    return results


def warm_grader(exercise: bytes) -> "Grader":
    """Only ever called in a worker."""
    import gc

    from bareme.engine.grader import Grader

    key = exercise, i18n.language()
    if key not in _warm:
        if len(_warm) >= _MAX_WARM:
            _warm.pop(next(iter(_warm))).close()
        _warm[key] = Grader(msgspec.msgpack.decode(exercise, type=Exercise))
        gc.freeze()  # pytest's many objects would make each collection slow
    return _warm[key]
