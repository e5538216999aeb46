"""Has the student answered a question at all?"""

import ast
import re
from pathlib import PurePosixPath

from bareme.grading.engine.feedback import wording
from bareme.grading.engine.program import Module, Program, teachers_module
from bareme.model.definition import AnswerSpec, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.paths import split_defined
from bareme.model.recording import RECORDING
from bareme.model.submission import SourceFile, Work
from bareme.protocol.messages import SourceLine
from bareme.source_text.dependencies import relied_on
from bareme.source_text.sections import answer_in_comments, may_hold_answer, sections
from bareme.source_text.stubs import is_same_code, is_unwritten
from bareme.source_text.syntax import Function, statements_in
from bareme.source_text.top_level import program_of


def written_answers(exercise: Exercise, work: Work) -> dict[str, str]:
    """The text of each written answer that differs from the template's, by question."""
    answers = {}
    for file in exercise.written & work.files.keys():
        labels = exercise.labels_in(file)
        blank = exercise.template_work.files.get(file)
        given = sections(blank.text, labels) if blank else {}
        for label, text in sections(work.files[file].text, labels).items():
            if text.split() not in ([], ["..."], ["…"], given.get(label, "").split()):
                answers[labels[label]] = text
    return answers


def stray_answer(exercise: Exercise, work: Work, answer: AnswerSpec) -> SourceFile | None:
    """What the teacher should read before a question with nothing under its heading counts as
    unanswered. That is the whole file, or some comments of the code."""

    def template(name: str) -> str:
        given = exercise.template_work.files.get(name)
        return given.text if given else ""

    file, labels = work.files.get(answer.file), exercise.labels_in(answer.file)
    if file and may_hold_answer(file.text, template(answer.file), labels, answer.label):
        return file
    for name, code in work.files.items():
        if name.endswith(".py"):
            comments = answer_in_comments(code.text, template(name), answer.label)
            if comments:
                return SourceFile(comments, code.origin)
    return None


def is_untouched(
    exercise: Exercise, spec: QuestionSpec, program: Program, template: Program
) -> bool:
    """Whether the code that answers a question is absent, unwritten or as in the template.

    All that it relies on must be so too, since the fix for a bug may be in a constant or a helper.
    """
    if _has_new_data(exercise, program.work, exercise.files_of(spec)):
        return False
    files = [name for name in exercise.files_of(spec) if name in program.work.files]
    is_one_of_several = len(exercise.questions) > 1
    if spec.program and is_one_of_several and _runs_nothing(program.modules.get(spec.program)):
        return True
    as_given = all(is_blank(name, program, template) for name in files) or (
        bool(spec.defines) and all(_is_as_given(path, program, template) for path in spec.defines)
    )
    return as_given and not _relies_on_a_change(exercise, spec, program, template)


def has_own_placeholder(spec: QuestionSpec, program: Program, template: Program) -> bool:
    """Whether one of the question's definitions is unwritten, but not as the template has it."""
    pairs = ((_find(path, program), _find(path, template)) for path in spec.defines)
    return any(is_unwritten(own) and not _has_same_body(own, given) for own, given in pairs)


def _has_same_body(own: ast.stmt | None, given: ast.stmt | None) -> bool:
    return is_same_code(getattr(own, "body", None), getattr(given, "body", None))


def _runs_nothing(module: Module | None) -> bool:
    """Whether the module only imports and defines."""
    return bool(module and not module.broken and not program_of(module.tree))


def _relies_on_a_change(
    exercise: Exercise, spec: QuestionSpec, program: Program, template: Program
) -> bool:
    pairs = []
    for path in spec.defines:
        answer, given = _find(path, program), _find(path, template)
        if not answer or not given or _text_set_aside(path, program):
            continue
        if not _is_left_unwritten(exercise, path, answer):
            pairs.append((answer, given))
    if not pairs:
        return False
    own = relied_on([pair[0] for pair in pairs], _trees(program))
    if not is_same_code(own, relied_on([pair[1] for pair in pairs], _trees(template))):
        return True
    strings = [n.value for part in own for n in ast.walk(part) if isinstance(n, ast.Constant)]
    opened = [name for name in exercise.definition.files if PurePosixPath(name).name in strings]
    return _has_new_data(exercise, program.work, opened) or any(
        name in program.work.files and not is_blank(name, program, template) for name in opened
    )


def _trees(program: Program) -> list[ast.Module]:
    return [program.modules[name].tree for name in sorted(program.modules)]


def _split(path: str, program: Program) -> tuple[str, str]:
    """The student's file for one of `defines`, and the name in it."""
    module, _dot, name = path.partition(".")
    return split_defined(path, program.modules) or (f"{module}.py", name)


def _find(path: str, program: Program) -> ast.stmt | None:
    file, name = _split(path, program)
    return program.modules[file].find(name) if file in program.modules else None


def _has_new_data(exercise: Exercise, work: Work, names: list[str]) -> bool:
    """Whether one of these files is not text, and is not the template's."""
    data = work.data or {}
    return any(name in data and data[name] != exercise.template.get(name) for name in names)


def is_undefined(spec: QuestionSpec, program: Program) -> bool:
    """Whether none of the question's names is defined, and no syntax error may be hiding one."""
    broken = {part.name for module in program.modules.values() for part in module.broken}
    names = {_split(path, program)[1].partition(".")[0] for path in spec.defines}
    hidden = broken & {"*", *names}
    return bool(names) and not hidden and not any(_find(path, program) for path in spec.defines)


def misspelling(path: str, program: Program, template: Program) -> tuple[str, SourceLine] | None:
    """A definition whose name is close to the one that `path` lacks."""
    file, dotted = _split(path, program)
    module, given = program.modules.get(file), template.modules.get(file)
    body = module.tree.body if module else []
    expected = {getattr(node, "name", "") for node in ast.walk(given.tree)} if given else set()
    for name in dotted.split("."):
        nodes = {n.name: n for n in body if isinstance(n, Function | ast.ClassDef)}
        if name not in nodes:
            near = wording.closest(name, [other for other in nodes if other not in expected])
            return (wording.misspelt(near, name), (file, nodes[near].lineno)) if near else None
        body = nodes[name].body
    return None


def is_blank(name: str, program: Program, template: Program) -> bool:
    """Whether a file is empty or is the template's, comments and docstrings aside."""
    module, given = program.modules.get(name), template.modules.get(name)
    text, blank = program.work.files[name].text, template.work.files.get(name)
    if not text.strip() or (blank and text.split() == blank.text.split() and not module):
        return True
    if not module or (module.broken and not (given and module.text == given.text)):
        return False
    return not module.tree.body or bool(given and is_same_code(module.tree, given.tree))


def _is_as_given(path: str, program: Program, template: Program) -> bool:
    node, given = _find(path, program), _find(path, template)
    if not isinstance(node, Function | ast.ClassDef):
        return False
    if unfinished := _text_set_aside(path, program):
        return unfinished == _text_set_aside(path, template)
    if getattr(node, "bases", None) or node.decorator_list:
        return given is not None and is_same_code(node, given)
    if not (_has_same_body(node, given) or _is_left_unwritten(program.exercise, path, node)):
        return False
    module = program.modules[_split(path, program)[0]]
    name = re.escape(path.rpartition(".")[2])
    return not re.search(rf"\b{name}\s*=[^=]|import\b.*\b{name}\b", module.text)  # rebound later


def _text_set_aside(path: str, program: Program) -> list[str]:
    """The words of a definition that does not compile, such as one with blanks to fill in."""
    file, name = _split(path, program)
    module, node = program.modules.get(file), _find(path, program)
    if not module or not node or name not in (part.name for part in module.broken):
        return []
    starts = (getattr(other, "lineno", 0) for other in statements_in(module.tree))
    end = min((line - 1 for line in starts if line > node.lineno), default=None)
    lines = module.text.split("\n")[node.lineno - 1 : end]
    return [word for line in lines for word in line.partition("#")[0].split()]


def _is_left_unwritten(exercise: Exercise, path: str, definition: ast.stmt) -> bool:
    """Whether a definition holds only placeholders, where that cannot be the right answer.

    It can be, for an empty class or an abstract method. The tests must then run.
    """
    if not is_unwritten(definition):
        return False
    file, name = exercise.split_defined(path)
    if is_unwritten(teachers_module(file, exercise.reference.get(file, b"")).find(name)):
        return False
    if not any(isinstance(node, ast.Raise) for node in statements_in(definition)):
        return True
    files = (*exercise.grader.items(), *exercise.reference.items())
    code = (data for file, data in files if file.endswith(".py") or file == RECORDING)
    return not any(b"NotImplementedError" in data for data in code)
