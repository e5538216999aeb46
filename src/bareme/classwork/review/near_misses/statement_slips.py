"""The usual slips of whole lines: indentation, `return`, a missing case, a line too many."""

import ast
import re
from collections.abc import Iterator

from bareme.classwork.review.near_misses.edits import (
    EditableFile,
    EditScope,
    TextEdit,
    is_bare_constant,
)
from bareme.source_text.syntax import last_line
from bareme.support.text import margin_of

_EMPTY_ANSWERS = ("0", "[]", "False", "True", "None", '""', "1", "-1")
_Loop = ast.For | ast.While


def statement_slips(text: EditableFile, scope: EditScope) -> Iterator[TextEdit]:
    for owner, block in scope.blocks:
        for index, node in enumerate(block):
            if is_bare_constant(node):
                continue
            yield from _results(text, node, scope)
            if text.starts_its_line(node):
                yield from _keywords(text, node)
                yield from _indentations(text, owner, block, index)
                yield from _lines(text, owner, block, index)
    if scope.function and scope.statements and text.starts_its_line(scope.body[0]):
        yield from _missing_returns(text, scope)


def _results(text: EditableFile, node: ast.stmt, scope: EditScope) -> Iterator[TextEdit]:
    """Writes the edits for a result that is printed, dropped, or expected where there is none."""
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])) if scope.function:
            yield text.replace("print", 0.5, node, f"return {text.of(value)}")
        case ast.Return(ast.Call(ast.Name("print"), [value])):
            yield text.replace("print", 0.5, node, f"return {text.of(value)}")
        case ast.Expr(value) if scope.function:
            yield text.replace("return", 2, node, f"return {text.of(value)}")
        case ast.Return(None):
            for value_text in (*scope.roles, "True", "False"):
                yield text.replace("return", 2, node, f"return {value_text}")
        case ast.Return(ast.expr() as value):
            yield text.replace("print", 3.5, node, f"print({text.of(value)})")
    match node:
        case ast.Return(ast.Call(ast.Attribute(ast.Name(name))) as call):
            yield text.replace(
                "return", 2, node, f"{text.of(call)}\n{text.indent(node)}return {name}"
            )
        case (
            ast.Assign(value=ast.Call(ast.Attribute()) as call)
            | ast.AugAssign(value=ast.Call(ast.Attribute()) as call)
        ):
            yield text.replace("expression", 2, node, text.of(call))
        case ast.Expr(
            ast.BinOp(ast.Name(name))
            | ast.Call(ast.Name(), [ast.Name(name), *_])
            | ast.Call(ast.Attribute(ast.Name(name)))
        ):
            yield text.replace("expression", 3, node, f"{name} = {text.of(node)}")


def _keywords(text: EditableFile, node: ast.stmt) -> Iterator[TextEdit]:
    start, word = text.start(node), re.split(r"\W", text.of(node), maxsplit=1)[0]
    others = {
        "if": ["elif", "while"],
        "elif": ["if"],
        "while": ["if"],
        "break": ["continue"],
        "continue": ["break"],
        "pass": ["break"],
    }
    for other in others.get(word, ()):
        yield TextEdit("operator", 3, start, start + len(word), other)
    if isinstance(node, ast.If) and word == "elif" and not node.orelse:
        colon = text.text.index(":", text.end(node.test))
        yield TextEdit("comparison", 3, start, colon, "else")


def _indentations(
    text: EditableFile, owner: ast.AST | None, block: list[ast.stmt], index: int
) -> Iterator[TextEdit]:
    """Writes the edits that move a statement out of its block, into the block above it, or out of
    an `else`."""
    node = block[index]

    def shifted(cost: float, first: int, last: int, old: str, new: str) -> TextEdit:
        shown = text.lines[first - 1].strip()
        span = text.line_start(first), text.line_end(last)
        return TextEdit(
            "indentation", cost, *span, text.moved(first, last, old, new), (shown, shown)
        )

    cost = 1 if isinstance(node, ast.Return) else 2
    indent = text.indent(node)
    if isinstance(owner, ast.stmt) and index:
        for depth, outer in enumerate(_outer_indents(text, node)):
            yield shifted(cost + depth / 2, node.lineno, last_line(block[-1]), indent, outer)
    inner = block[index - 1] if index else None
    while under := getattr(inner, "orelse", None) or getattr(inner, "body", None):
        inner = under[-1]
        yield shifted(cost + 1, node.lineno, last_line(node), indent, text.indent(inner))
    if (line := _else_line(text, node)) and isinstance(node, ast.If):
        for outer in _outer_indents(text, node)[:2]:
            body = text.moved(line + 1, last_line(node), text.indent(node.orelse[0]), outer)
            shown = "else: " + text.of(node.orelse[0]), text.of(node.orelse[0])
            span = text.line_start(line), text.line_end(last_line(node))
            yield TextEdit("indentation", 1.5, *span, body, shown)
        yield TextEdit("extra_line", 3, text.line_end(line - 1), text.line_end(last_line(node)), "")


def _outer_indents(text: EditableFile, node: ast.stmt) -> list[str]:
    """Lists the indentations of the statements around a node, innermost first, up to its `def`."""
    found = [text.indent(node)]
    for line in reversed(text.lines[: node.lineno - 1]):
        code, margin = line.lstrip(), margin_of(line)
        if code and not code.startswith("#") and len(margin) < len(found[-1]):
            if code.startswith("def "):
                break
            found.append(margin)
    return found[1:]


def _else_line(text: EditableFile, node: ast.stmt) -> int | None:
    if not isinstance(node, ast.If) or not node.orelse:
        return None
    between = range(last_line(node.body[-1]) + 1, node.orelse[0].lineno)
    return next((n for n in between if text.lines[n - 1].lstrip().startswith("else")), None)


def _lines(
    text: EditableFile, owner: ast.AST | None, block: list[ast.stmt], index: int
) -> Iterator[TextEdit]:
    """Writes the edits that remove a statement, add a `break` after it, swap it with the one above,
    or move an assignment out of a loop or into it."""
    node = block[index]
    start, end = text.line_start(node.lineno), text.line_end(last_line(node))
    own, is_short = text.text[start:end], last_line(node) - node.lineno < 2
    if is_short and not isinstance(node, ast.Pass):
        if len(block) > 1 or own.lstrip().startswith("elif"):
            yield TextEdit("extra_line", 3, max(start - 1, 0), end, "")
        else:
            yield text.replace("extra_line", 3.5, node, "pass")
    if isinstance(owner, ast.If) and node is block[-1] and not isinstance(node, ast.Return):
        yield text.insert_after("missing_line", 3, node, "break")
    shown = own.strip(), own.strip()
    if index and is_short and not is_bare_constant(earlier := block[index - 1]):
        above = text.line_start(earlier.lineno)
        yield TextEdit("order", 3, above, end, f"{own}\n{text.text[above : start - 1]}", shown)
    if isinstance(owner, _Loop) and isinstance(node, ast.Assign) and len(block) > 1:
        above = text.line_start(owner.lineno)
        moved = text.moved(node.lineno, last_line(node), text.indent(node), text.indent(owner))
        yield TextEdit("order", 2.5, above, end, f"{moved}\n{text.text[above : start - 1]}", shown)
    if index and isinstance(node, _Loop) and isinstance(earlier := block[index - 1], ast.Assign):
        first, above = node.body[0], text.line_start(earlier.lineno)
        moved = text.moved(earlier.lineno, node.lineno - 1, text.indent(node), text.indent(first))
        header = text.text[start : text.line_start(first.lineno)]
        shown = text.of(earlier), text.of(earlier)
        yield TextEdit(
            "order", 3, above, text.line_start(first.lineno), f"{header}{moved}\n", shown
        )


def _missing_returns(text: EditableFile, scope: EditScope) -> Iterator[TextEdit]:
    body, parameters = scope.statements, [name for name in scope.parameters if name != "self"]
    if not isinstance(body[-1], ast.Return):
        lengths = (f"len({name})" for name in parameters)
        for value in (*reversed(scope.roles), "False", "True", *lengths, "0", "-1"):
            yield text.insert_after("return", 1.5, body[-1], f"return {value}")
    indexed = (n.value for n in scope.nodes if isinstance(n, ast.Subscript))
    attributes = (text.of(node) for node in indexed if isinstance(node, ast.Attribute))
    # `0` would pass for `False` too, but it is not what the student would write.
    likeliest = ("False", "True") if _is_predicate(scope) else ()
    answers = dict.fromkeys([*likeliest, *_EMPTY_ANSWERS])
    for name in dict.fromkeys([*reversed(parameters), *attributes]):
        for rank, value in enumerate(answers):
            guard = f"if not {name}:\n\treturn {value}"
            yield text.insert_before("empty_case", 2.6 + rank / 4, body[0], guard)


def _is_predicate(scope: EditScope) -> bool:
    for node in scope.nodes:
        match node:
            case ast.Return(ast.Compare() | ast.BoolOp() | ast.Constant(bool())):
                return True
    return False
