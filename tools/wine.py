"""Use the Windows bundle under wine: `python -m tools.wine ZIP [launcher] [marks] [sandbox]`.

`launcher` double-clicks it as a teacher would, and takes an assignment from its zip to its
gradebook. `marks` fails unless the samples get the marks and verdicts of this system. `sandbox`
tries to leave it by the paths of Windows, then runs an exercise with `--trust`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from bareme.app.keys import key_of
from tools.try_app import Visitor, try_app

ROOT = Path(__file__).parents[1]
SAMPLE = "classic-mistakes"  # the one with the most kinds of feedback
FOLDER = "Mes outils (été) & à moi!"  # wine, unlike Windows, would read a % in it
DOCUMENTS = "OneDrive - Lycée/Mes documents"
_SHELL_FOLDERS = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\User Shell Folders"
_ANOTHER_PYTHON = {"PYTHONHOME": r"C:\Python27", "PYTHONPATH": r"C:\Python27\Lib"}
_LEAVING = r"""
def f():
    climbs = ["..\\" * n + "secret.txt" for n in range(1, 12)]
    paths = [r"C:\secret.txt", "C:/secret.txt", r"\secret.txt", r"\\?\C:\secret.txt", *climbs]
    return [path for path in paths if can_read(path)]
def can_read(path):
    try:
        return open(path, "r+").read() == "marks"
    except OSError:
        return False
"""
_NATIVE = """
import asyncio, mimetypes, threading, zoneinfo
def f():
    threading.Thread(target=int).start()
    mimetypes.guess_type("a.xlsx"), zoneinfo.ZoneInfo("Europe/Paris")
    return asyncio.run(asyncio.sleep(0, []))
"""


def run(*command: object, cwd: Path, exits: tuple[int, ...] = (0,), **env: str) -> bytes:
    words = [str(word) for word in command]
    print("$", *words, flush=True)
    done = subprocess.run(
        words, cwd=cwd, env=os.environ | env, input=b"\n", capture_output=True, timeout=1800
    )
    if done.returncode not in exits or b"Traceback (most recent call last)" in done.stderr:
        output = (done.stdout + done.stderr).decode(errors="replace")
        sys.exit(f"{output}\nExit code {done.returncode}, expected {exits} and no traceback.")
    return done.stdout


class Windows:
    """A new wine prefix, whose Documents are in OneDrive, with the bundle unzipped in it."""

    def __init__(self, work: Path, bundle: Path) -> None:
        self.drive = work / "prefix" / "drive_c"
        self.folder, self.documents = self.drive / FOLDER, self.drive / DOCUMENTS
        self._settings = {"WINEPREFIX": str(self.drive.parent), "WINEDEBUG": "-all"}
        self._settings |= {"HOME": str(work), "LC_ALL": "C.UTF-8"}
        self.wine("wineboot", "--init", cwd=work)
        self.documents.mkdir(parents=True)
        documents = "C:\\" + DOCUMENTS.replace("/", "\\")
        self.wine("reg", "add", _SHELL_FOLDERS, "/v", "Personal", "/d", documents, "/f", cwd=work)
        shutil.unpack_archive(bundle, self.folder)

    def wine(self, *command: object, cwd: Path, exits: tuple[int, ...] = (0,), **env: str) -> bytes:
        return run("wine", *command, cwd=cwd, exits=exits, **(env | self._settings))

    def bareme(
        self, *arguments: str, cwd: Path, exits: tuple[int, ...] = (0,), **env: str
    ) -> bytes:
        python = self.folder / "program" / "python.exe"
        return self.wine(python, "-m", "bareme", *arguments, cwd=cwd, exits=exits, **env)

    def double_click(self) -> "subprocess.Popen[bytes]":
        print("$ Bareme.cmd", flush=True)
        return subprocess.Popen(
            ["wine", "cmd", "/c", "Bareme.cmd", "--no-browser", "--lang", "en"],
            cwd=self.folder,
            env=os.environ | self._settings | _ANOTHER_PYTHON,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def switch_off(self) -> None:
        """Kills what runs in this prefix."""
        for option in ("--kill", "--wait"):
            run("wineserver", option, cwd=ROOT, exits=(0, 1), **self._settings)


def address_from(window: "subprocess.Popen[bytes]") -> str:
    said = []
    for line in window.stdout or ():
        if line.startswith(b"http://"):
            return line.decode().strip()
        said.append(line.decode(errors="replace"))
    sys.exit("".join([*said, "The launcher gave no address."]))


def results(report: dict[str, Any], hidden: bool = True) -> dict[str, object]:
    """Each question's mark and each check's verdict; without `hidden`, what a kit can tell."""
    found: dict[str, object] = {}
    for exercise in report["exercises"]:
        for question in exercise["questions"]:
            name = f"{exercise['id']}.{question['id']}"
            if hidden:
                found[name] = (question["status"], question["exact_score"])
            checks = [check for check in question["checks"] if hidden or not check["hidden"]]
            found |= {f"{name} {check['id']}": check["verdict"] for check in checks}
    return found


def compare(student: str, here: dict[str, object], windows: dict[str, object]) -> list[str]:
    return [
        f"{student}: {key}: {here.get(key)} here, {windows.get(key)} on Windows"
        for key in sorted(here.keys() | windows.keys())
        if here.get(key) != windows.get(key)
    ]


def read_reports(folder: Path) -> dict[str, Any]:
    return {path.stem: json.loads(path.read_bytes()) for path in folder.glob("students/*.json")}


def try_launcher(windows: Windows, course: Path) -> list[str]:
    problems = []
    # From inside a zip, Explorer extracts only the file that was clicked.
    shutil.copy(windows.folder / "Bareme.cmd", windows.drive)
    if b"Extraire tout" not in windows.wine(
        "cmd", "/c", "Bareme.cmd", cwd=windows.drive, exits=(1,)
    ):
        problems.append("launcher: inside the zip, it did not say what to do")

    addresses = {address_from(each) for each in (windows.double_click(), windows.double_click())}
    if len(addresses) > 1:
        problems.append("launcher: two double-clicks opened two apps")
    export = shutil.make_archive(str(course / "export"), "zip", course / "submissions")
    problems += try_app(addresses.pop(), Path(export))

    windows.switch_off()
    window = windows.double_click()
    app = Visitor(address_from(window))
    app.get(f"{key_of('.')}/")  # which starts the review, for Quit to stop
    app.post("quit")
    if window.wait(120):
        problems.append(f"launcher: exit code {window.returncode} after Quit")
    reports = read_reports(windows.documents / "Bareme" / "reports")
    return problems + not_in_webassembly(reports, "app")


def try_marks(windows: Windows, course: Path) -> list[str]:
    run(sys.executable, "-m", "bareme", "grade", "--no-cache", "--out", "here", cwd=course)
    windows.bareme("grade", "--no-cache", "--out", "windows", cwd=course)
    expected, found = read_reports(course / "here"), read_reports(course / "windows")
    if not expected or expected.keys() != found.keys():
        return [f"Reports here: {sorted(expected)}. On Windows: {sorted(found)}."]
    problems = not_in_webassembly(found, "grade")
    for id in expected:
        problems += compare(id, results(expected[id]), results(found[id]))

    windows.bareme("handout", "kit", "--lang", "fr", cwd=course, PYTHONIOENCODING="cp850")
    arguments = ["check", f"submissions/{SAMPLE}", "--course", "kit", "--lang", "fr"]
    in_kit = json.loads(windows.bareme(*arguments, "--json", cwd=course, exits=(1,)))
    problems += compare("kit", results(expected[SAMPLE], False), results(in_kit, False))
    for encoding in ("cp1252", "cp850"):
        text = windows.bareme(*arguments, cwd=course, exits=(1,), PYTHONIOENCODING=encoding)
        if "é".encode(encoding) not in text:
            problems.append(f"check wrote no French in {encoding}")
    return problems


def try_sandbox(windows: Windows, _course: Path) -> list[str]:
    course, secret = windows.documents / "Confinement", windows.drive / "secret.txt"
    secret.write_text("marks")
    files = {
        "graders/ex/exercise.toml": "title = 'Ex'\nfiles = ['work.py']",
        "graders/ex/test_ex.py": "from work import f\ndef test_f(): assert f() == []",
        "reference/ex/work.py": "def f(): return []",
        "submissions/a/work.py": _LEAVING,
    }

    def grade(*options: str) -> dict[str, Any]:
        for name, text in files.items():
            (course / name).parent.mkdir(parents=True, exist_ok=True)
            (course / name).write_text(text)
        windows.bareme("grade", *options, cwd=course)
        return read_reports(course / "reports")

    reports = grade()
    problems = not_in_webassembly(reports, "sandbox")
    if reports["a"]["score"] != 1 or secret.read_text() != "marks":
        problems.append(f"sandbox: a student left it: {reports['a']}")
    files["reference/ex/work.py"] = files["submissions/a/work.py"] = _NATIVE
    report = grade("--trust")["a"]
    if report["score"] != 1 or "python-audit" not in report["provenance"]["isolation"]:
        problems.append(f"sandbox: --trust gave {report}")
    windows.bareme("grade", cwd=course, exits=(2,))
    return problems


def not_in_webassembly(reports: dict[str, Any], where: str) -> list[str]:
    if not reports:
        return [f"{where}: there is no report"]
    return [
        f"{where}: {id} was graded with {report['provenance']['isolation']}"
        for id, report in reports.items()
        if "wasm" not in report["provenance"]["isolation"]
    ]


TRIALS = {"launcher": try_launcher, "marks": try_marks, "sandbox": try_sandbox}


def main(bundle: Path, names: list[str]) -> None:
    if not bundle.is_file():
        sys.exit(f"There is no {bundle}. Build it with: python run.py bundle windows")
    problems = []
    with tempfile.TemporaryDirectory(prefix="bareme-wine-") as work:
        windows = Windows(Path(work), bundle)
        course = windows.documents / "Cours d’été"
        for name in ("graders", "reference", "student_template", "submissions"):
            shutil.copytree(ROOT / name, course / name)
        try:
            for name in names or TRIALS:
                start = time.monotonic()
                problems += TRIALS[name](windows, course)
                print(f"{name}: {time.monotonic() - start:.0f} s", flush=True)
        finally:
            windows.switch_off()
    if problems:
        sys.exit("\n".join(problems))
    print("The bundle works under wine.")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not TRIALS.keys() >= set(sys.argv[2:]):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
