"""How strong each exercise's checks are. That is long to find, so the app keeps the last result."""

from contextlib import suppress
from pathlib import Path

import msgspec

from bareme.exercises.verify.appraisal import Appraisal
from bareme.grading.batch.task import harness_digest
from bareme.model.exercise import Exercise
from bareme.support import atomic


class Rating(msgspec.Struct):
    """An exercise's points and strength. One that has a flaw has no `appraisal`."""

    points: float | None
    appraisal: Appraisal | None


class Ratings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of(self, exercise: Exercise) -> Rating | None:
        with suppress(OSError, msgspec.DecodeError):
            content = (self._folder / exercise.id).read_bytes()
            key, rating = msgspec.msgpack.decode(content, type=tuple[str, Rating])
            return rating if key == _key(exercise) else None
        return None

    def keep(self, exercise: Exercise, rating: Rating) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        atomic.write(self._folder / exercise.id, msgspec.msgpack.encode((_key(exercise), rating)))


def _key(exercise: Exercise) -> str:
    return f"{harness_digest()} {exercise.digest}"
