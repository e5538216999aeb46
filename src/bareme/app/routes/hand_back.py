"""Handing back: the gradebook, the platforms' files, the column of marks, and the printout."""

from flask import Blueprint, Response, abort
from msgspec.structs import replace

from bareme.app.assignments.class_marks import ClassMarks
from bareme.app.context import as_download, assignment, classroom, render
from bareme.classwork.outputs.gradebook.platforms import platform_files
from bareme.classwork.outputs.html.printout import sheet
from bareme.classwork.results import folder as names
from bareme.kit.archive import zipped
from bareme.support.errors import UserError
from bareme.support.i18n import set_language

routes = Blueprint("hand_back", __name__, url_prefix="/<assignment>/hand-back")


@routes.get("/")
def page() -> str:
    try:
        assignment().publish_now()
        trouble = ""
    except UserError as error:
        trouble = str(error)
    marks = ClassMarks(assignment().store)
    for_platforms = platform_files(
        assignment().store, marks.run, marks.roster, marks.register.lines, ()
    )
    return render(
        "hand_back.html", marks=marks, for_platforms=for_platforms, names=names, trouble=trouble
    )


@routes.get("/files/<name>")
def file(name: str) -> Response:
    if name not in names.CLASS_FILES:
        abort(404)
    assignment().publish_now()  # never a file that lacks the last marks
    content = (assignment().folder / name).read_bytes()  # left open, it would be locked on Windows
    return as_download(name, content)


@routes.get("/students.zip")
def students() -> Response:
    assignment().publish_now()
    folder, ids = assignment().store.folder, [s.id for s in assignment().graded.run.students]
    pages = {f"{id}.html": folder.report(id, ".html").read_bytes() for id in ids}
    return as_download("students.zip", zipped(pages))


@routes.get("/printout")
def printout() -> str:
    store, graded = assignment().store, assignment().graded
    set_language(graded.run.language)  # that of the feedback, until the next request
    results = (line.result for line in ClassMarks(store).register.lines if line.result)
    rows = [replace(result.row, name=classroom().name(result.student)) for result in results]
    sheets = (
        (row.name, sheet(graded.pages, store.report(row.id), store.submission(row.id), row))
        for row in rows
    )
    return render("printout.html", sheets=sheets)
