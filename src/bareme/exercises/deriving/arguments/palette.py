"""The sorts of value that beginners' functions take, and the signs that a parameter is of each."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bareme.exercises.deriving.calls import Verbatim
from bareme.exercises.deriving.statement import speaks_of_sorting
from bareme.exercises.deriving.subjects import Subject
from bareme.source_text.examples.drawings import NEW_TURTLE
from bareme.support.text import unaccented


class Sort(NamedTuple):
    """A sort of value, with the patterns that suggest it for a parameter.

    The n-th samples of all the sorts go together, so that a rank is within its list.
    """

    samples: list[Any]
    others: Sequence[Any] = ()  # for a second parameter of this sort
    annotation: str = "$^"
    name: str = "$^"  # of the parameter
    code: str = "$^"  # of the function, where `P` stands for the parameter
    words: str = "$^"  # of the statement
    odds: float = 0  # before any pattern is looked for


_LISTS = r"(list|sequence|iterable|tuple)"
_IS_WALKED = r"in P\b|len\(P\)|P\[|(sum|max|min|sorted|enumerate|reversed|set|zip)\(P[,)]"
_IS_TEXT = (
    r"P\.(lower|upper|split|strip|replace|is[a-z]+|find|startswith|endswith)\(|ord\("
    r"|P\[[^]]*\] [=!]= '|\w = ''|in '"
)
_LIST_NAME = r"(?i)t\d?|l\d?|tab\w*|liste?\w*|lst\w*|seq\w*|arr\w*|\w+s"
_TEXT_NAME = r"(?i)s\d?|ch\d?|(mot|word|chaine|str|string|text|txt|nom|name|prenom|message)\w*"
_NUMBERS = [[4, 1, 3, 1, 7], [2, 1], [5, 9, 5, 2, 6, 8], [3, 4, 6]]
_MORE_NUMBERS = [[3, 8], [7, 1, 1, 4], [9, 2, 5], [5]]
_WORDS = [["lion", "zebra", "lion", "ara"], ["cobra", "boa"], ["ara", "panda", "koala"], ["boa"]]
_PEOPLE = [[("Ada", 17), ("Noa", 12), ("Lou", 15)], [("Sam", 9), ("Ada", 14)], [("Eli", 11)]]
_GRIDS = [[[1, 2], [3, 4]], [[5, 0, 2], [1, 7, 1], [4, 3, 6]], [[2, 2], [0, 9]]]

_LISTS_OF_NUMBERS = Sort(
    _NUMBERS, _MORE_NUMBERS, _LISTS + r"(\[int.*)?", _LIST_NAME, _IS_WALKED, odds=1
)
_SORTS = [
    Sort(
        [3, 1, 9, 12],
        [8, 4, 6, 5],
        r"int",
        r"[a-eijkmnpqxy]\d?|n\w*|\w*(taille|size|age|annee|year|val|elt|count)\w*",
        r"range\([^)]*\bP\b|P (%|//|[<>]=?|- 1|\*\*)|P [=!]= \d",
        odds=1.5,
    ),
    Sort(
        [3, 1, 5, 2], [1, 0, 2, 0], r"int", r"[ijk]\d?|(ind|pos|rang|rank)\w*", r"\[P\]", odds=0.4
    ),
    Sort(
        [2.5, 10.0, 0.75, 42.3],
        [4.2, 1.5, 3.0, 8.25],
        r"float",
        r"(prix|price|temp|poids|weight|masse|rayon|radius|montant|amount|celsius)\w*",
        words=r"flottant|\bfloat|\breel",
        odds=0.3,
    ),
    Sort(
        [True, False, True, False],
        [True, True, False, False],
        r"bool",
        r"(est|is|has)_\w+",
        r"(not|if|and|or|return) P( and| or|:|\n)",
        r"bool",
        odds=-1,
    ),
    _LISTS_OF_NUMBERS,
    Sort(
        _NUMBERS,
        [[2, 1, 8, 3, 3], [6, 4], [5, 1, 7, 2, 2, 9], [1, 3, 2]],
        _LISTS + r"(\[int.*)?",
        _LIST_NAME,
        _IS_WALKED,
        r"meme (taille|longueur)|same (length|size)|zip\(",
        odds=0.5,
    ),
    Sort(
        [[12.5, 8.0, 15.25], [9.5, 14.0], [3.5, 3.5, 7.0, 1.25], [6.0, 2.5, 11.0]],
        annotation=_LISTS + r"\[float.*",
        code=_IS_WALKED,
    ),
    Sort(
        [[1, 0, 1, 1, 0], [0, 1], [1, 1, 0, 0, 1, 0], [1, 0, 0]],
        [[0, 0, 1, 1, 1], [1, 1], [0, 1, 0, 1, 1, 0], [1, 1, 0]],
        _LISTS + r"(\[int.*)?",
        r"bits?",
        _IS_WALKED,
        r"binai|binary(?! search)|\b0 (et|ou|and|or) (de )?1\b",
    ),
    Sort(
        ["ananas", "radar", "mission", "python"],
        ["nana", "radis", "mission", "typhon"],
        r"str",
        _TEXT_NAME,
        _IS_TEXT,
        r"chaine|string|\bmots?\b|\bwords?\b",
        odds=0.7,
    ),
    Sort(
        ["a", "r", "s", "z"],
        ["o", "a", "t", "y"],
        r"str",
        r"c\d?|(car|char|lettre|letter)\w*(?<!s)",
        r"ord\(P\)|== P\b|P in ",
        odds=0.2,
    ),
    Sort(["ANANAS", "RADAR", "ZEBRE", "PYTHON"], [], r"str", _TEXT_NAME, r"'A'|'ABC|\b65\b"),
    Sort(["1211", "35", "90477", "682"], ["47", "35", "101", "9"], r"str", code=r"int\(P"),
    Sort(["1A", "FF", "2C0", "7"], [], r"str", r"hex\w*", words=r"hexa?"),
    Sort(["1011", "10", "110010", "111"], [], r"str", r"bin\w*|bits", r"[=!]= '[01]'", r"bin"),
    Sort(
        ["un petit train", "le radar", "la pluie et le vent", "Ada code en Python"],
        annotation=r"str",
        name=r"(phrase|sentence|text|ligne|line)\w*",
        code=r"P\.split\(|' '",
        words=r"phrase|sentence",
    ),
    Sort(_WORDS, [], _LISTS + r"(\[str.*)?", r"(mots|words|noms|names|strings)", r"join\(P\)"),
    Sort(
        _GRIDS,
        [[[0, 1], [5, 2]], [[1, 1, 2], [3, 0, 4], [2, 6, 1]], [[7, 3], [1, 1]]],
        _LISTS + r"(\[list.*)?",
        r"(?i)m\d?|(mat|gri[dl]|image|img|plateau|board)\w*",
        r"P\[[^]]+\]\[|len\(P\[",
    ),
    Sort(
        [[(12, 2), (8, 1), (15, 3)], [(9, 1), (14, 2)], [(6, 4)], [(3, 5), (7, 7), (1, 2)]],
        annotation=_LISTS + r"(\[tuple.*)?",
        name=r"points|couples|pairs",
        code=r"for \(?\w+, \w+\)? in P\b|\w\[[01]\]",
    ),
    Sort(_PEOPLE, [], _LISTS + r"(\[tuple.*)?", r"people|eleves|students", r"\w\[[01]\]"),
    Sort(
        [(1, 2), (4, 0), (3, 7), (5, 5)],
        [(4, 6), (1, 1), (0, 3), (5, 5)],
        r"tuple(\[\w+, \w+\])?",
        r"(?i)p\d|pt\d?|point\w?",
        r", \w+\)? = P\n|P\[1\]",
    ),
    Sort(
        [dict(people) for people in _PEOPLE],
        [{"Noa": 3, "Eli": 8}, {"Ada": 5}, {"Lou": 2, "Sam": 4}],
        r"dict.*",
        r"d\d?|dic\w*",
        r"P\.(items|keys|values|get)\(|for (\w+) in P:(?s:.*)P\[\2\]",
        r"dictionna|\bdict",
        odds=0.6,
    ),
    Sort(["Ada", "Sam", "Noa"], ["Lou", "Ada", "Eli"], r"str", r"nom|name|cle|key", r"\[P\]"),
    Sort(
        [[[1, 2], [2], [0], [0]], [[1], [0]], [[1, 3], [0, 2], [1], [0], [5], [4]]], name=r"adj\w*"
    ),
    Sort(
        [{0: [1, 2], 1: [0, 3], 2: [0], 3: [1]}, {0: [1], 1: [0], 2: []}],
        annotation=r"dict.*",
        name=r"(?i)g|graphe?",
    ),
    Sort([{1, 3, 4}, {2, 1}, {5, 8, 9, 2}], [{3, 7}, {1, 2, 6}, {4}], r"set.*", code=r"P [&|] "),
    Sort(
        [Verbatim("abs"), Verbatim("lambda x: 2 * x - 3"), Verbatim("lambda x: x * x - 2")],
        annotation=r"callable.*",
        name=r"f|g|fn|func\w*|fonction",
        code=r"\bP\(",
    ),
    Sort(
        [((None, 1, None), 3, (None, 5, (None, 9, None))), ((None, 2, None), 4, None)],
        name=r"arbre|tree|abr",
        code=r"P\[2\]",
    ),
]
COLOURS = ["red", "blue", "green", "orange", "purple"]
_FOR_TURTLES = [
    Sort(
        [Verbatim(NEW_TURTLE)],
        annotation=r".*turtle",
        name=r"t|tortue|turtle|pen|crayon",
        code=r"P\.(forward|fd|goto|circle|left|right|penup|up)\(|\(P, ",
    ),
    Sort(
        [90, 60, 150, 120],
        [40, 100, 70, 50],
        r"int|float",
        r"[chlrw]\d?|(cot[eé]|side|long|len|taille|size|ray|rad|larg|haut|width|height|dist|pas)\w*",
        r"(forward|fd|circle|dot)\([^)]*\bP\b",
        odds=1.5,
    ),
    Sort([30, 45, 20, 60], name=r"angle\w*", code=r"(left|right|lt|rt|setheading)\(P\)", odds=1),
    Sort([20, -80, 0, 110], [50, 30, -60, 0], name=r"[xy]\d?", code=r"goto\([^)]*\bP\b", odds=1),
    Sort([5, 3, 6, 8], name=r"n|nb\w*", code=r"360 / P|range\(P\)", odds=1.6),
    Sort([2, 1, 3, 0], name=r"n|(prof|depth|ni?ve|level|ord)\w*", code=r"P - 1[,)]", odds=1.7),
    Sort(COLOURS, COLOURS[::-1], r"str", r"(coul|colou?r)\w*", r"color\([^)]*\bP\b"),
    Sort([COLOURS[:3], COLOURS[2:]], name=r"(coul|colou?r)\w*s", code=r"color\(P\[", odds=1),
]
_WEIGHT_OF_AN_ANNOTATION, _WEIGHT_OF_A_NAME, _WEIGHT_OF_CODE, _WEIGHT_OF_WORDS = 6, 1.5, 2, 1


def likely_sorts(
    subject: Subject, parameter: ast.arg, words: str, known: list[Sort]
) -> list[tuple[float, Sort]]:
    """Ranks the sorts for a parameter by their odds, with the exercise's own `known` ones."""
    annotation = ast.unparse(parameter.annotation or ast.Name("")).strip("'").lower()
    annotation = re.sub(r"typing\.|optional\[| \| none", "", annotation)
    body = subject.node.body[1:] if ast.get_docstring(subject.node) else subject.node.body
    code = "\n".join(map(ast.unparse, body)) + "\n"
    if parameter.arg != "P":
        code = re.sub(rf"\b{parameter.arg}\b", "P", re.sub(r"\bP\b", "_", code))
    words = unaccented(f"{words} {subject.node.name} {parameter.arg} ").replace("_", " ") + code

    def odds(sort: Sort) -> float:
        signs = [
            (_WEIGHT_OF_AN_ANNOTATION, annotation and re.fullmatch(sort.annotation, annotation)),
            (_WEIGHT_OF_A_NAME, re.fullmatch(sort.name, parameter.arg)),
            (_WEIGHT_OF_CODE, re.search(sort.code, code)),
            (_WEIGHT_OF_WORDS, re.search(sort.words, words)),
        ]
        return sum((weight for weight, is_found in signs if is_found), sort.odds)

    sorts = [*known, *_from_constants(subject), *_SORTS]
    if re.search(r"\bturtle\b|\.forward\(", subject.module.text):
        sorts[len(known) : len(known)] = _FOR_TURTLES
    if speaks_of_sorting(words) or re.search(r"fusion|merge|dicho", words):
        lists = _LISTS_OF_NUMBERS
        ordered = [list(map(sorted, samples)) for samples in (lists.samples, lists.others)]
        sorts.append(lists._replace(samples=ordered[0], others=ordered[1], odds=lists.odds + 0.5))
    return sorted(((odds(sort), sort) for sort in sorts), key=lambda pair: -pair[0])


def _from_constants(subject: Subject) -> Iterator[Sort]:
    """Makes sorts of the words, the letters and the fields that the reference's code names."""
    texts = [text for text in subject.constants.texts if len(text) < 30]
    if len(texts) == 1:
        texts.append(_another(texts[0], subject))
    if texts:
        yield Sort(
            texts[:8], texts[::-1][:8], r"str", code=r"P [=!]= '|P in [(\[{]|\[P\]", odds=0.5
        )
        rows = [(texts * 6)[start : start + count] for start, count in ((0, 3), (1, 2), (1, 6))]
        rows.append([texts[-1]] * 3)
        yield Sort(
            rows, [], _LISTS + r"(\[str.*)?", _LIST_NAME, r"' (not )?in P\b|[=!]= '", odds=0.5
        )
    if letters := "".join(text for text in texts if len(text) == 1 or text.isupper())[:26]:
        spelt = [letters * 2, letters[::-1], letters[0] * 2 + letters[-1], letters[1:] + letters]
        yield Sort([text[:7] for text in spelt], [], r"str", _TEXT_NAME, r"[=!]= '.'|in '")
    subscripts = (node for node in ast.walk(subject.node) if isinstance(node, ast.Subscript))
    keys = (getattr(node.slice, "value", None) for node in subscripts)
    if fields := [key for key in dict.fromkeys(keys) if isinstance(key, str)]:
        records = [
            {key: _field(key, 3 * n + rank) for rank, key in enumerate(fields)} for n in range(5)
        ]
        yield Sort(records, [], r"dict.*", code=r"P\['")
        yield Sort([records[:3], records[3:], records[1:]], [], _LISTS + ".*", _LIST_NAME, r"\['")


def _another(text: str, subject: Subject) -> str:
    """Finds a different text of the same length, in the rest of the file if it has one."""
    values = (
        node.value for node in ast.walk(subject.module.tree) if isinstance(node, ast.Constant)
    )
    texts = [value for value in values if isinstance(value, str) and value.isalnum()]
    letters = (letter for other in texts if len(text) == 1 and text in other for letter in other)
    alike = (other for other in (*letters, *texts) if other != text and len(other) == len(text))
    return next(alike, {"0": "1", "1": "0"}.get(text, "X" if text.isupper() else "x"))


def _field(key: str, rank: int) -> Any:
    names = ("Ada", "Noa", "Lou", "Sam", "Eli")
    return names[rank % 5] if re.fullmatch(_TEXT_NAME, key) else (7 * rank + 3) % 11 + 1
