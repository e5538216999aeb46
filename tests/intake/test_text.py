import pytest

from bareme.support.decoding import decode, encoding_of
from bareme.support.text import printable

TEXT = "# œuvre à 5 €\nx = 'é'\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_what_editors_save(encoding, ending):
    data = TEXT.replace("\n", ending).encode(encoding)
    assert (decode(data), encoding_of(data)) == (TEXT, encoding)


def test_a_coding_line_is_believed_unless_the_file_is_utf8():
    text = "#!/bin/python\n# -*- coding: iso-8859-15 -*-\n" + TEXT
    assert decode(text.encode("iso-8859-15")) == text
    assert decode(text.encode()) == text


@pytest.mark.parametrize("declared", ["utf-8", "nonsense", "rot13", "zlib", "unicode_escape"])
def test_a_wrong_coding_line_is_passed_over(declared):
    text = f"# coding: {declared}\n{TEXT}"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp850", "é"),
        ("ibm850", "é"),
        ("l9", "€"),
        ("mac_roman", "é"),
        ("koi8-r", "да"),
        ("shift_jis", "日本"),
    ],
)
def test_any_coding_line_that_python_obeys_is_obeyed(encoding, word):
    text = f"# coding: {encoding}\nx = '{word}'\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("declared", ["cp850x", "iso-8859-8", "latin"])
@pytest.mark.parametrize("word", ["connaît", "arrêtez", "là"])
def test_a_coding_line_lets_no_other_code_page_in(declared, word):
    text = f"# coding: {declared}\nx = 'À {word}'\n"
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "é", "Zoé;3\n", "id;nom\n1;Éloïse\n", "MZ=1 # é\n", "x = 1\n" * 50_000 + "é\n"],
    ids=range(6),
)
def test_a_text_with_few_accents_is_not_taken_for_another_language(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_plain_ascii_is_written_back_as_utf8():
    assert encoding_of(b"id,points\n1,2\n") == "utf-8"


def test_a_byte_order_mark_before_legacy_text():
    assert decode(b"\xef\xbb\xbf" + TEXT.encode("cp1252")) == TEXT


def test_printable_spells_out_what_a_terminal_would_obey():
    assert printable("é\x1b[2J\u202e\t\n") == "é\\x1b[2J\\u202e\t\n"
