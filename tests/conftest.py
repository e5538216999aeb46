import pytest
from chromium import browser  # noqa: F401
from samples import by_the_teacher, with_the_kit  # noqa: F401

# Measuring a subprocess makes it half as slow again, so only these broad tests pay for it.
COVERED_IN_SUBPROCESSES = {
    "test_other_courses.py",
    "test_verify_and_new.py",
}
LONGEST_GROUPS = ["samples", "test_answers_exercises", "site", "editing", "test_kit_kit"]


@pytest.fixture(autouse=True, scope="module")
def subprocess_coverage(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.path.name not in COVERED_IN_SUBPROCESSES:
            patch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
        yield


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked `slow`")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests share a process, and its fixtures. The longest groups start first."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("slow")
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem + "_" + item.path.parent.name))
    if not config.getoption("slow"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]

    def rank(item):
        group = item.get_closest_marker("xdist_group").args[0]
        return LONGEST_GROUPS.index(group) if group in LONGEST_GROUPS else len(LONGEST_GROUPS)

    items.sort(key=rank)
