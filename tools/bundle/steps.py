"""What the builders share."""

import subprocess
import sys
from pathlib import Path

from bareme.model.exercise import Files

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def run(*command: object) -> None:
    words = [str(word) for word in command]
    print("$", *words, flush=True)
    try:
        subprocess.run(words, check=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        sys.exit(f"{words[0]} is not installed, and the build needs it.")
    except subprocess.CalledProcessError as error:
        sys.exit(f"That step failed, with exit code {error.returncode}.")


def uv(*arguments: object) -> None:
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


def files_in(folder: Path, under: str) -> Files:
    """By their names in the zip."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {f"{under}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}
