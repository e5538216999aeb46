"""How fast the app moves on, in a class of 30 and of 1,000: `python benchmarks/app_speed.py`.

The classes are those of marking.py. Each has its own `bareme open`, asked over HTTP as the page's
script asks it. The classes take turns, and each wait is a median.
"""

import argparse
import html
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import ProxyHandler, build_opener

import psutil
from common import BAREME
from marking import ROOT, make_class

from bareme.classwork.results.store import Store

ROUNDS = 29  # to the end of the smaller class


class Teacher:
    """Keeps the page that is on show."""

    def __init__(self, address: str, server: psutil.Process) -> None:
        self._address, self._server = address, server
        self._opener = build_opener(ProxyHandler({}))
        self._page = ""
        self._load("")
        self._first = self._find(r'class="button" href="([^"]*/mark/)"')

    def next_answer(self) -> None:
        self._load(self._find(r'id="next" [^>]*href="([^"]*)"'))

    def next_to_mark(self) -> None:
        self._load(self._find(r'id="waiting" [^>]*href="([^"]*)"'))

    def save(self) -> None:
        here = self._find(r'data-address="([^"]*)"')
        self._load(here, score="0", seen=self._find(r'data-version="([^"]*)"'))
        self._load(here)

    def start_again(self) -> None:
        self._load(self._first)

    def cpu_seconds(self) -> float:
        return sum(self._server.cpu_times()[:2])

    def _find(self, pattern: str) -> str:
        return html.unescape(re.findall(pattern, self._page)[0])

    def _load(self, address: str, **form: str) -> None:
        data = urlencode(form).encode() if form else None
        with self._opener.open(urljoin(self._address, address), data) as response:
            self._page = response.read().decode()


@contextmanager
def opened(out: Path) -> Iterator[Teacher]:
    command = [*BAREME, "open", "--no-browser", "--lang=en", "--out", out]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Teacher(server.stdout.readline().strip(), psutil.Process(server.pid))
        finally:
            server.terminate()


def measure(teachers: list[Teacher], action: Callable[[Teacher], None]) -> list[str]:
    """For each class, the median wait and the server's mean CPU time."""
    waits: list[list[float]] = [[] for _teacher in teachers]
    for teacher in teachers:
        teacher.start_again()
    before = [teacher.cpu_seconds() for teacher in teachers]
    for _round in range(ROUNDS):
        for teacher, times in zip(teachers, waits, strict=True):
            start = time.perf_counter()
            action(teacher)
            times.append(time.perf_counter() - start)
    return [
        f"{1000 * statistics.median(times):.0f} ({1000 * (t.cpu_seconds() - used) / ROUNDS:.0f})"
        for t, times, used in zip(teachers, waits, before, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[30, 1000])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sample = Path(folder, "sample")
        subprocess.run(
            [*BAREME, "grade", "--out", sample], cwd=ROOT, capture_output=True, check=True
        )
        stores = [make_class(Store(sample), size, Path(folder, str(size))) for size in sizes]
        teachers = [stack.enter_context(opened(store.folder.root)) for store in stores]
        print(f"{'Wait in ms (CPU in ms)':28}" + "".join(f"{size:>12}" for size in sizes))
        for name, action in {
            "next answer": Teacher.next_answer,
            "next answer to mark": Teacher.next_to_mark,
            "save a mark": Teacher.save,
        }.items():
            print(f"{name:28}" + "".join(f"{cell:>12}" for cell in measure(teachers, action)))


if __name__ == "__main__":
    main()
