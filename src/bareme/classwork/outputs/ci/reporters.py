"""The CI outputs that a run was asked for."""

from pathlib import Path
from xml.etree.ElementTree import Element

from bareme.classwork.outputs.ci.github import GitHub
from bareme.classwork.outputs.ci.gradescope import results
from bareme.classwork.outputs.ci.junit import document, suite
from bareme.model.report import Report
from bareme.model.scoring import for_student
from bareme.support import atomic


class Reporters:
    """Sends reports to each CI output. Create it before any student's text is printed and finish it
    after the last, even when there is no report: with `github`, workflow commands are suspended in
    between."""

    def __init__(self, *, github: bool, junit: Path | None, gradescope: Path | None) -> None:
        self._github = GitHub() if github else None
        self._junit = junit
        self._gradescope = gradescope
        self._suites: list[Element] = []

    def add(self, report: Report, root: Path) -> None:
        """Takes the report of the submission in the folder `root`, to which its file names are
        relative."""
        if not (self._github or self._junit or self._gradescope):
            return
        report = for_student(report)
        if self._github:
            self._github.add(report, root)
        if self._junit:
            self._suites.append(suite(report))
        if self._gradescope and _grader_failed(report):
            self._gradescope.unlink(missing_ok=True)  # Gradescope then shows a failure, not a score
        elif self._gradescope:
            _write(self._gradescope, results(report))

    def finish(self) -> None:
        if self._github:
            self._github.finish()
        if self._junit:
            _write(self._junit, document(self._suites))


def _grader_failed(report: Report) -> bool:
    return any(question.status == "ungraded" for _exercise, question in report.questions())


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise atomic.write_error(path, error) from None
    atomic.write(path, data)
