"""`bareme check`: one submission, explained."""

import sys
from concurrent.futures import Executor
from fractions import Fraction
from pathlib import Path

import click
import msgspec

from bareme.classwork.intake import read_submission
from bareme.classwork.outputs.ci.reporters import Reporters
from bareme.cli.options import CheckOptions
from bareme.course.loading import find_course, load_exercises, select
from bareme.grading.batch.run import grade_one, local
from bareme.grading.engine.needs import EVERY_EXERCISE
from bareme.model import scoring
from bareme.support.i18n import _


def run(options: CheckOptions) -> int:
    if options.as_json and options.github:
        raise click.UsageError(_("--json and --github both need the standard output; choose one."))
    with local(1) as (executor, _jobs):
        return _watch(options, executor) if options.watch else _check(options, executor)


def _watch(options: CheckOptions, executor: Executor) -> int:
    import watchfiles

    if not options.path.exists():
        return _check(options, executor)  # which says so
    code = None
    # The first check waits for the first timeout, so that a save made during it is not missed.
    for changes in watchfiles.watch(
        _folder_of(options.path),
        watch_filter=_is_work,
        rust_timeout=200,
        yield_on_timeout=True,
        raise_interrupt=False,
    ):
        if changes or code is None:
            code = _check(options, executor)
            print(_("Waiting for your next save. Ctrl-C stops."), file=sys.stderr, flush=True)
    return code or 0


def _folder_of(work: Path) -> Path:
    return work if work.is_dir() else work.parent


def _is_work(change: object, path: str) -> bool:
    return path.lower().endswith((".py", ".md", ".ipynb", ".txt", ".sql", ".toml"))


def _check(options: CheckOptions, executor: Executor) -> int:
    course = load_exercises(find_course(options.course))
    exercises = select(course, options.exercise_ids)
    submission = read_submission(options.path, course, options.exercise_ids)
    reports = grade_one(exercises, submission, executor, EVERY_EXERCISE if options.trust else ())
    if not options.as_json:  # rich takes a while to import: do it while the checks run
        from bareme.classwork.outputs.terminal.report import show_report
    report = scoring.for_student(next(reports))
    reporters = Reporters(github=options.github, junit=options.junit, gradescope=options.gradescope)
    if options.as_json:
        sys.stdout.flush()
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(report)) + b"\n")
        sys.stdout.flush()
    else:
        show_report(report, clear=options.watch)
    reporters.add(report, _folder_of(options.path))
    reporters.finish()
    questions = [question for _exercise, question in report.questions()]
    if any(question.status == "ungraded" for question in questions):
        return 3
    earned, worth = scoring.totals(question for question in questions if question.automatic)
    wanted = scoring.exact(100 if options.min_score is None else options.min_score)
    return 0 if earned >= worth * wanted / Fraction(100) else 1
