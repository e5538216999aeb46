"""From submissions to reports, in order, holding only a few of them in memory."""

import contextlib
import hashlib
import os
import platform
from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from itertools import islice

import msgspec

from bareme.grading.batch.cache import Cache
from bareme.grading.batch.task import Job, grade_jobs, grader_fault, harness_digest
from bareme.grading.batch.worker import workers
from bareme.grading.engine.libraries import library_versions
from bareme.grading.engine.needs import native_if_a_kit, refuse_untrusted
from bareme.grading.sandbox import choice
from bareme.model import scoring
from bareme.model.display import ran_unconfined
from bareme.model.exercise import Exercise
from bareme.model.graded import GradedWork, weakest
from bareme.model.report import EVERY_FILE, ExerciseReport, Provenance, Report
from bareme.model.submission import Submission
from bareme.support import i18n, shortcuts
from bareme.support.errors import UserError
from bareme.support.i18n import _

_CHUNKS_AHEAD = 6
_MAX_CHUNK = 12
_decode = msgspec.msgpack.Decoder(GradedWork).decode


@contextlib.contextmanager
def local(jobs: int) -> Iterator[tuple[Executor, int]]:
    executor = ThreadPoolExecutor(jobs)
    workers.resume()
    try:
        yield executor, jobs
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        workers.stop()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def grade_one(
    exercises: Sequence[Exercise],
    submission: Submission,
    executor: Executor,
    trusted: Container[str] = (),
) -> Iterator[Report]:
    """Starts grading one submission at once. The iterator waits for its report."""
    exercises = list(map(native_if_a_kit, exercises))
    refuse_untrusted(exercises, trusted)
    results = Batch(exercises, executor, 1, Cache(None), trusted).reports([submission], 1)
    return (report for report, _submission in results)


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("pytest", "hypothesis")}
    return {"bareme": harness_digest(), "python": platform.python_version(), **libraries}


@dataclass
class _Slot:
    """One student's work on one exercise."""

    work_hash: str
    key: bytes
    result: bytes | None
    cached: bool


@dataclass
class _Chunk:
    rows: list[tuple[Submission, list[_Slot]]] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    future: "Future[list[bytes]] | None" = None


class Batch:
    """Grades submissions through an executor and a cache. Students' code may run outside the
    sandbox for the exercises whose ids are `trusted`."""

    def __init__(
        self,
        exercises: Sequence[Exercise],
        executor: Executor,
        jobs: int,
        cache: Cache,
        trusted: Container[str] = (),
    ) -> None:
        self._trusted = trusted
        self._exercises, self._executor, self._jobs, self._cache = exercises, executor, jobs, cache
        self._encoded = [msgspec.msgpack.encode(exercise) for exercise in exercises]
        settings: list[object] = [
            _versions(),
            i18n.language(),
            platform.system(),
            os.environ.get("BAREME_START"),
            choice.relies_on_kernel(),
            choice.uses_wasm(),
            os.environ.get(shortcuts.SWITCH),
            list(map(library_versions, exercises)),
        ]
        self._settings = repr(settings)

    def reports(
        self, submissions: Iterable[Submission], count: int
    ) -> Iterator[tuple[Report, Submission]]:
        # Small classes go one by one, to keep every worker busy and the progress bar honest.
        size = max(1, min(_MAX_CHUNK // len(self._exercises), count // (20 * self._jobs)))
        remaining = iter(submissions)
        chunks = map(self._submit, iter(lambda: list(islice(remaining, size)), []))
        waiting = deque(islice(chunks, _CHUNKS_AHEAD * self._jobs))  # these start at once

        def collect() -> Iterator[tuple[Report, Submission]]:
            while waiting:
                yield from self._collect(waiting.popleft())
                waiting.extend(islice(chunks, 1))

        return collect()

    def _submit(self, submissions: list[Submission]) -> _Chunk:
        chunk = _Chunk()
        for submission in submissions:
            slots = []
            for index, exercise in enumerate(self._exercises):
                work = msgspec.msgpack.encode(submission.work[exercise.id], order="deterministic")
                work_hash = hashlib.sha256(work).hexdigest()
                is_trusted = exercise.id in self._trusted
                facts = f"{self._settings}{is_trusted}{exercise.digest}{exercise.cells}{work_hash}"
                key = hashlib.sha256(facts.encode()).digest()
                result = self._cache.get(key)
                slots.append(_Slot(work_hash, key, result, cached=result is not None))
                if not result:
                    chunk.jobs.append((index, work, is_trusted))
            chunk.rows.append((submission, slots))
        if chunk.jobs:
            task = harness_digest(), i18n.language(), self._encoded, chunk.jobs
            chunk.future = self._executor.submit(grade_jobs, *task)
        return chunk

    def _results(self, chunk: _Chunk) -> list[bytes]:
        try:
            return chunk.future.result() if chunk.future else []
        except UserError:
            raise
        except CancelledError:
            raise UserError(_("The scheduler was lost. Run the command again to finish.")) from None
        except Exception as error:
            message = _("The grader failed: {error}").format(error=type(error).__name__)
            return [grader_fault(self._encoded[index], message) for index, *_job in chunk.jobs]

    def _collect(self, chunk: _Chunk) -> Iterator[tuple[Report, Submission]]:
        fresh = iter(self._results(chunk))
        for submission, slots in chunk.rows:
            provenance, reports, ids = Provenance(_versions()), [], [e.id for e in self._exercises]
            notes = [note for note in submission.notes if note.exercise in (None, *ids)]
            protections, is_unconfined = [], False
            for exercise, slot in zip(self._exercises, slots, strict=True):
                result = slot.result or next(fresh)
                graded = _decode(result)
                if slot.cached:
                    provenance.cached.append(exercise.id)
                elif graded.repeatable:
                    self._cache.put(slot.key, result)
                reports.append(graded.report)
                notes += graded.notes
                is_unconfined |= graded.is_unconfined
                protections.append(graded.protections)
                provenance.submission_hashes[exercise.id] = slot.work_hash
                provenance.grader_hashes[exercise.id] = exercise.digest
                provenance.seconds = round(provenance.seconds + graded.seconds, 4)
            provenance.isolation = weakest(protections)
            if is_unconfined:
                _withdraw_proofs(reports)
            yield scoring.student_report(submission.student, reports, notes, provenance), submission


def _withdraw_proofs(reports: Sequence[ExerciseReport]) -> None:
    """Marks every check as not tamper-proof: code that is loose on the machine could change the
    marks of every exercise."""
    reason = ran_unconfined()
    for report in reports:
        for check in (check for question in report.questions for check in question.checks):
            check.tamper_proof = False
        report.together = {EVERY_FILE: reason}
