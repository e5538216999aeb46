"""check.py when things go wrong. test_kit.py runs it when they go right."""

import ast
import os
import subprocess
import sys

import pytest
from ci.workflow_steps import needs_bash, script

from bareme.kit.contents import launcher
from bareme.kit.wheel import checker_wheel

AS_PYTHON_3_10 = (
    "import runpy, subprocess, sys; sys.hexversion = 0x030A00F0; real = subprocess.check_output\n"
    "def on_path_only(command, **options):\n"
    "    if command[0].startswith(('/usr/', '/opt/')): raise OSError('absent')\n"
    "    return real(command, **options)\n"
    "subprocess.check_output = on_path_only; runpy.run_path('check.py', run_name='__main__')"
)


@pytest.fixture
def run(tmp_path):
    name, wheel = checker_wheel()
    (tmp_path / name).write_bytes(wheel)
    (tmp_path / "check.py").write_text(launcher(name), encoding="utf-8")

    def run(*arguments, **env):
        env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")} | env
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
        return done.stderr

    return run


def test_old_pythons_can_read_it():
    assert ast.parse(launcher("a.whl"), feature_version=(3, 6)).body


def test_a_kit_that_was_not_unzipped(run, tmp_path):
    next(tmp_path.glob("*.whl")).unlink()
    assert "Unzip the whole kit" in run("check.py")


@needs_bash
@pytest.mark.parametrize("version", ["0x030A00F0", "0x030B00C1"], ids=["3.10", "3.11rc1"])
def test_an_old_python_alone(run, tmp_path, version):
    program = AS_PYTHON_3_10.replace("0x030A00F0", version)
    assert "needs Python 3.11 or later" in run("-c", program, PATH=str(tmp_path))


@needs_bash
def test_an_old_python_turns_to_a_newer_one(run, tmp_path):
    script(tmp_path / "python3.12", 'case "$*" in *venv*) echo "no ensurepip"; exit 1;; esac')
    output = run("-c", AS_PYTHON_3_10, PATH=str(tmp_path))
    assert "python3-venv" in output and "no ensurepip" in output


@pytest.mark.slow
def test_no_network_leaves_nothing_that_passes_for_installed(run, tmp_path):
    output = run("check.py", PIP_NO_INDEX="1", PIP_FIND_LINKS="", PIP_CONFIG_FILE=os.devnull)
    assert "needs the internet the first time" in output
    assert not list(tmp_path.glob("cache/bareme/*/ready"))
