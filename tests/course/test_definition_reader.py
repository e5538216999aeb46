import re
from pathlib import Path

import msgspec
import pytest
import tomli_w
from courses import ROOT, SMALLEST
from hypothesis import given, settings
from hypothesis import strategies as st

from bareme.course.definition_reader import read_definition
from bareme.model import definition
from bareme.support import i18n
from bareme.support.errors import UserError

TABLES = [
    kind
    for kind in vars(definition).values()
    if isinstance(kind, type) and issubclass(kind, definition.TomlTable)
]
KEYS = sorted({field.name for kind in TABLES for field in msgspec.structs.fields(kind)})
WORDS = st.sampled_from([*KEYS, "work.py", "work.f", "a", "b", "fr", "apart", "", ".", "a/../b"])
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.dates() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
PLACES = [[], ["limits"], ["checks", "a"], ["questions", "a"], ["questions", "b", "answer"]]
PLACES += [["questions", "b"], ["questions", "b", "proposed_tests"]]
REAL = (ROOT / "graders/partie/exercise.toml").read_bytes()
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def read(text):
    return read_definition(text.encode(), Path("exercise.toml"), [])


def reads_or_explains(data):
    try:
        assert read_definition(data, Path("exercise.toml"), ["versions.py"]).files
    except UserError as error:
        assert str(error).startswith("exercise.toml: ")


@SEEDED
@given(st.lists(st.tuples(st.sampled_from(PLACES), WORDS, VALUES), max_size=3))
def test_any_keys_and_values_are_read_or_explained(entries):
    document = {"title": "Example", "files": ["work.py"]}
    for place, key, value in entries:
        table = document
        for name in place:
            if not isinstance(table.get(name), dict):
                table[name] = {}
            table = table[name]
        table[key] = value
    reads_or_explains(tomli_w.dumps(document).encode())


@SEEDED
@given(st.integers(0, len(REAL)), st.integers(0, 40), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_explained(start, length, noise):
    reads_or_explains(REAL[:start] + noise + REAL[start + length :])


@pytest.mark.parametrize(
    "value", ["[" * 5000, "9" * 5000, "9" * 400, "nan"], ids=lambda value: str(len(value))
)
def test_extreme_values_are_explained(value):
    with pytest.raises(UserError):
        read(f"{SMALLEST}[limits]\ncpu_seconds = {value}")


def test_libraries_isolation_and_given_are_read():
    found = read(SMALLEST + 'libraries = "numpy"\nisolation = "Together"\ngiven = "work.DATA"')
    assert (found.libraries, found.isolation, found.given) == (["numpy"], "together", ["work.DATA"])
    assert (read(SMALLEST).libraries, read(SMALLEST + "libraries = []").libraries) == (None, [])


@pytest.mark.parametrize(
    ("line", "english", "french"),
    [
        ('isolation = "appart"', "did you mean apart?", "vouliez-vous écrire apart"),
        ("isolation = true", "choose among: apart, together", "choisissez parmi"),
        ('libraries = ["numpy, pandas"]', "not the name of a library", "nom d’une bibliothèque"),
        ('libraries = ["--index-url=x"]', "not the name of a library", "nom d’une bibliothèque"),
        ("libraries = 3", "list of texts", "liste de textes"),
        ('given = ["other.DATA"]', "other.py is not in `files`", "ne figure pas"),
        ('salvage = "no"', "true or false", "true ou false"),
        ("[limits]\nmemory_mb = 3", "whole number, without quotes (>= 64)", "nombre entier"),
        ('title = "Again"', 'line 3, title = "Again": this key is given twice', "deux fois"),
        ('given = "C:\\work"', "in place of \\", "à la place de"),
        ('given = ["a"', "a bracket", "crochet"),
    ],
)
def test_a_mistake_is_explained_in_both_languages(monkeypatch, line, english, french):
    with pytest.raises(UserError, match=re.escape(english)):
        read(SMALLEST + line)
    monkeypatch.setattr(i18n, "_language", "fr")
    with pytest.raises(UserError, match=french) as raised:
        read(SMALLEST + line)
    assert not re.search(r"Expected|Invalid|Cannot|\bline\b", str(raised.value))
