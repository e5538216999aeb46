"""Similar work, among classes that are made up here. No code is run."""

import random
from itertools import product
from textwrap import indent

import pytest
from courses import ROOT
from review.made_up_work import DISGUISED, ORIGINAL, notable, own_work, pairs_in

from bareme.classwork.review.similar.clusters import clusters
from bareme.classwork.review.similar.ranking import Ranking
from bareme.classwork.review.similar.traits import Trait, traits_of
from bareme.course.loading import load_exercises
from bareme.model.review import Pair, Span

[PARTIE] = load_exercises(ROOT, ["partie"])
TEMPLATE, REFERENCE = (
    work.files["partie.py"].text for work in (PARTIE.template_work, PARTIE.reference_work)
)
ANSWER = """## Question 7
Je prendrais volontiers le tri par insertion, puisque toutes les piles perdent une carte en même
temps et gardent donc leur rang ; seule la pile toute neuve doit remonter vers sa place, comme une
carte que le joueur glisse dans sa main déjà rangée.
"""


def pairs(students, classmates=20, teams=None, wrong_values=None):
    others = {f"s{n}": own_work(n) for n in range(classmates)}
    return pairs_in(PARTIE, others | students, teams, wrong_values)


def kinds(pair):
    return [evidence.kind for evidence in pair.evidence]


def test_a_disguise_leaves_the_same_traits():
    original, disguised = (
        {trait.key for trait in traits_of({"f.py": text}, {"runs"}) if trait.kind == "code"}
        for text in (ORIGINAL, DISGUISED)
    )
    assert len(original & disguised) > 0.85 * len(original | disguised)


@pytest.mark.parametrize("classmates", [0, 1, 20, 200])
@pytest.mark.parametrize(
    "copy",
    [
        ORIGINAL,
        DISGUISED,
        own_work(1000) + DISGUISED[DISGUISED.index("def runs") :],
        DISGUISED.replace("while lignes:", "while lignes").replace("debut = k", "debut = = k $"),
    ],
    ids=["identical", "disguised", "partial", "broken"],
)
def test_a_copy_is_the_one_notable_pair_in_a_class_of_any_size(copy, classmates):
    found = pairs({"a": ORIGINAL, "b": copy}, classmates)
    assert notable(found) == [("a", "b")]
    assert len(found) == min(50, (classmates + 2) * (classmates + 1) // 2)
    assert [pair.score for pair in found] == sorted((pair.score for pair in found), reverse=True)


def test_a_large_class_shows_a_whole_copy_among_many_who_share_one_long_function():
    def traits(programs):
        sizes = (400, 10, 10, 10, 10)
        return [
            Trait(hash((part, program, number)), "code", str(part))
            for part, (program, size) in enumerate(zip(programs, sizes, strict=True))
            for number in range(size)
        ]

    chance, ranking = random.Random(0), Ranking(())
    class_work = [[number % 10, *chance.choices(range(8), k=4)] for number in range(300)]
    for number, programs in enumerate([*class_work, class_work[0]]):
        ranking.add(number, traits(programs))
    assert (0, 300) in [pair[1:] for pair in ranking.rank()[:5]]


def test_the_shared_parts_are_marked_on_both_sides():
    pair = pairs({"a": ORIGINAL, "b": DISGUISED})[0]
    assert [part.spans for part in pair.parts] == [
        (Span("partie.py", 2, 14), Span("partie.py", 13, 30)),
        (Span("partie.py", 16, 22), Span("partie.py", 2, 10)),
    ]
    assert kinds(pair) == ["code"]
    assert kinds(pairs({"a": ORIGINAL, "b": ORIGINAL})[0]) == ["identical", "code", "names"]


def test_thirty_honest_solutions_of_a_short_question_raise_nothing():
    empty = ["len(self.precedents) == 0", "self.precedents == []", "not self.precedents"]
    last = ["self.precedents[-1]", "self.precedents[len(self.precedents) - 1]"]
    forms = [
        "if {0}:\n    return False\nreturn self.courant == {1}",
        "return not ({0}) and {1} == self.courant",
        "if {0}:\n    return False\nelif {1} == self.courant:\n    return True\nreturn False",
        "if {0}:\n    return False\ndernier = {1}\nif len(dernier) != len(self.courant):\n"
        "    return False\nfor i in range(len(dernier)):\n    if dernier[i] != self.courant[i]:\n"
        "        return False\nreturn True",
    ]
    bodies = [form.format(*parts) for form, *parts in product(forms, empty, last)]
    bodies += [
        "try:\n    return self.courant == self.precedents[-1]\nexcept:\n    return False"
    ] * 2
    bodies += bodies[:4]
    for base in (TEMPLATE, REFERENCE):
        head, _cut, tail = base.partition("    def est_cyclique")
        head = head[: head.rindex('"""') + 4]
        works = (f"{head}{indent(body, ' ' * 8)}\n\n    def est_cyclique{tail}" for body in bodies)
        found = pairs({f"s{n}": work for n, work in enumerate(works)}, classmates=0)
        assert (len(bodies), len(found), notable(found)) == (30, 50, [])


def test_the_template_and_what_everybody_has_count_for_nothing():
    [pair] = pairs({"a": TEMPLATE, "b": TEMPLATE}, classmates=0)
    assert (pair.score, pair.parts) == (0, [])
    from_the_lesson = {f"s{n}": ORIGINAL + own_work(n) for n in range(20)}
    assert notable(pairs(from_the_lesson)) == []


def test_teammates_are_no_pair_and_do_not_make_their_work_common():
    students = dict.fromkeys("abcd", ORIGINAL) | {"e": DISGUISED}
    found = pairs(students, classmates=4, teams=dict.fromkeys("abcd", "team"))
    assert notable(found) == [(member, "e") for member in "abcd"]
    assert all(not set(pair.students) <= set("abcd") for pair in found)


def test_a_ring_is_one_cluster():
    found = pairs(dict.fromkeys("abcde", ORIGINAL) | {"f": DISGUISED}, classmates=24)
    assert [cluster.students for cluster in clusters(found)] == [list("abcdef")]


def test_clusters_follow_chains_of_notable_pairs_within_an_exercise():
    links = [("ab", "x", True), ("cd", "x", True), ("ae", "y", True), ("bd", "x", True)]
    found = [Pair(tuple(two), id, 1, flag) for two, id, flag in [*links, ("af", "x", False)]]
    assert [(c.exercise, "".join(c.students)) for c in clusters(found)] == [
        ("x", "abcd"),
        ("y", "ae"),
    ]


def test_a_written_answer_is_evidence_even_when_wrapped_anew():
    rewrapped = ANSWER.replace(" puisque", "\npuisque").replace("même\n", "meme ")
    students = {
        id: {"partie.py": own_work(number), "partie.md": text}
        for number, (id, text) in enumerate({"a": ANSWER, "b": rewrapped}.items(), 100)
    }
    pair = pairs(students)[0]
    assert (pair.students, pair.notable, kinds(pair)) == (("a", "b"), True, ["answer"])
    assert pair.evidence[0].quote.startswith("Je prendrais volontiers")


def test_a_rare_comment_or_mistake_is_evidence():
    comment = "# attention, ici on compte les piles à l'envers\n"
    students = {"a": comment + own_work(100), "b": own_work(101) + comment}
    wrong_values = {"a": "[7, 7]", "b": "[7, 7]"} | {f"s{n}": "None" for n in range(12)}
    first, *others = pairs(students, wrong_values=wrong_values)
    assert (first.students, kinds(first)) == (("a", "b"), ["comment", "mistake"])
    assert first.evidence[0].quote == comment.strip()
    assert all("mistake" not in kinds(pair) for pair in others)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\0",
        "(" * 500,
        "x = " + "1 + " * 5000 + "1",
        "x = 0x" + "f" * 9000,
        "'''\n\ud800",
        "$\n" * 99,
    ],
    ids=range(7),
)
def test_no_text_stops_the_review(text):
    assert notable(pairs({"a": ORIGINAL, "b": DISGUISED, "c": text}, classmates=3)) == [("a", "b")]
