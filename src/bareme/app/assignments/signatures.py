"""Where a text says whose it is. A lone word of a name may well be code, like `max` or `rose`, so
it counts only where no code would stand."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from bareme.classwork.intake.names import words
from bareme.support.text import unaccented

Span = tuple[int, int]

_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+")
_GAP = re.compile(r"(?:[^\S\n]|[_.,'’-]){1,3}")
_ASIDE = re.compile(r"(?<!\S)\S*[<>]\S*")  # as in “Ann Lee <ann@school.org>”
_PARTICLES = frozenset(
    "al and da de del der des di du el en et la le les of the un van von".split()
)
_SHORTEST_INSIDE = 4  # letters of a name that is looked for inside another word
_LONGEST_GLUED = 60  # letters

_ROLE = (
    r"(?:(?:pr[ée]|sur|(?:first|last|family|full|user)[ _]?)?(?:nom|name)|auth?[eo]u?re?|autrice"
    r"|[ée]l[èe]ve|[ée]tudiante?|student|candidate?|[bt]r?in[ôo]me|groupe?|team|[ée]quipe"
    r"|membre|member|partner|partenaire|e?-?mail|courriel|login|identifiant)s?(?:\([es]+\))*"
)
_LINK = r"(?:[ /,&_-]|et |and |de famille|complet|de l['’]|des |du |of )"
_BY = r"(?:fait|r[ée]alis[ée]|[ée]crit|cr[ée]{2}|rendu|made|written|created) (?:par|by)"
_LABEL = rf"(?:{_ROLE}(?:{_LINK}{{1,4}}{_ROLE}){{0,3}}{_LINK}{{0,2}}(?: ?\d)?|{_BY})"
_ANY_LABEL = re.compile(rf"(?<![^\W_])(?:{_LABEL}[\s*_\"']{{0,5}}[:=|]|{_BY})", re.IGNORECASE)
_SIGNED = re.compile(
    r"(?:^[\s*>-]{0,40}(?:[\"']{3}\s?)?|(?P<remark>#[\s#*-]{0,40}|[@:])|(?P<further>[,;|/-] |  ))"
    rf"(?P<label>{_LABEL})[\s*_]{{0,20}}:[\s*_]{{0,40}}(?P<value>\w.*)",
    re.IGNORECASE,
)
_TYPE = re.compile(r"(?:str|int|float|bool|list|dict|tuple|set|cha[îi]ne|string)\b")
_FEW_WORDS = re.compile(r"[\w.'’-]+(?: [\w.'’-]+){0,2}")
_ALWAYS = re.compile(
    r"""__authors?__ *= *[\[(]?["'](.+)["']|[\\/](?:Users|home|Utilisateurs)[\\/]+([^\\/"']+)"""
)
_PATH = re.compile(
    r"(?<![\w./\\-])[\w./\\-]+\.(?:pyw?|ipynb|md|txt|sql|html|csv|zip|pdf|docx?|odt|png|jpe?g)\b"
    r"|^\s*(?:from|import) [\w.]+|(?<![\w.-])[\w.-]+@[\w-]+\.[\w.]+"
)


class PeoplesNames:
    """Some people's names, whatever their case, their accents and the order of their words."""

    def __init__(self, names: Iterable[str]) -> None:
        self._bearers = defaultdict[str, set[frozenset[str]]](set)
        for name in names:
            parts = frozenset(filter(str.isalpha, words(_ASIDE.sub("", name))))
            for word in parts:
                self._bearers[word].add(parts)

    def written_out(self, line: str) -> Iterator[Span]:
        """Runs of two words or more of one name."""
        found = [
            (m, word) for m in _WORD.finditer(line) if (word := unaccented(m[0])) in self._bearers
        ]
        index = 0
        while index < len(found):
            (first, word), index = found[index], index + 1
            run, bearers, end = {word}, self._bearers[word], first.end()
            while index < len(found):
                match, word = found[index]
                is_new = word not in run or not _is_telling(word)
                if not (is_new and _GAP.fullmatch(line, end, match.start())):
                    break
                if not (shared := bearers & self._bearers[word]):
                    break
                run, bearers, end, index = run | {word}, shared, match.end(), index + 1
            if len(run) > 1 and (sum(map(_is_telling, run)) > 1 or frozenset(run) in bearers):
                yield first.start(), end

    def has(self, word: str) -> bool:
        return word in self._bearers and _is_telling(word)

    def is_inside(self, word: str) -> bool:
        """Whether a name is a part of the word, as in the login `zzola`."""
        return any(len(part) >= _SHORTEST_INSIDE and part in word for part in self._bearers)

    def is_glued(self, word: str) -> bool:
        """Whether the word is made of several names, as `ZoeZola` is."""
        if len(word) > _LONGEST_GLUED:
            return False
        counts = {0: 0}  # by length of a start of the word, the telling words that make it up
        for start in range(len(word)):
            if start not in counts:
                continue
            for part in self._bearers:
                if word.startswith(part, start):
                    end = start + len(part)
                    counts[end] = max(counts.get(end, 0), counts[start] + _is_telling(part))
        return counts.get(len(word), 0) > 1


def signatures(line: str, authors: PeoplesNames, classmates: PeoplesNames) -> Iterator[Span]:
    """The names in a line of work, or of what it printed."""
    yield from authors.written_out(line)
    for start, end in classmates.written_out(line):
        if sum(word[0].isupper() for word in _WORD.findall(line, start, end)) > 1:
            yield start, end
    for match in _ALWAYS.finditer(line):
        yield match.span(match.lastindex or 0)
    for match in _PATH.finditer(line):
        yield from mentions(line, authors, *match.span())
    if label := _ANY_LABEL.search(line):
        yield from mentions(line, authors, label.end())
    found = [(match, unaccented(match[0])) for match in _WORD.finditer(line)]
    remark = line.find("#")
    is_all_name = all(authors.has(word) or not _is_telling(word) for _match, word in found)
    is_signature = is_all_name and not re.search(r"[=+<%(\[)\]]|,\s*$", line)
    for match, word in found:
        is_remark, is_capital = 0 <= remark < match.start(), match[0][0].isupper()
        stands_out = is_remark + is_capital + is_signature > 1
        if (stands_out and authors.has(word)) or authors.is_glued(word):
            yield match.span()


def labelled(line: str) -> Iterator[Span]:
    """What follows “Nom :” or “Author:”, which may be a nickname or someone from another class.
    `name: str` is code, and `nom : le nom du joueur` describes a parameter."""
    for match in _SIGNED.finditer(line):
        value, is_remark = match["value"].rstrip(" \t\"'*#"), "#" in line[: match.start("label")]
        if match["further"] and not is_remark:
            continue
        is_name = (is_remark or match["remark"] == "@") and (
            _FEW_WORDS.fullmatch(value) or value[0].isupper()
        )
        is_code = not is_remark and re.search(r"[\"'(]", line[: match.start()])
        if (match["label"][0].isupper() or is_name) and not (is_code or _TYPE.match(value)):
            yield match.start("value"), match.start("value") + len(value)


def mentions(
    line: str, authors: PeoplesNames, start: int = 0, end: int | None = None
) -> Iterator[Span]:
    """Every trace of a name, for a text that is not code."""
    for match in _WORD.finditer(line, start, len(line) if end is None else end):
        word = unaccented(match[0])
        if authors.has(word) or authors.is_inside(word):
            yield match.span()


def _is_telling(word: str) -> bool:
    return len(word) > 1 and word not in _PARTICLES
