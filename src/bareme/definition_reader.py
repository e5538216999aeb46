"""Reading exercise.toml, with errors that name the file, the key and the fix."""

import difflib
import re
import tomllib
import types
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec

from bareme.definition import Definition, QuestionSpec, Table
from bareme.errors import UserError
from bareme.i18n import Text, _
from bareme.text import decode


class _Mistake(Exception):
    def __init__(self, key: str, fix: str) -> None:
        super().__init__(f"{key}: {fix}")


def read_definition(data: bytes, path: Path, neighbours: Collection[str]) -> Definition:
    """`neighbours` names the other files of the grader's folder."""
    try:
        definition: Definition = _convert(_parse(decode(data)[0]), Definition, "")
        _check_files(definition)
        for id, question in definition.questions.items():
            _check_question(id, question, definition)
            _check_proposed_tests(id, question, neighbours)
    except _Mistake as mistake:
        raise UserError(f"{path}: {mistake}") from None
    return definition


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        problem = str(error)
    try:  # no-break spaces come with text pasted from a page
        return tomllib.loads(re.sub("[\u00a0\u202f]", " ", text))
    except tomllib.TOMLDecodeError:
        pass
    found = re.search(r"line (\d+)", problem)
    line = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().rpartition("\n")[2]
    fix = _('write key = "text" with straight quotes, 1.5 with a point, and # before a comment')
    raise _Mistake(line.strip(), f"{problem}; {fix}")


def _convert(value: Any, kind: Any, key: str) -> Any:
    """Walk the tables ourselves, since msgspec does not name the keys of a dictionary."""
    if kind == Text:
        return _text(value, key)
    if get_origin(kind) in (Union, types.UnionType):
        kind = get_args(kind)[0]  # the other member is None
    if isinstance(kind, type) and issubclass(kind, Table):
        return _table(_as_table(value, key), kind, key)
    if get_origin(kind) is dict:
        entries = _as_table(value, key).items()
        return {name: _convert(v, get_args(kind)[1], f"{key}.{name}") for name, v in entries}
    bare = get_args(kind)[0] if get_origin(kind) is Annotated else kind
    if get_origin(bare) is list and isinstance(value, str):
        value = [value]
    if bare is str and type(value) is int:
        value = str(value)
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        example = {bool: "true", int: "512", float: "1.5", str: '"…"'}.get(bare, '["…"]')
        fix = _("{error}; write for example {name} = {example}")
        name = key.rpartition(".")[2]
        raise _Mistake(key, fix.format(error=error, name=name, example=example)) from None


def _text(value: Any, key: str) -> Text:
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and all(
        code.lower() in ("en", "fr") and isinstance(words, str) for code, words in value.items()
    ):
        return {code.lower(): words for code, words in value.items()}
    raise _Mistake(key, _('write "a text" or { en = "…", fr = "…" }'))


def _as_table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _Mistake(key, _("this must be a table: write [{key}] above its keys").format(key=key))
    return value


def _table(table: dict[str, Any], kind: type[Table], key: str) -> Table:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    prefix = f"{key}." if key else ""
    values = {}
    for written, value in table.items():
        name = written.strip().lower().replace("-", "_")
        if name not in fields:
            raise _Mistake(prefix + written, _("unknown key; ") + _suggest(name, fields))
        if name in values:
            raise _Mistake(prefix + written, _("this key is given twice; keep one"))
        values[name] = _convert(value, fields[name].type, prefix + name)
    for name, field in fields.items():
        if field.required and name not in values:
            example = '["solution.py"]' if name == "files" else '"…"'
            fix = _("this key is missing; add {name} = {example}")
            raise _Mistake(prefix + name, fix.format(name=name, example=example))
    return kind(**values)


def _suggest(name: str, known: Iterable[str]) -> str:
    known = list(known)
    if near := difflib.get_close_matches(name, known, 1):
        return _("did you mean {name}?").format(name=near[0])
    return _("choose among: {names}").format(names=", ".join(known) or "∅")


def _check_among(key: str, name: str, known: Collection[str], what: str) -> None:
    if name not in known:
        raise _Mistake(key, f"{what.format(name=name)}; {_suggest(name, known)}")


def _check_files(definition: Definition) -> None:
    for name in definition.files:
        if PurePosixPath(name).name != name or re.search(r"[\\:]|^\.*$", name):
            fix = _("{name} is not a plain file name; leave out the folder")
            raise _Mistake("files", fix.format(name=name))


def _check_question(id: str, question: QuestionSpec, definition: Definition) -> None:
    key = f"questions.{id}"
    files = list(definition.files)
    not_listed = _("{name} is not in `files`")
    proposed = question.proposed_tests
    dotted = [(f"{key}.defines", name) for name in question.defines]
    if proposed:
        dotted.append((f"{key}.proposed_tests.function", proposed.function))
        for name in proposed.files:
            _check_among(f"{key}.proposed_tests.files", name, files, not_listed)
    for where, name in dotted:
        if not re.fullmatch(r"\w+(\.\w+){1,2}", name):
            fix = _("{name} must be written module.function or module.Class.method")
            raise _Mistake(where, fix.format(name=name))
        _check_among(where, name.partition(".")[0] + ".py", files, not_listed)
    if question.answer:
        _check_among(f"{key}.answer.file", question.answer.file, files, not_listed)
    ids = list(definition.questions)
    for other in question.builds_on:
        earlier = ids[: ids.index(id)]
        _check_among(f"{key}.builds_on", other, earlier, _("{name} is not an earlier question"))
        if not definition.questions[other].defines:
            fix = _('{id} builds on this question; add defines = ["module.function"]')
            raise _Mistake(f"questions.{other}.defines", fix.format(id=id))
    if question.points is None and (question.rubric or proposed):
        fix = _("this key is missing; add {name} = {example}")
        raise _Mistake(f"{key}.points", fix.format(name="points", example=1))


def _check_proposed_tests(id: str, question: QuestionSpec, neighbours: Collection[str]) -> None:
    proposed = question.proposed_tests
    if proposed is None:
        return
    key = f"questions.{id}.proposed_tests"
    if not proposed.derive and not any(wrong.weight for wrong in proposed.wrong.values()):
        raise _Mistake(f"{key}.wrong", _("name some wrong versions, or add derive = true"))
    if proposed.versions or (
        (proposed.wrong or proposed.right) and "recorded.json" not in neighbours
    ):
        what = _("there is no file “{name}” beside exercise.toml")
        _check_among(f"{key}.versions", proposed.versions, neighbours, what)
