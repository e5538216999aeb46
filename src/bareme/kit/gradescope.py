"""The Gradescope autograder. It holds the whole course, so it is never for students."""

from collections.abc import Sequence

from bareme.course.loading import DEFINITION
from bareme.kit.contents import resource, under
from bareme.kit.graders import as_toml
from bareme.kit.requirements import installed_requirements
from bareme.kit.wheel import checker_wheel, requirements_of_extra
from bareme.model.exercise import Exercise, Files
from bareme.support.i18n import language


def autograder(exercises: Sequence[Exercise]) -> Files:
    files = {name: resource(name).encode() for name in ("setup.sh", "run_autograder")}
    files["language"] = language().encode()
    # Its marks count, so a newer Python's syntax must not pass for a mistake: ruff tells.
    # Its kernel may confine nothing, hence WebAssembly.
    libraries = [*installed_requirements(exercises), "ruff", *requirements_of_extra("wasm")]
    files.update([checker_wheel(libraries, also=["bareme.grading.sandbox.wasm"])])
    for exercise in exercises:
        grader = exercise.grader | {DEFINITION: as_toml(exercise.definition_to_write)}
        files |= under(f"course/graders/{exercise.id}", grader)
        files |= under(f"course/reference/{exercise.id}", exercise.reference)
        files |= under(f"course/student_template/{exercise.id}", exercise.template)
    return files
