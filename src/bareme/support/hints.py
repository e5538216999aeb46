"""What to type in a terminal, at the end of a message that the app may show too."""

import re

# The no-break space tells a hint from anything that a student would write.
_HINT = re.compile(r"\u00a0\((?:`|<code>)(?:--|bareme )[^()\n]*\)")


def in_terminal(*commands: str) -> str:
    return f"\u00a0({', '.join(f'`{command}`' for command in commands)})"


def without_hints(text: str) -> str:
    """A message or a page without what to type in a terminal."""
    return _HINT.sub("", text)
