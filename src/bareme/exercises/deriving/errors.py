"""The errors that a reference raises on purpose, and the checks that expect them."""

import ast
import builtins
import re
from collections.abc import Iterable

from bareme.exercises.deriving.probe import CallScript

_SPEAKS_OF_ERRORS = re.compile(r"(?i)assertion|exception|\braise|\bl[eè]ve|précondition")


def deliberate_errors(code: Iterable[ast.AST], counts_asserts: bool = True) -> set[str]:
    """Names the errors that the code's own `raise` and `assert` statements give."""
    names = set()
    for node in (node for part in code for node in ast.walk(part)):
        if isinstance(node, ast.Raise) and node.exc:
            names.add(ast.unparse(node.exc).partition("(")[0])
        elif isinstance(node, ast.Assert) and counts_asserts:
            names.add("AssertionError")
    return names - {"NotImplementedError"}


def asked_errors(code: Iterable[ast.AST], words: str) -> set[str]:
    """Names the errors that students may be asked to raise. Many corrections assert their
    preconditions out of habit, so an `assert` only counts if the statement speaks of errors."""
    return deliberate_errors(code, counts_asserts=bool(_SPEAKS_OF_ERRORS.search(words)))


def expecting_error(script: CallScript, name: str) -> str:
    """Writes the statements of a test. Students may name their own kinds of error as they like."""
    expected = name if hasattr(builtins, name) else "Exception"
    return "\n".join([*script.set_up, f"with raises({expected}):", f"    {script.call}"])
