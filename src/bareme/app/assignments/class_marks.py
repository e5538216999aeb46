"""The whole class with today's marks, whether or not the folder's files have caught up."""

from bareme.classwork.outputs.class_files import summarise
from bareme.classwork.outputs.html.overview import Overview
from bareme.classwork.results.gradebook_rows import call_register
from bareme.classwork.results.spreadsheets.roster import read_roster
from bareme.classwork.results.store import Store
from bareme.classwork.results.summary import Tally


class ClassMarks:
    def __init__(self, store: Store) -> None:
        self.run = run = store.run()
        tally, self.overview = Tally(run.scale), Overview(run.exercises, run.notes)
        for _id, report in store.reports([student.id for student in run.students]):
            self.overview.add(report, tally.add(report))
        class_list = store.class_list()
        self.roster = read_roster(class_list) if class_list else None
        self.register = call_register(tally.results, self.roster, run.everyone)
        self.summary = summarise(tally, self.register, [])
