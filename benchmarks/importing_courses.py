"""Whole public courses for nbgrader and otter: our marks against the tool's, and our handouts.

For each notebook, the tool makes the students' version. That is the blank. With the teacher's
answers put back, it is the solution, and with a mistake in every other answer, the spoilt copy.
The tool and Bareme then grade all three.
"""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import importing_tools
from common import bareme, grade

from bareme.exercises.editing.arrivals import arrivals
from bareme.exercises.importers.importing import ImportRequest, SkippedSource
from bareme.source_text.mutants import mutants
from bareme.source_text.syntax import parse_or_empty


class Course(NamedTuple):
    """`root` and `notebooks` are in a clone of the repository."""

    tool: str
    repository: str
    root: str
    notebooks: str
    lacks_points: bool = False


# The seventh lab of cosmos trains models for minutes, which each question would do again.
COURSES = {
    "intropy": Course(
        "nbgrader", "lukassnoek/introPy", "intropy", "solutions/week_1/*.ipynb", True
    ),
    "numerical": Course(
        "nbgrader", "219project/num_meth_nbgrader", "TestCourse", "source/*/*.ipynb"
    ),
    "cosmos": Course("otter", "dsc-courses/cosmos-ml-cluster-2026", "labs", "*/src/lab0[1-6].*nb"),
    "data8": Course(
        "otter", "sean-morris/otterizing-jupyter-notebooks", ".", "raw_notebooks/lab/*/*.ipynb"
    ),
}
_TELLING_LENGTH = 20


def compare(course: Course, clone: Path, python: Path, scratch: Path, only: str = "") -> None:
    """What the tool gave is kept in `scratch`, and used again."""
    root, totals = clone / course.root, Counter()
    if course.lacks_points:
        root = _with_points(root, course.notebooks, scratch / f"with_points{only}")
    for master in sorted(root.glob(course.notebooks)):
        if only in master.name:
            place = scratch / re.sub(r"\W", "_", str(master.relative_to(root)))
            counts = _compare_notebook(course.tool, root, master, python, place)
            print(f"{master.name}: {dict(counts)}", flush=True)
            totals += counts
    print(f"In all: {dict(totals)}")


def _with_points(root: Path, notebooks: str, copy: Path) -> Path:
    """A copy in which each test cell is worth a point. With none, any marks would agree."""
    shutil.copytree(root, copy, dirs_exist_ok=True)
    for path in copy.glob(notebooks):
        text = re.sub(r'"points": 0\b(?!\.)', '"points": 1', path.read_text("utf-8"))
        path.write_text(text, encoding="utf-8")
    return copy


def _compare_notebook(name: str, root: Path, master: Path, python: Path, place: Path) -> Counter:
    tool = {"nbgrader": importing_tools.Nbgrader, "otter": importing_tools.Otter}[name]
    kept = place / "marks.json"
    if not kept.exists():
        shutil.rmtree(place, ignore_errors=True)
        try:
            run = tool(root, master, python, place / "tool")
            _write_copies(run, place / "copies" / "submissions", master.name)
            copies = sorted(place.glob("copies/submissions/*/*"))
            kept.write_text(json.dumps({copy.parent.name: run.marks(copy) for copy in copies}))
        except importing_tools.Refusal as refusal:
            print(f"  {name} fails: {str(refusal).strip().splitlines()[-1][:200]}")
            return Counter(refused_by_the_tool=1)
    course = place / "course"
    shutil.rmtree(course, ignore_errors=True)
    shutil.copytree(place / "copies", course)
    (arrival,) = arrivals(ImportRequest([master], course), lambda *_progress: None)
    if isinstance(arrival, SkippedSource):
        print(f"  Bareme refuses it: {arrival.reason}")
        return Counter(refused_by_bareme=1)
    arrival.put_in(course)  # as `bareme import` does, without its slow `verify`
    for warning in arrival.warnings:
        print(f"  Warning: {warning}")
    counts = Counter(notebooks=1, warnings=len(arrival.warnings))
    theirs = json.loads(kept.read_text())
    tested = {path.stem.removeprefix("test_") for path in course.glob("graders/*/test_*.py")}
    said = [guess for guess in arrival.imported.guesses if "left untouched" in guess]
    for report in grade(course, "--jobs=1"):
        counts += _compare_marks(report, tested, said, theirs[report["student"]["name"]])
    blank = place / "copies/submissions/blank" / master.name
    return counts + _look_at_the_handout(course, master, blank)


def _write_copies(run, folder: Path, name: str) -> None:
    blank, solution = run.blank, run.solution
    spoilt = json.loads(json.dumps(solution))
    given = {_source(cell) for cell in blank["cells"]}
    answers = [c for c in spoilt["cells"] if c["cell_type"] == "code" and _source(c) not in given]
    for cell in answers[::2]:
        cell["source"] = _with_a_mistake(_source(cell), given)
    for student, notebook in {"blank": blank, "solution": solution, "spoilt": spoilt}.items():
        (folder / student).mkdir(parents=True)
        (folder / student / name).write_text(json.dumps(notebook), encoding="utf-8")


def _with_a_mistake(code: str, given: set[str]) -> str:
    """The last small change to a line that students write. A loop's own line is left alone, since
    the tools do not stop one that never ends."""
    lines = set(code.split("\n"))
    safe = {line for text in given for line in text.split("\n")}
    safe |= {line for line in lines if "while " in line}
    changes = (
        m for m in mutants(code, parse_or_empty(code).body) if safe & lines <= set(m.split("\n"))
    )
    return [code, *changes][-1]


def _source(cell: dict) -> str:
    return "".join(cell["source"])


def _compare_marks(
    report: dict, tested: set[str], said: list[str], theirs: list[tuple[str, float, float]]
) -> Counter:
    """Question by question, as a share of its points: otter only scales the total."""
    (exercise,) = report["exercises"]
    ours = [q for q in exercise["questions"] if q["id"] in tested]
    if all(name for name, _score, _top in theirs):
        by_name = {name: (name, score, top) for name, score, top in theirs}
        theirs = [by_name.pop(q["id"]) for q in ours]
        assert not by_name, f"questions that were lost: {list(by_name)}"
    flags = " ".join(note["message"] for note in report["notes"] if note.get("attention"))
    counts = Counter()
    for question, (_name, score, top) in zip(ours, theirs, strict=True):
        mark, worth = question["score"], question["max_score"]
        if not top:
            outcome = "worth_nothing"
        elif mark is None:
            outcome = "left_to_the_teacher"
        elif abs(mark - worth * score / top) < 0.011:
            outcome = "same"
        elif question["status"] == "missing" and any(f" {question['id']}:" in s for s in said):
            outcome = "said_at_import"
        else:
            is_flagged = re.search(rf"\b{re.escape(question['title'])}\b", flags)
            outcome = "flagged" if is_flagged else "SILENT"
        counts[outcome] += 1
        counts["spoilt_and_lost"] += report["student"]["name"] == "spoilt" and score < top
        if outcome not in ("same", "worth_nothing"):
            student = report["student"]["name"]
            print(f"  {outcome} {student} {question['id']}: {mark}/{worth}, for {score:g}/{top:g}")
    return counts


def _look_at_the_handout(course: Path, master: Path, blank: Path) -> Counter:
    """For each line of code that the tool keeps from students. This owes nothing to Bareme's own
    search."""
    handout = bareme(course, "handout", "kit")
    consent = re.search(r"`(may_show = .*)`", handout.stderr)
    if consent:  # The teacher takes the way on that is offered. The search below still applies.
        print(f"  The handout stops, until {consent[1]}")
        (definition,) = course.glob("graders/*/exercise.toml")
        definition.write_text(f"{consent[1]}\n{definition.read_text('utf-8')}", encoding="utf-8")
        handout = bareme(course, "handout", "kit")
    if handout.returncode:
        print("  " + handout.stderr.strip())
        return Counter(handouts_refused=1)
    public = _dense(_text_of(blank))
    cells = json.loads(master.read_bytes())["cells"]
    secret = set()
    for is_test, cell in _with_otters_tests(cells):
        lines = {_dense(line.partition("#")[0]) for line in _source(cell).split("\n")}
        if is_test and not re.search(r"(?i)\A[^\n]*hidden|hidden: *true", _source(cell)):
            public += "".join(lines)
        elif cell["cell_type"] == "code":
            secret |= lines
    secret = {line for line in secret if len(line) >= _TELLING_LENGTH and line not in public}
    # A test file has its imports at the top, also one that the hidden part of a cell had made.
    secret = {line for line in secret if not re.fullmatch(r"(from[\w.]+)?import[\w.,]+", line)}
    files = [path for path in (course / "kit").rglob("*") if path.is_file()]
    kit = _dense("\n".join(_text_of(path) for path in files if path.suffix != ".whl"))
    leaked = sorted(line for line in secret if line in kit)
    for line in leaked:
        print(f"  LEAKED {line[:100]}")
    return Counter(
        handouts=1, stopped_once=bool(consent), secret_lines=len(secret), LEAKED=len(leaked)
    )


def _with_otters_tests(cells: list[dict]):
    """Each cell, after whether it stands between `# BEGIN TESTS` and `# END TESTS`."""
    is_test = False
    for cell in cells:
        if boundary := re.match(r"# (BEGIN|END) TESTS", _source(cell)):
            is_test = boundary[1] == "BEGIN"
        yield is_test, cell


def _text_of(path: Path) -> str:
    text = path.read_text("utf-8", "replace")
    return "\n".join(map(_source, json.loads(text)["cells"])) if path.suffix == ".ipynb" else text


def _dense(text: str) -> str:
    return re.sub(r"[\s'\"]", "", text)
