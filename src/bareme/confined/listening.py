"""In the reference's process: running it on typed answers, and seeing what it does with them."""

import ast
import builtins
import contextlib
import random
import sys
import traceback
import types
from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from bareme.check_runtime.dialogues.terminal import Terminal, Typed
from bareme.confined import scripts
from bareme.confined.drawing.sheet import blank_sheet
from bareme.confined.modules import Modules
from bareme.confined.stepping import MOST_STEPS, Stepper, TooLong, in_short
from bareme.protocol.listening import WHOLE, AnswerUse, Compared, Site
from bareme.protocol.literals import literal
from bareme.protocol.observation import TOO_LONG
from bareme.protocol.stop import Stop
from bareme.protocol.values import NotPlain

_PATIENCE_BEFORE_A_QUESTION = 100
_KEPT_OF_A_COMPARISON, _MOST_CHOICES, _LONGEST_TEXT, _LARGEST_NUMBER = 6, 12, 60, 1e15
_SIDE, _EVALUATED = "__side__", "__evaluated__"


class _TypedText(str):
    """An answer that notes what is done to it, also once it is stripped or split."""

    note: Callable[..., None]
    piece: int

    def like(self, text: str, piece: int | None = None) -> "_TypedText":
        answer = _TypedText(text)
        answer.note, answer.piece = self.note, self.piece if piece is None else piece
        return answer

    def __int__(self) -> int:
        self.note(self.piece, "int")
        return int(str(self))

    def __float__(self) -> float:
        self.note(self.piece, "float")
        return float(str(self))

    def __add__(self, other: str) -> str:
        return self.like(str(self) + other) if other == "\n" else str(self) + other

    def isdigit(self) -> bool:
        self.note(self.piece, "int")
        return str(self).isdigit()

    isdecimal = isnumeric = isdigit

    def split(self, sep: str | None = None, maxsplit: Any = -1) -> list[str]:
        self.note(self.piece, "split", str(sep or " "))
        return [self.like(text, n) for n, text in enumerate(str(self).split(sep, maxsplit))]

    def lower(self) -> str:
        return self.like(str(self).lower())

    def upper(self) -> str:
        return self.like(str(self).upper())

    def strip(self, characters: str | None = None) -> str:
        return self.like(str(self).strip(characters))

    def rstrip(self, characters: str | None = None) -> str:
        return self.like(str(self).rstrip(characters))

    def replace(self, *arguments: Any) -> str:
        return self.like(str(self).replace(*arguments))


class _NotingComparisons(ast.NodeTransformer):
    """Passes each side of a comparison, and what `eval` is given, through a call of ours."""

    def __init__(self) -> None:
        self._count = 0

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        sides = [
            ast.Call(ast.Name(_SIDE, ast.Load()), [*map(ast.Constant, (self._count, n)), side], [])
            for n, side in enumerate([node.left, *node.comparators])
        ]
        self._count += len(sides)
        node.left, node.comparators = sides[0], [*sides[1:]]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id == "eval" and node.args:
            node.args[0] = ast.Call(ast.Name(_EVALUATED, ast.Load()), [node.args[0]], [])
        return node


@lru_cache(maxsize=2)
def _compiled(text: str, file: str, only_definitions: bool) -> types.CodeType:
    tree = ast.parse(text)
    if only_definitions:
        tree.body = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    return compile(ast.fix_missing_locations(_NotingComparisons().visit(tree)), file, "exec")


class _Listener(Terminal):
    """A terminal that also notes where each question is asked, and what becomes of the answers."""

    def __init__(self, modules: Modules, answers: Sequence[Typed]) -> None:
        super().__init__(answers, on_runaway=lambda: None)
        self._modules = modules
        self._may_read_the_end = False  # deriving must learn that the program wants more
        # A program that asks nothing is only run once.
        patience = 1 if answers else _PATIENCE_BEFORE_A_QUESTION
        self.stepper = Stepper(modules.by_path, MOST_STEPS * patience)
        self._left: Any = None
        self.sites: list[Site] = []
        self.uses: dict[AnswerUse, None] = {}
        self._first: dict[int, Compared] = {}
        self._last: dict[int, deque[Compared]] = {}

    def ask(self, prompt: str) -> str:
        rank = len(self.sites)
        if rank <= len(self._answers):
            self.sites.append(self._site())
        if self.unanswered:  # it has caught the end of the input, and asks again
            self.stepper.steps_left = 0
        answer = _TypedText(super().ask(prompt))
        answer.note, answer.piece = lambda *use: self.uses.setdefault(AnswerUse(rank, *use)), WHOLE
        return answer

    def _site(self) -> Site:
        """Where the question is asked. A function that asks again by recursion keeps its site."""
        calls: dict[types.CodeType, tuple[int, int]] = {}
        for frame, line in traceback.walk_stack(sys._getframe()):
            if self._modules.file_of(frame.f_code):
                calls.setdefault(frame.f_code, (line, frame.f_lasti))
        return tuple(calls.values())

    def side(self, place: int, rank: int, value: Any) -> Any:
        """Called with each operand of a comparison, in turn. Gives it back."""
        if rank:
            self._note_comparison(place + rank, self._left, value)
        self._left = value
        return value

    def _note_comparison(self, place: int, left: Any, value: Any) -> None:
        """Keeps a pair of operands. In `answer in ("y", "yes")`, each item makes a pair."""
        is_a_choice = type(value) in (list, tuple, set, frozenset, dict) and len(value) < 100
        rights = sorted(value, key=repr)[:_MOST_CHOICES] if is_a_choice else [value]
        room = max(_KEPT_OF_A_COMPARISON, len(rights))
        for right in rights:
            if _are_comparable(left, right):
                for one, other in ((left, right), (right, left)):
                    if isinstance(one, _TypedText) and type(other) is str:
                        one.note(one.piece, "compare", other)
                pair = Compared(place, _plain(left), _plain(right))
                self._first.setdefault(place, pair)
                self._last.setdefault(place, deque(maxlen=room)).append(pair)

    def compared(self) -> list[Compared]:
        """The pairs of operands that were kept: for each place, the first and the last few."""
        kept = ([first, *self._last[place]] for place, first in self._first.items())
        return [pair for pairs in kept for pair in dict.fromkeys(pairs)]


def _are_comparable(*sides: Any) -> bool:
    if all(isinstance(side, str) for side in sides):
        return all(len(side) <= _LONGEST_TEXT and side.isprintable() for side in sides)
    return all(type(side) in (int, float) and abs(side) < _LARGEST_NUMBER for side in sides)


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, str) else value


def _evaluated(text: Any) -> Any:
    if isinstance(text, _TypedText):
        text.note(text.piece, "int")
    return text


def listen(
    modules: Modules, file: str, call: str, seed: int, answers: Sequence[Typed], version: str
) -> tuple[Any, ...]:
    """Runs the file as a program, or else one `call` of its functions. `version` is another text
    for the file. Gives a `Heard`."""
    code = _compiled(version or modules.by_path[file].text, file, bool(call))
    listener, error, result, has_paused = _Listener(modules, answers), "", "None", False
    vars(builtins).update({_SIDE: listener.side, _EVALUATED: _evaluated})
    names = dict(vars(modules.load(_module_of(modules, file)))) if call else {}
    random.seed(seed)
    chance = random.getstate()
    try:
        with listener.connected(), blank_sheet(not call) as sheet, listener.stepper.following():
            if call:
                exec(code, names)
                result = _as_source(eval(call, names))
            else:
                has_paused = scripts.run_as_main(modules, file, code)
    except (TooLong, Stop):
        error = TOO_LONG
    except (Exception, SystemExit) as raised:
        error = in_short(raised)
    # The last lines tell apart the branches of `if …: print(…)` at the end.
    steps = listener.stepper.pairs | {(line, 0) for line in listener.stepper.last_lines}
    wants_more = listener.unanswered > has_paused
    turns = listener.turns(without_the_last_question=has_paused and not wants_more)
    return (
        "" if wants_more else error,
        wants_more,
        tuple(map(tuple, turns)),
        tuple(listener.sites[: len(turns) - 1]),
        tuple(map(tuple, listener.uses)),
        tuple(map(tuple, listener.compared())),
        tuple(sorted(steps)),
        result,
        random.getstate() != chance,
        "" if sheet.drawing.is_blank else str(hash(sheet.drawing)),
    )


def _module_of(modules: Modules, file: str) -> str:
    return next(name for name, module in modules.by_name.items() if module.file == file)


def _as_source(value: Any) -> str:
    """The value as a literal, or nothing if no test could compare it."""
    with contextlib.suppress(NotPlain, RecursionError):
        return literal(_without_answers(value))
    return ""


def _without_answers(value: Any) -> Any:
    if type(value) in (list, tuple, set):
        return type(value)(map(_without_answers, value))
    if type(value) is dict:
        return dict(map(_without_answers, value.items()))
    return _plain(value)
