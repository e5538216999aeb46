"""From the dialogues of a question to its drafts, and to what the teacher is told of them."""

from collections.abc import Iterator

from bareme.exercises.deriving import remarks, statement, writing
from bareme.exercises.deriving.cases import Underivable
from bareme.exercises.deriving.derived import Derived, offered_among
from bareme.exercises.deriving.dialogues.program import reach_of
from bareme.exercises.deriving.dialogues.question import Dialogues
from bareme.exercises.deriving.selection import DerivedCase
from bareme.model.variants import sentences
from bareme.support.i18n import N_, _

_TITLES = {
    "usual": N_("Other dialogues, with usual answers"),
    "empty": N_("Nothing is typed, or zero"),
    "single": N_("A single character"),
    "decimals": N_("Decimal numbers"),
    "absent": N_("An answer that is not on offer"),
}
_MOST_QUOTED = 3


def derived_from(dialogues: Dialogues, question: str, visible: float, home: str) -> Derived:
    """Derives a question's drafts, which import from the module `home`. Its public checks have the
    weight `visible`: if there is none, some dialogues are offered as examples."""
    try:
        every = dialogues.cases()
    except Underivable as error:
        return Derived(remarks=[remarks.why_no_dialogue(dialogues.name, str(error))])
    derived = _as_drafts(dialogues, every, question, visible, home) if every else Derived()
    derived.doubted = dialogues.doubted_leniencies()
    derived.remarks += _remarks(dialogues, derived.doubted)
    return derived


def _as_drafts(
    dialogues: Dialogues, every: list[DerivedCase], question: str, visible: float, home: str
) -> Derived:
    # An edge that has lines of its own in the reference is meant, whatever the statement says.
    usual = reach_of(step for case in every if case.kind == "usual" for step in case.steps)
    meant = {case.kind for case in every if not reach_of(case.steps) <= usual}
    meant.add("decimals")  # the correction did not convert with `float` by accident
    kept = [c for c in every if c.kind in meant or not statement.rules_out(dialogues.words, c.kind)]
    cases, homes = {question: kept}, {dialogues.name: home}
    offered = [] if visible else offered_among(cases)[question]
    derived = writing.as_drafts(question, cases, offered, homes, visible, _TITLES, as_usual=meant)
    if offered:
        derived.examples = {dialogues.name: [dialogues.shown[case.text] for case in offered]}
    return derived


def _remarks(dialogues: Dialogues, doubted: list[str]) -> Iterator[str]:
    name = dialogues.name
    if lines := dialogues.writer.announcements():
        message = _("{name}: these lines come before a question, so they do not count: {lines}.")
        quoted = ", ".join(_("“{line}”").format(line=line) for line in lines[:_MOST_QUOTED])
        yield message.format(name=name, lines=quoted + "…" if lines[_MOST_QUOTED:] else quoted)
    if doubted:
        message = _("{name}: you will be asked about answers that differ only in this: {what}.")
        what = ", ".join(sentences(leniency).title.lower() for leniency in doubted)
        yield message.format(name=name, what=what)
    if unreached := dialogues.unreached_lines():
        message = _(
            "{name}: no answers were found that lead to `{line}`. Show such a dialogue in the "
            "statement, or nothing checks it."
        )
        line = dialogues.module.text.split("\n")[unreached[0] - 1].strip()[:80]
        yield message.format(name=name, line=line)
    if dialogues.depends_on_chance:
        message = _(
            "{name} depends on chance. An answer that draws as yours does is checked, and you will "
            "mark the others."
        )
        yield message.format(name=name)
