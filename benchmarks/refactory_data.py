"""The Refactory data set as Bareme exercises.

It is data.zip of https://github.com/githubhuyang/refactory (LGPL-3.0), gathered and labelled by
Yang Hu, Umair Z. Ahmed, Sergey Mechtaev, Ben Leong and Abhik Roychoudhury (ASE 2019).
"""

import re
from dataclasses import dataclass
from pathlib import Path

from common import definition

FILE = "solution.py"


@dataclass
class Question:
    """`programs` are by name, which starts with the label; `cases` are (call, expected)."""

    reference: str
    cases: list[tuple[str, str]]
    programs: dict[str, str]
    preamble: str = ""

    @property
    def functions(self) -> list[str]:
        return sorted({call.partition("(")[0] for call, _ in self.cases})

    def tests(self) -> str:
        lines = [self.preamble, f"from solution import {', '.join(self.functions)}"]
        for number, (call, expected) in enumerate(self.cases, 1):
            lines += ["", "", f"def test_{number:03}():", f"    assert {call} == {expected}"]
        return "\n".join(lines) + "\n"

    def course(self, tests: str) -> dict[str, str]:
        """The files of a course in which every program is a submission."""
        files = {f"submissions/{name}/{FILE}": text for name, text in self.programs.items()}
        return files | {
            "graders/q/exercise.toml": definition("Refactory", FILE),
            "graders/q/test_cases.py": tests,
            f"reference/q/{FILE}": self.reference,
        }


def load(data: Path, number: int) -> Question:
    """`data` is the unpacked data.zip. Its global.py, which every program assumes, goes first."""

    def read(path: Path) -> str:
        return path.read_text(encoding="utf-8") if path.exists() else ""

    folder = next(data.glob(f"**/question_{number}"))
    preamble = read(folder / "code" / "global.py").strip()
    calls = sorted(folder.glob("ans/input_*.txt"))
    answers = (path.with_name(path.name.replace("input", "output")) for path in calls)
    paths = sorted((*folder.glob("code/correct/*.py"), *folder.glob("code/wrong/*.py")))
    return Question(
        reference=read(folder / "code" / "reference" / "reference.py"),
        cases=[(read(c).strip(), read(a).strip()) for c, a in zip(calls, answers, strict=True)],
        programs={p.stem: f"{preamble}\n{read(p)}" if preamble else read(p) for p in paths},
        preamble=preamble,
    )


def uses_sorting(program: str) -> bool:
    return bool(re.search(r"\bsorted\b|\.sort\b", program))
