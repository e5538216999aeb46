"""What the teacher gave, which is no evidence of copying.

Traits recognise it through any disguise, but they change with the code around them. Tokens
recognise it wherever it was put, and in pieces that do not compile. Both are used.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from bareme.classwork.review.punctuation import split_comment
from bareme.classwork.review.similar.given_lines import GivenLines, is_code, without_margin
from bareme.classwork.review.similar.teachers_texts import teachers_texts
from bareme.classwork.review.similar.traits import (
    MOST_CHARACTERS,
    Trait,
    given_names,
    phrases,
    traits_of,
)
from bareme.model.exercise import Exercise, Files
from bareme.support.decoding import decode
from bareme.support.text import margin_of

_DEFINITION = re.compile(r"def \w+ ?\(.*:\s*(#.*)?$")
_LONGEST_FUNCTION = 200  # lines


class GivenCode:
    """Recognises the teacher's code and words in a student's work."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self.names = given_names(exercise)
        texts = list(teachers_texts(exercise))
        starter = exercise.template_work.files
        code = (file.text for name, file in starter.items() if name.endswith(".py"))
        self._lines = GivenLines(code, texts)
        self._keys = self.keys_in(exercise.template)
        for text in texts:
            self._keys.update(trait.key for trait in self._traits_in(text))

    def keys_in(self, folder: Files) -> set[int]:
        kept = (".py", ".md", *self._exercise.definition.files)
        texts = {name: decode(data) for name, data in folder.items() if name.endswith(kept)}
        return {trait.key for trait in traits_of(texts, self.names)}

    def own_traits(self, traits: list[Trait], texts: Mapping[str, str]) -> list[Trait]:
        """Keeps the traits of a student's files (`texts`) that do not come from the teacher."""
        files = {trait.file for trait in traits if trait.source}
        own = {file: self._lines.own_lines(texts[file][:MOST_CHARACTERS]) for file in files}
        return [
            trait
            for trait in traits
            if trait.key not in self._keys
            and not (trait.source and own[trait.file].isdisjoint(trait.source))
        ]

    def _traits_in(self, text: str) -> Iterator[Trait]:
        lines = text.split("\n")
        # Once the code is uncommented, the remarks at the ends of its lines follow one another.
        remarks = [split_comment(without_margin(line))[1] for line in lines]
        for version in (lines, remarks):
            yield from phrases("comment", "", dict(enumerate(version)))
        for function in _quoted_functions(lines):
            yield from traits_of({"given.py": function}, self.names)


def _quoted_functions(lines: list[str]) -> Iterator[str]:
    """Finds each function in a text, as it would be once uncommented and rid of prose."""
    uncommented = [_uncommented(line) for line in lines]
    for index, line in enumerate(uncommented):
        if _DEFINITION.match(line.lstrip()):
            yield _function(uncommented[index : index + _LONGEST_FUNCTION])


def _uncommented(line: str) -> str:
    """Turns what stands before quoted code into indentation. A `#` takes no room, nor does a space
    after it that would leave the code off a multiple of four."""
    code = without_margin(line)
    margin = re.sub("#++ ?(?=( {4})*$)|#", "", line[: len(line) - len(code)].expandtabs(4))
    return " " * len(margin) + code


def _function(lines: list[str]) -> str:
    header, following = lines[0], filter(is_code, lines[1:])
    depth = len(margin_of(header))
    body = takewhile(lambda line: len(margin_of(line)) > depth, following)
    return "\n".join(line[depth:] for line in (header, *body))
