"""Import the first programs of the Helsinki Python MOOC from their solution alone, then grade
spoilt copies and other learners' answers. The course's own tests say which of those are right.

    python benchmarks/dialogues.py CLONES [--teacher OWNER+NAME] [--only TEXT] [--keep DIR]

CLONES holds a clone of each GitHub repository below, named `owner+name`. The course's tests run
those learners' code with nothing to confine it.
"""

import argparse
import ast
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from common import bareme, grade, write

from bareme.source_text.mutants import mutants
from bareme.source_text.syntax import parse_or_empty, syntax_error
from bareme.support.decoding import decode

LEARNERS = {  # with their commits. The first also has the course's tests
    "marekzelinka+mooc-programming-25": "f93fbe9",
    "bogdan-kovalchuk+mooc-programming-24": "eafa567",
    "peg-top+mooc-programming-25": "991de29",
    "ameliacitradewi+mooc-programming-24": "e1486d5",
    "Blue7-tech+mooc-programming-24-I": "8717186",
    "Xefea137+mooc-programming-23": "43c0114",
}
SPOILT_COPIES = 8
SLIPS = [("//", "/"), ("float(", "int("), ("elif", "if"), ("+=", "="), ("int(input", "(input")]


def answers_of(clone: Path) -> dict[str, str]:
    """By the name of the exercise's folder."""
    found = {}
    for folder in sorted(clone.rglob("part0[123]-*")):
        for file in [*folder.glob("src/*.py"), *folder.glob("*.py")][:1]:
            found[folder.name] = decode(file.read_bytes())
    return found


def spoilt(solution: str) -> list[str]:
    """Half have a change of the kind that chose the checks, and half one of other kinds."""
    chance, half = random.Random(solution), SPOILT_COPIES // 2
    ours = list(mutants(solution, parse_or_empty(solution).body))
    others = [text for text in dict.fromkeys(other_slips(solution)) if not syntax_error(text)]
    return [t for some in (ours, others) for t in chance.sample(some, min(half, len(some)))]


def other_slips(solution: str) -> Iterator[str]:
    """A beginner's usual slips, one variable for another, and a line at the wrong depth."""
    yield from (solution.replace(right, wrong, 1) for right, wrong in SLIPS if right in solution)
    lines, tree = solution.split("\n"), parse_or_empty(solution)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    variables = sorted({name.id for name in names if isinstance(name.ctx, ast.Store)})
    for name in (name for name in names if name.id in variables[1:]):
        name.id, own = variables[variables.index(name.id) - 1], name.id
        yield ast.unparse(tree)
        name.id = own
    for rank, line in enumerate(lines):
        if line.startswith("    ") and line.strip():
            yield "\n".join([*lines[:rank], line[4:], *lines[rank + 1 :]])


class Labeller:
    """Runs the course's tests. Its verdicts are kept in a file, since they take minutes."""

    def __init__(self, clone: Path, kept: Path) -> None:
        self._clone, self._kept = clone, kept
        self._known: dict[str, bool] = json.loads(kept.read_bytes()) if kept.exists() else {}

    def is_right(self, exercise: str, code: str) -> bool:
        if (key := f"{exercise}\n{code}") not in self._known:
            self._known[key] = self._passes(exercise, code)
            self._kept.write_text(json.dumps(self._known), "utf-8")
        return self._known[key]

    def _passes(self, exercise: str, code: str) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(self._clone / exercise, Path(scratch, exercise))
            next(folder.glob("src/*.py")).write_text(code, "utf-8")
            command = ["prlimit", "--as=1000000000", "--cpu=1", sys.executable, "-m", "tmc"]
            subprocess.run(command, cwd=folder, input=b"", capture_output=True, check=False)
            results = folder / ".tmc_test_results.json"
            tests = json.loads(results.read_bytes()) if results.exists() else []
            return bool(tests) and all(test["passed"] for test in tests)


def fate_of(exercise: dict) -> str:  # type: ignore[type-arg]
    if not exercise["complete"]:
        checks = [c for q in exercise["questions"] for c in q["checks"] if c["verdict"] != "pass"]
        return "waits" if checks else "waits, with no failed check"
    return "full marks" if exercise["score"] == exercise["max_score"] else "loses points"


def measure(clones: Path, teacher: str, only: str, course: Path) -> None:
    answers = cache(lambda learner: answers_of(clones / learner))
    labeller = Labeller(clones / next(iter(LEARNERS)), clones / "labels.json")
    exercises = answers(next(iter(LEARNERS))).keys() & answers(teacher).keys()
    solutions = {name: answers(teacher)[name] for name in sorted(exercises) if only in name}
    write(course / "corrections", {f"{name}.py": code for name, code in solutions.items()})
    (course / "import.log").write_text(bareme(course, "import", "corrections").stdout, "utf-8")
    imported = [name for name in solutions if (course / "graders" / name).exists()]
    print(f"{len(imported)} of {len(solutions)} import. Not:", *solutions.keys() - imported)

    work: dict[tuple[str, str], str] = {}
    for name in imported:
        work |= {(f"spoilt{n}", name): code for n, code in enumerate(spoilt(solutions[name]))}
        others = (other for other in LEARNERS if other != teacher and name in answers(other))
        work |= {(other.partition("+")[0].lower(), name): answers(other)[name] for other in others}
    files = {f"{student}/{name.replace('-', '_')}.py": c for (student, name), c in work.items()}
    write(course / "submissions", files)

    counts, missed = Counter[tuple[str, str]](), set()
    for report in grade(course):
        for exercise in report["exercises"]:
            student, name = report["student"]["id"], exercise["id"]
            if code := work.get((student, name)):
                is_right, fate = labeller.is_right(name, code), fate_of(exercise)
                kind = "spoilt copies" if student.startswith("spoilt") else "learners' answers"
                counts[f"{kind} that {'pass' if is_right else 'fail'} its tests", fate] += 1
                if (fate == "full marks") != is_right and kind != "spoilt copies":
                    print(f"  {name}: {student}, {'right' if is_right else 'wrong'}: {fate}")
                elif fate == "full marks" and not is_right:
                    print(f"  {name}: {student} is missed")
                    missed.add(name)
    print(f"{len(imported) - len(missed)} import with every wrong copy caught")
    for (kind, fate), count in sorted(counts.items()):
        print(f"{count:5} {kind}: {fate}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--teacher", choices=LEARNERS, default=next(iter(LEARNERS)))
    parser.add_argument("--only", default="")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        course = (options.keep or Path(scratch)).resolve()
        measure(options.clones.resolve(), options.teacher, options.only, course)


if __name__ == "__main__":
    main()
