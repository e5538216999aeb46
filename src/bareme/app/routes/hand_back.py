"""Handing back: the gradebook, the platforms' files, the column of marks, and the printout."""

import io
import zipfile

from flask import Blueprint, Response, abort, send_file
from msgspec.structs import replace

from bareme.app.context import assignment, classroom, render
from bareme.app.roll import Roll
from bareme.classwork.outputs.gradebook.platforms import platform_files
from bareme.classwork.outputs.html.printout import sheet
from bareme.classwork.results import folder as names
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
    roll = Roll(assignment().store)
    way_back = platform_files(assignment().store, roll.run, roll.roster, roll.register.lines, ())
    return render("hand_back.html", roll=roll, way_back=way_back, names=names, trouble=trouble)


@routes.get("/files/<name>")
def file(name: str) -> Response:
    if name not in names.CLASS_FILES:
        abort(404)
    assignment().publish_now()  # never a file that lacks the last marks
    content = (assignment().folder / name).read_bytes()  # left open, it would be locked on Windows
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)


@routes.get("/students.zip")
def students() -> Response:
    assignment().publish_now()
    content, folder = io.BytesIO(), assignment().store.folder
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in assignment().graded.run.students:
            archive.writestr(f"{student.id}.html", folder.report(student.id, ".html").read_bytes())
    content.seek(0)
    return send_file(content, as_attachment=True, download_name="students.zip")


@routes.get("/printout")
def printout() -> str:
    store, graded = assignment().store, assignment().graded
    set_language(graded.run.language)  # that of the feedback, until the next request
    results = (line.result for line in Roll(store).register.lines if line.result)
    rows = [replace(result.row, name=classroom().name(result.student)) for result in results]
    sheets = (
        (row.name, sheet(graded.pages, store.report(row.id), store.submission(row.id), row))
        for row in rows
    )
    return render("printout.html", sheets=sheets)
