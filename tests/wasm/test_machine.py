"""One machine serves student after student, and nothing of one may outlast them."""

import psutil
import pytest

from bareme.grading.sandbox import lacks, pool
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.session import Payload, Session
from bareme.grading.sandbox.wasm.launcher import WasmSandbox
from bareme.model.definition import Limits
from bareme.protocol.messages import SourceModule

CODE = "def run(code): exec(code, names := {}); return names.get('result')"


@pytest.fixture
def session(monkeypatch):
    sandbox = WasmSandbox(Environment(), configures_pytest=False)
    monkeypatch.setattr(pool, "_sandboxes", {(sandbox.environment, False): sandbox})
    yield Session(sandbox.environment, Limits())
    sandbox.close()


def begin(session):
    payload = Payload((SourceModule("work.py", CODE, False, CODE),), {})
    return session.begin(payload, Budget.of(Limits()))


def run(session, code):
    return begin(session).request("call", "work", "run", (code,))


def test_nothing_is_kept_in_memory_or_on_disk(session):
    folders = "['.', os.environ['HOME'], os.environ['TMPDIR'], '/dev']"
    run(session, f"import os\nos.left = 1\nfor f in {folders}: open(f + '/left', 'w').close()")
    found = f"[hasattr(os, 'left')] + [os.path.exists(f + '/left') for f in {folders}]"
    assert run(session, f"import os\nresult = {found}") == [False] * 5


def test_a_loop_that_nobody_waits_for_is_ended(session):
    process = begin(session).process
    process.send(("call", ("work", "run", ("while True: pass",))))
    machine = psutil.Process(process.pid)
    session.discard()
    assert psutil.wait_procs([machine], timeout=30)[1] == []
    assert run(session, "result = 1") == 1


def test_a_lack_that_comes_too_late_is_not_the_next_students(session):
    begin(session).process.send(("call", ("work", "run", ("import lzma",))))
    session.discard()
    with lacks.recorded() as lacked:
        run(session, "pass")
    assert lacked == set()
