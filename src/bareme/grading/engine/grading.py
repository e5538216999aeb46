"""One student's work on one exercise. `_Grading.run` lists the stages."""

from collections.abc import Sequence

from msgspec.structs import replace

from bareme.grading.engine import blame, cells, needs
from bareme.grading.engine.feedback import notes, wording
from bareme.grading.engine.head_start import given
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.questions import Questions
from bareme.grading.engine.reused_names import reused_name_notes
from bareme.grading.engine.tampering import signs_of_tampering
from bareme.grading.engine.trials import Trials
from bareme.grading.sandbox import lacks
from bareme.model import scoring
from bareme.model.graded import Graded
from bareme.model.notes import NoteKind
from bareme.model.recording import Obstacle
from bareme.model.report import Note, Question
from bareme.model.submission import Work
from bareme.protocol.stop import Explanation, Stop
from bareme.source_text.syntax import room_to_recurse
from bareme.support.i18n import _
from bareme.support.text import printable

_MAX_NAMED = 5


def grade_work(prepared: PreparedExercise, work: Work, even_untouched: bool = False) -> Graded:
    """The result depends on this work and on the exercise, and on no student graded before.

    `even_untouched` runs the checks on code that is as in the template, to see what it earns.
    """
    with prepared.for_one_program(), room_to_recurse():
        try:
            return _Grading(prepared, work, even_untouched).run()
        except RecursionError:
            return _too_deep(prepared, work)


def _too_deep(prepared: PreparedExercise, work: Work) -> Graded:
    """Reading the code took more depth than we have, so its questions wait for the teacher."""
    message = _("The code is nested or chained too deeply to be graded here.")
    code = {name: message for name in work.files if name.endswith(".py")}
    others = {name: file for name, file in work.files.items() if name not in code}
    grading = _Grading(prepared, replace(work, files=others, doubts=work.doubts | code), False)
    grading.alert(NoteKind.TOO_LARGE, message)
    return grading.run()


class _Grading:
    def __init__(self, prepared: PreparedExercise, work: Work, even_untouched: bool) -> None:
        self.prepared, self.exercise = prepared, prepared.exercise
        self.program = Program(self.exercise, work, prepared.given)
        self.questions = Questions(prepared, self.program, even_untouched=even_untouched)
        self.notes: list[Note] = []
        self.is_disk_full = False
        self._explained: set[str] = set()

    def run(self) -> Graded:
        with lacks.recorded() as lacked:
            self.questions.grade(list(self.exercise.questions))
        self.has_met_a_lack = bool(lacked)
        self.troubles = self.questions.explainer.troubles()
        self.tell_what_was_set_aside()
        if self.has_met_a_lack:
            self.leave_what_the_sandbox_lost()
        self.tell_what_needs_a_fresh_copy()
        self.look_for_tampering()
        self.look_for_bugs_under_given_code()
        self.look_for_losses_to_given_code()
        self.look_for_losses_to_later_cells()
        self.look_for_losses_to_trials()
        self.look_for_losses_to_unknown_cells()
        self.look_for_unfair_losses()
        return self.result()

    def tell_what_was_set_aside(self) -> None:
        id, program = self.exercise.id, self.program
        self.notes += notes.syntax_notes(id, program)
        self.notes += blame.limit_notes(program)
        self.notes += notes.top_level_notes(id, program, self.troubles)
        self.notes += reused_name_notes(self.exercise, program, self.questions.graded.values())
        self.notes += given.restored_notes(program)
        self.notes += self.questions.notes

    def leave_what_the_sandbox_lost(self) -> None:
        """The note only names what the code does, since a hidden check may have met the lack."""
        named = needs.lacks_named_in(module.tree for module in self.program.modules.values())
        message = _(
            "This code needs something that the sandbox lacks ({needs}). The questions that it "
            "does not pass there are left to the teacher."
        )
        others = _("a module, very deep recursion, or a size above two billion")
        self.alert(
            NoteKind.SANDBOX_LACKS,
            message.format(needs=", ".join(needs.described(named)) or others),
        )
        for question in self._lost():
            self.questions.leave_to_the_teacher(question)

    def tell_what_needs_a_fresh_copy(self) -> None:
        checker, id = self.questions.checker, self.exercise.id
        if checker.passed_alone:
            message = _(
                "{checks}: an earlier test changed a data file, so this was judged on a fresh "
                "copy. To do so for every check, add `fresh_copy = true` to exercise.toml."
            )
            self.notes.append(
                notes.about_checks(NoteKind.FRESH_COPY, message, checker.passed_alone, id)
            )
        if checker.would_pass_alone:
            message = _(
                "{checks}: this fails after the earlier checks, and passes alone. The code keeps "
                "something from one call to the next, such as a list that is a default value. If "
                "it is meant to, add `fresh_copy = true` to exercise.toml."
            )
            self.notes.append(
                notes.about_checks(NoteKind.KEEPS_STATE, message, checker.would_pass_alone, id)
            )

    def look_for_tampering(self) -> None:
        """Points that were not confirmed cannot be trusted once the machinery was touched."""
        exposed = [
            question
            for question in self.questions.graded.values()
            if question.score and not all(check.tamper_proof for check in question.checks)
        ]
        if replaced := self.questions.explainer.replaced():
            message = _(
                "This code changed the test machinery ({names}). Only its confirmed points count "
                "until the teacher has looked."
            )
            self.alert(
                NoteKind.TAMPERING,
                message.format(names=printable(", ".join(replaced[:_MAX_NAMED]))),
            )
            for question in exposed:
                self.questions.leave_to_the_teacher(question)
        elif exposed:
            self._look_for_signs_of_tampering()

    def _look_for_signs_of_tampering(self) -> None:
        signs = signs_of_tampering(self.program, self.exercise.test_files)
        if signs:
            for teachers in (self.prepared.reference, self.prepared.template):
                for sign in signs_of_tampering(teachers, self.exercise.test_files):
                    signs.pop(sign, None)
        for sign, line in list(signs.items())[:1]:
            message = _(
                "This code uses `{name}`, with which it could deceive the checks that share its "
                "process. The teacher will have a look."
            )
            self.alert(NoteKind.MAY_TAMPER, message.format(name=printable(sign)))
            self.notes[-1].location = self.program.locate(line)

    def look_for_bugs_under_given_code(self) -> None:
        """Unless the teacher listed it, that code is only given by our guess."""
        kept = given.without_changed_code(self.prepared.given, self.program)
        if self.exercise.definition.given is not None or len(kept) == len(self.prepared.given):
            return
        own = self._graded(Program(self.exercise, self.program.work, kept))
        worse = [q for q in self.questions.graded.values() if own[q.id].earned < q.earned]
        if worse:
            self.notes.append(given.broken_note(self.exercise.id, [q.title for q in worse]))
        for question in worse:
            self.questions.leave_to_the_teacher(question)

    def look_for_losses_to_given_code(self) -> None:
        """Changing what was given may be a way to cheat, or a fair way to answer."""
        if not self._lost() or not any(source.insertions for source in self.program.sources):
            return
        if better := self._better_with(Program(self.exercise, self.program.work)):
            self.notes.append(given.costly_note(self.exercise.id, better))

    def look_for_losses_to_trials(self) -> None:
        """Trying one's code below it is good practice, but may move a counter or fill a file."""
        trials = Trials(self.prepared, self.program) if self._lost() else None
        if trials and trials.lines and (better := self._better_with(trials.left_out())):
            self.notes.append(trials.costly_note(better))

    def look_for_losses_to_later_cells(self) -> None:
        """A teacher reads an answer under its question, whatever becomes of its data below."""
        if any(note.code == NoteKind.NAME_REUSED.code for note in self.notes):
            return  # which already says so
        for cut in cells.cuts(self.prepared, self.program, self._lost()):
            tried = [question for question in self._lost() if question.id in cut.questions]
            if tried and (better := self._better_with(cut.program(), tried)):
                self.notes.append(cut.costly_note(better))
                self._explained.update(better)

    def look_for_losses_to_unknown_cells(self) -> None:
        other = cells.other_reading(self.program) if self._lost() else None
        if other and (better := self._better_with(other)):
            self.notes.append(cells.other_reading_note(self.exercise.id, better))

    def _lost(self) -> list[Question]:
        """Without those whose loss is already put to the teacher."""
        lost = (q for q in self.questions.graded.values() if q.status in ("failed", "partial"))
        return [question for question in lost if question.title not in self._explained]

    def _graded(self, program: Program, only: Sequence[Question] = ()) -> dict[str, Question]:
        """Another version of the work. With `only`, those questions and what they build on."""
        even_untouched = self.questions.even_untouched
        other = Questions(self.prepared, program, even_untouched=even_untouched, is_quick=True)
        wanted = {id for q in only for id in (q.id, *self.exercise.prerequisites(q.id))}
        other.grade([id for id in self.exercise.questions if id in wanted or not only])
        return other.graded

    def _better_with(self, program: Program, only: Sequence[Question] = ()) -> list[str]:
        """The titles of the questions in which it earns more."""
        other = self._graded(program, only)
        return [q.title for q in only or self._lost() if other[q.id].earned > q.earned]

    def look_for_unfair_losses(self) -> None:
        graded = [question for question in self.questions.graded.values() if question.automatic]
        if all(question.status == "passed" for question in graded):
            return
        hidden = {check.id for check in self.prepared.checks if check.hidden}
        errors = [(t, False) for t in self.troubles.values() if isinstance(t, Explanation)]
        for id, outcome in self.questions.outcomes.items():
            if failure := outcome.ending.failure:
                is_secret = id in hidden or failure.kind == "unexplained"
                errors += [(failure.explanation, is_secret)] if failure.explanation else []
        errors.sort(key=lambda error: error[1])
        caught = blame.errors_maybe_caught(self.program, self.prepared.environment)
        errors += [(error, False) for error in caught]
        if not self.has_met_a_lack:  # which would be taken for one of these
            self.notes += blame.unfair_notes(self.program, errors)
        self.is_disk_full = any(session.is_disk_full() for session in self.questions.sessions)
        if self.is_disk_full:
            self.alert(
                NoteKind.DISK_FULL,
                _("The disk was full while this work was graded. Grade it again."),
            )

    def result(self) -> Graded:
        questions = list(self.questions.graded.values())
        report = scoring.exercise_report(self.exercise.id, self.exercise.title, questions)
        for check in self.prepared.checks:
            outcome = self.questions.outcomes.get(check.id)
            # Where the reference's pass was confirmed, the doubt is about the student alone.
            if check.obstacle or (outcome and outcome.is_unconfirmed and check.trusted is None):
                reason = wording.obstacle(check.obstacle or Obstacle("reference"))
                report.together.setdefault(check.file, reason)
        in_use = filter(None, (session.protections for session in self.questions.sessions))
        protections = min(in_use, key=len, default=[])
        is_unconfined = bool(self.prepared.needs)
        return Graded(report, self.notes, protections, self._is_repeatable(), is_unconfined)

    def _is_repeatable(self) -> bool:
        troubles = self.questions.runner.session.troubles
        return not (
            self.is_disk_full
            or self.questions.depends_on_load
            or any(isinstance(t, Stop) and t.cause == "wait" for t in troubles.values())
            or any(question.status == "ungraded" for question in self.questions.graded.values())
            or self.prepared.tests_environment.outside_files
            or not self.prepared.has_packaged_libraries
        )

    def alert(self, kind: NoteKind, message: str) -> None:
        self.notes.append(kind.note(message, self.exercise.id))
