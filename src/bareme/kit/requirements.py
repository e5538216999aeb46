"""What pip must install for a course: `python -m bareme.kit.requirements COURSE` prints it.

The workflows that grade a class run this where no library is installed yet.
"""

import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from bareme.course.loading import load_exercises
from bareme.grading.engine.libraries import missing_libraries, tests_environment
from bareme.grading.engine.sql.dialects import translating_libraries
from bareme.model.exercise import Exercise
from bareme.support import packages
from bareme.support.errors import UserError
from bareme.support.i18n import _

# Any other name that a file imports could be a stranger's on the package index.
WELL_KNOWN = """
    beautifulsoup4 gradescope-utils matplotlib networkx numpy opencv-python openpyxl pandas pillow
    pygame pytest-asyncio pytest-mock pyyaml scikit-image scikit-learn scipy seaborn statsmodels
    sympy tabulate
""".split()


def installed_requirements(exercises: Iterable[Exercise]) -> list[str]:
    """What the exercises and their tests use on the teacher's machine."""
    names: set[str] = set()
    for exercise in exercises:
        names.update(map(_within_our_bounds, translating_libraries(exercise)))
        for module in tests_environment(exercise).libraries:
            if not packages.is_packaged(module):
                message = _(
                    "{id} uses {module}, which pip cannot install for your students. Put a copy "
                    "of it in student_template/{id}/."
                )
                raise UserError(message.format(id=exercise.id, module=module))
            names.add(packages.project_name(module))
    return sorted(names)


def _within_our_bounds(library: str) -> str:
    needs = metadata.requires("bareme") or []
    return next((need for need in needs if need.startswith(library)), library)


def missing_requirements(exercises: Iterable[Exercise]) -> list[str]:
    """What a bare machine needs: the declared libraries, and the well-known ones that are
    imported."""
    names: set[str] = set()
    for exercise in exercises:
        names.update(map(packages.project_name, exercise.definition.libraries or ()))
        imported = map(packages.project_name, missing_libraries(exercise))
        names.update(name for name in imported if name in WELL_KNOWN)
    return sorted(names)


def lacking(exercise: Exercise) -> list[str]:
    """What is not installed, by the names that pip knows. Declared libraries come first and alone,
    since they may bring what is imported. An import may also be a file that the teacher forgot."""
    declared = exercise.definition.libraries or ()
    absent = [name for name in declared if not packages.location(packages.module_name(name))]
    projects = map(packages.project_name, absent or missing_libraries(exercise))
    return sorted(set(map(packages.normalised, projects)))


if __name__ == "__main__":
    print(*missing_requirements(load_exercises(Path(sys.argv[1]))), sep="\n")
