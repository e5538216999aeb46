"""Code that a comment says is not for students, in whatever words its author chose."""

import re
from collections.abc import Collection, Iterator

from bareme.source_text.leaks.phrases import Phrase, lines_of_code
from bareme.source_text.leaks.quotations import is_commonplace
from bareme.source_text.python_text import masked
from bareme.source_text.stubs import PLACEHOLDER
from bareme.support.text import margin_of, unaccented


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("(?:" + "|".join(words.split()) + ")e?s?")


_SOLUTION = _any_of("solution soln sol soluce answer reponse corrige correction corr spoiler")
_PRIVATE = _any_of(
    "hidden hide secret cache cacher masque masquer private prive teacher prof professeur"
)
_STAFF = _any_of("enseignant instructor staff remove strip retirer supprimer")
_OPENER = _any_of("begin start debut")
_CLOSER = _any_of("end stop fin")
_FILLER = _any_of("test code only model modele block bloc cell of the de du la no prompt q")
_INVITATION = _any_of(r"your votre vo ta ton here ici below write ecri\w+ comple\w+ todo put")
_PUBLIC = _any_of("public publique publiqu visible example exemple given provided fourni sanity")
_PLAIN_REMARK = re.compile(r"#+ *(?![Ss]olution|[Cc]orrig)[A-Z]?[a-zà-ÿ]")  # such as `# secret`
_BLANK = re.compile(rf"\.\.\.|…|= *None$|(?:^|: *)(?:{PLACEHOLDER.pattern})$")
_CHECK = re.compile(r"(?:\w+\.)*assert")


def markers_in(code: str, reference: str, answers: Collection[str]) -> Iterator[tuple[int, str]]:
    """The comments that mark some of the `reference` as secret, or a test of the `answers`.

    The reference must be `simplified`. A comment that only says where to write marks a blank, and
    is not one of them.
    """
    lines = dict(lines_of_code(code))
    comments, written = dict(_comments(code)), code.split("\n")
    for number, comment in comments.items():
        words = _words(comment)
        if any(_INVITATION.fullmatch(w) or _CLOSER.fullmatch(w) for w in words) or "</" in comment:
            continue
        is_trailing = not written[number - 1].lstrip().startswith("#")
        if _opens(comment):
            closer = _closer(number, comments)
        else:
            closer = _closer_by_label(number, comments, lines)
        if is_trailing:
            marked = [line for n, line in lines.items() if n <= number][-1:]
        else:
            end = closer or _end_of_block(code, number)
            marked = [line for n, line in lines.items() if number < n < end]
        if _is_marker(comment) and not (is_trailing and _PLAIN_REMARK.match(comment)):
            is_private = not any(map(_SOLUTION.fullmatch, words))
            if _is_solved(marked, reference) or (is_private and _has_tests(marked, answers)):
                yield number, comment
        elif closer and _fences_off_tests(comment, marked):
            yield number, comment


def lines_of_hidden_tests(code: str) -> set[int]:
    """The lines under a comment such as `# Tests cachés`, to its closer or the next heading."""
    lines, comments, marked = code.split("\n"), dict(_comments(code)), set[int]()
    for number, comment in comments.items():
        words = _words(comment)
        is_private = any(map(_PRIVATE.fullmatch, words)) and _is_marker(comment)
        if is_private and not any(map(_CLOSER.fullmatch, words)):
            starts = (
                n
                for n in range(number + 2, len(lines) + 1)
                if lines[n - 1].startswith(("#", "def ", "class ")) and not lines[n - 2].strip()
            )
            end = (_opens(comment) and _closer(number, comments)) or next(starts, len(lines) + 1)
            is_trailing = not lines[number - 1].lstrip().startswith("#")
            marked.update([number] if is_trailing else range(number, end))
    return marked


def _comments(code: str) -> Iterator[tuple[int, str]]:
    for found in re.finditer("#+", masked(code)):
        yield code.count("\n", 0, found.start()) + 1, code[found.start() : found.end()].strip()


def _words(comment: str) -> list[str]:
    return re.findall("[a-z]+", unaccented(comment))


def _is_marker(comment: str) -> bool:
    """Whether a comment has one of the telling words in capitals, or has no other word of note."""
    kinds = (_SOLUTION, _PRIVATE, _STAFF)
    first = re.match(r"[\W_]*([^\W\d_]+(?:[ _-]+[^\W\d_a-zà-ÿ]+\b)*)", comment)
    shouted = _words(first[1]) if first and first[1].isupper() else []
    if any(kind.fullmatch(word) for kind in (_SOLUTION, _STAFF) for word in shouted):
        return True
    words = shouted or _words(re.sub(r"(?<=\w) *\(.*", "", comment))
    words = [word for word in words if not _FILLER.fullmatch(word)]
    words = [word for word in words if not _OPENER.fullmatch(word)]
    return bool(words) and all(any(kind.fullmatch(word) for kind in kinds) for word in words)


def _opens(comment: str) -> bool:
    return any(map(_OPENER.fullmatch, _words(comment))) or bool(re.search("[<{]", comment))


def _closer(opener: int, comments: dict[int, str]) -> int:
    for number, comment in comments.items():
        closes = any(map(_CLOSER.fullmatch, _words(comment))) or re.search("</|>>|}", comment)
        if number > opener and closes:
            return number
    return 0


def _closer_by_label(opener: int, comments: dict[int, str], lines: Collection[int]) -> int:
    """The line of the next comment, if it closes this one by repeating its label: `# OPEN X`, then
    `# CLOSE X`. Otherwise 0."""
    number = min((other for other in comments if other > opener), default=0)
    shared = set(_words(comments[opener])).intersection(_words(comments.get(number, "")))
    has_label = not all(map(_FILLER.fullmatch, shared))
    return number if has_label and number + 1 not in lines else 0


def _end_of_block(code: str, comment: int) -> int:
    """The first line below the comment that is blank, or less indented."""
    lines = code.split("\n")
    margin, has_code = margin_of(lines[comment - 1]), False
    for number, line in enumerate(lines[comment:], comment + 1):
        is_blank = not line.strip()
        if (is_blank and has_code) or not (is_blank or line.startswith(margin)):
            return number
        has_code |= not is_blank
    return len(lines) + 1


def _is_solved(lines: list[str], reference: str) -> bool:
    phrases = [Phrase.of_code(line) for line in lines if not _CHECK.match(line)]
    working = [p for p in phrases if p and not is_commonplace(p) and p.tokens[0] != "print"]
    has_blank = any(_BLANK.search(masked(line)) for line in lines)
    return bool(working) and not has_blank and all(line.is_in(reference) for line in working)


def _has_tests(lines: list[str], answers: Collection[str]) -> bool:
    calls = {name for line in lines for name in re.findall(r"^(?:print\()?(\w+)\(", line)}
    return any(map(_CHECK.match, lines)) or not calls.isdisjoint(answers)


def _fences_off_tests(opener: str, lines: list[str]) -> bool:
    """Whether unknown markers in capitals enclose assertions, as for a tool that hides them."""
    label = [w for w in _words(opener) if not (_OPENER.fullmatch(w) or _FILLER.fullmatch(w))]
    is_unknown = bool(label) and not any(map(_PUBLIC.fullmatch, label))
    has_code = any(line.startswith(("def ", "class ")) for line in lines)
    return opener.isupper() and is_unknown and any(map(_CHECK.match, lines)) and not has_code
