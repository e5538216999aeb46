"""The launcher for macOS and Linux, with a stand-in for uv that downloads nothing."""

import gzip
import os
import platform
import subprocess

import pytest

from tools.bundle.unix import launcher_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="a shell script")

UV = b"""#!/bin/sh
[ "$1" = venv ] && exec mkdir -p environment/bin
[ -z "$OFFLINE" ] || exit 1
printf '#!/bin/sh\\necho "python $* [$PYTHONPATH]"' > environment/bin/python
chmod +x environment/bin/python
"""


@pytest.fixture
def double_click(tmp_path):
    def run(wheel, **env):
        folder = tmp_path / "Mes outils été"
        (folder / "setup").mkdir(parents=True, exist_ok=True)
        files = launcher_files("Bareme.sh", "bareme-1.whl", wheel)
        files[f"setup/uv-{platform.machine()}.gz"] = gzip.compress(UV)
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return subprocess.run(
            ["sh", folder / "Bareme.sh", "--no-browser"],
            env=os.environ | {"XDG_DATA_HOME": str(tmp_path / "my data"), **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )

    return run


def test_it_sets_up_after_a_failure_and_for_a_new_version_only(double_click, tmp_path):
    failed = double_click(b"one", OFFLINE="1")
    assert failed.returncode == 1
    assert "Check the connection" in failed.stderr
    assert not list(tmp_path.glob("my data/bareme/versions/*"))

    assert "Setting up" in double_click(b"one").stderr
    later = double_click(b"one", OFFLINE="1", PYTHONPATH="elsewhere")
    assert (later.returncode, later.stderr) == (0, "")
    assert later.stdout.endswith("python -I -m bareme launch --no-browser []\n")
    assert "Setting up" in double_click(b"two").stderr
