"""A kit's wheel holds and requires what `check` needs, and no more."""

import ast
import io
import re
import sys
import zipfile

import pytest

from bareme.kit.wheel import checker_wheel


@pytest.fixture(scope="module")
def wheel():
    with zipfile.ZipFile(io.BytesIO(checker_wheel()[1])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_teachers_tools_are_left_out(wheel):
    packages = {name.split("/")[1] for name in wheel}
    assert packages.isdisjoint({"app", "exercises", "kit", "builtin"})
    assert {"confined", "grading", "locale"} <= packages
    assert not [name for name in wheel if "classwork/review" in name]
    assert not [name for name in wheel if "wasm/guest" in name or "wasm/machine" in name]
    assert not [name for name in wheel if "outputs/html" in name or "cli/grade" in name]


def test_it_requires_all_that_its_modules_import_as_they_load(wheel):
    (metadata,) = (data.decode() for name, data in wheel.items() if name.endswith("METADATA"))
    required = set(re.findall(r"Requires-Dist: ([-\w]+)", metadata))
    assert required.isdisjoint({"flask", "waitress", "python-calamine", "jinja2", "xlsxwriter"})
    assert "sqlglot" not in required
    imported = set()
    for name, data in wheel.items():
        if re.search(r"confined/sql/(dialects|rewriting|slips)", name):
            continue  # only loaded for an SQL exercise, whose kit requires sqlglot
        for node in ast.parse(data).body if name.endswith(".py") else []:
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    with_pytest = {"_pytest", "pluggy", "pygments"}
    assert imported - sys.stdlib_module_names - with_pytest - {"bareme"} <= required
