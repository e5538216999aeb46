"""Pour essayer votre dé. Fichier fourni : ne le modifiez pas.

For trying out your die. Do not change this file.
"""

from typing import Any


def one_by_one(die: Any, count: int) -> list[int]:
    """Appelle `die.roll()` `count` fois. / Call `die.roll()` `count` times."""
    return [die.roll() for _ in range(count)]
