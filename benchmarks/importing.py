"""Import public exercises with no edit, and compare the marks with those of their own tools.

    python benchmarks/importing.py speedrun CLONE
    python benchmarks/importing.py {nbgrader,otter,gradescope} CLONE --python PYTHON
    python benchmarks/importing.py {intropy,numerical,cosmos,data8} CLONE --python PYTHON

CLONE is a local copy of the GitHub repository saucissonn/speedrun, jupyter/nbgrader,
ucbds-infra/otter-grader or gradescope/autograder_samples, or of one of the whole courses that
importing_courses.py names. PYTHON is that of an environment with nbgrader, ipykernel, otter-grader,
pandas, matplotlib and gradescope-utils. For a whole course, run this script with it too, and add
Bareme, scipy, scikit-learn, seaborn, folium and datascience. The tools run the course's code
unconfined.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import importing_courses
import importing_tools
from common import bareme, grade

# By kind: the example's folder in the clone, then the source and the submissions in that folder.
SAMPLES = {
    "nbgrader": ("nbgrader/docs/source/user_guide", "source/ps1", "submitted/*"),
    "otter": ("docs/tutorial", "demo.ipynb", "submissions/ipynbs/*.ipynb"),
    "gradescope": ("python/src", ".", "*/calculator.py"),
}


def speedrun(clone: Path, course: Path) -> None:
    """The folder also has an exact copy of each exercise, which is named and not counted."""
    folder = clone / "docs/exercices_python"
    sources = [path for path in folder.glob("*.py") if "Copie" not in path.name]
    verified = bareme(course, "import", folder).stdout  # it runs `verify`
    for line in verified.splitlines():
        if " is not imported: " in line and "it is a copy" not in line:
            print(line.removeprefix(f"{folder}/"))
    made = sorted(path.name for path in course.glob("graders/*"))
    weak = [id for id in made if "Weak:" in _part_about(id, verified)]
    flawless = [id for id in made if "Sound:" in _part_about(id, verified)] + weak
    handed_out = flawless
    if bareme(course, "handout", "kit", *(f"--exercise={id}" for id in flawless)).returncode:
        handed_out = [
            id
            for id in flawless
            if not bareme(course, "handout", "kit", "--exercise", id).returncode
        ]
    for id in sorted({*made} - {*handed_out}):
        print(id, "cannot be handed out" if id in flawless else _part_about(id, verified))
    print(
        f"Of {len(sources)} exercises, {len(made)} import, {len(flawless)} verify "
        f"({len(weak)} as weak) "
        f"and {len(handed_out)} hand out."
    )


def _part_about(id: str, output: str) -> str:
    """What `verify` printed under an exercise's heading."""
    lines = f"\n{output}".partition(f"\n{id}: ")[2].splitlines()[1:]
    end = next((rank for rank, line in enumerate(lines) if line[:1].strip()), len(lines))
    return "\n".join(lines[:end])


def compare(kind: str, clone: Path, python: Path, scratch: Path) -> None:
    place, source, submissions = SAMPLES[kind]
    example, course = clone / place, scratch / "course"
    course.mkdir()
    imported = bareme(course, "import", example / source)
    print(f"import exits with {imported.returncode}")
    for path in example.glob(submissions):
        student = path.parent.name if kind == "gradescope" else path.stem
        target = course / "submissions" / student
        if path.is_dir():
            shutil.copytree(path, target)
        else:
            target.mkdir()
            shutil.copy(path, target)
    ours = {report["student"]["name"]: _automatic(report) for report in grade(course)}
    theirs = getattr(importing_tools, kind)(example, python, scratch / "tool")
    agree = 0
    for student, mark in sorted(theirs.items()):
        agree += abs(ours[student] - mark) < 0.015  # we round each question to two decimals
        print(f"{student:20} {kind} {mark:5.2f}   Bareme {ours[student]:5.2f}")
    print(f"{agree} of {len(theirs)} submissions get the same automatic mark.")


def _automatic(report: dict) -> float:
    questions = (question for exercise in report["exercises"] for question in exercise["questions"])
    return sum(question["score"] or 0 for question in questions if question["automatic"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["speedrun", *SAMPLES, *importing_courses.COURSES])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--python", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep a course's files")
    parser.add_argument("--only", default="", help="a part of the name of a course's notebook")
    options = parser.parse_args()
    clone = options.clone.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        if options.kind == "speedrun":
            speedrun(clone, Path(scratch))
        elif not options.python:
            parser.error("give --python")
        elif course := importing_courses.COURSES.get(options.kind):
            place = (options.keep or Path(scratch)).resolve()
            importing_courses.compare(course, clone, options.python.absolute(), place, options.only)
        else:
            compare(options.kind, clone, options.python.absolute(), Path(scratch))


if __name__ == "__main__":
    main()
