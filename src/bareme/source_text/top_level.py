"""What a module's top-level statements are there for."""

import ast
from collections.abc import Collection, Iterator

from bareme.source_text.examples.nodes import strings_in
from bareme.source_text.reachability import bound_names, global_names, in_scope, names_in
from bareme.source_text.syntax import (
    Function,
    Import,
    called_name,
    is_docstring,
    is_main_block,
    nodes_of,
    with_main_blocks,
    without_main_blocks,
)


def is_script(tree: ast.Module) -> bool:
    """Whether importing the module calls a function, prints or reads the keyboard."""
    for statement in without_main_blocks(tree.body):
        is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
        names = {node.id for node in in_scope(statement) if isinstance(node, ast.Name)}
        if is_call or not names.isdisjoint(("print", "input")):
            return True
    return False


def program_of(tree: ast.Module) -> list[ast.stmt]:
    """What the module and its main block do when it is run, besides importing and defining."""
    statements = with_main_blocks(tree.body)
    idle = Function | ast.ClassDef | Import | ast.Pass
    return [node for node in statements if not isinstance(node, idle) and not is_docstring(node)]


def reads_the_keyboard(code: ast.AST) -> bool:
    other_ways = {"stdin", "textinput", "numinput"}  # the last two are the turtle's
    return "input" in global_names(code) or not other_ways.isdisjoint(names_in(code))


def prompts_in(code: ast.AST) -> Iterator[str]:
    calls = (call for call in nodes_of(ast.Call, code) if called_name(call) == "input")
    return (text for call in calls for text in strings_in(call))


def trials_in(tree: ast.Module, tested: Collection[str]) -> list[ast.stmt]:
    """The statements that try the module's own definitions at import. One that makes a `tested`
    name, or a name that a definition uses, is no trial."""
    definitions = [node for node in tree.body if isinstance(node, Function | ast.ClassDef)]
    tried, trials = {node.name for node in definitions}, []
    for node in tree.body:
        if isinstance(node, Function | ast.ClassDef) or is_main_block(node):
            continue
        if tried & global_names(node):
            trials.append(node)
            tried.update(bound_names(node))
    if not trials:
        return []
    needed = set(tested).union(*map(global_names, definitions))
    return [node for node in trials if needed.isdisjoint(bound_names(node))]
