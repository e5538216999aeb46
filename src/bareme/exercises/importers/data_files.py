"""What a solution does with data: the statements that only load it, and the files it writes."""

import ast
import re
from collections.abc import Iterable

from bareme.exercises.importers.templates import is_data
from bareme.source_text.examples.nodes import strings_in
from bareme.source_text.reachability import bound_names, global_names
from bareme.source_text.syntax import called_name

_WRITERS = re.compile(r"to_(csv|excel|json|pickle|parquet|html)|save\w*|write_(text|bytes)|imwrite")
_READERS = re.compile(r"open|read\w*|load\w*|genfromtxt|imread|DictReader")
_CONTAINERS = ("DataFrame", "Series", "array")
_HANDLES = ("open", "reader", "DictReader")
_PLUMBING = frozenset(
    """
    Path append array close dict enumerate float int join list map next replace rstrip split
    splitlines str strip tuple zip
""".split()
)


def files_written(tree: ast.Module) -> set[str]:
    """The names of the files that the code writes before it does anything else with them."""
    constants: dict[str, set[str]] = {}
    written: dict[str, bool] = {}
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.Call))
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        if isinstance(node, ast.Assign):
            is_a_path = not any(map(_uses_a_file, ast.walk(node.value)))
            names = _file_names(node.value, constants) if is_a_path else set()
            constants |= dict.fromkeys(bound_names(node), names)
        elif _uses_a_file(node):
            is_on_a_path = called_name(node).startswith(("write_", "read_t", "read_b", "open"))
            places = [*node.args[:1], node.func] if is_on_a_path else node.args[:1]
            for place in places:
                for name in _file_names(place, constants):
                    written.setdefault(name, _writes(node))
    return {name for name, is_written in written.items() if is_written}


def _file_names(node: ast.expr, constants: dict[str, set[str]]) -> set[str]:
    names = {text.removeprefix("./") for text in strings_in(node)}
    return names.union(*(constants.get(name, ()) for name in global_names(node)))


def _uses_a_file(node: ast.AST) -> bool:
    name = called_name(node) if isinstance(node, ast.Call) else ""
    return bool(_READERS.fullmatch(name) or _WRITERS.fullmatch(name))


def _writes(call: ast.Call) -> bool:
    if called_name(call) != "open":
        return bool(_WRITERS.fullmatch(called_name(call)))
    modes = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    return any(re.fullmatch(r"[wx][bt+]*", str(getattr(mode, "value", ""))) for mode in modes)


def names_a_file(code: ast.AST, names: set[str]) -> bool:
    return any(text.removeprefix("./") in names for text in strings_in(code))


def is_given_data(node: ast.stmt) -> bool:
    """Whether it assigns data that is written out, put in a library's container, or read in one
    call."""
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(attr=function), arguments, keywords)):
            is_written_out = all(map(is_data, (*arguments, *keywords)))
            is_read = function.startswith(("read_", "load"))
            return is_read or (function in _CONTAINERS and is_written_out)
        case ast.Assign(value=value):
            return is_data(value)
    return False


def loaders_among(statements: Iterable[ast.stmt]) -> list[ast.stmt]:
    """The statements that read data from a file and work nothing out, such as `with open(...)` and
    a loop that splits its lines."""
    found, handles = [], set[str]()
    for statement in statements:
        nodes = list(ast.walk(statement))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        reads = any(map(_uses_a_file, calls)) or not handles.isdisjoint(global_names(statement))
        if reads and not any(map(_works_something_out, nodes)):
            found.append(statement)
            if isinstance(statement, ast.Assign) and calls and called_name(calls[0]) in _HANDLES:
                handles.update(bound_names(statement))
    return found


def _works_something_out(node: ast.AST) -> bool:
    match node:
        case ast.Call():
            is_reader = _READERS.fullmatch(called_name(node)) and not _writes(node)
            return not (is_reader or called_name(node) in _PLUMBING)
        case ast.BinOp(_, ast.Add() | ast.Div(), ast.Constant(str())):  # a path
            return False
        case ast.Compare(comparators=[ast.Constant("" | "\n")]):  # a blank line
            return False
    working = (ast.AugAssign, ast.BinOp, ast.Compare, ast.Assert, ast.FunctionDef, ast.ClassDef)
    return isinstance(node, working)
