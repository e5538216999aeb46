"""Gradescope's results.json."""

import json
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from bareme.classwork.outputs.ci import plain
from bareme.model.report import Check, Question, Report
from bareme.model.scoring import rounded, weigh
from bareme.support.i18n import _

Entry = dict[str, Any]


def results(report: Report) -> bytes:
    tests = [
        entry
        for exercise, question in report.questions()
        for entry in _entries(plain.question_name(exercise, question), question)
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


def _entries(name: str, question: Question) -> Iterator[Entry]:
    """The hidden checks' share is an entry of its own, which students see only with their grades:
    they can submit again and again, and a visible score would tell them the verdicts."""
    counted = [check for check in question.checks if check.verdict != "skipped"]
    hidden = [check for check in counted if check.hidden]
    public = [check for check in counted if not check.hidden]
    if question.score is None:
        output = f"{plain.outcome(question)}\n{plain.details(public)}".strip()
        yield {"name": name, "output": output, "visibility": "visible"}
        return
    unit = question.worth / (_weight(counted) or 1)
    hidden_worth = unit * _weight(hidden)
    hidden_earned = min(question.earned, unit * _weight([c for c in hidden if c.verdict == "pass"]))
    if public or not hidden:
        output = plain.outcome(question) if question.status == "missing" else plain.details(public)
        earned, worth = question.earned - hidden_earned, question.worth - hidden_worth
        yield _scored(name, earned, worth, output, "visible")
    if hidden:
        title = _("{question} (hidden checks)").format(question=name)
        yield _scored(title, hidden_earned, hidden_worth, plain.details(hidden), "after_published")


def _weight(checks: list[Check]) -> Fraction:
    return weigh(check.weight for check in checks)


def _scored(name: str, earned: Fraction, worth: Fraction, output: str, visibility: str) -> Entry:
    return {
        "name": name,
        "score": rounded(earned),
        "max_score": rounded(worth),
        "status": "passed" if earned >= worth else "failed",
        "output": output,
        "visibility": visibility,
    }
