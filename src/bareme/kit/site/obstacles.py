"""What an exercise uses that a browser lacks, read from its source to warn the teacher."""

import ast
from collections.abc import Iterator

from bareme.kit.site.browser.unsupported import ABSENT_MODULES, STARTERS
from bareme.model.exercise import Exercise, Files
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode


def obstacles(exercise: Exercise, public_grader: Files, absent: list[str]) -> dict[str, list[str]]:
    """What the public tests and the reference use that the browser lacks, with the files that
    use it. `absent` are the libraries with no wheel."""
    solution = {name: exercise.reference.get(name, b"") for name in exercise.definition.files}
    folders = {f"graders/{exercise.id}": public_grader, f"reference/{exercise.id}": solution}
    found: dict[str, list[str]] = {name: [] for name in absent}
    for folder, files in folders.items():
        for file, names in _uses(files):
            lacking = {name.partition(".")[0] for name in names} & {*absent, *ABSENT_MODULES}
            for name in sorted(lacking | (names & STARTERS)):
                found.setdefault(name, []).append(f"{folder}/{file}")
    return found


def _uses(folder: Files) -> Iterator[tuple[str, set[str]]]:
    """For each Python file, the modules that it imports and their attributes that it names."""
    for file, data in folder.items():
        if file.endswith(".py"):
            yield file, _names_used(parse_or_empty(decode(data)))


def _names_used(tree: ast.Module) -> set[str]:
    modules, attributes = set[str](), set[tuple[str, str]]()
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                modules |= {alias.name for alias in aliases}
            case ast.ImportFrom(str(module), aliases, level=0):
                modules.add(module)
                attributes |= {(module, alias.name) for alias in aliases}
            case ast.Attribute(ast.Name(owner), name):
                attributes.add((owner, name))
    return modules | {f"{owner}.{name}" for owner, name in attributes if owner in modules}
