"""A teacher's folder over several assignments, with the real routes, store and engine.

Jobs run in this process and share one worker and one cache, so that a step takes milliseconds.
"""

import html
import io
import os
import re
import zipfile
from contextlib import ExitStack, contextmanager, nullcontext

import pytest
from app.teacher import Site
from courses import write
from outputs.classroom import table

from bareme.app.assignments import assignment, publishing, tasks
from bareme.app.exercises import jobs as workshop
from bareme.app.exercises import tasks as exercise_tasks
from bareme.classwork.assignment import amending, batching, grading, regrading
from bareme.classwork.results.marks import AnswerId
from bareme.classwork.results.store import Store
from bareme.grading.batch.cache import Cache
from bareme.grading.batch.run import local
from bareme.support import i18n
from bareme.support.errors import UserError

RIGHT = "def double(n):\n    return n + n\n"
SQUARE = "def double(n):\n    return n * n\n"  # right for 2 alone
ZERO = "def double(n):\n    return 0\n"
TESTS = {
    "first": "assert double(2) == 4\ndef test_b(): assert double(3) == 6",
    "easy": "assert double(2) == 4\ndef test_b(): assert double(0) == 0",
    "triple": "assert double(2) == 6\ndef test_b(): assert double(3) == 9",
}


class InlineJob:
    running, done, total, refusal = False, 0, 0, None

    def __init__(self, work, conclude=lambda _job: None):
        self.result, self.error = None, ""
        with i18n.speaking(i18n.language()):
            try:
                self.result = work(lambda _done, _total: None)
            except UserError as error:
                self.error = str(error)
        conclude(self)

    def stop(self):
        pass

    wait = stop


@contextmanager
def quick_grading(cache):
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        running = stack.enter_context(local(1))
        for module in (assignment, publishing, workshop):
            patch.setattr(module, "Job", InlineJob)
        for module in (amending, grading, regrading):
            patch.setattr(module, "start_workers", lambda *_arguments: running)
        patch.setattr(exercise_tasks, "local", lambda _jobs: nullcontext(running))
        patch.setattr(exercise_tasks, "give_way", lambda: None)
        patch.setattr(batching, "Cache", lambda _path: Cache(cache))
        patch.setattr(tasks, "review", lambda *_arguments: None)
        patch.setattr(publishing, "_QUIET_SECONDS", 3600)
        yield


def exercise(id="sums", tests="first", double=4, why=4):
    """`why` is a written answer; None leaves that question out."""
    toml = f'title = "{id.title()}"\nfiles = ["{id}.py", "{id}.md"]\n'
    toml += f'[questions.double]\npoints = {double}\ndefines = ["{id}.double"]\n'
    if why is not None:
        toml += f'[questions.why]\npoints = {why}\nanswer = {{ file = "{id}.md", label = "2" }}\n'
        toml += 'rubric = "Names addition."\n'
    return {
        f"graders/{id}/exercise.toml": toml,
        f"graders/{id}/test_double.py": f"from {id} import double\ndef test_a(): {TESTS[tests]}\n",
        f"reference/{id}/{id}.py": RIGHT.replace("n + n", "3 * n") if tests == "triple" else RIGHT,
        f"reference/{id}/{id}.md": "## 2\nTwice is a sum of two.\n",
    }


def work(code, words="It adds."):
    return {"sums.py": code, "sums.md": f"## 2\n{words}\n"}


def zipped(students):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for student, files in students.items():
            for name, text in files.items():
                archive.writestr(f"{student}/{name}", text)
    return io.BytesIO(content.getvalue()), "export.zip"


def double(student):
    return AnswerId(student, "sums", "double")


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


class School:
    """`reports/` is the first assignment, which the methods are about."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "reports"
        self._before = os.getcwd()
        os.chdir(folder)
        self.site = Site(self.out)

    def close(self):
        self.site.home.close()
        os.chdir(self._before)

    def restart(self):
        """As after a power cut: the app has no time to write anything."""
        for each in self.site.home.assignments():
            if timer := each._publishing._timer:
                timer.cancel()
        self.site = Site(self.out)

    @property
    def store(self):
        return Store(self.out)

    def set(self, **options):
        write(self.folder, exercise(**options))

    def send(self, path, **fields):
        """Gives the page that follows, or raises with the error that the teacher would see."""
        answer = self.site.post(path, **fields).json
        job = self.site.get(answer["job"].removeprefix("/secret")).json if "job" in answer else {}
        if error := answer.get("error") or job.get("error"):
            raise UserError(error)
        return self.site.get(answer["then"].removeprefix("/secret")).text

    def act(self, path, **fields):
        return self.send(self.site.assignment + path, **fields)

    def page(self, path="/"):
        return self.site.get(self.site.assignment + path).text

    def grade_in_app(self, students, exercise="sums", **fields):
        return self.send("/grade", submissions=zipped(students), exercise=exercise, **fields)

    def grade(self, source=None, **options):
        """As `bareme grade` does. Gives what it tells the teacher."""
        request = grading.Request(source=source or self.store.source(), out=self.out, **options)
        return "\n".join(grading.grade_class(request).attention)

    def add_late(self, student, files):
        dropped = [(io.BytesIO(text.encode()), name) for name, text in files.items()]
        return self.act("/late", student=student, work=dropped)

    def rehearse(self, exercise="sums"):
        return self.act("/settings/rehearse", exercise=exercise)

    def apply(self, rehearsal):
        proposal = re.search(r'name="proposal" value="(\w+)"', rehearsal)[1]
        return self.act("/settings/regrade", proposal=proposal)

    def mark(self, id, route="answer", **fields):
        response = self.site.mark(id, route, **fields)
        assert response.status_code == 200, response.text
        return response.json

    def marks(self):
        """As the teacher would hand them back."""
        self.page("/hand-back/")
        return marks_in(self.out)


def marks_in(out):
    return {row["student"]: row["mark /20"] for row in table(out / "grades.csv") if row["student"]}
