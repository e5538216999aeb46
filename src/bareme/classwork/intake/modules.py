"""The student's own modules, which their answer imports."""

import posixpath
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from bareme.classwork.intake.choices import FileChooser
from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.names import shown, split_format
from bareme.classwork.intake.slots import Slot
from bareme.model.submission import SourceFile
from bareme.source_text import python_text

_HARNESS = {"pytest", "_pytest", "hypothesis", "bareme"}
_HOOKS = {"conftest", "sitecustomize", "usercustomize"}
_RESERVED = sys.stdlib_module_names | _HARNESS | _HOOKS
# import_module("tools"), or "tools.py" given to open, runpy or subprocess.
_NAMED_IN_A_STRING = re.compile(
    r"""(?:import_module|__import__|run_module)\(\s*["']([\w.]+)["']"""
    r"""|["' ]([\w/]{1,200})\.py["']"""
)


def is_reserved(name: str) -> bool:
    """Whether a file or package of this name would replace a part of Python or of the tests."""
    return name.removesuffix(".py") in _RESERVED


@dataclass
class OwnModules:
    """The modules that an exercise's answers import, by the path that `import` looks for.

    `ambiguous` gives, for an answer, the different files that one of its imports could mean. Those
    `left_out` are imported too, but have the name of a support file or of a part of Python.
    """

    by_path: dict[str, Document] = field(default_factory=dict)
    ambiguous: dict[Slot, list[Document]] = field(default_factory=dict)
    left_out: list[Document] = field(default_factory=list)


def own_modules(
    answers: dict[Slot, Document], documents: list[Document], chooser: FileChooser
) -> OwnModules:
    """What the answers to one exercise import, directly or not."""
    found = OwnModules()
    by_ending = _by_ending([d for d in documents if d not in answers.values()])
    seen = {slot.name for slot in answers}
    for slot, answer in answers.items():
        seen.update(slot.exercise.definition.files)
        queue = [(slot.name, answer)] if by_ending and answer.kind == "code" else []
        for importer_path, importer in queue:
            for path in _imported_paths(importer, posixpath.dirname(importer_path)):
                # Whoever hands in `src/x.py` without its folder does the same for its neighbours.
                spelt = path if path in by_ending else path.removeprefix(f"{slot.folder}/")
                if path in seen or spelt not in by_ending:
                    continue
                seen.add(path)
                fits = _nearest(by_ending[spelt], spelt, slot, answer)
                if path in slot.exercise.support or is_reserved(path.partition("/")[0]):
                    found.left_out += fits
                    continue
                if len({d.essence for d in fits}) > 1:
                    fits = chooser.narrow(slot, shown(fits[0].name), fits)
                if len({d.essence for d in fits}) > 1:
                    found.ambiguous[slot] = fits
                elif fits:
                    for place in _places(path, fits[0], slot, answer):
                        found.by_path[place] = fits[0]
                    queue.append((path, fits[0]))
    return found


def _by_ending(documents: list[Document]) -> dict[str, list[Document]]:
    """Each Python file under its path, and under every shorter path that this one ends with."""
    by_ending: dict[str, list[Document]] = {}
    for document in documents:
        if document.name.lower().endswith(".py"):
            parts = f"{document.path[:-3]}.py".split("/")
            for start in range(len(parts)):
                by_ending.setdefault("/".join(parts[start:]), []).append(document)
    return by_ending


def _nearest(fits: list[Document], path: str, slot: Slot, answer: Document) -> list[Document]:
    """The one beside the answer, else the one at the top of the student's project, else all."""
    for folder in (answer.folder, project_folder(slot, answer)):
        if near := [d for d in fits if d.path == posixpath.join(folder, path)]:
            return near
    return [] if path == "__init__.py" else fits  # every package has one


def _places(path: str, module: Document, slot: Slot, answer: Document) -> list[str]:
    """The paths to give a module, so that `src/x.py` finds it whether it is imported or run."""
    is_neighbour = slot.folder and module.path == posixpath.join(answer.folder, path)
    beside = posixpath.join(slot.folder, path)
    is_free = beside not in (*slot.exercise.definition.files, *slot.exercise.support)
    return [path, beside] if is_neighbour and is_free else [path]


def project_folder(slot: Slot, answer: Document) -> str:
    """The folder of the submission that stands for the working folder."""
    if slot.folder and f"/{answer.folder}".casefold().endswith(f"/{slot.folder}".casefold()):
        return answer.folder[: -len(slot.folder)].rstrip("/")
    return answer.folder


def with_expected_imports(document: Document, answers: dict[Slot, Document]) -> SourceFile:
    """The document's source, with its imports following the answers that were renamed.

    Where `devoir.py` was taken for `partie.py`, the student's tests would otherwise miss the
    versions that they are run against.
    """
    expected = {slot.module for slot in answers}
    renamed: dict[str, str] = {}
    for slot, answer in answers.items():
        if answer is not document and answer.kind == "code":
            renamed.setdefault(split_format(answer.name)[0], slot.module)
    source = document.source
    for old, new in renamed.items():
        is_free = old not in expected and not is_reserved(old)
        if is_free and document.kind == "code" and old in document.imports:
            source = replace(source, text=python_text.rename_import(source.text, old, new))
    return source


def _imported_paths(document: Document, package: str) -> Iterator[str]:
    in_strings = (dotted or path for dotted, path in _NAMED_IN_A_STRING.findall(document.text))
    imports = {name.replace("/", "."): list[str]() for name in in_strings} | document.imports
    for module, names in imports.items():
        dots = len(module) - len(module.lstrip("."))
        above = package.split("/")[: package.count("/") + 2 - dots] if dots and package else []
        parts = [*above, *filter(None, module.split("."))][:10]
        paths = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
        for path in paths + ["/".join([*parts, name]) for name in names]:
            yield from (f"{path}.py", f"{path}/__init__.py")
