"""The samples of submissions/, graded once for all the tests that compare with them."""

import shutil

import pytest
from courses import ROOT, bareme, grade

# Only these are copied: a teacher may add real ones to submissions/.
SAMPLES = """
    all-correct always-equal classic-mistakes endless-loop half-done noisy-script paid-once
    print-for-return syntax-error tests-in-the-same-file
""".split()

shares_the_samples = pytest.mark.xdist_group("samples")


def copy_samples(folder, names=SAMPLES):
    for name in names:
        shutil.copytree(ROOT / "submissions" / name, folder / "submissions" / name)
    return folder


@pytest.fixture(scope="session")
def by_the_teacher(tmp_path_factory):
    """With the reference and the template as two more students."""
    folder = copy_samples(tmp_path_factory.mktemp("samples"))
    for name in "reference", "student_template":
        shutil.copytree(ROOT / name, folder / "submissions" / name)
    return grade(folder, "--course", ROOT)


@pytest.fixture(scope="session")
def with_the_kit(tmp_path_factory):
    folder = copy_samples(tmp_path_factory.mktemp("samples"))
    assert bareme("handout", folder / "kit", "--course", ROOT).returncode == 0
    return grade(folder, "--course", folder / "kit")
