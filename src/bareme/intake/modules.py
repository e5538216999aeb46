"""The student's own modules, which their answer imports."""

import posixpath
import sys
from collections.abc import Iterator

from msgspec.structs import replace

from bareme.exercise import Exercise
from bareme.intake import python_text
from bareme.intake.documents import Document
from bareme.intake.names import split_format
from bareme.submission import SourceFile

_HARNESS = {"pytest", "_pytest", "hypothesis", "bareme"}
_HOOKS = {"conftest", "sitecustomize", "usercustomize"}
_RESERVED = sys.stdlib_module_names | _HARNESS | _HOOKS


def is_reserved(name: str) -> bool:
    """Whether a file or package of this name would replace a part of Python or of the tests."""
    return name.removesuffix(".py") in _RESERVED


def own_modules(
    exercise: Exercise, answers: dict[str, Document], documents: list[Document]
) -> tuple[dict[str, Document], dict[str, list[Document]]]:
    """What `answers` import, directly or not, by the path that `import` looks for; then, by the
    name of the answer, the different files that one of its imports could mean."""
    modules: dict[str, Document] = {}
    ambiguous: dict[str, list[Document]] = {}
    by_ending: dict[str, list[Document]] = {}
    for document in documents:
        if document.name.lower().endswith(".py") and document not in answers.values():
            parts = f"{document.path[:-3]}.py".split("/")
            for start in range(len(parts)):
                by_ending.setdefault("/".join(parts[start:]), []).append(document)
    seen = {*exercise.definition.files, *exercise.support}
    for name, answer in answers.items():
        queue = [(name, answer)] if by_ending and answer.kind == "code" else []
        for importer_path, importer in queue:
            for path in _imported_paths(importer, posixpath.dirname(importer_path)):
                if path in seen or path not in by_ending or is_reserved(path.partition("/")[0]):
                    continue
                seen.add(path)
                beside = posixpath.join(answer.folder, path)
                fits = [d for d in by_ending[path] if d.path == beside] or by_ending[path]
                if len({d.essence for d in fits}) > 1:
                    ambiguous[name] = fits
                else:
                    modules[path] = fits[0]
                    queue.append((path, fits[0]))
    return modules, ambiguous


def with_expected_imports(document: Document, answers: dict[str, Document]) -> SourceFile:
    """Where `devoir.py` was taken for `partie.py`, the other files must import it by that name:
    the student's tests would otherwise miss the versions that they are run against."""
    renamed: dict[str, str] = {}
    for name, answer in answers.items():
        if answer.name not in answers and answer is not document and answer.kind == "code":
            renamed.setdefault(split_format(answer.name)[0], name.removesuffix(".py"))
    source = document.source
    for old, new in renamed.items():
        is_free = f"{old}.py" not in answers and not is_reserved(old)
        if is_free and document.kind == "code" and old in document.imports:
            source = replace(source, text=python_text.rename_import(source.text, old, new))
    return source


def _imported_paths(document: Document, package: str) -> Iterator[str]:
    for module, names in document.imports.items():
        dots = len(module) - len(module.lstrip("."))
        above = package.split("/")[: package.count("/") + 2 - dots] if dots and package else []
        parts = [*above, *filter(None, module.split("."))][:10]
        paths = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
        for path in paths + ["/".join([*parts, name]) for name in names]:
            yield from (f"{path}.py", f"{path}/__init__.py")
