"""The student's own data files, known by the strings in their code."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from bareme.classwork.intake import limits
from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.inventory import Inventory
from bareme.classwork.intake.modules import project_folder
from bareme.classwork.intake.names import is_clutter, is_inner_path, listed, shown, split_format
from bareme.classwork.intake.nodes import Node
from bareme.classwork.intake.slots import Slot
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.source_text import python_text
from bareme.support.decoding import encoding_of
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable, too_large, too_many_files

_FOR_WRITING = re.compile(r"""\s*,\s*(mode\s*=\s*)?["'][wx][bt+]*["']""")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sdi]|\*+")
_DECODING_NAME = re.compile(r"\b(encoding|read_bytes)\b")
_DECODING_STRING = re.compile(r"""["'](rb|cp1252|windows.1252|latin.?1|iso.?8859.15?)["']""", re.I)
_LONGEST_PATH = 260
_MOST_PATTERNS = 50


@dataclass
class DataFiles:
    """The data that goes with one exercise's work, by its path in the working folder.

    `accounted_for` are the paths, in the submission, of the files that are data and cannot also be
    a lost answer.
    """

    by_path: dict[str, bytes] = field(default_factory=dict)
    accounted_for: set[str] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)


def own_data(answers: dict[Slot, Document], code: list[Document], found: Inventory) -> DataFiles:
    """The files that `code`, the graded Python of one exercise, names or plausibly reads."""
    home = next(((slot, d) for slot, d in answers.items() if d.kind == "code"), None)
    written = {d.path: d for d in found.documents if d.written_by}
    taken = {document.path for document in (*answers.values(), *code)}
    paths = [p for p in (*found.files, *written) if p not in taken and _may_be_data(p)]
    if not (home and paths):
        return DataFiles()
    search = _Search(*home, "\n".join(document.text for document in code), found.files, written)
    # Of two files with one name, the one nearer to the answer takes the place.
    for path in sorted(paths, key=lambda path: (search.relative(path) is None, path.count("/"))):
        search.consider(path)
    return search.finish()


class _Search:
    def __init__(
        self,
        slot: Slot,
        answer: Document,
        code: str,
        files: dict[str, Node],
        written: dict[str, Document],
    ) -> None:
        self.slot, self.answer, self.files, self.written = slot, answer, files, written
        self.data = DataFiles()
        self.given: list[str] = []
        self.refused: dict[str, list[str]] = {}
        self.strings_by_file_name: dict[str, list[str]] = {}
        self.words: set[str] = set()  # the strings, and the folders in them
        for text in dict.fromkeys(_strings_read(code)):
            self.strings_by_file_name.setdefault(_file_name(text), []).append(text)
            self.words.update(filter(None, text.casefold().split("/")))
        # Strings such as `*.csv` and `level{n}.txt`, for `fnmatch`.
        filled = (_PLACEHOLDER.sub("*", name) for name in self.strings_by_file_name)
        self.patterns = [text for text in filled if re.search(r"\*.*\.\w+$", text)][:_MOST_PATTERNS]
        self.decodes_its_data = bool(
            _DECODING_NAME.search(python_text.masked(code)) or _DECODING_STRING.search(code)
        )

    def relative(self, path: str) -> str | None:
        """Where the file lies in the working folder, if it is inside the student's project."""
        project = project_folder(self.slot, self.answer)
        prefix = f"{project}/" if project else ""
        return path.removeprefix(prefix) if path.startswith(prefix) else None

    def consider(self, path: str) -> None:
        name, relative = posixpath.basename(path), self.relative(path)
        naming = self.strings_by_file_name.get(name.casefold(), [])
        if not (naming or (relative and self._is_plausibly_read(relative))):
            return
        if naming or split_format(name)[1] is None:
            self.data.accounted_for.add(path)
        try:
            if not self.slot.is_left_to_the_tests(name):
                self._take(path, self._places(path, naming))
        except Unreadable as cause:
            self.refused.setdefault(str(cause), []).append(path)
        if foreign := [text for text in naming if re.search(r"\\|^(/|~|\.\./|\w:)", text)]:
            message = _(
                "The code opens {file} as “{path}”, which may not exist where it is graded."
            )
            message = message.format(file=shown(path), path=shown(foreign[0]))
            self.data.notes.append(NoteKind.DATA_PATH.note(message))

    def _is_plausibly_read(self, relative: str) -> bool:
        """Whether a string gives its folder, stem or suffix, or is a pattern that it fits."""
        *folders, name = relative.casefold().split("/")
        if is_clutter(name):
            return False
        if self.words.intersection([*folders, *posixpath.splitext(name)]):
            return True
        return any(fnmatchcase(name, pattern) for pattern in self.patterns)

    def _places(self, path: str, naming: list[str]) -> set[str]:
        """The paths to give a file: where it lay, and where the code looks.

        They differ because platforms flatten folders, and Windows forgives a wrong case.
        """
        places = {posixpath.normpath(text) for text in naming}
        if relative := self.relative(path):
            places.add(relative)
            if self.slot.folder and not self.slot.is_at(self.answer.path):
                places.add(f"{self.slot.folder}/{relative}")
        taken = (*self.data.by_path, *self.slot.exercise.definition.files)
        return {place for place in places if is_inner_path(place) and not _clashes(place, taken)}

    def _take(self, path: str, places: set[str]) -> None:
        if not places:
            return
        if len(self.data.by_path) >= limits.DATA_FILES:
            raise too_many_files(limits.DATA_FILES)
        room = (limits.DATA_BYTES - sum(map(len, self.data.by_path.values()))) // len(places)
        if path in self.written:
            content = self.written[path].text.encode()
        elif self.files[path].size() > room:
            raise too_large(limits.DATA_BYTES)
        else:
            content = self._as_the_code_expects(path, self.files[path].read(room))
        self.data.by_path |= dict.fromkeys(sorted(places), content)
        self.given.append(path)

    def _as_the_code_expects(self, path: str, content: bytes) -> bytes:
        """Convert text to UTF-8, since a bare `open` reads cp1252 on the student's Windows."""
        is_text = path.lower().endswith((".csv", ".tsv", ".txt")) and b"\0" not in content
        if is_text and not self.decodes_its_data and encoding_of(content) == "cp1252":
            return content.decode("cp1252", "replace").encode()
        return content

    def finish(self) -> DataFiles:
        if self.given:
            message = _("Given to the code as its own data: {files}.")
            message = message.format(files=listed(self.given))
            self.data.notes.append(NoteKind.DATA_FILES.note(message))
        for cause, paths in self.refused.items():
            message = _("The code may need {files}, left out because {cause}.")
            message = message.format(files=listed(paths), cause=cause)
            self.data.notes.append(NoteKind.DATA_LEFT_OUT.note(message))
        return self.data


def _strings_read(code: str) -> Iterator[str]:
    """The strings that could be paths, but for those of files that are opened to be written."""
    for literal in python_text.string_literals(code):
        text = literal[0].strip("\"'")
        if 0 < len(text) <= _LONGEST_PATH and not _FOR_WRITING.match(code, literal.end()):
            yield text


def _file_name(text: str) -> str:
    return re.split(r"[\\/]", text)[-1].casefold()


def _may_be_data(path: str) -> bool:
    return split_format(posixpath.basename(path))[1] not in ("python", "notebook")


def _clashes(place: str, taken: tuple[str, ...]) -> bool:
    """Whether a path is taken, or would put a file where another path needs a folder."""
    return any(f"{place}/".startswith(f"{t}/") or t.startswith(f"{place}/") for t in taken)
