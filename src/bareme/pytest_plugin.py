"""`pytest graders/partie --submission DIR`: the engine's verdicts, presented as pytest items.

The tests run in a worker as under `bareme check`, never in this one. pytest loads this
module at every start, so it imports the rest of Bareme only on meeting an exercise.
"""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from bareme.model.report import Check, Question

_QUESTIONS = pytest.StashKey[dict[Path, list["Question"]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("bareme").addoption(
        "--submission",
        metavar="DIR",
        help="The work that a Bareme grader judges. Default: the reference.",
    )
    parser.getgroup("bareme").addoption(
        "--trust", action="store_true", help="Run outside the sandbox what cannot run in it."
    )


def _exercise_folder(path: Path) -> Path | None:
    folders = (folder for folder in (path, *path.parents) if folder.parent.name == "graders")
    return next((folder for folder in folders if _has_a_definition(folder)), None)


def _has_a_definition(folder: Path) -> bool:
    return any(path.name.lower() == "exercise.toml" for path in folder.glob("*"))


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Dir | None:
    """Collects an exercise's folder as a plain one: pytest would run a package's `__init__.py`."""
    return pytest.Dir.from_parent(parent, path=path) if _exercise_folder(path) else None


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
    """In an exercise, nothing is left to the collectors of modules and doctests, which would run
    it unconfined. exercise.toml stands for the checks that come from no test file."""
    collectors = yield
    if not _exercise_folder(file_path):
        return collectors
    has_checks = collectors or file_path.name.lower() == "exercise.toml"
    return [_Checks.from_parent(parent, path=file_path)] if has_checks else []


@pytest.hookimpl(optionalhook=True)
def pytest_json_runtest_metadata(item: pytest.Item, call: Any) -> dict[str, Any]:
    if not isinstance(item, _Verdict):
        return {}
    question, check = item.question, item.check
    about = {"question": question.id, "score": question.score, "max_score": question.max_score}
    return about | ({"check": check.id, "verdict": check.verdict} if check else {})


def _grade(folder: Path, config: pytest.Config) -> list["Question"]:
    from bareme.classwork.intake import read_submission
    from bareme.course.loading import load_exercises, select
    from bareme.grading.batch.run import grade_one, local
    from bareme.model import scoring
    from bareme.support import i18n
    from bareme.support.errors import UserError

    course = folder.parents[1]
    given = config.getoption("submission")
    path = config.invocation_params.dir / given if given else course / "reference"
    i18n.set_language(i18n.system_language())
    try:
        exercises = load_exercises(course)
        submission = read_submission(path, exercises, [folder.name])
        chosen = select(exercises, [folder.name])
        trusted = [folder.name] if config.getoption("trust") or not given else []
        with local(1) as (executor, _jobs):
            report = next(grade_one(chosen, submission, executor, trusted))
    except UserError as error:
        raise pytest.Collector.CollectError(str(error)) from None
    return scoring.for_student(report).exercises[0].questions


class _Checks(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        folder = _exercise_folder(self.path)
        assert folder
        graded = self.config.stash.setdefault(_QUESTIONS, {})
        if folder not in graded:
            graded[folder] = _grade(folder, self.config)
        for question in graded[folder]:
            for check in question.checks:
                yield from self._if_ours(folder, question, check)
            if not question.checks:
                yield from self._if_ours(folder, question, None)

    def _if_ours(
        self, folder: Path, question: "Question", check: "Check | None"
    ) -> Iterator[pytest.Item]:
        """The item of a check, or of a question that has none, if it comes from this file."""
        id = check.id if check else question.id
        file, _, name = id.partition("::")
        if not file.endswith(".py"):
            file, name = "exercise.toml", id
        if str(folder / file).lower() == str(self.path).lower():
            yield _Verdict.from_parent(self, name=name or file, question=question, check=check)


class _Verdict(pytest.Item):
    def __init__(self, *, question: "Question", check: "Check | None", **options: Any) -> None:
        super().__init__(**options)
        self.question, self.check = question, check

    def runtest(self) -> None:
        check = self.check
        if check is None:
            if self.question.status == "missing" and self.question.automatic:
                pytest.fail("not answered", pytrace=False)
            pytest.skip("marked by the teacher")
        elif check.verdict == "skipped":
            pytest.skip(check.title)
        elif check.verdict != "pass" and check.is_advice:
            pytest.skip(f"advice: {check.title}")
        elif check.verdict != "pass":
            pytest.fail(self._explanation(check), pytrace=False)

    @staticmethod
    def _explanation(check: "Check") -> str:
        from bareme.classwork.outputs.ci.escaping import for_log
        from bareme.classwork.outputs.ci.plain import explained
        from bareme.classwork.outputs.feedback import explanation_of

        text = f"{check.verdict}: {check.title}"
        if check.feedback:
            text += "\n" + explained(explanation_of(check.feedback))
        return for_log(text)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
