from textwrap import dedent

import pytest

from bareme.exercises.deriving.question import Deriver
from bareme.grading.engine.preparing.stages import prepare
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Exercise


@pytest.fixture
def deriver():
    """For a question about `name`. Its one test is made of the `examples`."""

    def deriver(reference, name="f", examples="", statement=""):
        questions = {"q": QuestionSpec(points=1, defines=[f"work.{name}"], tests=["test_own.py"])}
        grader = {"statement.md": dedent(statement).encode()}
        if examples:
            body = "".join(f"    {line}\n" for line in dedent(examples).strip().split("\n"))
            grader["test_own.py"] = f"from work import *\ndef test_own(capsys):\n{body}".encode()
        definition = Definition("Example", ["work.py"], questions=questions)
        files = {"work.py": dedent(reference).encode()}
        return Deriver(prepare(Exercise("ex", definition, grader, files, {})))

    return deriver
