"""A run by a fresh `pytest --json-report`. The only place that knows that plugin's format."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def cold_verdicts(grader: Path, submission: Path) -> dict[str, str]:
    """Gives each check's verdict by id, or nothing if pytest wrote no report."""
    with tempfile.TemporaryDirectory(prefix="bareme-") as folder:
        report, settings = Path(folder, "report.json"), Path(folder, "pytest.ini")
        settings.write_text("[pytest]\n")
        plugins = ["-pbareme.pytest_plugin", "-ppytest_jsonreport.plugin"]
        options = [f"-c{settings}", f"--rootdir={grader}", "--noconftest", "-pno:cacheprovider"]
        options += [f"--submission={submission}", "--json-report", f"--json-report-file={report}"]
        options += ["--disable-plugin-autoload"]
        options += ["--trust"]  # it is the teacher's own code
        command = [sys.executable, "-BP", "-m", "pytest", str(grader), *plugins, *options]
        subprocess.run(command, capture_output=True, check=False)
        tests = json.loads(report.read_bytes())["tests"] if report.exists() else []
    # An interrupted test is recorded as passed, but has no `call` stage.
    finished = (test.get("metadata", {}) for test in tests if "call" in test)
    return {test["check"]: test["verdict"] for test in finished if "check" in test}
