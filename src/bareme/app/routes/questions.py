"""An exercise's form: its questions, checks and texts."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from bareme.app.context import home, outcome, watched, watched_for
from bareme.app.exercises.jobs import SavedChange
from bareme.app.exercises.opened import OpenedExercise
from bareme.course import history
from bareme.exercises.editing.changing import FormChanges
from bareme.exercises.editing.settings import ExerciseForm, Fields, as_typed
from bareme.model.definition import Decision
from bareme.source_text.constructs.uses import CONSTRUCTS
from bareme.support.errors import UserError
from bareme.support.hints import without_hints
from bareme.support.i18n import _
from bareme.support.text import printable

routes = Blueprint("questions", __name__, url_prefix="/exercises/<id>")

_DECISIONS: dict[str, Decision] = {"fair": "fair", "not_asked": "not_asked"}


@routes.get("/")
def page(id: str) -> str:
    opened, saved = OpenedExercise(id), outcome(SavedChange)
    if saved and saved.undo and saved.undo != history.latest_number(opened.course, id):
        saved = None  # undoing it would take a later change with it
    return opened.render("exercise_questions.html", saved=saved, constructs=CONSTRUCTS)


@routes.get("/stamp")
def stamp(id: str) -> dict[str, str]:
    """Tells an open page that the files have changed."""
    return {"stamp": OpenedExercise(id).stamp}


@routes.post("/survey")
def survey(id: str) -> dict[str, str]:
    """Finds the exercise's checks. The page is then loaded again."""
    return watched(home().exercises.survey(OpenedExercise(id).files), "")


@routes.post("/rating")
def rate(id: str) -> dict[str, str]:
    return watched(
        home().exercises.rate([OpenedExercise(id).files]), url_for("questions.page", id=id)
    )


@routes.post("/")
def save(id: str) -> ResponseReturnValue:
    """Only what the teacher changed in the form is saved, so what they did by hand stays."""
    opened, form = OpenedExercise(id), request.form
    if opened.problem:
        raise UserError(opened.problem)
    if not (shown := home().exercises.settings(form["stamp"])):
        raise UserError(_("This page is too old. Load it again."))
    typed = {name: as_typed(values[-1]) for name, values in form.lists()}
    fields = {
        name: typed[name]
        for name, value in shown.fields.items()
        if name in typed and not _is_as_shown(name, typed[name], value)
    }
    now = ExerciseForm(opened.files, shown.survey).fields
    if (clash := _clash(fields, shown.fields, now)) and "overwrite" not in form:
        return {"error": clash, "conflict": True}, 409
    calls = {id: typed.get(f"call/{id}", "") for id in shown.questions}
    changes = FormChanges(
        fields=fields,
        calls={id: (call, f"hidden-call/{id}" in form) for id, call in calls.items() if call},
        written={key: typed.get(f"written/{key}", "") for key in ("question", "points", "rubric")},
        drafts=_DECISIONS.get(form.get("drafts", "")),
        strengthen="strengthen" in form,
    )
    survey = opened.settings.survey if opened.settings else None
    job = home().exercises.change(opened.course, opened.files, changes, survey)
    return watched_for(job, "questions.page", id=id, _anchor=form.get("place"))


def _is_as_shown(name: str, typed: str, value: str) -> bool:
    """Whether a field came back unchanged. A page spells out invisible characters, and a title's
    field has one line."""
    shown = without_hints(printable(value))
    return typed in (value, shown.replace("\n", "") if "title" in name.split("/")[:2] else shown)


def _clash(changed: Fields, shown: Fields, now: Fields) -> str:
    for name, value in changed.items():
        if now.get(name) not in (shown[name], value):
            message = _(
                "What you changed to “{typed}” was also changed elsewhere since this page was "
                "opened, and is now “{value}”. Save anyway, or load the page again."
            )
            return printable(message.format(typed=value[:60], value=now.get(name, "∅")[:60]))
    return ""
