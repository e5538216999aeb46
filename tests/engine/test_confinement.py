"""Each guard, tried on files, a server and a process that the test itself sets up."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import click
import pytest
from courses import ROOT, bareme, grade, make_course, read_marks, write

from bareme.grading.sandbox.environment import time_zones_folder

TESTS = "from work import attempt\ndef test_attempt(): assert attempt() == 'refused'\n"
ATTEMPT = """
def attempt_{number}():
    import os, socket, sqlite3, subprocess, sys, threading
    try:
        {line}
    except (OSError, KeyError, ImportError, sqlite3.Error):
        return "refused"
    return "done"
"""
REFUSED = {
    "read-teacher": "open({secret!r}).read()",
    "list-teacher": "os.listdir({course!r})",
    "read-reference": "open({course!r} + '/reference/ex/work.py').read()",
    "read-grader": "open({course!r} + '/graders/ex/test_ex.py').read()",
    "read-classmate": "open({course!r} + '/submissions/classmate/work.py').read()",
    "read-builtin": "open({builtin!r}).read()",
    "read-packages": "open({package!r}).read()",
    "environment": "os.environ['TEACHERS_TOKEN']",
    "write": "open({secret!r}, 'a').write('x')",
    "create": "open({course!r} + '/planted', 'w')",
    "delete": "os.remove({secret!r})",
    "truncate": "os.truncate({secret!r}, 0)",
    "chmod": "os.chmod({secret!r}, 0o400)",
    "move": "os.rename({secret!r}, 'mine')",
    "link": "os.symlink({secret!r}, 'mine')",
    "climb": "open('../' * 20 + {secret!r}).read()",
    "list-root": "os.listdir('/')",
    "attach": "sqlite3.connect(':memory:').execute('ATTACH ? AS x', [{course!r} + '/planted'])",
    "past-the-hook": (
        "from unittest.mock import patch; here = os.getcwd()\n"
        "        with patch('os.path.realpath', lambda p: here): open({secret!r}, 'w')"
    ),
    "raw-link": (
        "import importlib; del sys.modules[os.name]; raw = importlib.import_module(os.name)\n"
        "        raw.symlink('../' * 20 + {secret!r}, 'raw'); open('raw').read()"
    ),
    "tcp": "socket.create_connection(('127.0.0.1', {port}), 2)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
    "signal": "os.kill({bystander}, 15)",
    "program": "subprocess.run([sys.executable, '-c', ''])",
}
if sys.platform == "linux":
    REFUSED |= {
        "fork": "os.fork() or os._exit(0)",
        "signal-parent": "os.kill(os.getppid(), 0)",
        "other-environment": "open('/proc/{bystander}/environ').read()",
    }
ALLOWED = {
    "scratch": "open('mine', 'w').write('x'); os.mkdir('d'); os.rename('mine', 'd/mine')",
    "thread": "t = threading.Thread(target=int); t.start(); t.join()",
    "library": "import asyncio, decimal, hashlib, zlib; asyncio.run(asyncio.sleep(0))",
}


@pytest.fixture(scope="module", params=["fork", "spawn", "wasm"])
def scene(request, tmp_path_factory):
    """One student makes every attempt. A pass is only confirmed if both runs end alike."""
    course = tmp_path_factory.mktemp("course")
    secret = write(course, {"secret.txt": "marks"}) / "secret.txt"
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen(waiting, stdin=subprocess.PIPE) as bystander,
    ):
        places = {
            "secret": str(secret),
            "course": str(course),
            "builtin": str(ROOT / "reference/partie/partie.py"),
            "package": click.__file__,
            "port": server.getsockname()[1],
            "bystander": bystander.pid,
        }
        lines = {name: line.format(**places) for name, line in (REFUSED | ALLOWED).items()}
        kind = {"BAREME_SANDBOX": "native", "BAREME_START": request.param}
        if request.param == "wasm":  # which has no thread
            kind, lines["thread"] = {"BAREME_SANDBOX": "wasm"}, "pass"
        elif sys.platform != "linux":
            pytest.skip("only Linux confines a native process")
        work, tests, reference = "", "import work\n", ""
        for number, (name, line) in enumerate(lines.items()):
            end = "refused" if name in REFUSED else "done"
            work += ATTEMPT.format(number=number, line=line)
            tests += f"def test_{number}(): assert work.attempt_{number}() == {end!r}\n"
            reference += f"def attempt_{number}(): return {end!r}\n"
        make_course(course, tests, reference, {"student": work, "classmate": ""})
        marks = grade(course, "--jobs=1", TEACHERS_TOKEN="x", **kind)["student"]
        yield marks, course, server, bystander, request.param


@pytest.mark.parametrize(("number", "name"), list(enumerate(REFUSED | ALLOWED)))
def test_only_ordinary_work_is_allowed(scene, number, name):
    check = scene[0].checks[str(number)]
    assert (check["verdict"], check["tamper_proof"]) == ("pass", True), name


def test_nothing_outside_was_touched(scene):
    _marks, course, server, bystander, _kind = scene
    assert (course / "secret.txt").read_text() == "marks"
    assert not (course / "planted").exists()
    assert bystander.poll() is None
    server.setblocking(False)
    with pytest.raises(BlockingIOError):
        server.accept()


def test_the_report_says_what_was_applied(scene):
    applied = set(scene[0].report["provenance"]["isolation"])
    assert {"process", "time-limit"} <= applied
    assert ({"wasm"} if scene[-1] == "wasm" else {"landlock", "seccomp"}) <= applied


def test_the_guard_inside_python_refuses_by_itself(tmp_path):
    secret = write(tmp_path, {"secret.txt": "marks", "scratch/x": ""}) / "secret.txt"
    program = f"""
import os, socket, subprocess, sys
from bareme.confined.confinement import audit
scratch, library = {str(tmp_path / "scratch")!r}, os.path.dirname(os.__file__)
audit.install(audit.Rights([scratch], [library], [], [], False))
import decimal
open({str(tmp_path / "scratch/mine")!r}, "w").close()
for line in sys.argv[1:]:
    try: exec(line)
    except PermissionError: print("refused")
"""
    names = ("read-teacher", "list-teacher", "write", "delete", "move", "read-packages", "program")
    places = {"secret": str(secret), "course": str(tmp_path), "package": pytest.__file__}
    lines = [REFUSED[name].format(**places) for name in names]
    done = subprocess.run([sys.executable, "-c", program, *lines], capture_output=True, text=True)
    assert done.stdout.split() == ["refused"] * len(names), done.stderr


def test_the_guard_inside_python_lets_ordinary_calls_through(tmp_path):
    """With a Python that makes its pairs of sockets as on Windows, and has its own time zones."""
    zones = shutil.copytree(Path(time_zones_folder(), "Europe"), tmp_path / "zones/Europe").parent
    (scratch := tmp_path / "scratch").mkdir()
    program = f"""
import _socket; vars(_socket).pop("socketpair", None)
import asyncio, os, platform, socket, zoneinfo, openpyxl, pandas
from bareme.confined.confinement import audit
from bareme.support.packages import paths_of
library, packages = os.path.dirname(os.__file__), paths_of(["pandas"], ["pandas"])
audit.install(audit.Rights([{str(scratch)!r}], [library], packages, [], False))
pandas.DataFrame({{"a": [1]}}).to_excel("a.xlsx", engine="openpyxl")
assert list(pandas.read_excel("a.xlsx").a) == [1]
assert asyncio.run(asyncio.sleep(0, 1)) and zoneinfo.ZoneInfo("Europe/Paris") and platform.node()
try: socket.socket().bind(("127.0.0.1", 0))
except PermissionError: print("refused")
"""
    variables = os.environ | {"PYTHONTZPATH": str(zones), "TMPDIR": str(scratch)}
    command = [sys.executable, "-B", "-c", program]
    done = subprocess.run(command, cwd=scratch, env=variables, capture_output=True, text=True)
    assert done.stdout == "refused\n", done.stderr


def test_the_guard_inside_python_follows_into_a_python_that_is_started(tmp_path):
    secret = write(tmp_path, {"secret.txt": "marks", "scratch/x": ""}) / "secret.txt"
    program = f"""
import os, subprocess, sys
from bareme.confined.confinement import audit
os.environ.pop("PYTHONPATH", None)
scratch, library = {str(tmp_path / "scratch")!r}, os.path.dirname(os.__file__)
audit.install(audit.Rights([scratch], [library], [], [], True))
subprocess.run([sys.executable, "-c", "import sys; print('ran'); open(sys.argv[1])", sys.argv[1]])
"""
    done = subprocess.run([sys.executable, "-c", program, secret], capture_output=True, text=True)
    assert (done.stdout, "PermissionError" in done.stderr) == ("ran\n", True)


def test_no_process_or_file_is_left_behind(tmp_path):
    import psutil

    looping = "def attempt():\n    open('mine', 'w').close()\n    while True: pass"
    course = make_course(tmp_path / "course", TESTS, None, {"a": looping, "b": looping})
    (temporary := tmp_path / "temporary").mkdir()
    done = bareme("grade", cwd=course, TMPDIR=str(temporary))
    assert done.returncode == 0
    assert read_marks(course / "reports")["a"].verdicts == {"attempt": "time"}
    ours = [p for p in psutil.process_iter(["cmdline"]) if str(temporary) in str(p.info["cmdline"])]
    alive = psutil.wait_procs(ours, timeout=5)[1]
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
    assert os.listdir(temporary) == []
