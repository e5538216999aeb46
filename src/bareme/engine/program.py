"""A student's files, compiled for their process. Compiling runs none of the code."""

import __future__

import ast
import copy
import marshal
import warnings
from functools import lru_cache
from types import CodeType
from typing import cast

from bareme.engine.salvage import Broken, salvage, syntax_error
from bareme.engine.syntax import Function, call_at
from bareme.exercise import Exercise
from bareme.sandbox.session import Payload
from bareme.submission import Work
from bareme.text import decode

_FUTURE = __future__.annotations.compiler_flag


def _guarded(inner: ast.stmt, on_failure: ast.expr | None = None) -> ast.stmt:
    action = ast.Expr(on_failure) if on_failure else ast.Pass()
    handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [action])
    guard = ast.Try([inner], [handler], [], [])
    for node in (action, handler.type, handler, guard):
        ast.copy_location(cast(ast.AST, node), inner)
    return guard


def _is_literal(node: ast.expr | None) -> bool:
    match node:
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
            return all(map(_is_literal, parts))
        case ast.Dict(keys, values):
            return all(map(_is_literal, (*keys, *values)))
        case ast.UnaryOp(operand=operand):
            return _is_literal(operand)
    return isinstance(node, ast.Constant)


def _is_inert(node: ast.stmt) -> bool:
    """Running this statement cannot call the student's code."""
    match node:
        case ast.FunctionDef(args=arguments, decorator_list=[]):
            defaults = [*arguments.defaults, *filter(None, arguments.kw_defaults)]
            return all(map(_is_literal, defaults))
        case ast.ClassDef(bases=[], keywords=[], decorator_list=[], body=body):
            return all(map(_is_inert, body))
        case ast.Expr(value) | ast.Assign([ast.Name()], value):
            return _is_literal(value)
        case ast.Import([ast.alias(module)]) | ast.ImportFrom(module, level=0):
            return module in ("math", "random")
    return isinstance(node, ast.Pass)


def _is_trial(node: ast.stmt) -> bool:
    """An assertion or a print, or a loop of them: the student trying their code out."""
    match node:
        case ast.Assert() | ast.Expr(ast.Call(ast.Name("print"))):
            return True
        case ast.For(body=body):
            return all(map(_is_trial, body))
    return False


def _may_fail_in_class(node: ast.stmt) -> bool:
    if isinstance(node, Function):
        annotated = node.returns or any(argument.annotation for argument in node.args.args)
        return bool(annotated) or not _is_inert(node)
    return isinstance(node, ast.Expr | ast.Assert) and not _is_inert(node)


class Module:
    """`repaired`, and its `tree`, are what remains once the `broken` parts are set aside."""

    def __init__(self, name: str, text: str, may_salvage: bool) -> None:
        self.name, self.text, self.may_salvage = name, text, may_salvage
        self.broken: list[Broken] = []
        try:
            self._compile(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
            error = syntax_error(text) or SyntaxError("too complex")
            self.broken = [Broken(error.lineno or 1, error.msg, "*")]
            repaired = ""
            if may_salvage:
                repaired, self.broken = salvage(text, name)
            whole = f"__set_aside__({name!r}, {self.broken[0].line if self.broken else 1})"
            self._compile(repaired or ("" if may_salvage else whole), script=whole)

    def _compile(self, text: str, script: str = "") -> None:
        with warnings.catch_warnings(action="ignore"):
            self.repaired, self.tree = text, ast.parse(text)
            whole = compile(script or self.tree, self.name, "exec", dont_inherit=True)
            futures = (n for n in self.tree.body[:3] if isinstance(n, ast.ImportFrom))
            self._flags = _FUTURE * any(n.module == "__future__" for n in futures)
            steps = [(node.lineno, *self._step(node)) for node in self.tree.body]
        self.trials = {(self.name, line) for line, kind, _ in steps if kind == "trial"}
        self.packed = self.name, self.text, self.may_salvage, marshal.dumps((steps, whole))

    def _step(self, node: ast.stmt) -> tuple[str, CodeType]:
        kind = "inert" if _is_inert(node) else "trial" if _is_trial(node) else "other"
        if isinstance(node, ast.ClassDef) and self.may_salvage:
            node = copy.copy(node)
            node.body = [
                _guarded(member, call_at(member, "__failed__", self.name, member.lineno))
                if _may_fail_in_class(member)
                else member
                for member in node.body
            ]
        return kind, self.code(node)

    def code(self, node: ast.stmt) -> CodeType:
        module = ast.Module([node], [])
        return cast(CodeType, compile(module, self.name, "exec", self._flags, dont_inherit=True))

    def find(self, dotted: str) -> ast.stmt | None:
        """The last definition of `function`, `Class` or `Class.method`."""
        body, found = self.tree.body, None
        for name in dotted.split("."):
            matches = [n for n in body if isinstance(n, Function | ast.ClassDef) and n.name == name]
            if not matches:
                return None
            found = matches[-1]
            body = found.body
        return found

    def careful(self, dotted: str) -> bytes:
        """A function compiled so that a statement that raises does not stop the next."""
        function = copy.copy(self.find(dotted))
        if not isinstance(function, ast.FunctionDef):
            return b""
        function.body = [_guarded(node) for node in function.body]
        function.decorator_list = []
        with warnings.catch_warnings(action="ignore"):
            return marshal.dumps(self.code(function))


@lru_cache(maxsize=64)
def teachers_module(name: str, content: bytes) -> Module:
    return Module(name, decode(content)[0], may_salvage=False)


class Program:
    def __init__(self, exercise: Exercise, work: Work) -> None:
        self.work = work
        may_salvage = exercise.definition.salvage
        self.modules = {
            name: Module(name, file.text, may_salvage)
            for name, file in work.files.items()
            if name.endswith(".py") and name not in exercise.support
        }
        support, data = [], []
        for name, content in exercise.support.items():
            if name.endswith(".py") and "/" not in name:
                support.append(teachers_module(name, content))
            else:
                data.append((name, content))
        data += [
            (name, file.text.encode(errors="replace"))
            for name, file in work.files.items()
            if not name.endswith(".py") and name not in exercise.written
        ]
        self.payload = Payload(
            tuple(module.packed for module in (*self.modules.values(), *support)),
            tuple(data),
            frozenset().union(*(module.trials for module in self.modules.values())),
        )

    def find(self, path: str) -> ast.stmt | None:
        """The definition of `module.function` or `module.Class.method`."""
        home, _, dotted = path.partition(".")
        module = self.modules.get(f"{home}.py")
        return module.find(dotted) if module else None
