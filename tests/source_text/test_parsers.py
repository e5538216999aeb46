"""Documents in the forms that people type give each answer back whole, under its own label."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bareme.exercises.importers.documents import has_a_solution, read_document
from bareme.exercises.importers.sketch import Unusable
from bareme.source_text.sections import answer_in_comments, may_hold_answer, sections
from bareme.source_text.sql.numbering import queries_in, sections_of

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=80)


def one_of(*texts):
    return st.sampled_from(texts)


def scraps(*pieces):
    """Any text, rich in the signs that a parser looks for."""
    return st.lists(one_of(*pieces, "\n", " ") | st.text(max_size=3), max_size=25).map("".join)


SQL_HEADINGS = one_of(
    "-- {}\n",
    "--{}.\n",
    "-- {} les titres\n",
    "-- Question {} : l'année (en 2 colonnes\n",
    "/* Q{} */ ",
    "/*\n * Requête n°{}\n * 2) l'année\n */\n",
    "# {}\n",
    "{}) ",
    "{}. Donner l'année du film\n",
    "Question {} :\n",
)
SQL_REMARKS = one_of("", "-- l'an 2000;\n", "-- 10% des films\n", "-- 2,5 fois\n", "/* ; ' */\n")
QUERIES = one_of(
    "SELECT a FROM t",
    "select 'a;b', '-- 2', \"3)\" from t",
    "SELECT a FROM t WHERE a IN (1,\n2)\nAND b = 'l''an'",
    "SELECT a\nFROM t\n\nUNION\nSELECT 2",
    "WITH u AS (\nSELECT 1\n)\nSELECT * FROM u",
    "INSERT INTO t VALUES\n(1, 'a'),\n(2, 'b')",
    "INSERT INTO t VALUES\n(1),\n(2)",
    "SELECT a FROM t WHERE a IN\n(2)\nORDER BY\n1",
    "UPDATE t SET a = a *\n2.5",
    "CREATE TABLE u (\n  a INT,\n  b VARCHAR(2)\n)",
)
SQL_ENDS = one_of(";\n", "\n", " ;\n\n", "; -- 2 rows\n", "\n\n")


@SEEDED
@given(
    one_of("", "-- TP 3, Ann Lee\n\n"),
    st.lists(st.tuples(SQL_HEADINGS, SQL_REMARKS, QUERIES, SQL_ENDS), min_size=1, max_size=4),
    st.booleans(),
)
def test_each_query_is_found_under_its_number(text, parts, are_labels_known):
    expected = {}
    for number, (heading, remark, query, end) in enumerate(parts, 1):
        text += heading.format(number) + (remark if heading.endswith("\n") else "") + query + end
        expected[str(number)] = [query]
    queries = queries_in(sections_of(text, list(expected) if are_labels_known else None))
    assert {label: [s.text for s in own] for label, own in queries.items()} == expected
    for own in queries.values():
        assert own[0].text.split("\n")[0] in text.split("\n")[own[0].line - 1]


@SEEDED
@given(scraps("-- ", "/*", "*/", "'", '"', "(", ")", ";", "1", "2.", "Q", "SELECT", "#"))
def test_any_sql_is_cut_without_losing_text(text):
    for labels in (None, ["1", "2"]):
        assert sum(len(section.text) for section in sections_of(text, labels)) == len(text)


HEADINGS = one_of("## {}\n", "## Question {} : le coût\n\n", "# Réponse n°{}\n", "### **Q{}**\n")
STARTS = one_of("**Question {}** ", "**Q{} :** ", "Q{}: ", "Question {}\n", "{}. ", "{}) ")
SENTENCES = one_of(
    "Linear.",
    "__init__ is called first.",
    "**Yes**, since 2.5 > 1.",
    "-1\n2.5 at most",
    "It halves.\n\nQuestion 2 is easier.",
    "```python\n# 2 cases\nQ1: int\n```",
    "```n // 2``` halves it.",
)
OUTLINES = one_of("1. Split.\n2. Merge.", "#### 1. Best case\nOne.\n#### 2. Worst case\nAll.")


@SEEDED
@given(
    one_of("", "# DM 2\n\nAnn Lee\n\n", "<!--\n## 1\nWrite below.\n-->\n"),
    st.tuples(HEADINGS, st.lists(SENTENCES | OUTLINES, min_size=2, max_size=4))
    | st.tuples(STARTS, st.lists(SENTENCES, min_size=2, max_size=4)),
    st.randoms(use_true_random=False),
)
def test_each_written_answer_is_found_under_its_label(text, form, random):
    start, answers = form
    expected = {str(number): answer for number, answer in enumerate(answers, 1)}
    for label in random.sample(list(expected), len(expected)):
        gap = "\n" if expected[label].startswith("```python") else ""
        text += f"{start.format(label)}{gap}{expected[label]}\n\n"
    assert sections(text, list(expected)) == expected


def test_questions_may_stand_under_the_headings_of_parts():
    text = "# Part 1\n## 1\nOne.\n## 2\nTwo.\n# Part 2\n"
    assert sections(text, ["1", "2"])["2"] == "Two."


@SEEDED
@given(scraps("#", "**", "```", "<!--", "-->", "Question ", "1", "2.", "Q", ":", "İ"))
def test_any_text_is_read_for_answers(text):
    labels = ["1", "2", "i"]
    assert sections(text, labels).keys() <= set(labels)
    may_hold_answer(text, "## 1\n", labels, "2")
    answer_in_comments(text, "", "2")


SOLUTIONS = one_of(
    "def f{}(n):\n    # Twice n\n    return 2 * n\n",
    "# The short way\ndef f{}(n):\n    return n\n",
    'def f{}(n):\n    print("Hello")\n',
    "def f{}(n):\n    raise ValueError(n)\n",
    "def f{}(n: tuple[int, ...]):\n    return sum(n)\n",
    'def f{}(n):\n    """\n    >>> 1 + 1\n    2\n    """\n\n    return n + 1\n',
)
BLANKS = one_of(None, "pass", "...", "return ___", "return …", "raise NotImplementedError('n')")
FENCES = one_of(("```python", "```"), ("```", "````"), ("~~~py", "~~~"), ("``` {.python}", "```"))
PLACES = one_of(
    ("### Solution\n\n{}", ""),
    ('??? success "Solution"\n\n{}', "    "),
    ("<details>\n<summary>Corrigé</summary>\n\n{}</details>\n", ""),
)
DECOYS = one_of("", "```n``` is a number.\n", "```\n4\n```\n", "```c\n# define N 2\n```\n")
EXERCISES = st.tuples(SOLUTIONS, BLANKS, FENCES, PLACES, DECOYS)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return tmp_path_factory.mktemp("pages") / "page.md"


@SEEDED
@given(st.lists(EXERCISES, min_size=1, max_size=3), one_of("\n", "\r\n"))
def test_a_page_is_split_into_solution_skeleton_and_statement(page, exercises, line_end):
    text, solutions, skeletons = "# TP\n", [], []
    for number, (solution, blank, (opener, closer), (place, margin), decoy) in enumerate(exercises):
        text += f"\n## Exercise {number}\n\n{decoy}Write function {number}.\n\n"
        if blank:
            skeletons.append(f"def f{number}(n):\n    {blank}\n")
            text += f"{opener}\n{skeletons[-1]}{closer}\n\n"
        solutions.append(solution.format(number))
        secret = f"{decoy}{opener}\n{solutions[-1]}{closer}\n\nThe trick.\n"
        text += place.format("".join(margin + line for line in secret.splitlines(True)))
    page.write_text(text, "utf-8", newline=line_end)
    document = read_document(page)
    assert has_a_solution(page)
    assert (document.code, document.skeleton) == ("\n\n".join(solutions), "\n\n".join(skeletons))
    assert all(f"Write function {number}." in document.prose for number in range(len(exercises)))
    assert "trick" not in document.prose
    assert document.prose.count("def ") == len(skeletons)


def test_a_solution_may_keep_an_abstract_method(page):
    shape = "class Shape:\n    def area(self):\n        raise NotImplementedError\n"
    skeleton = shape + "    def name(self):\n        pass\n"
    solution = skeleton.replace("pass", "return type(self).__name__")
    page.write_text(f"```python\n{solution}```\n\n```python\n{skeleton}```\n")
    document = read_document(page)
    assert (document.code, document.skeleton) == (solution, skeleton)


@SEEDED
@given(scraps("```", "~~~", "python", "def f():", "...", ">>> ", "## Solution", "# BEGIN SOLUTION"))
def test_any_page_is_read_or_refused_with_a_reason(page, text):
    page.write_text(text, "utf-8")
    has_a_solution(page)
    read_document(page, is_for_students=True)
    try:
        read_document(page)
    except Unusable as error:
        assert "END SOLUTION" in str(error)
