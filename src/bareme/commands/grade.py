"""`bareme grade`: a class, from the download to the gradebook."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from bareme.batch import cluster
from bareme.batch.cache import Cache
from bareme.batch.run import Batch, cores, local
from bareme.batch.worker import workers
from bareme.ci.changes import changed_folders
from bareme.ci.reporters import Reporters
from bareme.course import find_course, load_exercises, select
from bareme.i18n import _
from bareme.intake import find_submissions
from bareme.outputs.class_table import ClassView
from bareme.outputs.publisher import Publisher


@dataclass
class Options:
    source: Path
    out: Path
    course: Path | None
    exercise_ids: tuple[str, ...]
    jobs: int | None
    no_cache: bool
    roster: Path | None
    scale: float
    changed_since: str | None
    scheduler: str | None
    github: bool
    junit: Path | None


def run(options: Options) -> int:
    source, out = options.source, options.out
    course = load_exercises(find_course(options.course, outside=source))
    exercises = select(course, options.exercise_ids)
    changed = (
        changed_folders(source, options.changed_since)
        if options.changed_since is not None
        else None
    )
    reporters = Reporters(github=options.github, junit=options.junit, gradescope=None)
    if changed == set():
        print(_("No submission has changed."))
        reporters.finish()
        return 0
    with contextlib.ExitStack() as stack:
        intake = stack.enter_context(find_submissions(source, course, ignore=[out]))
        entries = [
            e
            for e in intake.entries
            if changed is None or not e.folder or changed.intersection(e.names_on_disk())
        ]
        chosen = {entry.student.id for entry in entries}
        if options.scheduler:
            executor, jobs = stack.enter_context(cluster.connect(options.scheduler))
        else:
            executor, jobs = stack.enter_context(
                local(min(options.jobs or cores(), len(entries) or 1))
            )
            workers.start(jobs)
        publisher = Publisher(
            out,
            exercises,
            [entry.student for entry in entries],
            roster=options.roster,
            scale=options.scale,
            notes=intake.notes,
            left_out=[exercise for exercise in course if exercise not in exercises],
            other_students=[e.student for e in intake.entries if e.student.id not in chosen],
        )
        stack.enter_context(publisher)
        cache = Cache(None if options.no_cache else out / ".bareme" / "cache.sqlite")
        stack.callback(cache.close)
        view = ClassView(exercises, out)
        reports = Batch(exercises, executor, jobs, cache).reports(
            (e.read() for e in entries), len(entries)
        )
        for entry, (report, submission) in view.progress(
            zip(entries, reports, strict=True), len(entries)
        ):
            marked = publisher.add(report, submission)
            reporters.add(marked, source / entry.folder)
            view.notice(marked)
        summary = publisher.finish()
    view.show(summary)
    reporters.finish()
    return 3 if any(row.ungraded for row in summary.students) else 0
