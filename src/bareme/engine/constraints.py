"""Constructs that a question forbids or requires, looked for in the code that answers it."""

import ast
from collections.abc import Iterator

from bareme.definition import QuestionSpec
from bareme.engine.feedback import locate
from bareme.engine.program import Program
from bareme.engine.syntax import Function, mentions
from bareme.i18n import _
from bareme.report import Check, Feedback

_STATEMENTS: dict[str, tuple[type, ...]] = {
    "for": (ast.For, ast.comprehension),
    "while": (ast.While,),
    "loop": (ast.For, ast.While, ast.comprehension),
    "comprehension": (ast.comprehension,),
    "if": (ast.If, ast.IfExp),
    "lambda": (ast.Lambda,),
    "try": (ast.Try,),
    "with": (ast.With,),
    "import": (ast.Import, ast.ImportFrom),
    "global": (ast.Global,),
    "yield": (ast.Yield, ast.YieldFrom),
    "break": (ast.Break,),
    "class": (ast.ClassDef,),
    "slice": (ast.Slice,),
    "in": (ast.In, ast.NotIn),
}

Part = tuple[str, ast.AST]
"""A file, and a piece of its code."""


def check(question: str, spec: QuestionSpec, program: Program) -> Check:
    """It earns nothing by itself; failing it costs the whole question."""
    id, title = f"{question}::rules", _("The rules of the question are respected")
    if feedback := _violation(spec, program):
        return Check(id, title, "wrong_answer", feedback=feedback)
    return Check(id, title, "pass", weight=0.0)


def _violation(spec: QuestionSpec, program: Program) -> Feedback | None:
    code = _Code(program, spec.defines)
    for construct in spec.forbid:
        for file, line in code.uses(construct):
            message = _("This question forbids `{construct}`, so it earns nothing as written.")
            return Feedback(
                message.format(construct=construct), location=locate(program, (file, line))
            )
    for construct in spec.require:
        if not any(code.uses(construct)):
            message = _("This question requires `{construct}`, so it earns nothing as written.")
            return Feedback(message.format(construct=construct))
    return None


def _bound(node: ast.AST) -> set[str]:
    if isinstance(node, Function | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    targets = getattr(node, "targets", [node.target] if isinstance(node, ast.AnnAssign) else [])
    return {name for target in targets for name in mentions(target)}


class _Code:
    """The definitions that answer a question, with all that they use; by default, everything but
    the student's own trials."""

    def __init__(self, program: Program, defines: list[str]) -> None:
        every: list[Part] = []
        for module in program.modules.values():
            for node in module.tree.body:
                members = node.body if isinstance(node, ast.ClassDef) and defines else []
                is_main = isinstance(node, ast.If) and "__name__" in mentions(node.test)
                if not is_main and not isinstance(node, ast.Assert):
                    every += [(module.name, part) for part in (node, *members)]
        roots = [program.find(path) for path in defines]
        self.parts = [part for part in every if part[1] in roots or not defines]
        for _file, part in self.parts:  # grows as it goes
            used = mentions(part) | {"*"}
            self.parts += [p for p in every if p not in self.parts and _bound(p[1]) & used]
        self._own = {
            n.name for _f, part in every for n in ast.walk(part) if isinstance(n, Function)
        }

    def uses(self, construct: str) -> Iterator[tuple[str, int]]:
        if construct == "recursion":
            yield from self._recursive()
            return
        for file, part in self.parts:
            line = getattr(part, "lineno", 1)
            variables = {
                n.id
                for n in ast.walk(part)
                if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            }
            variables |= {n.arg for n in ast.walk(part) if isinstance(n, ast.arg)}
            for node in ast.walk(part):
                if self._is(node, construct.removesuffix("()"), variables):
                    yield file, getattr(node, "lineno", line)

    def _is(self, node: ast.AST, construct: str, variables: set[str]) -> bool:
        if construct in _STATEMENTS:
            return isinstance(node, _STATEMENTS[construct])
        match node:
            case ast.Name(name, ast.Load()):  # a student's own `sorted` is not Python's
                return name == construct and name not in variables and name not in self._own
            case ast.Attribute(attr=name):
                return name == construct and name not in self._own
            case ast.Import(names) | ast.ImportFrom(names=names):
                imported = [getattr(node, "module", None) or "", *(alias.name for alias in names)]
                return any(construct in name.split(".") for name in imported)
        return False

    def _recursive(self) -> Iterator[tuple[str, int]]:
        functions = [
            (f, n) for f, part in self.parts for n in ast.walk(part) if isinstance(n, Function)
        ]
        calls: dict[str, set[str]] = {}
        for _file, function in functions:
            calls.setdefault(function.name, set()).update(_called(function))
        for file, function in functions:
            reached = list(calls[function.name])
            for name in reached:  # grows as it goes
                reached += [other for other in calls.get(name, ()) if other not in reached]
            if function.name in reached:
                yield file, function.lineno


def _called(function: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[str]:
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Name(name), arguments):
                yield name
                yield from (
                    a.id for a in arguments[:1] if name == "map" and isinstance(a, ast.Name)
                )
            case ast.Call(ast.Attribute(owner, name)) if "super" not in mentions(owner):
                # self.items.append() inside an `append` method is the list's, not a recursion.
                is_self = isinstance(owner, ast.Name) and owner.id == "self"
                if is_self or not any(hasattr(kind, name) for kind in (list, dict, set, str)):
                    yield name
