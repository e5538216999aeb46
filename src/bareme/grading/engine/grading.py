"""One student's work on one exercise. `_Grading.run` lists the stages."""

from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from bareme.grading.engine import blame, needs, other_readings, settling
from bareme.grading.engine.feedback import notes, wording
from bareme.grading.engine.head_start import given
from bareme.grading.engine.other_readings import OtherReading
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.questions import QuestionGrader, marks_of
from bareme.grading.engine.reused_names import reused_name_notes
from bareme.grading.engine.tampering import signs_of_tampering
from bareme.grading.sandbox import lacks
from bareme.grading.sandbox.conversation import Conversation
from bareme.model import scoring
from bareme.model.display import show_checks
from bareme.model.graded import GradedWork, weakest
from bareme.model.notes import NoteKind
from bareme.model.recording import Obstacle
from bareme.model.report import Location, Note, Question
from bareme.model.submission import Work
from bareme.protocol.stop import Explanation
from bareme.source_text.syntax import room_to_recurse
from bareme.support.i18n import _
from bareme.support.text import printable

_MAX_NAMED = 5


def grade_work(prepared: PreparedExercise, work: Work, even_untouched: bool = False) -> GradedWork:
    """Grade one student's work. The result depends on no student who was graded before.

    `even_untouched` runs the checks on code that is as in the template, to see what it earns.
    """
    with prepared.for_one_program(), room_to_recurse():
        try:
            return _Grading(prepared, work, even_untouched).run()
        except RecursionError:
            return _too_deep(prepared, work)


def _too_deep(prepared: PreparedExercise, work: Work) -> GradedWork:
    """Grade work whose code is too deep for us to read: its questions wait for the teacher."""
    message = _("The code is nested or chained too deeply to be graded here.")
    code = {name: message for name in work.files if name.endswith(".py")}
    others = {name: file for name, file in work.files.items() if name not in code}
    grading = _Grading(prepared, replace(work, files=others, doubts=work.doubts | code), False)
    grading.alert(NoteKind.TOO_LARGE, message)
    return grading.run()


class _Grading:
    def __init__(self, prepared: PreparedExercise, work: Work, even_untouched: bool) -> None:
        self.prepared, self.exercise = prepared, prepared.exercise
        self.even_untouched = even_untouched
        self.program = Program(self.exercise, work, prepared.given)
        self.questions = QuestionGrader(prepared, self.program, even_untouched=even_untouched)
        self.code, self.graded = self.questions.code, self.questions.graded
        self.notes: list[Note] = []
        self._earlier_waits = Conversation.waits_cut_short

    def run(self) -> GradedWork:
        with lacks.recorded() as lacked:
            self.questions.grade(self.exercise.questions)
        self.tell_what_was_set_aside()
        if lacked:
            self.leave_what_the_sandbox_lost()
        self.tell_what_needs_a_fresh_copy()
        self.look_for_tampering()
        self.look_for_bugs_under_given_code()
        self.look_for_kinder_readings()
        if any(q.automatic and q.status != "passed" for q in self.graded.values()):
            if not lacked:  # a lack would be taken for one of these
                self.look_for_unfair_losses()
            self.look_for_a_full_disk()
        return self.result()

    def tell_what_was_set_aside(self) -> None:
        program = self.program
        self.troubles = self.code.explainer.troubles()
        self.notes += notes.syntax_notes(program)
        self.notes += blame.limit_notes(program)
        self.notes += notes.top_level_notes(program, self.troubles)
        self.notes += reused_name_notes(self.prepared, program, self.graded.values())
        self.notes += given.restored_notes(program)
        self.notes += self.questions.notes

    def leave_what_the_sandbox_lost(self) -> None:
        """Have the questions that lost points wait, since the code met a lack of WebAssembly."""
        # The note only names what the source shows, since a hidden check may have met the lack.
        named = needs.lacks_named_in(module.tree for module in self.program.modules.values())
        message = _(
            "This code needs something that the sandbox lacks ({needs}). The questions that it "
            "does not pass there are left to the teacher."
        )
        others = _("a module, very deep recursion, or a size above two billion")
        described = ", ".join(needs.described(named)) or others
        self.alert(NoteKind.SANDBOX_LACKS, message.format(needs=described))
        for question in self._lost():
            settling.pending(question)

    def tell_what_needs_a_fresh_copy(self) -> None:
        if checks := self.code.checker.passed_alone:
            message = _(
                "{checks}: an earlier test changed a data file, so this was judged on a fresh "
                "copy. To do so for every check, add `fresh_copy = true` to exercise.toml."
            )
            self.alert(NoteKind.FRESH_COPY, message.format(checks=show_checks(checks)))
        if checks := self.code.checker.would_pass_alone:
            message = _(
                "{checks}: this fails after the earlier checks, and passes alone. The code keeps "
                "something from one call to the next, such as a list that is a default value. If "
                "it is meant to, add `fresh_copy = true` to exercise.toml."
            )
            self.alert(NoteKind.KEEPS_STATE, message.format(checks=show_checks(checks)))

    def look_for_tampering(self) -> None:
        """If the test machinery was touched, have the points that were not confirmed wait."""
        exposed = [
            question
            for question in self.graded.values()
            if question.score and not all(check.tamper_proof for check in question.checks)
        ]
        if replaced := self.code.explainer.replaced():
            message = _(
                "This code changed the test machinery ({names}). Only its confirmed points count "
                "until the teacher has looked."
            )
            names = printable(", ".join(replaced[:_MAX_NAMED]))
            self.alert(NoteKind.TAMPERING, message.format(names=names))
            for question in exposed:
                settling.pending(question)
        elif exposed:
            self._look_for_signs_of_tampering()

    def _look_for_signs_of_tampering(self) -> None:
        """Tell the first sign that the teacher's own code does not show too."""
        test_files = self.exercise.test_files
        signs = signs_of_tampering(self.program, test_files)
        if not signs:
            return
        usual = signs_of_tampering(self.prepared.reference, test_files)
        usual |= signs_of_tampering(self.prepared.template, test_files)
        if sign := next((sign for sign in signs if sign not in usual), None):
            message = _(
                "This code uses `{name}`, with which it could deceive the checks that share its "
                "process. The teacher will have a look."
            ).format(name=printable(sign))
            self.alert(NoteKind.MAY_TAMPER, message, self.program.locate(signs[sign]))

    def look_for_bugs_under_given_code(self) -> None:
        """Have the questions wait that earn less with the student's own version of given code."""
        reading = other_readings.with_own_given_code(self.prepared, self.program)
        if reading is None:
            return
        earning = [question for question in self.graded.values() if question.earned]
        if worse := [question for question, gain in self._gains(reading, earning) if gain < 0]:
            self.notes.append(reading.note(worse))
            for question in worse:
                settling.pending(question)

    def look_for_kinder_readings(self) -> None:
        """Flag each question that earns more in another reading, with the first that shows it."""
        lost = self._lost()
        if not lost:
            return
        for reading in self._kinder_readings(lost):
            if better := [question for question, gain in self._gains(reading, lost) if gain > 0]:
                self.notes.append(reading.note(better))
                lost = [question for question in lost if question not in better]

    def _kinder_readings(self, lost: list[Question]) -> Iterator[OtherReading]:
        yield from other_readings.with_nothing_put_back(self.program)
        if not self._has_note(NoteKind.NAME_REUSED):  # which already tells of later cells
            yield from other_readings.above_later_cells(self.prepared, self.program, lost)
        yield from other_readings.without_trials(self.prepared, self.program)
        yield from other_readings.cell_by_cell(self.program)

    def _gains(
        self, reading: OtherReading, questions: list[Question]
    ) -> list[tuple[Question, Fraction]]:
        """Grade these questions in the other reading, and give the points that each gains there."""
        questions = list(filter(reading.bears_on, questions))
        ids = [question.id for question in questions]
        other = marks_of(self.prepared, reading.program, ids, even_untouched=self.even_untouched)
        return [(question, other[question.id].earned - question.earned) for question in questions]

    def _lost(self) -> list[Question]:
        return [q for q in self.graded.values() if q.status in ("failed", "partial")]

    def look_for_unfair_losses(self) -> None:
        """Tell of the errors whose cause may lie with Bareme or the machine."""
        hidden = {check.id for check in self.prepared.checks if check.hidden}
        public = [each for each in self.troubles.values() if isinstance(each, Explanation)]
        secret: list[Explanation] = []
        for id, outcome in self.code.outcomes.items():
            failure = outcome.ending.failure
            if failure and failure.explanation:
                is_secret = id in hidden or failure.kind == "unexplained"
                (secret if is_secret else public).append(failure.explanation)
        self.notes += blame.unfair_notes(self.program, self.prepared.environment, public, secret)

    def look_for_a_full_disk(self) -> None:
        if any(session.is_disk_full() for session in self.questions.sessions):
            message = _("The disk was full while this work was graded. Grade it again.")
            self.alert(NoteKind.DISK_FULL, message)

    def result(self) -> GradedWork:
        questions = list(self.graded.values())
        report = scoring.exercise_report(self.exercise.id, self.exercise.title, questions)
        for check in self.prepared.checks:
            outcome = self.code.outcomes.get(check.id)
            # Where the reference's pass was confirmed, the doubt is about the student alone.
            if check.obstacle or (outcome and outcome.is_unconfirmed and check.trusted is None):
                reason = wording.obstacle(check.obstacle or Obstacle("reference"))
                report.together.setdefault(check.file, reason)
        protections = weakest(session.protections for session in self.questions.sessions)
        is_unconfined = bool(self.prepared.needs)
        return GradedWork(report, self.notes, protections, self._is_repeatable(), is_unconfined)

    def _is_repeatable(self) -> bool:
        """May the result be cached? Not if the machine's load or its state may have decided it."""
        return not (
            self._has_note(NoteKind.DISK_FULL)
            or Conversation.waits_cut_short > self._earlier_waits
            or self.code.has_failed_a_timed_check()
            or any(question.status == "ungraded" for question in self.graded.values())
            or self.prepared.tests_environment.outside_files
            or not self.prepared.has_packaged_libraries
        )

    def alert(self, kind: NoteKind, message: str, location: Location | None = None) -> None:
        self.notes.append(kind.note(message, self.exercise.id, location))

    def _has_note(self, kind: NoteKind) -> bool:
        return any(note.code == kind.code for note in self.notes)
