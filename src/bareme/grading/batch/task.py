"""The unit of work, the same on this machine and on a cluster: bytes in, bytes out."""

import contextlib
import hashlib
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

import bareme
from bareme.grading.batch.worker import WorkerDied, workers
from bareme.model.exercise import Exercise
from bareme.model.graded import GradedWork, ungraded
from bareme.model.submission import Work
from bareme.support import i18n
from bareme.support.errors import UserError
from bareme.support.i18n import _
from bareme.support.text import printable

if TYPE_CHECKING:
    from bareme.grading.engine.prepared import PreparedExercise

Job = tuple[int, bytes, bool]
"""The index of an exercise, a student's work, and whether it may run outside the sandbox."""

_MAX_WARM = 20
_warm: dict[tuple[bytes, str], "PreparedExercise"] = {}


@cache
def harness_digest() -> str:
    """A version of Bareme that changes whenever its code or messages do."""
    package, digest = Path(bareme.__file__).parent, hashlib.sha256()
    files = [*package.rglob("*.py"), *package.rglob("*.mo")]
    for name in sorted(path.relative_to(package).as_posix() for path in files):
        if not name.startswith("builtin/"):  # the wheel's course, which a checkout keeps elsewhere
            digest.update((package / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{bareme.__version__}+{digest.hexdigest()[:12]}"


def grade_jobs(harness: str, language: str, exercises: list[bytes], jobs: list[Job]) -> list[bytes]:
    """Gives a `GradedWork` for each job."""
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


def _grade_alone(exercises: list[bytes], job: Job) -> bytes:
    try:
        return workers.call(_grade_here, exercises, [job])[0]
    except WorkerDied as error:
        return grader_fault(exercises[job[0]], str(error))


def grader_fault(exercise: bytes, message: str) -> bytes:
    """The result of a job on which the grader failed: no question has a score."""
    return msgspec.msgpack.encode(
        ungraded(msgspec.msgpack.decode(exercise, type=Exercise), message)
    )


def _grade_here(exercises: list[bytes], jobs: list[Job]) -> list[bytes]:
    from bareme.grading.engine.grading import grade_work

    results = []
    for index, work, is_trusted in jobs:
        try:
            prepared = prepare_for_students(exercises[index], is_trusted)
            started = time.perf_counter()
            graded: GradedWork = grade_work(prepared, msgspec.msgpack.decode(work, type=Work))
            graded.seconds = time.perf_counter() - started
            results.append(msgspec.msgpack.encode(graded))
        except UserError:
            raise
        except Exception as error:
            described = printable(f"{type(error).__name__}: {error}"[:300])
            message = _("The grader failed: {error}").format(error=described)
            results.append(grader_fault(exercises[index], message))
    return results


def prepare_for_students(exercise: bytes, is_trusted: bool) -> "PreparedExercise":
    from bareme.grading.engine.needs import NeedsTrust

    prepared = prepare_once(exercise)
    if prepared.needs and not is_trusted:
        raise NeedsTrust({prepared.exercise.id: prepared.needs})
    return prepared


def prepare_once(exercise: bytes) -> "PreparedExercise":
    """Prepares an exercise in a worker, which keeps it for the next students."""
    from bareme.grading.engine.preparing.stages import prepare

    key = exercise, i18n.language()
    if key not in _warm:
        if len(_warm) >= _MAX_WARM:
            del _warm[next(iter(_warm))]
        _warm[key] = prepare(msgspec.msgpack.decode(exercise, type=Exercise))
    return _warm[key]
