"""What `grade` and `check` say of checks that ran beside the student's code."""

import pytest
from outputs.classroom import publish, pupil

from bareme.model.report import Check
from bareme.outputs.terminal.class_table import ClassView
from bareme.outputs.terminal.report import show_report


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
