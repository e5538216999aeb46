"""The start of `bareme mark`: the teacher says which drafts are fair, once for the whole class."""

from collections.abc import Callable, Iterator
from pathlib import Path

from rich.console import Console

from bareme.classwork.assignment.drafts import Drafts
from bareme.classwork.assignment.regrading import regrade
from bareme.classwork.outputs.terminal.report import plain
from bareme.classwork.results.draft_groups import DraftGroup
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.run_changes import RunChanges
from bareme.model.definition import Decision
from bareme.model.display import decision_names
from bareme.model.drafts import DraftId
from bareme.support.i18n import _
from bareme.support.text import unaccented

_ANSWERS: dict[str, Decision] = {
    **dict.fromkeys(("f", "fair", "y", "yes", "j", "juste", "o", "oui"), "fair"),
    **dict.fromkeys(("n", "no", "not asked", "non", "non demande"), "not_asked"),
    **dict.fromkeys(("d", "draft", "p", "proposition"), "waiting"),
}
_RULINGS: dict[str, Decision] = {
    **dict.fromkeys(("a", "accept", "accepter", "y", "yes", "o", "oui"), "fair"),
    **dict.fromkeys(("r", "refuse", "refuser", "n", "no", "non"), "not_asked"),
    **dict.fromkeys(("d", "draft", "p", "proposition"), "waiting"),
}
_SKIP, _QUIT = "s", "q"
_MOST_SHOWN = 6


class DraftSession:
    """Asks the teacher about each draft that keeps answers waiting, through `read`, which shows a
    prompt and gives the line that is typed."""

    def __init__(
        self, queue: Queue, course: Path | None, console: Console, read: Callable[[str], str]
    ) -> None:
        self._queue, self._course, self._console, self._read = queue, course, console, read
        self._asked: set[DraftId] = set()

    def go_through(self, also_decided: bool) -> None:
        """Asks until no draft is left, since setting one aside may uncover another that the same
        students fail. Raises EOFError once the teacher quits."""
        if also_decided:
            self._settle(self._reconsidered)
        while self._settle(self._answered):
            pass

    def _settle(self, ask: Callable[[Drafts], Iterator[tuple[DraftId, Decision]]]) -> bool:
        """Keeps each decision at once, then grades the class again if need be, and says whether it
        did."""
        drafts = Drafts(self._queue, self._course)
        is_behind = drafts.marks_are_behind
        try:
            for draft, decision in ask(drafts):
                drafts.keep({draft: decision})
                is_behind = True
        finally:
            if is_behind:
                self._say("\n" + _("Grading again, with your decisions…"), "dim")
                self._tell(regrade(self._queue.store, drafts.regrade))
        return is_behind

    def _answered(self, drafts: Drafts) -> Iterator[tuple[DraftId, Decision]]:
        if drafts.problem:
            self._say(drafts.problem, "yellow")
        if drafts.marks_are_behind:  # the groups are those of other decisions
            return
        for group in (group for group in drafts.groups() if group.draft not in self._asked):
            self._show(group)
            if decision := self._ask(group.draft):
                yield group.draft, decision

    def _reconsidered(self, drafts: Drafts) -> Iterator[tuple[DraftId, Decision]]:
        if not drafts.decided():
            self._say(_("You have decided on no draft yet."))
        for each in drafts.decided():
            name = decision_names(each.draft.section)[each.decision]
            self._say(f"\n{each.question}  {each.title}  ({name})", "bold")
            decision = self._ask(each.draft)
            if decision and decision != each.decision:
                yield each.draft, decision

    def _show(self, group: DraftGroup) -> None:
        first, *others = group.differences
        self._say(f"\n{group.draft.exercise}/{first.answers[0].question}", "bold")
        self._say(group.sentence(first))
        if feedback := first.example.feedback:
            got = f"{_('got')} {feedback.actual}" if feedback.actual else feedback.message
            self._say(f"  {first.answers[0].student}: {got}\n{feedback.comparison}".rstrip(), "dim")
        for difference in others[:_MOST_SHOWN]:
            self._say(group.sentence(difference))
        if more := sum(difference.students for difference in others[_MOST_SHOWN:]):
            self._say(_("… and {count} more on other calls of this kind.").format(count=more))
        self._say(group.consequence)

    def _ask(self, draft: DraftId) -> Decision | None:
        self._asked.add(draft)
        if draft.section == "variants":
            answers, prompt = _RULINGS, _("a: accept, r: refuse, s: skip, q: quit > ")
        else:
            answers, prompt = _ANSWERS, _("f: fair, n: not asked, s: skip, q: quit > ")
        while True:
            line = unaccented(self._read(prompt))
            if line == _QUIT:
                raise EOFError
            if line == _SKIP or line in answers:
                return answers.get(line)
            self._say(_("Type one of these letters. With d, it is a draft again."), "yellow")

    def _tell(self, changes: RunChanges) -> None:
        if not changes.moves:
            self._say(_("No mark moved."))
        for note in self._queue.store.run().news:
            self._say(note.message)

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(plain(text, style), soft_wrap=True)
