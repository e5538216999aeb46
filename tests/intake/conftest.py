from itertools import count

import pytest
from intake.intake_samples import COURSE, write

from bareme.classwork.intake import read_submission
from bareme.course.loading import builtin_course, load_exercises
from bareme.support.i18n import set_language


@pytest.fixture(autouse=True)
def english():
    set_language("en")
    yield
    set_language("en")


@pytest.fixture(scope="session")
def tiny_course(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"), COURSE)


@pytest.fixture(scope="session")
def tiny(tiny_course):
    return load_exercises(tiny_course)


@pytest.fixture(scope="session")
def builtin():
    return load_exercises(builtin_course(), ["klotski", "partie", "udice"])


@pytest.fixture
def read(tmp_path, tiny):
    """Reads the given files as one student's folder."""
    numbers = count()

    def read(files, exercises=tiny):
        return read_submission(write(tmp_path / f"student{next(numbers)}", files), exercises)

    return read
