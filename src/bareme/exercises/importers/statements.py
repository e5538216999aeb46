"""A statement in Markdown, from what a source says about its functions."""

import ast
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from bareme.exercises.importers.language import for_students
from bareme.exercises.importers.templates import comment_above
from bareme.source_text.examples.drawings import as_calls
from bareme.source_text.examples.selection import Example
from bareme.source_text.examples.solution import Definition
from bareme.source_text.syntax import Function
from bareme.support.i18n import _

STATEMENT = "statement.md"
_SESSION = re.compile(r"(?m)^[ \t]*>>>.*(?:\n.*\S.*)*")
_CORRECTION = r"(?:correction|corrig[ée]|solutions?)"
_MAX_EXAMPLES = 3


def title_in(prose: str, default: str) -> str:
    """A first line that is a heading, or short enough for one, without the word “correction”."""
    line = prose.strip().partition("\n")[0].strip("#*_ .")
    line = re.sub(
        rf"(?i)^{_CORRECTION}\b[\s:–—-]*(?:(?:du|des|de|of|to)\s+(?:l[’']|la\s+)?)?", "", line
    )
    line = re.sub(rf"(?i)[\s:(–—-]+{_CORRECTION}\)?$", "", line)
    is_title = 2 < len(line) <= 60 and line[0].isalnum() and not line.endswith((":", ","))
    return line if is_title else default


def retitled(text: str, prose: str) -> str:
    """The text holds the prose, whose first line may be “Correction of lab 3”."""
    heading = prose.strip().partition("\n")[0].strip("#*_ .")
    return text.replace(heading, title_in(heading, heading), 1)


def statement(title: str, file: str, introduction: str, sections: Sequence[str]) -> bytes:
    first_line = introduction.strip().partition("\n")[0]
    if title == title_in(introduction, "") or (first_line.startswith("#") and title in first_line):
        introduction = introduction.strip().partition("\n")[2]
    with for_students():
        instruction = _("Write your code in `{file}`.").format(file=file)
    parts = [f"# {title}", as_markdown(introduction), instruction, *sections]
    return ("\n\n".join(filter(None, map(str.strip, parts))) + "\n").encode()


def section(node: Definition, text: str, examples: Sequence[Example]) -> str:
    """What is asked of one function or class. `text` is the file that holds it."""
    return "\n\n".join(filter(None, _paragraphs(node, text, examples, "##")))


def as_markdown(docstring: str) -> str:
    """Fences the `>>>` examples, which Markdown would take for quotations."""
    if "```" in docstring:
        return docstring
    text = _SESSION.sub(lambda found: f"\n{fenced(found[0], 'pycon')}", docstring)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _paragraphs(
    node: Definition, text: str, examples: Sequence[Example], level: str
) -> Iterator[str]:
    signature = f"({ast.unparse(node.args)})" if isinstance(node, Function) else ""
    yield f"{level} `{node.name}{signature}`"
    yield "\n".join(filter(None, (line.strip(" \t#=-") for line in comment_above(node, text))))
    yield as_markdown(ast.get_docstring(node) or "")
    for member in node.body if isinstance(node, ast.ClassDef) else []:
        if isinstance(member, Function):
            yield from _paragraphs(member, text, [], level + "#")
    shown = [e for e in examples if not (e.check.hidden or e.check.owner or e.check.test_name)]
    shown = [example for example in shown if not example.check.is_trial]
    if lines := [as_calls(step.text) for e in shown[:_MAX_EXAMPLES] for step in e.steps]:
        are_alone = not any(example.set_up for example in shown[:_MAX_EXAMPLES])
        yield fenced("\n".join(lines if are_alone else lines[: len(shown[0].steps)]), "python")


def fenced(code: str, language: str) -> str:
    return f"```{language}\n{textwrap.dedent(code)}\n```"


def with_examples(statement: str, examples: Mapping[str, Sequence[str]]) -> bytes:
    """Each function's go at the end of its section, or else of the statement."""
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
