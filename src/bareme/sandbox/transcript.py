"""The calls of a check, kept as Python that a student can paste."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

from bareme.runtime.standins import ClassStandIn, FunctionStandIn, is_stand_in, name_of
from bareme.runtime.values import SCALARS, data_base

_MAX_ITEMS, _MAX_DEPTH, _MAX_TEXT, _MAX_LINES = 100, 6, 2000, 30
_MAX_QUICK, _MAX_UNWORDED = 20, 200
_SHOWN = {"call", "method", "special", "getattr", "setattr", "assign", "subclass"}
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+| id='\d+'")
_BRACKETS: dict[type, str] = {list: "[{}]", tuple: "({})", set: "{{{}}}", dict: "{{{}}}"}
_BRACKETS[frozenset] = "frozenset({{{}}})"
_SYMBOLS = dict(
    zip(
        """
    eq ne lt le gt ge add sub mul truediv floordiv mod pow and or xor matmul
""".split(),
        "== != < <= > >= + - * / // % ** & | ^ @".split(),
        strict=True,
    )
)
_FORMS = {"getitem": "{0}[{1}]", "contains": "{1} in {0}", "call": "{0}({1})", "neg": "-{0}"}
_FORMS |= {name: f"{{0}} {symbol} {{1}}" for name, symbol in _SYMBOLS.items()}
_FORMS |= {
    name: name + "({0})" for name in "repr str len iter next abs bool int float hash".split()
}


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def show(value: Any, names: dict[int, str] | None = None) -> str:
    """A repr that is bounded, the same on every run, and never runs the student's code."""
    text = _show(value, names or {}, 0, [20 * _MAX_ITEMS])
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "…"


def _show(value: Any, names: dict[int, str], depth: int, fuel: list[int]) -> str:
    kind = type(value)
    fuel[0] -= 1
    if kind in SCALARS:
        if kind is int and value.bit_length() > 10_000:
            return hex(value >> value.bit_length() - 64) + "…"
        return repr(value[: _MAX_TEXT + 1] if kind is str else value)
    if depth > _MAX_DEPTH or fuel[0] < 0 or value is Ellipsis:
        return "..."
    if id(value) in names:
        return names[id(value)]
    if issubclass(kind, ClassStandIn | FunctionStandIn):
        return name_of(value) if depth or issubclass(kind, type) else repr(value)
    base = data_base(kind)
    if is_stand_in(value) and base not in _BRACKETS:
        return f"<{name_of(kind)}>"
    if base is None or not issubclass(base, tuple(_BRACKETS)):
        return without_addresses(repr(value)[: _MAX_TEXT + 1])

    def inner(item: Any) -> str:
        return _show(item, names, depth + 1, fuel)

    if issubclass(base, dict):
        base, pairs = dict, itertools.islice(base.items(value), _MAX_ITEMS)
        parts = [f"{inner(key)}: {inner(item)}" for key, item in pairs]
    else:
        parts = [inner(item) for item in itertools.islice(base.__iter__(value), _MAX_ITEMS)]
    if base in (set, frozenset):
        parts.sort(key=lambda part: (len(part), part))
        if not parts:
            return f"{base.__name__}()"
    comma = "," if base is tuple and len(parts) == 1 else ""
    text = _BRACKETS[base].format(
        ", ".join(parts + ["..."] * (base.__len__(value) > _MAX_ITEMS)) + comma
    )
    return text if kind is base else f"{type.__getattribute__(kind, '__name__')}({text})"


def _as_it_is(value: Any, depth: int = 0) -> Any:
    """The value, safe from later changes. Raises ValueError unless that is quick."""
    kind = type(value)
    if kind is tuple or kind is list:
        if len(value) > _MAX_QUICK or depth > 3:
            raise ValueError
        if SCALARS.issuperset(map(type, value)):
            return value[:]
        return kind([v if type(v) in SCALARS else _as_it_is(v, depth + 1) for v in value])
    if not is_stand_in(value) or data_base(kind):
        raise ValueError
    return value


class Transcript:
    """Most checks pass, so lines are only worded once they are asked for."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}
        self._taken: dict[str, int] = {}
        self._lines: list[tuple[str, set[str], bool]] = []  # text, variables, changes something
        self._unworded: list[tuple[str, Any]] = []

    def add(self, operation: str, arguments: tuple[Any, ...]) -> None:
        if operation not in _SHOWN:
            return
        try:
            self._unworded.append((operation, _as_it_is(arguments)))
            if len(self._unworded) < _MAX_UNWORDED:
                return
        except ValueError:
            self._unworded.append((operation, arguments))
        self._catch_up()

    def add_line(self, text: str) -> None:
        self._catch_up()
        self._lines.append((text, set(), True))

    def name_result(self, value: Any) -> None:
        """Give a variable to an object that the last line produced."""
        if is_stand_in(value):
            self._unworded.append(("result", value))

    def _catch_up(self) -> None:
        for operation, values in self._unworded:
            if operation == "result":
                self._word_result(values)
            else:
                self._word(operation, values)
        self._unworded.clear()

    def _word(self, operation: str, arguments: tuple[Any, ...]) -> None:
        if len(self._lines) > 5000:
            del self._lines[100:-100]
        target = arguments[1 if operation == "special" else 0]
        given: Iterable[Any] = ()
        match operation:
            case "call":
                text, given = f"{self._name(target)}({self._list(*arguments[1:])})", arguments[1]
            case "method":
                text = f"{self._name(target)}.{arguments[1]}({self._list(*arguments[2:])})"
                given = arguments[2]
            case "getattr":
                text = f"{self._name(target)}.{arguments[1]}"
            case "setattr" | "assign":
                given = arguments[2:]
                text = f"{self._name(target)}.{arguments[1]} = {self._list(given, ())}"
            case "special" if id(target) in self._names or arguments[2] != "__repr__":
                form = _FORMS.get(arguments[2].strip("_"), f"{{0}}.{arguments[2]}({{1}})")
                text, given = (
                    form.format(self._name(target), self._list(*arguments[3:])),
                    arguments[3],
                )
            case "subclass":
                text = f"class {arguments[0]}({', '.join(map(name_of, arguments[1]))}): pass"
                self._lines.append((text, {arguments[0]}, True))
                return
            case _:
                return
        variables = {self._names[id(v)] for v in (target, *given) if id(v) in self._names}
        self._lines.append((text, variables, operation != "getattr"))

    def _word_result(self, value: Any) -> None:
        if id(value) in self._names or not self._lines:
            return
        text, variables, _ = self._lines[-1]
        if issubclass(type(value), ClassStandIn | FunctionStandIn):
            name = text if variables and text[:6] != "class " else name_of(value)
        else:
            letter = name_of(type(value)).strip("_")[:1].lower() or "x"
            count = self._taken[letter] = self._taken.get(letter, 0) + 1
            name = f"{letter}_{count}_"
            self._lines[-1] = (f"{name} = {text}", variables | {name}, True)
        self._names[id(value)] = name

    def _name(self, value: Any) -> str:
        if id(value) not in self._names and issubclass(type(value), FunctionStandIn):
            return name_of(value)
        return show(value, self._names)

    def _list(self, arguments: Iterable[Any], keywords: Iterable[tuple[str, Any]]) -> str:
        parts = [self._name(value) for value in arguments]
        return ", ".join(parts + [f"{key}={self._name(value)}" for key, value in keywords])

    def whole(self) -> str:
        self._catch_up()
        return "\n".join(text for text, _variables, _has_effect in self._lines)

    def text(self) -> str:
        """The last line, after those that made and changed the objects that it uses."""
        self._catch_up()
        if not self._lines:
            return ""
        *earlier, (last, variables, _) = self._lines
        needed = set(variables)
        for _text, used, has_effect in (*reversed(earlier), *earlier):
            needed |= used if has_effect and used & needed else set()
        kept = [text for text, used, has_effect in earlier if has_effect and used & needed]
        lines = []
        for text, run in itertools.groupby([*kept, last]):
            count = len(list(run))
            lines += [f"for _ in range({count}): {text}"] if count > 3 else [text] * count
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES // 2 : -_MAX_LINES // 2] = ["# …"]
        return _renumbered("\n".join(lines))


def _renumbered(text: str) -> str:
    """p_7_ and p_9_ become p and p2."""
    names: dict[str, str] = {}

    def rename(match: re.Match[str]) -> str:
        count = sum(name[0] == match[0][0] for name in names) + 1
        return names.setdefault(match[0], match[0][0] + (str(count) if count > 1 else ""))

    return re.sub(r"\b\w_\d+_\b", rename, text)
