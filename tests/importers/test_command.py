"""`bareme import`, from a teacher's folder to marks."""

import zipfile

import pytest
from courses import bareme, grade, write

HALF = """# Renvoie la moitié de x.
def half(x): return x / 2
assert half(2) == 1
assert half(4) == 3"""
CORRECTION = '''
def double(x):
    """
    >>> double(2)
    4
    >>> double(0)
    0
    """
    return 2 * x

def quadruple(x):
    return double(double(x))

assert quadruple(3) == 12
'''


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    files = {
        "mine/correction.py": CORRECTION + f"open({str(folder / 'ran')!r}, 'w')",
        "mine/half.py": HALF,
        "mine/half - Copy.py": HALF,
        "mine/deep/broken.py": "def f(:",
        "mine/deep/damaged.ipynb": "{",
        "mine/wrong.py": "def f(): return 1\nassert f() == 2",
    }
    return folder, bareme("import", "mine", "absent.py", cwd=write(folder, files))


def test_students_read_the_language_that_the_teacher_wrote_in(imported):
    def read(name):
        return (imported[0] / name).read_text(encoding="utf-8")

    assert "# Écrivez votre code ici." in read("student_template/half/half.py")
    assert "Écrivez votre code dans `half.py`." in read("graders/half/statement.md")
    assert "# Write your code here." in read("student_template/double/double.py")


def test_a_folder_is_imported_and_the_rest_named(imported):
    folder, done = imported
    assert sorted(path.name for path in (folder / "graders").iterdir()) == ["double", "half"]
    assert done.returncode == 1, done.stderr
    for words in (
        "Questions: double (1), quadruple (1); 3 checks.",
        "left out: assert half(4) == 3 (expected 3, got 2.0)",
        "half - Copy.py is not imported: it is a copy of half.py",
        "broken.py is not imported: it has a syntax error",
        "damaged.ipynb is not imported: it is a damaged notebook",
        "wrong.py is not imported: its solution fails every example",
        "absent.py is not imported: there is no such file",
    ):
        assert words in done.stdout
    assert done.stdout.count("Sound") == 2
    assert not (folder / "ran").exists()


def test_a_zip_is_then_graded(imported):
    folder, _done = imported
    template = (folder / "student_template/double/double.py").read_text()
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        archive.writestr("ada.py", CORRECTION)
        archive.writestr("bob.py", CORRECTION.replace("2 * x", "x * x * (x > 0) + (x < 1)"))
        archive.writestr("eve.py", template)
    marks = grade(folder, "class.zip", "--exercise", "double")
    assert [report.score for report in marks.values()] == [2, 1.5, 0]


def test_an_exercise_is_replaced_only_when_asked(tmp_path):
    write(tmp_path, {"lab.py": CORRECTION, "course/graders/lab/notes.txt": "mine"})
    refused = bareme("import", "lab.py", "--course", "course", "--lang", "fr", cwd=tmp_path)
    assert (refused.returncode, "existe déjà" in refused.stdout) == (2, True)
    assert [path.name for path in tmp_path.glob("course/*/*/*")] == ["notes.txt"]
    forced = bareme("import", "lab.py", "--course", "course", "--force", cwd=tmp_path)
    assert forced.returncode == 0
    assert f"is now in {(tmp_path / 'course').resolve()}.\n" in forced.stdout
    assert not (tmp_path / "course/graders/lab/notes.txt").exists()
    inside = bareme("import", "reference/lab/lab.py", "--force", cwd=tmp_path / "course")
    assert inside.returncode == 2
    assert "2 * x" in (tmp_path / "course/reference/lab/lab.py").read_text()


TICKETS = """
class Ticket:
    sold = 0

    def __init__(self, price):
        assert price > 0
        Ticket.sold += 1

first, second = Ticket(5), Ticket(5)
try:
    assert Ticket.sold == 2
except:
    print("Try again")
try:
    Ticket(-1)
    assert False
except AssertionError:
    pass
"""


@pytest.mark.parametrize("owner", ["Ticket", "type(self)"])
def test_a_students_trials_cost_nothing_and_a_check_can_always_fail(tmp_path, owner):
    text = TICKETS.replace("Ticket.sold +=", f"{owner}.sold +=")
    files = {
        "tickets.py": text,
        "submissions/keeps-the-trials/tickets.py": text,
        "submissions/never-counts/tickets.py": text.replace("+= 1", "+= 0"),
        "submissions/never-refuses/tickets.py": text.replace("assert price > 0", ""),
    }
    done = bareme("import", "tickets.py", cwd=write(tmp_path, files))
    assert done.returncode == 0, done.stdout + done.stderr
    assert [marks.score for marks in grade(tmp_path).values()] == [1, 0.5, 0.5]


def test_a_link_to_the_solution_and_tests_under_a_private_heading_are_kept_from_students(tmp_path):
    address = "https://pythontutor.com/visualize.html#code=def%20half(n)%3A%0A%20return%20n%20/%202"
    code = f'def half(n):\n    """[Try it]({address})"""\n    return n / 2\nassert half(4) == 2\n'
    hidden = "\n# Tests cachés\nassert half(9182) == 4591"
    write(tmp_path, {"half.py": code + hidden})
    assert "A link is taken out of half/half.py" in bareme("import", "half.py", cwd=tmp_path).stdout
    statement = (tmp_path / "graders/half/statement.md").read_text()
    assert "Try it" in statement and "pythontutor" not in statement and "4591" not in statement
