"""What the benchmarks of `bareme review` share. They need Linux."""

import contextlib
import ctypes
import json
import os
import resource
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import refactory_data
from common import BAREME
from refactory_data import Question

from bareme.classwork.review.similar.pairs import SimilarWork
from bareme.course.loading import load_exercises
from bareme.model.report import ExerciseReport, Student
from bareme.model.review import Pair
from bareme.model.submission import SourceFile, Work

_PR_SET_CHILD_SUBREAPER = 36


class Reviewed(NamedTuple):
    """`cpu` is the seconds of all its processes, and `megabytes` the peak of the largest."""

    review: dict[str, Any]
    cpu: float
    megabytes: float


def held_out(data: Path, number: int) -> Question:
    """The half of a question's programs that no setting of the review was tuned on."""
    return _half(refactory_data.load(data, number), 1)


def for_tuning(data: Path, number: int) -> Question:
    return _half(refactory_data.load(data, number), 0)


def _half(question: Question, parity: int) -> Question:
    programs = question.programs.items()
    question.programs = {n: text for n, text in programs if zlib.crc32(n.encode()) % 2 == parity}
    return question


def similar_pairs(course: Path, texts: Mapping[str, str]) -> list[Pair]:
    """What `review` finds among these students' files, without the time that grading takes."""
    [exercise] = load_exercises(course)
    similar, [file] = SimilarWork(exercise), exercise.definition.files
    result = ExerciseReport(id="", title="", score=0, max_score=0, complete=True, questions=[])
    for id, text in texts.items():
        similar.add(Student(id, id), Work({file: SourceFile(text, file)}), result)
    return list(similar.pairs())


def review(course: Path) -> Reviewed:
    # A worker's sandbox ends after the worker. Adopting such orphans lets their time be counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    list(_ends_of_children())
    command = [*BAREME, "review", "--out", str(course / "reports")]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    os.posix_spawn(command[0], command, os.environ, file_actions=quiet)
    usages = list(_ends_of_children())
    return Reviewed(
        json.loads((course / "reports" / "review.json").read_bytes()),
        cpu=sum(usage.ru_utime + usage.ru_stime for usage in usages),
        megabytes=max(usage.ru_maxrss for usage in usages) * 1024 / 1e6,
    )


def _ends_of_children() -> Iterator[resource.struct_rusage]:
    with contextlib.suppress(ChildProcessError):
        while True:
            yield os.wait4(-1, 0)[2]
