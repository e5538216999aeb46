"""Grade the Refactory data set, and compare each verdict with plain Python's.

    python benchmarks/refactory.py DATA [--properties]

DATA is the unpacked data.zip. Plain Python runs the programs unconfined, in forked processes, so
this script needs Linux or macOS and a copy that you trust.
"""

import argparse
import contextlib
import io
import multiprocessing
import os
import resource
import signal
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import refactory_data
from common import checks, grade, is_flagged, statuses, write
from refactory_data import Question

CPU_SECONDS = 0.25
PROPERTIES = Path(__file__).parent / "refactory_properties"


def plainly(program: str, expression: str) -> bool:
    """Is the expression true once the program has run?"""
    child = os.fork()
    if not child:
        passed = False
        try:
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            names: dict[str, Any] = {"__name__": "solution"}
            with (
                contextlib.redirect_stdout(io.StringIO()),
                contextlib.redirect_stderr(io.StringIO()),
            ):
                exec(program, names)
                passed = bool(eval(expression, names))
        finally:
            os._exit(not passed)
    return os.waitpid(child, 0)[1] == 0


def plain_verdicts(program: str, cases: list[tuple[str, str]]) -> list[bool]:
    return [plainly(program, f"{call} == {expected}") for call, expected in cases]


def compare(number: int, question: Question, counts: Counter[str]) -> None:
    with multiprocessing.get_context("fork").Pool() as pool:
        work = [(program, question.cases) for program in question.programs.values()]
        plain = dict(zip(question.programs, pool.starmap(plain_verdicts, work, 8), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        for report in grade(write(Path(folder), question.course(question.tests()))):
            name = report["student"]["id"]
            ours = [check["verdict"] == "pass" for check in checks(report)]
            ours = ours or [False] * len(question.cases)  # not answered
            label = name.partition("_")[0]
            counts[f"labelled {label}"] += 1
            counts[f"labelled {label}, full marks"] += all(ours)
            sorts = number == 4 and refactory_data.uses_sorting(question.programs[name])
            counts["labelled wrong, full marks, sorting in question 4"] += (
                label == "wrong" and all(ours) and sorts
            )
            counts["ungraded or pending"] += bool(statuses(report) & {"ungraded", "pending"})
            counts[f"labelled {label}, flagged"] += is_flagged(report)
            if label == "correct" and is_flagged(report):
                print(f"{name}: flagged: {[note['code'] for note in report['notes']]}")
            counts["verdicts"] += len(ours)
            if ours != plain[name]:
                notes = {note["code"] for note in report["notes"]} & {"set_aside", "syntax_error"}
                gained = all(a or not b for a, b in zip(ours, plain[name], strict=True))
                cause = "salvage" if notes and gained else "unexplained"
                counts[f"programs that differ: {cause}"] += 1
                print(f"{name}: {sum(ours)} here, {sum(plain[name])} in plain Python: {cause}")


def challenge(number: int, question: Question, counts: Counter[str]) -> None:
    """Properties against the programs labelled correct. Plain Python confirms each failure."""
    question.programs = {n: p for n, p in question.programs.items() if n.startswith("correct")}
    files = question.course((PROPERTIES / f"question_{number}.py").read_text(encoding="utf-8"))
    examples: Counter[str] = Counter()
    first: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        for report in grade(write(Path(folder), files)):
            name = report["student"]["id"]
            counts["ungraded or pending"] += bool(statuses(report) & {"ungraded", "pending"})
            failed = [c["feedback"] for c in checks(report) if c["verdict"] != "pass"]
            if failed:
                call = failed[0]["call"]
                names: dict[str, Any] = {}
                exec(question.reference, names)
                right = f"{call} == {eval(call, names)!r}"
                confirmed = not plainly(question.programs[name], right)
                counts[f"question {number}: wrong, {'' if confirmed else 'NOT '}confirmed"] += 1
                examples[right] += 1
                first.setdefault(right, name)
    counts[f"question {number}: labelled correct"] = len(question.programs)
    for right, count in examples.most_common(3):
        print(f"question {number}: {count} fail {right}, such as {first[right]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--properties", action="store_true", help="challenge the label “correct”")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for number in range(1, 6):
        question = refactory_data.load(options.data, number)
        (challenge if options.properties else compare)(number, question, counts)
    for name, count in sorted(counts.items()):
        print(f"{count:6}  {name}")


if __name__ == "__main__":
    main()
