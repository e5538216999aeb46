"""Running a workflow file's own shell steps, as its service would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

needs_bash = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")


def script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
    path.chmod(0o755)


def python_without_downloads(folder: Path, name: str = "python") -> Path:
    """A Python whose `-m venv` leads back to this one, and whose `-m pip` only logs its arguments
    in the file returned. A real installation takes too long to repeat for each event."""
    log = folder / "pip.log"
    script(
        folder / name,
        f"""for last; do :; done
case "$*" in
  *"-m venv "*) mkdir -p "$last/bin" && cp "$0" "$last/bin/python" ;;
  *"-m pip "*) echo "$last" >> "{log}" ;;
  *) exec "{sys.executable}" "$@" ;;
esac""",
    )
    return log


def bash(text: str, cwd: Path, env: dict[str, str]) -> subprocess.CompletedProcess:
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", text]
    return subprocess.run(
        command,
        cwd=cwd,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def run_github(workflow: Path, checkout: Path, env: dict[str, str], context: dict[str, str]):
    """The result of each `run` step. `context` gives the values of ${{ expressions }}."""
    (job,) = yaml.safe_load(workflow.read_bytes())["jobs"].values()
    temp = Path(env["RUNNER_TEMP"])
    exported = temp / "env"
    exported.touch()
    env = env | {"GITHUB_ENV": str(exported), "GITHUB_STEP_SUMMARY": str(temp / "summary.md")}
    results = []
    for step in job["steps"]:
        if "run" in step and ("if" in step or not any(done.returncode for done in results)):
            env |= dict(line.split("=", 1) for line in exported.read_text().splitlines())
            own = {key: context[value.strip("${} ")] for key, value in step.get("env", {}).items()}
            results.append(bash(step["run"], checkout, env | own))
    return results


def run_gitlab(workflow: Path, checkout: Path, env: dict[str, str]):
    (job,) = yaml.safe_load(workflow.read_bytes()).values()
    return bash("\n".join(job["script"]), checkout, env)
