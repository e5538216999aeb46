"""A grader's modules without the hidden tests, nor anything else that public tests do not need."""

import ast
import copy
from collections.abc import Sequence

from bareme.model.exercise import Files
from bareme.model.recording import PlannedCheck
from bareme.source_text.public_tests.needs import Needs, read_modules
from bareme.source_text.public_tests.statements import GraderStatement
from bareme.source_text.reachability import reach
from bareme.source_text.syntax import Import, first_line, last_line
from bareme.support.decoding import with_true_coding_line
from bareme.support.errors import UserError
from bareme.support.i18n import _


def public_modules(grader: Files, checks: Sequence[PlannedCheck]) -> tuple[Files, set[str]]:
    """The modules to give out, and the words in them that may name a data file."""
    sources, modules = read_modules(grader)
    public = [check.test.split("::") for check in checks if not check.hidden]
    hidden = [check.test.split("::") for check in checks if check.hidden]
    needs = Needs(modules, public)
    if not hidden:
        return _uncut(grader, modules, needs)
    for test in hidden:
        _refuse_if_kept(test, public, needs)
    cut = {}
    for file in sorted(needs.files):
        lines = sources[file].split("\n")
        text = "\n".join(_block(modules[file], lines, 0, len(lines), needs))
        cut[file] = with_true_coding_line((text.strip("\n") + "\n").encode())
    return cut, needs.words


def reached_modules(grader: Files, test_files: Sequence[str]) -> tuple[Files, set[str]]:
    """As `public_modules`, for all the tests."""
    modules = read_modules(grader)[1]
    reached, words = _uncut(grader, modules, Needs(modules, [[file] for file in test_files]))
    return reached | {file: grader[file] for file in test_files if file in grader}, words


def _uncut(
    grader: Files, modules: dict[str, list[GraderStatement]], needs: Needs
) -> tuple[Files, set[str]]:
    files = needs.files_when_uncut()
    statements = reach((s for file in files for s in modules[file]), lambda s: s.members)
    words = {word for statement in statements for word in statement.words}
    return {file: grader[file] for file in files}, words | needs.words


def _refuse_if_kept(test: list[str], public: list[list[str]], needs: Needs) -> None:
    file, *path = test
    if file not in needs.files:
        return
    found = needs.find(file, path)
    if test in public:
        message = _("{test} has both hidden and public cases. Make it two tests.")
    elif any(statement not in needs.kept for statement in found):
        return
    elif len(found) == len(path):
        message = _(
            "{test} is hidden, but a public test uses it. Move what they share to a helper."
        )
    else:
        message = _("{test} is hidden, but cannot be cut from its file. Give it a file of its own.")
    raise UserError(message.format(test="::".join(test)))


def _block(
    statements: list[GraderStatement], lines: list[str], start: int, end: int, needs: Needs
) -> list[str]:
    """What remains of `lines[start:end]`. A statement goes with the comments around it."""
    remaining: list[str] = []
    indent = _indent(statements[0].node, lines) if statements else ""
    for index, statement in enumerate(statements):
        node = statement.node
        following = statements[index + 1].node if index + 1 < len(statements) else None
        stop = _boundary(node, following, lines) if following else end
        if statement in needs.kept:
            shares_its_line = stop < last_line(node) or _indent(node, lines).strip()
            if isinstance(node, Import) or shares_its_line:
                own = None if shares_its_line else lines[start:stop]
                remaining += _rewritten(statement, own, indent, needs)
            elif isinstance(node, ast.ClassDef) and statement.members and _has_block(node):
                body = _end_of_header(node, lines)
                members = _block(statement.members, lines, body, stop, needs)
                filler = [_indent(node.body[0], lines) + "pass"]
                remaining += lines[start:body] + (members or filler)
            else:
                remaining += lines[start:stop]
        start = stop
    return remaining


def _first(node: ast.stmt) -> int:
    """The index of its first line."""
    return first_line(node) - 1


def _indent(node: ast.stmt, lines: list[str]) -> str:
    return lines[_first(node)][: node.col_offset]


def _has_block(node: ast.ClassDef) -> bool:
    return node.body[0].lineno > node.lineno


def _boundary(node: ast.stmt, following: ast.stmt, lines: list[str]) -> int:
    """The index of the first line that goes with the `following` statement.

    Comments belong to the statement below them, unless they are indented under the one above, or
    touch that one alone.
    """
    stop = last_line(node)
    gap = lines[stop : _first(following)]
    if stop > _first(following):  # a semicolon between them
        return _first(following)
    touching = gap.index("") if "" in gap else 0
    deeper = [n for n, line in enumerate(gap, 1) if line.find("#") > node.col_offset]
    return stop + max([touching, *deeper])


def _end_of_header(node: ast.ClassDef, lines: list[str]) -> int:
    line = _first(node.body[0])
    while lines[line - 1].strip()[:1] in ("", "#"):
        line -= 1
    return line


def _rewritten(
    statement: GraderStatement, own: list[str] | None, indent: str, needs: Needs
) -> list[str]:
    """The lines of an import without the names that were cut, or of a statement that shares its
    line.

    `own` are the lines as written, which are kept if nothing changes.
    """
    node = copy.copy(statement.node)
    if isinstance(node, Import):
        wanted = [alias for alias in node.names if needs.wants(statement.file, node, alias)]
        if wanted == node.names and own:
            return own
        if not wanted:
            return []
        node.names = wanted
    return [indent + ast.unparse(node)]
