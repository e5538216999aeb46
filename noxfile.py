"""The project's tasks. `python run.py SESSION` runs one without installing nox first."""

from pathlib import Path

import nox

nox.options.sessions = ["tests", "lint", "types"]
nox.options.reuse_venv = "yes"
PROJECT = nox.project.load_toml("pyproject.toml")


def _install(session: nox.Session, *groups: str) -> None:
    session.install("--editable", ".", *nox.project.dependency_groups(PROJECT, *groups))


@nox.session
def tests(session: nox.Session) -> None:
    """Run the project's tests."""
    _install(session, "test")
    session.run(
        "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *session.posargs
    )


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, and that imports run one way."""
    _install(session, "lint")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("lint-imports", "--no-cache")


@nox.session
def types(session: nox.Session) -> None:
    """Check the source with strict mypy."""
    _install(session, "types")
    session.run("mypy")


@nox.session
def grade(session: nox.Session) -> None:
    """Grade submissions/, or as the arguments after `--` say."""
    _install(session)
    session.chdir(session.invoked_from)
    session.run("bareme", "grade", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Measure speed against a cold pytest. Takes `-- --refactory DIR`."""
    _install(session)
    script = Path(__file__).resolve().parent / "benchmarks" / "speed.py"
    session.chdir(session.invoked_from)
    session.run("python", str(script), *session.posargs)


@nox.session
def wine(session: nox.Session) -> None:
    """Get the same marks from Windows Python. Needs wine and micromamba."""
    _install(session, "test")
    session.run("python", "tools/wine.py", session.create_tmp())
