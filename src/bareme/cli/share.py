"""`bareme share`: whole exercises for a colleague."""

from bareme.cli.options import ShareOptions
from bareme.cli.printing import say
from bareme.course.loading import find_course, read_exercises
from bareme.exercises.importers.shared import is_a_shared_zip, shared_zip
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _


def run(options: ShareOptions) -> int:
    target = options.target
    if target.suffix.lower() != ".zip":
        target = target.with_name(f"{target.name}.zip")
    exercises = read_exercises(find_course(options.course), options.exercise_ids)
    content = shared_zip(exercises)
    if target.exists() and not is_a_shared_zip(target):
        message = _("{file} is not a zip that `bareme share` wrote. Give another name.")
        raise UserError(message.format(file=target))
    target.parent.mkdir(parents=True, exist_ok=True)
    atomic.write(target, content)
    message = _(
        "{file} holds {names}, with the solutions and the hidden checks: keep it from students. "
        "A colleague imports it in the app, or with `bareme import`."
    )
    names = ", ".join(files.id for files in exercises)
    say(message.format(file=target, names=names))
    return 0
