"""What the teacher gave is no evidence of copying, in whatever form it came."""

import html
import json
import re
from textwrap import indent

import pytest
from review.made_up_work import DISGUISED, ORIGINAL, exercise, notable, own_work, pairs_in

from bareme.classwork.review.similar.traits import given_names
from bareme.model.definition import CheckSpec, Definition
from bareme.model.exercise import Exercise, ExerciseNotebook

CODE = """\
def merge(left, right):
    merged = []
    i, j = 0, 0
    while i < len(left) and j < len(right):
        if left[i][1] <= right[j][1]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]

def digits(number, base):
    found = ""
    while number >= base:
        number, rest = divmod(number, base)
        found = "0123456789abcdef"[rest] + found
    return str(number) + found.upper()
"""
STUBS = re.sub(r"(?m)(^    .*\n)+", "    ...\n", CODE)
RENAMED = re.sub(r"\b(left|right|merged|i|j|number|found|rest)\b", r"my_\1", CODE)
NUMBERED = "".join(f"{n:2} {line}\n" for n, line in enumerate(CODE.split("\n"), 1))
NOTEBOOK = json.dumps({"cells": [{"cell_type": "markdown", "source": f"```\n{CODE}```"}]})


def bodies(pattern):
    return re.sub(r"(?m)^(    )( *)(.+)", pattern, CODE)


def template(text):
    return {"template": {"work.py": text}}


WAYS = {
    "comments": template(indent(CODE, "# ")),
    "at the margin": template(bodies(r"##\1\2\3")),
    "at each line's depth": template(bodies(r"\1\2#\3")),
    "with no indentation": template(bodies(r"#~ \3")),
    "with remarks": template(bodies(r"\1# Then, it's:\n\1# \2\3  # don't change")),
    "with blanks": template(indent(re.sub(r"<=|divmod|i \+= 1|\[j:\]|>= base", "...", CODE), "#")),
    "string": template(f"'''\n{CODE}'''\n"),
    "doctest": template(f'"""\n{indent(CODE, "... ").replace("... def", ">>> def")}"""\n'),
    "statement": {"grader": {"statement.md": f"1. Use:\n\n{indent(CODE, '   > ')}"}},
    "page": {"grader": {"statement.html": f"<pre>{html.escape(CODE).replace('if', '<b>if</b>')}"}},
    "numbered": {"grader": {"statement.txt": NUMBERED}},
    "support file": {"template": {"work.py": STUBS, "lesson.txt": CODE}},
    "support module": {"template": {"work.py": STUBS, "tools.py": indent(CODE, "#")}},
    "support notebook": {"template": {"work.py": STUBS, "lesson.ipynb": NOTEBOOK}},
    "notebook": {
        "notebooks": {"work.py": ExerciseNotebook("work.ipynb", True, NOTEBOOK.encode(), "")}
    },
    "hint": {"checks": {"test_*": CheckSpec(hint={"fr": CODE})}},
    "tests": {"grader": {"test_work.py": CODE}},
}


@pytest.mark.parametrize("way", WAYS)
def test_two_who_use_the_teachers_code_share_nothing(way):
    [pair] = pairs_in(exercise(**WAYS[way]), {"a": CODE, "b": CODE})
    assert (pair.score, pair.evidence, pair.parts) == (0, [], [])


@pytest.mark.parametrize("way", ["comments", "with remarks", "statement"])
def test_nor_do_they_with_names_of_their_own(way):
    [pair] = pairs_in(exercise(**WAYS[way]), {"a": RENAMED, "b": RENAMED})
    assert pair.score == 0


def test_nor_with_names_of_their_own_and_blanks_to_fill():
    blanks = re.sub(r"(?m)(return|\+=|merged =|found =) ?.{1,12}$", r"\1 ...", CODE)
    [pair] = pairs_in(exercise(**template(indent(blanks, "# "))), dict.fromkeys("ab", RENAMED))
    assert pair.score < 0.15


def test_given_code_is_known_through_the_disguises_that_a_copy_is():
    [pair] = pairs_in(exercise(**template(indent(ORIGINAL, "# "))), dict.fromkeys("ab", DISGUISED))
    assert not pair.notable
    assert "code" not in [evidence.kind for evidence in pair.evidence]


def test_a_real_copy_comes_first_even_in_the_midst_of_given_code():
    students = {"a": CODE, "b": CODE, "c": CODE + ORIGINAL, "d": DISGUISED + CODE}
    found = pairs_in(exercise(**WAYS["comments"]), students | {"e": own_work(1)})
    assert notable(found) == [("c", "d")]
    assert all(part.spans[0].first > CODE.count("\n") for part in found[0].parts)


def test_lines_from_the_statement_count_for_nothing_in_a_function_of_ones_own():
    lines = "big = [x * x - 1 for x in t[1::2] if x % 7 in (2, 5)]\nlow = min(big[:-1] or [0]) // 3"
    statement = "Use `{}`, then `{}`.".format(*lines.split("\n"))
    given = exercise({"work.py": "def f(t): ..."}, {"statement.md": statement})
    start = "def f(t):\n" + indent(lines, "    ") + "\n"
    students = {
        "a": start + "    print(t[0] + 1)\n    return low",
        "b": start + "    t.sort(key=abs)\n    yield low",
    }
    [pair] = pairs_in(given, students)
    assert pair.score == 0


def test_given_code_that_students_comment_out_is_no_shared_comment():
    [pair] = pairs_in(exercise(**template(CODE)), dict.fromkeys("ab", indent(CODE, "# ")))
    assert pair.score == 0


def test_a_mistake_in_the_teachers_code_is_not_the_students():
    students, wrong = dict.fromkeys("ab", CODE), dict.fromkeys("ab", "[7, 7]")
    [pair] = pairs_in(exercise(**WAYS["comments"]), students, wrong_values=wrong)
    assert pair.score == 0


def test_what_students_put_in_the_blanks_of_the_template_is_their_own():
    blanks = re.sub(r"(?m)(if|while|return) .*?(:?)$", r"\1 ...\2", CODE)
    given = exercise(template={"work.py": blanks}, grader={"statement.md": blanks})
    [pair] = pairs_in(given, dict.fromkeys("ab", CODE))
    assert pair.notable


@pytest.mark.parametrize("text", ["\0", "def f(a, # b:", "#" * 9999, "def f():\n" + " $\n" * 99])
def test_no_given_text_stops_the_review(text):
    given = exercise(template=dict.fromkeys(["work.py", "a.ipynb", "a.html"], text))
    assert notable(pairs_in(given, {"a": ORIGINAL, "b": DISGUISED})) == [("a", "b")]


def test_the_names_of_a_template_saved_with_a_byte_order_mark_are_the_teachers():
    template = {"work.py": "def moyenne(notes): ...".encode("utf-8-sig")}
    exercise = Exercise("ex", Definition("Example", ["work.py"]), {}, {}, template)
    assert "moyenne" in given_names(exercise)
