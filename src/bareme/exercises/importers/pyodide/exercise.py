"""From the sections of a file and its page to a sketch."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from bareme.course.names import module_for
from bareme.exercises.deriving.statement import order_of_result
from bareme.exercises.importers import statements, templates
from bareme.exercises.importers.neighbours import add_neighbours
from bareme.exercises.importers.parts import Parts, parsed, touched_by
from bareme.exercises.importers.pyodide import rules
from bareme.exercises.importers.pyodide.browser import AWAITED, TERMINAL_MESSAGE, Adapter
from bareme.exercises.importers.pyodide.environment import EnvSection
from bareme.exercises.importers.pyodide.page import Page, page_of
from bareme.exercises.importers.pyodide.sections import Sections
from bareme.exercises.importers.questions import ExampleQuestions
from bareme.exercises.importers.sketch import Rewritten, Sketch, Unusable, id_from
from bareme.model.definition import Definition
from bareme.source_text.examples.doctests import preamble
from bareme.source_text.examples.nodes import FunctionOrClass
from bareme.source_text.examples.steps import Step, is_import, script_of
from bareme.source_text.examples.testing import asserting_functions, asserts
from bareme.source_text.python_text import masked
from bareme.source_text.reachability import bound_names, by_name, global_names
from bareme.source_text.rewriting import tree_with_blanks
from bareme.source_text.salvage import salvage
from bareme.source_text.stubs import fingerprint, has_a_blank, is_set_aside
from bareme.source_text.syntax import parse, parse_or_empty
from bareme.support.i18n import _

_LOOKS_AT_THE_NAMESPACE = {"globals", "locals", "vars", "dir", "eval", "exec"}


def read(source: Path, rewritten: Rewritten) -> Sketch:
    page = page_of(source)
    sections = Sections(source, page.path)
    if not tree_with_blanks(sections.texts["corr"]).body:
        raise Unusable(_("it has no solution: its `corr` section is empty"))
    is_generic = source.stem.lower() in ("exo", "exercice")
    id = id_from(source.resolve().parent.name if is_generic else source.stem) or "exercise"
    exercise = _Exercise(id, sections.texts, page)
    sketch = exercise.sketch(rewritten)
    rules.add_rules(sketch, page)
    code = "\n".join(exercise.sections[name] for name in ("env", "corr", "tests"))
    add_neighbours(sketch, source, code, "")
    add_neighbours(sketch, page.path, "", page.prose)
    sketch.used |= sections.used
    return sketch


class _Exercise:
    """Makes the sketch. On the site, `env`, the student's code and the tests run in one namespace.
    Here `env` is a support module, which the template imports."""

    def __init__(self, id: str, sections: dict[str, str], page: Page) -> None:
        self.id, self.module, self.sections, self.page = id, module_for(id), dict(sections), page
        self.left_out: list[str] = []
        self.judges = asserting_functions(self._statements_of("env", "tests", "secrets"))
        self._adapt()
        self.code, _broken = salvage(sections["code"], "code")
        self.blanks = by_name(parse(self.code).body)
        self.environment = EnvSection(
            f"{self.module}_env",
            self.sections["env"],
            code=self.sections["code"] + self.sections["corr"],
            public=page.prose + self.sections["tests"],
            secrets=self.sections["secrets"],
        )
        self.parts = Parts(self._completed_solution())
        functions = [n for n, node in self.parts.definitions.items() if not self._is_given(node)]
        variables = self._variables_to_fill_in(are_all_there_is=not functions)
        self.answers = variables + functions
        self.parts = Parts(self.parts.text, variables)

    def _statements_of(self, *sections: str) -> list[ast.stmt]:
        return [node for name in sections for node in tree_with_blanks(self.sections[name]).body]

    def _adapt(self) -> None:
        """Makes the sections run without the site. Students may go on calling `terminal_message` if
        the exercise shows it to them."""
        sections, env = self.sections, rules.preloaded(self.page) + self.sections["env"]
        written = masked(sections["code"] + sections["corr"])
        sections["env"] = TERMINAL_MESSAGE + env if "terminal_message" in written else env
        own = by_name(self._statements_of("env", "code", "corr"))
        adapter = Adapter(own, self.judges)
        sections["env"] = adapter.adapted(sections["env"])
        needed = adapter.absent.intersection(re.findall(r"(?<![\w.])\w+", written)) - {"version"}
        message = _("The student's code may use `{name}`, which exists only on the site.")
        self.left_out += (message.format(name=name) for name in sorted(needed))
        sections["corr"] = adapter.adapted(sections["corr"])
        for name in ("tests", "secrets"):
            # An `await` outside a function parses, and compiles only once it is adapted.
            text = sections[name]
            parsable = text if parse_or_empty(text).body else self._as_python(text)
            sections[name] = self._as_python(adapter.adapted(parsable))
        if "awaited(" in sections["env"] + sections["corr"]:
            sections["env"] = AWAITED + sections["env"]
        message = _("This test needs the site, and is left out: {example}")
        self.left_out += (message.format(example=line) for line in adapter.lost)

    def _as_python(self, text: str) -> str:
        salvaged, broken = salvage(text, "tests")
        lines = text.split("\n")
        message = _("This example is not Python, and is left out: {example}")
        self.left_out += (message.format(example=lines[part.line - 1].strip()) for part in broken)
        return salvaged

    def sketch(self, rewritten: Rewritten) -> Sketch:
        file, prose = f"{self.module}.py", self.page.prose
        heading = f"# {self.page.title}" if self.page.title else prose
        title = statements.title_in(heading, self.id) if heading.startswith("#") else self.id
        sketch = Sketch(self.id, Definition(title, [file]), has_tests_of_a_tool=True)
        modules = {self.module: ast.Module(self.parts.module, [])}
        modules[self.environment.module] = ast.Module(self.environment.given, [])
        questions = ExampleQuestions(self.module, modules, self._steps(), self.answers)
        questions.rewrite(rewritten)
        is_in_any_order = len(self.answers) == 1 and order_of_result(prose) != "fixed"
        questions.add_to(sketch, {}, in_any_order=self.answers if is_in_any_order else ())
        self._add_code(sketch, file)
        sketch.grader[statements.STATEMENT] = self._statement(title, file, questions)
        self._tell_what_differs(sketch, questions)
        return sketch

    def _add_code(self, sketch: Sketch, file: str) -> None:
        environment = self.environment
        provided = [n for n in environment.names if n not in (*self.blanks, *self.answers)]
        header = f"from {environment.module} import {', '.join(provided)}\n\n" if provided else ""
        if environment.given:
            text = templates.excerpt(environment.text, environment.given)
            sketch.template[f"{environment.module}.py"] = text.encode()
        lacking = self._data_that_the_template_lacks()
        data = templates.excerpt(self.parts.text, lacking) + "\n" if lacking else ""
        sketch.template[file] = (header + data + self.sections["code"]).encode()
        reference = templates.excerpt(self.parts.text, self.parts.module)
        sketch.reference[file] = (header + reference).encode()
        given = [*provided, *self._given(lacking)]
        sketch.definition.given = [f"{self.module}.{name}" for name in dict.fromkeys(given)] or None

    def _tell_what_differs(self, sketch: Sketch, questions: ExampleQuestions) -> None:
        for sentence in self.left_out:
            sketch.leave_out(sentence)
        message = _(
            "Bareme cannot tell which answer this test is about, so it is left out: {example}"
        )
        for example in questions.idle:
            names = set().union(*(step.reads for step in example.steps))
            is_indirect = any(map(self.environment.is_used_by, example.steps))
            if is_indirect or names & _LOOKS_AT_THE_NAMESPACE:
                last_line = example.check.text.rpartition("\n")[2].strip()
                sketch.leave_out(message.format(example=last_line))
        post = self._statements_of("post")
        judges = self.judges | asserting_functions(post)
        parts = (part for node in post for part in ast.walk(node))
        if any(isinstance(part, ast.Raise) or asserts(part, judges) for part in parts):
            sketch.leave_out(_("The `post` section is left out."))
        elif post:
            sketch.guesses.append(_("The `post` section is left out."))
        if self.environment.given != self.environment.imports:
            message = _(
                "The site hides the `env` section, but students will get it, as {file}. Check "
                "that it gives no answer away."
            )
            sketch.warnings.append(message.format(file=f"{self.environment.module}.py"))
        message = _("These parts of the page are not in the statement: {names}.")
        sketch.tell(message, self.page.omitted)

    def _completed_solution(self) -> str:
        """The `corr` section, with the data and the finished code that only `code` has."""
        solution = self.sections["corr"]
        defined = by_name(parsed(solution).body)
        extras = [
            node
            for node in parse(self.code).body
            if (names := touched_by(node)) and names.isdisjoint(defined)
            if not asserts(node) and not has_a_blank(node)
        ]
        late = [
            n
            for n in extras
            if not isinstance(n, FunctionOrClass) and global_names(n) & defined.keys()
        ]
        early = [node for node in extras if node not in late]
        texts = templates.excerpt(self.code, early), solution, templates.excerpt(self.code, late)
        return "\n\n".join(texts)

    def _variables_to_fill_in(self, are_all_there_is: bool) -> list[str]:
        """The variables that the template leaves blank. With no function to write, all that
        differ."""
        names = []
        for node in self.parts.tree.body:
            if isinstance(node, FunctionOrClass) or is_import(node) or self._is_given(node):
                continue
            for name in sorted(touched_by(node)):
                is_assigned = re.search(rf"(?m)^{name} *=[^=]", self.sections["code"])
                is_blank = all(map(has_a_blank, self.blanks.get(name, [])))
                if are_all_there_is or (is_assigned and is_blank):
                    names.append(name)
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
        environment = self.environment
        steps = [*preamble(), Step(AWAITED), Step(f"import {environment.module}")]
        steps += script_of(environment.text, environment.imports)
        secret = templates.excerpt(environment.text, environment.secret)
        steps += script_of(environment.seen_from_a_test(secret))
        steps += [step for step in self.parts.script() if not step.is_check]
        tests = [*self._tests("tests"), *self._tests("secrets")]
        for rank, step in enumerate(tests):
            is_about_env = step.is_check and environment.module in step.reads and not step.test_name
            steps.append(environment.after(tests[:rank], step) if is_about_env else step)
        return steps

    def _tests(self, section: str) -> Iterator[Step]:
        """The steps of a section of tests.

        A call is a check also when the function that asserts is in another section. The secret
        tests may start with those of the template, which are no secret.
        """
        shown = {ast.dump(ast.Module([node], [])) for node in parse(self.code).body}
        text = self.environment.seen_from_a_test(self.sections[section])
        every_line = templates.all_lines(text)
        is_secret = False
        for step in script_of(text, None, every_line if section == "secrets" else ()):
            is_set_up = step.is_definition or isinstance(step.tree.body[0], ast.Assign)
            judges = not is_set_up and asserts(step.tree, self.judges)
            is_secret |= step.hidden and ast.dump(step.tree) not in shown
            yield replace(step, is_check=step.is_check or judges, hidden=is_secret)

    def _statement(self, title: str, file: str, questions: ExampleQuestions) -> bytes:
        """The page, then the definitions. They are the template's where those compile, since the
        solution's may say too much."""
        sections = []
        for name, examples in questions.examples.items():
            if name not in self.parts.definitions:
                continue
            node = self.blanks.get(name, [None])[-1]
            if not isinstance(node, FunctionOrClass) or is_set_aside(node):
                node = self.parts.definitions[name]
            sections.append(statements.section(node, "", examples))
        prose = self.page.prose
        if prose.startswith("#") and title in prose.partition("\n")[0]:
            prose = prose.partition("\n")[2]
        return statements.statement(title, file, f"# {title}\n{prose}", sections)
