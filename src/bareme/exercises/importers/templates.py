"""A template from a solution: the signatures and docstrings, and none of the code."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from bareme.exercises.importers.language import for_students
from bareme.source_text.examples.nodes import FunctionOrClass, contains, methods_of
from bareme.source_text.python_text import masked
from bareme.source_text.syntax import Function, first_line, is_main_block, last_line, parse_or_empty
from bareme.support.i18n import _
from bareme.support.text import margin_of

_LOOKS_LIKE_CODE = re.compile(
    r"#+\s*(?:(?:def|class|for|while|if|elif|else|try)\b.*:\s*$|(?:return|assert|import)\b"
    r"|[\w.\[\], ]+\s*[-+*/]?=[^=]|[\w.]+\(.*\)\s*$)"
)
_ANNOUNCES_A_SOLUTION = re.compile(r"(?i)[\s#*=-]*(correction|corrig[ée]|solution)\b")


def invitation() -> str:
    with for_students():
        return "# " + _("Write your code here.")  # on Python 3.11, Babel does not look in f-strings


def blank() -> str:
    """What stands in place of a solution. Unlike `...`, it passes no check by accident."""
    return f"raise NotImplementedError  {invitation()}"


def lines_of(node: ast.stmt) -> range:
    return range(first_line(node), last_line(node) + 1)


def all_lines(text: str) -> range:
    return range(text.count("\n") + 2)


def comment_above(node: ast.stmt, text: str) -> list[str]:
    """The comment that introduces a statement, unless it is old code."""
    lines = text.split("\n")[: first_line(node) - 1]
    while lines and not lines[-1].strip():
        lines.pop()
    comment: list[str] = []
    while lines and lines[-1].lstrip().startswith("#"):
        comment.insert(0, lines.pop())
    is_ours = all(len(line) - len(line.lstrip()) == node.col_offset for line in comment)
    if not is_ours or any(map(_LOOKS_LIKE_CODE.search, comment)):
        return []
    return [line for line in comment if not _ANNOUNCES_A_SOLUTION.match(line)]


def is_for_students(comment: str) -> bool:
    """Whether a comment may be handed out: it has no old code, and does not announce the
    solution."""
    lines = comment.split("\n")
    is_announcing = len(lines) == 1 and _ANNOUNCES_A_SOLUTION.match(comment) and len(comment) < 16
    return not (is_announcing or any(map(_LOOKS_LIKE_CODE.search, lines)) or "SOLUTION" in comment)


def excerpt(
    text: str, statements: Iterable[ast.stmt], rewritten: Mapping[ast.stmt, str] = {}
) -> str:
    """Some statements of a file or class, each under its comment and as written or `rewritten`."""
    parts: list[str] = []
    previous = None
    for node in statements:
        comment = comment_above(node, text)
        if previous:
            apart = any(isinstance(n, FunctionOrClass) for n in (previous, node))
            touching = lines_of(previous).stop >= first_line(node) - len(comment)
            if apart and not node.col_offset:
                parts += ["", ""]
            elif apart or not touching:
                parts.append("")
        parts += [*comment, rewritten.get(node) or _as_written(node, text)]
        previous = node
    return "\n".join(parts) + "\n"


def without(text: str, statements: Iterable[ast.stmt], lines: Collection[int] = ()) -> str:
    """The text without some top-level statements and some numbered lines."""
    gone = set(lines).union(*map(lines_of, statements))
    kept = (line for number, line in enumerate(text.split("\n"), 1) if number not in gone)
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept)).strip("\n") + "\n"


def _as_written(node: ast.stmt, text: str) -> str:
    """A statement's own lines. One that shares a line with another is written afresh."""
    lines = text.split("\n")[first_line(node) - 1 : node.end_lineno]
    before = lines[0].encode()[: node.col_offset].strip()
    after = lines[-1].encode()[node.end_col_offset :].strip()
    if before or (not after.lstrip(b"; ").startswith(b"#") and after.strip(b"; ")):
        return ast.unparse(node)
    return "\n".join(line.rstrip() if line is lines[-1] else line for line in lines)


def stub(node: FunctionOrClass, text: str) -> str:
    """The definition with a blank for its code. A class keeps its constants and its fields."""
    header = _header(node, text)
    outer = margin_of(header)
    opening = text.split("\n")[first_line(node.body[0]) - 1]
    is_block = not opening.encode()[: node.body[0].col_offset].strip()
    indent = opening[: node.body[0].col_offset] if is_block else outer + "    "
    if isinstance(node, ast.ClassDef) and is_block:
        return f"{header}\n{excerpt(text, node.body, stubs_of(node.body, text))}".rstrip()
    if isinstance(node, ast.ClassDef):
        return _as_written(node, text)
    docstring = []
    if ast.get_docstring(node) is not None:
        docstring = [indent + (ast.get_source_segment(text, node.body[0]) or "")]
    return "\n".join([header, *docstring, indent + blank()])


def stubs_of(statements: Iterable[ast.stmt], text: str) -> dict[ast.stmt, str]:
    return {node: stub(node, text) for node in statements if isinstance(node, FunctionOrClass)}


def stubbed(text: str) -> str:
    """A whole module's template: its imports, its data, its stubs and what starts it. Nothing
    remains of a program that defines no function."""
    whole = parse_or_empty(text).body
    body = list(_kept_in_a_template(whole))
    if body != whole and not any(isinstance(node, FunctionOrClass) for node in body):
        return f"{invitation()}\n"
    return excerpt(text, body, stubs_of((n for n in body if not only_holds_data(n)), text))


def _kept_in_a_template(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for rank, node in enumerate(body):
        match node:
            case ast.Expr(ast.Constant(str())) if rank == 0:
                yield node
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                if is_data(value):
                    yield node
            case ast.If(body=inner) if is_main_block(node) and _only_starts(inner):
                yield node
            case _ if isinstance(node, ast.Import | ast.ImportFrom | FunctionOrClass):
                yield node


def _only_starts(body: list[ast.stmt]) -> bool:
    """Whether a main block only starts the program, as `main()` or `app = App(); app.run()` do."""
    calls = [getattr(node, "value", None) for node in body]
    return len(calls) <= 2 and all(isinstance(call, ast.Call) for call in calls)


def with_blanks(starter: str, solution: str) -> str:
    """The teacher's own template, where an unfinished function no longer passes for finished."""
    finished = {ast.dump(n) for n in ast.walk(parse_or_empty(solution)) if isinstance(n, Function)}
    lines = starter.split("\n")
    for node in ast.walk(parse_or_empty(starter)):
        if isinstance(node, Function) and ast.dump(node) not in finished:
            index = node.body[-1].lineno - 1
            if lines[index].strip() in ("pass", "..."):
                lines[index] = lines[index][: node.body[-1].col_offset] + blank()
    return "\n".join(lines)


def only_holds_data(node: ast.stmt) -> bool:
    """Whether it is a class that at most stores its arguments, as a tree's node or an exception
    does."""
    if not isinstance(node, ast.ClassDef):
        return False
    methods = methods_of(node)
    lines = [line for method in methods for line in method.body]
    return all(method.name == "__init__" for method in methods) and all(
        isinstance(line, ast.Assign | ast.AnnAssign | ast.Expr) and is_data(line.value or line)
        for line in lines
    )


def is_data(value: ast.AST) -> bool:
    """Whether the value is written out rather than worked out."""
    working = ast.Call | ast.Lambda | ast.comprehension | ast.IfExp | ast.BinOp | ast.Subscript
    return not contains(value, working)


def _header(node: FunctionOrClass, text: str) -> str:
    """The definition's text from its decorators to its colon, the last one before its body."""
    *above, opening = text.split("\n")[first_line(node) - 1 : first_line(node.body[0])]
    head = "\n".join([*above, opening.encode()[: node.body[0].col_offset].decode()])
    return head[: masked(head).rindex(":") + 1]
