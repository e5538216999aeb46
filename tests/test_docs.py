"""The manual's links lead somewhere, and it names all that users can type."""

import re
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec
import pytest
from courses import ROOT
from markdown_it import MarkdownIt

from bareme.cli import main
from bareme.model.definition import Definition

README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
MARKDOWN = MarkdownIt().enable("table")
MARKDOWN.normalizeLink = str  # keeps the accents of French anchors
TOKENS = {page: MARKDOWN.parse(text) for page, text in TEXTS.items()}


def links(page: Path) -> Iterator[tuple[Path, str]]:
    """The file and the anchor of each relative link and picture."""
    for block in TOKENS[page]:
        for token in block.children or []:
            address = str(token.attrs.get("href") or token.attrs.get("src") or "")
            if address and "://" not in address:
                path, _, anchor = address.partition("#")
                yield (page.parent / (path or page.name)).resolve(), anchor


def anchors(page: Path) -> list[str]:
    """The anchors that GitHub gives to the headings."""
    tokens = TOKENS[page]
    titles = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def options(command: click.Command) -> set[str]:
    return {name for option in command.params for name in option.opts if name.startswith("--")}


def options_in(text: str) -> set[str]:
    return set(re.findall(r"--[a-z-]+", text))


def test_every_link_leads_to_a_file_and_a_heading() -> None:
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_can_be_reached_from_the_readme() -> None:
    reached, waiting = set(), {README}
    while waiting:
        reached |= waiting
        linked = {target for page in waiting for target, _anchor in links(page)}
        waiting = linked.intersection(PAGES) - reached
    assert reached == set(PAGES)


def test_the_pages_of_teachers_and_students_have_french_twins_with_as_many_sections() -> None:
    for page in [*DOCS.glob("teachers/*.md"), *DOCS.glob("students/*.md")]:
        twin = DOCS / "fr" / page.relative_to(DOCS)
        assert twin in PAGES
        assert len(anchors(twin)) == len(anchors(page)), twin


@pytest.mark.parametrize("page", ["reference/commands.md", "fr/reference/commands.md"])
def test_every_option_is_documented_under_its_command(page: str) -> None:
    introduction, *sections = TEXTS[DOCS / page].split("\n## ")
    assert options(main) <= options_in(introduction)
    context = click.Context(main)
    for name in main.list_commands(context):
        command = main.get_command(context, name)
        section = next((text for text in sections if f"`bareme {name}" in text), None)
        assert command and section, name
        assert options(command) <= options_in(introduction + section), name


def test_every_key_of_exercise_toml_is_documented() -> None:
    tables = msgspec.json.schema(Definition)["$defs"].values()
    keys = {key for table in tables for key in table["properties"]}
    quoted = re.findall(r"`([^`\n]+)`", TEXTS[DOCS / "reference/exercise-toml.md"])
    assert keys <= set(re.findall(r"\w+", " ".join(quoted)))


def test_the_readme_shows_the_example_as_it_is() -> None:
    assert (ROOT / "examples/maximum.py").read_text(encoding="utf-8") in TEXTS[README]
