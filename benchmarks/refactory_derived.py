"""Import Refactory's references as a teacher's corrections, and grade every program.

    python benchmarks/refactory_derived.py DATA [--examples 3] [--question N] [--keep DIR]

A correction is the reference with the data set's first examples of each function as asserts. DATA
is the unpacked data.zip. The questions that a class asks are counted on classes drawn at random,
for a teacher who refuses every draft, which is when each student comes back most often.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import refactory_data
from common import BAREME, grade, is_flagged, write
from refactory_data import FILE, Question

CLASSES, CLASS_SIZE = 200, 40
Report = dict[str, Any]


def correction(question: Question, examples: int) -> str:
    asserts = []
    for function in question.functions:
        own = [case for case in question.cases if case[0].startswith(f"{function}(")]
        asserts += [f"assert {call} == {expected}" for call, expected in own[:examples]]
    return "\n".join([question.preamble, question.reference, "", *asserts, ""])


def questions_of(report: Report) -> list[dict[str, Any]]:
    return [question for exercise in report["exercises"] for question in exercise["questions"]]


def failed_drafts(report: Report) -> set[tuple[str, str]]:
    """Each with its question. The parts of a draft are one, and so is an unwritten function."""
    return {
        (question["id"], check["title"])
        for question in questions_of(report)
        if question["status"] == "pending"
        for check in question["checks"]
        if check["draft"] and check["verdict"] != "pass"
    }


def questions_asked(reports: list[Report]) -> list[int]:
    """For each class, the most that any one function asks."""
    chance, failed = random.Random(0), list(map(failed_drafts, reports))
    counts = []
    for _class in range(CLASSES):
        drafts = set().union(*chance.sample(failed, CLASS_SIZE))
        counts.append(max(Counter(question for question, _title in drafts).values(), default=0))
    return counts


def measure(number: int, question: Question, examples: int, course: Path) -> Counter[str]:
    programs = {f"submissions/{name}/{FILE}": text for name, text in question.programs.items()}
    write(course, programs | {f"q{number}.py": correction(question, examples)})
    start = time.perf_counter()
    command = [*BAREME, "import", "--lang=en", "--force", f"q{number}.py"]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    seconds, reports = time.perf_counter() - start, list(grade(course))
    counts: Counter[str] = Counter()
    for report in reports:
        label = "right" if report["student"]["id"].startswith("correct") else "wrong"
        is_full = report["score"] == report["max_score"] and not is_flagged(report)
        loses = any(q["score"] not in (None, q["max_score"]) for q in questions_of(report))
        counts.update([label, *[f"{label}, full"] * is_full, *[f"{label}, loses"] * loses])
        counts[f"{label}, waits"] += is_flagged(report)
    asked = questions_asked(reports)
    print(
        f"question {number}: {summary(counts)}; a class asks {sum(asked) / CLASSES:.1f} questions "
        f"a function, {max(asked)} at most; imported in {seconds:.1f} s"
    )
    return counts


def summary(counts: Counter[str]) -> str:
    def share(name: str) -> str:
        total = counts[name.partition(",")[0]]
        return f"{counts[name]}/{total} ({counts[name] / total:.1%})"

    return (
        f"wrong at full marks {share('wrong, full')}, right that lose a point "
        f"{counts['right, loses']}, right that wait {share('right, waits')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--examples", type=int, default=3)
    parser.add_argument("--question", type=int, action="append")
    parser.add_argument("--keep", type=Path, help="leave the courses in this folder")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for number in options.question or range(1, 6):
        with tempfile.TemporaryDirectory() as scratch:
            course = (options.keep or Path(scratch)) / f"question_{number}"
            question = refactory_data.load(options.data, number)
            counts = measure(number, question, options.examples, course)
        total += counts if number != 4 else Counter()  # where a right sort is labelled wrong
    if total:
        print(f"without question 4: {summary(total)}")


if __name__ == "__main__":
    main()
