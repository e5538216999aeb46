"""Telling the teacher what could not be derived, and what to add."""

import re
from collections.abc import Iterator

from bareme.exercises.deriving.cases import SAME_ANSWER, UNSTEADY
from bareme.exercises.deriving.selection import DerivedCase
from bareme.exercises.deriving.subjects import Subject
from bareme.protocol.observation import TOO_LONG
from bareme.support.i18n import _

SAYS_NOTHING, ASKS_AND_DRAWS = "says nothing", "asks and draws"

_ENDLESS = (TOO_LONG, "cpu", "wait", "sleep")
_NETWORK = re.compile(r"\b(socket|urllib|urlopen|urlretrieve|requests|httpx?|ftplib|smtplib)\b")


def about_cases(
    subject: Subject, found: list[DerivedCase], depends_on_chance: bool
) -> Iterator[str]:
    if depends_on_chance and found:
        message = _("{name} depends on chance: only what every draw has in common is checked.")
    elif depends_on_chance:
        message = _("{name} depends on chance, so nothing is derived. Add a test of what holds.")
    elif len(found) > 1 and len({case.outcome for case in found}) == 1 and not subject.owner:
        message = _(
            "Every call that was tried on {name} gives the same answer. Add a hidden example "
            "that gives another."
        )
    elif not (subject.owner or any(case.kind == "usual" for case in found)):
        message = nothing_to_compare("{name}")
    else:
        return
    yield message.format(name=subject.name)


def nothing_to_compare(name: str) -> str:
    message = _(
        "Nothing is derived for {name}: no other call gives a result that can be compared. "
        "Add an assert that says what to look at."
    )
    return message.format(name=name)


def why_no_dialogue(name: str, error: str) -> str:
    if error == SAYS_NOTHING:
        message = _("Nothing is derived for {name}: it prints nothing but its prompts.")
    elif error == ASKS_AND_DRAWS:
        message = _("Nothing is derived for {name}: it both asks and draws. Give it parameters.")
    elif error in _ENDLESS:
        message = _(
            "Nothing is derived for {name}: no answers that were tried bring it to an end. Show a "
            "short dialogue in the statement."
        )
    else:
        message = _(
            "Nothing is derived for {name}: it fails on all the answers that were tried ({error}). "
            "If it is right, show a dialogue in the statement."
        )
    return message.format(name=name, error=error)


def why_not(name: str, error: str, code: str = "") -> str:
    """Explains why a function has no derived call. Its `code` shows if it wanted the network."""
    if error in _ENDLESS:
        message = _(
            "Nothing is derived for {name}: it is slow, or never ends. If it is right, add an "
            "example that it answers quickly."
        )
    elif error == UNSTEADY:
        message = _(
            "Nothing is derived for {name}: its answers depend on the calls that came before. Add "
            "hidden tests of your own."
        )
    elif error == SAME_ANSWER:
        message = _(
            "Nothing is derived for {name}: every call that was tried gives the same answer. Add "
            "examples with different answers."
        )
    elif error == "input":
        message = _("Nothing is derived for {name}: it reads the keyboard. Add a test of your own.")
    elif error.startswith("NameError"):
        message = _(
            "Nothing is derived for {name}: {error}. Add what is missing to the correction."
        )
    elif _NETWORK.search(code):
        message = _(
            "Nothing is derived for {name}: it needs the network, which graded code never has. "
            "Put its data in a file beside it."
        )
    else:
        message = _(
            "Nothing is derived for {name}: no call that was tried runs ({error}). Add a small "
            "example of a call, or type hints."
        )
    return message.format(name=name, error=error or "∅")
