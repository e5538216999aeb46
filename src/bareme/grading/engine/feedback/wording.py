"""Plain sentences for what goes wrong, with the beginner's usual slips recognised."""

import difflib
import re
from collections.abc import Iterable

from bareme.model.display import teacher_only
from bareme.model.recording import Obstacle
from bareme.model.report import Verdict
from bareme.protocol.showing import without_addresses
from bareme.protocol.stop import Cause, Explanation, Stop
from bareme.source_text.broken import Broken
from bareme.source_text.newer_syntax import Newer
from bareme.support.i18n import N_, _
from bareme.support.text import printable

VERDICTS: dict[Cause, Verdict] = {
    "cpu": "time",
    "disk": "output",
    "programs": "memory",
    "no_valid_input": "grader_fault",
    "sleep": "time",
    "wait": "time",
    "memory": "memory",
    "output": "output",
    "huge": "output",
    "crash": "crash",
    "exit": "crash",
    "input": "exception",
    "extra_input": "wrong_answer",
    "variant": "wrong_answer",
    "set_aside": "exception",
    "absent": "exception",
    "always_equal": "wrong_answer",
    "fault": "grader_fault",
    "unlendable": "grader_fault",
    "unrecorded": "skipped",
    "ask_teacher": "skipped",
    "busy_machine": "skipped",
    "cannot_cross": "crash",
}


_SENTENCES: dict[Cause, str] = {
    "cpu": N_("Your code ran for too long. Is there a loop that never ends?"),
    "disk": N_("Your code wrote too much to files. Is it writing in a loop that never ends?"),
    "programs": N_("Your code started too many programs at once."),
    "no_valid_input": N_("assume() rejects every input."),
    "wait": N_("Your code waited for too long. Remove sleep(), or whatever it waits for."),
    "memory": N_("Your code used too much memory. Is a list or a string growing without end?"),
    "output": N_("Your code printed too much. Is there a print() in a loop that never ends?"),
    "huge": N_("Your code produced a value far too large to be the answer."),
    "crash": N_("Your code made Python itself crash."),
    "exit": N_("Your code ended the whole process, as os._exit() does. Return a result instead."),
    "input": N_("Your code calls input(), but nobody is there to type. Use the parameters."),
    "extra_input": N_("Your program keeps asking, although all the answers have been typed."),
    "set_aside": N_("This needs code that has a syntax error."),
    "always_equal": N_(
        "Your code produced an object that claims to equal anything. That is no answer."
    ),
    "busy_machine": N_(
        "This test measures time, and the machine was busy. The teacher will decide."
    ),
    "ask_teacher": N_("This is left to the teacher."),
}
_SENTENCES |= {"sleep": _SENTENCES["wait"], "cannot_cross": _SENTENCES["crash"]}


def stopped(stop: Stop) -> str:
    if stop.cause == "absent":
        file, _colon, name = printable(stop.detail[:200]).partition(":")
        return _("{name} is not defined in {file}.").format(name=name, file=file)
    if stop.cause == "unrecorded":
        return teacher_only()
    return _(_SENTENCES[stop.cause]) if stop.cause in _SENTENCES else printable(stop.detail)


def obstacle(found: Obstacle) -> str:
    """Why the second run does not confirm a check."""
    if found.kind == "chosen":
        return _('exercise.toml says isolation = "together".')
    if found.kind == "uses":
        sentence = _("It uses `{name}`, which needs the student's code in the same process.")
        return sentence.format(name=printable(found.uses))
    return _("It only passes with the code and the tests in one process.")


def must_stay_apart(file: str, found: Obstacle) -> str:
    message = _('exercise.toml says isolation = "apart", but {file} cannot run so. {reason}')
    return message.format(file=file, reason=obstacle(found))


def dots_left() -> str:
    return _("A `...` is still there: replace it with your code.")


def closest(name: str, known: Iterable[str]) -> str:
    """The known name that this one may be a misspelling of, or nothing. Of equally close ones, the
    first wins: local names come before Python's own."""
    others = [other for other in known if other != name]
    near = difflib.get_close_matches(name.lower(), {other.lower() for other in others}, 9, 0.75)
    ratios = {word: difflib.SequenceMatcher(None, word, name.lower()).ratio() for word in near}
    close = [other for other in others if other.lower() in ratios]
    return max(close, key=lambda other: ratios[other.lower()], default="")


def misspelt(written: str, wanted: str) -> str:
    sentence = _("You wrote `{written}`, and the exercise asks for `{wanted}`.")
    return printable(sentence.format(written=written[:80], wanted=wanted))


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest name, or nothing."""
    near = closest(name, known)
    sentence = _("`{name}` does not exist, but `{near}` does: check the spelling of both.")
    return printable(sentence.format(name=name, near=near[:80])) if near else ""


def for_the_teacher(stop: Stop) -> str:
    """What stopped the teacher's own code, without the advice that is meant for students."""
    causes = {
        "time": _("it ran out of time; see [limits] in exercise.toml"),
        "memory": _("it ran out of memory; see [limits] in exercise.toml"),
        "output": _("it produced too much; see [limits] in exercise.toml"),
        "crash": _("its process ended"),
    }
    if stop.cause == "input":
        return _("it calls input(), and the test gives it nothing to read")
    if stop.cause == "ask_teacher":
        return printable(stop.detail)
    if stop.cause == "set_aside":
        return _("it has a syntax error")
    return causes.get(VERDICTS[stop.cause]) or stopped(stop)


def _text_of(error: Explanation) -> str:
    return printable(without_addresses(error.text)[:300]).replace("\n", "\\n")


def raised(error: Explanation) -> str:
    if error.kind == "SystemExit":
        return _("Your code calls exit(), which ends the whole program. Use return instead.")
    if error.kind == "RecursionError":
        return _("A function calls itself without end (RecursionError). Is its base case reached?")
    if error.kind == "NoInput":
        return stopped(Stop("input"))
    if error.kind in ("EOFError", "StopIteration") and "input(" in error.frames.rpartition("\n")[2]:
        return _("Your program asks once too often: all the answers have been typed.")
    if error.name == "tkinter":
        return _("Your code opens a window (tkinter), and there is no screen while grading.")
    described = ": ".join(filter(None, (printable(error.kind), _text_of(error))))
    head = _("Your code raised {error}").format(error=described)
    return "\n".join(filter(None, (head, advice(error))))


def lacks_self(error: Explanation) -> bool:
    counts = re.search(
        r"\.\w+\(\) takes (?:from \d+ to )?(\d+) positional arguments? but (\d+)", error.text
    )
    return error.name == "self" or bool(counts and int(counts[2]) == int(counts[1]) + 1)


def advice(error: Explanation) -> str:
    text = _text_of(error)
    if "ellipsis" in text.lower():
        return dots_left()
    if lacks_self(error):
        return _("Did you forget `self` as the first parameter of the method?")
    if "() takes no arguments" in text:
        return _(
            "The class has no __init__ method. Check its spelling: two underscores on each side."
        )
    if error.kind == "NameError" and f"self.{error.name}" in error.known:
        return _("Did you forget `self.`? Write self.{name}.").format(name=printable(error.name))
    if error.kind == "ModuleNotFoundError":
        return _(
            "Only Python's standard library, the exercise's libraries and your own files can be "
            "imported."
        )
    if error.kind == "PermissionError":
        return _("While it is graded, your code cannot use outside files, programs or the network.")
    if "'NoneType'" in text or "(type NoneType)" in text:
        return _(
            "A value is None. Does a function lack its return? Note that sort() and append() "
            "return None."
        )
    return nearest(error.name, error.known) if error.name else ""


def syntax(broken: Broken, source: str, newer: Iterable[Newer]) -> str:
    error = broken.error
    if versions := [version for line, version in newer if line == broken.line]:
        sentence = _("this needs Python {version}, and the checks run on an older one")
        return sentence.format(version=max(versions))
    if "tabs and spaces" in error or ("indent" in error and re.match(r" *\t", source)):
        return _("tabs and spaces are mixed in the indentation; use four spaces everywhere")
    if "expected ':'" in error or (
        re.match(r"\s*(def|class|if|elif|else|for|while)\b", source) and ":" not in source
    ):
        return _("a colon (:) is missing at the end of the line")
    if "expected an indented block" in error:
        return _("an indented block must follow the line that ends with a colon")
    if "indent" in error or "outside function" in error:
        return _("the indentation does not line up with the lines around it")
    if re.search("[‘’“”«»]", error):
        return _("curly quotes are not Python; type straight ones (' or \")")
    if "never closed" in error or "unmatched" in error or "does not match" in error:
        return _("a bracket is not closed, or closed once too often")
    if "unterminated" in error:
        return _("a string has no closing quote")
    if "'=='" in error:
        return _("= assigns a value; to compare, write ==")
    return printable(error[:200])
