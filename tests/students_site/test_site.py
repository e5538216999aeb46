"""What `handout --web` writes, and what it must not."""

import io
import os
import shutil
import subprocess
import zipfile

import pytest
import yaml
from ci.workflow_steps import needs_bash, run_github, run_gitlab
from courses import bareme, write
from students_site.small_course import COURSE, SOLUTION, shares_the_site

pytestmark = shares_the_site


def contents(folder):
    """Every file, and every member of the zips and wheels that Bareme made."""
    for path in (path for path in folder.rglob("*") if path.is_file()):
        yield path.relative_to(folder).as_posix(), path.read_bytes()
        if path.name == "course.zip" or path.name.startswith("bareme-"):
            with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
                yield from ((name, archive.read(name)) for name in archive.namelist())


def test_it_holds_no_solution_and_no_hidden_test(small_site):
    files = dict(contents(small_site.folder))
    assert b"def test_one" in files["graders/double/test_double.py"]
    ours = {name: data for name, data in files.items() if "/pyodide-" not in name}
    for secret in (b"SECRET", b"total = n + n", b"name.title()", b"def est_cyclique"):
        assert [name for name, data in ours.items() if secret in data] == []


def test_it_is_under_25_megabytes(small_site):
    assert sum(path.stat().st_size for path in small_site.folder.rglob("*")) < 25e6


def test_the_teacher_is_warned_of_what_the_browser_cannot_run(small_site):
    warnings = [line for line in small_site.said.splitlines() if line.startswith("Warning")]
    for warning, name in zip(warnings, ("psutil", "subprocess"), strict=True):
        assert f"hello: the browser has no {name} (graders/hello/test_hello.py)" in warning


def test_a_solution_in_the_other_languages_statement_is_refused(tmp_path, publish):
    double = {name: text for name, text in COURSE.items() if "/double/" in name}
    write(tmp_path, double | {"graders/double/statement.fr.md": SOLUTION})
    done = bareme("handout", "site", "--web", "--lang=en", cwd=tmp_path)
    assert done.returncode == 2
    assert "statement.fr.md would give away reference/double/double.py" in done.stderr
    assert not (tmp_path / "site").exists()


def test_pyodide_without_web_is_an_error(tmp_path):
    done = bareme("handout", tmp_path / "kit", "--pyodide", tmp_path)
    assert (done.returncode, "Add --web" in done.stderr) == (2, True)


@needs_bash
@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_a_job_publishes_the_site_and_never_the_course(small_site, tmp_path, service):
    checkout = write(shutil.copytree(small_site.folder, tmp_path / "checkout"), COURSE)
    write(checkout, {"public/notes.txt": "SECRET"})
    environment = os.environ | {"RUNNER_TEMP": str(tmp_path)}
    if service == "github":
        workflow = checkout / ".github/workflows/publish.yml"
        [done] = run_github(workflow, checkout, environment, {})
        steps = yaml.safe_load(workflow.read_bytes())["jobs"]["publish"]["steps"]
        published = steps[-2]["with"]["path"].replace("${{ runner.temp }}", str(tmp_path))
    else:
        workflow = checkout / ".gitlab-ci.yml"
        done = run_gitlab(workflow, checkout, environment)
        [published] = yaml.safe_load(workflow.read_bytes())["pages"]["artifacts"]["paths"]
    assert done.returncode == 0, done.stdout
    site = {name for name, _data in contents(small_site.folder) if not name.startswith(".")}
    assert {name for name, _data in contents(checkout / published)} == site


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_job(small_site):
    workflow = small_site.folder / ".github/workflows/publish.yml"
    done = subprocess.run(["actionlint", workflow], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
