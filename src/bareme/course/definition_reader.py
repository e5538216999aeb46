"""Reading exercise.toml, with errors that name the file, the key and the fix."""

import difflib
import re
import tomllib
import types
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from bareme.model.definition import Definition, QuestionSpec, TomlTable
from bareme.model.paths import script_name, split_defined
from bareme.model.recording import RECORDING
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import Text, _


class _Mistake(Exception):
    def __init__(self, key: str, fix: str) -> None:
        super().__init__(f"{key}: {fix}")


def _missing(key: str, example: str) -> _Mistake:
    fix = _("this key is missing; add {name} = {example}")
    return _Mistake(key, fix.format(name=key.rpartition(".")[2], example=example))


def read_definition(data: bytes, path: Path, neighbours: Collection[str]) -> Definition:
    """Read and check an exercise.toml. `neighbours` are the other files of its folder."""
    try:
        definition: Definition = _convert(_parse(decode(data)), Definition, "")
        _check_files(definition)
        _check_libraries(definition)
        for name in definition.given or []:
            _check_dotted("given", name, definition.files)
        for id, question in definition.questions.items():
            _check_question(id, question, definition)
            _check_proposed_tests(id, question, neighbours)
        for name, check in definition.checks.items():
            if check.question or check.is_rule:
                what = _("“{name}” is not a question")
                _check_among(f"checks.{name}.question", check.question, definition.questions, what)
    except _Mistake as mistake:
        raise UserError(f"{path}: {mistake}") from None
    return definition


def _parse(text: str) -> dict[str, Any]:
    try:
        return _load(text)
    except tomllib.TOMLDecodeError as error:
        problem = str(error)
    try:  # no-break spaces come with text pasted from a page
        return _load(re.sub("[\u00a0\u202f]", " ", text))
    except tomllib.TOMLDecodeError:
        pass
    lines = text.rstrip().split("\n")
    found = re.search(r"\(at line (\d+), column \d+\)$", problem)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    place = _("line {number}").format(number=number)
    raise _Mistake(f"{place}, {lines[number - 1].strip()[:200]}", _syntax_advice(problem))


def _load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise
    except (ValueError, RecursionError):
        raise _Mistake("TOML", _("a value is too long, or too deeply nested")) from None


def _syntax_advice(problem: str) -> str:
    """Advice in place of tomllib's own message, which is in English and speaks to programmers."""
    if problem.startswith(("Cannot overwrite", "Cannot declare", "Cannot redefine", "Duplicate")):
        return _("this key is given twice; keep one")
    if problem.startswith(("Unescaped", "Invalid hex", "Escaped character")):
        return _("write / or \\\\ in place of \\")
    if problem.startswith(("Unclosed", "Unterminated", "Illegal character '\\n'", "Expected ']")):
        return _("a quote, a bracket or a comma is missing here or just above")
    return _('write key = "text" with straight quotes, 1.5 with a point, and # before a comment')


def _convert(value: Any, kind: Any, key: str) -> Any:
    """Convert a value to its type, table by table: msgspec's errors name no dictionary key."""
    if kind == Text:
        return _text(value, key)
    if get_origin(kind) in (Union, types.UnionType):
        kind = get_args(kind)[0]  # the other member is None
    if isinstance(kind, type) and issubclass(kind, TomlTable):
        return _table(_as_table(value, key), kind, key)
    if get_origin(kind) is dict:
        entries = _as_table(value, key).items()
        return {name: _convert(v, get_args(kind)[1], f"{key}.{name}") for name, v in entries}
    if get_origin(kind) is Literal:
        choice = str(value).strip().lower()
        _check_among(key, choice, get_args(kind), _("“{name}” is not a possible value"))
        return choice
    bare, bounds = get_args(kind) if get_origin(kind) is Annotated else (kind, msgspec.Meta())
    if get_origin(bare) is list and isinstance(value, str):
        value = [value]
    if bare is str and type(value) is int:
        value = str(value)
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, OverflowError):
        example = {bool: "true", int: "512", float: "1.5", str: '"…"'}.get(bare, '["…"]')
        fix = _("{error}; write for example {name} = {example}")
        error, name = _expectation(bare, bounds), key.rpartition(".")[2]
        raise _Mistake(key, fix.format(error=error, name=name, example=example)) from None


def _expectation(kind: Any, bounds: msgspec.Meta) -> str:
    if get_origin(kind) is list:
        if bounds.min_length:
            return _("this must be a list of one or more texts")
        return _("this must be a list of texts")
    sentence = {
        bool: _("this must be true or false, without quotes"),
        int: _("this must be a whole number, without quotes"),
        float: _("this must be a number, without quotes"),
    }.get(kind, _("this must be a text in quotes"))
    limits = [(">", bounds.gt), (">=", bounds.ge), ("<=", bounds.le)]
    spelt = ", ".join(f"{sign} {limit:.0f}" for sign, limit in limits if limit is not None)
    return f"{sentence} ({spelt})" if spelt else sentence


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


def key_in(written: str) -> str:
    return written.strip().lower().replace("-", "_")


def _table(table: dict[str, Any], kind: type[TomlTable], key: str) -> TomlTable:
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    prefix = f"{key}." if key else ""
    values = {}
    for written, value in table.items():
        name = key_in(written)
        if name not in fields:
            raise _Mistake(prefix + written, _("unknown key; ") + _suggest(name, fields))
        if name in values:
            raise _Mistake(prefix + written, _("this key is given twice; keep one"))
        values[name] = _convert(value, fields[name].type, prefix + name)
    for name, field in fields.items():
        if field.required and name not in values:
            example = '["solution.py"]' if name == "files" else '"…"'
            raise _missing(prefix + name, example)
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
        if any(re.search(r"[\\:]|^\.*$", part) for part in name.split("/")):
            fix = _('{name} is not a path inside the submission; write "x.py" or "src/x.py"')
            raise _Mistake("files", fix.format(name=name))


def _check_libraries(definition: Definition) -> None:
    """Refuse a name that could pass for an option or an address in a `pip install` command."""
    for name in definition.libraries or []:
        if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]*", name):
            fix = _('“{name}” is not the name of a library; write libraries = ["numpy", "pandas"]')
            raise _Mistake("libraries", fix.format(name=name))


def _check_dotted(where: str, name: str, files: list[str]) -> None:
    files = list(map(script_name, files))
    found = split_defined(name, files)
    if not re.fullmatch(r"\w+(\.\w+)+", name) or (found and found[1].count(".") > 1):
        fix = _("{name} must be written module.function or module.Class.method")
        raise _Mistake(where, fix.format(name=name))
    if not found:
        _check_among(where, name.partition(".")[0] + ".py", files, _("{name} is not in `files`"))


def _check_question(id: str, question: QuestionSpec, definition: Definition) -> None:
    key = f"questions.{id}"
    files = list(definition.files)
    not_listed = _("{name} is not in `files`")
    proposed = question.proposed_tests
    dotted = [(f"{key}.defines", name) for name in question.defines]
    if proposed:
        dotted.append((f"{key}.proposed_tests.function", proposed.function))
        for name in proposed.files:
            known = [*files, *map(script_name, files)]
            _check_among(f"{key}.proposed_tests.files", name, known, not_listed)
    for where, name in dotted:
        _check_dotted(where, name, files)
    if question.query and not definition.database:
        raise _missing("database", '"cinema.db"')
    if question.program:
        _check_among(f"{key}.program", question.program, [*map(script_name, files)], not_listed)
    if question.answer:
        _check_among(f"{key}.answer.file", question.answer.file, files, not_listed)
    ids = list(definition.questions)
    for other in question.builds_on:
        earlier = ids[: ids.index(id)]
        _check_among(f"{key}.builds_on", other, earlier, _("{name} is not an earlier question"))
        if not definition.questions[other].defines:
            fix = _('{id} builds on this question; add defines = ["module.function"]')
            raise _Mistake(f"questions.{other}.defines", fix.format(id=id))
    if question.provided and not question.defines:
        raise _missing(f"{key}.defines", '["module.function"]')
    if all(other.provided for other in definition.questions.values()):
        raise _Mistake(f"{key}.provided", _("every question is provided; ask at least one"))
    if question.points is None and (question.rubric or proposed):
        raise _missing(f"{key}.points", "1")


def _check_proposed_tests(id: str, question: QuestionSpec, neighbours: Collection[str]) -> None:
    proposed = question.proposed_tests
    if proposed is None:
        return
    key = f"questions.{id}.proposed_tests"
    if not proposed.derive and not any(wrong.weight for wrong in proposed.wrong.values()):
        raise _Mistake(f"{key}.wrong", _("name some wrong versions, or add derive = true"))
    is_kit = RECORDING in neighbours  # it has the versions' answers in place of their file
    if proposed.versions or ((proposed.wrong or proposed.right) and not is_kit):
        what = _("there is no file “{name}” beside exercise.toml")
        _check_among(f"{key}.versions", proposed.versions, neighbours, what)
