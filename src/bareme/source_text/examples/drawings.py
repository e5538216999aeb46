"""Examples that draw: each is one call on a blank sheet, whatever the script drew around it.

Reading the code only tells which examples to try in that way. Running them tells if they draw.
"""

import ast
import copy
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from bareme.source_text.examples.nodes import FunctionOrClass, bound_in, root_of
from bareme.source_text.examples.selection import Example
from bareme.source_text.examples.solution import BUILTINS, Solution
from bareme.source_text.examples.steps import Step, is_literal
from bareme.source_text.imports import imported_modules
from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import Function, called_name, mentions, parse

NEW_TURTLE = "Turtle()"

_VERBS = {
    "turtle": "back backward bk circle dot fd forward goto setpos setposition setx sety stamp",
    "matplotlib": "bar barh fill fill_between hist hlines loglog pie plot scatter semilogx "
    "semilogy stem step vlines",
}
_STEP = re.compile(r"\('(\w+)', ?(.*?)\)(?=, \('|$)")
_MAKERS = ("Turtle", "Pen", "RawTurtle", "getturtle")
_CLOSERS = ("done", "mainloop", "exitonclick")


def verbs_of(tree: ast.Module) -> set[str]:
    """The functions that draw, in the libraries that it imports."""
    libraries = {module.partition(".")[0] for module, _line in imported_modules(tree)}
    if "pylab" in libraries:
        libraries.add("matplotlib")
    return {verb for library in libraries & _VERBS.keys() for verb in _VERBS[library].split()}


def may_draw(call: ast.AST, solution: Solution) -> bool:
    """Whether it is a call of one of the solution's functions that may come to draw."""
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
        return False
    if not isinstance(solution.definitions.get(call.func.id), Function):
        return False
    verbs = set().union(*map(verbs_of, solution.modules.values()))
    return bool(verbs) and any(verbs & mentions(part) for part in solution.reached(call.func)[1:])


def as_check(set_up: tuple[str, ...], call: str) -> tuple[tuple[str, ...], str]:
    """A call as a check of what it draws, such as `same_drawing(square, 50)` for `square(50)`,
    after the set-up that it still needs.

    For a method, the set-up must only make its object and call its methods. Otherwise the check is
    empty.
    """
    match parse(call).body:
        case [ast.Expr(ast.Call(ast.Name()) as plain)]:
            return set_up, ast.unparse(_comparing(plain))
        case [ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name()) as making)) as last)]:
            return set_up, ast.unparse(_comparing(making, [last]))
    match parse("\n".join([*set_up, call])).body:
        case [ast.Assign([ast.Name(name)], ast.Call(ast.Name()) as making), *rest] if rest:
            calls = [node.value for node in rest if isinstance(node, ast.Expr)]
            steps = [c for c in calls if isinstance(c, ast.Call) and root_of(c) == name]
            if len(steps) == len(rest) and not any(step.keywords for step in steps):
                return (), ast.unparse(_comparing(making, steps))
    return set_up, ""


def _comparing(call: ast.Call, steps: Sequence[ast.Call] = ()) -> ast.Call:
    each: list[ast.expr] = [ast.Tuple([ast.Constant(called_name(s)), *s.args]) for s in steps]
    then = [ast.keyword("then", ast.List(each))] if steps else []
    return ast.Call(ast.Name("same_drawing"), [call.func, *call.args], [*call.keywords, *then])


def as_calls(code: str) -> str:
    """The code with plain calls in place of `same_drawing`, for students to read."""

    def spelt(found: re.Match[str]) -> str:
        *earlier, last = (f".{m[1]}({m[2]})" for m in _STEP.finditer(found[2]))
        if not earlier:
            return f"{found[1]}){last}"
        return "; ".join([f"it = {found[1]})", *(f"it{step}" for step in (*earlier, last))])

    plain = re.sub(r"\bsame_drawing\((\w+)(?:, )?", r"\1(", code)
    return re.sub(r"(\w+\(.*?)(?:, )?then=\[(\('.*)\]\)", spelt, plain) if plain != code else code


def on_a_blank_sheet(example: Example, solution: Solution, turtles: Collection[str]) -> Example:
    """An example that draws, with only the set-up that makes its arguments.

    An `assert` on what such a function returns also compares what it draws. `turtles` are the
    variables that hold one.
    """
    check, tree = example.check, copy.deepcopy(example.check.tree)
    match tree.body:
        case [ast.Expr(ast.Call() as call)] if check.is_trial and may_draw(call, solution):
            _give_new_turtles(call, turtles)
        case [ast.Assert(ast.Compare(ast.Call() as call) as test)] if may_draw(call, solution):
            _give_new_turtles(call, turtles)
            given = [*call.args, *(named.value for named in call.keywords)]
            if not all(is_literal(value) or ast.unparse(value) == NEW_TURTLE for value in given):
                return example
            test.left = _comparing(call)
        case _:
            return example
    check = replace(check, text=ast.unparse(tree))
    needed = check.reads | solution.globals_read(tree)
    return Example(check, _making(needed, example.set_up, solution, turtles))


def _give_new_turtles(call: ast.Call, turtles: Collection[str]) -> None:
    def replaced(value: ast.expr) -> ast.expr:
        is_turtle = getattr(value, "id", "") in (*turtles, "turtle") or _makes_a_turtle(value)
        return ast.parse(NEW_TURTLE, mode="eval").body if is_turtle else value

    call.args = list(map(replaced, call.args))
    for named in call.keywords:
        named.value = replaced(named.value)


def _making(
    names: set[str], steps: Sequence[Step], solution: Solution, turtles: Collection[str]
) -> list[Step]:
    """The steps that give these variables their values, and draw nothing."""
    imports = (
        n for tree in solution.modules.values() for n in tree.body if isinstance(n, ast.Import)
    )
    others = {*turtles, *BUILTINS, *solution.definitions} | bound_in(imports)
    kept: list[Step] = []
    for step in reversed(steps):
        draws = any(may_draw(node, solution) for node in ast.walk(step.tree))
        if (step.binds if draws else step.binds | step.reads) & (names - others):
            kept.insert(0, step)
            names = names | step.reads
    return kept


def _makes_a_turtle(value: ast.AST) -> bool:
    return isinstance(value, ast.Call) and called_name(value) in _MAKERS


def turtles_in(statements: Iterable[ast.AST]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    making = (n for n in nodes if isinstance(n, ast.Assign) and _makes_a_turtle(n.value))
    return bound_in(making)


def turtle_names(tree: ast.Module) -> set[str]:
    """The names of the turtle module and of what it gives, of the turtles and of the screen."""
    imports = (node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom))
    makers: list[ast.stmt] = [node for node in imports if "turtle" in ast.unparse(node).split()]
    if not makers:
        return set()
    makers += (n for n in tree.body if isinstance(n, ast.Assign) and "Screen" in mentions(n))
    return turtles_in(tree.body) | bound_in(makers)


def turtle_commands(
    tree: ast.Module, definitions: Collection[str]
) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The top-level statements that open and close the window, as `colormode(255)` and `done()` do,
    and those of the main program: they move the turtle once the functions are in use."""
    if "forward" not in verbs_of(tree):
        return [], []
    others = bound_in(tree.body) - turtle_names(tree)

    def is_command(node: ast.AST) -> bool:
        match node:
            case ast.Expr(ast.Call() as call):
                return root_of(call) not in {*others, *BUILTINS}
        return False

    around: list[ast.stmt] = []
    main: list[ast.stmt] = []
    for node in tree.body:
        if isinstance(node, FunctionOrClass | ast.Assign):
            continue
        is_main = bool(main) and any(map(is_command, ast.walk(node)))
        if is_command(node) and not mentions(node).isdisjoint(_CLOSERS):
            around.append(node)
        elif is_main or not global_names(node).isdisjoint(definitions):
            main.append(node)
        elif is_command(node):
            around.append(node)
    return around, main
