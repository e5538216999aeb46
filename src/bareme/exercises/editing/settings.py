"""An exercise as one form: each thing that the teacher can change is a field with a name."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from bareme.course.definition_editor import definition_of
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.editing.roles import Role, helpers_of, role_of
from bareme.exercises.editing.texts import texts_of
from bareme.exercises.editing.written import is_removable
from bareme.exercises.verify.survey import Survey, SurveyedTest
from bareme.model.definition import CheckSpec, Decision, QuestionSpec
from bareme.model.display import show_number
from bareme.model.drafts import waiting_in
from bareme.model.paths import is_typed, matches
from bareme.model.variants import ruling_on, sentences
from bareme.protocol.variants import LENIENCIES
from bareme.support.i18n import localised

Fields = dict[str, str]


@dataclass
class CheckRow:
    """A check, or the checks of one draft. `table` is its name in exercise.toml, where it may not
    be yet. A rule and a hidden database have no `tests`."""

    table: str
    question: str
    title: str
    settings: CheckSpec
    tests: list[SurveyedTest] = field(default_factory=list)

    @property
    def decision(self) -> Decision | None:
        return self.settings.decision

    @property
    def hidden(self) -> bool:
        own = self.settings.hidden
        return any(test.hidden for test in self.tests) if own is None else own

    @property
    def is_typed(self) -> bool:
        return len(self.tests) == 1 and is_typed(self.tests[0].file)

    @property
    def code(self) -> str:
        return "\n".join(test.code for test in self.tests)


class ExerciseForm:
    """An exercise as the fields of a form. Its survey only tells which tests there are, so it may
    be that of an earlier state."""

    def __init__(self, files: ExerciseFiles, survey: Survey) -> None:
        self.files, self.survey, self.exercise = files, survey, load(files)
        self.questions = self.exercise.declared
        self.helpers = helpers_of(self.exercise)
        self.texts = list(texts_of(files, self.exercise))

    @cached_property
    def rows(self) -> list[CheckRow]:
        tables, rows = definition_of(self.files).checks, dict[str, CheckRow]()
        guesses = [name for name, table in tables.items() if table.decision]
        namesakes = Counter(_function(test) for test in self.survey.tests)
        for test in self.survey.tests:
            if drafts := [name for name in guesses if matches(name, test.id)]:
                table = drafts[-1]
            elif test.id in tables or namesakes[_function(test)] > 1:
                table = test.id
            else:
                table = _function(test)
            row = CheckRow(table, test.question, test.title, self.exercise.settings_of(test.id))
            rows.setdefault(table, row).tests.append(test)
        for name in (name for name in guesses if name not in rows):
            title = localised(tables[name].title) or name
            rows[name] = CheckRow(name, tables[name].question, title, tables[name])
        return list(rows.values())

    def rows_of(self, question: str) -> list[CheckRow]:
        return [row for row in self.rows if row.question == question]

    @property
    def other_rows(self) -> list[CheckRow]:
        return [row for row in self.rows if row.question not in self.questions]

    @property
    def waiting(self) -> int:
        """How many drafts are undecided."""
        return len(waiting_in(self.exercise.id, self.exercise.definition))

    @property
    def public_examples(self) -> dict[str, list[SurveyedTest]]:
        """The public tests of each question that has some."""
        tests = [test for test in self.survey.tests if not (test.hidden or test.is_ignored)]
        found = {id: [t for t in tests if t.question == id] for id in self.exercise.questions}
        return {id: own for id, own in found.items() if own}

    def points(self, question: str) -> float:
        own = self.questions[question].points
        return self.survey.worths.get(question, 1) if own is None else own

    def roles(self, question: str) -> list[Role | str]:
        """Lists the roles that a question can be given."""
        spec = self.questions[question]
        if is_removable(question, spec):
            return ["asked", "not_asked", "removed"]
        roles = ["asked", "provided", "not_asked"] if spec.defines else ["asked", "not_asked"]
        return roles if spec.draft is None else ["waiting", *roles]

    def is_marked_by_hand(self, question: str) -> bool:
        """Has the teacher dropped every one of the question's checks?"""
        rows = [row for row in self.rows_of(question) if row.tests]
        return bool(rows) and all(row.decision == "not_asked" for row in rows)

    def takes_calls(self, question: str) -> bool:
        spec = self.questions[question]
        has_code = any(name.endswith(".py") for name in self.exercise.files_of(spec))
        is_a_task = spec.rubric and not (spec.defines or self.rows_of(question))
        return has_code and not (spec.answer or spec.proposed_tests or spec.provided or is_a_task)

    def has_dialogues(self, question: str) -> bool:
        return any("same_dialogue(" in row.code for row in self.rows_of(question))

    @property
    def leniencies(self) -> dict[str, str]:
        """The title of each leniency, by name."""
        return {name: sentences(name).title for name in LENIENCIES}

    def sample_call(self, question: str) -> str:
        """Shows how a typed call looks, such as `Stack(…).pop(…)` for `Stack.pop`."""
        paths = self.questions[question].defines
        names = self.exercise.split_defined(paths[0])[1].split(".") if paths else ["f"]
        return ".".join(f"{name}(…)" for name in names if not name.endswith("__"))

    @cached_property
    def fields(self) -> Fields:
        fields = {"title": self.exercise.title, "complete": ""}
        for id, spec in self.questions.items():
            own = _question_fields(spec) | {"points": show_number(self.points(id))}
            if self.has_dialogues(id):
                own |= {name: ruling_on(self.exercise.definition, id, name) for name in LENIENCIES}
            fields |= {f"question/{key}/{id}": value for key, value in own.items()}
        for row in self.rows:
            fields[f"check/hidden/{row.table}"] = "on" if row.hidden else ""
            fields[f"check/hint/{row.table}"] = localised(row.settings.hint)
            fields[f"check/decision/{row.table}"] = row.decision or "fair"
        fields |= {f"helper/role/{path}": role for path, role in self.helpers.items()}
        fields |= {text.field: text.content for text in self.texts}
        return {name: as_typed(value) for name, value in fields.items()}


def as_typed(value: str) -> str:
    """Normalises the line ends and outer space that a browser changes in a text."""
    return value.replace("\r\n", "\n").replace("\r", "\n").lstrip("\n").rstrip()


def _function(test: SurveyedTest) -> str:
    return test.id.rpartition("::")[2]


def _question_fields(spec: QuestionSpec) -> Fields:
    return {
        "title": localised(spec.title),
        "role": role_of(spec),
        "forbid": ", ".join(spec.forbid),
        "require": ", ".join(spec.require),
        "rubric": localised(spec.rubric),
    }
