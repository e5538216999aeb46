"""The names of an exercise and of its module."""

import keyword
import re
import sys

from bareme.support.errors import UserError
from bareme.support.i18n import _

_TAKEN = {"bareme", "conftest", "hypothesis", "pytest", *sys.stdlib_module_names}
FOLDERS = ("graders", "reference", "student_template")
"""Each has a subfolder for each exercise."""


def is_exercise_id(text: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d_][\w-]{0,60}", text))


def check_id(id: str) -> None:
    if not is_exercise_id(id):
        message = _(
            "“{id}” cannot name an exercise. Use letters, digits, _ and -, and start with a letter."
        )
        raise UserError(message.format(id=id))


def module_for(id: str) -> str:
    """A name that a test can import, that hides no library and that pytest takes for no test."""
    module = id.replace("-", "_")
    if module.startswith("test_"):
        module = f"my_{module}"
    if module in _TAKEN or keyword.iskeyword(module) or module.endswith("_test"):
        module += "_exercise"
    return module
