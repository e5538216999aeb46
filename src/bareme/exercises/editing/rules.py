"""Forbidden and required constructs, as a teacher types them. A misspelt one would forbid nothing,
so it is refused."""

import ast
import builtins
import collections
import difflib
import importlib
import re
import sys

from bareme.grading.engine.libraries import libraries_of
from bareme.model.exercise import Exercise
from bareme.source_text.constructs.uses import CONSTRUCTS
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _
from bareme.support.text import unaccented

_OTHER_WORDS = {
    "boucle": "loop", "boucles": "loop", "loops": "loop",
    "boucle for": "for", "for loop": "for", "boucle while": "while", "while loop": "while",
    "recursivite": "recursion", "recursif": "recursion", "recursive": "recursion",
    "comprehensions": "comprehension", "tranche": "slice", "tranches": "slice",
    "slices": "slice", "slicing": "slice", "classe": "class",
}  # fmt: skip
_USUAL_MODULES = (
    "math", "random", "itertools", "functools", "collections", "heapq", "bisect", "statistics",
    "copy", "re", "string", "operator",
)  # fmt: skip


def constructs_in(typed: str, exercise: Exercise, already: list[str]) -> list[str]:
    """Reads a typed list of constructs. Those `already` in exercise.toml are not checked."""
    names, known = list[str](), _known_names(exercise)
    for part in filter(None, map(str.strip, re.split(r"[,;\n]", typed))):
        phrase = _OTHER_WORDS.get(" ".join(unaccented(part).split()))
        words = [phrase] if phrase else part.split()
        names += (word if word in already else _construct(word, known) for word in words)
    return list(dict.fromkeys(names))


def _construct(word: str, known: set[str]) -> str:
    name = word.strip("`'\"").removesuffix("()").rpartition(".")[2]
    plain = _OTHER_WORDS.get(unaccented(name), unaccented(name))
    if spelt := next((each for each in (name, plain) if each in known), None):
        return spelt
    message = _(
        "Bareme does not know “{name}”, so that rule would do nothing. Write the name of a "
        "function, a method or a module of Python's, or one of: {constructs}."
    ).format(name=word, constructs=", ".join(CONSTRUCTS))
    if near := difflib.get_close_matches(plain, known, 1, cutoff=0.75):
        message += " " + _("Did you mean `{name}`?").format(name=near[0])
    raise UserError(message)


def _known_names(exercise: Exercise) -> set[str]:
    """Lists the names that a rule can be about. Students' own functions are not among them."""
    owners = [builtins, list, dict, set, str, tuple, int, collections.deque]
    owners += map(importlib.import_module, _USUAL_MODULES)
    names = {*CONSTRUCTS, *sys.stdlib_module_names, "numpy", "pandas", *libraries_of(exercise)}
    for name, data in exercise.reference.items():
        nodes = list(ast.walk(parse_or_empty(decode(data) if name.endswith(".py") else "")))
        defined = {getattr(node, "name", "") for node in nodes}
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)} - defined
    return names.union(*map(dir, owners))
