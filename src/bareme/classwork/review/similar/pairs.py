"""An exercise's closest pairs, each with the reasons to look at it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from bareme.classwork.review.punctuation import split_comment
from bareme.classwork.review.similar.given import GivenCode
from bareme.classwork.review.similar.passages import SharedPassage, passages
from bareme.classwork.review.similar.questions import QuestionFinder
from bareme.classwork.review.similar.ranking import Ranking, likeness
from bareme.classwork.review.similar.traits import Trait, mistakes, traits_of
from bareme.model.exercise import Exercise
from bareme.model.report import ExerciseReport, Student
from bareme.model.review import Evidence, Pair, SharedPart, Span
from bareme.model.submission import SourceFile, Work
from bareme.support.i18n import _, localised, ngettext
from bareme.support.text import abridged

_CLOSEST = 50  # pairs that are listed even if they are not notable
_MOST_EXPLAINED = 1000  # pairs
_MOST_REMEMBERED = 64  # students
_NOTABLE = 0.5  # a score
_LONGEST_QUOTE = 200
_MOST_QUOTES = 3
_LEAST_NAMES = 3  # the weight of about three lines with the same unusual names
_RARE = 0.5  # the weight from which a shared mistake is evidence
_ALIKE = 1.5  # the likeness from which a question is named


@dataclass(eq=False)
class _StudentWork:
    student: str
    files: dict[str, SourceFile]
    mistakes: list[Trait]


class SimilarWork:
    """Compares a class's work on one exercise: `add` each student's, then ask for the `pairs`."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise, self._given = exercise, GivenCode(exercise)
        self._questions = QuestionFinder(exercise, self._given.names)
        self._ranking = Ranking(self._given.keys_in(exercise.reference))
        self._entries: list[_StudentWork] = []
        self._remembered_traits = lru_cache(_MOST_REMEMBERED)(self._traits)

    def add(self, student: Student, work: Work, result: ExerciseReport) -> None:
        files = {n: file for n, file in work.files.items() if n not in self._exercise.support}
        if files:
            self._entries.append(_StudentWork(student.id, files, list(mistakes(result))))
            team = student.group_id or student.group or (student.id,)
            self._ranking.add(team, self._traits(self._entries[-1]))

    def pairs(self) -> Iterator[Pair]:
        """Yields the notable pairs, and the closest ones in any case, closest first."""
        for rank, (score, first, second) in enumerate(self._ranking.rank()):
            if rank >= _CLOSEST and score < _NOTABLE:
                break
            one, other = self._entries[first], self._entries[second]
            students = one.student, other.student
            pair = Pair(students, self._exercise.id, round(score, 4), score >= _NOTABLE)
            if rank < _MOST_EXPLAINED:
                self._explain(pair, one, other)
            yield pair

    def texts(self, students: set[str]) -> Iterator[tuple[str, dict[str, str]]]:
        for entry in self._entries:
            if entry.student in students:
                yield entry.student, {name: file.text for name, file in entry.files.items()}

    def _traits(self, entry: _StudentWork) -> list[Trait]:
        texts = {name: file.text for name, file in entry.files.items()}
        every = traits_of(texts, self._given.names, self._questions.of_functions)
        own = self._given.own_traits(every, texts)
        # Where all the code is the teacher's, so are its mistakes.
        present = {trait.question for trait in every if trait.kind == "code"}
        written = {trait.question for trait in own if trait.kind == "code"}
        untouched = present - written if written else self._questions.answered_in_code
        return own + [mistake for mistake in entry.mistakes if mistake.question not in untouched]

    def _explain(self, pair: Pair, one: _StudentWork, other: _StudentWork) -> None:
        mine, theirs = self._remembered_traits(one), self._remembered_traits(other)
        alike = passages(mine, theirs, self._ranking.weight)
        their_keys = {trait.key for trait in theirs}
        shared = {trait.key: trait for trait in mine if trait.key in their_keys}.values()
        rare = [t for t in shared if t.kind == "mistake" and self._ranking.weight(t.key) >= _RARE]
        pair.evidence += _about_code(one, other, alike)
        if sum(self._ranking.weight(t.key) for t in shared if t.kind == "names") >= _LEAST_NAMES:
            message = _("Variables have the same names, in the same places.")
            pair.evidence.append(Evidence("names", message))
        pair.evidence += [*_about_words(one, alike), *map(self._about_mistake, rare)]
        pair.parts = [SharedPart((passage.one, passage.other)) for passage in alike]
        questions = self._alike_in_code(mine, theirs) & self._alike_in_code(theirs, mine)
        questions.update(mistake.question for mistake in rare)
        for span in (passage.one for passage in alike if passage.kind == "answer"):
            questions.update(self._questions.of_passage(one.files[span.file].text, span))
        pair.questions = self._questions.named(questions)

    def _alike_in_code(self, mine: list[Trait], theirs: list[Trait]) -> set[str]:
        """Finds the questions in which much of what is rare in my code is in theirs too."""
        their_traits = {(trait.question, trait.key) for trait in theirs}
        sizes: dict[str, float] = defaultdict(float)
        shared: dict[str, float] = defaultdict(float)
        for question, key in {(t.question, t.key) for t in mine if t.kind == "code"}:
            sizes[question] += self._ranking.rarity(key)
            if (question, key) in their_traits and (weight := self._ranking.weight(key)):
                shared[question] += weight
        return {id for id, weight in shared.items() if likeness(weight, sizes[id]) >= _ALIKE}

    def _about_mistake(self, mistake: Trait) -> Evidence:
        spec = self._exercise.questions.get(mistake.question)
        title = (spec and localised(spec.title)) or mistake.question
        message = _("In “{question}”, both give the same wrong results, as few others do.")
        return Evidence("mistake", message.format(question=title))


def _about_code(
    one: _StudentWork, other: _StudentWork, alike: list[SharedPassage]
) -> Iterator[Evidence]:
    for name in sorted({passage.one.file for passage in alike} & other.files.keys()):
        if one.files[name].text.split() == other.files[name].text.split():
            message = _("{file} is the same in both, word for word.")
            yield Evidence("identical", message.format(file=name))
    lines = {
        (passage.one.file, number)
        for passage in alike
        if passage.kind == "code"
        for number, line in enumerate(_lines(one, passage.one), passage.one.first)
        if split_comment(line)[0].strip()
    }
    if lines:
        message = ngettext(
            "{count} line of code is built alike, in a way that is rare in this class.",
            "{count} lines of code are built alike, in a way that is rare in this class.",
            len(lines),
        )
        yield Evidence("code", message.format(count=len(lines)))


def _about_words(entry: _StudentWork, alike: list[SharedPassage]) -> Iterator[Evidence]:
    worded = sorted((p for p in alike if p.kind != "code"), key=lambda p: -p.weight)
    for passage in worded[:_MOST_QUOTES]:
        lines = _lines(entry, passage.one)
        if passage.kind == "comment":
            words = " ".join(split_comment(line)[1].strip() or line for line in lines)
            yield Evidence("comment", _("A comment has the same wording."), _quote(words))
        else:
            message = _("A written answer has the same wording.")
            yield Evidence("answer", message, _quote(" ".join(lines)))


def _quote(text: str) -> str:
    words = " ".join(text.split())
    return abridged(words, _LONGEST_QUOTE)


def _lines(entry: _StudentWork, span: Span) -> list[str]:
    return entry.files[span.file].text.split("\n")[span.first - 1 : span.last]
