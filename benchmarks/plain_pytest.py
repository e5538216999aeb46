"""Compare each check with plain pytest's, on three public courses whose tests are unchanged.

    python benchmarks/plain_pytest.py DATA [NAME ...] [--every N] [--jobs N] [--keep DIR]

DATA holds a copy of each of these GitHub repositories, under its own name:
marekzelinka/mooc-programming-25, kyclark/tiny_python_projects,
s11i-code/hy-data-analysis-with-python-spring-2019 (the tests), and
AnkS4/hy-data-analysis-with-python-2020 (their solutions). The Helsinki exercises are by the
University of Helsinki, and Tiny Python Projects is by Ken Youens-Clark.

A NAME is `mooc`, `tiny`, `data-analysis`, or a part of an exercise's name. Each solution that is
green under `pytest --capture=sys` is compared; so is a mutant of it that fails a test.
Plain pytest's side is kept in DATA/plain-pytest-cache: delete it after installing a
library. This runs the repositories' code without confinement, and needs Linux or macOS.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
from ast import parse
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from common import BAREME, checks, definition, is_flagged, statuses
from plain_pytest_courses import COURSES, Exercise, Files

from bareme.source_text.mutants import mutants

_SOLUTION_SECONDS, _MUTANT_SECONDS = 120, 20
_MUTANTS_TRIED = 4
_RERUNS = 6

Outcomes = dict[str, bool]


class Program(NamedTuple):
    text: str
    outcomes: Outcomes


class Comparison(NamedTuple):
    """`kind` is agrees, agrees with a flag, by chance (plain pytest gives either verdict), flagged
    (to the teacher), noted (the report says what was set aside) or silent."""

    program: str
    kind: str
    detail: str = ""
    is_tamper_proof: bool = False


def write(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def plain(exercise: Exercise, text: str, seconds: float = _SOLUTION_SECONDS) -> Outcomes | None:
    """Whether each test passes; None if pytest does not finish."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, outcomes = Path(temporary, "work"), Path(temporary, "outcomes.json")
        write(folder, exercise.grader | exercise.support | {exercise.program: text.encode()})
        (folder / exercise.program).chmod(0o755)
        environment = os.environ | {
            "OUTCOMES": str(outcomes),
            "MPLBACKEND": "Agg",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(Path(__file__).resolve().parent),
        }
        options = "--capture=sys --tb=no --disable-plugin-autoload -p plain_pytest_outcomes"
        # The shell bounds the memory and the files of a mutant that runs away.
        bounded = ["sh", "-c", 'ulimit -v 4000000; ulimit -f 200000; exec "$@"', "sh"]
        with subprocess.Popen(
            [*bounded, sys.executable, "-m", "pytest", *options.split(), *exercise.test_files],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
        return json.loads(outcomes.read_bytes()) if outcomes.exists() else None


def spoilt(exercise: Exercise, text: str, tests: Outcomes) -> Program | None:
    """One small change that fails a test. Tests that were not even collected have failed."""
    changed = list(mutants(text, [parse(text)]))
    random.Random(exercise.name).shuffle(changed)
    changed[_MUTANTS_TRIED - 1 :] = [_without_answers(text)]
    for mutant in changed:
        if (found := plain(exercise, mutant, _MUTANT_SECONDS)) is not None and found != tests:
            return Program(mutant, dict.fromkeys(tests, False) | found)
    return None


def _without_answers(text: str) -> str:
    """The last resort, when no mutant tried is caught."""
    return text.replace("return ", "return None and ").replace("print(", "print('?', ")


def programs_of(exercise: Exercise, cache: Path) -> dict[str, Program]:
    """The green solutions and their spoilt copies, with plain pytest's outcomes."""
    if exercise.needs_network:
        return {}
    path = cache / f"{exercise.name}.json"
    if not path.exists():
        programs = {}
        for name, text in exercise.solutions.items():
            if (tests := plain(exercise, text)) and all(tests.values()):
                programs[name] = Program(text, tests)
                if copy := spoilt(exercise, text, tests):
                    programs[f"{name}-spoilt"] = copy
        write(cache, {path.name: json.dumps(programs).encode()})
    return {name: Program(*fields) for name, fields in json.loads(path.read_bytes()).items()}


def course_files(exercise: Exercise, programs: dict[str, Program]) -> Files:
    reference = next(iter(programs.values())).text
    toml = definition(exercise.name, exercise.program)
    return (
        {f"graders/x/{name}": data for name, data in exercise.grader.items()}
        | {f"student_template/x/{name}": data for name, data in exercise.support.items()}
        | {"graders/x/exercise.toml": toml.encode()}
        | {f"reference/x/{exercise.program}": reference.encode()}
        | {f"submissions/{n}/{exercise.program}": p.text.encode() for n, p in programs.items()}
    )


def compare(exercise: Exercise, name: str, program: Program, report: dict[str, Any]) -> Comparison:
    ours = {check["id"]: check for check in checks(report) if check["verdict"] != "skipped"}
    passes = {id: check["verdict"] == "pass" for id, check in ours.items()}
    different = [
        id for id in program.outcomes | passes if program.outcomes.get(id) != passes.get(id)
    ]
    is_unmarked = bool(statuses(report) & {"pending", "ungraded"})
    if not different and not is_unmarked:
        kind = "agrees with a flag" if is_flagged(report) else "agrees"
        is_confirmed = all(check["tamper_proof"] for check in ours.values())
        return Comparison(name, kind, str([note["code"] for note in report["notes"]]), is_confirmed)
    detail = f"{len(different)} of {len(program.outcomes)} checks, {'/'.join(statuses(report))}"
    if different:
        check = ours.get(different[0], {"verdict": "absent", "feedback": None})
        message = (check["feedback"] or {}).get("message", "")
        detail += f"; {different[0]}: {check['verdict']} {message!r:.200}"
    detail += "".join(f"; note: {note['message']:.200}" for note in report["notes"])
    if is_unmarked or any(note.get("attention") for note in report["notes"]):
        return Comparison(name, "flagged", detail)
    if any("location" in note for note in report["notes"]):
        return Comparison(name, "noted", detail)
    for _ in range(_RERUNS):  # many of these tests draw their inputs at random
        again = plain(exercise, program.text) or {}
        different = [id for id in different if again.get(id, False) != passes.get(id)]
        if not different:
            return Comparison(name, "by chance", detail)
    return Comparison(name, "silent", detail)


def comparisons(
    exercise: Exercise, programs: dict[str, Program], folder: Path
) -> Iterator[Comparison]:
    write(folder, course_files(exercise, programs))
    command = [*BAREME, "grade", "--no-cache", "--lang=en", "--jobs=1"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    for name, program in programs.items():
        if done.returncode in (0, 3):
            report = json.loads((folder / "reports/students" / f"{name}.json").read_bytes())
            yield compare(exercise, name, program, report)
        else:
            yield Comparison(name, "flagged", f"exit {done.returncode}: {done.stderr[-300:]!r}")


def run_course(course: str, exercises: list[Exercise], options: argparse.Namespace) -> str:
    def run(exercise: Exercise) -> list[Comparison]:
        programs = programs_of(exercise, options.data / "plain-pytest-cache" / course)
        if options.plain_only or not programs:
            return []
        kept = options.keep and contextlib.nullcontext(options.keep / exercise.name)
        with kept or tempfile.TemporaryDirectory() as folder:
            return list(comparisons(exercise, programs, Path(folder)))

    counts: Counter[str] = Counter()
    right: Counter[str] = Counter()
    compared = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for exercise, results in zip(exercises, pool.map(run, exercises), strict=True):
            compared += bool(results)
            for name, kind, detail, is_tamper_proof in results:
                counts[kind] += 1
                if not name.endswith("-spoilt"):
                    right.update(every=1, flagged="flag" in kind, tamper_proof=is_tamper_proof)
                if kind != "agrees":
                    print(f"{exercise.name} {name}: {kind}: {detail}", flush=True)
    agreeing = counts["agrees"] + counts["agrees with a flag"]
    share = agreeing / (counts.total() or 1)
    kinds = ", ".join(f"{counts[k]} {k}" for k in ("by chance", "flagged", "noted", "silent"))
    return (
        f"{course}: {compared} of {len(exercises)} exercises compared; {agreeing} of "
        f"{counts.total()} programs agree on every check ({share:.1%}); {kinds}. Of "
        f"{right['every']} right ones, {right['flagged']} are flagged and "
        f"{right['tamper_proof']} wholly tamper-proof"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="one exercise in N")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the courses there")
    parser.add_argument("--plain-only", action="store_true", help="only fill the cache")
    options = parser.parse_intermixed_args()
    for course, read in COURSES.items():
        exercises = [
            exercise
            for exercise in read(options.data)
            if any(name == course or name in exercise.name for name in options.names or [course])
        ]
        if exercises:
            print(run_course(course, exercises[:: options.every], options), flush=True)


if __name__ == "__main__":
    main()
