"""Edits and repairs as text. No code is run here."""

import pytest

from bareme.classwork.review.near_misses.borrowed import borrowings, snippets
from bareme.classwork.review.near_misses.candidates import Candidate, starting_candidates
from bareme.classwork.review.near_misses.edits import EditableFile, scopes
from bareme.classwork.review.near_misses.expression_slips import expression_slips
from bareme.classwork.review.near_misses.statement_slips import statement_slips
from bareme.classwork.review.near_misses.wording import worded
from bareme.model.submission import SourceFile
from bareme.source_text.syntax import syntax_error

UNUSUAL = '''\
"""Été."""
import math as m
été = "é" * 2; hiver = -1


@staticmethod
async def tout(a, /, b=2, *rest, c: int = 3, **more):
    """Only words."""
    total: int = (a +  # keep me
                  b)
    if (n := len(rest)) > 1 and not more: return f"{a!r:>{b}} é {n + 1}"
    elif n:
        try:
            del rest[1:], more["é"]
        except (KeyError, TypeError) as error:
            raise ValueError from error
        finally:
            total += 1
    else: total = [x async for x in a if x != "é"]
    match total:
        case [first, *_] if first <= 1e400:
            await first.real
    while a: a -= 1; continue
    else:
        print(sorted(rest, key=lambda é: é[0]), sep="")
    with open(a) as file: return


class Vide:
    def rien(): "Nothing."
    def un(self): return self.x + été
'''


def every_edit(source, models=()):
    text, offered = EditableFile(source), snippets(models)
    for scope in scopes(text.tree):
        yield from expression_slips(text, scope, {"append"})
        yield from statement_slips(text, scope)
        yield from borrowings(text, scope, offered.get(scope.name, []), scope.size(text, set()))


def test_any_python_can_be_edited_and_told_of():
    edits = list(every_edit(UNUSUAL, [UNUSUAL]))
    candidates = [Candidate("f.py", UNUSUAL, UNUSUAL).after(edit) for edit in edits]
    sound = [candidate for candidate in candidates if not syntax_error(candidate.text)]
    assert len(sound) > 0.9 * len(candidates) > 200
    for candidate in sound[::10]:
        assert len(worded("q", candidate, SourceFile(UNUSUAL, "f.py")).edits) == 1


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("if 'é' == a and a < b: return 1", "if 'é' == a and a <= b: return 1"),
        ("return a / b", "return a // b"),
        ("return min(a, b)", "return max(a, b)"),
        ("a.apend(b)", "a.append(b)"),
        ("a = a.append(b)", "a.append(b)"),
        ("a += b", "a += [b]"),
        ("a == b", "a = b"),
        ("return a.sort()", "a.sort()\n    return a"),
        ("return a.pop", "return a.pop()"),
        ("return true", "return True"),
        ("return 'True'", "return True"),
        ("return c + c", "return b + b"),
        ("return a(b)", "return a[b]"),
        ("for i in len(a): b += i", "for i in range(len(a)): b += i"),
        ("for i in a:\n        b = 0\n        b += i", "b = 0\n    for i in a:\n        b += i"),
        ("for i in a:\n        b = i\n    b += 1", "for i in a:\n        b = i\n        b += 1"),
        (
            "for i in a:\n        if i:\n            return 1\n        else:\n            return 0",
            "for i in a:\n        if i:\n            return 1\n    return 0",
        ),
    ],
)
def test_the_usual_slips_are_tried(wrong, right):
    wrong, right = (f"def f(a, b):\n    {body}  # mine\n" for body in (wrong, right))
    assert right in {edit.apply(wrong) for edit in every_edit(wrong)}


def test_a_borrowed_line_never_takes_over_from_the_students_code():
    model = "def f(a):\n    return sorted(a)\n"
    own = "def f(t):\n    for i in range(len(t)):\n        t[i] = t[i - 1]\n    return t\n"
    edited = [edit.apply(own) for edit in every_edit(own, [model])]
    assert all(text.index("for") < text.index("sorted") for text in edited if "sorted" in text)
    assert own.replace("return t", "return sorted(t)") in edited


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("if a = 1:  # a = 1", "if a == 1:  # a = 1"),
        ("if a => 1:", "if a >= 1:"),
        ("if a == '#'  # (", "if a == '#':  # ("),
        ("if len(a > 1:", "if len(a) > 1:"),
        ("if a[0) > 1:", "if a[0] > 1:"),
        ("if len(a)) > 1:", "if len(a) > 1:"),
        ("if a == 'b:", "if a == 'b':"),
        ("If a:", "if a:"),
        (" if a:", "if a:"),
    ],
)
def test_a_slip_of_syntax_is_repaired(wrong, right):
    form = "def f(a):\n    a += a\n    {}\n        return 1\n    return 2\n"
    assert form.format(right) in {
        candidate.text for candidate in starting_candidates("f.py", form.format(wrong))
    }


def test_at_most_two_slips_of_syntax_are_repaired():
    text = "def f(a)\n    if a\n        return 1\n    else\n        return 2\n"
    assert all(syntax_error(candidate.text) for candidate in starting_candidates("f.py", text))
    two = text.replace("else", "else:")
    assert any(not syntax_error(candidate.text) for candidate in starting_candidates("f.py", two))
