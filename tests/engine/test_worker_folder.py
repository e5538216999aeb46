"""A worker leaves no folder, whenever the process that started it ends without cleaning up."""

import os
import subprocess
import sys

import pytest

PARENT = """
import os, sys
from multiprocessing.process import BaseProcess
from bareme.grading.batch.worker import Worker
method, moment = sys.argv[1:]
if moment == "before":
    BaseProcess.start = lambda process: os._exit(0)
worker = Worker(may_fork=method == "fork")
if moment in ("idle", "stopping"):
    assert worker.call(os.listdir, os.environ["TMPDIR"])
if moment == "stopping":
    BaseProcess.join = lambda process: os._exit(0)
    worker.stop()
os._exit(0)
"""


@pytest.mark.parametrize("moment", ["before", "starting", "idle", "stopping"])
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_nothing_is_left(tmp_path, method, moment):
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(tmp_path))
    # The worker holds the error output too, so this waits for its end.
    command = [sys.executable, "-c", PARENT, method, moment]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert os.listdir(tmp_path) == []
