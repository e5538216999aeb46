"""What `grade` and `check` say of checks that were not confirmed, or not run."""

import pytest
from outputs.classroom import publish, pupil, question

from bareme.classwork.outputs.terminal.class_table import ClassView
from bareme.classwork.outputs.terminal.report import show_report
from bareme.model.display import teacher_only
from bareme.model.report import Check, Feedback


@pytest.mark.parametrize("apart", [True, False])
def test_checks_that_are_not_tamper_proof_are_pointed_out(out, capsys, apart):
    report, submission = pupil("ada", checks=[Check("a", "A", "pass", tamper_proof=apart)])
    report.exercises[0].together = {} if apart else {"test_double.py": "It uses a mock."}
    show_report(report)
    assert ("1 check was not confirmed" in capsys.readouterr().out) != apart
    with ClassView(out) as view:
        view.advance(report, 1, 1)
    view.show(publish(out, [(report, submission)]))
    assert ("could not confirm some checks of sums" in capsys.readouterr().out) != apart


def test_a_question_that_a_kit_cannot_check_has_no_points_to_show(capsys):
    report, _submission = pupil("ada")
    hidden = Check("a", "A", "skipped", hidden=True, feedback=Feedback(teacher_only()))
    report.exercises[0].questions[0] = question("double", None, 0, "pending", checks=[hidden])
    show_report(report)
    said = capsys.readouterr().out
    assert "Checked when you hand it in" in said and "?/0" not in said
