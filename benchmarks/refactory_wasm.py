"""Compare the marks that Refactory's programs get natively and in WebAssembly.

    python benchmarks/refactory_wasm.py DATA [QUESTION ...]

DATA is the unpacked data.zip. Run it on a Linux that has Landlock.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import refactory_data
from common import checks, grade, is_flagged, write


def outcomes(course: Path, sandbox: str) -> dict[str, tuple[object, ...]]:
    return {
        report["student"]["id"]: (
            report["score"],
            is_flagged(report),
            [(check["verdict"], check["tamper_proof"]) for check in checks(report)],
        )
        for report in grade(course, BAREME_SANDBOX=sandbox)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("questions", type=int, nargs="*", default=range(1, 6))
    options = parser.parse_args()
    for number in options.questions:
        question = refactory_data.load(options.data, number)
        with tempfile.TemporaryDirectory() as folder:
            course = write(Path(folder), question.course(question.tests()))
            native, wasm = outcomes(course, "native"), outcomes(course, "wasm")
        counts: Counter[str] = Counter()
        for name, outcome in native.items():
            counts["same mark and flag"] += outcome[:2] == wasm[name][:2]
            counts["same verdicts too"] += outcome == wasm[name]
            if outcome != wasm[name]:
                print(f"{name}: {outcome} natively, {wasm[name]} in WebAssembly")
        print(f"Question {number}: {len(native)} programs, {dict(counts)}", flush=True)


if __name__ == "__main__":
    main()
