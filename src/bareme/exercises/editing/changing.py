"""Carrying out what the teacher changed in an exercise's form. It uses `batch.worker.workers`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

from msgspec.structs import replace

from bareme.classwork.results.spreadsheets.cells import read_number
from bareme.course.decisions import decided
from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.deriving.additions import Progress
from bareme.exercises.deriving.strengthening import strengthened
from bareme.exercises.editing import in_step, roles, texts, typed_checks, written
from bareme.exercises.editing.rules import constructs_in
from bareme.exercises.editing.settings import CheckRow, ExerciseForm, Fields
from bareme.exercises.editing.shown_examples import without_examples
from bareme.exercises.importers.statements import with_examples
from bareme.exercises.verify.survey import Survey, survey_of
from bareme.model.definition import CheckSpec, Decision, Definition, QuestionSpec, Ruling
from bareme.model.drafts import waiting_in
from bareme.model.paths import derived_file
from bareme.protocol.variants import LENIENCIES
from bareme.support.errors import UserError
from bareme.support.i18n import Text, _, language, localised

_MOST_POINTS = 1000


@dataclass
class FormChanges:
    """What the teacher asks for in one saving of the form."""

    fields: Fields = field(default_factory=dict)  # those that have a new value
    calls: dict[str, tuple[str, bool]] = field(default_factory=dict)  # question: (call, is hidden)
    written: Fields = field(default_factory=dict)  # a new `question`, its `points` and `rubric`
    drafts: Decision | None = None  # the decision on all that wait
    strengthen: bool = False


@dataclass
class Changed:
    files: ExerciseFiles
    survey: Survey
    remarks: list[str]


def changed(
    files: ExerciseFiles, survey: Survey | None, changes: FormChanges, progress: Progress
) -> Changed:
    """Carries out the changes. Raises if a value is wrong, or if the exercise would gain a flaw. A
    `survey` of these very files, if there is one, saves making another."""
    before = ExerciseForm(files, survey or survey_of(load(files)))
    return _Changing(before, progress).carry_out(changes)


def retitled(files: ExerciseFiles, title: str) -> ExerciseFiles:
    if not (title := " ".join(title.split())):
        raise UserError(_("An exercise needs a title."))
    definition = definition_of(files)
    files = in_step.with_heading(files, localised(definition.title), title)
    definition.title = _in_this_language(definition.title, title)
    return with_definition(files, definition)


def _in_this_language(text: Text, new: str) -> Text:
    """Changes a text in the current language, and keeps what it says in any other."""
    return text | {language(): new} if isinstance(text, dict) and new else new


def _points(typed: str, title: str) -> float:
    number = read_number(typed)
    if number is None or not 0 <= number <= _MOST_POINTS:
        message = _("{question}: “{text}” is not a number of points, from 0 to {most}.")
        raise UserError(message.format(question=title, text=typed, most=_MOST_POINTS))
    return float(number)


class _Changing:
    def __init__(self, before: ExerciseForm, progress: Progress) -> None:
        self._before, self._progress = before, progress
        self._files, self._remarks = before.files, list[str]()
        self._newly_asked: list[str] = []

    def carry_out(self, changes: FormChanges) -> Changed:
        fields = changes.fields
        for text in (text for text in self._before.texts if text.field in fields):
            self._files = texts.with_text(self._files, text, fields[text.field])
        if "title" in fields:
            self._files = retitled(self._files, fields["title"])
        if fields.get("complete"):
            with self._definition() as definition:
                definition.left_out = []
        if changes.drafts:
            waiting = waiting_in(self._files.id, definition_of(self._files))
            self._files = decided(self._files, dict.fromkeys(waiting, changes.drafts))
        fields = self._examples_accepted_with(fields) | fields
        for row in self._before.rows:
            self._change_check(row, _about(fields, "check", row.table))
        for path in self._before.helpers:
            if role := _about(fields, "helper", path).get("role"):
                self._files, id = roles.with_question_for(self._files, path)
                self._change_role(id, role)
        for id in self._before.questions:
            self._change_question(id, _about(fields, "question", id))
        if any(changes.written.values()):
            self._add_written(**changes.written)
        for id, (call, hidden) in changes.calls.items():
            self._add_call(id, call, hidden)
        if changes.strengthen or self._newly_asked:
            self._derive(None if changes.strengthen else self._newly_asked)
        return self._checked()

    @contextmanager
    def _definition(self) -> Iterator[Definition]:
        definition = definition_of(self._files)
        yield definition
        self._files = with_definition(self._files, definition)

    def _declare(self) -> None:
        """Writes out the lone question of an exercise that names none, to fix its points."""
        with self._definition() as definition:
            if not definition.questions:
                ((id, spec),) = self._before.questions.items()
                definition.questions[id] = replace(spec, points=self._before.points(id))

    @contextmanager
    def _question(self, id: str) -> Iterator[QuestionSpec]:
        self._declare()
        with self._definition() as definition:
            yield definition.questions[id]

    def _examples_accepted_with(self, fields: Fields) -> Fields:
        """Accepts a question's examples along with the first of its drafts to be accepted.
        Otherwise one edge case would be worth the whole question."""
        accepted: Fields = {}
        for rows in map(self._before.rows_of, self._before.questions):
            drafts = {f"check/decision/{row.table}": row for row in rows if row.tests}
            has_one_that_counts = any(row.decision in (None, "fair") for row in drafts.values())
            if not has_one_that_counts and "fair" in map(fields.get, drafts):
                waiting = (name for name, row in drafts.items() if row.decision == "waiting")
                accepted |= {name: "fair" for name in waiting if not drafts[name].hidden}
        if accepted.keys() - fields.keys():
            self._remarks.append(_("The examples in the statement now count too."))
        return accepted

    def _change_check(self, row: CheckRow, own: Fields) -> None:
        if own.get("decision") == "removed":
            self._files = typed_checks.without_check(self._files, row.tests[0].id)
            return
        keys: dict[str, Any] = {"hidden": bool(own["hidden"])} if "hidden" in own else {}
        if "hint" in own:
            keys["hint"] = _in_this_language(row.settings.hint, own["hint"])
        if "decision" in own:
            draft = None if row.settings.draft is None else own["decision"] == "waiting"
            keys |= {"draft": draft, "not_asked": own["decision"] == "not_asked"}
        if keys:
            self._set(row, keys)

    def _set(self, row: CheckRow, keys: dict[str, Any]) -> None:
        with self._definition() as definition:
            table = replace(definition.checks.get(row.table, CheckSpec()), **keys)
            definition.checks[row.table] = table
        now = load(self._files).settings_of(row.tests[0].id) if row.tests else table
        if any(getattr(now, key) != value for key, value in keys.items()):
            with self._definition() as definition:  # a wider table says otherwise: the last wins
                del definition.checks[row.table]
                if keys.get("hint") == "":  # a plain empty hint would not be written
                    table = replace(table, hint={language(): ""})
                definition.checks[row.table] = table

    def _change_role(self, id: str, role: Any) -> None:
        self._declare()
        self._files = roles.with_role(self._files, id, role)
        spec = definition_of(self._files).questions[id]
        if role == "asked" and spec.defines and not (self._before.rows_of(id) or spec.rubric):
            self._newly_asked.append(id)

    def _change_question(self, id: str, own: Fields) -> None:
        if own.get("role") == "removed":
            self._files = written.without_written(self._files, id)
            return
        if rulings := {name: own[name] for name in LENIENCIES if name in own}:
            with self._definition() as definition:
                definition.variants.setdefault(id, {}).update(cast("dict[str, Ruling]", rulings))
        if own.keys() - {"role", *LENIENCIES}:
            self._change_keys(id, own)
        if "role" in own:
            self._change_role(id, own["role"])

    def _change_keys(self, id: str, own: Fields) -> None:
        before, old_points = self._before.questions[id], self._before.points(id)
        exercise, title = self._before.exercise, localised(before.title)
        with self._question(id) as spec:
            for key in own.keys() & {"title", "rubric"}:
                setattr(spec, key, _in_this_language(getattr(spec, key), own[key]))
            for key in own.keys() & {"forbid", "require"}:
                setattr(spec, key, constructs_in(own[key], exercise, getattr(spec, key)))
            if "points" in own:
                spec.points = _points(own["points"], title or id)
        if own.get("title") and spec.answer:
            self._files = in_step.with_heading(self._files, title, own["title"])
        if spec.points is not None:
            self._files = in_step.with_points(
                self._files, exercise, spec.defines, old_points, spec.points
            )
        if own.keys() & {"forbid", "require"} and (spec.forbid or spec.require):
            message = _("Say in the statement what {question} forbids or requires.")
            self._remarks.append(message.format(question=title or id))

    def _add_written(self, question: str, points: str, rubric: str) -> None:
        if not question:
            raise UserError(_("Write the new question, or empty its other fields."))
        self._declare()
        self._files = written.with_written(
            self._files, question, _points(points or "1", question), rubric
        )

    def _add_call(self, id: str, call: str, hidden: bool) -> None:
        self._progress(call, 0, 0)
        if id not in load(self._files).questions:
            raise UserError(_("{question} is not asked, so it takes no check.").format(question=id))
        with self._question(id) as spec:
            spec.points = self._before.points(id) if spec.points is None else spec.points
        self._files = typed_checks.with_call(self._files, id, call, hidden)

    def _derive(self, only: list[str] | None) -> None:
        self._files, additions = strengthened(self._files, self._progress, only)
        self._remarks += [*additions.summary(), *additions.remarks]
        if not (additions.tables or additions.remarks):
            self._remarks.append(_("Bareme found no check to add."))
        if additions.examples:
            self._files = texts.in_statements(
                self._files, lambda text: with_examples(text, additions.examples).decode()
            )
        for id in (id for id in self._newly_asked if derived_file(id) not in self._files.grader):
            with self._question(id) as spec:
                spec.rubric = _("Nothing checks this answer: compare it with your correction.")
            message = _("Nothing checks {names}: you will mark that by hand.")
            self._remarks.append(message.format(names=id))

    def _checked(self) -> Changed:
        self._progress(_("Trying the template"), 0, 0)
        survey = survey_of(load(self._files))
        surveyed = self._files
        self._stop_showing_the_hidden(survey)
        for id in survey.head_starts:
            self._settle_head_start(id)
        if self._files != surveyed:
            survey = survey_of(load(self._files))
        if new := [flaw for flaw in survey.flaws if flaw not in self._before.survey.flaws]:
            message = _("Nothing was saved, because the exercise could then not be graded.")
            raise UserError("\n".join([message, *new[:3]]))
        return Changed(self._files, survey, self._remarks)

    def _stop_showing_the_hidden(self, survey: Survey) -> None:
        were_public = {test.id for test in self._before.survey.tests if not test.hidden}
        hidden = (test.code for test in survey.tests if test.hidden and test.id in were_public)
        public = (test.code for test in survey.tests if not test.hidden)
        files = without_examples(self._files, hidden, public)
        if files != self._files:
            self._remarks.append(_("What you hid is no longer in the statement or the template."))
        self._files = files

    def _settle_head_start(self, id: str) -> None:
        """Makes a repair of a question in which the template has begun to earn points."""
        is_new = id not in self._before.survey.head_starts
        if is_new and load(self._files).questions[id].repair is None:
            with self._question(id) as spec:
                spec.repair = True
            message = _(
                "The template passes some checks of {question}: only the others earn points."
            )
            self._remarks.append(message.format(question=id))


def _about(fields: Fields, kind: str, name: str) -> Fields:
    """Picks the fields that are called `kind/key/name`, and gives them by key."""
    parts = ((field.split("/", 2), value) for field, value in fields.items())
    return {part[1]: value for part, value in parts if part[::2] == [kind, name]}
