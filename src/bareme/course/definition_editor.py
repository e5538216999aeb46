"""Changing exercise.toml without losing the teacher's comments and layout."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from msgspec.structs import replace
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Item, Table

from bareme.course.definition_reader import key_in, read_definition
from bareme.course.definition_writer import as_toml, toml_key, toml_value
from bareme.course.loading import ExerciseFiles
from bareme.model.definition import Definition
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _

_SECTIONS = ("questions", "checks", "variants")
_TO_DELETE = "\0"  # marks a line, and cannot be in a TOML file
_PASTED_SPACES = re.compile("(?<=[=\n])[\u00a0\u202f]+|[\u00a0\u202f]+(?==)")

Keys = dict[str, Any]


def definition_of(files: ExerciseFiles) -> Definition:
    """The definition as exercise.toml has it, without what loading the exercise adds."""
    return _read(files.grader[files.definition_name], files)


def with_definition(files: ExerciseFiles, definition: Definition) -> ExerciseFiles:
    """The files with this definition, where only the lines that differ have changed.

    It raises if the result would not load.
    """
    before, wanted = definition_of(files), _read(as_toml(definition).encode(), files)
    if _is_same(before, wanted):
        return files
    name = files.definition_name
    text = _PASTED_SPACES.sub(" ", decode(files.grader[name])).rstrip() + "\n"
    with suppress(TOMLKitError, KeyError, UserError):
        content = _edited(text, msgspec.to_builtins(before), msgspec.to_builtins(wanted)).encode()
        if _is_same(_read(content, files), wanted):
            return replace(files, grader=files.grader | {name: content})
    message = _(
        "{file} cannot be changed as it is laid out. Give each question and each check a "
        "[heading] of its own."
    )
    raise UserError(message.format(file=Path("graders", files.id, name)))


def _read(content: bytes, files: ExerciseFiles) -> Definition:
    return read_definition(content, Path("graders", files.id, files.definition_name), files.grader)


def _is_same(one: Definition, other: Definition) -> bool:
    """Whether two definitions are equal, and have their tables in the same order."""
    return one == other and [*one.questions, *one.checks] == [*other.questions, *other.checks]


def _edited(text: str, old: Keys, new: Keys) -> str:
    document = tomlkit.parse(text)
    tables = {section: (old.pop(section, {}), new.pop(section, {})) for section in _SECTIONS}
    _edit_keys(document, old, new)
    last = [_edit_section(document, section, *tables[section]) for section in _SECTIONS]
    text = re.sub(f"{_TO_DELETE}.*\n\n?", "", document.as_string())
    return (text.rstrip() + "\n" + "".join(last)).rstrip() + "\n"


def _edit_section(document: Any, section: str, old: Keys, new: Keys) -> str:
    """Change a section's tables in place. Return the new ones that go at the file's end."""
    written = document[_spelling(document, section)] if old else {}
    blocks = SequenceMatcher(None, list(old), list(new), autojunk=False).get_matching_blocks()
    staying = [name for start, _to, size in blocks for name in list(old)[start : start + size]]
    for name in old:
        if name in staying:
            _edit_keys(written[name], old[name], new[name])
        else:
            _delete(written, name)
    last = ""
    above = _last_line(document) if staying else None
    for name, keys in new.items():
        if name in staying:
            above = _last_line(written[name]) if _has_a_heading(written[name]) else None
        elif above is None:
            last += "\n" + as_toml({section: {name: keys}})
        else:
            above.trivia.trail += "\n" + as_toml({section: {name: keys}})
    return last


def _edit_keys(table: Any, old: Keys, new: Keys) -> None:
    for key in old.keys() - new.keys():
        del table[_spelling(table, key)]
    added = {}
    for key, value in new.items():
        if value == old.get(key):
            continue
        spelling = _spelling(table, key)
        if isinstance(value, dict) and isinstance(table.get(spelling), Mapping):
            _edit_keys(table[spelling], old.get(key, {}), value)
        elif spelling in table:
            table[spelling] = tomlkit.value(toml_value(value))
        else:
            added[key] = toml_value(value)
    for key, text in added.items():
        # tomlkit would add it below the comments that introduce the next table.
        if (above := _last_line(table)) is None:
            table[key] = tomlkit.value(text)
        else:
            above.trivia.trail += f"{toml_key(key)} = {text}\n"


def _delete(section: Any, name: str) -> None:
    """Delete a table but not its comments, since the last ones are about the next table."""
    table = section[name]
    if _has_a_heading(table):
        table.clear()
        table.trivia.indent = _TO_DELETE
    else:
        del section[name]


def _spelling(table: Any, key: str) -> str:
    spellings = (str(written) for written in table if key_in(written) == key)
    return key if key in table else next(spellings, key)


def _has_a_heading(table: Any) -> bool:
    return isinstance(table, Table) and not table.is_super_table()


def _last_line(table: Any) -> Item | None:
    """The item of a table's last key, or else its heading. None if it has no lines of its own."""
    if isinstance(table, tomlkit.TOMLDocument):
        return [*_lines(table.body)][-1]
    return [table, *_lines(table.value.body)][-1] if _has_a_heading(table) else None


def _lines(body: list[tuple[Any, Item]]) -> Iterator[Item]:
    for key, item in body:
        if not isinstance(item, Table):
            if key is not None:
                yield item
        elif key.is_dotted():
            yield from _lines(item.value.body)
