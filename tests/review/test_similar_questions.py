"""A copy of only some questions, and which ones a pair has in common."""

import msgspec
import pytest
from review.made_up_work import DISGUISED, ORIGINAL, exercise, notable, own_work, pairs_in

from bareme.classwork.outputs.html.templating import environment
from bareme.classwork.review.similar.clusters import clusters
from bareme.classwork.review.terminal import ReviewView
from bareme.model.definition import AnswerSpec, QuestionSpec
from bareme.model.review import Review, SharedQuestion

NAMES = ["one", "two", "three", "four", "five"]
FIVE = {name: QuestionSpec(title=name.title(), defines=[f"work.{name}"]) for name in NAMES}
SHORT = {
    "two": "def two(t):\n    return [x for x in t[::2] if x not in t[1::2]]\n",
    "four": "def four(t):\n    while t[-1] < 0:\n        t.pop()\n    return sorted(t)[1:]\n",
}


def homework(number, **answers):
    """Five functions. Those that are not given are long, and the student's own."""
    for index, name in enumerate(NAMES):
        own = own_work(5 * number + index).replace("second", f"{name}_helper")
        answers.setdefault(name, own.replace("first(t):", f"{name}(t):\n    {name}_helper(t)"))
    return "".join(answers.values())


def a_class(**answers):
    students = {f"s{number}": homework(number) for number in range(6)}
    return students | {"a": homework(20, **answers), "b": homework(21, **answers)}


def test_a_copy_of_two_short_functions_of_five_is_notable_and_they_are_named():
    found = pairs_in(exercise(questions=FIVE), a_class(**SHORT))
    assert notable(found) == [("a", "b")]
    assert found[0].questions == [SharedQuestion("two", "Two"), SharedQuestion("four", "Four")]


def test_functions_stand_for_questions_where_there_are_none():
    tests = {"test_work.py": f"from work import {', '.join(NAMES)}"}
    found = pairs_in(exercise(grader=tests), a_class(**SHORT))
    assert notable(found) == [("a", "b")]
    assert {question.title for question in found[0].questions} == {"`two`", "`four`"}


def test_one_short_answer_is_not_notable_even_if_it_has_a_helper():
    answer = SHORT["two"].replace("return", "return four(t) +").replace("four", "trim")
    answer += "def trim(t):\n    return sorted(t)[1:-1] * 2\n"
    found = pairs_in(exercise(questions=FIVE), a_class(two=answer))
    assert notable(found) == []


def test_one_idea_that_answers_two_questions_counts_once():
    answer = (
        "def {}(t):\n    n = 0\n    for i in range(1, len(t) - 1):\n"
        "        if t[i + 1] - t[i - 1] == {}:\n            n += 2\n    return n % 3 == 1\n"
    )
    students = a_class(two=answer.format("two", 0), four=answer.format("four", 1))
    assert notable(pairs_in(exercise(questions=FIVE), students)) == []


def test_a_helper_belongs_to_the_question_that_uses_it():
    start = "class Table:\n    def show(self):\n        return {}(self)\n"
    questions = FIVE | {"show": QuestionSpec(defines=["work.Table"])}
    students = {"a": start.format("spread") + ORIGINAL, "b": start.format("ecart") + DISGUISED}
    [pair] = pairs_in(exercise(questions=questions), students)
    assert pair.questions == [SharedQuestion("show", "show")]


@pytest.mark.parametrize(
    ("file", "heading", "spec"),
    [
        ("work.md", "## ", lambda label: QuestionSpec(answer=AnswerSpec("work.md", label))),
        ("work.sql", "-- ", lambda label: QuestionSpec(query=label)),
    ],
)
def test_written_answers_and_queries_are_named_too(file, heading, spec):
    same = "select title from books join loans using (isbn) where due is null order by shelf"
    students = {id: {file: f"{heading}1\nselect {id}\n\n{heading}2\n{same}\n"} for id in "ab"}
    given = exercise(questions={f"q{n}": spec(n) for n in "12"}, files=[file])
    given.definition.database = ["books.sql"]
    assert [question.id for question in pairs_in(given, students)[0].questions] == ["q2"]


def test_the_terminal_and_the_pages_name_the_questions(capsys, tmp_path):
    questions = FIVE | {"two": QuestionSpec(title="<i>[red]2", defines=["work.two"])}
    found = pairs_in(exercise(questions=questions), a_class(**SHORT))
    review = Review(similar=found, clusters=clusters(found))
    ReviewView(review, {}).show(tmp_path)
    assert "Alike in: <i>[red]2 · Four" in capsys.readouterr().out
    page = environment().get_template("findings.html").module.pair(review, found[0], str)
    assert "&lt;i&gt;[red]2 · Four" in page


def test_a_review_from_before_questions_were_named_still_opens():
    pair = '{"students": ["a", "b"], "exercise": "x", "score": 1, "notable": true}'
    review = msgspec.json.decode(f'{{"schema_version": 1, "similar": [{pair}]}}', type=Review)
    assert review.similar[0].questions == []
