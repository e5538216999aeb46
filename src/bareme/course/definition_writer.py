"""Writing exercise.toml."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from bareme.model.definition import Definition


def as_toml(definition: Definition | dict[str, Any]) -> str:
    """TOML as a person would write it. tomli_w would give each item of a list its own line."""
    return "\n".join(_table(msgspec.to_builtins(definition), "")).strip() + "\n"


def _table(table: dict[str, Any], path: str) -> Iterator[str]:
    is_flat = path.startswith(("questions.", "checks."))  # an answer or a title stays on one line
    inner = {key: v for key, v in table.items() if isinstance(v, dict) and not is_flat}
    if path and (len(inner) < len(table) or "." in path):
        yield f"\n[{path}]"
    yield from (
        f"{toml_key(key)} = {toml_value(v)}" for key, v in table.items() if key not in inner
    )
    for key, value in inner.items():
        yield from _table(value, f"{path}.{toml_key(key)}".lstrip("."))


def toml_key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_key(k)} = {toml_value(v)}" for k, v in value.items()) + " }"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, str) and "'''" not in value and value.replace("\n", "").isprintable():
        if "\n" in value:
            return f"'''\n{value}'''"
        if "'" not in value and re.search(r'["\\]', value):
            return f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
