"""Time Bareme against P, one cold `pytest --json-report` run of 11 small cases.

    python benchmarks/speed.py [--refactory DATA] [PART ...]

Every figure is the wall time of the real command, start-up included, with isolation on, every
output written and the cache off unless said otherwise.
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
from collections.abc import Sequence
from pathlib import Path

import classes
import psutil
from common import BAREME, write
from refactory_data import FILE, Question
from rivals import rivals

BUILTIN = ("--course", str(classes.ROOT))


def seconds(command: Sequence[str], folder: Path, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def row(work: str, measured: str, target: str = "", met: bool = True) -> None:
    verdict = ("met" if met else "MISSED") if target else ""
    print(f"{work:<52}{measured:<34}{target:<12}{verdict}", flush=True)


class Bench:
    def __init__(self, scratch: Path, question: Question, regraded: int) -> None:
        self.scratch, self.question, self.regraded = scratch, question, regraded
        self.single = self.folder({FILE: question.reference, "test_cases.py": question.tests()})
        self.p = seconds([sys.executable, "-m", "pytest", "--json-report"], self.single, 9)
        row("P: a cold pytest --json-report", f"{self.p * 1000:.0f} ms")

    def folder(self, files: dict[str, str]) -> Path:
        return write(Path(tempfile.mkdtemp(dir=self.scratch)), files)

    def grade(self, folder: Path, *options: str, all_right: bool = True) -> float:
        """Seconds a submission."""
        elapsed = seconds([*BAREME, "grade", *options], folder)
        students = json.loads((folder / "reports/summary.json").read_bytes())["students"]
        scores = {(student["score"], student["ungraded"]) for student in students}
        expected = {(11, 0)}, {(21.5, 0)}
        if all_right and scores not in expected:
            sys.exit(f"The marks changed: {scores}")
        return elapsed / len(students)

    def share_of_p(self, time: float) -> str:
        ratio = f"P/{self.p / time:.1f}" if time < self.p else f"{time / self.p:.2f} P"
        return f"{time * 1000:.1f} ms = {ratio}"

    def search(self) -> None:
        folder = self.folder(classes.search_class(self.question, 1000))
        one, two = (self.grade(folder, "--no-cache", f"--jobs={jobs}") for jobs in (1, 2))
        row("Question 1, right, one job (1,000)", self.share_of_p(one), "P/25", one <= self.p / 25)
        row("  two jobs against one", f"{one / two:.2f} times", "1.7", one / two >= 1.7)

    def builtin(self) -> None:
        folder = self.folder(classes.builtin_class(64))
        one, two = (self.grade(folder, *BUILTIN, "--no-cache", f"--jobs={n}") for n in (1, 2))
        row("Three exercises, right, one job (64)", self.share_of_p(one), "P/2", one <= self.p / 2)
        row("  two jobs against one", f"{one / two:.2f} times", "1.7", one / two >= 1.7)
        folder = self.folder(classes.builtin_class(64, mistakes=True))
        mixed = self.grade(folder, *BUILTIN, "--no-cache", "--jobs=1", all_right=False)
        row(
            "  half of them with mistakes",
            f"{mixed / one:.2f} times as long",
            "2",
            mixed <= 2 * one,
        )

    def loops(self) -> None:
        folder = self.folder(classes.looping_class())
        for exercise in ("partie", "klotski", "udice"):
            options = *BUILTIN, "--no-cache", "--jobs=1", "--exercise", exercise
            self.grade(folder, *options, all_right=False)
            reports = [json.loads(p.read_bytes()) for p in folder.glob("reports/students/*.json")]
            worst = max(report["provenance"]["seconds"] for report in reports)
            row(
                f"Endless loops in {exercise}, without start-up",
                f"{worst:.2f} s",
                "3 s",
                worst <= 3,
            )

    def cold(self) -> None:
        for exercise in ("partie", "klotski", "udice"):
            command = [*BAREME, "check", "submissions/all-correct", "--exercise", exercise]
            time = seconds(command, classes.ROOT, 7)
            row(f"bareme check of {exercise}", self.share_of_p(time), "2 P", time <= 2 * self.p)
        time = seconds([*BAREME, "--help"], self.single, 9)
        row("bareme --help", self.share_of_p(time), "P/4", time <= self.p / 4)

    def scale(self) -> None:
        (time_1, peak_1, _), (time_10, peak_10, page) = map(self._watched, (1000, 10_000))
        slower, larger = time_10 / time_1, peak_10 / peak_1
        row(
            "10,000 against 1,000: time",
            f"{slower:.1f} times ({time_10:.0f} s)",
            "11",
            slower <= 11,
        )
        row(
            "  peak memory, all processes",
            f"{larger:.2f} times ({peak_10 >> 20} MB)",
            "1.5",
            larger <= 1.5,
        )
        if browser := shutil.which("chromium"):
            flags = "headless no-sandbox disable-gpu disable-background-networking dump-dom"
            flags += " disable-component-update disable-sync disable-quic no-first-run"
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
        folder = self.folder(classes.builtin_class(self.regraded))
        first, again = (self.grade(folder, *BUILTIN) for _ in range(2))
        measured = f"1/{first / again:.0f} of {first * self.regraded:.0f} s"
        row(
            f"Unchanged regrade of {self.regraded:,}, three exercises",
            measured,
            "1/10",
            again < first / 10,
        )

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
                row(f"{rival.name}, question 1", self.share_of_p(seconds(rival.command, folder, 5)))


def main() -> None:
    parts = ["search", "builtin", "loops", "cold", "rivals", "scale", "regrade"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--refactory", type=Path, metavar="DATA", help="the unpacked data.zip")
    parser.add_argument("--regraded", type=int, default=1000, help="students in the regrade part")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part: {unknown.pop()}")
    if not options.refactory:
        print("No --refactory: question 1 is replaced by a generated class of the same shape.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it would slow P down, and flatter us
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), classes.search_question(options.refactory), options.regraded)
        for part in options.parts or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
