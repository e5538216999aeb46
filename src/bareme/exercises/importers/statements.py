"""A statement in Markdown, from what a source says about its functions."""

import ast
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from bareme.exercises.importers.language import for_students
from bareme.exercises.importers.templates import comment_above
from bareme.source_text.examples.drawings import as_calls
from bareme.source_text.examples.nodes import FunctionOrClass, methods_of
from bareme.source_text.examples.selection import Example
from bareme.source_text.examples.steps import Step
from bareme.source_text.syntax import Function
from bareme.support.i18n import _

STATEMENT = "statement.md"
_SESSION = re.compile(r"(?m)^[ \t]*>>>.*(?:\n.*\S.*)*")
_CORRECTION = r"(?:correction|corrig[ée]|solutions?)"
_MAX_EXAMPLES = 3


def _first_line(prose: str) -> str:
    return prose.strip().partition("\n")[0].strip("#*_ .")


def title_in(prose: str, default: str) -> str:
    """A first line that is a heading, or short enough for one, without the word “correction”."""
    line = _first_line(prose)
    line = re.sub(
        rf"(?i)^{_CORRECTION}\b[\s:–—-]*(?:(?:du|des|de|of|to)\s+(?:l[’']|la\s+)?)?", "", line
    )
    line = re.sub(rf"(?i)[\s:(–—-]+{_CORRECTION}\)?$", "", line)
    is_title = 2 < len(line) <= 60 and line[0].isalnum() and not line.endswith((":", ","))
    return line if is_title else default


def retitled(text: str, prose: str) -> str:
    """The text without the word “correction” in the title of the prose that it holds."""
    heading = _first_line(prose)
    return text.replace(heading, title_in(heading, heading), 1)


def statement(title: str, file: str, introduction: str, sections: Sequence[str]) -> bytes:
    first_line = introduction.strip().partition("\n")[0]
    if title == title_in(introduction, "") or (first_line.startswith("#") and title in first_line):
        introduction = introduction.strip().partition("\n")[2]
    with for_students():
        instruction = _("Write your code in `{file}`.").format(file=file)
    parts = [f"# {title}", _as_markdown(introduction), instruction, *sections]
    return ("\n\n".join(filter(None, map(str.strip, parts))) + "\n").encode()


def section(node: FunctionOrClass, text: str, examples: Sequence[Example]) -> str:
    """What is asked of one function or class. `text` is the file that holds it."""
    return "\n\n".join(filter(None, _paragraphs(node, text, examples, "##")))


def _as_markdown(docstring: str) -> str:
    """Fences the `>>>` examples, which Markdown would take for quotations."""
    if "```" in docstring:
        return docstring
    text = _SESSION.sub(lambda found: f"\n{fenced(found[0], 'pycon')}", docstring)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _paragraphs(
    node: FunctionOrClass, text: str, examples: Sequence[Example], level: str
) -> Iterator[str]:
    signature = f"({ast.unparse(node.args)})" if isinstance(node, Function) else ""
    yield f"{level} `{node.name}{signature}`"
    yield "\n".join(filter(None, (line.strip(" \t#=-") for line in comment_above(node, text))))
    yield _as_markdown(ast.get_docstring(node) or "")
    for method in methods_of(node):
        yield from _paragraphs(method, text, [], level + "#")
    shown = [example for example in examples if _is_worth_showing(example.check)][:_MAX_EXAMPLES]
    if any(example.set_up for example in shown):
        shown = shown[:1]
    if shown:
        yield fenced("\n".join(as_calls(step.text) for e in shown for step in e.steps), "python")


def _is_worth_showing(check: Step) -> bool:
    """Whether the statement gains from it. A docstring's is shown already, and a trial has no
    value."""
    return not (check.hidden or check.owner or check.test_name or check.is_trial)


def fenced(code: str, language: str) -> str:
    return f"```{language}\n{textwrap.dedent(code)}\n```"


def with_examples(statement: str, examples: Mapping[str, Sequence[str]]) -> bytes:
    """The statement with each function's examples at the end of its section, or else at the end."""
    for name, sessions in examples.items():
        is_a_program = name.endswith(".py")
        blocks = [fenced(session, "text") for session in sessions]
        block = "\n\n".join(blocks) if is_a_program else fenced("\n".join(sessions), "pycon")
        heading = rf"(?m)^#+ `{re.escape(name.rpartition('.')[2])}\(.*\n"
        section = re.search(rf"{heading}(?:(?!#+ ).*\n)*", statement)
        if section is None:
            with for_students():
                block = _("Examples of `{name}`:").format(name=name) + f"\n\n{block}"
        end = section.end() if section else len(statement)
        statement = f"{statement[:end].rstrip()}\n\n{block}\n\n{statement[end:]}".rstrip() + "\n"
    return statement.encode()
