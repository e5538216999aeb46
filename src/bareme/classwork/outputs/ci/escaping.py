"""Keeping a student's text from acting as markup or as a command in a CI service."""

import re

from bareme.support.text import printable


def for_log(text: str) -> str:
    """Escapes for a job's log, where a line that starts with `::` is a command. The first line must
    follow words of our own; each of the others starts with a bar."""
    return _without_old_commands(printable(text)).replace("\n", "\n| ")


def for_command(text: str) -> str:
    """Escapes for the message of a GitHub workflow command."""
    return _without_old_commands(_percent_encoded(text, "%\r\n"))


def for_command_property(text: str) -> str:
    return _without_old_commands(_percent_encoded(text, "%\r\n:,"))


def for_summary(text: str) -> str:
    """Escapes for an HTML block of Markdown. It stays on one line, since a blank one would end
    it."""
    return re.sub(r"[&<>\"`*|\[\]\\\n]", lambda found: f"&#{ord(found[0])};", printable(text))


def _percent_encoded(text: str, signs: str) -> str:
    return text.translate({ord(sign): f"%{ord(sign):02X}" for sign in signs})


def _without_old_commands(text: str) -> str:
    """Breaks up `##[command]`, which the runner finds anywhere in a line."""
    return text.replace("##[", "## [")
