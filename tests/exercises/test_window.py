"""The reference's real window, played with the mouse on a virtual display."""

import os
import shutil
import subprocess
import sys

import pytest
from courses import ROOT
from exercises.builtin_modules import klotski_positions

pytest.importorskip("tkinter", exc_type=ImportError)
pytestmark = pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")


@pytest.fixture
def display():
    """Xvfb picks a free display, and prints its number once it is ready."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def test_the_shortest_win(display):
    """In a process of its own, since Tk ends the process whose display goes away."""
    path = next(path for grid, path in klotski_positions() if grid[4][2] == "A4")
    assert len(path) == 116
    script = ROOT / "tests" / "exercises" / "window_player.py"
    result = subprocess.run(
        [sys.executable, script, repr(path), ROOT / "reference" / "klotski" / "klotski.png"],
        env=os.environ | {"DISPLAY": display, "PYTHONPATH": str(ROOT / "reference" / "klotski")},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (result.returncode, result.stderr, result.stdout) == (0, "", "won and restarted\n")
