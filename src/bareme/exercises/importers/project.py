"""A project folder: a solution, and pytest or unittest files that are kept as they are."""

import ast
import os
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from bareme.exercises.importers import markers, neighbours, statements, templates
from bareme.exercises.importers.layout import TEST_FOLDERS, ProjectLayout, is_test_file, text_of
from bareme.exercises.importers.pairs import chosen_starter
from bareme.exercises.importers.printed_verdicts import able_to_fail
from bareme.exercises.importers.sketch import Sketch, Unusable, free_id, id_from
from bareme.exercises.importers.starter import Starter
from bareme.model.definition import Definition, QuestionSpec
from bareme.source_text.examples.graders import TEST_FILE
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode
from bareme.support.i18n import _

_PLAIN_NAMES = ("src", "source", "autograder")


def recognises(folder: Path) -> bool:
    """Whether it has test files of its own, which use a module that it has too."""
    places = [folder, *(folder / name for name in TEST_FOLDERS)]
    if not any(is_test_file(path.name) for place in places for path in place.glob("*.py")):
        return False
    return (folder / "run_autograder").exists() or bool(ProjectLayout(folder).modules)


def tests_of(file: Path) -> Path | None:
    """The file itself if it tests a module beside it, else the test file that has its name."""
    stems = file.stem, id_from(file.stem)
    names = [name for stem in stems for name in (f"test_{stem}.py", f"{stem}_test.py")]
    names = [file.name] if is_test_file(file.name) else names
    tests = (file.with_name(name) for name in names)
    return next((test for test in tests if test.is_file() and ProjectLayout(test).modules), None)


def read(path: Path, starter: Path | None = None) -> Sketch:
    """Reads a project from its folder, or from one of its test files. The `starter` is a file or a
    folder."""
    layout = ProjectLayout(path)
    if not layout.modules:
        raise Unusable(_("it has tests, but not the solution that they import"))
    folder = layout.folder.resolve().name
    id = id_from(folder) if layout.is_whole and folder not in _PLAIN_NAMES else ""
    id = id or id_from(PurePosixPath(layout.modules[0]).stem) or "project"
    sketch = Sketch(id, Definition(id, []), keeps_points=True, has_starter=bool(starter))
    for name, file in layout.tests.items():
        sketch.grader[_collected(name)] = _able_to_fail(sketch, name, file)
    sketch.grader |= sketch.take_in({name: layout.solution[name] for name in layout.tools})
    sketch.used.update(layout.tests.values(), (layout.solution[name] for name in layout.modules))
    for name in layout.modules:
        _add_module(sketch, layout, name, starter)
    if not sketch.definition.files:
        raise Unusable(_("its solution leaves nothing for students to write"))
    _add_data(sketch, layout)
    _add_statement(sketch, layout)
    _add_questions(sketch)
    return sketch


def _able_to_fail(sketch: Sketch, name: str, file: Path) -> bytes:
    text = text_of(file) if name.endswith(".py") else ""
    if (mended := able_to_fail(text, is_all_tests=True)) == text:
        return file.read_bytes()
    message = _("{file} only prints or returns some of its verdicts: they are now asserts.")
    sketch.guesses.append(message.format(file=name))
    return mended.encode()


def _add_module(sketch: Sketch, layout: ProjectLayout, name: str, given: Path | None) -> None:
    """Adds a module's template and reference. One that has nothing to write, or that students have
    whole, is only a support file."""
    solution, starter = text_of(layout.solution[name]), layout.starter(name)
    if given:
        with suppress(Unusable):  # students may not have been given every module
            chosen = Starter.at(chosen_starter(layout.solution[name], given))
            if any(map(chosen.mentions, re.findall(r"(?:def|class) (\w+)", solution))):
                starter = chosen.path
    has_markers = any(markers.solution_lines(text_of(layout.solution[m])) for m in layout.modules)
    if starter:
        template = templates.with_blanks(Starter.at(starter).template(), solution)
        sketch.used.add(starter)
    elif has_markers:
        template = markers.as_template(solution)
    else:
        template = solution if layout.is_given(name) else templates.stubbed(solution)
    name = layout.placed(name)
    sketch.template[name] = template.encode()
    if ast.dump(parse_or_empty(template)) != ast.dump(parse_or_empty(solution)):
        sketch.definition.files.append(name)
        sketch.reference[name] = solution.encode()
        if starter:
            message = _("The template of {name} comes from {file}.")
            file = os.path.relpath(starter, layout.folder)
            sketch.guesses.append(message.format(name=name, file=file))


def _add_data(sketch: Sketch, layout: ProjectLayout) -> None:
    """Gives students the data that the solution names. What only the tests name stays with them."""
    code = "\n".join(text_of(layout.solution[name]) for name in layout.modules)
    for name, file in layout.data():
        if _names(code, name) or _names(layout.test_code, name):
            folder = sketch.template if _names(code, name) else sketch.grader
            folder |= sketch.take_in({layout.placed(name): file})


def _add_statement(sketch: Sketch, layout: ProjectLayout) -> None:
    readme = next((f for name, f in layout.others.items() if name.lower() == "readme.md"), None)
    if readme and layout.is_whole:
        prose = text_of(readme)
        sketch.definition.title = statements.title_in(prose, sketch.id)
        sketch.grader |= sketch.take_in(neighbours.linked_from_prose(prose, readme))
        sketch.grader[statements.STATEMENT] = prose.encode()
        sketch.used.add(readme)
        return
    files = sketch.definition.files
    sections = [
        statements.section(node, "", [])
        for name in files
        for node in parse_or_empty(decode(sketch.template[name])).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    ]
    statement = statements.statement(sketch.id, "`, `".join(files), "", sections)
    sketch.grader[statements.STATEMENT] = statement


def _add_questions(sketch: Sketch) -> None:
    """Adds a question for each test file."""
    questions = sketch.definition.questions
    for name, data in sketch.grader.items():
        path = PurePosixPath(name)
        if TEST_FILE.fullmatch(path.name) and re.search(rb"def test|(?m:^)assert|>>>", data):
            id = path.stem.removeprefix("test_").removesuffix("_test")
            questions[free_id(id, questions)] = QuestionSpec(tests=[name])


def _collected(name: str) -> str:
    """A name under which pytest finds the file."""
    path = PurePosixPath(name)
    if not is_test_file(path.name) or TEST_FILE.fullmatch(path.name):
        return name
    return path.with_name(f"test_{path.stem[4:].removeprefix('s') or 'all'}.py").as_posix()


def _names(code: str, file: str) -> bool:
    """Whether the code names the file, or the folder that it is in."""
    *folders, name = file.split("/")
    folders = [folder for folder in folders if folder != "src"]
    return name in code or any(re.search(rf"""["'/]{re.escape(f)}["'/]""", code) for f in folders)
