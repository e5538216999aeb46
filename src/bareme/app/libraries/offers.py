"""The missing libraries that the app offers to install."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from bareme.app.jobs import Job
from bareme.app.libraries import installing
from bareme.app.libraries.folder import LibraryFolder
from bareme.exercises.editing.arrivals import Arrival
from bareme.exercises.importers.importing import SkippedSource
from bareme.kit.requirements import WELL_KNOWN, lacking
from bareme.model.exercise import Exercise
from bareme.support import packages
from bareme.support.errors import UserError
from bareme.support.i18n import _

# pip cannot take such a name for an option, a file or an address.
_PLAIN_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


class Wanted(NamedTuple):
    """A missing library. Its `users` are the exercises, or the files to import, that need it."""

    name: str
    users: list[str]

    @property
    def is_well_known(self) -> bool:
        return self.name in WELL_KNOWN


class LibraryInstaller:
    """Offers libraries, and installs them. Only a name that a page has shown can be installed, and
    students' code gives none."""

    def __init__(self, library_folder: LibraryFolder | None) -> None:
        self._library_folder = library_folder
        self._offered: set[str] = set()
        self._installing: Job | None = None

    def for_exercises(self, exercises: Iterable[Exercise]) -> list[Wanted]:
        return self._offer((each.id, lacking(each)) for each in exercises)

    def for_sources(self, outcomes: Iterable[Arrival | SkippedSource]) -> list[Wanted]:
        skipped = (
            each for each in outcomes if isinstance(each, SkippedSource) and not each.is_harmless
        )
        return self._offer((each.source.name, each.libraries) for each in skipped)

    def _offer(self, needs: Iterable[tuple[str, list[str]]]) -> list[Wanted]:
        users = defaultdict(list)
        for user, names in needs:
            for name in filter(_PLAIN_NAME.fullmatch, names):
                users[name].append(user)
        self._offered.update(users)
        return [Wanted(name, users[name]) for name in sorted(users)]

    def install(self, names: list[str], then: Callable[[], None]) -> Job:
        if not names:
            raise UserError(_("Tick the libraries to install."))
        if unknown := sorted(set(names) - self._offered):
            raise UserError(_("No exercise needs {names}.").format(names=", ".join(unknown)))
        if self._installing and self._installing.running:
            raise UserError(_("Another installation is under way. Try again when it has ended."))

        def conclude(_job: Job) -> None:
            if self._library_folder:
                self._library_folder.use()
            packages.look_again()
            then()

        self._installing = Job(partial(installing.install, names, self._library_folder), conclude)
        return self._installing
