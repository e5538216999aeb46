"""Telling whether a run changed the tests' own data."""

import io
import pickle
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bareme.runtime.values import SCALARS


def fingerprint(
    items: Iterable[Any], modules: Mapping[str, types.ModuleType], slots: Callable[[str], set[str]]
) -> bytes | None:
    """Of the parameters, globals and class attributes; None if there can be none. `slots` gives
    the globals of a module that hold the student's values."""
    values = [getattr(item, "callspec", None) and item.callspec.params for item in items]
    for name, module in modules.items():
        theirs = slots(name)
        own = {
            k: v for k, v in vars(module).items() if k[:2] not in ("__", "@p") and k not in theirs
        }
        classes = [v for v in own.values() if isinstance(v, type) and v.__module__ == name]
        values += [own, *({k: v for k, v in vars(c).items() if k[0] != "_"} for c in classes)]
    buffer = io.BytesIO()
    try:
        _StatePickler(buffer).dump(values)
    except Exception:
        return None
    return buffer.getvalue()


class _StatePickler(pickle.Pickler):
    """Only ever compared, never loaded. Code and library objects count by their identity."""

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if value is int or kind in SCALARS:
            return NotImplemented
        library = kind.__module__.partition(".")[0] in ("_pytest", "hypothesis", "bareme", "typing")
        if (
            library
            or callable(value)
            or issubclass(kind, types.ModuleType | property | classmethod)
        ):
            return int, (id(value),)
        return NotImplemented
