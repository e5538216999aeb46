"""Keeping the student's code out of the process that holds the tests of the second run.

A test may run what the student wrote without meaning to, as `eval(repr(x))` does. The reference is
refused the same things, so such a check is simply one that cannot be confirmed.
"""

import os
import sys
import tempfile
from collections.abc import Container
from typing import Any

from bareme.confined.on_disk import relative_to
from bareme.confined.second_run.tests_link import refuse

_RUN_OTHER_CODE = frozenset(
    """
    os.exec os.fork os.posix_spawn os.spawn os.startfile os.system pickle.find_class
    subprocess.Popen
""".split()
)
_WRITE_THEIR_OWN_CODE = frozenset(
    "importlib _frozen_importlib collections dataclasses hypothesis _pytest".split()
)
"""The packages that may call `exec`: what they run never comes from a student's value."""


def keep_students_code_out(folder: str, grader_modules: Container[str]) -> None:
    """Installs the guard. Tests may read the student's files, but only import their own."""
    shared_folder = tempfile.gettempdir()

    def may_be_the_students(file: str) -> bool:
        path = "" if file.startswith("<") else os.path.abspath(file)
        name = relative_to(folder, path)
        return bool(relative_to(shared_folder, path) or (name and name not in grader_modules))

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _RUN_OTHER_CODE:
            refuse(event)
        elif event == "exec":
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if caller.partition(".")[0] not in _WRITE_THEIR_OWN_CODE:
                refuse("exec(), eval()")
            if may_be_the_students(arguments[0].co_filename):
                refuse("importlib")
        elif event == "import" and arguments[1] and may_be_the_students(arguments[1]):
            refuse("importlib")  # a compiled library
        elif event == "open" and relative_to(shared_folder, str(arguments[0])).endswith(".pyc"):
            refuse("importlib")  # such code names any file that it likes

    sys.addaudithook(guard)
