"""From results to outcomes with feedback, by a closer look at the checks that did not pass.

The tests are then rewritten to record calls and values, so the look never gives a point. For public
checks it happens in a process that holds no hidden data, and all that students read comes from it.
"""

from collections.abc import Iterable, Sequence

from bareme.grading.engine.feedback import drawings
from bareme.grading.engine.feedback.judge import Judge, Outcome, fault
from bareme.grading.engine.runs.attempt import IN_THE_TEST
from bareme.grading.engine.runs.checking import Checker, Result
from bareme.grading.sandbox.session import Troubles
from bareme.protocol.ending import Ending, Failure
from bareme.protocol.messages import Lent
from bareme.protocol.stop import Stop
from bareme.support.i18n import _

_LIMITS = ("cpu", "wait", "memory", "disk", "programs", "output", "crash", "exit")
_NOTHING_TO_SEE = ("wait", "unrecorded", "unlendable", "busy_machine", "no_valid_input")


class Explainer:
    """With `is_quick`, there is no look, and the feedback is not for students."""

    def __init__(self, checker: Checker, is_quick: bool = False) -> None:
        self._checker, self._runner, self._prepared = checker, checker.runner, checker.prepared
        self._is_quick = is_quick
        modules = self._runner.program.modules.values()
        self._may_equal_anything = any("__eq__" in module.text for module in modules)
        self._looks: dict[tuple[str, bool], Ending] = {}
        self._pictures: dict[tuple[str, bool], set[str]] = {}

    def outcomes(self, results: Sequence[Result]) -> dict[str, Outcome]:
        self.look_at(results)
        return {result.check.id: self._outcome(result) for result in results}

    def look_at(self, results: Iterable[Result]) -> None:
        """Those that are given at once share a process."""
        groups: dict[tuple[bool, str], list[Result]] = {}
        for result in filter(self._needs_a_look, results):
            groups.setdefault((result.check.hidden, repr(result.lent)), []).append(result)
        for (is_hidden, _lent), group in groups.items():
            self._look(group, is_hidden, group[0].lent)

    def troubles(self) -> Troubles:
        """What went wrong with each top-level statement that was set aside."""
        runner = self._runner
        if runner.session.troubles and not runner.public_session.troubles:
            self._public_replacements()
        return runner.public_session.troubles

    def replaced(self) -> list[str]:
        """The parts of the test machinery that changed, as far as students may be told."""
        if not self._checker.replaced:
            return []
        return sorted(self._public_replacements() & self._checker.replaced) or ["…"]

    def _public_replacements(self) -> set[str]:
        folder = self._prepared.public_folder
        if folder is None:
            return set()
        public = [check for check in self._prepared.runnable if not check.hidden]
        endless = [check.id for check in public]
        return self._runner.closer_look(public, folder=folder, endless=endless).seen("replaced")

    def _needs_a_look(self, result: Result) -> bool:
        ending = result.ending
        if self._is_quick or (result.check.id, bool(result.lent)) in self._looks:
            return False
        if ending.has_passed:
            return self._lacks_its_pictures(result) or self._may_be_forged(result)
        if result.was_stopped_by("ask_teacher"):
            return not result.check.hidden  # for what the test tells the student
        return not (ending.is_skipped or (ending.stop and ending.stop.cause in _NOTHING_TO_SEE))

    def _lacks_its_pictures(self, result: Result) -> bool:
        """Of a pass. A hidden check only shows them for a question that has no public one."""
        check, prepared = result.check, self._prepared
        if (
            "same_drawing" not in prepared.whole_folder.words
            or (check.id, bool(result.lent)) in self._pictures
        ):
            return False
        own = [other for other in prepared.runnable if other.question == check.question]
        return not check.hidden or (check.id == own[0].id and all(other.hidden for other in own))

    def _may_be_forged(self, result: Result) -> bool:
        return not result.is_confirmed and self._may_equal_anything

    def _look(self, results: list[Result], is_hidden: bool, lent: Lent) -> None:
        prepared = self._prepared
        folder = prepared.whole_folder if is_hidden else prepared.public_folder
        if folder is None:
            return
        wanted = {result.check.id: result for result in results}
        leading = self._checker.leading_to([result.check for result in results], lent)
        checks = [check for check in leading if is_hidden or not check.hidden]
        endless = [id for id, r in wanted.items() if r.was_stopped_by("cpu")]
        properties = (
            r.check for r in results if r.ending.failure and r.check.test in prepared.drawn
        )
        shrunk = {check.question: check.id for check in reversed(list(properties))}.values()
        record = self._runner.closer_look(
            checks, lent, folder=folder, endless=endless, shrunk=shrunk
        )
        for id, result in wanted.items():
            look = record.endings[id]
            self._pictures[id, bool(lent)] = record.seen("pictures", [id])
            if result.ending.has_passed and not self._may_be_forged(result):
                continue
            is_smaller = id in shrunk and look.failure and not look.is_skipped
            is_alike = is_smaller or _end_alike(result.ending, look)
            if is_alike or (look.stop and look.stop.cause == "always_equal"):
                self._looks[id, bool(lent)] = look

    def _outcome(self, result: Result) -> Outcome:
        check, ending = result.check, result.ending
        look = self._looks.get((check.id, bool(result.lent)))
        if not check.calibrated and _is_stuck_in_the_test(ending, look):
            return fault(_("The test itself never ends."))
        if not self._is_quick:
            ending = _told(ending, look)
        if result.second and result.second.stop and result.second.stop.cause == "always_equal":
            ending = Ending(stop=result.second.stop, last_call=ending.last_call)
        outcome = Judge(self._runner.program, check.calibrated).outcome(ending)
        drawings.illustrate(outcome, self._pictures.get((check.id, bool(result.lent)), ()))
        outcome.lent = result.borrowed
        outcome.is_unconfirmed = result.must_be_confirmed and not (
            result.is_confirmed or ending.stop
        )
        return outcome


def _is_stuck_in_the_test(first: Ending, look: Ending | None) -> bool:
    """In WebAssembly, only the look tells what was running."""
    if not first.stop or first.stop.cause != "cpu" or first.last_call.callee:
        return False
    return IN_THE_TEST in (first.stop.detail, look and look.stop and look.stop.detail)


def _end_alike(first: Ending, look: Ending) -> bool:
    if first.stop and first.stop.cause in _LIMITS:
        return bool(look.stop and look.stop.cause in _LIMITS)
    if first.stop or look.stop:
        return bool(first.stop and look.stop and first.stop.cause == look.stop.cause)
    return _error_name(first) == _error_name(look)


def _error_name(ending: Ending) -> str | None:
    return ending.failure.error.partition(":")[0] if ending.failure else None


def _told(first: Ending, look: Ending | None) -> Ending:
    """The verdict of the first run, in the words of the look."""
    if first.stop and first.stop.cause in _LIMITS:
        line = look.stop.line if look and look.stop else None
        is_flood = look and look.stop and look.stop.cause == "output"
        cause = "output" if is_flood and first.stop.cause in ("cpu", "memory") else first.stop.cause
        return (look or Ending())._replace(stop=Stop(cause, line=line))
    if first.stop and first.stop.cause in (*_NOTHING_TO_SEE, "ask_teacher"):
        return Ending(stop=first.stop, remark=look.remark if look else "")
    if look:
        return look._replace(credit=first.credit)
    if first.stop and first.stop.cause == "variant":
        stop = Stop("variant", _("This is left to the teacher."))
        return Ending(stop=stop, variants=first.variants)
    if first.stop and first.stop.cause == "fault":
        return Ending(stop=Stop("fault", _("The test could not be carried out.")))
    if first.is_skipped:
        return Ending(Failure("skipped"))
    if first.stop or first.failure:
        explanation = first.failure.explanation if first.failure else None
        return Ending(Failure("unexplained", explanation=explanation), credit=first.share)
    return Ending(credit=first.credit)
