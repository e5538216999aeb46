"""Whatever a teacher does, in any order, no mark changes unless they did it or are told."""

import itertools
import re
import shutil

import pytest
from app.school import RIGHT, SQUARE, TESTS, ZERO, School, exercise, marks_in, text_of, work
from courses import write
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bareme.classwork.results.marks import AnswerId

pytestmark = pytest.mark.xdist_group("school")
CLASS = {"ada": RIGHT, "bob": SQUARE}
PASSED = {
    "first": {RIGHT: 1, SQUARE: 0.5, ZERO: 0},
    "easy": {RIGHT: 1, SQUARE: 1, ZERO: 0.5},
    "triple": {RIGHT: 0, SQUARE: 0.5, ZERO: 0},
}


class Teacher(RuleBasedStateMachine):
    """The model knows the course, the version of it that the assignment has, each student's code,
    and the share of each question that the teacher gave. From these it works out every mark."""

    def __init__(self, folder):
        super().__init__()
        self.course = {"tests": "first", "double": 4, "why": 4}
        self.kept, self.late, self.given, self.undoable = dict(self.course), {}, {}, []
        self.school = School(write(folder, exercise()))
        self.school.grade_in_app({name: work(code, name) for name, code in CLASS.items()})

    def teardown(self):
        self.school.close()

    def expected(self):
        marks = {}
        for name, code in (CLASS | self.late).items():
            double = self.given.get((name, "double"), PASSED[self.kept["tests"]][code])
            why = self.given.get((name, "why"))
            points = double * self.kept["double"] + (why or 0) * self.kept["why"]
            mark = 20 * points / (self.kept["double"] + self.kept["why"])
            marks[name] = f"{round(mark + 1e-9, 2):g}" if mark or why is not None else ""
        return marks

    def must_tell(self, before, told):
        now = self.expected()
        for name in (name for name in before if before[name] != now.get(name)):
            after = now[name] or "?" if name in now else "no longer in the class"
            marks = (
                re.escape(mark) + r"( \(provisional\))?" for mark in (before[name] or "?", after)
            )
            assert re.search(rf"{name} {next(marks)} (→ )?{next(marks)}", told), told

    @invariant()
    def the_gradebook_has_the_expected_marks(self):
        assert self.school.marks() == self.expected()

    @rule(tests=st.sampled_from(["first", "easy"]))
    def import_a_second_version(self, tests):
        write(self.school.folder, exercise("sums_v2", tests))

    @rule(points=st.sampled_from([(4, 4), (4, 8), (3, 1)]))
    def change_points(self, points):
        self.change_course(double=points[0], why=points[1])

    @rule(tests=st.sampled_from(list(TESTS)))
    def replace(self, tests):
        self.change_course(tests=tests)

    def change_course(self, **changes):
        self.course |= changes
        self.school.set(**self.course)
        assert ("since this class was graded" in self.school.page()) == (self.course != self.kept)

    @rule(in_app=st.booleans())
    def grade(self, in_app):
        before, old_points = self.expected(), self.kept["why"]
        shutil.rmtree(self.school.out / "earlier", ignore_errors=True)
        self.kept = dict(self.course)
        if in_app:
            rehearsal = self.school.rehearse()
            self.must_tell(before, text_of(rehearsal))
            assert self.school.marks() == before
            told = text_of(self.school.apply(rehearsal))
        else:
            told = self.school.grade(exercise_ids=["sums"])
        self.must_tell(before, told)
        if before != self.expected():
            assert [marks_in(out) for out in self.school.out.glob("earlier/*")] == [before]
        marked = [self.given.get((name, "why")) is not None for name in before]
        if old_points != self.kept["why"] and any(marked):
            assert "sums.why is now out of" in told

    @rule(
        data=st.data(),
        question=st.sampled_from(["double", "why"]),
        share=st.sampled_from([0, 0.25, 0.75, 1]),
    )
    def mark(self, data, question, share):
        name = data.draw(st.sampled_from(sorted(CLASS | self.late)))
        score = str(share * self.kept[question])
        done = self.school.mark(AnswerId(name, "sums", question), score=score)
        if done["action"]:
            self.undoable.append(
                (done["action"], (name, question), self.given.get((name, question)))
            )
        self.given[name, question] = share

    @precondition(lambda self: self.undoable and self.undoable[-1][1][0] in CLASS | self.late)
    @rule()
    def undo(self):
        action, answer, share = self.undoable.pop()
        site = self.school.site
        assert site.post(f"{site.assignment}/mark/undo/{action}").status_code == 200
        self.given[answer] = share
        self.given = {key: given for key, given in self.given.items() if given is not None}

    @rule(name=st.sampled_from(["bob", "cat"]), code=st.sampled_from([RIGHT, ZERO]))
    def add_late_work(self, name, code):
        before = self.expected()
        self.late[name] = code
        self.must_tell(before, text_of(self.school.add_late(name, work(code, name))))

    @precondition(lambda self: self.late)
    @rule()
    def remove_late_work(self):
        before, (name, _code) = self.expected(), self.late.popitem()
        self.must_tell(before, text_of(self.school.act("/late/remove", student=name)))

    @rule()
    def restart(self):
        self.school.restart()
        assert marks_in(self.school.out) == self.expected()


def test_no_mark_changes_without_the_teacher_being_told(quick, tmp_path):
    folders = (tmp_path / str(number) for number in itertools.count())
    run_state_machine_as_test(
        seed(1)(lambda: Teacher(next(folders))),
        settings=settings(
            max_examples=6,
            stateful_step_count=25,
            deadline=None,
            phases=[Phase.generate],  # shrinking would take minutes
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
