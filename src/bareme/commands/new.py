"""`bareme new`: a small working exercise, to be edited."""

import keyword
import re
import sys
from pathlib import Path
from string import Template

from bareme.course import nearest_course
from bareme.errors import UserError
from bareme.i18n import _

_STARTER = Path(__file__).parents[1] / "starter"
_FILES = {
    "exercise.toml": "graders/{id}/exercise.toml",
    "tests.py": "graders/{id}/test_count_vowels.py",
    "statement.en.md": "graders/{id}/statement.en.md",
    "statement.fr.md": "graders/{id}/statement.fr.md",
    "reference.py": "reference/{id}/{module}.py",
    "template.py": "student_template/{id}/{module}.py",
}
_TAKEN = {
    "bareme",
    "conftest",
    "hypothesis",
    "pytest",
    "test_count_vowels",
    *sys.stdlib_module_names,
}


def run(id: str, given: Path | None) -> int:
    if not re.fullmatch(r"[^\W\d_][\w-]{0,60}", id):
        message = _(
            "“{id}” cannot name an exercise. Use letters, digits, _ and -, and start with a letter."
        )
        raise UserError(message.format(id=id))
    module = id.replace("-", "_")
    if module in _TAKEN or keyword.iskeyword(module):
        module += "_exercise"
    course = given or nearest_course() or Path.cwd()
    paths = {name: course / form.format(id=id, module=module) for name, form in _FILES.items()}
    for path in paths.values():
        if path.parent.exists():
            raise UserError(
                _("{folder} already exists. Choose another name.").format(folder=path.parent)
            )
    for name, path in paths.items():
        text = Template((_STARTER / f"{name}.txt").read_text(encoding="utf-8"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.substitute(module=module), encoding="utf-8", newline="\n")
        print(path)
    (course / "submissions").mkdir(exist_ok=True)
    print(_("Edit these files, then run: bareme verify --exercise {id}").format(id=id))
    return 0
