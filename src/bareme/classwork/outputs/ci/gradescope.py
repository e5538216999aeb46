"""Gradescope's results.json."""

import json
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from bareme.classwork.outputs.ci import plain
from bareme.classwork.outputs.feedback import ShownQuestion
from bareme.model.report import Check, Report
from bareme.model.scoring import rounded, weigh
from bareme.support.i18n import _

_Test = dict[str, Any]


def results(report: Report) -> bytes:
    tests = [
        test
        for exercise, shown in plain.questions(report)
        for test in _tests(plain.question_name(exercise, shown.question), shown)
    ]
    lines = [plain.note_text(note) for note in report.notes]
    if not report.complete:
        lines.insert(0, _("Some questions have no mark yet, so this score may still rise."))
    content = {
        "score": report.score,
        "output": "\n".join(lines),
        "output_format": "text",  # the default is HTML
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [{"number": str(number), **test} for number, test in enumerate(tests, 1)],
    }
    return json.dumps(content, indent=2).encode()


def _tests(name: str, shown: ShownQuestion) -> Iterator[_Test]:
    """A question as Gradescope's tests. The hidden checks' share is a test of its own, which
    students see only with their grades: they can submit again and again, and a visible score would
    tell them the verdicts."""
    question, failures = shown.question, plain.details(shown, hidden=False)
    counted = [check for check in question.checks if check.verdict != "skipped"]
    hidden = [check for check in counted if check.hidden]
    public = [check for check in counted if not check.hidden]
    if question.score is None:
        output = f"{plain.outcome(shown)}\n{failures}".strip()
        yield {"name": name, "output": output, "visibility": "visible"}
        return
    unit = question.worth / (_weight(counted) or 1)
    hidden_worth = unit * _weight(hidden)
    hidden_earned = min(question.earned, unit * _weight([c for c in hidden if c.verdict == "pass"]))
    if public or not hidden:
        output = plain.outcome(shown) if question.status == "missing" else failures
        earned, worth = question.earned - hidden_earned, question.worth - hidden_worth
        yield _scored(name, earned, worth, output, "visible")
    if hidden:
        title = _("{question} (hidden checks)").format(question=name)
        output = plain.details(shown, hidden=True)
        yield _scored(title, hidden_earned, hidden_worth, output, "after_published")


def _weight(checks: list[Check]) -> Fraction:
    return weigh(check.weight for check in checks)


def _scored(name: str, earned: Fraction, worth: Fraction, output: str, visibility: str) -> _Test:
    return {
        "name": name,
        "score": rounded(earned),
        "max_score": rounded(worth),
        "status": "passed" if earned >= worth else "failed",
        "output": output,
        "visibility": visibility,
    }
