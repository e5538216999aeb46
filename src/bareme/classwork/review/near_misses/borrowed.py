"""Edits that take one expression or line from a right answer, in the student's own names."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Literal, NamedTuple

from bareme.classwork.review.near_misses.edits import (
    EditableFile,
    EditScope,
    TextEdit,
    is_bare_constant,
    scopes,
    tokens,
)
from bareme.source_text.syntax import parse_or_empty

Slot = Literal["test", "source", "result", "value", "line", "guard"]
"""Where a snippet stands: a condition, what a loop goes through, what is returned, what is
assigned, a whole line, or an `if` that only returns or raises."""

_MOST_SNIPPETS = 150  # for one function
_MOST_NAMINGS = 8  # of one snippet
_MOST_NEW_TOKENS = 6
_LONGEST = 120  # characters
_PLACEHOLDER = re.compile(r"\b__(\d+)__\b")


class Snippet(NamedTuple):
    slot: Slot
    code: str  # with `__0__`, `__1__`… in place of its variables
    roles: tuple[str, ...]  # what each of those variables was for


def snippets(texts: Iterable[str]) -> dict[str, list[Snippet]]:
    """Cuts right answers into snippets, listed by function, commonest first."""
    counts: dict[str, Counter[Snippet]] = {}
    for text in texts:
        for scope in scopes(parse_or_empty(text)):
            found = (_snippet(slot, node, scope) for slot, node in _slots(scope))
            usable = (snippet for snippet in found if len(snippet.code) < _LONGEST)
            counts.setdefault(scope.name, Counter()).update(dict.fromkeys(usable, 1))
    return {
        name: [snippet for snippet, _count in counted.most_common(_MOST_SNIPPETS)]
        for name, counted in counts.items()
    }


def _slots(scope: EditScope) -> Iterator[tuple[Slot, ast.expr | ast.stmt]]:
    for node in scope.nodes:
        match node:
            case ast.If(test) | ast.While(test) | ast.IfExp(test):
                yield "test", test
                if isinstance(test, ast.BoolOp):
                    yield from (("test", part) for part in test.values)
            case ast.comprehension(_, source, tests):
                yield "source", source
                yield from (("test", test) for test in tests)
            case ast.For(_, source):
                yield "source", source
            case ast.Return(ast.expr() as value):
                yield "result", value
            case ast.Assign(_, value):
                yield "value", value
        match node:
            case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Return() | ast.Delete():
                yield "line", node
            case ast.If(test, [ast.Return() | ast.Raise() as only]):
                yield "guard", ast.If(test, [only], [])


def _snippet(slot: Slot, node: ast.AST, scope: EditScope) -> Snippet:
    inner = {argument.arg for argument in ast.walk(node) if isinstance(argument, ast.arg)}
    uses = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in scope.roles]
    names = [use.id for use in uses]
    order = [name for name in dict.fromkeys(names) if name not in inner]
    for use in uses:
        use.id = use.id if use.id in inner else f"__{order.index(use.id)}__"
    code = ast.unparse(node).replace("\n    ", "\n\t")
    for use, name in zip(uses, names, strict=True):
        use.id = name
    return Snippet(slot, code, tuple(scope.roles[name] for name in order))


def borrowings(
    text: EditableFile, scope: EditScope, offered: list[Snippet], own_size: int
) -> Iterator[TextEdit]:
    """Writes the edits that put one of the `offered` snippets into the student's function.

    An edit adds at most half as many tokens as the student wrote (`own_size`): a stub that takes a
    whole answer from elsewhere is no near miss.
    """
    most = min(_MOST_NEW_TOKENS, own_size // 2)
    named: dict[Slot, dict[str, float]] = {}
    for rank, snippet in enumerate(offered):
        for code in _namings(snippet, scope):
            named.setdefault(snippet.slot, {}).setdefault(code, 2 * rank / len(offered))
    for slot, node in _slots(scope):
        if slot != "guard" and "..." not in text.of(node):
            yield from _replacements(text, node, named.get(slot, {}), most)
    for slot in ("line", "guard"):
        room = most + 2 if slot == "guard" else most  # its `if` and its `return` are free
        for code, rarity in named.get(slot, {}).items():
            if tokens(code).total() <= room:
                yield from _insertions(text, scope, code, 4 + rarity)


def _namings(snippet: Snippet, scope: EditScope) -> Iterator[str]:
    """Spells a snippet with each choice of the student's variables whose roles fit."""

    def fits(role: str, name: str) -> bool:
        own = scope.roles[name]
        return role == own or ("any" in (role, own) and "parameter" not in role + own)

    choices = [[name for name in scope.roles if fits(role, name)] for role in snippet.roles]
    distinct = (names for names in islice(product(*choices), 100) if len({*names}) == len(names))
    for names in islice(distinct, _MOST_NAMINGS):
        parts = _PLACEHOLDER.split(snippet.code)
        parts[1::2] = (names[int(number)] for number in parts[1::2])
        yield "".join(parts)


def _replacements(
    text: EditableFile, node: ast.expr | ast.stmt, codes: dict[str, float], most: int
) -> Iterator[TextEdit]:
    old, same = tokens(text.of(node)), ast.unparse(node)
    for code, rarity in codes.items():
        new = tokens(code)
        kept = sum(min(count, old[token]) for token, count in new.items() if token in old)
        added, removed = new.total() - kept, old.total() - kept
        is_new_exit = code.startswith("return") and not isinstance(node, ast.Return)
        if added <= most and code != same and not (is_new_exit and not kept):
            cost = 2.7 + added / 2 + removed / 4 + rarity / 2
            yield text.replace("expression", cost, node, code)


def _insertions(text: EditableFile, scope: EditScope, code: str, cost: float) -> Iterator[TextEdit]:
    """Writes the edits that add a line. A guard only goes at the top of the function, and a
    `return` only at the end of a block, where it leaves all of the student's code running."""
    for owner, block in scope.blocks:
        lines = [
            node for node in block if text.starts_its_line(node) and not is_bare_constant(node)
        ]
        if not lines or text.of(lines[0]).startswith("elif"):
            continue
        can_go_last = not isinstance(lines[-1], ast.Return | ast.Break | ast.Continue)
        if code.startswith("if "):
            if owner is None:
                yield text.insert_before("empty_case", cost - 0.5, lines[0], code)
        elif code.startswith("return"):
            if can_go_last:
                yield text.insert_after("return", cost if owner else cost - 1, lines[-1], code)
        else:
            if can_go_last:
                yield text.insert_after("missing_line", cost, lines[-1], code)
            yield from (text.insert_before("missing_line", cost + 0.5, n, code) for n in lines)
