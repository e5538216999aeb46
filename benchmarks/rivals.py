"""The same checks for other autograders. None is a dependency: each is timed if it is on PATH."""

import json
from typing import NamedTuple

from refactory_data import FILE, Question


class Rival(NamedTuple):
    """`command` runs beside the submission and `files`, and prints `success` on full marks."""

    name: str
    command: list[str]
    files: dict[str, str]
    success: str


def rivals(question: Question) -> list[Rival]:
    return [_check50(question), _pedal(question), _otter(question)]


def _check50(question: Question) -> Rival:
    lines = ["import check50", "import check50.py"]
    for number, (call, expected) in enumerate(question.cases):
        lines += [
            "@check50.check()",
            f"def case_{number}():",
            f"    if check50.py.import_({FILE!r}).{call} != {expected}:",
            "        raise check50.Failure('wrong')",
        ]
    files = {"checks/__init__.py": "\n".join(lines), "checks/.cs50.yml": "check50: true"}
    last = f":) case {len(question.cases) - 1}"
    return Rival("check50", ["check50", "--dev", "checks", "-o", "ansi"], files, last)


def _pedal(question: Question) -> Rival:
    lines = ["from pedal import *", "suppress('algorithmic')"]
    lines += [f"assert_equal(evaluate({call!r}), {expected})" for call, expected in question.cases]
    command = ["pedal", "feedback", "instructor.py", FILE]
    return Rival("Pedal", command, {"instructor.py": "\n".join(lines)}, "Complete")


def _otter(question: Question) -> Rival:
    cases = [{"code": f">>> {call}\n{expected}"} for call, expected in question.cases]
    test = {"name": "q", "suites": [{"cases": cases, "type": "doctest"}]}
    files = {"tests/q.py": f"OK_FORMAT = True\ntest = {json.dumps(test)}"}
    return Rival("otter-grader", ["otter", "check", FILE], files, "All tests passed")
