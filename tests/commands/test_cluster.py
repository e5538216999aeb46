"""A real Dask scheduler and worker processes, on loopback."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import dask
import pytest
from courses import bareme, grade, make_course, read_marks
from distributed import Client, LocalCluster

import bareme as package

pytestmark = pytest.mark.slow

TESTS = "from work import f\ndef test_a(): assert f(1) == 1\ndef test_b(): assert f(2) == 2\n"
SLOW = "import time\ndef f(x):\n    time.sleep(0.02)\n    return x % {}"


@pytest.fixture
def scheduler(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        dask.config.set(temporary_directory=str(tmp_path)),
        LocalCluster(n_workers=0, processes=True, **options) as cluster,
    ):
        yield cluster.scheduler_address


@contextlib.contextmanager
def dask_workers(scheduler, count, folder, **environment):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler, "--nthreads=1"]
    command += ["--host=127.0.0.1", "--no-nanny", "--no-dashboard", f"--local-directory={folder}"]
    environment["TMPDIR"] = str(folder)  # a worker that is killed cannot clean up
    options = {"cwd": folder, "env": os.environ | environment, "stderr": subprocess.DEVNULL}
    started = [subprocess.Popen(command, **options) for _ in range(count)]
    try:
        with Client(scheduler) as client:
            client.wait_for_workers(count, timeout=120)
        yield started
    finally:
        for worker in started:
            worker.kill()
            worker.wait()


def test_reports_equal_a_local_runs_even_if_a_worker_is_killed(scheduler, tmp_path_factory):
    submissions = {f"s{number:02}": SLOW.format(number + 1) for number in range(24)}
    course = make_course(tmp_path_factory.mktemp("course"), TESTS, "f = abs", submissions)
    local = grade(course)
    command = [sys.executable, "-m", "bareme", "grade", "--lang=en", "--out=far"]
    with (
        dask_workers(scheduler, 2, tmp_path_factory.mktemp("workers")) as workers,
        subprocess.Popen([*command, "--scheduler", scheduler], cwd=course) as run,
    ):
        while run.poll() is None and len(list(course.glob("far/students/*.json"))) < 6:
            time.sleep(0.02)
        assert run.poll() is None
        workers[0].kill()
        assert run.wait(120) == 0
    far = read_marks(course / "far")
    assert [m.without_provenance() for m in far.values()] == [
        m.without_provenance() for m in local.values()
    ]
    assert (
        far["s23"].report["provenance"]["isolation"]
        == local["s23"].report["provenance"]["isolation"]
    )


def test_a_worker_with_another_version_is_refused(scheduler, tmp_path):
    other = shutil.copytree(Path(package.__file__).parent, tmp_path / "other" / "bareme")
    text = (other / "__init__.py").read_text(encoding="utf-8")
    (other / "__init__.py").write_text(text.replace(package.__version__, "0.0.7"), encoding="utf-8")
    course = make_course(tmp_path / "course", TESTS, "f = abs", {"a": "f = abs"})
    with dask_workers(scheduler, 1, tmp_path, PYTHONPATH=str(other.parent)):
        done = bareme("grade", "--scheduler", scheduler, cwd=course)
    assert (done.returncode, "0.0.7" in done.stderr) == (2, True)


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        course = make_course(tmp_path, TESTS, "f = abs", {"a": "f = abs"})
        done = bareme("grade", "--scheduler", address, cwd=course)
    assert (done.returncode, f"Cannot reach a Dask scheduler at {address}" in done.stderr) == (
        2,
        True,
    )
