"""The check for a call that the teacher typed. The reference gives the expected value."""

import ast
import builtins
import re
import textwrap
from dataclasses import replace
from typing import NamedTuple

import msgspec

from bareme.exercises.deriving import expecting
from bareme.exercises.deriving.dialogues.question import dialogues_of
from bareme.exercises.deriving.expecting import Comparison, deliberate_errors, expecting_error
from bareme.exercises.deriving.probe import CallScript, Probe
from bareme.exercises.deriving.set_order import with_sets_turned
from bareme.exercises.deriving.subjects import subjects_of, tests_about, words_about
from bareme.exercises.deriving.writing import import_name
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing.reading import as_written
from bareme.grading.engine.program import Module
from bareme.model.exercise import Exercise
from bareme.model.paths import module_name
from bareme.protocol.observation import TOO_LONG, CallObservation, Ways
from bareme.source_text.python_text import repair_spaces
from bareme.source_text.reachability import bound_names, by_name, global_names
from bareme.source_text.syntax import Import, called_name, mentions, parse, syntax_error
from bareme.support.errors import UserError
from bareme.support.i18n import _

_PATIENCE = 20
_SEEDS = 12
_LONGEST_CHECK = 5000
_CHANGEABLE = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.Call)


class TypedCheck(NamedTuple):
    body: str
    homes: dict[str, str]  # the module of each name that students define
    builds_on: list[str]  # the earlier questions that the call needs


def check_for(encoded: bytes, question: str, typed: str) -> TypedCheck:
    """Makes the check, in a worker. Raises if the call would not be a fair and steady one."""
    prepared = as_written(msgspec.msgpack.decode(encoded, type=Exercise))
    try:
        with prepared.for_one_program():
            if dialogues := dialogues_of(prepared, question):
                homes = {dialogues.name: import_name(prepared.exercise, dialogues.module.name)}
                return TypedCheck(dialogues.check_for(typed), homes, [])
            return _Typed(prepared, question, typed).check()
    except UserError as error:
        message = _("`{call}` cannot be a check: {cause}")
        call = "; ".join(typed.strip().splitlines())[:80]
        raise UserError(message.format(call=call, cause=error)) from None


def _read(typed: str) -> tuple[list[ast.stmt], ast.expr, ast.expr | None]:
    """The set-up, the call, and the value that the teacher expects if they gave one."""
    text = textwrap.dedent(repair_spaces(typed)[0]).strip()
    if text.startswith(">>>"):  # pasted from a console, perhaps with what that answered
        text = "\n".join(re.findall(r"(?m)^ *(?:>>>|\.\.\.) ?(.*)", text))
    if error := syntax_error(text):
        raise UserError(_("it is not Python ({error}).").format(error=error.msg))
    *set_up, last = parse(text).body or [ast.Pass()]
    match last:
        case ast.Expr(value) if not global_names(value):
            pass
        case ast.Expr(ast.Call(ast.Name("print"), [call])):
            return set_up, call, None
        case ast.Expr(call) | ast.Assert(call):
            if isinstance(call, ast.Compare) and list(map(type, call.ops)) == [ast.Eq]:
                first, second = call.left, call.comparators[0]
                return (set_up, first, second) if global_names(first) else (set_up, second, first)
            return set_up, call, ast.Constant(True) if isinstance(last, ast.Assert) else None
    raise UserError(_("its last line must be a call, such as `f([3, 1])`."))


class _Typed:
    def __init__(self, prepared: PreparedExercise, question: str, typed: str) -> None:
        self._prepared, self._exercise, self._question = prepared, prepared.exercise, question
        self._set_up, self._call, self._expected = _read(typed)
        self._tree = ast.Module([*self._set_up, ast.Expr(self._call)], [])
        self._variables = {name for node in self._set_up for name in bound_names(node)}
        self._names = global_names(self._tree) - self._variables
        self._module = self._answering_module()
        self._probe = Probe(prepared, module_name(self._module.name), _PATIENCE)
        self._tests = tests_about(self._exercise, question, self._exercise.grader_sources)

    def check(self) -> TypedCheck:
        imports, own = self._origins()
        builds_on = self._earlier_questions()
        self._set_up = [*imports, *self._set_up]
        attributes = (n.attr for n in ast.walk(self._tree) if isinstance(n, ast.Attribute))
        self._probe.ways = Ways(tuple(attributes))
        seen = self._probe.observe(self._script())
        body = self._raising(seen.error) if seen.error else self._comparing(seen)
        home = import_name(self._exercise, self._module.name)
        return TypedCheck(body, dict.fromkeys(own, home), builds_on)

    def _answering_module(self) -> Module:
        files = self._exercise.files_of(self._exercise.questions[self._question])
        for module in filter(None, map(self._prepared.reference.modules.get, files)):
            if not self._names.isdisjoint(by_name(module.tree.body)) and self._uses(self._question):
                return module
        names = ", ".join(self._defined_by(self._question)) or self._question
        raise UserError(_("it does not use `{name}`.").format(name=names))

    def _defined_by(self, question: str) -> list[str]:
        paths = self._exercise.declared[question].defines
        return [self._exercise.split_defined(path)[1] for path in paths]

    def _uses(self, question: str) -> bool:
        """Does the call use what a question defines? A special method is used without being
        named."""
        names = [name.rpartition(".")[2] for name in self._defined_by(question)]
        if question == self._question and (not names or any(n.endswith("__") for n in names)):
            return True
        return not mentions(self._tree).isdisjoint(names)

    def _origins(self) -> tuple[list[ast.stmt], list[str]]:
        """The reference's imports that the call counts on, and the names that students have."""
        template = self._prepared.template.modules.get(self._module.name)
        theirs = set(by_name(template.tree.body if template else []))
        asked = (name for id in self._exercise.questions for name in self._defined_by(id))
        theirs.update(name.partition(".")[0] for name in asked)
        makers, imports, own = by_name(self._module.tree.body), [], []
        for name in sorted(self._names & makers.keys()):
            if isinstance(makers[name][-1], Import):
                imports.append(makers[name][-1])
            elif name in theirs or not self._defined_by(self._question):
                own.append(name)
            else:
                raise UserError(_("students do not have `{name}`.").format(name=name))
        if unknown := sorted(self._names - makers.keys() - vars(builtins).keys()):
            raise UserError(_("the correction does not define `{name}`.").format(name=unknown[0]))
        return list(dict.fromkeys(imports)), own

    def _earlier_questions(self) -> list[str]:
        ids = list(self._exercise.questions)
        rank = ids.index(self._question)
        if later := [id for id in ids[rank + 1 :] if self._uses(id)]:
            message = _("it needs the later question {question}. Add it there.")
            raise UserError(message.format(question=later[-1]))
        return [id for id in ids[:rank] if self._uses(id)]

    def _script(self, watched: tuple[str, ...] = ()) -> CallScript:
        call = ast.unparse(self._call)
        is_one_piece = isinstance(self._call, ast.Call | ast.Name | ast.Attribute | ast.Subscript)
        set_up = tuple(map(ast.unparse, self._set_up))
        return CallScript(set_up, call if is_one_piece else f"({call})", watched)

    def _raising(self, error: str) -> str:
        """Writes a check that expects an error, if the reference raises it on purpose."""
        name = error.partition(":")[0]
        if error == TOO_LONG:
            raise UserError(_("the correction takes too long over it."))
        script = self._script()
        is_prepared = not self._probe.observe(script._replace(call="None")).error
        is_deliberate = name in deliberate_errors([self._module.tree])
        if not (is_deliberate and hasattr(builtins, name) and is_prepared) or self._expected:
            raise UserError(_("the correction ends with `{error}`.").format(error=error))
        return expecting_error(script, name)

    def _comparing(self, seen: CallObservation) -> str:
        script = self._script()
        if seen.gives_none and not self._expected:
            script, seen = self._with_what_changes()
        is_a_result = not (seen.gives_none and (script.watched or seen.printed))
        comparison = Comparison(
            result=is_a_result,
            printed=not (is_a_result or script.watched),
            any_order=self._is_in_any_order(),
            within=expecting.margin_in(self._tests),
        )
        body = "\n".join(expecting.lines_for(script, seen, comparison))
        if not body or len(body) > _LONGEST_CHECK:
            raise UserError(_("its result is too large, or is an object. Look at a part of it."))
        seeds = range(1, _SEEDS if seen.uses_chance else 3)
        if any(self._probe.failing([body], seed) for seed in seeds):
            raise UserError(_("the correction does not always give the same result."))
        if self._probe.first_to_catch(with_sets_turned(self._module.repaired), [body]) is not None:
            unordered = replace(comparison, any_order=True)
            body = "\n".join(expecting.lines_for(script, seen, unordered))
        self._refuse_another_value(script, seen)
        return body

    def _with_what_changes(self) -> tuple[CallScript, CallObservation]:
        """Watches the arguments of a function that returns nothing, giving them variables."""
        plain, variables = self._script(), set(self._variables)
        if isinstance(self._call, ast.Call):
            for rank, argument in enumerate(self._call.args):
                if isinstance(argument, _CHANGEABLE):
                    name = f"argument_{rank + 1}"
                    self._set_up += parse(f"{name} = {ast.unparse(argument)}").body
                    self._call.args[rank] = ast.Name(name)
                    variables.add(name)
        candidates = tuple(sorted(variables & global_names(self._call)))
        changed = self._probe.observe(self._script(candidates)).changed
        # What a procedure leaves as it is matters too: sorting a list that is in order.
        watched = changed or (() if self._gives_results() else candidates)
        script = self._script(watched) if watched else plain
        seen = self._probe.observe(script)
        if seen.printed and not changed:
            return plain, self._probe.observe(plain)
        return script, seen

    def _gives_results(self) -> bool:
        name = called_name(self._call) if isinstance(self._call, ast.Call) else ""
        functions = (n for n in ast.walk(self._module.tree) if getattr(n, "name", "") == name)
        parts = (part for function in functions for part in ast.walk(function))
        return any(isinstance(part, ast.Return) and part.value for part in parts)

    def _is_in_any_order(self) -> bool:
        subjects = subjects_of(self._prepared, self._question, self._names)
        return any(
            expecting.allows_any_order(words_about(self._prepared, s), self._tests, s.node.name)
            for s in subjects
        )

    def _refuse_another_value(self, script: CallScript, seen: CallObservation) -> None:
        if self._expected:
            claim = f"assert {script.call} == about({ast.unparse(self._expected)})"
            if self._probe.failing(["\n".join([*script.set_up, claim])], 0):
                message = _("the correction gives `{value}`.")
                raise UserError(message.format(value=seen.result[0][1][:200]))
