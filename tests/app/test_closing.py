"""Ctrl+C, right after a change."""

import os
import signal
import subprocess
import sys

import pytest
from courses import ROOT
from outputs.classroom import publish, pupil, table, why

from bareme.app.keys import key_of
from bareme.classwork.results.store import Store
from tools.try_app import Visitor

# run.py as it is, but with this environment, and with a disk that takes its time.
RUN = """
import run, sys
run.install, run.PYTHON = lambda *_: None, sys.executable
sys.exit(run.main())
"""
SLOW = """
import time
from bareme.app import home
close = home.Home.close
home.Home.close = lambda self: (time.sleep(0.4), close(self))
"""


@pytest.mark.skipif(os.name == "nt", reason="sends a signal to a process group")
def test_run_py_lets_the_app_write_the_last_mark(out, tmp_path):
    publish(out, [pupil("ada", answer="So")])
    (tmp_path / "sitecustomize.py").write_text(SLOW, encoding="utf-8")
    with subprocess.Popen(
        [sys.executable, "-c", RUN, "open", "--no-browser", "--out", out],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "LC_ALL": "C.UTF-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            answer = f"{key_of('.')}/mark/answer?exercise=sums&question=why&student={key_of('ada')}"
            app = Visitor(process.stdout.readline().strip())
            app.post(answer, seen=Store(out).answer(why("ada")).version, score="1")
        finally:
            os.killpg(process.pid, signal.SIGINT)
            process.wait(60)
    assert table(out / "grades.csv")[0]["sums.why"] == "1"
