"""A course with what a site must show, what it must hide, and what it cannot run."""

from courses import bareme

SOLUTION = "def double(n):\n    total = n + n\n    return total if abs(len(str(total))) else None\n"
TEMPLATE = "def double(n):\n    ...\n"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
COURSE = {
    "reference/double/double.py": SOLUTION,
    "student_template/double/double.py": TEMPLATE,
    "student_template/double/why.md": "## 1\n",
    "student_template/double/tools.py": "HELP = '</script><b>'\n",
    "graders/double/statement.en.md": """
        # Twice
        <script>alert(1)</script> ![near](a%20picture.svg) ![far](https://pictures.invalid/a.png)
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
    "reference/films/films.sql": "-- 1\nSELECT title FROM film WHERE year < 1980;",
    "student_template/films/base.sql": """
        CREATE TABLE film (title TEXT, year INTEGER);
        INSERT INTO film VALUES ('Alien', 1979), ('<b>Été</b>', NULL);
    """,
    "graders/films/exercise.toml": 'title = "Films"\nfiles = ["films.sql"]\n',
    "reference/hello/src/hello.py": "def greet(name):\n    return 'Hello, ' + name.title()\n",
    "student_template/hello/src/hello.py": "def greet(name):\n    ...\n",
    "graders/hello/exercise.toml": 'title = "Hello"\nfiles = ["src/hello.py"]\n',
    "graders/hello/test_hello.py": """
        import subprocess
        import sys
        from src.hello import greet

        def test_here():
            assert greet("ada") == "Hello, Ada"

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
