"""How a program's dialogue is compared with the expected one, and what the rulings make of it."""

import json
import re
from textwrap import dedent

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bareme.check_runtime import current
from bareme.check_runtime.dialogues.checking import same_dialogue
from bareme.check_runtime.dialogues.prompts import PromptResults
from bareme.check_runtime.dialogues.terminal import Turn
from bareme.grading.engine.variants import Rulings, Vocabulary
from bareme.model.definition import Definition
from bareme.protocol.ending import Ending
from bareme.protocol.stop import Stop

AGE = ("Age? ", "18"), "adult"
SUM = ("a? ", "3"), ("b? ", "4"), "3 + 4 = {{7}}"
ELDER = ("Name? ", "Ali"), ("Name? ", "Zoe"), "The elder is {{Zoe}}"
PIN = ("PIN: ", "1"), "Wrong", ("PIN: ", "2"), "Wrong", ("PIN: ", "42"), "Done in {{3}} tries"
MEAN = ("n? ", "10"), "Sum: {{10}}", "Mean: {{3.3333333333333335}}"
COUNT = ("n? ", "3"), "1", "2", "3"
HINT = ("Guess: ", "9"), ("Too {{high}}! Again: ", "5"), "Found"
TOTAL = ("Price? ", "8"), ("Total {{16}}. Price? ", "0"), "Bye"
CHOICES = "== Shop ==\n1. Add an item\n2. Remove an item\n3. Show the list\n0. Quit\nChoice: "
MENU = (CHOICES, "1"), (CHOICES, "0"), "Bye"
RETRY = ("Mark? ", "25"), ("Error, again: ", "30"), ("Error, again: ", "12"), "Bye"
OUTCOMES = Vocabulary(
    frozenset({"adult", "minor", "wrong", "bye"}), frozenset({"adult", "minor", "wrong"})
)


class Check(current.RunningCheck):
    comparison_shown = ""

    def show_comparison(self, comparison):
        self.comparison_shown = comparison()

    def halt(self, stop):
        return stop

    def end_process(self, cause):
        pytest.fail(cause)


def outcome(steps, code, **rulings):
    """ "pass", the message of a failure, or the names that the teacher is asked about."""
    current.check = check = Check({})
    try:
        same_dialogue(lambda: exec(dedent(code), {}), *steps)
    except AssertionError as failure:
        return f"fail: {failure}"
    finally:
        current.check, outcome.shown = None, check.comparison_shown
    definition = Definition("", ["w.py"], variants={"q": rulings})
    ending = Ending(variants=tuple(check.variants.values()))
    ending = Rulings(definition, "q", OUTCOMES).applied_to(ending)
    if ending.failure:
        return f"fail: {ending.failure.teachers_words}"
    return [variant.names[0] for variant in ending.variants] or "pass"


def pin(wrong="print('Wrong')", ask="input('Code: ')", end="print('Done in', n, 'tries')"):
    return f"n = 1\nwhile {ask} != '42':\n    {wrong}\n    n += 1\n{end}"


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        (AGE, "input('How old are you, from 1 to 99? '); print('adult')"),
        (AGE, "print('Your age?', end=' '); input(); print('adult')"),
        (AGE, "print('Welcome!\\n=====\\nType your age'); input('> '); print('  ADULT ')"),
        (AGE, "import sys; sys.stdin.readline(); sys.stdout.write('\\x1b[1madult\\x1b[0m')"),
        ((("? ", "a"), "Élève reçu"), "input(); print('eleve  rec\\u0327u')"),
        (SUM, "input(); print('Second number, please'); input(); print('3+4=7.0')"),
        (("2.5 and 1000000 and 0.3",), "print('2,50 and 1 000 000 and', 0.1 + 0.2)"),
        (("[1, 2, -3]",), "print('[1,2,-3]')"),
        (("l'aire vaut 1e-05",), "print('l’aire vaut 0.00001')"),
        (PIN, pin()),
        (PIN, pin(ask="(print('Enter your code'), input())[1]")),
        (PIN, pin(ask="input(f'Try number {n}: ')")),
        # The correction answers as it goes, and the student at the end.
        ((("?", "1"), "one", ("?", "2"), "two"), "input(); input(); print('one\\n\\ntwo')"),
        ((("", "4"), ("", "5"), ("", None), "9"), "import sys; print(sum(map(int, sys.stdin)))"),
        (SUM, "a, b = map(int, open(0)); print(a, '+', b, '=', a + b)"),
        (SUM, "import sys; print('3 + 4 =', sum(map(int, sys.stdin.read().split())))"),
        (SUM, "import sys; print('3 + 4 =', sum(map(int, sys.stdin.buffer)))"),
        (AGE, "import sys; sys.stdin.read(1) + sys.stdin.read(2) == '18\\n' and print('adult')"),
        (AGE, "import os; os.read(0, 99) == b'18\\n' and os.write(1, b'adult')"),
        (AGE, "import sys; input(); print('ad', end=''); sys.stdout.buffer.write(b'ult')"),
        (["Hi"], "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('Hi')"),
        (AGE, "with open('/dev/stdin', 'rb') as f, open(1, 'w') as g: f.read(); g.write('adult')"),
        (HINT, "input(); print('Too high.'); input('Again? '); print('Found')"),
    ],
)
def test_prompts_spacing_case_accents_and_spelling_do_not_count(steps, code):
    assert outcome(steps, code) == "pass"


@pytest.mark.parametrize(
    ("steps", "code", "names"),
    [
        (AGE, "input(); print('You are an adult.')", ["adult → you are an adult"]),
        (AGE, "input(); print('adult!')", ["punctuation"]),
        (AGE, "input(); print('adult\\nSee you')", ["∅ → see you"]),
        ((*AGE, "Bye"), "input(); print('adult')", ["bye → ∅"]),
        (("Minutes:", "{{525600}}"), "print(525600)", ["minutes → ∅"]),
        (SUM, "input(); input(); print(7)", ["… + … = □ → □"]),
        (SUM, "input(); print(3); input(); print('3 + 4 = 7')", ["∅? → …"]),
        (SUM, "input(); print('3 + 4 = 7')", ["fewer questions"]),
        (
            ELDER,
            "input(); input(); print('Zoe is older than Ali')",
            ["the elder is □ → □ is older than …"],
        ),
        (
            ELDER,
            "input(); input(); print('Ali is older than Zoe')",
            ["the elder is □ → … is older than □"],
        ),
        (PIN, pin(wrong="print('Nope')"), ["wrong → nope"]),
        (PIN, pin("pass", "input('No. Again: ' if n > 1 else 'PIN: ')"), ["wrong → no again"]),
        (MEAN, "input(); print('Sum: 10\\nMean: 3.33')", ["rounding"]),
        (MEAN, "input(); print('Sum: 10 Mean:', 10 / 3)", ["line breaks"]),
        (MEAN, "input(); print('Mean:', 10 / 3); print('Sum: 10')", ["line order"]),
        (
            MEAN,
            "input(); print('Total 10, so', 10 / 3, 'each')",
            ["sum □ mean □ → total □ so □ each"],
        ),
        (MEAN, "input(); print(10 / 3, 'each, from 10')", ["sum □ mean □ → □2 each from □1"]),
        (COUNT, "input(); print([1, 2, 3])", ["□ → [ □ ]"]),
        (("{{###}}", "{{###}}"), "print('### ###')", ["line breaks"]),
        (AGE, "for line in open(0): print('adult')", ["end of input"]),
        (HINT, "input(); input('Too low! '); print('Found')", ["too high again → too low"]),
        (HINT, "input(); input(); print('Found')", ["too high again → ∅"]),
        (TOTAL, "input(); input('16 so far: '); print('Bye')", ["total □ price → □ so far"]),
        (TOTAL, "input(); input('15 so far: '); print('Bye')", ["total … price → … so far"]),
    ],
)
def test_the_right_values_in_another_form_wait_for_a_ruling(steps, code, names):
    assert outcome(steps, code) == names
    assert outcome(steps, code, **dict.fromkeys(names, "accepted")) == "pass"
    assert outcome(steps, code, **{names[0]: "refused"}).startswith("fail")


@pytest.mark.parametrize(
    ("steps", "code", "told"),
    [
        (AGE, "input(); print('minor')", "prints “minor” in place of “adult”"),
        (AGE, "input(); print('adult\\nminor')", "prints “minor”, which is not expected"),
        (AGE, "print('minor\\nadult'); input()", "prints “minor”, which is not expected"),
        (AGE, "input()", "should print “adult”"),
        (AGE, "print('adult')", "asks nothing"),
        (AGE, "input(); print('adult'); x = input('Again? ')", "asks once too often"),
        (SUM, "input(); input(); print('3 + 4 = 8')", "“3 + 4 = 8” in place of “3 + 4 = 7”"),
        (SUM, "input(); input(); print('4 + 3 = 7')", "in place of"),
        (SUM, "input(); input(); print('The sum is -7')", "in place of"),
        (SUM, "input(); input(); print('The sum is 17')", "in place of"),
        (ELDER, "input(); input(); print('The elder is Ali')", "in place of"),
        (MEAN, "input(); print('Sum: 10\\nMean: 3')", "in place of"),
        (MEAN, "input(); print('Sum:', 10 / 3); print('Mean: 10')", "in place of"),
        (COUNT, "input(); print(1); print(2)", "should print “3”"),
        (COUNT, "input(); print(*range(4), sep='\\n')", "prints “0”, which is not expected"),
        (COUNT, "input(); print(3); print(2); print(1)", "Your program"),
        (COUNT, "input(); print(123)", "in place of"),
        (("Roses", "are red"), "print('Roses')", "should print “are red”"),
        (("{{####}}",), "print('###')", "in place of"),
        (PIN, pin(wrong="pass"), "should print “Wrong”"),
        (PIN, pin(wrong="print('Wrong\\nWrong')"), "“Wrong”, which is not expected"),
        (PIN, pin(wrong="break"), "ends after 1 question, and 3 answers"),
        (PIN, "while True: int(input()); print('Wrong')", "asks once too often"),
        (PIN, "while True:\n try: int(input())\n except: print('Again')", "asks once too often"),
    ],
)
def test_other_values_fail_and_the_student_is_told_why(steps, code, told):
    assert outcome(steps, code).startswith("fail")
    assert told in outcome(steps, code)


@pytest.mark.parametrize(
    ("leniency", "printed"),
    [("case", "été 2"), ("accents", "Ete 2"), ("spacing", "Été  2"), ("numbers", "Été 2.0")],
)
def test_the_teacher_may_take_back_each_leniency_alone(leniency, printed):
    others = dict.fromkeys({"case", "accents", "spacing", "numbers"} - {leniency}, "refused")
    assert outcome(["Été 2"], f"print({printed!r})", **others) == "pass"
    assert outcome(["Été 2"], f"print({printed!r})", **{leniency: "asked"}) == [leniency]
    assert outcome(["Été 2"], f"print({printed!r})", **{leniency: "refused"}).startswith("fail")


@pytest.mark.parametrize(
    ("steps", "code", "expected"),
    [
        (MENU, "input('Choice: '); input('Choice: ')", ["menu"]),
        (MENU, "input('Which item, from 0 to 3? '); input()", ["menu"]),
        (MENU, "print('1. Add\\n0. Quit'); input(); input()", ["menu"]),
        (MENU, "print('1) Ajouter\\n2) Oter\\n3) Voir\\n0) Fin'); input(); input()", "pass"),
        (MENU, "input('Add, remove, show or quit? '); input()", "pass"),
        (MENU, "input('0/1/2/3? '); input()", "pass"),
        (RETRY, "for _ in range(3): input('Your mark: ')", "pass"),
    ],
)
def test_a_menu_may_be_reworded_and_waits_if_left_out(steps, code, expected):
    code += "\nprint('Bye')"
    assert outcome(steps, code) == expected
    assert outcome(steps, code, menu="accepted") == "pass"


@pytest.mark.parametrize(
    ("prompt", "typed", "expected"),
    [
        ("[A] Add\n[Q] Quit\n> ", "q", ["menu"]),
        ("Tapez 1 pour jouer\nTapez 2 pour sortir\n", "2", ["menu"]),
        ("1 Play\n2 Leave\n", "1", ["menu"]),
        ("+ : sum\n* : product\n", "*", ["menu"]),
        ("Note invalide ! Encore : ", "1", "pass"),
        ("Bank, version 2\nAll rights reserved\nYour code? ", "2", "pass"),
        ("*********\n* Hello *\n* and welcome *\n*********\nName? ", "Zoe", "pass"),
        ("1 for yes, 2 for no: ", "1", "pass"),
        ("Next number: ", "1", "pass"),
    ],
)
def test_only_a_menu_must_be_shown_of_a_prompt(prompt, typed, expected):
    steps = ("First? ", "5"), (prompt, typed), "Bye"
    assert outcome(steps, "input(); input(); print('Bye')") == expected


def test_an_accepted_wording_does_not_hide_an_extra_result_among_the_prompts():
    code = pin(wrong="print('Nope\\nNope')")
    assert outcome(PIN, code, **{"wrong → nope": "accepted"}) == ["∅? → nope"]


def test_equal_values_do_not_make_another_wording():
    accepted = {"… + … = □ → … plus … makes □": "accepted"}
    zero = ("a? ", "3"), ("b? ", "0"), "3 + 0 = {{3}}"
    assert outcome(zero, "input(); input(); print('3 plus 0 makes 3')", **accepted) == "pass"


@pytest.mark.parametrize(
    ("dialogues", "marked"),
    [
        (["Guess?|Too high?|Too low?|Too low?", "Guess?|Too low?|Too high?"], {"high", "low"}),
        (["Total 0?|Total 16?", "Total 0?|Total 9?|Total 30?"], {"16", "9"}),
        (["Age?|Name?", "Age?|Error?|Error?|Name?"], set()),
        (["Count?|Mark 1?|Mark 2?|Error?|Mark 3?", "Count?|Mark 1?|Error?|Mark 2?"], set()),
        (["Menu?|Radius?|Menu?|Side?|Menu?|Menu?"], set()),
    ],
)
def test_a_result_in_a_prompt_is_what_the_answers_change(dialogues, marked):
    """Prompts that only differ by a number come from one place in the code."""
    prompts = [dialogue.split("|") for dialogue in dialogues]
    tried = [
        ([Turn((), prompt, "x") for prompt in each], [re.sub(r"\d", "", p) for p in each])
        for each in prompts
    ]
    results = PromptResults(tried)
    written = [results.marked_prompt(*each, n) for each in tried for n in range(len(each[0]))]
    assert set(re.findall(r"\{\{(.*?)\}\}", " ".join(written))) == marked


def test_only_the_lines_that_some_dialogues_lack_are_outcomes():
    vocabulary = Vocabulary.of(map(json.dumps, (["adult", "bye"], ["minor", "bye"])))
    assert vocabulary.outcomes == {"adult", "minor"}


def test_the_two_dialogues_are_shown_side_by_side():
    outcome(PIN, pin(end="print('Done in', n + 1, 'tries')"))
    assert outcome.shown == dedent("""\
        Expected        │ Got
        PIN: 1⏎         │ Code: 1⏎
        Wrong           │ Wrong
        PIN: 2⏎         │ Code: 2⏎
        Wrong           │ Wrong
        PIN: 42⏎        │ Code: 42⏎
        Done in 3 tries ≠ Done in 4 tries""")


LINES = st.lists(st.text("aé Z0159.,-+e#□…→{}\x1b\t", max_size=12), max_size=5)


@seed(0)
@settings(max_examples=300, database=None, deadline=None)
@given(LINES, LINES)
def test_any_output_has_a_verdict_and_is_the_same_as_itself(expected, printed):
    def printing(lines):
        return f"for line in {lines!r}: print(line)"

    plain = [line.replace("{{", "{") for line in expected if "{{{" not in line]
    assert outcome(plain, printing(plain)) == "pass"
    assert outcome(expected, printing(printed))
    assert "\x1b" not in outcome.shown
    assert len(outcome.shown) < 4000


BILL = ("Name? ", "Ali"), ("Price? ", "10"), ("Discount? ", "3"), "Ali pays {{7}}"
ASKS = {
    "n": "n = input('Your name: ')",
    "p": "p = int(input('What is the price?'))",
    "d": "print('Enter the discount'); d = int(input())",
}


@pytest.mark.parametrize("order", ["ndp", "pdn", "dpn", "dnp", "pnd"])
def test_questions_in_another_order_get_their_own_answers(order):
    asking = "\n".join(ASKS[name] for name in order)
    assert outcome(BILL, f"{asking}\nprint(n, 'pays', p - d)") == ["question order"]
    assert "Ali pays 13" in outcome(BILL, f"{asking}\nprint(n, 'pays', d + p)")


def test_a_program_that_is_only_right_with_its_answers_mixed_up_is_left_to_the_teacher():
    asking = "\n".join(ASKS[name] for name in "ndp")
    with pytest.raises(Stop) as stop:
        outcome(BILL, f"{asking}\nprint(n, 'pays', d - p)")
    assert stop.value.cause == "ask_teacher"
    steps = ("Price? ", "10"), ("Discount? ", "3"), "{{30}}"
    assert outcome(steps, f"{ASKS['d']}\n{ASKS['p']}\nprint(d * p)") == "pass"


def test_a_common_word_in_a_prompt_does_not_excuse_a_wrong_result():
    steps = ("Price? ", "10"), ("What is the discount? ", "3"), "{{7}}"
    code = "p = input('What is the cost?'); print(int(input('What is the discount?')) - int(p))"
    assert "-7" in outcome(steps, code)
