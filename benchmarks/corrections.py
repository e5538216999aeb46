"""Import public corrections one by one, with no edit.

    python benchmarks/corrections.py CLONES [--skip 20] [--source NAME] [--keep DIR]

CLONES holds a clone of each GitHub repository below, named `owner+name`. A source gives the first
twenty files of its patterns in sorted order, after those that are skipped.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from common import BAREME

FILES_A_SOURCE = 20


class Source(NamedTuple):
    """`starter` rewrites a correction's path into its starter's, where no name makes it obvious."""

    repository: str
    commit: str
    patterns: list[str]
    starter: tuple[str, str] = ("$^", "")


SOURCES = [
    Source("glassus/terminale_nsi", "99f924b", ["includes/2025/files/*/correction.md"]),
    Source(
        "padilla-nsi/tnsi",
        "9b91c9d",
        ["sujets/EpreuvePratique2022/s*/solutions/exo*.py"],
        (r"s(\d\d)/solutions/exo2.py", r"s\1/22-NSI-\1.py"),
    ),
    Source(
        "fabricenativel/fabricenativel.github.io",
        "a882062",
        ["python/terminale/annales/2023-S*-ex*.py"],
        (r".*2023-S(\d\d)-ex2.py", r"docs/officiels/Annales/EP/2023/23-NSI-\1/23-NSI-\1.py"),
    ),
    Source("mickaelSASL/epreuve-pratique", "8640a59", ["docs/1-facile/*/exo_corr.py"]),
    Source(
        "fabricenativel/cpge-info", "20fc049", [f"docs/itc/files/C{n}/*.py" for n in (1, 8, 9, 10)]
    ),
    Source(
        "parc-nsi/premiere-nsi-parc",
        "1fe9c08",
        [f"chapitre{n}/**/*[Cc]orr*.ipynb" for n in ("[5-9]", "??")],
    ),
    Source(
        "reuven/python-workout", "b9c6852", ["ch03-*/e09*.py", "ch03-*/e10*.py", "ch09-*/e*.py"]
    ),
    Source(
        "donnemartin/interactive-coding-challenges",
        "358f2cc",
        [f"{topic}/*/*_solution.ipynb" for topic in ("arrays_strings", "stacks_queues")],
    ),
]


def attempt(clone: Path, file: Path, source: Source, course: Path) -> tuple[str, float]:
    """How it ends, and the seconds that it takes."""
    name = file.relative_to(clone).as_posix()
    starter = clone / re.sub(*source.starter, name)
    options = ["--starter", str(starter)] if starter != file and starter.exists() else []
    course.mkdir(parents=True, exist_ok=True)
    command = [*BAREME, "import", "--lang=en", "--force", "--course", str(course), str(file)]
    start = time.perf_counter()
    done = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    (course / "import.txt").write_text(done.stdout + done.stderr, encoding="utf-8")
    verdict = re.search(r"(?m)^  (Sound|Weak|Flaw):", done.stdout)
    ending = verdict[1].lower() if verdict else "refused" if done.returncode == 2 else "crashed"
    if ending != "sound":
        reason = re.search(r"(?:is not imported|Flaw|Weak): (.*)", done.stdout)
        print(f"  {ending}: {name}: {(reason[1] if reason else done.stderr[-200:])[:200]}")
    return ending, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument(
        "--source", default="", help="only the repositories with this in their name"
    )
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="leave the courses in this folder")
    options = parser.parse_args()
    results: list[tuple[str, float]] = []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        for source in (each for each in SOURCES if options.source in each.repository):
            clone = options.clones.resolve() / source.repository.replace("/", "+")
            files = sorted(file for pattern in source.patterns for file in clone.glob(pattern))
            files = [file for file in files if ".ipynb_checkpoints" not in file.parts]
            chosen = list(enumerate(files))[options.skip :][:FILES_A_SOURCE]
            folder = (options.keep or Path(scratch)) / clone.name
            jobs = [pool.submit(attempt, clone, f, source, folder / str(n)) for n, f in chosen]
            own = [job.result() for job in jobs]
            print(f"{source.repository}: {dict(Counter(e for e, _ in own))}", flush=True)
            results += own
    endings, times = Counter(e for e, _ in results), [seconds for _, seconds in results]
    imported = endings["sound"] + endings["weak"]
    print(f"{imported}/{len(results)} import with no flaw; {dict(endings)}")
    print(f"median {statistics.median(times):.1f} s; {sum(t < 10 for t in times)} under 10 s")


if __name__ == "__main__":
    main()
