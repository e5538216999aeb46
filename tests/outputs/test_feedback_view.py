"""Every way of showing feedback says the same, and keeps the teacher's secrets."""

import html
import re

import pytest
from outputs.classroom import pupil

from bareme.classwork.outputs.ci.reporters import Reporters
from bareme.classwork.outputs.html.pages import Pages
from bareme.classwork.outputs.html.printout import sheet
from bareme.classwork.outputs.terminal.report import show_report
from bareme.classwork.results.summary import result_of
from bareme.kit.site.browser.feedback import as_html
from bareme.model.report import Check, Feedback, Note, Undecided


@pytest.fixture(params=["page", "site", "terminal", "junit", "gradescope", "github"])
def shown(request, tmp_path, capsys, monkeypatch):
    def text_for(report, submission):
        if request.param == "page":
            return sheet(Pages(20), report, submission, result_of(report, 20).row)
        if request.param == "site":
            return as_html(report)
        if request.param == "terminal":
            show_report(report)
            return capsys.readouterr().out
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "github"))
        reporters = Reporters(
            github=True, junit=tmp_path / "junit", gradescope=tmp_path / "gradescope"
        )
        reporters.add(report, tmp_path)
        reporters.finish()
        return (tmp_path / request.param).read_text("utf-8")

    return lambda **work: html.unescape(str(text_for(*pupil("ada", 0, **work))))


def test_nothing_of_the_teachers_is_shown(shown):
    secret = Feedback("SECRET", "SECRET()", "SECRET", "SECRET", "SECRET", hint="SECRET")
    wording = Feedback("Other words.", variants=[Undecided(["SECRET"], "SECRET")])
    checks = [
        Check("t.py::test_a", "Deep", "wrong_answer", hidden=True, feedback=secret),
        Check("t.py::test_b", "Asks", "wrong_answer", feedback=wording, draft=True),
    ]
    text = shown(checks=checks, notes=[Note("n", "SECRET", for_teacher=True)])
    assert "Other words." in text and "SECRET" not in text


def test_a_wording_that_waits_is_not_called_wrong(shown):
    text = shown(checks=[Check("a", "Asks", "wrong_answer", feedback=Feedback("Hm."), draft=True)])
    assert "the teacher will say whether it counts" in text and "Wrong answer" not in text


def test_a_cause_is_told_once_and_in_the_same_words(shown):
    checks = [
        Check("a", "First", "time", feedback=Feedback("Endless.", "f(1)", hint="Count down.")),
        Check("b", "Second", "time", feedback=Feedback("Endless.", same_as="a")),
    ]
    text = shown(checks=checks)
    order = r"First.*Too slow.*Endless.*f\(1\).*Count down.*1 other check fails for the same reason"
    assert re.search(order, text, re.DOTALL) and text.count("Endless.") == 1
