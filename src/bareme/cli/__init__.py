"""The command line. `options` declares every command, and a module of its name carries it out.

That module is imported only when its command runs, so that --help is instant.
"""

from bareme.cli import options  # noqa: F401  (which adds the commands)
from bareme.cli.declaring import main

__all__ = ["main"]
