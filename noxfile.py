"""The project's tasks. `python run.py SESSION` runs one without installing nox first."""

import tempfile
from pathlib import Path

import nox

nox.options.sessions = ["tests", "lint", "types"]
nox.options.reuse_venv = "yes"
nox.options.error_on_missing_interpreters = True
nox.options.default_venv_backend = "uv|virtualenv"  # uv installs in seconds, and pip in minutes
PROJECT = nox.project.load_toml("pyproject.toml")


def _install(session: nox.Session, *groups: str) -> None:
    session.env["PYTHONDONTWRITEBYTECODE"] = None  # or every process would compile what it imports
    session.env["UV_SYSTEM_CERTS"] = "1"  # as pip does, for a school's own certificate
    session.install("--editable", ".[wasm]", *nox.project.dependency_groups(PROJECT, *groups))


@nox.session
def tests(session: nox.Session) -> None:
    """Run the project's tests. Fails if they leave anything in the temporary folder."""
    _install(session, "test")
    _pytest(session, "pytest")


@nox.session(python="3.15")
def newest(session: nox.Session) -> None:
    """Run the tests on the newest Python."""
    tests(session)


@nox.session
def coverage(session: nox.Session) -> None:
    """Run the tests with coverage. tests/conftest.py says which subprocesses count."""
    _install(session, "test")
    session.run("coverage", "erase")
    _pytest(session, "coverage", "run", "-m", "pytest", "--slow")
    # A process that is killed as it ends may leave half a file, which only draws a warning.
    session.env["PYTHONWARNINGS"] = "ignore"
    session.run("coverage", "combine", "--quiet")
    session.run("coverage", "report")


def _pytest(session: nox.Session, *command: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        watched = Path(folder, "tmp")
        watched.mkdir()
        session.run(
            *command,
            *("--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup"),
            "--no-loadscope-reorder",
            f"--basetemp={Path(folder, 'pytest')}",
            *session.posargs,
            env=dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(watched)),
        )
        if left := sorted(str(path.relative_to(watched)) for path in watched.rglob("*")):
            session.error(f"The tests left in the temporary folder: {', '.join(left[:30])}")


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
def bundle(session: nox.Session) -> None:
    """Build in dist/ the zips that teachers double-click in. Needs micromamba."""
    _install(session, "bundle")
    session.run("python", "-m", "tools.bundle", "dist", *session.posargs)


@nox.session
def wine(session: nox.Session) -> None:
    """Use dist/Bareme-windows.zip as a teacher would, and get the same marks. Needs wine 10."""
    _install(session)
    session.run("python", "-m", "tools.wine", "dist/Bareme-windows.zip", *session.posargs)
