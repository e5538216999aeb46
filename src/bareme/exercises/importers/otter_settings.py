"""otter's settings, which are YAML, and what those of a whole assignment become."""

import re
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from bareme.exercises.importers import neighbours
from bareme.exercises.importers.otter_cells import boundary
from bareme.exercises.importers.sketch import Sketch, Unusable
from bareme.source_text.notebooks import Cell
from bareme.source_text.python_text import imports
from bareme.support.decoding import decode
from bareme.support.i18n import _

Config = dict[str, Any]

_CHANGE_MARKS = ("plugins", "score_threshold", "grade_from_log")
_SEED_LINE = re.compile(r"(?m)^.*# SEED[ \t]*$\n?")
_SEEDING = re.compile(r"random\.seed\((\d+)\)")


def config_in(text: str) -> Config:
    try:
        config = yaml.safe_load(text)
    except yaml.YAMLError:
        start = " ".join(text.split())[:60]
        raise Unusable(_("these settings are not valid YAML: {text}").format(text=start)) from None
    return config if isinstance(config, dict) else {}


def _table(config: Config, key: str) -> Config:
    value = config.get(key)
    return value if isinstance(value, dict) else {}


class OtterSettings:
    """The settings of the notebook's own cell, over those of the file that it names."""

    def __init__(self, source: Path, cells: Sequence[Cell]) -> None:
        self._source, self._cells = source, cells
        self._code = "\n".join(cell.source for cell in cells if cell.kind == "code")
        self._config: Config = {}
        self._lost_file = ""
        for cell in cells:
            if boundary(cell) == "ASSIGNMENT CONFIG":
                own = config_in(cell.source)
                self._config |= self._in_file(own.get("config_file")) | own
        self._generate, self._seeds = _table(self._config, "generate"), _table(self._config, "seed")
        self._variable = str(self._seeds.get("variable") or "")
        self.has_test_functions = _table(self._config, "tests").get("ok_format") is False

    @cached_property
    def may_use_numpy(self) -> bool:
        """Whether a test may meet numpy's numbers, which any third-party library may give."""
        libraries = {module.partition(".")[0] for module in imports(self._code)} - {"otter"}
        is_shown = any("np." in str(cell.outputs) for cell in self._cells)
        return is_shown or not libraries <= sys.stdlib_module_names

    def _in_file(self, name: object) -> Config:
        if not name:
            return {}
        path = self._source.parent / str(name)
        if path.suffix.lower() not in (".yml", ".yaml") or not path.is_file():
            self._lost_file = str(name)
            return {}
        return config_in(decode(path.read_bytes()))

    def without_seeding(self, source: str) -> str:
        """The cell without its `# SEED` lines. They are only there so that the teacher can save the
        outputs that otter's seed will give."""
        return _SEED_LINE.sub("", source)

    def for_students(self, source: str) -> str:
        """The cell with the students' own value for the seed variable."""
        if not self._variable or "student_value" not in self._seeds:
            return source
        assignment = rf"(?m)^([ \t]*{re.escape(self._variable)} *=)(?!=).*"
        seed = self._seeds["student_value"]
        return re.sub(assignment, lambda found: f"{found[1]} {seed}", source)

    def apply_to(self, sketch: Sketch) -> None:
        self._add_seed(sketch)
        self._scale(sketch)
        if self._lost_file:
            message = _("otter's settings in {file} are left out: there is no such file.")
            sketch.leave_out(message.format(file=self._lost_file))
        for name in _CHANGE_MARKS:
            if self._config.get(name) or self._generate.get(name):
                sketch.leave_out_setting("otter", name)

    def files(self, *keys: str) -> dict[str, Path]:
        """The files that these settings list, by their path from the notebook's folder."""
        lists = (self._config.get(key) for key in keys)
        names = [str(name) for listed in lists if isinstance(listed, list) for name in listed]
        return neighbours.listed(names, self._source)

    def _add_seed(self, sketch: Sketch) -> None:
        variable = self._variable or str(self._generate.get("seed_variable") or "")
        given = [self._seeds.get("autograder_value"), self._generate.get("seed")]
        if not self._seeds:  # as before version 4
            given.append(self._config.get("seed"))
        seeds = [int(str(seed)) for seed in given if str(seed).isdecimal()]
        lines = map(_SEEDING.search, _SEED_LINE.findall(self._code))
        by_hand = list({int(found[1]) if found else None for found in lines})  # None if computed
        if not seeds and len(by_hand) == 1 and by_hand[0] is not None:
            seeds = [by_hand[0]]
            message = _("Every cell starts from the seed {seed}, as its # SEED lines do.")
            sketch.guesses.append(message.format(seed=seeds[0]))
        if seeds and seeds[0] < 2**32:
            sketch.definition.seed, sketch.definition.seed_variable = seeds[0], variable
        elif any(seed is not None for seed in given):
            sketch.leave_out_setting("otter", "seed")
        elif by_hand:
            sketch.leave_out(_("The # SEED lines are left out: no setting gives the seed."))

    def _scale(self, sketch: Sketch) -> None:
        """Scales the tests' points to `points_possible` in all, with two decimals as marks have."""
        tested = [q for q in sketch.definition.questions.values() if not q.rubric]
        total, wanted = sum(q.points or 0 for q in tested), self._generate.get("points_possible")
        if not (isinstance(wanted, int | float) and wanted > 0 and total) or wanted == total:
            return
        so_far = given = 0.0
        for question in tested:
            so_far += question.points or 0
            question.points = round(so_far * wanted / total - given, 2)
            given += question.points
        message = _("As in otter, the tests' {total:g} points are scaled to {wanted:g}.")
        sketch.guesses.append(message.format(total=total, wanted=wanted))
