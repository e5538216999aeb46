"""Has the student answered a question at all?"""

import ast
import re

from bareme.answers import sections
from bareme.definition import QuestionSpec
from bareme.engine import wording
from bareme.engine.program import Program
from bareme.engine.syntax import Function
from bareme.exercise import Exercise
from bareme.sandbox.stop import Where
from bareme.submission import Work


def written_answers(exercise: Exercise, work: Work) -> dict[str, str]:
    """By question. A section that is as in the template is no answer."""
    answers = {}
    for file in exercise.written & work.files.keys():
        labels = exercise.labels_in(file)
        blank = exercise.template_work.files.get(file)
        given = sections(blank.text, labels) if blank else {}
        for label, text in sections(work.files[file].text, labels).items():
            if text.split() not in ([], ["..."], ["…"], given.get(label, "").split()):
                answers[labels[label]] = text
    return answers


def has_unlabelled_writing(exercise: Exercise, work: Work, file: str) -> bool:
    """Did the student write in this file, outside any heading that we know?"""
    if file not in work.files:
        return False
    labels = exercise.labels_in(file)
    blank = exercise.template_work.files.get(file)
    text = work.files[file].text
    found = sections(text, labels)
    if len(found) == len(labels):
        return False
    known = {
        line.strip()
        for part in (blank.text if blank else "", *found.values())
        for line in part.split("\n")
    }
    lines = re.sub(r"(?s)<!--.{0,2000}?-->", "", text).split("\n")
    return any(
        line.strip() not in known and not line.lstrip().startswith("#")
        for line in lines
        if line.strip()
    )


def is_untouched(
    exercise: Exercise, spec: QuestionSpec, program: Program, template: Program
) -> bool:
    """The code that answers the question is absent or as in the template, comments aside."""
    files = [name for name in exercise.files_of(spec) if name in program.work.files]
    if all(is_blank(name, program, template) for name in files):
        return True
    return bool(spec.defines) and all(
        _is_as_given(path, program, template) for path in spec.defines
    )


def is_undefined(spec: QuestionSpec, program: Program) -> bool:
    """No definition has the name, and no syntax error may be hiding one."""
    broken = {part.name for module in program.modules.values() for part in module.broken}
    hidden = "*" in broken or any(path.split(".")[1] in broken for path in spec.defines)
    return bool(spec.defines) and not hidden and not any(map(program.find, spec.defines))


def misspelling(path: str, program: Program, template: Program) -> tuple[str, Where] | None:
    """A definition whose name is close to the one that `path` lacks."""
    home, *names = path.split(".")
    module, given = program.modules.get(f"{home}.py"), template.modules.get(f"{home}.py")
    body = module.tree.body if module else []
    expected = {getattr(node, "name", "") for node in ast.walk(given.tree)} if given else set()
    for name in names:
        nodes = {n.name: n for n in body if isinstance(n, Function | ast.ClassDef)}
        if name not in nodes:
            near = wording.closest(name, [other for other in nodes if other not in expected])
            return (
                (wording.misspelt(near, name), (f"{home}.py", nodes[near].lineno)) if near else None
            )
        body = nodes[name].body
    return None


def is_blank(name: str, program: Program, template: Program) -> bool:
    module, given = program.modules.get(name), template.modules.get(name)
    text, blank = program.work.files[name].text, template.work.files.get(name)
    if not text.strip() or (blank and text.split() == blank.text.split() and not module):
        return True
    if not module or (module.broken and not (given and module.text == given.text)):
        return False
    return not module.tree.body or bool(given and _same(module.tree, given.tree))


def _is_as_given(path: str, program: Program, template: Program) -> bool:
    node, given = program.find(path), template.find(path)
    if not isinstance(node, Function | ast.ClassDef):
        return False
    is_stub = all(
        isinstance(n, ast.Pass)
        or (isinstance(getattr(n, "value", None), ast.Constant) and isinstance(n, ast.Expr))
        for n in node.body
    )
    if getattr(node, "bases", None) or node.decorator_list:
        return given is not None and _same(node, given)
    if not is_stub and not _same(node.body, getattr(given, "body", None)):
        return False
    module = program.modules[path.partition(".")[0] + ".py"]
    name = re.escape(path.rpartition(".")[2])
    return not re.search(rf"\b{name}\s*=[^=]|import\b.*\b{name}\b", module.text)  # rebound later


def _same(one: object, other: object) -> bool:
    """Equal trees, docstrings aside. Stops at the first difference, which is usually early."""
    if type(one) is not type(other):
        return False
    if isinstance(one, list) and isinstance(other, list):
        one, other = ([n for n in nodes if not _is_text(n)] for nodes in (one, other))
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, ast.AST):
        return all(
            _same(getattr(one, name, None), getattr(other, name, None)) for name in one._fields
        )
    return one == other


def _is_text(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
