import shutil

import pytest
from editing.workbench import CORRECTION, Workbench

from bareme.grading.batch.run import local


@pytest.fixture(scope="module")
def executor():
    with local(1) as (running, _jobs):
        yield running


@pytest.fixture
def bench(executor, tmp_path):
    """With an empty course."""
    return Workbench(tmp_path, executor)


@pytest.fixture(scope="module")
def imported(executor, tmp_path_factory):
    """Once for all the modules."""
    first = Workbench(tmp_path_factory.getbasetemp() / "imported-lab", executor)
    if not first.course.exists():
        first.folder.mkdir(exist_ok=True)
        first.bring(CORRECTION)
    return first.course


@pytest.fixture
def lab(bench, imported):
    """With `CORRECTION` as the exercise `lab`."""
    shutil.copytree(imported, bench.course)
    return bench
