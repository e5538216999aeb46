"""What the page can ask of Python. Each request and each result is JSON."""

import base64
import json
from functools import cache
from pathlib import Path
from typing import Any

from bareme.course.loading import load_exercises
from bareme.kit.site.browser.running import RunEnding, TypedLine, run_program
from bareme.kit.site.browser.worker import WebWorker, post
from bareme.model.exercise import Exercise, Files
from bareme.protocol.stop import Cause
from bareme.support import i18n


def serve(worker: WebWorker, action: str, course: str, id: str, language: str, values: str) -> str:
    """Call a method of `Requests`, for the exercise `id` of the folder `course`."""
    i18n.set_language(language)
    requests = Requests(worker, _exercise(course, id))
    return json.dumps(getattr(requests, action)(**json.loads(values)))


@cache
def _exercise(course: str, id: str) -> Exercise:
    return load_exercises(Path(course), [id])[0]


class Requests:
    """A method for each request. They import what they need: the engine takes seconds, and running
    a program needs none."""

    def __init__(self, worker: WebWorker, exercise: Exercise) -> None:
        self._worker, self._exercise = worker, exercise

    def prepare(self) -> None:
        """Do now what the first check would have to wait for."""
        from bareme.kit.site.browser.checking import checker

        checker(self._worker).prepare(self._exercise)

    def check(
        self, files: dict[str, str], absent: list[str], fatal: dict[str, Cause]
    ) -> dict[str, Any]:
        """Checks the work. `absent` are the exercise's libraries that the site lacks. `fatal` gives
        the steps that killed an earlier worker during this request, and how."""
        from bareme.kit.site.browser.checking import checker

        return checker(self._worker).check(self._exercise, _encoded(files), absent, fatal)

    def run(
        self, files: dict[str, str], main: str, seed: int, answers: list[TypedLine]
    ) -> RunEnding:
        post(self._worker, "running")
        if main == self._exercise.queries_file:
            from bareme.kit.site.browser.querying import run_queries

            run_queries(self._worker, self._exercise, main, files[main])
            return "finished"
        everything = _encoded(files) | self._exercise.support
        return run_program(self._worker, everything, main, seed, answers)

    def read_files(self, files: list[tuple[str, str | None]], tabs: list[str]) -> dict[str, Any]:
        """Reads the files that the student opens, whose contents come in base 64."""
        from bareme.kit.site.browser.reading import read_files

        decoded = [(name, None if data is None else base64.b64decode(data)) for name, data in files]
        texts, refusals = read_files(decoded, tabs)
        return {"texts": [text._asdict() for text in texts], "refusals": refusals}


def _encoded(files: dict[str, str]) -> Files:
    return {name: text.encode(errors="replace") for name, text in files.items()}
