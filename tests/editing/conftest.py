import shutil

import pytest
from editing.workbench import CORRECTION, Workbench

from bareme.batch.run import local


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
    first = Workbench(tmp_path_factory.mktemp("imported"), executor)
    first.bring(CORRECTION)
    return first.course


@pytest.fixture
def lab(bench, imported):
    """With `CORRECTION` as the exercise `lab`."""
    shutil.copytree(imported, bench.course)
    return bench
