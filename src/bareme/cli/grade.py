"""`bareme grade`: a class, from the download to the gradebook."""

from pathlib import Path

from bareme.classwork.assignment.destination import check_extra_file
from bareme.classwork.assignment.drafts import Drafts, may_have_drafts
from bareme.classwork.assignment.grading import Request, StudentGraded, grade_class
from bareme.classwork.outputs.ci.changes import changed_folders
from bareme.classwork.outputs.ci.reporters import Reporters
from bareme.classwork.outputs.terminal.class_table import ClassView
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.cli.options import GradeOptions
from bareme.course.loading import find_course, load_exercises
from bareme.grading.engine.needs import EVERY_EXERCISE
from bareme.support.i18n import _


def run(options: GradeOptions) -> int:
    if options.junit:
        check_extra_file(options.junit, options.out, options.roster)
    request = _request(options)
    reporters = Reporters(github=options.github, junit=options.junit, gradescope=None)
    if request.only_folders == set():
        load_exercises(find_course(options.course, outside=options.source), options.exercise_ids)
        print(_("No submission has changed."))
        reporters.finish()
        return 0
    folders: dict[str, Path] = {}
    with ClassView(options.out) as view:

        def follow(progress: StudentGraded) -> None:
            folders[progress.report.student.id] = progress.folder
            view.advance(progress.report, progress.done, progress.total)

        summary = grade_class(
            request, EVERY_EXERCISE if options.trust else (), follow, view.waiting
        )
    store = Store(options.out)
    groups = Drafts(Queue(store), None).groups() if may_have_drafts(store) else []
    view.show(summary, [group.sentence(group.differences[0]) for group in groups])
    if options.github or options.junit:
        for id, report in store.reports(list(folders)):
            reporters.add(report, folders[id])
    reporters.finish()
    return 3 if any(row.ungraded for row in summary.students) else 0


def _request(options: GradeOptions) -> Request:
    since = options.changed_since
    return Request(
        source=options.source,
        out=options.out,
        course=options.course,
        exercise_ids=options.exercise_ids,
        roster=options.roster,
        canvas_column=options.canvas_column,
        scale=options.scale,
        jobs=options.jobs,
        no_cache=options.no_cache,
        scheduler=options.scheduler,
        only_folders=None if since is None else changed_folders(options.source, since),
    )
