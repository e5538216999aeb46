"""The beginning of a program, for tests that must see a notebook as it was at their cell."""

import ast
from collections.abc import Sequence

from bareme.source_text.rewriting import tree_with_blanks
from bareme.source_text.syntax import Import, last_line


def text_until(text: str, markers: Sequence[str], cell_starts: Sequence[int] = ()) -> str:
    """The text above the last line that holds one of the markers; all of it if none does.

    The last, because a student may copy a test to try their code early. A statement that has
    begun by that line is kept whole. So are the imports of that line's cell: in Jupyter, the
    functions that a test cell calls can use them.
    """
    lines = text.split("\n")
    marked = [rank for rank, line in enumerate(lines) if any(m in line for m in markers)]
    if not marked:
        return text
    kept = marked[-1]
    body = tree_with_blanks(text).body
    for node in body:
        if node.lineno <= kept:
            kept = max(kept, last_line(node))
    beginning = lines[:kept]
    if len(cell_starts) > 1:
        later = (start for start in cell_starts if start > marked[-1] + 1)
        next_cell = next(later, len(lines) + 1)
        for node in body:
            if kept < node.lineno < next_cell and isinstance(node, Import):
                beginning += [""] * (node.lineno - 1 - len(beginning)) + [ast.unparse(node)]
    return "\n".join(beginning) + "\n"
