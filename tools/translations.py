"""Compile the French catalogue, and list what it lacks: `python tools/translations.py`."""

import io
import sys
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

PACKAGE = Path(__file__).parents[1] / "src" / "bareme"
LOCALE = PACKAGE / "locale"
METHODS = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


def used_messages() -> set[str]:
    found = extract.extract_from_dir(PACKAGE, METHODS, {"**.html": {"trimmed": "true"}})
    return {message if isinstance(message, str) else message[0] for _, _, message, _, _ in found}


def catalogue() -> Catalog:
    merged = Catalog("fr", fuzzy=False)
    merged.mime_headers = [("Plural-Forms", "nplurals=2; plural=(n > 1);")]
    for path in sorted(LOCALE.glob("*.po")):
        with path.open("rb") as file:
            for message in pofile.read_po(file, locale="fr"):
                if message.id and message.string:
                    message.string = message.string[:2] if message.pluralizable else message.string
                    merged[message.id] = message
    return merged


def translated_messages() -> set[str]:
    return {m.id if isinstance(m.id, str) else m.id[0] for m in catalogue() if m.id}


if __name__ == "__main__":
    compiled = io.BytesIO()
    mofile.write_mo(compiled, catalogue())
    (LOCALE / "fr.mo").write_bytes(compiled.getvalue())
    used, translated = used_messages(), translated_messages()
    for text in sorted(used - translated):
        print("missing:", repr(text))
    for text in sorted(translated - used):
        print("unused:", repr(text))
    sys.exit(used != translated)
