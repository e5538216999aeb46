"""The student's own modules, which their answer imports."""

import posixpath
import sys
from collections.abc import Iterator

from bareme.exercise import Exercise
from bareme.intake import python_text
from bareme.intake.documents import Document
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
    by_name: dict[str, list[Document]] = {}
    for document in documents:
        if document.kind == "code" and document.name.endswith(".py"):
            by_name.setdefault(document.name, []).append(document)
    modules: dict[str, Document] = {}
    ambiguous: dict[str, list[Document]] = {}
    if len(by_name) < 2 and all(d.name in by_name for d in answers.values()):
        return modules, ambiguous
    taken = {*exercise.definition.files, *exercise.support}
    for name, answer in answers.items():
        queue = [(name, answer)] if answer.kind == "code" else []
        for importer_path, importer in queue:
            for path in _imported_paths(importer, posixpath.dirname(importer_path)):
                if path in taken or path in modules or is_reserved(path.partition("/")[0]):
                    continue
                namesakes = by_name.get(posixpath.basename(path), [])
                fits = [d for d in namesakes if f"/{d.path}".endswith(f"/{path}")]
                fits = [d for d in fits if d.path == posixpath.join(answer.folder, path)] or fits
                if len({d.essence for d in fits}) > 1:
                    ambiguous[name] = fits
                elif fits and fits[0] not in answers.values():
                    modules[path] = fits[0]
                    queue.append((path, fits[0]))
    return modules, ambiguous


def with_expected_imports(document: Document, answers: dict[str, Document]) -> SourceFile:
    """Where `devoir.py` was taken for `partie.py`, the other files must import it by that name:
    the student's tests would otherwise miss the versions that they are run against."""
    source = document.source
    for name, answer in reversed(answers.items()):
        old = answer.name.removesuffix(".py")
        renamed = answer.name not in answers and name.endswith(".py") and not is_reserved(old)
        if (
            renamed
            and document.kind == "code"
            and answer is not document
            and old in document.imports
        ):
            first = next(name for name, other in answers.items() if other is answer)
            text = python_text.rename_import(source.text, old, first.removesuffix(".py"))
            source = SourceFile(text, source.origin, source.cells)
    return source


def _imported_paths(document: Document, package: str) -> Iterator[str]:
    for module, names in document.imports.items():
        dots = len(module) - len(module.lstrip("."))
        above = package.split("/")[: package.count("/") + 2 - dots] if dots and package else []
        parts = [*above, *filter(None, module.split("."))][:10]
        paths = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
        for path in paths + ["/".join([*parts, name]) for name in names]:
            yield from (f"{path}.py", f"{path}/__init__.py")
