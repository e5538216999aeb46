"""`bareme grade` killed halfway, then run again."""

import json
import subprocess
import sys
import time

import psutil
import pytest
from outputs.classroom import CODE, HEADER, save, table

SIZE = 60


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    save(root / "graders/sums/exercise.toml", 'title = "Sums"\nfiles = ["sums.py"]\n')
    suite = "from sums import double\n\n\ndef test_three():\n    assert double(3) == 6\n"
    save(root / "graders/sums/test_sums.py", suite)
    save(root / "reference/sums/sums.py", CODE)
    for index in range(SIZE):
        code = CODE.replace("+", "*") if index % 2 else CODE
        save(root / f"submissions/s{index:03}/sums.py", f"{code}# {index}\n")
    return root


def kill_when(marker, process):
    while process.poll() is None and not marker.exists():
        time.sleep(0.002)
    try:
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in family:
            child.kill()
    except psutil.NoSuchProcess:
        pass
    process.wait()


@pytest.mark.parametrize("moment", ["students/s010.json", "index.html"])
def test_only_whole_files_are_left_and_the_next_run_completes(course, out, moment):
    marks = save(out / "marks.csv", HEADER + "s001,sums,sums,0.5,Mine\n").read_bytes()
    command = [sys.executable, "-m", "bareme", "grade", "--out", out, "--lang", "en"]
    kill_when(out / moment, subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL))
    assert (out / moment).exists()
    for path in (*out.iterdir(), *(out / "students").iterdir()):
        if path.suffix == ".json":
            assert json.loads(path.read_bytes())["schema_version"] == 1
        elif path.suffix == ".html":
            assert path.read_bytes().endswith(b"</html>\n")
    assert (out / "marks.csv").read_bytes() == marks

    subprocess.run(command, cwd=course, stdout=subprocess.DEVNULL, check=True)
    expected = ["20", "10", *["20", "0"] * (SIZE // 2 - 1)]
    assert [row["mark /20"] for row in table(out / "grades.csv")] == expected
    assert len(list((out / "students").iterdir())) == 2 * SIZE
    assert not list(out.rglob("*.bareme-partial"))
