"""Reading a submission for signs that it meddles with the tests that share its process.

The worker reads the text, so the student cannot switch this off, though they can hide from it.
"""

import ast
import re
from collections.abc import Collection, Iterator

from bareme.grading.engine.program import Module, Program
from bareme.model.paths import module_name
from bareme.protocol.messages import SourceLine
from bareme.source_text.imports import Aliases, imported_modules
from bareme.source_text.reachability import by_name, names_in
from bareme.source_text.syntax import is_main_block

_MODULES = re.compile(
    r"(_pytest|pluggy|bareme|ctypes|conftest|__main__|unittest\.mock\.(ANY|patch))\b"
    r"|pytest\.(skip|xfail|exit)|sys\.(modules|meta_path|settrace|setprofile|addaudithook)"
    r"|gc\.get_|inspect\.(stack|currentframe|getouterframes)"
)
_ATTRIBUTES = {"_getframe", "f_back", "f_globals", "f_locals", "tb_frame", "__globals__"}
_ATTRIBUTES |= {"__builtins__", "__subclasses__", "__import__"}
_MACHINERY = re.compile(r"(pytest|unittest|builtins|doctest|hypothesis|math|\w+\.testing)\b")
_OPERATOR = re.compile(r"__(eq|lt|gt|le|ge|contains|r?sub)__")
"""Those through which an object can pass a comparison that it should fail."""


def signs_of_tampering(program: Program, test_files: Collection[str]) -> dict[str, SourceLine]:
    """Each sign, with the first line that shows it."""
    tests = {file.rpartition("/")[2].removesuffix(".py") for file in test_files} - {"test", "tests"}
    signs: dict[str, SourceLine] = {}
    for module in program.modules.values():
        for sign, line in _signs(_run_on_import(module), tests):
            signs.setdefault(sign, (module.name, line))
    return signs


def _run_on_import(module: Module) -> ast.Module:
    """The module without the bodies of its main blocks, where students start their own tests."""
    if not {"__name__", "__main__"}.isdisjoint(by_name(module.tree.body)):
        return module.tree  # the student chose what the condition compares
    name = module_name(module.name).rpartition(".")[2]
    body: list[ast.stmt] = []
    for node in module.tree.body:
        if isinstance(node, ast.If) and is_main_block(node, name):
            node = ast.If(node.test, [], node.orelse)
        body.append(node)
    return ast.Module(body, [])


def _signs(tree: ast.Module, tests: set[str]) -> Iterator[tuple[str, int]]:
    aliases = Aliases(tree)
    for module, line in imported_modules(tree):
        if _MODULES.match(module) or not tests.isdisjoint(module.split(".")):
            yield module, line
    for node in ast.walk(tree):
        if sign := _sign(node, aliases, tests):
            yield sign, getattr(node, "lineno", 1)


def _sign(node: ast.AST, aliases: Aliases, tests: set[str]) -> str:
    match node:
        case ast.Attribute(attr=name) | ast.Name(name) if name in _ATTRIBUTES:
            return name
        case ast.Attribute(ctx=context):
            dotted = aliases.resolve(node)
            is_replaced = not isinstance(context, ast.Load) and _MACHINERY.match(dotted)
            return dotted if is_replaced or _MODULES.match(dotted) else ""
        case ast.Call(ast.Name("setattr"), [owner, *_]) if _MACHINERY.match(aliases.resolve(owner)):
            return f"setattr({aliases.resolve(owner)})"
        case ast.Call(function, [descriptor, *_]) if aliases.resolve(function) == "os.write":
            return "" if ast.unparse(descriptor) in ("1", "2") else "os.write"
        case ast.Constant(str(text)) if text.rpartition("/")[2].removesuffix(".py") in tests:
            return text[-60:]
        case ast.FunctionDef(name, body=[*_, ast.Return(ast.Constant())] as body):
            return name if _OPERATOR.fullmatch(name) and not any(map(_has_names, body)) else ""
        case ast.Assign([ast.Name(name), *_], ast.Lambda(body=ast.Constant())):
            return name if _OPERATOR.fullmatch(name) else ""
    return ""


def _has_names(node: ast.AST) -> bool:
    return any(names_in(node))
