import pytest

from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.source.leaks import refuse_leaks
from bareme.support.errors import UserError

GIVEN = "def show(values):\n    print(', '.join(str(value) for value in sorted(values) if value))\n"
BODY = """
    total = 0
    for value in values:
        if value % 2 == 0:
            total += value * value
    return total
"""
SOLUTION = f"def even_squares(values):{BODY}"
TINY = "def add(a, b):\n    return a + b\n"
TEMPLATE = GIVEN + "def even_squares(values): ...\ndef add(a, b): ...\n"
ANSWER = "Insertion sort, because only the newest element can be out of place."


def exercise(template=TEMPLATE):
    reference = {"sums.py": (GIVEN + SOLUTION + TINY).encode(), "sums.md": ANSWER.encode()}
    definition = Definition("Sums", ["sums.py", "sums.md"])
    return Exercise("sums", definition, {}, reference, {"sums.py": template.encode()})


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("graders/sums/oracle.py", SOLUTION.encode()),
        ("graders/sums/oracle.py", TINY.encode()),
        ("sums/tools.py", SOLUTION.replace("value", "x").replace("even_squares", "f").encode()),
        ("other/other.py", SOLUTION.encode()),
        ("sums/statement.md", f"Like this:\n\n```\n{BODY}```\n".encode("utf-16")),
        ("sums/notes.txt", ANSWER.replace(", ", ",\r\n").encode()),
        ("sums/sums.py", "".join(f"# {line}\n" for line in SOLUTION.split("\n")).encode()),
    ],
)
def test_a_copy_of_the_solution_is_refused(path, data):
    with pytest.raises(UserError, match=f"{path} would give away reference/sums/sums"):
        refuse_leaks(exercise(), {path: data})


def test_a_template_that_is_the_reference_is_refused():
    with pytest.raises(UserError, match="student_template/sums is the same as the reference"):
        refuse_leaks(exercise(f"# To do\n{GIVEN}{SOLUTION}{TINY}"), {})


def test_given_code_and_commonplaces_are_not_leaks():
    kit = {
        "sums/sums.py": TEMPLATE.encode(),
        "graders/sums/helpers.py": f"{GIVEN}def join(x, y):\n    return x + y\n".encode(),
        "sums/statement.md": b"Start with `total = 0`, and end with `return total`.",
        "other/other.py": TINY.encode(),
    }
    assert refuse_leaks(exercise(), kit) is None
