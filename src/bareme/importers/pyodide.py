"""An exercise of pyodide-mkdocs-theme (CodEx): one file, cut into named sections."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from bareme.course.names import module_for
from bareme.deriving.statement import order_of_result
from bareme.importers import statements, templates
from bareme.importers.neighbours import add_neighbours
from bareme.importers.parts import Parts, parsed, touched_by
from bareme.importers.questions import Questions
from bareme.importers.sketch import Rewritten, Sketch, Unusable, id_from
from bareme.model.definition import Definition
from bareme.source.examples.doctests import preamble
from bareme.source.examples.solution import Definition as Code
from bareme.source.examples.steps import Step, is_import, script_of
from bareme.source.examples.testing import asserts
from bareme.source.reachability import bound_names, by_name, global_names
from bareme.source.salvage import salvage
from bareme.source.stubs import fingerprint
from bareme.source.syntax import parse
from bareme.support.i18n import _
from bareme.support.text import decode

SECTION = re.compile(r"(?m)^#[# ]*-+ *(?:PYODIDE|PMT) *: *(\w+) *-+ *#.*$")
_AFTER_ENV = ("code", "corr", "tests", "secrets")
_EDITOR = re.compile(r"""\{\{\s*IDEv?\(\s*['"]([^'"]+)['"].*?\}\}""", re.DOTALL)
_SITE_MARKUP = re.compile(r"\A---\n.*?\n---\n|\{\{.*?\}\}|</?div[^>]*>|^---$", re.S | re.M)


def read(source: Path, rewritten: Rewritten) -> Sketch:
    sections = _sections(decode(source.read_bytes())[0])
    if not parsed(sections["corr"]).body:
        raise Unusable(_("it has no solution: its `corr` section is empty"))
    is_generic = source.stem.lower() in ("exo", "exercice")
    id = id_from(source.resolve().parent.name if is_generic else source.stem) or "exercise"
    page, prose = _page_of(source)
    sketch = _Exercise(id, sections).sketch(prose, rewritten)
    add_neighbours(sketch, source, "\n".join(sections[s] for s in ("env", "corr", "tests")), "")
    add_neighbours(sketch, page, "", prose)
    return sketch


def _sections(text: str) -> dict[str, str]:
    sections: dict[str, str] = defaultdict(str)
    pieces = SECTION.split(text)
    for name, content in zip(pieces[1::2], pieces[2::2], strict=True):
        sections[name] += content.strip("\n") + "\n"
    return sections


def _page_of(source: Path) -> tuple[Path, str]:
    """The site's page that shows this exercise, and its text down to the exercise's editor."""
    source = source.resolve()
    for page in (page for folder in source.parents[:2] for page in sorted(folder.glob("*.md"))):
        pieces = _EDITOR.split(decode(page.read_bytes())[0])
        for before, script in zip(pieces[::2], pieces[1::2], strict=False):
            if Path(script).name.removesuffix(".py") == source.stem:
                title = re.search(r"(?m)^title *: *(.+)", before)
                heading = "# " + title[1].strip("\"' ") + "\n\n" if title else ""
                return page, re.sub(r"\n{3,}", "\n\n", heading + _SITE_MARKUP.sub("", before))
    return source, ""


class _Exercise:
    """On the site, `env`, the student's code and the tests run in one namespace. Here `env` is a
    support module, which the template imports."""

    def __init__(self, id: str, sections: dict[str, str]) -> None:
        self.id, self.module, self.sections = id, module_for(id), sections
        self.warnings: list[str] = []
        self.code, _broken = salvage(sections["code"], "code")
        self.blanks = by_name(parse(self.code).body)
        self.environment, self.secret_environment = self._split_environment()
        self.parts = Parts(self._completed_solution())
        functions = [n for n, node in self.parts.definitions.items() if not self._is_given(node)]
        variables = self._variables_to_fill_in(are_all_there_is=not functions)
        self.answers = variables + functions
        self.parts = Parts(self.parts.text, variables)

    def sketch(self, prose: str, rewritten: Rewritten) -> Sketch:
        file, environment = f"{self.module}.py", f"{self.module}_env"
        is_titled = prose.lstrip().startswith("#")
        title = statements.title_in(prose, self.id) if is_titled else self.id
        sketch = Sketch(self.id, Definition(title, [file]), warnings=self.warnings)
        modules = {self.module: ast.Module(self.parts.module, [])}
        modules[environment] = ast.Module(self.environment, [])
        questions = Questions(self.module, modules, self._steps(), self.answers)
        questions.rewrite(rewritten)
        free = [name for name in self.answers if order_of_result(prose) != "fixed"]
        questions.add_to(sketch, {}, in_any_order=free if len(free) == 1 else ())

        provided = sorted({name for node in self.environment for name in bound_names(node)} - {"*"})
        provided = [name for name in provided if name not in (*self.blanks, *self.answers)]
        header = f"from {environment} import {', '.join(provided)}\n\n" if provided else ""
        if self.environment:
            text = templates.excerpt(self.sections["env"], self.environment)
            sketch.template[f"{environment}.py"] = text.encode()
        lacking = self._data_that_the_template_lacks()
        data = templates.excerpt(self.parts.text, lacking) + "\n" if lacking else ""
        sketch.template[file] = (header + data + self.sections["code"]).encode()
        reference = templates.excerpt(self.parts.text, self.parts.module)
        sketch.reference[file] = (header + reference).encode()
        given = [*provided, *self._given(lacking)]
        sketch.definition.given = [f"{self.module}.{name}" for name in dict.fromkeys(given)] or None
        sketch.grader[statements.STATEMENT] = self._statement(title, file, prose, questions)
        if parsed(self.sections["post"]).body:
            sketch.guesses.append(_("The `post` section is left out."))
        return sketch

    def _split_environment(self) -> tuple[list[ast.stmt], list[ast.stmt]]:
        """What students get, and what only the secret tests use."""
        body = parsed(self.sections["env"]).body
        words = {name: set(re.findall(r"\w+", self.sections[name])) for name in _AFTER_ENV}
        hidden = words.pop("secrets").difference(*words.values())
        secret = [node for node in body if touched_by(node) and touched_by(node) <= hidden]
        needed = set().union(*(global_names(node) for node in body if node not in secret))
        secret = [node for node in secret if needed.isdisjoint(touched_by(node))]
        return [node for node in body if node not in secret], secret

    def _completed_solution(self) -> str:
        """`corr`, with the data and the finished code that only `code` has."""
        solution = self.sections["corr"]
        defined = by_name(parsed(solution).body)
        extras = [
            node
            for node in parse(self.code).body
            if (names := touched_by(node)) and names.isdisjoint(defined)
            if not asserts(node) and not _is_unfinished(node)
        ]
        late = [n for n in extras if not isinstance(n, Code) and global_names(n) & defined.keys()]
        early = [node for node in extras if node not in late]
        texts = templates.excerpt(self.code, early), solution, templates.excerpt(self.code, late)
        return "\n\n".join(texts)

    def _variables_to_fill_in(self, are_all_there_is: bool) -> list[str]:
        """Those that the template leaves blank. With no function to write, all that differ."""
        names = []
        for node in self.parts.tree.body:
            if isinstance(node, Code) or is_import(node) or self._is_given(node):
                continue
            for name in sorted(touched_by(node)):
                is_assigned = re.search(rf"(?m)^{name} *=[^=]", self.sections["code"])
                is_blank = all(map(_is_unfinished, self.blanks.get(name, [])))
                names += [name] if are_all_there_is or (is_assigned and is_blank) else []
        return list(dict.fromkeys(names))

    def _is_given(self, node: ast.stmt) -> bool:
        twins = [twin for name in bound_names(node) for twin in self.blanks.get(name, [])]
        return fingerprint(node) in map(fingerprint, twins)

    def _data_that_the_template_lacks(self) -> list[ast.stmt]:
        """What the statement gave, and the template uses without defining it."""
        code = self.sections["code"]
        return [
            node
            for node in self.parts.state
            if isinstance(node, ast.Assign) and templates.is_data(node.value)
            if touched_by(node).isdisjoint(self.answers)
            if all(
                re.search(rf"\b{name}\b", code) and not re.search(rf"\b{name} *=[^=]", code)
                for name in touched_by(node)
            )
        ]

    def _given(self, added: list[ast.stmt]) -> Iterable[str]:
        for node in self.parts.state:
            is_given = isinstance(node, ast.Assign) and (node in added or self._is_given(node))
            if is_given and global_names(node).isdisjoint(self.answers):
                yield from sorted(touched_by(node))
        yield from (n for n in self.parts.definitions if n not in self.answers)

    def _steps(self) -> list[Step]:
        imports = [node for node in self.environment if is_import(node)]
        steps = [*preamble(), *script_of(self.sections["env"], imports + self.secret_environment)]
        steps += [step for step in self.parts.script() if not step.is_check]
        for name in ("tests", "secrets"):
            text, broken = salvage(self.sections[name], name)
            for part in broken:
                line = self.sections[name].split("\n")[part.line - 1].strip()
                message = _("This example is not Python, and is left out: {example}")
                if (warning := message.format(example=line)) not in self.warnings:
                    self.warnings.append(warning)
            every_line = range(text.count("\n") + 2)
            steps += script_of(text, None, every_line if name == "secrets" else ())
        return steps

    def _statement(self, title: str, file: str, prose: str, questions: Questions) -> bytes:
        """From the template's definitions where they compile: the solution's may say too much."""
        sections = []
        for name, examples in questions.examples.items():
            if name not in self.parts.definitions:
                continue
            node = self.blanks.get(name, [None])[-1]
            if not isinstance(node, Code) or _is_set_aside(node):
                node = self.parts.definitions[name]
            sections.append(statements.section(node, "", examples))
        return statements.statement(title, file, prose, sections)


def _is_set_aside(node: ast.stmt) -> bool:
    return "__set_aside__" in global_names(node)


def _is_unfinished(node: ast.stmt) -> bool:
    dots = any(getattr(part, "value", None) is Ellipsis for part in ast.walk(node))
    return dots or _is_set_aside(node)
