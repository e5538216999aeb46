"""Tar files are read like zips, for one student or for the class."""

import pytest
from intake.intake_samples import CLEAN, SHAPES, STACK, doubts, tarred, texts, under, write

from bareme.classwork.intake import find_submissions, limits


@pytest.mark.parametrize(
    ("suffix", "compression"),
    [("tar.gz", "gz"), ("tgz", "gz"), ("tar", ""), ("tar.bz2", "bz2"), ("tar.xz", "xz")],
)
def test_a_class_of_tar_files_in_a_tar_file(tmp_path, tiny, suffix, compression):
    files = {f"./rendus/Zoé.{suffix}": tarred(under("./tp", CLEAN), compression)}
    name = f"class.{suffix}"
    write(tmp_path, {name: tarred(files | under("./rendus/bob", CLEAN), compression)})
    with find_submissions(tmp_path / name, tiny) as intake:
        found = {entry.student.id: texts(entry.read()) for entry in intake.entries}
    assert found == {"bob": CLEAN, "Zoé": CLEAN}


@pytest.mark.parametrize("files", [{"shapes.py": None}, {"../shapes.py": SHAPES}])
def test_links_and_paths_to_elsewhere_are_not_followed(read, files):
    assert "not followed" in doubts(read({"tp.tgz": tarred(files)}))["shapes.py"]


PLAIN = tarred({"stack.py": STACK, "shapes.py": SHAPES}, "")


@pytest.mark.parametrize(
    "data",
    [tarred(CLEAN)[:-20], PLAIN[:1024], PLAIN[:1024] + b"?" * 512 + PLAIN[1536:]],
    ids=["cut", "cut between members", "damaged header"],
)
def test_a_damaged_tar_file_waits_for_the_teacher(read, data):
    assert "damaged tar" in doubts(read({"tp.tar.gz": data}))["shapes.py"]


def test_a_tar_file_cannot_expand_without_end(read, monkeypatch):
    monkeypatch.setattr(limits, "TOTAL_INNER_ZIP_BYTES", limits.MB)
    data = tarred({"video.mp4": bytes(2 * limits.MB), "shapes.py": SHAPES})
    assert "size limit" in doubts(read({"tp.tgz": data}))["shapes.py"]
