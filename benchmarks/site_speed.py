"""Time the students' site in Chromium against a cold `bareme check` in the kit.

    python benchmarks/site_speed.py [--rounds N]

The work is submissions/all-correct. The site is served from this machine, so no figure includes
the time that a network takes to carry it. The two sides of a ratio are timed one after the other.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import BAREME
from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from chromium import CHROMIUM  # noqa: E402
from students_site.browsing import Student, serving  # noqa: E402

EXERCISES = ("partie", "klotski", "udice")
WORK = ROOT / "submissions" / "all-correct"


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def spread(values: list[float], unit: str) -> str:
    return f"{statistics.median(values):.2f}{unit} ({min(values):.2f} to {max(values):.2f})"


def hand_in(student: Student, exercise: str) -> None:
    student.choose(exercise)
    for path in WORK.iterdir():
        if path.name in student.tabs():
            student.write(path.name, path.read_text(encoding="utf-8"))


def check(student: Student) -> None:
    student.check()
    if student.page.locator(".question:not(.passed, .pending)").count():
        sys.exit("A right answer failed in the browser.")


def first_check(browser: Browser, address: str) -> float:
    """From opening the page, with empty caches, to the result."""
    started = time.perf_counter()
    student = Student(browser, f"{address}#partie")
    hand_in(student, "partie")
    check(student)
    elapsed = time.perf_counter() - started
    student.context.close()
    return elapsed


def later_checks(student: Student, kit: Path, exercise: str, rounds: int) -> None:
    command = [*BAREME, "check", str(WORK), "--course", str(kit), "--exercise", exercise]
    hand_in(student, exercise)
    check(student)
    web, native = [], []
    for _ in range(rounds):
        native.append(seconds(lambda: subprocess.run(command, capture_output=True, check=True)))
        web.append(seconds(lambda: check(student)))
    ratios = [ours / theirs for ours, theirs in zip(web, native, strict=True)]
    verdict = "met" if statistics.median(ratios) <= 2 else "MISSED"
    print(
        f"Later check, {exercise}: {spread(web, ' s')}, against {spread(native, ' s')} natively: "
        f"{spread(ratios, ' times')}. At most 2: {verdict}",
        flush=True,
    )


def main(folder: Path, rounds: int) -> None:
    for target in (["kit"], ["site", "--web"]):
        command = [*BAREME, "handout", *target, "--course", str(ROOT)]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    size = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    print(f"The site of the three exercises: {size / 1e6:.1f} MB", flush=True)
    with serving(folder) as root, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        firsts = [first_check(browser, f"{root}/site/") for _ in range(rounds)]
        print(f"First check of a first visit, partie: {spread(firsts, ' s')}", flush=True)
        student = Student(browser, f"{root}/site/")
        for exercise in EXERCISES:
            later_checks(student, folder / "kit", exercise, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().rounds)
