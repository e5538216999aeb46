"""The one reader of zips from outside."""

import io
import zipfile

import pytest
from intake.intake_samples import zipped

from bareme.support.archives import ZipReader
from bareme.support.unreadable import Unreadable


@pytest.mark.parametrize("encoding", [None, "utf-8", "cp850", "cp1252"])
def test_the_names_of_a_class_are_decoded_together(encoding):
    names = ["Théo", "Maïwenn", "Hugo LEFÈVRE", "Léa Châtelain", "François Côté", "Zoé", "Hélène"]
    paths = [f"{name}/données.csv" for name in names]
    archive = ZipReader(io.BytesIO(zipped(dict.fromkeys(paths, ""), encoding)))
    assert [member.path for member in archive.members] == paths


def test_nothing_is_extracted_outside_the_folder(tmp_path):
    files = {"../a.py": "a", "x\\b.py": "b", "x/../../c.py": "c", "empty/": ""}
    ZipReader(io.BytesIO(zipped(files))).extract(tmp_path / "in", 3)
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.py")}
    assert written == {"in/a.py", "in/x/b.py", "in/x/c.py"}


def test_the_limits_are_named(tmp_path):
    data = zipped({f"{number}.py": bytes(300_000) for number in range(5)})
    with pytest.raises(Unreadable, match="limit of 2 files"):
        ZipReader(io.BytesIO(data), most_members=2)
    with pytest.raises(Unreadable, match="limit of 1 MB"):
        ZipReader(io.BytesIO(data)).extract(tmp_path, 1_000_000)
    assert not any(tmp_path.iterdir())


def test_only_a_teachers_zip_may_use_a_method_without_bounds():
    data = zipped({"a.py": "a"}, method=zipfile.ZIP_BZIP2)
    archive = ZipReader(io.BytesIO(data), any_method=True)
    assert archive.read(archive.members[0], 1) == b"a"
    with pytest.raises(Unreadable, match="unusual compression"):
        ZipReader(io.BytesIO(data)).read(archive.members[0], 1)
