"""How exercise.toml names files, and the definitions and tests in them."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

LONG_NUMBER = re.compile(r"\d{3,}")
"""What is masked in a hidden check's name and title."""

DERIVED_DATABASE = "derived.sql"


def split_defined(dotted: str, files: Iterable[str]) -> tuple[str, str] | None:
    """The file that holds a definition, and the definition's name in that file.

    With the file `src/x.py`, both `src.x.Stack.pop` and `x.Stack.pop` give
    `("src/x.py", "Stack.pop")`. The longest module name wins. The result is None when no file
    fits, or when several fit equally well.
    """
    parts = dotted.split(".")
    modules = {file: module_name(file).split(".") for file in files if file.endswith(".py")}
    for length in range(len(parts) - 1, 0, -1):
        module, name = parts[:length], ".".join(parts[length:])
        exact = [file for file, known in modules.items() if known == module]
        if fits := exact or [file for file, known in modules.items() if known[-length:] == module]:
            return (fits[0], name) if len(fits) == 1 else None
    return None


def module_name(file: str) -> str:
    """What `import` calls a file: `src.x` for `src/x.py`, and `src` for `src/__init__.py`."""
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def folders_of(files: Iterable[str]) -> set[str]:
    """Every folder on the way to these files: `a` and `a/b` for `a/b/c.py`."""
    return {name[:end] for name in files for end, sign in enumerate(name) if sign == "/"}


def script_name(file: str) -> str:
    """The Python file that a notebook stands for: `tp_1.py` for `tp 1.ipynb`. Else the file."""
    if not file.endswith(".ipynb"):
        return file
    folder, slash, name = file.removesuffix(".ipynb").rpartition("/")
    return folder + slash + re.sub(r"\W+", "_", name) + ".py"


def matches(pattern: str, test: str) -> bool:
    """Does the pattern name this test, its class or its file?"""
    parts = test.split("::")
    names = {"::".join(parts[i:j]) for i in range(len(parts)) for j in range(i + 1, len(parts) + 1)}
    return any(fnmatchcase(name, pattern) for name in (*names, parts[0].rpartition("/")[2]))


def masked_id(id: str) -> str:
    """A hidden test's id without its long numbers, which may be its input: `test_double_616161`."""
    file, colons, name = id.partition("::")
    name, bracket, case = name.partition("[")
    return file + colons + LONG_NUMBER.sub("…", name) + bracket + case


def derived_file(question: str) -> str:
    """Where the checks that were derived for a question are."""
    return "test_" + re.sub(r"\W", "_", question) + "_derived.py"


def is_derived(file: str) -> bool:
    return fnmatchcase(file, "test_*_derived.py")


def typed_file(question: str) -> str:
    """Where the checks are that were made from calls which the teacher typed."""
    return "test_" + re.sub(r"\W", "_", question) + "_typed.py"


def is_typed(file: str) -> bool:
    return fnmatchcase(file, "test_*_typed.py")
