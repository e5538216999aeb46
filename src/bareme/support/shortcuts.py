"""Every speed-up that rests on an assumption, and the one switch that turns them all off.

None may decide a mark. `bareme verify` and the project's tests grade both ways, and compare.
"""

import contextlib
import os
from collections.abc import Iterator
from typing import Literal

SWITCH = "BAREME_SHORTCUTS"

Shortcut = Literal[
    # Ask the reference once for each call, unless it throws dice.
    "remember_the_reference",
    # Configure pytest once, before any process that runs checks is forked.
    "configure_pytest_once",
]


def allowed(shortcut: Shortcut) -> bool:
    """May a shortcut be taken? They all share the switch: the argument only names it in place."""
    return os.environ.get(SWITCH) != "off"


@contextlib.contextmanager
def switched_off() -> Iterator[None]:
    before = os.environ.get(SWITCH, "")
    os.environ[SWITCH] = "off"
    try:
        yield
    finally:
        os.environ[SWITCH] = before
