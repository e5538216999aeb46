"""Which answers are typed at a correction, and what is made of the lines that it prints."""

import re
from textwrap import dedent

import pytest

from bareme.exercises.deriving.dialogues.checks import derived_from
from bareme.exercises.deriving.dialogues.question import dialogues_of
from bareme.grading.engine.preparing.reading import as_written
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.support.errors import UserError


def dialogues(code, statement="", function=""):
    spec = QuestionSpec(defines=[f"w.{function}"]) if function else QuestionSpec(program="w.py")
    definition = Definition("Example", ["w.py"], questions={"q": spec})
    grader, reference = (
        {"statement.md": dedent(statement).encode()},
        {"w.py": dedent(code).encode()},
    )
    return dialogues_of(as_written(Exercise("ex", definition, grader, reference, {})), "q")


def typed_by_kind(code):
    """The answers of each dialogue are joined by `|`."""
    found = {}
    for case in dialogues(code).cases():
        answers = re.findall(r"\((?:'[^']*'), '([^']*)'\)", case.text)
        found.setdefault(case.kind, []).append("|".join(answers))
    return found


UNTIL_ZERO = """
    total = 0
    while True:
        n = int(input("Number: "))
        if n == 0:
            break
        total += n
    print("Sum:", total)
"""
LEAP = "y = int(input('Year: '))\nprint(y % 4 == 0 and y % 100 != 0 or y % 400 == 0)"
ASKS_AGAIN = """
    while True:
        try:
            n = int(input("n? "))
            break
        except:
            print("Not a number")
    print(n * n)
    input("Press Enter")
"""
CALCULATOR = """
    a, op, b = input().split()
    if op == "+":
        print(int(a) + int(b))
    elif op == "*":
        print(int(a) * int(b))
"""


@pytest.mark.parametrize(
    ("code", "kind", "patterns"),
    [
        ("LIMIT = 9 * 2\nprint(int(input()) >= LIMIT)", "usual", ["17", "18", "19"]),
        ("print((int(input()) - 32) * 5 / 9 < 100)", "usual", ["211", "212"]),
        ("print(len(input('Word: ')) > 14)", "usual", [r"\w{14}", r"\w{15}"]),
        (LEAP, "usual", ["1?[1379]00", "(16|20)00"]),
        ("print(float(input()) * 2)", "decimals", [r"\d+\.\d+"]),
        ("print(max(map(int, input().split())))", "negative", [r"-\d+( -\d+)+"]),
        (UNTIL_ZERO, "usual", [r"[1-9]\d*\|0", r"([1-9]\d*\|){3,}0"]),
        (UNTIL_ZERO, "empty", ["0"]),
        ("p = input()\nwhile input() != p:\n    print('No')", "usual", [r"(\w+)\|\w+\|\1"]),
        ("while input().lower() != 'stop':\n    print('ok')", "usual", [r"\w+\|stop"]),
        (ASKS_AGAIN, "usual", [r"\d+"]),
        (ASKS_AGAIN, "empty", [r"\|\d+"]),
        (CALCULATOR, "usual", [r"\d+ \+ \d+", r"\d+ \* \d+"]),
    ],
)
def test_the_answers_come_from_conversions_bounds_and_endings(code, kind, patterns):
    typed = typed_by_kind(code)[kind]
    assert not [p for p in patterns if not any(re.fullmatch(p, answers) for answers in typed)]


@pytest.mark.parametrize(
    ("code", "pattern"),
    [
        (UNTIL_ZERO, r"([1-9]\d*\|)+0"),
        (CALCULATOR, r"[1-9]\d* [+*] [1-9]\d*"),
        ("print(int(input('A mark (0-20): ')) > 25)", r"[1-9]|1\d|20"),
        ("print(input('Year of birth? '))", r"\d+"),
    ],
)
def test_usual_answers_are_those_that_any_statement_allows(code, pattern):
    assert all(re.fullmatch(pattern, answers) for answers in typed_by_kind(code)["usual"])


PIN = """
    print("Bank, version 2")
    print("Your code?")
    code = input()
    while code != "4321":
        print("Wrong")
        print("Your code?")
        code = input()
    print("Welcome")
"""


@pytest.mark.parametrize(
    ("code", "typed", "steps"),
    [
        (
            PIN,
            "1111\n4321",
            r"('Bank, version 2\nYour code?\n', '1111'), 'Wrong', "
            r"('Your code?\n', '4321'), 'Welcome'",
        ),
        (
            "a = int(input())\nprint('Double is', 2 * a)\nprint(a + int(input()))",
            "3\n4",
            "('', '3'), 'Double is {{6}}', ('', '4'), '{{7}}'",
        ),
        (
            "w = input()\nprint(w, 'in 2021 is', w[::-1])\nprint('-' * len(w))\nprint('==')",
            "bus",
            "('', 'bus'), 'bus in 2021 is {{sub}}', '{{---}}', '=='",
        ),
        ("print(int(input()) > 2)", "3", "('', '3'), 'True'"),
        ("print('Hello', input())", "Zoe", "('', 'Zoe'), 'Hello {{Zoe}}'"),
    ],
)
def test_prompts_and_values_are_told_from_the_other_words(code, typed, steps):
    check = " ".join(dialogues(code).check_for(typed).split()).replace("( ", "(")
    assert check.replace(", )", ")") == f"same_dialogue('w.py', {steps})"


@pytest.mark.parametrize(
    ("typed", "cause"), [("3\n4", "asks for more"), ("0\n4", "ends before"), ("x", "ValueError")]
)
def test_a_teachers_answers_must_make_a_whole_dialogue(typed, cause):
    with pytest.raises(UserError, match=cause):
        dialogues(UNTIL_ZERO).check_for(typed)


AREA = "a = int(input('Width? '))\nb = int(input('Height? '))\nprint('Area:', a * b)"


@pytest.mark.parametrize(
    "example",
    [
        "```\n$ python w.py\nWidth? 4\nHeight? 5\nArea: 20\n```",
        "For example:\n\n    width ? 4\n    height ? 5\n    area : 20",
        "<sample-output>\n\nWidth? **4**\nHeight? **5**\nArea: 20\n\n</sample-output>",
        "<pre>Width? <kbd>4</kbd>\nHeight? <kbd>5</kbd>\nArea: 20</pre>",
        "Largeur : 4\nHauteur : 5\nArea: 20",
        "**Entrée :**\n```\n4\n5\n```\n**Sortie :**\n```\nArea: 20\n```",
    ],
)
def test_a_statements_example_is_read_however_it_is_laid_out(example):
    found = dialogues(AREA, f"# Area\n\nAsk for 2 sides, and print the area.\n\n{example}").examples
    assert ([each.answers for each in found.dialogues], found.failed) == ([("4", "5")], [])


def test_an_example_that_the_correction_fails_is_named():
    found = dialogues(AREA, "Width? 4\nHeight? 5\nArea: 9").examples
    assert (found.dialogues, found.failed) == ([], ["Width? 4 ⏎ Height? 5 ⏎ Area: 9"])


def test_a_function_is_called_as_its_example_does_and_its_result_is_checked():
    code = '''
        def ask(prompt, highest):
            """
            >>> ask('Day? ', 31)
            Day? 45
            Day? 12
            12
            """
            while (n := int(input(prompt))) > highest:
                pass
            return n
    '''
    texts = [case.text for case in dialogues(code, function="ask").cases()]
    assert "assert same_dialogue(lambda: ask('Day? ', 31), ('Day? ', '31')) == 31" in texts


@pytest.mark.parametrize(
    ("code", "statement", "doubted"),
    [
        ("print('Hello', input())", "Greet the user.", []),
        ("print(input('Word: ').upper())", "", ["case"]),
        ("print(*input('Word: '))", "", ["spacing"]),
        ("n = int(input())\nfor i in range(n):\n    print(' ' * i + '*')", "", ["spacing"]),
        ("print(f'{int(input()):08b}')", "", ["numbers"]),
        ("print(f'{int(input()) / 4:.2f}')", "Afficher avec deux décimales.", ["numbers"]),
    ],
)
def test_a_leniency_is_asked_about_when_the_exercise_is_about_it(code, statement, doubted):
    assert derived_from(dialogues(code, statement), "q", 0, "w").doubted == doubted


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True:\n    print(int(input()))", "bring it to an end"),
        ("n = int(input())\nprint(m)", "NameError"),
        (
            "import zlib\nif zlib.crc32(input().encode()) == 7:\n    print('!')\nprint(1)",
            "print('!')",
        ),
    ],
)
def test_what_no_dialogue_checks_is_named(code, cause):
    assert cause in derived_from(dialogues(code), "q", 0, "w").remarks[0]


def test_a_menu_is_kept_in_the_prompt_and_is_not_said_to_go_unchecked():
    code = "print('Shop\\n1. Buy\\n2. Sell')\nprint('in' if input('Choice: ') == '1' else 'out')"
    found = dialogues(code)
    assert r"('Shop\n1. Buy\n2. Sell\nChoice: ', '1')" in found.check_for("1")
    assert found.writer.announcements() == ["Shop"]
