"""Time Bareme against P, one cold `pytest --json-report` run of 11 small cases.

    python benchmarks/speed.py [--refactory DATA] [--rounds N] [PART ...]

Every figure is the wall time of the real command, start-up included, with isolation on, every
output written and the cache off unless said otherwise. A machine's speed drifts, so the two sides
of a ratio are timed one after the other, and the median of the rounds is shown with their range.
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest import mock

import classes
import psutil
from common import BAREME, write
from refactory_data import FILE, Question
from rivals import rivals

BUILTIN = ("--course", str(classes.ROOT))
EXERCISES = ("partie", "klotski", "udice")
FULL_MARKS = {(11, 0)}, {(21.5, 0)}, {(4, 0)}
Timing = Callable[[], float]


def seconds(command: Sequence[str], folder: Path, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def grade(folder: Path, *options: str, all_right: bool = True, afresh: bool = True) -> float:
    """Seconds a submission."""
    if afresh:  # or unchanged reports would not be written again
        shutil.rmtree(folder / "reports", ignore_errors=True)
    elapsed = seconds([*BAREME, "grade", *options], folder)
    students = json.loads((folder / "reports/summary.json").read_bytes())["students"]
    scores = {(student["score"], student["ungraded"]) for student in students}
    if all_right and scores not in FULL_MARKS:
        sys.exit(f"The marks changed: {scores}")
    return elapsed / len(students)


def on_one_core(timing: Timing) -> float:
    this = psutil.Process()
    cores = this.cpu_affinity()
    this.cpu_affinity(cores[:1])
    try:
        return timing()
    finally:
        this.cpu_affinity(cores)


def row(work: str, measured: str, target: str = "", met: bool = True) -> None:
    verdict = ("met" if met else "MISSED") if target else ""
    print(f"{work:<50}{measured:<44}{target:<8}{verdict}", flush=True)


def in_p(share: float) -> str:
    return f"P/{1 / share:.1f}" if share < 1 else f"{share:.2f} P"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def spread(values: Sequence[float], show: Callable[[float], str]) -> str:
    return f"{show(statistics.median(values))} ({show(min(values))} to {show(max(values))})"


class Bench:
    def __init__(self, scratch: Path, question: Question, rounds: int) -> None:
        self.scratch, self.question, self.rounds = scratch, question, rounds
        self.single = self.folder({FILE: question.reference, "test_cases.py": question.tests()})
        self.yardsticks: list[float] = []
        self.p()  # the first runs compile the modules

    def folder(self, files: dict[str, str]) -> Path:
        return write(Path(tempfile.mkdtemp(dir=self.scratch)), files)

    def p(self) -> float:
        command = [sys.executable, "-m", "pytest", "--json-report"]
        self.yardsticks.append(seconds(command, self.single, 3))
        return self.yardsticks[-1]

    def against_p(self, work: str, timing: Timing, target: float = 0) -> None:
        elapsed, shares = [], []
        for _ in range(self.rounds):
            before = self.p()
            elapsed.append(timing())
            shares.append(elapsed[-1] / statistics.mean((before, self.p())))
        measured = f"{statistics.median(elapsed) * 1000:.1f} ms = {spread(shares, in_p)}"
        row(work, measured, in_p(target) if target else "", statistics.median(shares) <= target)

    def ratios(self, above: Timing, below: Timing) -> list[float]:
        return [above() / below() for _ in range(self.rounds)]

    def two_jobs(self, run: Callable[[str], float]) -> None:
        one, two = partial(run, "--jobs=1"), partial(run, "--jobs=2")
        gains = self.ratios(one, two)
        row("Two jobs against one, three exercises", spread(gains, times))
        if hasattr(psutil.Process, "cpu_affinity"):
            gains = self.ratios(partial(on_one_core, one), two)
            row("  against one held to one core", spread(gains, times))

    def search(self) -> None:
        run = partial(grade, self.folder(classes.search_class(self.question, 1000)), "--no-cache")
        self.against_p("Question 1, right, one job (1,000)", partial(run, "--jobs=1"), 1 / 15)
        self.against_p("  with two jobs", partial(run, "--jobs=2"))

    def sandboxes(self) -> None:
        def timing(size: int, **variables: str) -> Timing:
            folder = self.folder(classes.search_class(self.question, size))
            return mock.patch.dict(os.environ, variables)(
                lambda: grade(folder, "--no-cache", "--jobs=1")
            )

        timing(1, BAREME_SANDBOX="wasm")()  # which may have to build its component
        kinds = {
            "forked (300)": timing(300, BAREME_SANDBOX="native"),
            "in WebAssembly (300)": timing(300, BAREME_SANDBOX="wasm"),
            "spawned (40)": timing(40, BAREME_SANDBOX="native", BAREME_START="spawn"),
        }
        rounds = [[run() for run in kinds.values()] for _ in range(self.rounds)]
        for rank, kind in enumerate(kinds):
            ratios = [each[rank] / each[0] for each in rounds]
            elapsed = statistics.median(each[rank] for each in rounds)
            measured = f"{elapsed * 1000:.0f} ms = {spread(ratios, times)}"
            target = "4x" if "WebAssembly" in kind else ""
            row(f"Question 1, one job, {kind}", measured, target, statistics.median(ratios) <= 4)

    def together(self) -> None:
        files = classes.search_class(self.question, 300)
        definition = next(name for name in files if name.endswith("exercise.toml"))
        files[definition] = 'isolation = "together"\n' + files[definition]
        timing = partial(grade, self.folder(files), "--no-cache", "--jobs=1")
        self.against_p("Question 1 with no second run, one job (300)", timing)

    def pandas(self) -> None:
        alone = self.folder(
            {"sales.py": classes.PANDAS_ANSWER, "test_sales.py": classes.PANDAS_TESTS}
        )
        cold = partial(seconds, [sys.executable, "-m", "pytest"], alone, 3)
        ours = partial(grade, self.folder(classes.pandas_class(200)), "--no-cache", "--jobs=1")
        shares = self.ratios(ours, cold)
        measured = spread(shares, lambda share: f"1/{1 / share:.1f}")
        row("A pandas exercise, against its cold pytest (200)", measured)

    def jobs(self) -> None:
        self.two_jobs(
            partial(grade, self.folder(classes.builtin_class(100)), *BUILTIN, "--no-cache")
        )

    def builtin(self) -> None:
        run = partial(grade, self.folder(classes.builtin_class(200)), *BUILTIN, "--no-cache")
        self.against_p("Three exercises, right, one job (200)", partial(run, "--jobs=1"), 1.5)
        self.against_p("  with two jobs", partial(run, "--jobs=2"))

    def reference(self) -> None:
        folder = self.folder(classes.builtin_class(200, sample="reference"))
        timing = partial(grade, folder, *BUILTIN, "--no-cache", "--jobs=1")
        self.against_p("Three exercises, the reference's answers (200)", timing, 1.5)

    def mistakes(self) -> None:
        mixed, right = (
            partial(grade, self.folder(files), *BUILTIN, "--no-cache", "--jobs=1", all_right=False)
            for files in (classes.builtin_class(64, mistakes=True), classes.builtin_class(64))
        )
        costs = self.ratios(mixed, right)
        row("Half with mistakes, against all right (64)", spread(costs, times))

    def loops(self) -> None:
        folder = self.folder(classes.looping_class())
        for exercise in EXERCISES:
            options = *BUILTIN, "--no-cache", "--jobs=1", "--exercise", exercise
            grade(folder, *options, all_right=False)
            reports = [json.loads(p.read_bytes()) for p in folder.glob("reports/students/*.json")]
            worst = max(report["provenance"]["seconds"] for report in reports)
            work = f"Endless loops in {exercise}, without start-up"
            row(work, f"{worst:.2f} s")

    def cold(self) -> None:
        for exercise in EXERCISES:
            command = [*BAREME, "check", "submissions/all-correct", "--exercise", exercise]
            timing = partial(seconds, command, classes.ROOT, 5)
            self.against_p(f"bareme check of {exercise}", timing)
        timing = partial(seconds, [*BAREME, "--help"], self.single, 9)
        self.against_p("bareme --help", timing)

    def scale(self) -> None:
        before, (time_10, peak_10, page), after = map(self._watched, (1000, 10_000, 1000))
        slower, larger = 2 * time_10 / (before[0] + after[0]), 2 * peak_10 / (before[1] + after[1])
        measured = f"{times(slower)} ({time_10:.0f} s)"
        row("10,000 against 1,000: time", measured)
        measured = f"{times(larger)} ({peak_10 >> 20} MB)"
        row("  peak memory, all processes", measured)
        if browser := shutil.which("chromium"):
            flags = "headless disable-gpu disable-background-networking dump-dom"
            flags += " disable-component-update disable-sync disable-quic no-first-run"
            flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
            command = [browser, *(f"--{flag}" for flag in flags.split()), page.as_uri()]
            started = time.perf_counter()
            shown = subprocess.run(command, capture_output=True, check=False).stdout
            opened = f"{time.perf_counter() - started:.1f} s"
            row("  the class page in Chromium", opened, "opens", b"s09999" in shown)

    def _watched(self, size: int) -> tuple[float, int, Path]:
        folder, peak = self.folder(classes.search_class(self.question, size)), 0
        started = time.perf_counter()
        run = psutil.Popen([*BAREME, "grade", "--no-cache"], cwd=folder, stdout=subprocess.DEVNULL)
        while run.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [run, *run.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.1)
        if run.returncode:
            sys.exit(f"grade ended with {run.returncode}")
        return time.perf_counter() - started, peak, folder / "reports" / "index.html"

    def regrade(self) -> None:
        folder = self.folder(classes.builtin_class(1000))
        first, again = (grade(folder, *BUILTIN, afresh=False) for _ in range(2))
        measured = f"1/{first / again:.0f} of {first * 1000:.0f} s"
        row("Unchanged regrade, three exercises (1,000)", measured)

    def rivals(self) -> None:
        for rival in rivals(self.question):
            if not shutil.which(rival.command[0]):
                row(rival.name, "not installed")
                continue
            folder = self.folder({FILE: self.question.reference} | rival.files)
            said = subprocess.run(
                rival.command, cwd=folder, capture_output=True, text=True, check=False
            )
            if rival.success not in said.stdout:
                row(rival.name, f"did not pass: {(said.stdout + said.stderr)[-300:]}")
            else:
                self.against_p(f"{rival.name}, question 1", partial(seconds, rival.command, folder))


def main() -> None:
    parts = "search builtin reference sandboxes together pandas".split()
    parts += "jobs mistakes loops cold rivals scale regrade".split()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--refactory", type=Path, metavar="DATA", help="the unpacked data.zip")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each ratio")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part: {unknown.pop()}")
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not options.refactory:
        print("No --refactory: question 1 is replaced by a generated class of the same shape.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it would slow P down, and flatter us
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), classes.search_question(options.refactory), options.rounds)
        for part in options.parts or parts:
            getattr(bench, part)()
    row("P: a cold pytest --json-report", spread(bench.yardsticks, lambda p: f"{p * 1000:.0f} ms"))


if __name__ == "__main__":
    main()
