"""A student's files, read and made ready for their process. None of the code runs here."""

import ast
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from msgspec.structs import replace

from bareme.grading.sandbox.session import Payload
from bareme.model.exercise import Exercise, Files
from bareme.model.recording import GivenName
from bareme.model.report import Location
from bareme.model.submission import SourceFile, Work
from bareme.protocol.messages import SourceLine, SourceModule
from bareme.source_text.beginning import text_until
from bareme.source_text.broken import Broken, whole_file
from bareme.source_text.cell_order import exported_cells
from bareme.source_text.given import restore
from bareme.source_text.newer_syntax import Newer, newer_syntax
from bareme.source_text.salvage import salvage
from bareme.source_text.syntax import definition_in, parse, room_to_recurse
from bareme.support.decoding import decode


class Module:
    """One Python file, parsed.

    `repaired`, and its `tree`, are what remains once the `broken` parts are set aside. What runs
    also has the `given` names that were `restored`.
    """

    def __init__(
        self, name: str, text: str, may_salvage: bool, given: Sequence[GivenName] = ()
    ) -> None:
        self.name, self.text = name, text
        self.repaired, self.broken = text, list[Broken]()
        if error := whole_file(text):
            self.repaired, parts = salvage(text, name) if may_salvage else ("", [])
            self.broken = parts or [error]
        with room_to_recurse():
            self.tree = parse(self.repaired)
            insertions, self.restored = restore(self.tree, given if self.repaired else ())
        broken_line = self.broken[0].line if self.broken else 0
        self.source = SourceModule(
            name, text, may_salvage, self.repaired, broken_line, tuple(insertions)
        )

    @cached_property
    def newer_syntax(self) -> list[Newer]:
        has_syntax_error = any(not part.limit for part in self.broken)
        return newer_syntax(self.text) if has_syntax_error else []

    def find(self, dotted: str) -> ast.stmt | None:
        return definition_in(self.tree, dotted)


@lru_cache(maxsize=64)
def teachers_module(name: str, content: bytes) -> Module:
    return Module(name, decode(content), may_salvage=False)


def cells_in(file: SourceFile) -> tuple[int, ...]:
    """The first line of each cell. A script that shows none is one cell."""
    return tuple(first for first, _number in file.cells) or (1, *exported_cells(file.text))


class Program:
    """A student's work on one exercise, once read.

    `files` holds, by path, all that they handed in. Those that have `cell_starts` run as in
    Jupyter: by default, the ones that stand for a notebook of the exercise.
    """

    def __init__(
        self,
        exercise: Exercise,
        work: Work,
        given: Sequence[GivenName] = (),
        cell_starts: Mapping[str, tuple[int, ...]] | None = None,
    ) -> None:
        self.exercise, self.work = exercise, work
        may_salvage = exercise.definition.salvage
        self.modules = {
            name: Module(name, file.text, may_salvage, [g for g in given if g.file == name])
            for name, file in work.files.items()
            if name.endswith(".py") and name not in exercise.support
        }
        notebooks = exercise.notebooks.keys() & self.modules.keys()
        self.cell_starts = cell_starts or {name: cells_in(work.files[name]) for name in notebooks}
        texts = {name: file.text.encode(errors="replace") for name, file in work.files.items()}
        self.files: Files = dict(work.data or {}) | texts
        self._given = given
        self._beginnings: dict[str, Program] = {}

    def for_question(self, id: str) -> "Program":
        """What the question's checks run on: with `until`, a notebook as it was at that line."""
        question = self.exercise.questions.get(id)
        if not question or not question.until:
            return self
        if id not in self._beginnings:
            texts = {
                name: text_until(module.text, question.until, self.cell_starts.get(name, ()))
                for name, module in self.modules.items()
            }
            self._beginnings[id] = self.with_texts(texts)
        return self._beginnings[id]

    def with_texts(self, texts: Mapping[str, str]) -> "Program":
        """The program with some lines of these files left out. No other line may have moved."""
        files = self.work.files
        changed = {name: replace(files[name], text=text) for name, text in texts.items()}
        work = replace(self.work, files=files | changed)
        return Program(self.exercise, work, self._given, self.cell_starts)

    def with_cells(self, cell_starts: Mapping[str, tuple[int, ...]]) -> "Program":
        return Program(self.exercise, self.work, self._given, {**self.cell_starts, **cell_starts})

    @cached_property
    def sources(self) -> tuple[SourceModule, ...]:
        definition = self.exercise.definition
        return tuple(
            module.source._replace(
                cell_starts=self.cell_starts.get(name, ()),
                seed=definition.seed,
                seed_variable=definition.seed_variable,
            )
            for name, module in self.modules.items()
        )

    @property
    def payload(self) -> Payload:
        """What a process gets if it imports the code by name. Only the data is on disk."""
        exercise = self.exercise
        support = [
            teachers_module(name, content).source
            for name, content in exercise.support.items()
            if name.endswith(".py")
        ]
        data = {
            name: content
            for name, content in (self.files | exercise.support).items()
            if not name.endswith(".py") and name not in exercise.written
        }
        return Payload((*self.sources, *support), data)

    def find(self, path: str) -> ast.stmt | None:
        """The definition of `module.function` or `module.Class.method`."""
        file, dotted = self.exercise.split_defined(path)
        return self.modules[file].find(dotted) if file in self.modules else None

    def locate(self, line: SourceLine | None) -> Location | None:
        if line is None or line[0] not in self.work.files:
            return None
        return self.work.files[line[0]].locate(line[1])
