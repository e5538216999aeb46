"""What a statement says in English or in French, as far as a few words can tell."""

import builtins
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from bareme.exercises.deriving.selection import Kind
from bareme.support.text import unaccented

_SORTED = (
    r"\bsort|\btri(s|e|es|ee|ees|er)?\b|\bordered|\bordonne|croissant|\b(in|de)creasing"
    r"|\b(a|de)scending|dichotom|binary search"
)
_RULED_OUT: dict[Kind, str] = {
    "empty": r"non[- ]?(vide|empty|nul|zero)|(not|never|n.t) (be )?empty|(pas|jamais) vide"
    r"|au moins|at least|strictement posit|strictly posit|positive (int|num)|[a-z] ?(>= ?1|> ?0)",
    "single": r"au moins (deux|trois|[2-9])|at least (two|three|[2-9])",
    "repeats": r"distinct|different|unique|(sans|pas de|aucun) (doublon|repetition|egalite)"
    r"|no (two|duplicate|repeat|tie)|without (duplicate|repeat|repetition)|strictement c",
    "negative": r"positi[fv]|naturel|natural|non[- ]?negati|>= ?0"
    r"|\b(notes|marks|ages|prix|prices)\b",
    "absent": r"(est|is|toujours|always|supposee?s?) (present|in |dans )|appart(ient|enant)|belongs"
    r"|(known|guaranteed|assumed?|suppose|garanti)[^.]*(occurs|present|in the|dans l|exist)",
    "unordered": _SORTED + r"|[a-z] ?<=? ?[a-z]",
}
_EXACTLY = (
    r"(print|output|affich|sortie|messag)\w*[^.]*\bexact"
    r"|\bexact\w* (as|like|comme|le m|the s|ce|th)|au caractere pres"
)
_INSISTS = {
    "spacing": _EXACTLY + r"|\b(spaces?|spacing|espaces?|espacement|align\w*|cent(e?red|ree?))\b",
    "case": _EXACTLY
    + r"|majuscule|minuscule|\bla casse\b|capital(s|i[sz]| letter)|(upper|lower).?case"
    r"|case.sensitive",
    "accents": _EXACTLY + r"|\baccent",
    "numbers": _EXACTLY + r"|decimal places?|\bdecimale?s\b|apres la virgule",
}
_ANY_ORDER = re.compile(
    r"any order|whatever order|no particular order|order (of [\w ]+ )?"
    r"(does ?n.t|does not|is not|is irrelevant|is unimportant|is free)"
    r"|ordre (quelconque|indifferent|libre|de (votre|son) choix)|n.importe quel ordre"
    r"|quel que soit l.ordre|peu importe l.ordre|sans (ordre|tenir compte de l.ordre)"
    r"|ordre ([\w' ]+ )?(n.a pas d.importance|n.importe pas|importe peu|n.est pas import"
    r"|ne compte pas|est indifferent|est libre)"
)
_ABOUT_THE_INPUT = re.compile(
    r"given|input|come|arrive|passed|donnee?s?\b|fourni|entree|" + _SORTED
)

_FORBIDS_WHAT_FOLLOWS = re.compile(
    r"(do not|don.t|must not|mustn.t|may not|cannot|can.t|should not|not allowed to|forbidden to"
    r"|never) (use|call)|without( using| calling)?|\bno\b(?= (recursion|loop|for|while))"
    r"|(interdit|defendu|pas le droit|pas autorise|pas permis|s.interdi\w+) "
    r"(d.utiliser|d.appeler|d.employer|de recourir|a utiliser|l.u\w+|ici d.utiliser)"
    r"|n.utilis\w+ (pas|aucune?|ni)|ne (pas|(doit|devez|devra|peut|pouvez|pourra)\w* pas) utiliser"
    r"|sans( utiliser| appeler| employer| recourir)?|(forbidden|interdits?) ?:"
)
_FORBIDS_WHAT_PRECEDES = re.compile(
    r"((is|are) (forbidden|banned|prohibited|not allowed|not permitted)|(must|may|can) ?not be used"
    r"|(est|sont) (\w+ )?(interdit|proscrit)|(n.est|ne sont) pas (autorise|permis)"
    r"|ne doi\w+ pas etre utilise)e?s?\b(?! (to |d\W|de ))"
)
_REQUIRES = re.compile(
    r"\b(must|should|use|using|with|write|written|utilis\w+|doit|devra|ecri\w+|programm\w+|avec"
    r"|a l.aide|de (maniere|facon)|fonction|function|version|recursively|recursivement)\b"
)
_IS_OPTIONAL = re.compile(r"\b(may|can|could|or|either|peut|pouvez|pourra|pourrez|ou|non|not)\b")
_CONSTRUCTS = {
    "recursion": r"r[e]cursi(on|ve|vely|vite|f|vement)\b",
    "while": r"while.{0,3}loops?|boucles?.{0,3}(while|tant que|non bornee)|`while`",
    "for": r"\bfor.{0,3}loops?|boucles?.{0,3}(for\b|pour\b)|`for`",
    "loop": r"(?<!for )(?<!while )(?<!` )\b(loops?\b"
    r"|boucles?\b(?!.{0,3}(for|while|pour|tant|non)))",
    "comprehension": r"comprehensions?",
    "slice": r"\bslic(es?|ing)\b|\btranches?\b",
}
_REQUIRABLE = ("recursion", "while", "for", "comprehension")
_LIBRARY_NAMES = {
    name
    for owner in (builtins, list, str, dict)
    for name in dir(owner)
    if name.islower() and not name.startswith("_")
} | {"math", "numpy", "itertools", "collections", "statistics", "sqrt", "gcd", "factorial"}
_NOT_ALSO_WORDS = set("max min sum sorted sort len abs pow bin hex divmod reversed eval".split())
_CODE_LIKE = r"`\.?(?:\w+\.)?(\w+)(?:\([^)`]*\))?`|(\w+)\(\)|\.(\w+)\b|\b(\w+)\b"
_ANNOUNCES_CODE = re.compile(r"fonction|function|method|built-?in|module|use|utiliser")


class Rule(NamedTuple):
    forbid: list[str]
    require: list[str]


def rules_out(words: str, kind: Kind) -> bool:
    """Whether the statement promises that calls of this kind are not made."""
    return kind in _RULED_OUT and bool(re.search(_RULED_OUT[kind], unaccented(words)))


def insisted_on(words: str) -> set[str]:
    """The leniencies of a dialogue that the statement may take back."""
    prose = unaccented(" ".join(_sentences(words)))
    return {name for name, pattern in _INSISTS.items() if re.search(pattern, prose)}


def speaks_of_sorting(words: str) -> bool:
    return bool(re.search(_SORTED, unaccented(words)))


def order_of_result(words: str) -> Literal["free", "doubtful", "fixed"]:
    """Tells whether the order of a function's result matters. It is `doubtful` when “in any order”
    may be said of what the function is given."""
    found = [s for s in map(unaccented, _sentences(words)) if _ANY_ORDER.search(s)]
    if not found:
        return "fixed"
    is_doubtful = speaks_of_sorting(words) or any(map(_ABOUT_THE_INPUT.search, found))
    return "doubtful" if is_doubtful else "free"


def rules_in(words: str) -> Iterator[Rule]:
    for sentence in dict.fromkeys(_sentences(words)):
        text = unaccented(sentence)
        forbidden = ""
        if found := _FORBIDS_WHAT_PRECEDES.search(text):
            text, forbidden = text[found.end() :], "use " + text[: found.start()]
        elif found := _FORBIDS_WHAT_FOLLOWS.search(text):
            text, forbidden = text[: found.start()], text[found.start() :]
        forbid = [*_constructs_in(forbidden), *_names_in(forbidden)]
        is_required = _REQUIRES.search(text) and not _IS_OPTIONAL.search(text)
        require = [name for name in _constructs_in(text) if is_required and name in _REQUIRABLE]
        if forbid or require:
            yield Rule(list(dict.fromkeys(forbid)), require)


def _constructs_in(text: str) -> list[str]:
    return [name for name, pattern in _CONSTRUCTS.items() if re.search(pattern, text)]


def _names_in(text: str) -> Iterator[str]:
    """Finds the library names in a text. Those that are words too, such as `list` and `count`, are
    only taken when they are written as code."""
    for found in re.finditer(_CODE_LIKE, text):
        name, before = next(filter(None, found.groups())), text[: found.start()]
        is_code = not found[4] or re.search(r"(fonction|function|methode?)s? $", before)
        is_surely_code = name in _NOT_ALSO_WORDS and _ANNOUNCES_CODE.search(text)
        if name in _LIBRARY_NAMES and (is_code or is_surely_code):
            yield name


def _sentences(words: str) -> list[str]:
    prose = re.sub(r"(?s)```.*?```|(?m:^\s*>>>[^\n]*\n[^\n]*)", "\n\n", words)
    pieces = re.split(r"(?<=[.!?;])\s+|\n\s*\n|\n\s*(?=[-*#])", prose)
    return [" ".join(piece.split()).strip("#*- ") for piece in pieces if piece.strip()]
