"""Using the reference's code without holding it: calls go out as plain data and answers come back.

A call is (state, arguments, keywords), where `state` holds the attributes that a method reads. An
answer says what was returned or raised, and what changed. Both are text, so they can be recorded.
"""

import hashlib
from collections.abc import Callable
from typing import Any

from bareme.protocol.values import MUTABLE, contents, fill, freeze, known_name, thaw

Ask = Callable[[str, str], str]
"""From the dotted path of a function and a call, to the answer."""


def key_of(path: str, call: str) -> str:
    """The key under which a call's answer is remembered. Kits store it."""
    return hashlib.blake2b(f"{path} {call}".encode(), digest_size=10).hexdigest()


def call(ask: Ask, path: str, target: Any, reads: Any, arguments: Any, keywords: Any) -> Any:
    """Ask for a call's answer, and apply it here. `reads` is None for a plain function."""
    state = None
    if reads is not None:
        own = getattr(target, "__dict__", {})
        state = {name: own[name] for name in reads if name in own}
    result, raised, changes, changed = thaw(ask(path, freeze((state, arguments, keywords))))
    for name, (value, in_place) in changes.items():
        if not (in_place and _overwrite(getattr(target, name), value)):
            setattr(target, name, value)
    write_back(arguments, changed)
    if raised:
        raise raised[0](raised[1])
    return result


def error_as_data(error: Exception) -> tuple[type, str]:
    """An error as its nearest class that both processes have, and its text."""
    return next(filter(known_name, type(error).__mro__)), str(error)


def write_back(arguments: Any, changed: Any) -> None:
    """Do to the arguments what the call did to their copies."""
    for argument, value in zip(arguments, changed, strict=False):
        _overwrite(argument, value)


def _overwrite(container: Any, value: Any) -> bool:
    kind = type(container)
    if kind in MUTABLE:
        fill(container, kind, contents(value, kind))
    return kind in MUTABLE
