"""Importing a new version of a correction keeps what the teacher has set and decided."""

import pytest
from courses import bareme, write
from editing.workbench import CORRECTION, FIRST_ITEM

from bareme.course import history
from bareme.exercises.editing.updating.merging import merged_tables, merged_text

pytestmark = pytest.mark.xdist_group("editing")
NEW_EXAMPLE = CORRECTION.replace("    >>> max", "    >>> maximum([0, 3])\n    3\n    >>> max", 1)


def test_the_same_correction_changes_nothing_after_any_edit(lab):
    fields = {
        "title": "Mine",
        "helper/role/lab.larger": "asked",
        "check/hidden/test_double_1": "on",
    }
    lab.change(fields, drafts="fair", written={"question": "Why?", "points": "", "rubric": ""})
    arrival = lab.bring(CORRECTION)
    assert (list(arrival.summary()), arrival.warnings) == (["Nothing has changed."], [])


def test_settings_decisions_and_typed_calls_follow_a_new_version_of_another_name(lab):
    fields = {"question/points/maximum": "5", "check/hidden/test_maximum_1": "on"}
    fields["statement/0/statement.md"] = lab.text("graders", "statement.md") + "\nGood luck."
    lab.change(fields, drafts="fair", calls={"double": ("double(10)", True)})
    new = NEW_EXAMPLE.replace("2 * n", "3 * n").replace("== 4", "== 6")
    new += "def half(n):\n    return n // 2\nassert half(4) == 2\n"
    arrival = lab.bring(new, "lab (final).py", into="lab")
    assert list(arrival.summary()) == ["New questions: half."]
    assert "-    return 2 * n\n+    return 3 * n" in arrival.diffs()["reference/lab/lab.py"]
    assert arrival.warnings == ["`double(10)` now expects what the new correction gives."]
    assert lab.scores(new) == {"maximum": 5, "double": 1, "half": 1}
    assert lab.scores(CORRECTION)["double"] < 0.2  # its derived checks still count
    hidden = {row.code: row.hidden for row in lab.settings.rows}
    assert (hidden["assert maximum([1, 5, 2]) == 5"], hidden["assert maximum([0, 3]) == 3"]) == (
        True,
        False,
    )
    for text in (lab.text("graders", "statement.md"), lab.text("student_template", "lab.py")):
        assert [part in text for part in ("[1, 5, 2]", "[0, 3]", "half(n)", "(5 points)")] == [
            *(False, True, True, True)
        ]
    assert "Good luck." in lab.text("graders", "statement.md")


def test_points_that_the_teacher_deleted_are_not_restated_as_zero(lab):
    definition = lab.text("graders", "exercise.toml").replace("points = 2", "#", 1)
    write(lab.course, {"graders/lab/exercise.toml": definition})
    lab.bring(NEW_EXAMPLE)
    assert lab.exercise.questions["maximum"].points is None
    assert "(2 points)" in lab.text("graders", "statement.md")


def test_a_function_that_goes_takes_its_checks_and_one_with_other_arguments_asks_again(lab):
    lab.change(drafts="fair", calls={"maximum": ("maximum([2, 2])", True)})
    arrival = lab.bring("def double(n, m):\n    return 2 * n + m\nassert double(2, 1) == 5\n")
    assert list(arrival.summary()) == ["Questions that are gone: maximum."]
    assert [name for name in lab.files.grader if "maximum" in name] == []
    assert lab.settings.survey.flaws == []
    assert lab.scores("def double(n, m): return 5") == {"double": None}


def test_a_question_that_the_teacher_set_is_not_taken_for_a_helper_later(bench):
    first = "def half(n):\n    return n // 2\ndef quarter(n):\n    return half(half(n))\n"
    bench.bring(first)
    bench.change({"question/points/half": "3"}, drafts="fair")
    bench.bring(first + "assert quarter(8) == 2\n")
    assert bench.scores(first) == {"half": 3, "quarter": 1}
    assert bench.scores(first.replace("n // 2", "None")) == {"half": 0, "quarter": 1}


def test_derived_checks_that_the_teacher_edited_stay_while_the_reference_passes_them(lab):
    own = "from lab import double\ndef test_usual_1(): assert double(50) == 100\n"
    own += "def test_empty_1(): assert double(0) == 0\n"
    write(lab.course, {"graders/lab/test_double_derived.py": own})
    lab.change(drafts="fair")
    lab.bring(NEW_EXAMPLE)
    assert lab.text("graders", "test_double_derived.py") == own
    arrival = lab.bring(NEW_EXAMPLE.replace("2 * n", "n + 2"))
    assert "drafts again" in arrival.warnings[0]
    assert lab.scores(FIRST_ITEM)["double"] is None


def test_an_exercise_that_a_release_imported_keeps_its_settings_too(lab):
    lab.change({"question/points/maximum": "5", "check/hidden/test_maximum_1": "on"}, drafts="fair")
    (lab.course / "graders/lab/.imported").unlink()
    lab.bring(NEW_EXAMPLE)
    assert lab.scores(CORRECTION) == {"maximum": 5, "double": 1}
    assert None not in lab.scores(FIRST_ITEM).values()
    assert "[1, 5, 2]" not in lab.text("student_template", "lab.py")


def test_the_starter_and_the_data_need_not_be_given_again(bench):
    starter = "def total():\n    # Read data.txt\n    pass\n"
    correction = "def total():\n    return len(open('data' + '.txt').read())\nassert total() == 3\n"
    given = bench.dropped({"start.py": starter, "data.txt": "abc"})
    bench.bring(correction, starter=given / "start.py", data={"data.txt": given / "data.txt"})
    bench.bring(correction.replace(".read()", ".read().strip()"))
    assert bench.files.template == {"data.txt": b"abc", "lab.py": starter.encode()}
    assert bench.scores(correction) == {"total": 1}


@pytest.mark.slow
def test_the_command_updates_and_says_what_changed(lab):
    lab.change({"question/points/maximum": "5"})
    new = lab.dropped({"lab.py": CORRECTION.replace("2 * n", "n + n")}) / "lab.py"
    done = bareme("import", new, "--update", cwd=lab.course)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(text in done.stdout for text in ("maximum (5)", "+    return n + n"))


def test_replacing_forgets_the_settings_and_keeps_them_in_the_history(lab):
    lab.change({"question/points/maximum": "5"})
    edited = history.tree_of(lab.course, "lab")
    (refused,) = lab.outcomes(lab.dropped({"lab.py": CORRECTION}), if_taken="refuse")
    assert "already exists" in refused.reason
    lab.bring(CORRECTION, if_taken="replace")
    assert lab.exercise.questions["maximum"].points == 2
    assert history.earlier_tree(lab.course, "lab", 2) == edited


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "clashes"),
    [
        ("a B c", "a b C", "a B C", False),
        ("a c", "a x b c", "a x c", False),
        ("a b c y", "a b c x", "a b c x y", False),
        ("a B c", "a B c d", "a B c d", False),
        ("a B c", "a X c d", "a B c d", True),
    ],
)
def test_lines_are_merged(ours, theirs, merged, clashes):
    texts = (text.replace(" ", "\n") for text in ("a b c", ours, theirs))
    assert merged_text(*texts, prefer_ours=True) == (merged.replace(" ", "\n"), clashes)


def test_tables_are_merged():
    base = {"a": 1, "b": 1, "c": 1, "gone": {"x": 1}, "list": ["p", "q"]}
    ours = {"a": 2, "b": 1, "c": 2, "gone": {"x": 2}, "list": ["p", "mine"], "own": {}}
    theirs = {"a": 1, "b": 3, "c": 3, "list": ["p", "q", "new"]}
    merged = {"a": 2, "b": 3, "c": 2, "list": ["p", "mine", "new"], "own": {}}
    assert merged_tables(base, ours, theirs) == merged
