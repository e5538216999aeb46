"""The three versions are joined, then what the teacher added is made to fit the new reference."""

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.deriving.additions import Progress
from bareme.exercises.deriving.strengthening import strengthened
from bareme.exercises.editing import in_step, roles, typed_checks
from bareme.exercises.editing.shown_examples import without_examples
from bareme.exercises.editing.updating.definitions import joined_definition
from bareme.exercises.editing.updating.folders import joined_files
from bareme.exercises.editing.updating.versions import ThreeVersions
from bareme.exercises.verify.survey import SurveyedTest, survey_of
from bareme.model.paths import derived_file, is_derived, is_typed, typed_file


def updated(versions: ThreeVersions, progress: Progress) -> ExerciseFiles:
    """Gives the updated files, and adds to the warnings. It uses the process's workers."""
    files, definition = joined_files(versions), joined_definition(versions)
    for id in definition_of(versions.ours).questions.keys() - definition.questions.keys():
        for name in {f"test_{id}.py", derived_file(id), typed_file(id)} - {*versions.theirs.grader}:
            files.grader.pop(name, None)
    joined = _with_blanks_and_points(with_definition(files, definition), versions)
    survey = survey_of(load(joined))
    tests = survey.tests
    files = _with_checks_that_pass(joined, tests, versions, progress)
    hidden = (t.code for t in tests if t.hidden and not versions.new.settings_of(t.id).hidden)
    files = without_examples(files, hidden, (test.code for test in tests if not test.hidden))
    versions.warnings += (survey if files == joined else survey_of(load(files))).flaws
    return files


def _with_blanks_and_points(files: ExerciseFiles, versions: ThreeVersions) -> ExerciseFiles:
    """Brings the new texts in line with the teacher's settings: a blank for each function that they
    made a question, and the points that they chose."""
    for id, spec in definition_of(files).questions.items():
        if roles.role_of(spec) == "asked" and id not in versions.new.declared:
            files = roles.with_role(files, id, "asked")
        imported = versions.new.declared.get(id, spec).points
        if imported is not None and spec.points is not None:
            files = in_step.with_points(files, versions.new, spec.defines, imported, spec.points)
    return files


def _with_checks_that_pass(
    files: ExerciseFiles, tests: list[SurveyedTest], versions: ThreeVersions, progress: Progress
) -> ExerciseFiles:
    failed = [test for test in tests if test.is_failed and test.question]
    for test in (test for test in failed if is_typed(test.file)):
        files, warning = typed_checks.refreshed(files, test.question, test.id)
        versions.warnings.append(warning)
    if outdated := sorted({test.question for test in failed if is_derived(test.file)}):
        files = strengthened(files, progress, outdated)[0]
        for id in outdated:
            versions.warn_of_new_drafts(id)
    return files
