"""What an exercise uses that a browser lacks, read from its source to warn the teacher."""

from bareme.kit.site.browser.unsupported import ABSENT_MODULES, STARTERS
from bareme.model.exercise import Exercise, Files
from bareme.source_text.imports import library_names_in
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode


def obstacles(exercise: Exercise, public_grader: Files, absent: list[str]) -> dict[str, list[str]]:
    """What the public tests and the reference use that the browser lacks, with the files that
    use it. `absent` are the libraries with no wheel."""
    solution = {name: exercise.reference.get(name, b"") for name in exercise.definition.files}
    folders = {f"graders/{exercise.id}": public_grader, f"reference/{exercise.id}": solution}
    found: dict[str, list[str]] = {name: [] for name in absent}
    for folder, files in folders.items():
        for file in filter(lambda name: name.endswith(".py"), files):
            names = library_names_in(parse_or_empty(decode(files[file])))
            for name in sorted(names & {*absent, *ABSENT_MODULES, *STARTERS}):
                found.setdefault(name, []).append(f"{folder}/{file}")
    return found
