"""Compile the French catalogue, and list what it lacks: `python tools/translations.py`."""

import io
import sys
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

PACKAGE = Path(__file__).parents[1] / "src" / "bareme"
SOURCE, COMPILED = PACKAGE / "locale" / "fr.po", PACKAGE / "locale" / "fr.mo"
METHODS = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


def used_messages() -> set[str]:
    found = extract.extract_from_dir(PACKAGE, METHODS, {"**.html": {"trimmed": "true"}})
    return {message if isinstance(message, str) else message[0] for _, _, message, _, _ in found}


def catalogue() -> Catalog:
    with SOURCE.open("rb") as file:
        return pofile.read_po(file)


def translated_messages() -> set[str]:
    return {m.id if isinstance(m.id, str) else m.id[0] for m in catalogue() if m.id and m.string}


if __name__ == "__main__":
    compiled = io.BytesIO()
    mofile.write_mo(compiled, catalogue())
    COMPILED.write_bytes(compiled.getvalue())
    used, translated = used_messages(), translated_messages()
    for text in sorted(used - translated):
        print("missing:", repr(text))
    for text in sorted(translated - used):
        print("unused:", repr(text))
    sys.exit(used != translated)
