"""From results to outcomes with feedback, by a closer look at the checks that did not pass.

The tests are then rewritten to record calls and values, so the look never gives a point. For public
checks it happens in a process that holds no hidden data, and all that students read comes from it.
"""

from collections.abc import Iterable, Sequence

from bareme.grading.engine.feedback import drawings
from bareme.grading.engine.feedback.judge import Judge, Outcome, fault
from bareme.grading.engine.runs.attempt import IN_THE_TEST
from bareme.grading.engine.runs.checking import CheckResult, ProgramChecker
from bareme.grading.engine.runs.sequence import Record
from bareme.grading.sandbox.session import Troubles
from bareme.protocol.ending import Ending, Failure
from bareme.protocol.messages import Lent
from bareme.protocol.stop import Stop
from bareme.support.i18n import _

_LIMITS = ("cpu", "wait", "memory", "disk", "programs", "output", "crash", "exit")
_NOTHING_TO_SEE = ("wait", "unrecorded", "unlendable", "busy_machine", "no_valid_input")


class Explainer:
    """Turns results into outcomes. With `is_quick`, it takes no closer look, and the feedback is
    not for students."""

    def __init__(self, checker: ProgramChecker, is_quick: bool = False) -> None:
        self._checker, self._runner, self._prepared = checker, checker.runner, checker.prepared
        self._is_quick = is_quick
        modules = self._runner.program.modules.values()
        self._may_equal_anything = any("__eq__" in module.text for module in modules)
        # Both are by the key of a result. A look is only kept if it explains that result.
        self._looks: dict[tuple[str, bool], Ending] = {}
        self._pictures: dict[tuple[str, bool], set[str]] = {}

    def outcomes(self, results: Sequence[CheckResult]) -> dict[str, Outcome]:
        self.look_at(results)
        return {result.check.id: self._outcome(result) for result in results}

    def look_at(self, results: Iterable[CheckResult]) -> None:
        """Take a closer look at the results that need one, in as few processes as possible."""
        groups: dict[tuple[bool, str], list[CheckResult]] = {}
        for result in filter(self._needs_a_look, results):
            groups.setdefault((result.check.hidden, repr(result.lent)), []).append(result)
        for (is_hidden, _lent), group in groups.items():
            self._look(group, is_hidden, group[0].lent)

    def troubles(self) -> Troubles:
        """What went wrong with each top-level statement that was set aside."""
        runner = self._runner
        if runner.session.troubles and not runner.public_session.troubles:
            self._look_at_public_checks()
        return runner.public_session.troubles

    def replaced(self) -> list[str]:
        """The parts of the test machinery that changed, as far as students may be told."""
        if not self._checker.replaced:
            return []
        seen = self._look_at_public_checks().seen("replaced")
        return sorted(seen & self._checker.replaced) or ["…"]

    def _look_at_public_checks(self) -> Record:
        """Meet again what the first run met, in a process that may speak to students."""
        folder = self._prepared.public_folder
        if folder is None:
            return Record()
        public = [check for check in self._prepared.runnable if not check.hidden]
        endless = [check.id for check in public]
        return self._runner.closer_look(public, folder=folder, endless=endless)

    def _needs_a_look(self, result: CheckResult) -> bool:
        ending = result.ending
        if self._is_quick or result.key in self._looks:
            return False
        if ending.has_passed:
            return self._lacks_its_pictures(result) or self._may_be_forged(result)
        if ending.cause == "ask_teacher":
            return not result.check.hidden  # for what the test tells the student
        return not (ending.is_skipped or ending.cause in _NOTHING_TO_SEE)

    def _lacks_its_pictures(self, result: CheckResult) -> bool:
        """Is it a pass that drew, and whose pictures are to be shown? Those of a hidden check only
        are for a question that has no public one."""
        if not result.has_drawn or result.key in self._pictures:
            return False
        check, prepared = result.check, self._prepared
        own = [other for other in prepared.runnable if other.question == check.question]
        return not check.hidden or (check.id == own[0].id and all(other.hidden for other in own))

    def _may_be_forged(self, result: CheckResult) -> bool:
        return not result.is_confirmed and self._may_equal_anything

    def _look(self, results: list[CheckResult], is_hidden: bool, lent: Lent) -> None:
        prepared = self._prepared
        folder = prepared.whole_folder if is_hidden else prepared.public_folder
        if folder is None:
            return
        leading = self._checker.leading_to([result.check for result in results], lent)
        checks = [check for check in leading if is_hidden or not check.hidden]
        endless = [result.check.id for result in results if result.ending.cause == "cpu"]
        shrunk = self._to_shrink(results)
        record = self._runner.closer_look(
            checks, lent, folder=folder, endless=endless, shrunk=shrunk
        )
        for result in results:
            id, look = result.check.id, record.endings[result.check.id]
            self._pictures[result.key] = record.seen("pictures", [id])
            if result.ending.has_passed and not self._may_be_forged(result):
                continue
            is_smaller = id in shrunk and look.failure and not look.is_skipped
            if is_smaller or _end_alike(result.ending, look) or look.cause == "always_equal":
                self._looks[result.key] = look

    def _to_shrink(self, results: list[CheckResult]) -> list[str]:
        """The first property that failed in each question, among those whose inputs were drawn."""
        first: dict[str, str] = {}
        for result in results:
            if result.ending.failure and result.check.test in self._prepared.drawn:
                first.setdefault(result.check.question, result.check.id)
        return list(first.values())

    def _outcome(self, result: CheckResult) -> Outcome:
        check, ending = result.check, result.ending
        look = self._looks.get(result.key)
        if not check.calibrated and _is_stuck_in_the_test(ending, look):
            return fault(_("The test itself never ends."))
        if not self._is_quick:
            ending = _told(ending, look)
        if result.second and result.second.cause == "always_equal":
            ending = Ending(stop=result.second.stop, last_call=ending.last_call)
        outcome = Judge(self._runner.program, check.calibrated).outcome(ending)
        drawings.illustrate(outcome, self._pictures.get(result.key, ()))
        outcome.lent = result.borrowed
        if result.must_be_confirmed and not (result.is_confirmed or ending.stop):
            outcome.is_unconfirmed = True
        return outcome


def _is_stuck_in_the_test(first: Ending, look: Ending | None) -> bool:
    """Did time run out while only the test's own code ran?

    A first run in WebAssembly has no timer to tell, since that would slow it. The look has one.
    """
    if first.cause != "cpu" or first.last_call.callee:
        return False
    return any(each and each.stop and each.stop.detail == IN_THE_TEST for each in (first, look))


def _end_alike(first: Ending, look: Ending) -> bool:
    if first.cause in _LIMITS:
        return look.cause in _LIMITS
    if first.stop or look.stop:
        return first.cause == look.cause
    return _error_name(first) == _error_name(look)


def _error_name(ending: Ending) -> str | None:
    return ending.failure.error.partition(":")[0] if ending.failure else None


def _told(first: Ending, look: Ending | None) -> Ending:
    """The verdict of the first run, in the words of the look."""
    cause = first.cause
    if cause and cause in _LIMITS:
        look = look or Ending()
        if cause in ("cpu", "memory") and look.cause == "output":
            cause = "output"
        return look._replace(stop=Stop(cause, line=look.stop.line if look.stop else None))
    if cause in (*_NOTHING_TO_SEE, "ask_teacher"):
        return Ending(stop=first.stop, remark=look.remark if look else "")
    if look:
        return look._replace(credit=first.credit)
    # With no look, nothing that the first run wrote may be repeated.
    if cause == "variant":
        stop = Stop("variant", _("This is left to the teacher."))
        return Ending(stop=stop, variants=first.variants)
    if cause == "fault":
        return Ending(stop=Stop("fault", _("The test could not be carried out.")))
    if first.is_skipped:
        return Ending(Failure("skipped"))
    if first.stop or first.failure:
        return Ending(Failure("unexplained", explanation=first.explanation), credit=first.share)
    return Ending(credit=first.credit)
