"""A course with what a site must show, what it must hide, and what it cannot run."""

import json

import pytest
from courses import bareme

shares_the_site = pytest.mark.xdist_group("site")

SOLUTION = "def double(n):\n    total = n + n\n    return total if abs(len(str(total))) else None\n"
TEMPLATE = "def double(n):\n    ...\n"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
LESSON = """\
# Means
The mean is $\\frac{s}{n}$. <b>Never</b> empty!

![image.png](attachment:image.png)

## Question 1
Why not?
"""


def notebook(code, answer="*Write your answer here.*"):
    pasted = {"image.png": {"image/gif": PIXEL}}
    cells = [
        {"cell_type": "markdown", "source": LESSON, "attachments": pasted},
        {"cell_type": "markdown", "source": answer},
        {"cell_type": "code", "source": code},
    ]
    return json.dumps({"cells": cells})


SQUARE = """\
import turtle
def square(side):
    for _ in range(4):
        turtle.forward(side)
        turtle.left(90)
"""
MEAN = "def mean(marks):\n    return sum(marks) / len(marks)"
COURSE = {
    "reference/double/double.py": SOLUTION,
    "student_template/double/double.py": TEMPLATE,
    "student_template/double/why.md": "## 1\n",
    "student_template/double/tools.py": "HELP = '</script><b>'\n",
    "graders/double/statement.en.md": """
        # Twice
        <script>alert(1)</script>

        <b onclick="alert(2)">Bold</b> ![near](a%20picture.svg) ![far](https://pictures.invalid/a.png)
    """,
    "graders/double/statement.fr.md": "# Deux fois\n",
    "graders/double/a picture.svg": PICTURE,
    "graders/double/exercise.toml": """
        title = { en = "Twice", fr = "Deux fois" }
        files = ["double.py", "why.md"]
        [limits]
        cpu_seconds = 0.2
        wait_seconds = 0.5
        [questions.double]
        points = 4
        [questions.why]
        points = 1
        answer = { file = "why.md", label = "1" }
        rubric = "SECRET rubric"
        [checks.test_big]
        hidden = true
        hint = "SECRET hint"
    """,
    "graders/double/test_double.py": """
        import math
        from double import double

        def test_zero():
            assert double(0) == 0

        def test_one():
            assert double(1) == 2

        def test_two():
            assert double(2) == math.floor(4.5)

        def test_big():
            assert double("SECRET") == "SECRETSECRET"
    """,
    "reference/films/films.sql": """
        -- 1
        SELECT title FROM film WHERE year < 1980;
        -- 2
        INSERT INTO film VALUES ('Up', 2009);
        -- 3
        SELECT count(*) FROM film;
        -- 4
        CREATE TABLE seen (title TEXT);
        -- 5
        INSERT INTO seen VALUES ('Up');
    """,
    "student_template/films/base.sql": """
        CREATE TABLE film (title TEXT, year INTEGER);
        INSERT INTO film VALUES ('Alien', 1979), ('<b>Été</b>', NULL);
    """,
    "graders/films/exercise.toml": 'title = "Films"\nfiles = ["films.sql"]\n',
    "reference/lab/lab.ipynb": notebook(MEAN),
    "student_template/lab/lab.ipynb": notebook("def mean(marks):\n    ..."),
    "graders/lab/statement.md": LESSON + "\nWrite your code in `lab.ipynb`.\n",
    "graders/lab/exercise.toml": """
        title = "Means"
        files = ["lab.ipynb"]
        [questions.mean]
        points = 2
        [questions.why]
        points = 1
        answer = { file = "lab.ipynb", label = "1" }
        rubric = "No division by zero"
        [checks.test_mean]
        hidden = true
    """,
    "graders/lab/test_mean.py": """
        from lab import mean

        def test_mean():
            assert mean([3, 8]) == 5.5
    """,
    "reference/shapes/shapes.py": SQUARE,
    "student_template/shapes/shapes.py": "def square(side):\n    ...\n",
    "graders/shapes/exercise.toml": 'title = "Shapes"\nfiles = ["shapes.py"]\n',
    "graders/shapes/test_square.py": """
        from bareme import same_drawing
        from shapes import square

        def test_square():
            same_drawing(square, 50)
    """,
    "reference/hello/src/hello.py": "def greet(name):\n    return 'Hello, ' + name.title()\n",
    "student_template/hello/src/hello.py": "def greet(name):\n    ...\n",
    "graders/hello/exercise.toml": 'title = "Hello"\nfiles = ["src/hello.py"]\n',
    "graders/hello/test_hello.py": """
        import subprocess
        import sys
        from hypothesis import given, strategies
        from src.hello import greet

        def test_here():
            assert greet("ada") == "Hello, Ada"

        @given(strategies.integers(0, 99))
        def test_anybody(n):
            assert greet("a" * n)[-n:].lower() == "a" * n or n < 5

        def test_elsewhere():
            assert subprocess.run([sys.executable, "src/hello.py"]).returncode == 0

        def test_with_a_wheel():
            import tomli_w
            assert tomli_w.dumps({"a": greet("ada")}) == 'a = "Hello, Ada"\\n'

        def test_without_a_wheel():
            import psutil
            assert greet("ada") and psutil.__name__
    """,
}


def hand_out(course, site, *options, **environment):
    done = bareme("handout", site, "--web", "--course", course, *options, **environment)
    assert done.returncode == 0, done.stderr
    return done
