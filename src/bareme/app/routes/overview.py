"""The class page, and grading the class again with more work."""

from flask import Blueprint, request, url_for

from bareme.app import uploads
from bareme.app.assignments.class_marks import ClassMarks
from bareme.app.context import (
    answer_in_address,
    answer_url,
    assignment,
    chosen_class_list,
    dropped,
    home,
    render,
    watched,
)
from bareme.app.keys import key_of
from bareme.classwork.assignment.amending import Amendment
from bareme.classwork.assignment.drafts import may_have_drafts
from bareme.classwork.outputs.gradebook.canvas import is_canvas_gradebook
from bareme.classwork.results.conflicted_copies import conflicted_copies
from bareme.classwork.results.late_work import LateWork
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.spreadsheets.cells import read_number
from bareme.classwork.results.summary import StudentResult
from bareme.support.errors import UserError
from bareme.support.i18n import _

routes = Blueprint("overview", __name__, url_prefix="/<assignment>")


@routes.get("/")
def page() -> str:
    store = assignment().store
    marks = ClassMarks(store)
    general = [note.message for note in marks.run.notes if note.attention]
    general += conflicted_copies(store.folder, marks.run)
    try:
        store.sync()
    except UserError as error:
        general.append(str(error))
    general += marks.register.attention
    groups, has_decided = 0, False
    if may_have_drafts(store):
        drafts = assignment().drafts()
        groups, has_decided = len(drafts.groups()), bool(drafts.decided())
        if drafts.problem:
            general.append(drafts.problem)
    values = marks.overview.values(
        marks.summary, marks.register.lines, general, assignment().review()
    )
    values |= {"groups": groups, "has_decided": has_decided}
    values |= {"news": marks.run.news, "changed": assignment().changed_exercises()}
    body = render("class_body.html", link=_link, waiting=Queue(store).counts(), **values)
    job = assignment().reviewing
    reviewing = watched(job, url_for("overview.page")) if job and job.running else None
    return render("overview.html", body=body, reviewing=reviewing)


def _link(result: StudentResult) -> str:
    return url_for("marking.begin", student=key_of(result.row.id), by="student")


@routes.get("/late")
def late_page() -> str:
    marks = ClassMarks(assignment().store)
    return render(
        "late.html",
        names=[*marks.register.absent, *(student.name for student in marks.run.students)],
        canvas=marks.roster is not None and is_canvas_gradebook(marks.roster),
        added=list(LateWork(assignment().store).all()),
    )


@routes.post("/late")
def add_late() -> dict[str, str]:
    files = dropped("work", _("Drop the students' work first."))
    if not (name := " ".join(request.form["student"].split())):
        raise UserError(_("Say whose work this is."))
    upload = uploads.keep(files, home().uploads)
    with uploads.thrown_away_on_error(upload):
        job = assignment().amend(Amendment({assignment().graded.work_of(name): upload}), upload)
    return watched(job, url_for("overview.page"))


@routes.post("/late/remove")
def remove_late() -> dict[str, str]:
    job = assignment().amend(Amendment({request.form["student"]: None}))
    return watched(job, url_for("overview.page"))


@routes.post("/choose")
def choose() -> dict[str, str]:
    """Which of a student's files is the answer. With no `pick`, it is in doubt again."""
    picks = {request.form["choice"]: request.form.get("pick", type=int)}
    return watched(assignment().amend(Amendment(picks=picks)), answer_url(answer_in_address()))


@routes.post("/regrade")
def regrade() -> dict[str, str]:
    """Grades again with the assignment's own exercises, and with a newer download or class list if
    one is given."""
    roster, files = chosen_class_list(), dropped("submissions")
    upload = uploads.keep(files, home().uploads) if files else None
    with uploads.thrown_away_on_error(upload):
        asked = assignment().last_request(uploads.as_source(upload) if upload else None)
        asked.roster = roster or asked.roster
        asked.canvas_column = request.form.get("canvas_column", "").strip()
        asked.scale = float(read_number(request.form["scale"]) or 0)
        job = assignment().grade(asked, upload, language=request.form["language"])
    return watched(job, url_for("overview.page"))
