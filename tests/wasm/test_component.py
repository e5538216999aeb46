"""Keeping the component, and the parts of it that stand in for compiled code."""

import math
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.wasm import building, component
from bareme.grading.sandbox.wasm.guest import hypothesis_native
from bareme.grading.sandbox.wasm.launcher import WasmSandbox
from bareme.support.errors import UserError


def test_of_two_runs_at_once_one_builds_and_the_other_waits(tmp_path, monkeypatch):
    path, builds, is_waiting = tmp_path / "new.cwasm", [], threading.Event()

    def build(folder):
        builds.append(folder)
        assert is_waiting.wait(30) and not path.exists()
        return b"component"

    monkeypatch.setattr(building, "build", build)
    monkeypatch.setattr("builtins.print", lambda *_, **__: is_waiting.set())
    (tmp_path / "building/left-by-a-killed-run").mkdir(parents=True)
    for number in range(4):
        (tmp_path / f"{number}.cwasm").touch()
    with ThreadPoolExecutor(2) as runs:
        list(runs.map(building._build_in_cache, [path, path]))
    assert (len(builds), path.read_bytes()) == (1, b"component")
    assert (len(list(tmp_path.glob("*.cwasm"))), (tmp_path / "building").exists()) == (3, False)


@pytest.mark.repeat
def test_a_damaged_component_is_built_again(tmp_path, monkeypatch):
    sound, damaged = component.ready(), tmp_path / "damaged.cwasm"
    damaged.write_bytes(b"damage")
    monkeypatch.setattr(component, "location", lambda: damaged)
    monkeypatch.setattr(component, "_build", lambda path: shutil.copyfile(sound, path))
    sandbox = WasmSandbox(Environment(), configures_pytest=False)
    try:
        assert sandbox.start({}).protections == ["wasm"]
    finally:
        sandbox.close()


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(component, "location", lambda: tmp_path / "file/cache/new.cwasm")
    with pytest.raises(UserError, match="file") as refusal:
        component.ready()
    assert "Traceback" not in str(refusal.value)


@pytest.mark.parametrize("width", [16, 32, 64])
@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_the_functions_on_floats_are_those_of_hypothesis(width, data):
    theirs = pytest.importorskip("hypothesis._native.internal").floats
    tiny = theirs.width_smallest_normals(width)
    edges = st.sampled_from([0.0, -0.0, tiny, -tiny, tiny / 2, math.inf, -math.inf])
    floats = edges | st.floats(width=width, allow_nan=False)
    low, high = sorted([data.draw(floats), data.draw(floats)], key=lambda x: (x, repr(x) != "-0.0"))
    calls = dict.fromkeys(("float_of", "float_to_int", "next_up", "next_down"), (low, width))
    calls |= {"is_negative": (low,), "width_smallest_normals": (width,)}
    calls |= {"count_between_floats": (low, high, width), "int_to_float": (1234, width)}
    calls |= dict.fromkeys(("next_up_normal", "next_down_normal"), (low, width))
    assert calls.keys() == set(theirs.__all__)
    for name, arguments in calls.items():
        more = {"allow_subnormal": data.draw(st.booleans())} if name.endswith("_normal") else {}
        results = (getattr(side, name)(*arguments, **more) for side in (theirs, hypothesis_native))
        assert len(set(map(repr, results))) == 1, name


@pytest.mark.parametrize(
    ("h", "a", "side"), [(5, 3, 4), (-5e300, 3e300, 4e300), (5e-300, -4e-300, 3e-300), (0, 0, 0)]
)
def test_the_third_side_of_a_triangle(h, a, side):
    assert hypothesis_native.cathetus(h, a) == pytest.approx(side, rel=1e-12, abs=0)
