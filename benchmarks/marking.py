"""What one mark costs, in a class of 30 and in one of 1,000: `python benchmarks/marking.py`.

The class is the sample submissions of the three built-in exercises, graded once and repeated under
other names. Half of the written answers are marked beforehand.
"""

import argparse
import math
import operator
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil
from common import BAREME
from msgspec.structs import replace

from bareme.classwork.outputs.publisher import Publisher, publish
from bareme.classwork.results.marks import Mark, MarkEdit
from bareme.classwork.results.published import Published
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.model.report import Report, Student
from bareme.model.submission import Submission

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 3


def copies(sample: Store, size: int) -> Iterator[tuple[Report, Submission]]:
    for number, (report, submission) in enumerate(islice(cycle(sample.automatic_results()), size)):
        student = Student(f"s{number:04}", f"Student {number}")
        yield replace(report, student=student), replace(submission, student=student)


def make_class(sample: Store, size: int, out: Path) -> Store:
    students = [report.student for report, _submission in copies(sample, size)]
    store, run = Store(out), replace(sample.run(), students=students, notes=[])
    with store.locked(), Publisher(store, run, None, sample.course_copy()) as publisher:
        for report, submission in copies(sample, size):
            publisher.add(report, submission)
        publisher.commit()
        publisher.finish()
    store.save([MarkEdit(id, Mark(0, "Seen")) for id in Queue(store).ids()[::2]], "benchmark")
    publish(store)
    return store


class Cost(NamedTuple):
    cpu_ms: float
    clock_ms: float
    written_kb: float


def counters() -> Cost:
    """Only Linux counts the bytes that a process writes."""
    written = psutil.Process().io_counters().write_chars if psutil.LINUX else math.nan
    return Cost(1000 * time.process_time(), 1000 * time.perf_counter(), written / 1000)


def median_cost(action: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> Cost:
    costs = []
    for _round in range(ROUNDS):
        prepare()
        start = counters()
        action()
        costs.append(map(operator.sub, counters(), start))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def measure(store: Store) -> dict[str, Cost]:
    queue = Queue(store)
    waiting = queue.ids()
    middle = waiting[len(waiting) // 2]

    def show_next() -> None:
        store.whole_answer(queue.after(middle) or middle)

    def save() -> None:
        store.save([MarkEdit(waiting.pop(), Mark(0.25, "Thin"))], "benchmark")

    def empty_the_folder() -> None:
        store.folder.remove_outputs()
        Published(store.database).begin()

    return {
        "read the next answer": median_cost(show_next),
        "save a mark": median_cost(save),
        "save a mark and update every output": median_cost(lambda: (save(), publish(store))),
        "write every output": median_cost(lambda: publish(store), empty_the_folder),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[30, 1000])
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample")
        subprocess.run(
            [*BAREME, "grade", "--out", sample], cwd=ROOT, capture_output=True, check=True
        )
        for size in parser.parse_args().sizes:
            costs = measure(make_class(Store(sample), size, Path(folder, str(size))))
            print(f"\n{f'{size} students':40}{'CPU, ms':>12}{'clock, ms':>12}{'written, kB':>12}")
            for name, cost in costs.items():
                print(f"  {name:38}" + "".join(f"{figure:12.1f}" for figure in cost))
            *_others, one, everything = costs.values()
            shares = map(operator.truediv, one, everything)
            print(f"  {'one mark, as a share of that':38}" + "".join(f"{s:12.0%}" for s in shares))


if __name__ == "__main__":
    main()
