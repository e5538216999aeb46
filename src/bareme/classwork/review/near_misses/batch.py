"""The near misses of a whole class in one exercise: shared among the workers, and cached."""

import hashlib
import platform
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from typing import NamedTuple

import msgspec

from bareme.classwork.review.near_misses.aids import AidsGatherer
from bareme.classwork.review.near_misses.mending import FailedWork, fixes_of, is_worth_searching
from bareme.classwork.review.near_misses.wording import Fix
from bareme.grading.batch.cache import Cache
from bareme.grading.batch.task import harness_digest
from bareme.grading.batch.worker import workers
from bareme.grading.engine.needs import NeedsTrust
from bareme.model.exercise import Exercise
from bareme.model.report import ExerciseReport
from bareme.model.review import FixGroup, NearMiss
from bareme.model.submission import Work
from bareme.support.errors import UserError
from bareme.support.i18n import _, language

_encode = msgspec.msgpack.Encoder(order="deterministic").encode


class _Pending(NamedTuple):
    student: str
    work: bytes
    needs: list[str]  # the questions whose aids the search will use


class NearMisses:
    """Searches one exercise for a class: `add` each student's work, then `search`. What could not
    be searched is told in `troubles`."""

    def __init__(self, exercise: Exercise, is_trusted: bool = False) -> None:
        self._exercise, self._is_trusted = exercise, is_trusted
        self._gatherers = {id: AidsGatherer(exercise, id) for id in exercise.questions}
        self._entries: list[_Pending] = []
        self._fixes: list[tuple[str, Fix]] = []
        self.troubles: list[str] = []

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, student: str, work: Work, result: ExerciseReport) -> None:
        for question in result.questions:
            self._gatherers[question.id].add(work, question)
        lost = [question.id for question in result.questions if is_worth_searching(question)]
        if lost:
            needs = sorted({*lost, *(e for id in lost for e in self._exercise.prerequisites(id))})
            failed = _encode(FailedWork(work, result.questions))
            self._entries.append(_Pending(student, failed, needs))

    def search(self, executor: Executor, cache: Cache, advance: Callable[[], None]) -> None:
        exercise = msgspec.msgpack.encode(self._exercise)
        aids = {id: _encode(gatherer.aids()) for id, gatherer in self._gatherers.items()}
        settings = [harness_digest(), platform.python_version(), language(), self._exercise.digest]
        keys, searches = [], dict[bytes, Future[list[Fix]]]()
        for entry in self._entries:
            needed = {id: aids[id] for id in entry.needs}
            keys.append(key := hashlib.sha256(_encode([settings, needed, entry.work])).digest())
            if key not in searches:  # the members of a team have one search between them
                if (known := cache.get(key)) is None:
                    searches[key] = executor.submit(
                        workers.call, fixes_of, exercise, needed, entry.work, self._is_trusted
                    )
                else:
                    searches[key] = Future()
                    searches[key].set_result(msgspec.msgpack.decode(known, type=list[Fix]))
        for entry, key in zip(self._entries, keys, strict=True):
            if (fixes := self._result(entry, searches[key])) is not None:
                cache.put(key, _encode(fixes))
                self._fixes += ((entry.student, fix) for fix in fixes)
            advance()

    def _result(self, entry: _Pending, search: Future[list[Fix]]) -> list[Fix] | None:
        try:
            return search.result()
        except NeedsTrust as refusal:
            self.troubles = [str(refusal), _("Grade the class again to see its near misses.")]
            return None
        except UserError:
            raise
        except Exception as error:  # one student's trouble does not cost the class its review
            message = _("{student}, {exercise}: the search for near misses failed ({error}).")
            names = {"student": entry.student, "exercise": self._exercise.id}
            self.troubles.append(message.format(**names, error=type(error).__name__))
            return None

    def found(self) -> Iterator[NearMiss]:
        id = self._exercise.id
        for student, fix in self._fixes:
            yield NearMiss(student, id, fix.question, {fix.file: fix.text}, fix.edits, fix.hunks)

    def groups(self) -> list[FixGroup]:
        """Groups the students who need the same fix: by question, largest group first."""
        groups: dict[str, FixGroup] = {}
        exercise, questions = self._exercise.id, list(self._exercise.questions)
        for student, fix in self._fixes:
            id = hashlib.sha256(_encode([exercise, fix.question, fix.gist])).hexdigest()[:12]
            group = groups.setdefault(id, FixGroup(id, exercise, fix.question, fix.title, []))
            group.students.append(student)
        return sorted(
            groups.values(), key=lambda g: (questions.index(g.question), -len(g.students))
        )
