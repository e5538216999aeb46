"""Every command and its options. This is all that --help reads, so it imports nothing heavy."""

from pathlib import Path

import click

from bareme.cli.declaring import (
    FILE,
    FOLDER,
    PATH,
    CommonOptions,
    argument,
    command,
    option,
    switch,
)
from bareme.support.i18n import N_

_EXERCISES = option(
    "--exercise", N_("Only this exercise; repeatable."), metavar="ID", multiple=True
)
_OUT = option(
    "--out", N_("The reports' folder."), type=FOLDER, default="reports", show_default=True
)
_GITHUB = switch("--github", N_("Write a GitHub job summary and annotations."))
_JUNIT = option("--junit", N_("Write JUnit XML to this file."), type=FILE)
_TRUST = switch("--trust", N_("Run outside the sandbox what cannot run in it."))
_NO_BROWSER = switch("--no-browser", N_("Only print the address."))


@command("check", N_("Show what is wrong with one submission (default: this folder)."))
class CheckOptions(CommonOptions):
    path: Path = argument(type=PATH, default=".")
    exercise_ids: tuple[str, ...] = _EXERCISES
    as_json: bool = switch("--json", N_("Print the report alone, as JSON."))
    min_score: float | None = option(
        "--min-score",
        N_("Succeed from this share of the automatic points."),
        type=click.FloatRange(0, 100),
        metavar="PERCENT",
    )
    watch: bool = switch("--watch", N_("Check again at each save."))
    trust: bool = _TRUST
    github: bool = _GITHUB
    junit: Path | None = _JUNIT
    gradescope: Path | None = option(
        "--gradescope", N_("Write Gradescope's results to this file."), type=FILE
    )

    def needs_a_worker(self) -> bool:
        return True


@command("grade", N_("Grade a class: a folder or a zip (default: submissions/)."))
class GradeOptions(CommonOptions):
    source: Path = argument(type=PATH, default="submissions")
    out: Path = _OUT
    exercise_ids: tuple[str, ...] = _EXERCISES
    jobs: int | None = option(
        "--jobs", N_("Submissions at once. Default: one a core."), type=click.IntRange(min=1)
    )
    no_cache: bool = switch("--no-cache", N_("Grade everything again."))
    roster: Path | None = option(
        "--roster",
        N_("Your class list, or a Moodle worksheet or Canvas gradebook to fill in."),
        type=FILE,
    )
    canvas_column: str = option(
        "--canvas-column",
        N_("The assignment to fill in, in a Canvas gradebook."),
        metavar="TITLE",
        default="",
    )
    scale: float = option(
        "--scale",
        N_("Marks are out of this."),
        type=click.FloatRange(0, 1e6, min_open=True),
        default=20,
        show_default=True,
    )
    changed_since: str | None = option(
        "--changed-since", N_("Only the folders changed since this git revision."), metavar="REV"
    )
    scheduler: str | None = option(
        "--scheduler", N_("Run on this Dask cluster."), metavar="ADDRESS"
    )
    trust: bool = _TRUST
    github: bool = _GITHUB
    junit: Path | None = _JUNIT

    def needs_a_worker(self) -> bool:
        return not self.scheduler


@command("handout", N_("Write the students' kit, as a folder and a zip."))
class HandoutOptions(CommonOptions):
    target: Path = argument(metavar="DIR", type=FOLDER)
    exercise_ids: tuple[str, ...] = _EXERCISES
    ci: tuple[str, ...] = option(
        "--ci",
        N_("Add a workflow that checks each push."),
        type=click.Choice(["github", "gitlab"]),
        multiple=True,
    )
    gradescope: bool = switch("--gradescope", N_("Also build a Gradescope autograder."))
    web: bool = switch(
        "--web",
        N_(
            "Write a web site instead, with nothing for students to install. "
            "--ci then publishes it."
        ),
    )
    pyodide: Path | None = option(
        "--pyodide",
        N_("With --web, take Pyodide from this folder instead of downloading it."),
        metavar="DIR",
        type=FOLDER,
    )


@command("import", N_("Make exercises from your own corrections, notebooks or projects."))
class ImportOptions(CommonOptions):
    sources: tuple[Path, ...] = argument(metavar="SOURCE...", type=PATH, nargs=-1, required=True)
    update: bool = switch(
        "--update", N_("Take new versions, and keep your settings and decisions.")
    )
    force: bool = switch("--force", N_("Replace the exercises that have the same names."))
    starter: Path | None = option(
        "--starter", N_("What students were given: a file, a folder or a statement."), type=PATH
    )
    trust: bool = _TRUST

    def needs_a_worker(self) -> bool:
        return True


@command("launch", N_("Open the app in Documents/Bareme, or find it if it is running."))
class LaunchOptions(CommonOptions):
    no_browser: bool = _NO_BROWSER


@command("mark", N_("Enter your marks for the answers that wait for you."))
class MarkOptions(CommonOptions):
    out: Path = _OUT
    exercise_ids: tuple[str, ...] = _EXERCISES
    question_ids: tuple[str, ...] = option(
        "--question", N_("Only this question; repeatable."), metavar="ID", multiple=True
    )
    student: str | None = option(
        "--student", N_("Every answer of this student or team, graded or not."), metavar="NAME"
    )
    share: str | None = option(
        "--share", N_("Only your share of the class, among N markers."), metavar="K/N"
    )
    by: str | None = option(
        "--by", N_("Sign the marks with this name. Default: your login."), metavar="NAME"
    )
    bonus: str | None = option(
        "--bonus", N_("Add points to --student's total: 1, or 5%."), metavar="POINTS"
    )
    penalty: str | None = option(
        "--penalty", N_("Take points off --student's total: 2, or 10%."), metavar="POINTS"
    )
    reason: str = option(
        "--reason", N_("Why the bonus or the penalty. The student sees it."), default=""
    )
    drafts: bool = switch("--drafts", N_("Only the drafts, with those already decided."))
    history: bool = switch("--history", N_("List who marked what, and when."))
    undo: int | None = option(
        "--undo", N_("Undo this change of --history."), type=int, metavar="NUMBER"
    )


@command("new", N_("Start an exercise, in a new course if there is none."))
class NewOptions(CommonOptions):
    id: str = argument()


@command("open", N_("Grade, mark and hand back in your browser."))
class OpenOptions(CommonOptions):
    out: Path = _OUT
    port: int = option(
        "--port", N_("Default: 0, which is a free one."), type=click.IntRange(0, 65535), default=0
    )
    no_browser: bool = _NO_BROWSER


@command("review", N_("Find near misses and similar work in the last run."))
class ReviewOptions(CommonOptions):
    out: Path = _OUT
    jobs: int | None = option(
        "--jobs", N_("Searches at a time. Default: one a core."), type=click.IntRange(min=1)
    )


@command("share", N_("Write whole exercises, with their solutions, as a zip for a colleague."))
class ShareOptions(CommonOptions):
    target: Path = argument(metavar="ZIP", type=FILE)
    exercise_ids: tuple[str, ...] = _EXERCISES


@command("strengthen", N_("Derive hidden checks from the reference solution."))
class StrengthenOptions(CommonOptions):
    exercise_ids: tuple[str, ...] = _EXERCISES
    accept: bool = switch("--accept", N_("Make every draft count."))

    def needs_a_worker(self) -> bool:
        return True


@command("verify", N_("Test the course itself, before students see it."))
class VerifyOptions(CommonOptions):
    exercise_ids: tuple[str, ...] = _EXERCISES
    record: bool = switch("--record", N_("Save the properties' inputs in inputs.json."))
