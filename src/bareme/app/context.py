"""What every route needs: the home, the assignment in the address, and the forms of its answer."""

import io
from pathlib import Path
from typing import Any, TypeVar

from flask import Response, current_app, g, request, send_file, url_for
from markupsafe import Markup
from werkzeug.datastructures import FileStorage

from bareme.app.assignments.assignment import Assignment
from bareme.app.assignments.classroom import Classroom
from bareme.app.assignments.order import Order
from bareme.app.home import Home
from bareme.app.jobs import Job
from bareme.app.keys import key_of
from bareme.app.marking.anonymity import pseudonym
from bareme.app.painting import markdown
from bareme.classwork.outputs.html.templating import environment
from bareme.classwork.results.marks import AnswerId
from bareme.classwork.results.store import Saved
from bareme.model.report import Student
from bareme.model.scoring import rounded
from bareme.support.errors import UserError
from bareme.support.i18n import _, language
from bareme.support.text import printable

Result = TypeVar("Result")


def home() -> Home:
    found: Home = current_app.config["HOME"]
    return found


def assignment() -> Assignment:
    return home().assignment(g.assignment)


def classroom() -> Classroom:
    if "classroom" not in g:  # each name on a page asks for it
        g.classroom = assignment().graded.classroom
    found: Classroom = g.classroom
    return found


def order() -> Order:
    return classroom().order(request.args.get("sort"))


def hides_names() -> bool:
    return home().preferences.hide_names and request.blueprint == "marking"


def shown_name(student: Student) -> str:
    return pseudonym(student) if hides_names() else classroom().name(student)


def answer_in_address() -> AnswerId:
    student = assignment().graded.student(request.args["student"])
    return AnswerId(student.id, request.args["exercise"], request.args["question"])


def answer_url(id: AnswerId, route: str = "marking.page", **more: Any) -> str:
    """The address of an answer. It keeps to the way in which the teacher is going through the
    class, unless told otherwise."""
    more.setdefault("by", request.args.get("by"))
    more.setdefault("sort", request.args.get("sort"))
    student = key_of(id.student)
    return url_for(route, exercise=id.exercise, question=id.question, student=student, **more)


def dropped(field: str, if_none: str = "") -> list[FileStorage]:
    """The files of a form's field. With `if_none`, there must be some."""
    files = [file for file in request.files.getlist(field) if file.filename]
    if if_none and not files:
        raise UserError(if_none)
    return files


def chosen_class_list() -> Path | None:
    """The class list just dropped, or else a remembered one."""
    if files := dropped("class_list_file"):
        return home().class_lists.add(files[0])
    return home().class_lists.find(request.form.get("class_list", ""))


def watched(job: Job, then: str) -> dict[str, str]:
    """Tells a script where to follow a job, and where to go once it has ended."""
    return {"job": url_for("start.job", number=_number_of(job)), "then": then}


def watched_for(job: Job, route: str, **values: Any) -> dict[str, str]:
    """Like `watched`, for a page that then shows the job's `outcome`."""
    return watched(job, url_for(route, job=_number_of(job), **values))


def _number_of(job: Job) -> int:
    if job not in home().jobs:
        home().jobs.append(job)
    return home().jobs.index(job)


def outcome(kind: type[Result]) -> Result | None:
    """The result of the job that the address names."""
    number, jobs = request.args.get("job", -1, int), home().jobs
    result = jobs[number].result if 0 <= number < len(jobs) else None
    return result if isinstance(result, kind) else None


def saved(done: Saved, message: str) -> dict[str, object]:
    """Tells a script that a change is in the store, and how to undo it."""
    assignment().publish_soon()
    behind = _("Saved, but marks.csv is behind. {cause}").format(cause=done.warning)
    return {"action": done.action, "message": message, "warning": done.warning and behind}


def as_download(name: str, content: bytes) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)


def render(template: str, **values: object) -> Markup:
    shared: dict[str, object] = {
        "url_for": url_for,
        "answer_url": answer_url,
        "shown_name": shown_name,
        "markdown": markdown,
        "key_of": key_of,
        "rounded": rounded,
        "libraries": home().libraries,
        "language": language(),
        "job": request.args.get("job"),
        "preferences": home().preferences,
        "tab": request.blueprint,
        "assignment": None,
    }
    if "assignment" in g and template != "error.html":
        shared |= {"assignment": assignment(), **assignment().graded.pages.shared}
    page = environment(current_app.config["TEMPLATES"]).get_template(template)
    return Markup(printable(page.render(shared | values)))
