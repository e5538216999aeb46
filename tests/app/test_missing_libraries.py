"""The app offers what an exercise lacks, and installs nothing else."""

import io
import os
import re
import socket
import sys

import pytest
from app.school import InlineJob
from courses import write

from bareme.app.libraries import offers as libraries
from bareme.app.libraries.folder import LibraryFolder
from bareme.app.libraries.offers import LibraryInstaller
from bareme.course.loading import load_exercises
from bareme.grading.engine.libraries import code_environment
from bareme.kit.archive import zipped
from bareme.support import packages
from bareme.support.errors import UserError

WHEEL = {
    "made_up.py": b"",
    "made_up-1.dist-info/METADATA": b"Metadata-Version: 2.1\nName: made-up\nVersion: 1\n",
    "made_up-1.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "made_up-1.dist-info/RECORD": b"",
}


def offered(page):
    """Each name, and whether it is ticked."""
    boxes = re.findall(r'name="library" value="(.*?)"( checked)?', page)
    return {name: bool(ticked) for name, ticked in boxes}


def import_in_reference(school, modules):
    write(school.folder, {"reference/sums/sums.py": f"import {modules}\ndef double(n): ...\n"})


@pytest.fixture
def library_folder(school, tmp_path, monkeypatch):
    """With a pip that knows no index."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setattr(libraries, "Job", InlineJob)
    monkeypatch.setattr(sys, "path", sys.path[:])
    library_folder = LibraryFolder(tmp_path / "library_folder")
    school.site.home.libraries = LibraryInstaller(library_folder)
    yield library_folder
    packages.look_again()


@pytest.mark.parametrize("path", ["/", "/exercises/", "/exercises/sums/try"])
def test_pages_offer_pips_names_and_tick_only_the_well_known(school, library_folder, path):
    import_in_reference(school, "os, skimage, my_helper, _private, aidé")
    assert offered(school.site.get(path).text) == {"my-helper": False, "scikit-image": True}


def test_a_declared_name_cannot_pass_for_a_file(school, library_folder):
    definition = school.folder / "graders/sums/exercise.toml"
    definition.write_text('libraries = ["Local.tar.gz"]\n' + definition.read_text("utf-8"), "utf-8")
    assert offered(school.site.get("/").text) == {"local-tar-gz": False}


@pytest.mark.parametrize("name", ["made-up", "--pre", "file:///x.whl"])
def test_a_name_that_was_not_offered_is_refused(school, library_folder, name):
    school.site.get("/")
    with pytest.raises(UserError, match="No exercise needs"):
        school.send("/libraries", library=name, then="/secret/")


def test_a_correction_that_cannot_be_imported_gets_the_offer(school, library_folder):
    code = b"import made_up\ndef half(n): return made_up.half(n)\nassert half(2) == 1\n"
    page = school.send("/import", correction=(io.BytesIO(code), "half.py"))
    assert "half.py is not imported yet" in page
    assert offered(page) == {"made-up": False}


def test_an_installed_library_reaches_confined_processes_at_once(
    school, library_folder, monkeypatch
):
    (school.folder / "made_up-1-py3-none-any.whl").write_bytes(zipped(WHEEL))
    monkeypatch.setenv("PIP_FIND_LINKS", school.folder.as_uri())
    import_in_reference(school, "made_up")
    assert offered(school.site.get("/").text) == {"made-up": False}
    assert offered(school.send("/libraries", library="made-up", then="/secret/")) == {}
    (exercise,) = load_exercises(school.folder)
    assert code_environment(exercise).has("made_up")
    assert packages.is_packaged("made_up")  # so that a kit can ask for it


def test_no_network_is_explained_and_the_offer_stays(school, library_folder, monkeypatch):
    import_in_reference(school, "made_up")
    school.site.get("/")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.delenv("PIP_NO_INDEX")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        with pytest.raises(UserError, match="made-up could not be downloaded"):
            school.send("/libraries", library="made-up", then="/secret/")
    assert offered(school.site.get("/").text) == {"made-up": False}


def test_half_an_installation_does_not_count(library_folder):
    with pytest.raises(KeyboardInterrupt), library_folder.adding() as folder:
        (folder / "made_up.py").touch()
        raise KeyboardInterrupt
    library_folder.use()
    assert not packages.location("made_up")
    with library_folder.adding():
        assert not folder.exists()
