"""`bareme review`: who was one step from right, and whose work is alike."""

import sys

from bareme.classwork.outputs.terminal.class_table import waiting_for_folder
from bareme.classwork.results.store import Store
from bareme.classwork.review.run import review_class
from bareme.classwork.review.terminal import ReviewView, progress_bar
from bareme.cli.options import ReviewOptions


def run(options: ReviewOptions) -> int:
    out = options.out

    def waiting() -> None:
        print(waiting_for_folder(out), file=sys.stderr)

    with progress_bar() as progress:
        review = review_class(
            out, progress, course=options.course, jobs=options.jobs, waiting=waiting
        )
    names = {student.id: student.name for student in Store(out).run().students}
    ReviewView(review, names).show(out)
    return 0
