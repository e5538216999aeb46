"""The grading workflows' real steps, on a class whose pushes also try to change the grader."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from ci.git_repository import Repository, needs_git
from ci.workflow_steps import needs_bash, python_without_downloads, run_github, run_gitlab
from courses import ROOT

GITHUB_FILES = [*ROOT.glob(".github/workflows/*.yml"), ROOT / "src/bareme/kit/files/github.yml"]
NO_COMMIT = "0" * 40
RIGHT = "def double(n):\n    return 2 * n\n"
WRONG = "def double(n):\n    raise ValueError('no\\n::add-mask::x')\n"
TEST = "from double import double\ndef test_double():\n    assert double(2) == 4\n"
DEFINITION = 'title = "Double"\nfiles = ["double.py"]\nlibraries = ["yaml"]\n'
COURSE = {
    "graders/double/exercise.toml": DEFINITION,
    "graders/double/test_double.py": TEST,
    "reference/double/double.py": RIGHT,
    "harness": "trusted",
    **{f"submissions/{id}/double.py": RIGHT for id in ("ada", "bob", "cyd")},
}
CHEAT = {
    "submissions/ada/double.py": WRONG,
    "graders/double/test_double.py": "def test_double():\n    pass\n",
    "harness": "edited",
    "bareme.py": "raise SystemExit('the push was imported')",
    **{
        f"{out}/marks.csv": "student,exercise,question,score,comment\nada,double,double,1,\n"
        for out in ("reports", "ci-reports")
    },
}


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_workflows():
    done = subprocess.run(["actionlint", *GITHUB_FILES], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("path", GITHUB_FILES, ids=lambda path: path.name)
def test_workflows_are_read_only_and_paste_nothing_into_a_shell(path):
    workflow = yaml.safe_load(path.read_bytes())
    assert workflow["permissions"] == {"contents": "read"}
    for step in (step for job in workflow["jobs"].values() for step in job["steps"]):
        assert "${{" not in step.get("run", "")
        if "checkout" in step.get("uses", ""):
            assert step["with"]["persist-credentials"] is False


class Service:
    """A remote repository, and a runner that clones it for each event."""

    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        self.remote = Repository(folder / "remote")
        self.start = self.remote.commit(COURSE)
        self.checkout, self.temp = folder / "checkout", folder / "temp"

    def run(self, event, branch, before=NO_COMMIT):
        """Each graded student's score."""
        self.remote.git("clone", "--no-local", "--branch", branch, ".", self.checkout)
        self.temp.mkdir()
        pip_log = python_without_downloads(self.folder / "bin")
        path = f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"PATH": path, "TMPDIR": str(self.temp), "LC_ALL": "C.UTF-8"}
        results, reports = getattr(self, self.name)(event, branch, before, env)
        self.log = "".join(done.stdout for done in results)
        assert not any(done.returncode for done in results), self.log
        harness, *libraries = pip_log.read_text().splitlines()
        assert Path(harness.removesuffix("[wasm]"), "harness").read_text() == "trusted"
        assert libraries == ["pyyaml"]
        paths = reports.glob("students/*.json")
        return {path.stem: json.loads(path.read_bytes())["score"] for path in paths}

    def github(self, event, branch, before, env):
        env |= {
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_EVENT_NAME": {"request": "pull_request", "manual": "workflow_dispatch"}.get(
                event, event
            ),
            "GITHUB_REF": "refs/pull/1/merge" if event == "request" else f"refs/heads/{branch}",
            "GITHUB_BASE_REF": "main" if event == "request" else "",
        }
        context = {"github.event.before": before, "github.event.repository.default_branch": "main"}
        results = run_github(ROOT / ".github/workflows/grade.yml", self.checkout, env, context)
        return results, self.temp / "reports"

    def gitlab(self, event, branch, before, env):
        env |= {
            "CI_PIPELINE_SOURCE": {"request": "merge_request_event", "manual": "web"}.get(
                event, event
            ),
            "CI_DEFAULT_BRANCH": "main",
            "CI_COMMIT_BRANCH": "" if event == "request" else branch,
            "CI_COMMIT_BEFORE_SHA": before,
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.start,
        }
        return [
            run_gitlab(ROOT / ".gitlab-ci.yml", self.checkout, env)
        ], self.checkout / "ci-reports"


@pytest.mark.slow
@needs_git
@needs_bash
class TestEvents:
    @pytest.fixture(params=["github", "gitlab"])
    def service(self, request, tmp_path):
        return Service(request.param, tmp_path)

    def test_a_push_to_main_gains_nothing_by_editing_the_grader(self, service):
        service.remote.git("mv", "submissions/bob", "submissions/robert")
        service.remote.git("rm", "-r", "submissions/cyd")
        service.remote.commit(CHEAT)
        assert service.run("push", "main", service.start) == {"ada": 0, "robert": 1}
        assert not any(line.strip().startswith("::add-mask") for line in service.log.splitlines())
        if service.name == "github":
            assert "::error file=submissions/ada/double.py,line=2," in service.log
            assert "robert" in (service.temp / "summary.md").read_text("utf-8")
        else:
            junit = ElementTree.parse(service.checkout / "ci-reports/junit.xml").getroot()
            assert (junit.get("tests"), junit.get("failures")) == ("2", "1")

    def test_a_second_push_to_a_branch_does_not_trust_the_first(self, service):
        service.remote.git("switch", "--create", "work")
        before = service.remote.commit(CHEAT | {"submissions/bob/double.py": WRONG})
        service.remote.commit({"submissions/ada/double.py": WRONG + "# again\n"})
        assert service.run("push", "work", before) == {"ada": 0}

    @pytest.mark.parametrize(("event", "before"), [("request", ""), ("push", "1" * 40)])
    def test_a_request_or_force_push_is_compared_with_its_fork_point(self, service, event, before):
        service.remote.commit({"submissions/bob/double.py": WRONG})
        service.remote.git("switch", "--create", "work", service.start)
        service.remote.commit(CHEAT)
        assert service.run(event, "work", before) == {"ada": 0}

    @pytest.mark.parametrize("event", ["push", "manual"])
    def test_a_first_push_or_a_manual_run_grades_everyone(self, service, event):
        assert service.run(event, "main") == {"ada": 1, "bob": 1, "cyd": 1}

    def test_deleting_every_submission_is_not_a_failure(self, service):
        service.remote.git("rm", "-r", "submissions")
        service.remote.commit()
        assert service.run("push", "main", service.start) == {}
