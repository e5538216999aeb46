"""Run Bareme from a clone, with nothing installed but Python 3.11 or later.

    python run.py grade [SOURCE]     or any other command of `bareme`
    python run.py tests              or any other session of noxfile.py

The first run makes an environment in .venv/ and installs what it needs there.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
SESSIONS = ("tests", "newest", "coverage", "lint", "types", "bench", "bundle", "wine")


def install(name: str, *requirement: str) -> None:
    stamp = ENVIRONMENT / f"{name}.installed"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted and os.path.exists(PYTHON):
        return
    print(f"Installing {name} in {ENVIRONMENT} ...", file=sys.stderr, flush=True)
    if not any(ENVIRONMENT.glob("*.installed")) or not os.path.exists(PYTHON):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*command, *requirement], stdout=sys.stderr):
        sys.exit("The installation failed. The first run needs the network.")
    stamp.write_text(wanted)


def hand_over(command: list[str]) -> int:
    """Bareme answers Ctrl+C itself: it may have files to write before it ends."""
    if os.name != "nt":
        os.execv(command[0], command)
    with subprocess.Popen(command) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the console sends it to both
        return process.wait()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Bareme needs Python 3.11 or later.")
    command, *arguments = sys.argv[1:] or ["--help"]
    if command in SESSIONS:
        install("nox", "nox[uv]")
        nox = [PYTHON, "-m", "nox", "--noxfile", str(ROOT / "noxfile.py")]
        return subprocess.call([*nox, "--session", command, "--", *arguments])
    install("bareme", "--editable", str(ROOT))
    return hand_over([PYTHON, "-P", "-m", "bareme", command, *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
