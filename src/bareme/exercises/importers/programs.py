"""A correction that is a program to run, rather than functions to call."""

import ast
import itertools
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from bareme.course.names import module_for
from bareme.exercises.deriving.writing import in_both_languages
from bareme.exercises.importers import markers, statements, templates
from bareme.exercises.importers.data_files import files_written
from bareme.exercises.importers.documents import TeacherDocument
from bareme.exercises.importers.language import for_students
from bareme.exercises.importers.neighbours import add_neighbours, needed_by_code
from bareme.exercises.importers.parts import parsed
from bareme.exercises.importers.questions import stated_points
from bareme.exercises.importers.sketch import Sketch, id_from
from bareme.exercises.importers.starter import Starter, file_to_hand_in
from bareme.model.definition import Definition, QuestionSpec
from bareme.source_text.examples.doctests import PROMPT
from bareme.source_text.examples.drawings import verbs_of
from bareme.source_text.examples.nodes import FunctionOrClass, read_by
from bareme.source_text.examples.testing import asserts
from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.stubs import fingerprint
from bareme.source_text.syntax import mentions, parse_or_empty
from bareme.source_text.top_level import program_of, prompts_in, reads_the_keyboard
from bareme.support.i18n import N_, _
from bareme.support.text import unaccented

Role = Literal["none", "all", "asked", "doubtful"]
"""What part of the exercise the program is. Beside functions, it is `asked` for too, or it is
`doubtful`, since it may only try them out."""

_MAIN = re.compile(r"(?i)main|principale?|(programme|prog)_principal")
_DESCRIBES_A_PROGRAM = re.compile(
    r"\b(program|programme|script)\b[^.]*\b(asks?|demande\w*|saisi\w*|reads?|lit|lire)\b"
    r"|\b(program|programme|script)\b[^.]*\b(draws?|plots?|dessin\w+|trac\w+)\b"
    r"|\b(ask|prompt)s? the user|\bdemande\w* a l.utilisateur"
)
_SETS_A_TASK = re.compile(r"\b(exerci[cs]e|enonce|consigne|ex[ae]mple|write a|ecri(re|s|vez) un)")
_MOVES = {"goto", "setpos", "setposition", "setx", "sety"}
_IS_FOR_TOOLS = re.compile(r"#!|#.*coding[:=]|#\s*%%")


class MainProgram:
    """What the correction does when it is run, and what the teacher's words say of that."""

    def __init__(self, source: Path, document: TeacherDocument, starter: Starter | None) -> None:
        self._source, self._document, self._starter = source, document, starter
        self._text, self._tree = document.code, parsed(document.code)
        defined = [node for node in self._tree.body if isinstance(node, FunctionOrClass)]
        self._definitions = [node for node in defined if not _MAIN.fullmatch(node.name)]
        self._top = program_of(self._tree)
        called = read_by(self._top)
        self._mains = [
            node for node in defined if _MAIN.fullmatch(node.name) and node.name in called
        ]
        self._statements = [*self._top, *self._mains]
        self.introduction = (starter and _words_of(starter.document)) or _words_of(document)

    def role(self) -> Role:
        if not self._definitions:
            return "all" if self._stands_alone() else "none"
        starter = self._starter
        is_given = starter and fingerprint(program_of(starter.tree)) == fingerprint(self._top)
        if is_given or self._document.cells or markers.solution_lines(self._text):
            return "none"
        if self._is_described() and (self.asks or self._draws()):
            return "asked" if self._are_functions_asked() else "all"
        if self.asks and self._are_functions_asked():
            return "none"
        return "doubtful" if self.asks or self._composes_a_figure() else "none"

    @property
    def asks(self) -> bool:
        return any(map(reads_the_keyboard, self._statements))

    def _draws(self) -> bool:
        return bool(verbs_of(self._tree) and self._top)

    def _composes_a_figure(self) -> bool:
        """Whether the program draws by itself, and does not merely call the functions here and
        there."""
        verbs, own = verbs_of(self._tree) - _MOVES, {node.name for node in self._definitions}
        loops = (
            n for s in self._statements for n in ast.walk(s) if isinstance(n, ast.For | ast.While)
        )
        return bool(verbs) and (
            any(verbs & mentions(statement) for statement in self._statements)
            or any(own & mentions(loop) for loop in loops)
        )

    def _stands_alone(self) -> bool:
        """Whether a file with no function is a program. Others hold tests, make data, or try out
        the module beside them."""
        is_tested = any(map(asserts, self._tree.body)) or bool(PROMPT.search(self._text))
        if self._document.cells:
            return (self.asks or "forward" in verbs_of(self._tree)) and not is_tested
        needed = needed_by_code(self._text, self._source)
        if any(name.endswith(".py") for name in needed) and not self._is_described():
            return False
        shows = {"print", *verbs_of(self._tree)}
        is_showing = any(shows & mentions(statement) for statement in self._statements)
        makes_data = files_written(self._tree) and not verbs_of(self._tree)
        return self.asks or (is_showing and not (is_tested or makes_data))

    def _are_functions_asked(self) -> bool:
        names = "|".join(node.name for node in self._definitions)
        if self._starter:
            return any(self._starter.mentions(node.name) for node in self._definitions)
        naming = rf"\b({names})(\(|`)|(fonction|function|class)e? ({names})\b"
        return bool(
            re.search(naming, self.introduction)
            or any(map(ast.get_docstring, self._definitions))
            or any(asserts(node) for node in self._tree.body if node not in self._definitions)
        )

    def _is_described(self) -> bool:
        words = unaccented(self.introduction)
        prompts = (unaccented(p).strip() for node in self._statements for p in prompts_in(node))
        is_begun = self._starter and any(map(reads_the_keyboard, program_of(self._starter.tree)))
        return bool(
            is_begun
            or _DESCRIBES_A_PROGRAM.search(words)
            or any(len(prompt) > 3 and prompt in words for prompt in prompts)
        )

    def sketch(self, id: str) -> Sketch:
        """The exercise, where the program is `all` of it."""
        source, document, starter = self._source, self._document, self._starter
        if starter and fingerprint(starter.tree) == fingerprint(self._tree):
            raise starter.leaves_nothing_to_write()
        id = id or id_from(source.stem) or id_from(statements.title_in(self.introduction, ""))
        id = id or "exercise"
        file = file_to_hand_in(id, document, starter)
        title = statements.title_in(self.introduction, id)
        sketch = Sketch(id, Definition(title, [file]))
        sketch.reference[f"{module_for(id)}.py"] = markers.without_hidden_tests(self._text).encode()
        sketch.grader[statements.STATEMENT] = statements.statement(title, file, self._prose(), [])
        if starter:
            script = starter.document.code.strip("\n") or templates.invitation()
            starter.become_template_of(sketch, f"{script}\n")
        else:
            sketch.template[file] = self._template()
        self._add_question(sketch, module_for(id), is_a_guess=False)
        add_neighbours(sketch, source, self._text, document.prose)
        return sketch

    def _prose(self) -> str:
        """The statement, with its dialogues fenced so that Markdown does not run their lines
        together."""
        prompts = {p.strip() for node in self._statements for p in prompts_in(node)} - {""}
        openings = "|".join(
            [*map(re.escape, sorted(prompts)), r"(entrée|input)s? ?:", r"[*#|+/\\][^\w\n]*$"]
        )
        dialogue = re.compile(rf"(?im)^[ \t]*({openings}).*(\n.*\S.*)*")
        if self._document.prose or "```" in self.introduction or PROMPT.search(self.introduction):
            return self.introduction
        return dialogue.sub(lambda found: statements.fenced(found[0], "text"), self.introduction)

    def functions(self) -> TeacherDocument:
        """The correction without its `main`, which is a part of the program."""
        return replace(self._document, code=templates.without(self._text, self._mains))

    def add_to(self, sketch: Sketch, is_a_guess: bool) -> None:
        """Adds the program as one more question, after those on its functions. The reference gets
        it in a main block, since importing must not run it."""
        ((script, functions),) = sketch.reference.items()
        body = [node for node in self._top if not asserts(node)]
        guard = ast.If(ast.parse("__name__ == '__main__'", mode="eval").body, body, [])
        ending = "\n\n\n".join(map(ast.unparse, [*self._mains, guard]))
        sketch.reference[script] = f"{functions.decode().rstrip()}\n\n\n{ending}\n".encode()
        if is_a_guess and self.asks:  # and the functions may only be its helpers
            for question in sketch.definition.questions.values():
                question.draft = True
        if not self._starter:
            with for_students():
                invitation = "# " + _("Write the main program here.")
            sketch.template[script] += f"\n\n{invitation}\n".encode()
        id = "program_" if "program" in sketch.definition.questions else "program"
        self._add_question(sketch, id, is_a_guess)

    def _add_question(self, sketch: Sketch, id: str, is_a_guess: bool) -> None:
        (script,) = sketch.reference
        question = QuestionSpec(program=script, draft=is_a_guess or None)
        if sketch.definition.questions:
            question.title = in_both_languages(N_("The main program"))
        else:
            question.points = stated_points(self.introduction) or None
        sketch.add_question(id, question)
        sketch.without_examples.append(id)

    def _template(self) -> bytes:
        if cells := self._document.cells:
            blank = [
                c if c.kind == "markdown" else c._replace(source=_blanked(c.source)) for c in cells
            ]
            return as_notebook(blank, self._source.read_bytes())
        if markers.solution_lines(self._text):
            return _blanked(self._text).encode()
        is_a_page = bool(self._document.prose)
        heading = "" if is_a_page else statements.retitled(_heading(self._text), self.introduction)
        return f"{heading}\n\n{templates.invitation()}\n".lstrip("\n").encode()


def _blanked(code: str) -> str:
    return markers.as_template(code) if markers.solution_lines(code) else templates.invitation()


def _words_of(document: TeacherDocument) -> str:
    """A script's statement: its prose, its docstring, or the comment that it opens with."""
    if document.prose:
        return document.prose
    heading = _heading(document.code)
    if docstring := ast.get_docstring(parse_or_empty(heading)):
        return docstring
    lines = (re.sub(r"^#+ ?", "", line).rstrip() for line in heading.split("\n"))
    return "\n".join(line for line in lines if line.strip("#=*-") or not line)


def _heading(code: str) -> str:
    """The docstring or the comments that open a script. A comment that touches the first statement
    is about that, and is left out unless it sets the task."""
    tree = parse_or_empty(code)
    if ast.get_docstring(tree):
        return ast.get_source_segment(code, tree.body[0]) or ""
    opening = itertools.takewhile(lambda line: line.strip()[:1] in "#", code.split("\n"))
    lines = [line for line in opening if not _IS_FOR_TOOLS.match(line)]
    blocks = re.split(r"\n\s*\n", "\n".join(lines).strip("\n"))
    if lines and lines[-1].strip() and not _SETS_A_TASK.search(unaccented(blocks[-1])):
        blocks.pop()
    return "\n\n".join(filter(templates.is_for_students, blocks))
