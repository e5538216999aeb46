"""What `bareme review` shows in the terminal: its progress, then what it found."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn
from rich.progress import Progress as Bar

from bareme.classwork.outputs.terminal.report import plain
from bareme.classwork.results.folder import INDEX
from bareme.classwork.review.run import Progress
from bareme.model.review import FILE, Cluster, FixGroup, Review
from bareme.support.i18n import _, ngettext

_MOST_GROUPS, _MOST_CLUSTERS, _MOST_NAMES = 20, 20, 12
_LONGEST_LINE = 160
_COLOURS = {"-": "red", "+": "green"}


@contextmanager
def progress_bar() -> Iterator[Progress]:
    errors = Console(stderr=True)
    columns = (*Bar.get_default_columns(), MofNCompleteColumn())
    bar = Bar(*columns, console=errors, transient=True, redirect_stdout=False)
    task = bar.add_task(_("Looking for near misses"))

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if errors.is_terminal:
            bar.start()  # no sooner: its thread would keep workers from being forked

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


class ReviewView:
    """Prints a review, with each student called by their name rather than their id."""

    def __init__(self, review: Review, names: Mapping[str, str]) -> None:
        self._review, self._names = review, names
        self._console = Console(highlight=False)

    def show(self, out: Path) -> None:
        self._near_misses()
        self._say("")
        self._similar_work()
        self._say("")
        for note in self._review.notes:
            self._say(f"! {note}", "yellow")
        closing = _("No mark has changed. Open {page} to see it all; the data is in {file}.")
        self._say(closing.format(page=out / INDEX, file=FILE))

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(plain(text, style), soft_wrap=True)

    def _near_misses(self) -> None:
        count, groups = len(self._review.near_misses), self._review.fix_groups
        heading = ngettext(
            "{count} answer passes every check after one or two small edits.",
            "{count} answers pass every check after one or two small edits.",
            count,
        )
        self._say(heading.format(count=count) if count else _("No near miss was found."), "bold")
        largest = sorted(groups, key=lambda group: -len(group.students))[:_MOST_GROUPS]
        for group in groups:
            if group in largest:
                self._group(group)
        self._more(len(groups) - len(largest))

    def _group(self, group: FixGroup) -> None:
        place = "/".join(dict.fromkeys([group.exercise, group.question]))
        self._say(f"\n{place} - {group.title} - {self._list(group.students)}", "cyan")
        for line in self._review.near_misses_of(group)[0].diff.split("\n"):
            self._say(f"  {line[:_LONGEST_LINE]}".rstrip(), _COLOURS.get(line[:1], ""))

    def _similar_work(self) -> None:
        clusters = self._review.clusters
        if not clusters:
            self._say(_("No two pieces of work are more alike than is usual."), "bold")
            return
        self._say(_("Similar work, worth a look. A likeness can have an honest cause."), "bold")
        for cluster in clusters[:_MOST_CLUSTERS]:
            self._cluster(cluster)
        self._more(len(clusters[_MOST_CLUSTERS:]))

    def _cluster(self, cluster: Cluster) -> None:
        self._say(f"\n{cluster.exercise} - {self._list(cluster.students)}", "cyan")
        closest = self._review.pairs_of(cluster)[0]
        if len(cluster.students) > 2:
            message = _("The closest two: {students}")
            self._say("  " + message.format(students=self._list(list(closest.students))))
        if titles := " · ".join(question.title for question in closest.questions):
            self._say("  " + _("Alike in: {questions}").format(questions=titles))
        for evidence in closest.evidence:
            self._say(f"  {evidence.message}")
            if evidence.quote:
                self._say(f"    {evidence.quote}", "dim")

    def _list(self, students: list[str]) -> str:
        names = [self._names.get(id, id).replace("\n", " ") for id in students[:_MOST_NAMES]]
        more = len(students) - len(names)
        return ", ".join(names) + (f" (+{more})" if more else "")

    def _more(self, count: int) -> None:
        if count:
            self._say("\n" + _("… and {count} more in index.html").format(count=count))
