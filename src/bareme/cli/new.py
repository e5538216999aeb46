"""`bareme new`: a small working exercise in the teacher's language, to be edited."""

from pathlib import Path
from string import Template

from bareme.cli.options import NewOptions
from bareme.course.loading import nearest_course
from bareme.course.names import FOLDERS, check_id, module_for
from bareme.support.errors import UserError
from bareme.support.i18n import _, language

_STARTER = Path(__file__).parents[1] / "course" / "starter"


def run(options: NewOptions) -> int:
    id = options.id
    check_id(id)
    module = module_for(id)
    course = options.course or nearest_course() or Path.cwd()
    grader, reference, template = folders = [course / name / id for name in FOLDERS]
    for folder in folders:
        if folder.exists():
            message = _("{folder} already exists. Choose another name.")
            raise UserError(message.format(folder=folder))
    code = {"reference.py": reference / f"{module}.py", "template.py": template / f"{module}.py"}
    for starter in sorted((_STARTER / language()).glob("*.txt")):
        path = code.get(starter.stem, grader / starter.stem)
        text = Template(starter.read_text(encoding="utf-8")).substitute(module=module)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
        print(path)
    (course / "submissions").mkdir(exist_ok=True)
    print(_("Edit these files, then run: bareme verify --exercise {id}").format(id=id))
    return 0
