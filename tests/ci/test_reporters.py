import json
from fractions import Fraction
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from bareme.classwork.outputs.ci.escaping import for_log
from bareme.classwork.outputs.ci.reporters import Reporters
from bareme.model import scoring
from bareme.model.report import Check, Feedback, Location, Note, Provenance, Question, Student
from bareme.support.errors import UserError

HOSTILE = (
    "x\n::add-mask::1\r::error::forged ##[error]old 100%0A\n\n</pre></code><img src=x>\n\n"
    "# Title\n![a](http://example.org) | ``` ]]> \x00\x1b[2J\ud800\u2028"
)


def question(id, status, earned, checks=()):
    fields = scoring.score_fields(None if earned is None else Fraction(earned), Fraction(4))
    return Question(id=id, title=id.title(), status=status, checks=list(checks), **fields)


def report(name="ada", message="Wrong total", file="a,b.py", cell=None, last="ungraded"):
    where = Location(file, 7, cell, "return 1")
    checks = [
        Check("ok", "Fine", "pass"),
        Check("bad", "Sums", "wrong_answer", feedback=Feedback(message, "f(1)", location=where)),
        Check("again", "Again", "wrong_answer", 0, feedback=Feedback("Echo", same_as="bad")),
        Check("tip", "Tip", "wrong_answer", 0, feedback=Feedback("Try zero")),
        Check("h1", "Deep", "exception", hidden=True, feedback=Feedback("SECRET", location=where)),
        Check("h2", "Deeper", "pass", hidden=True),
    ]
    questions = [
        question("code", "partial", 2, checks),
        question("good", "passed", 4),
        question("absent", "missing", 0),
        question("essay", "pending", None),
        question("broken", last, None),
    ]
    exercises = [scoring.exercise_report("ex", "Ex", questions)]
    return scoring.student_report(
        Student(name, name), exercises, [Note("n", message)], Provenance()
    )


@pytest.fixture
def publish(tmp_path, monkeypatch, capsys):
    """Send reports to every output; give back the log, the summary, JUnit and Gradescope."""
    (tmp_path / ".git").mkdir()
    (tmp_path / "class/ada").mkdir(parents=True)
    (tmp_path / "class/ada/a,b.py").touch()
    paths = [tmp_path / name for name in ("summary.md", "out/junit.xml", "out/results.json")]
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(paths[0]))

    def publish(*reports):
        reporters = Reporters(github=True, junit=paths[1], gradescope=paths[2])
        for each in reports:
            reporters.add(each, tmp_path / "class/ada")
        reporters.finish()
        texts = [path.read_text("utf-8") if path.exists() else "" for path in paths]
        return capsys.readouterr().out, *texts

    return publish


def test_annotations_are_on_the_students_lines(publish):
    stop, resume, *annotations = publish(report())[0].splitlines()
    assert resume == "::" + stop.removeprefix("::stop-commands::") + "::"
    assert annotations == [
        "::error file=class/ada/a%2Cb.py,line=7,title=ada – ex.code – Sums"
        "::Wrong total%0Af(1)%0Aa,b.py:7  return 1",
        "::warning title=ada – ex.code – Tip::Try zero",
    ]


def test_a_cell_or_an_archive_member_gets_no_false_line(publish):
    assert "line=1," in publish(report(cell=3))[0]
    assert "file=" not in publish(report(file="work.zip/a.py"))[0]


def test_a_big_class_stays_within_githubs_limits(publish):
    log, summary, _, _ = publish(*(report(f"s{n:03}", "wrong " * 700) for n in range(150)))
    assert log.count("::error ") == log.count("::warning ") == 10
    assert len(summary.encode()) < 2**20
    assert "s149" in summary and "cut short" in summary


def test_nothing_hidden_is_published(publish):
    assert "SECRET" not in "".join(publish(report(last="pending")))


def test_student_text_stays_text(publish):
    log, summary, junit, gradescope = publish(report(HOSTILE, HOSTILE, HOSTILE, last="pending"))
    assert [line.split()[0] for line in log.splitlines()[2:]] == ["::error", "::warning"]
    assert "##[" not in log and "\x1b" not in log and "100%250A" in log

    tags, text = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = text.append
    parser.feed(MarkdownIt().enable("table").render(summary))
    assert tags == {"table", "tr", "th", "td", "code", "details", "summary", "pre"}
    assert "</pre></code><img src=x>" in "".join(text)

    assert "<img src=x>" in ElementTree.fromstring(junit).findtext(".//failure")
    formats = {value for key, value in json.loads(gradescope).items() if key.endswith("_format")}
    assert formats == {"text"}


def test_junit_has_a_case_a_question(publish):
    root = ElementTree.fromstring(publish(report("bob"), report())[2])
    assert [suite.get("name") for suite in root] == ["ada", "bob"]
    assert [[child.tag for child in case] for case in root[0]] == [
        ["failure"],
        [],
        ["failure"],
        ["skipped"],
        ["error"],
    ]
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["10", "4", "2"]


def test_gradescope_keeps_hidden_points_apart_and_scores_nothing_unmarked(publish):
    results = json.loads(publish(report(last="pending"))[3])
    assert results["score"] == 6
    assert [(t.get("score"), t.get("max_score"), t["visibility"]) for t in results["tests"]] == [
        (1, 2, "visible"),
        (1, 2, "after_published"),
        (4, 4, "visible"),
        (0, 4, "visible"),
        (None, None, "visible"),
        (None, None, "visible"),
    ]
    assert "Deep" not in results["tests"][0]["output"]


def test_gradescope_gets_no_score_when_the_grader_failed(publish):
    assert publish(report(last="pending"))[3]
    assert publish(report(last="ungraded"))[3] == ""


def test_student_text_starts_no_line_of_a_log():
    first, *others = for_log(HOSTILE).splitlines()
    assert first == "x" and all(line.startswith("| ") for line in others)
    assert "##[" not in "".join(others)


def test_no_report_still_gives_valid_outputs(publish):
    _, summary, junit, _ = publish()
    assert summary == "No submission to grade.\n"
    assert ElementTree.fromstring(junit).get("tests") == "0"


def test_an_unwritable_file_is_a_clear_error(tmp_path):
    with pytest.raises(UserError, match="Cannot write"):
        Reporters(github=False, junit=tmp_path, gradescope=None).finish()
