"""The calls of a check, kept as Python that a student can paste."""

import contextlib
import itertools
import re
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from bareme.protocol.showing import show
from bareme.protocol.values import MUTABLE, SCALARS, data_base

ENTER = "⏎"

_MAX_LINES = 30
_MAX_QUICK, _MAX_UNWORDED = 20, 200


def _quick_copy(value: Any, depth: int = 0) -> Any:
    """A copy that later changes cannot reach. Raises ValueError unless it is quick to make."""
    kind = type(value)
    if kind is tuple or kind is list:
        if len(value) > _MAX_QUICK or depth > 3:
            raise ValueError
        if SCALARS.issuperset(map(type, value)):
            return value[:]
        return kind([v if type(v) in SCALARS else _quick_copy(v, depth + 1) for v in value])
    if data_base(kind) in MUTABLE:
        raise ValueError
    return value


def _is_named(value: Any) -> bool:
    """Is it a function or a class, which code refers to by its name?"""
    return issubclass(type(value), type | types.FunctionType)


class Transcript:
    """Records calls, and only words them once they are asked for, since most never are.

    `is_students` tells the objects that get a variable.
    """

    def __init__(self, is_students: Callable[[Any], bool]) -> None:
        self._is_students = is_students
        self._names: dict[int, str] = {}
        self._named: list[Any] = []  # kept alive, or a later object could get the same id
        self._taken: dict[str, int] = {}
        self._lines: list[tuple[str, set[str], bool]] = []  # text, variables, changes something
        self._unworded: list[tuple[str, Any]] = []
        self._comment = ""

    def add(self, operation: str, arguments: tuple[Any, ...]) -> None:
        """Records a call, method, builtin, getattr or setattr. Its target is the first argument."""
        try:
            self._unworded.append((operation, _quick_copy(arguments)))
            if len(self._unworded) < _MAX_UNWORDED:
                return
        except ValueError:
            self._unworded.append((operation, arguments))
        self._word_waiting_calls()

    def add_script(self, file: str, *arguments: str) -> None:
        self._word_waiting_calls()
        self._lines.append((" ".join(["python", file, *arguments]) + self._comment, set(), True))

    @contextlib.contextmanager
    def typing(self, lines: Sequence[str]) -> Iterator[None]:
        """The calls that are added meanwhile end with a comment that shows these lines."""
        self._word_waiting_calls()
        keys = " ".join(f"{line} {ENTER}".lstrip() for line in lines)
        self._comment = f"  # {keys}" if keys else ""
        try:
            yield
        finally:
            self._word_waiting_calls()
            self._comment = ""

    def name_result(self, value: Any) -> None:
        """Give a variable to an object that the last line produced."""
        if self._is_students(value):
            self._unworded.append(("result", value))

    def _word_waiting_calls(self) -> None:
        for operation, values in self._unworded:
            if operation == "result":
                self._word_result(values)
            else:
                self._word(operation, values)
        self._unworded.clear()

    def _word(self, operation: str, arguments: tuple[Any, ...]) -> None:
        if len(self._lines) > 5000:
            del self._lines[100:-100]
        target = arguments[0]
        given: Iterable[Any] = ()
        match operation:
            case "call":
                text, given = f"{self._name(target)}({self._list(*arguments[1:])})", arguments[1]
            case "method":
                text = f"{self._name(target)}.{arguments[1]}({self._list(*arguments[2:])})"
                given = arguments[2]
            case "getattr":
                text = f"{self._name(target)}.{arguments[1]}"
            case "setattr":
                given = arguments[2:]
                text = f"{self._name(target)}.{arguments[1]} = {self._list(given, ())}"
            case "builtin":
                text = f"{arguments[1]}({self._name(target)})"
        variables = {self._names[id(v)] for v in (target, *given) if id(v) in self._names}
        self._lines.append((text + self._comment, variables, operation != "getattr"))

    def _word_result(self, value: Any) -> None:
        if id(value) in self._names or not self._lines:
            return
        text, variables, _ = self._lines[-1]
        if _is_named(value):
            name = text if variables else value.__name__
        else:
            letter = type(value).__name__.strip("_")[:1].lower() or "x"
            count = self._taken[letter] = self._taken.get(letter, 0) + 1
            name = f"{letter}_{count}_"
            self._lines[-1] = (f"{name} = {text}", variables | {name}, True)
        self._names[id(value)] = name
        self._named.append(value)

    def _name(self, value: Any) -> str:
        if id(value) not in self._names and _is_named(value):
            return str(value.__name__)
        return show(value, self._names)

    def _list(self, arguments: Iterable[Any], keywords: Iterable[tuple[str, Any]]) -> str:
        parts = [self._name(value) for value in arguments]
        return ", ".join(parts + [f"{key}={self._name(value)}" for key, value in keywords])

    def whole(self) -> str:
        self._word_waiting_calls()
        return "\n".join(text for text, _variables, _has_effect in self._lines)

    def text(self) -> str:
        """The last line, after those that made and changed the objects that it uses."""
        self._word_waiting_calls()
        if not self._lines:
            return ""
        *earlier, (last, variables, _) = self._lines
        needed = set(variables)
        for _text, used, has_effect in (*reversed(earlier), *earlier):
            if has_effect and used & needed:
                needed |= used
        kept = [text for text, used, has_effect in earlier if has_effect and used & needed]
        lines = []
        for text, run in itertools.groupby([*kept, last]):
            count = len(list(run))
            lines += [f"for _ in range({count}): {text}"] if count > 3 else [text] * count
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES // 2 : -_MAX_LINES // 2] = ["# …"]
        return _renumbered("\n".join(lines))


def _renumbered(text: str) -> str:
    """Gives the variables short names: p_7_ and p_9_ become p and p2."""
    names: dict[str, str] = {}

    def rename(match: re.Match[str]) -> str:
        count = sum(name[0] == match[0][0] for name in names) + 1
        return names.setdefault(match[0], match[0][0] + (str(count) if count > 1 else ""))

    return re.sub(r"\b\w_\d+_\b", rename, text)
